"""Turn a URL or a GEO accession into local files that the readers take."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linmed.core.errors import InputError
from linmed.fetch.archives import is_archive, may_hold_ratios, unpack
from linmed.fetch.download import Download
from linmed.fetch.failures import NotFoundError, UnreachableError, try_all
from linmed.fetch.geo import Geo
from linmed.fetch.sources import geo_accession, mirrored, named_by_source, plain_name, url_name
from linmed.read.arrays import READERS, ArrayFile, array_files
from linmed.read.formats.geo_samples import dye_of_test, left_out_notes, why_unusable
from linmed.read.formats.soft import Record, matrix_records, soft_records
from linmed.read.options import Reading, ReadOptions
from linmed.read.tables.cells import listed
from linmed.read.tables.source import Source

_Tables = list[tuple[str, Download, str]]  # a name, a file, and the platform that it lacks


class Fetched(NamedTuple):
    """The files of arrays, the address behind every file and probe map, and notes for the user."""

    arrays: list[ArrayFile]
    urls: dict[Path, str]
    notes: list[str]


def fetch_source(
    source: str, folder: Path, geo: Geo, may_be_array: Callable[[str], bool] = lambda name: True
) -> Fetched:
    """Put a remote source's files into `folder`. `may_be_array` picks among an archive's names."""
    with named_by_source({folder: source}):
        if accession := geo_accession(source):
            return _Study(geo, accession, folder).fetch()
        url = mirrored(source, geo.files_url)
        paths = _place(geo.cache.get(url), folder / url_name(url), may_be_array)
        if not paths:
            raise InputError(f"The archive {url} holds no array files. Check the address.")
        return Fetched(array_files(paths), dict.fromkeys(paths, url), [])


class _Study:
    """A GEO series or sample: its tables or, if they have no values, its scanner files."""

    def __init__(self, geo: Geo, accession: str, folder: Path) -> None:
        self.geo, self.accession, self.folder = geo, accession, folder
        self.series, self.fetched = Record(), Fetched([], {}, [])
        self.usable: list[Record] = []
        self.left_out = defaultdict[str, list[str]](list)
        self.platforms: dict[str, tuple[Record, str]] = {}  # those of a family file, with its URL

    def fetch(self) -> Fetched:
        for name, download, platform in self._tables():
            self.fetched.urls[path := download.place(self.folder / name)] = download.url
            self.fetched.arrays.append(ArrayFile(path, self._probe_map(platform)))
        if not self.fetched.arrays:
            self._fetch_scans()
        return self.fetched

    def _tables(self) -> _Tables:
        """Only a family file defines the values, so it is asked for on every run until it comes."""
        geo, accession = self.geo, self.accession
        if accession.startswith("GSM"):
            return self._soft(geo.record(accession), f"{accession}.soft")
        if not accession.startswith("GSE"):
            raise InputError(f"{accession} is not a series or a sample. Give a GSE or GSM one.")
        try:
            return self._soft(geo.family(accession), f"{accession}_family.soft.gz")
        except NotFoundError:
            return self._matrices(geo)
        except UnreachableError:
            with suppress(NotFoundError):
                return self._matrices(replace(geo, cache=replace(geo.cache, offline=True)))
            raise

    def _is_usable(self, sample: Record) -> bool:
        if why := why_unusable(sample, self.series):
            self.left_out[why].append(sample.accession)
        else:
            self.usable.append(replace(sample, rows=[]))
        return not why

    def _soft(self, download: Download, name: str) -> _Tables:
        """Read only as far as the first sample that is usable and has values."""
        for record in _records(download):
            if record.kind == "series":
                self.series = record
            elif record.kind == "platform":
                self.platforms[record.accession] = record, download.url
            elif record.kind == "sample" and self._is_usable(record):
                platform = record.text("platform_id")
                if b"\n" in b"".join(record.rows[:2]).strip():
                    return [(name, download, "" if platform in self.platforms else platform)]
        return [] if self.usable else [(name, download, "")]  # its reader says what it is instead

    def _matrices(self, geo: Geo) -> _Tables:
        try:
            downloads = [geo.matrix(self.accession)]
        except NotFoundError:  # the series' record names its platforms, or tells why it is hidden
            records = _records(geo.record(self.accession, table=False))
            platforms = [name for each in records for name in each.fields.get("platform_id", [])]
            if len(platforms) < 2:
                raise
            downloads = [geo.matrix(self.accession, platform) for platform in platforms]
        tables = []
        for download in downloads:
            with named_by_source({download.path: download.url}):
                self.series, samples, table = matrix_records(Source(download.path))
            usable = list(filter(self._is_usable, samples))
            if usable and any(table.preview[column] for column in table.names[1:]):
                tables.append((url_name(download.url), download, usable[0].text("platform_id")))
        self.fetched.notes.append(
            f"The server has no family file of {self.accession}, so its series matrix was read, "
            "which lacks the definition of the values."
        )
        return tables if self.usable else [(url_name(d.url), d, "") for d in downloads]

    def _probe_map(self, platform: str) -> Path | None:
        if not platform:
            return None
        if (path := self.folder / plain_name(f"{platform}.soft")) not in self.fetched.urls:
            if platform in self.platforms:
                record, self.fetched.urls[path] = self.platforms[platform]
                path.write_bytes(record.as_soft())
            else:
                download = self.geo.record(platform)
                self.fetched.urls[download.place(path)] = download.url
        return path

    def _fetch_scans(self) -> None:
        """Take one file for each usable sample, and name it after the sample."""
        scans: dict[str, dict[Path, str]] = {sample.accession: {} for sample in self.usable}

        def is_wanted(name: str) -> bool:
            return _owner(name) in scans and may_hold_ratios(name)

        for name, download in self._downloads():
            for path in _place(download, self.folder / name, is_wanted):
                scans[_owner(path.name)][path] = download.url
        swaps = {"cy3", "cy5"} <= set(map(dye_of_test, self.usable))
        for sample in self.usable:
            if not (urls := scans[name := sample.accession]):
                self.left_out["without a file of ratios"].append(name)
                continue
            best = _best_file(name, list(urls))
            path = best.rename(self.folder / (name + best.name.removeprefix(Source(best).stem)))
            self.fetched.urls[path] = urls[best]
            probe_map = self._probe_map(sample.text("platform_id"))
            self.fetched.arrays.append(ArrayFile(path, probe_map, dye_of_test(sample), swaps))
        empty = f"{self.accession} has no values in its tables"
        if not self.fetched.arrays:
            offered = [name for each in (self.series, *self.usable) for name in _supplements(each)]
            cure = "It has no supplementary files either; ask its submitters for the data."
            if offered:
                cure = f"If one of its supplements ({listed(offered, 4)}) has ratios, give its URL."
            raise InputError(f"{empty}, and no scanner files of ratios. {cure}")
        self.fetched.notes[:] = [f"{empty}, so its supplementary files were read."]
        self.fetched.notes.extend(left_out_notes(self.left_out))

    def _downloads(self) -> list[tuple[str, Download]]:
        archive = f"{self.accession}_RAW.tar"
        owners = {name: each.accession for each in self.usable for name in _supplements(each)}
        own = list(filter(may_hold_ratios, owners))
        if archive in _supplements(self.series) and (own or not owners):
            return [(archive, self.geo.supplement(self.accession, archive))]
        downloads = try_all(lambda name: self.geo.supplement(owners[name], name), own)
        names = (n if _owner(n) == owners[n] else plain_name(f"{owners[n]}_{n}") for n in own)
        return list(zip(names, downloads, strict=True))


def _place(download: Download, path: Path, wanted: Callable[[str], bool]) -> list[Path]:
    if is_archive(download.path):
        return unpack(download.path, path.parent, wanted, download.url)
    return [download.place(path)]


def _records(download: Download) -> Iterator[Record]:
    with named_by_source({download.path: download.url}):
        yield from soft_records(Source(download.path))


def _supplements(record: Record) -> list[str]:
    """Records give retired addresses, so only the files' names are taken from them."""
    keys = [key for key in record.fields if key.startswith("supplementary_file")]
    return [plain_name(unquote(url)) for key in keys for url in record.fields[key] if url != "NONE"]


def _owner(name: str) -> str:
    return re.split(r"[^A-Za-z0-9]", name)[0].upper()


def _best_file(sample: str, paths: list[Path]) -> Path:
    """Prefer a scanner's own table to what was derived from it."""

    def rank(path: Path) -> tuple[list[bool], bool]:
        source = Reading(path, ReadOptions())
        return [not reader.recognises(source) for reader in READERS], ".gff" in path.suffixes

    best, *others = sorted(paths, key=rank) if paths[1:] else paths
    if others and rank(others[0]) == rank(best):
        raise InputError(
            f"{sample} has several files of ratios ({listed(path.name for path in paths)}). "
            "Give the URLs of those you want as the sources of a sample sheet."
        )
    return best
