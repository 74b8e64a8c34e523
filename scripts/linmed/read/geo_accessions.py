"""Find and download the files that hold the arrays of a GEO series or sample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from linmed.core.errors import InputError
from linmed.fetch.archives import may_hold_ratios
from linmed.fetch.download import Download
from linmed.fetch.failures import NotFoundError, UnreachableError, try_all
from linmed.fetch.geo import Geo
from linmed.fetch.sources import named_by_source, plain_name
from linmed.read.formats.geo_samples import why_unusable
from linmed.read.formats.soft import Record, matrix_records, soft_records
from linmed.read.tables.cells import listed
from linmed.read.tables.source import Source


@dataclass
class Holdings:
    """What GEO has of one accession.

    `tables` are SOFT files or matrices by file name, each with the platform that it lacks. If
    none has values, `supplements` has the scanner files of the usable `samples` instead.
    Each of `platforms` is a download, with its record if that is only a part of the download.
    """

    series: Record = field(default_factory=Record)
    samples: list[Record] = field(default_factory=list)
    tables: dict[str, tuple[Download, str | None]] = field(default_factory=dict)
    platforms: dict[str, tuple[Download, Record | None]] = field(default_factory=dict)
    supplements: dict[str, Download] = field(default_factory=dict)
    has_values: bool = False
    from_matrices: bool = False

    @property
    def usable(self) -> list[Record]:
        """The samples of human genomic DNA."""
        return [sample for sample in self.samples if not why_unusable(sample, self.series)]


def download_accession(geo: Geo, accession: str) -> Holdings:
    """Download what is needed and not yet in the cache."""
    if not accession.startswith(("GSE", "GSM")):
        raise InputError(f"{accession} is not a series or a sample. Give a GSE or GSM accession.")
    if accession.startswith("GSM"):
        holdings = _from_soft(geo.record(accession), accession)
    else:
        holdings = _from_series(geo, accession)
    if holdings.usable and not holdings.has_values:
        holdings.tables, holdings.supplements = {}, _supplements(geo, holdings, accession)
    for platform in sorted({sample.text("platform_id") for sample in holdings.usable} - {""}):
        if platform not in holdings.platforms:
            holdings.platforms[platform] = geo.record(platform), None
    return holdings


def _from_series(geo: Geo, accession: str) -> Holdings:
    """Only the family file defines the values, so it is asked for on every run until it comes."""
    try:
        return _from_soft(geo.family(accession), accession)
    except NotFoundError:
        return _from_matrices(geo, accession)
    except UnreachableError:
        with suppress(NotFoundError):
            return _from_matrices(replace(geo, cache=replace(geo.cache, offline=True)), accession)
        raise


def _from_soft(download: Download, accession: str) -> Holdings:
    """Read only as far as the first sample that is usable and has values."""
    holdings = Holdings()
    for record in _records(download):
        if record.kind == "series":
            holdings.series = record
        elif record.kind == "platform":
            holdings.platforms[record.accession] = download, record
        elif record.kind == "sample":
            holdings.samples.append(replace(record, rows=[]))
            has_rows = b"\n" in b"".join(record.rows[:2]).strip()
            if has_rows and not why_unusable(record, holdings.series):
                holdings.has_values = True
                break
    if accession.startswith("GSE"):
        holdings.tables[f"{accession}_family.soft.gz"] = download, None
    else:
        platform = next((sample.text("platform_id") for sample in holdings.usable), None)
        holdings.tables[f"{accession}.soft"] = download, platform
    return holdings


def _from_matrices(geo: Geo, accession: str) -> Holdings:
    """Serve mirrors without family files."""
    try:
        downloads = [geo.matrix(accession)]
    except NotFoundError:  # the series' record names its platforms, or tells why it is hidden
        record = _first_record(geo.record(accession, table=False), accession)
        if len(platforms := record.fields.get("platform_id", [])) < 2:
            raise
        downloads = [geo.matrix(accession, platform) for platform in platforms]
    holdings, unusable = Holdings(from_matrices=True), dict[str, tuple[Download, str | None]]()
    for download in downloads:
        with named_by_source({download.path: download.url}):
            holdings.series, samples, table = matrix_records(Source(download.path))
            has_values = any(table.preview[column] for column in table.names[1:])
        holdings.samples += samples
        name = plain_name(download.url)
        if all(why_unusable(sample, holdings.series) for sample in samples):
            unusable[name] = download, None
        elif has_values:
            holdings.has_values = True
            holdings.tables[name] = download, samples[0].text("platform_id")
    holdings.tables = holdings.tables or unusable  # their reader says what they are instead
    return holdings


def _supplements(geo: Geo, holdings: Holdings, accession: str) -> dict[str, Download]:
    """Records give retired addresses, so only the files' names are taken from them."""
    archive = f"{accession}_RAW.tar"
    offered = _supplement_names(holdings.series)
    own = {
        name: sample.accession
        for sample in holdings.usable
        for name in filter(may_hold_ratios, _supplement_names(sample))
    }
    lists_files = any(map(_supplement_names, holdings.usable))
    if archive in offered and (own or not lists_files):
        return {archive: geo.supplement(accession, archive)}
    if own:
        downloads = try_all(lambda name: geo.supplement(own[name], name), own)
        return dict(zip(map(_with_owner, own, own.values()), downloads, strict=True))
    others = [*offered, *(name for s in holdings.usable for name in _supplement_names(s))]
    cure = "It has no supplementary files either; ask its submitters for the data."
    if others:
        cure = (
            f"If one of its supplements ({listed(others, 4)}) holds ratios, give that file's URL."
        )
    raise InputError(
        f"{accession} has no values in its tables, and no scanner files of ratios. {cure}"
    )


def _with_owner(name: str, sample: str) -> str:
    return name if name.upper().startswith(sample) else plain_name(f"{sample}_{name}")


def _supplement_names(record: Record) -> list[str]:
    keys = [key for key in record.fields if key.startswith("supplementary_file")]
    return [plain_name(unquote(url)) for key in keys for url in record.fields[key] if url != "NONE"]


def _records(download: Download) -> Iterator[Record]:
    with named_by_source({download.path: download.url}):
        yield from soft_records(Source(download.path))


def _first_record(download: Download, accession: str) -> Record:
    records = _records(download)
    if record := next((found for found in records if found.accession == accession), None):
        return record
    raise InputError(f"{download.url} does not hold {accession}. Check --geo-query-url.")
