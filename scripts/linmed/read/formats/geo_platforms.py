"""Place the rows of a GEO sample through its platform's table, or through a probe map."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from linmed.core.errors import InputError
from linmed.read.formats.soft import Record, is_soft, soft_records
from linmed.read.options import Reading
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import Located, locate
from linmed.read.profiles.positions import read_loci, stated_build
from linmed.read.tables.cells import find_column
from linmed.read.tables.source import Source

_PROBE_NAMES = ("probe_name", "probe_id", "clone_name", "clone_id", "clone", "name", "spot_id")
_CHR1_VERSIONS = {"8": "hg17", "9": "hg18", "10": "hg19", "11": "hg38"}  # of NC_000001
Placing = tuple[pl.DataFrame, str | None]  # `probe chrom start end` by row, and their build


class Platform(NamedTuple):
    """An array design: `loci` is `id probe chrom start end`, `names` has other names by `id`."""

    names: pl.DataFrame
    loci: pl.DataFrame | None = None
    build: str | None = None


def read_platform(record: Record, path: Path, unit: str | None) -> Platform:
    """Return the design in a platform record, without `loci` if its table has no positions."""
    table = record.table(path)
    identifier = find_column(table.names, "id") or table.names[0]
    naming = list(dict.fromkeys(filter(None, (find_column(table.names, n) for n in _PROBE_NAMES))))
    control = find_column(table.names, "control_type")
    sequence = find_column(table.names, "gb_range", "range_gb")
    columns = locate(table)._replace(probe=identifier)
    wanted = [*columns.names, *naming, *filter(None, [control, sequence])]
    rows = table.read(wanted, ragged=True).unique(identifier, keep="first", maintain_order=True)
    names = rows[[identifier, *(name for name in naming if name != identifier)]]
    names.columns = ["id", *names.columns[1:]]
    if not columns.has_positions:
        return Platform(names)

    build = _build(record, columns, rows[sequence] if sequence else pl.Series(dtype=pl.String))
    if control:
        is_control = rows[control].str.contains(r"(?i)^(pos|neg|ignore|true|-?1$)").fill_null(False)
        rows = rows.with_columns(pl.when(~is_control).then(columns.range or columns.chrom))
    loci = read_loci(rows, columns, unit, table.path)[0]
    if loci["chrom"].null_count() == loci.height:
        return Platform(names)
    identifiers = rows[identifier]
    if naming and not identifiers.str.contains(r"\D").any():  # feature numbers name no probe
        loci = loci.with_columns(probe=pl.coalesce(*(rows[name] for name in naming), identifiers))
    return Platform(names, loci.with_columns(id=identifiers), build)


def place_ids(source: Reading, ids: pl.Series, name: str, platform: Platform | None) -> Placing:
    """Place each ID_REF of the platform of this `name`.

    A probe map replaces the platform's own positions, which are often of an old build. It must
    keep most probes on their chromosomes, since feature numbers also match another design's map.
    """
    rows = ids.alias("id").to_frame()
    if platform is None or platform.loci is None:
        return _by_map(source, rows, name, platform)
    own = _look_up(rows, platform.loci).drop("id")
    if source.options.probe_map:
        with suppress(InputError):
            loci, build = _by_map(source, rows, name, platform)
            if 2 * (loci["chrom"] == own["chrom"]).sum() > own["chrom"].count():
                return loci, build
        source.notes += [f"The probe map does not fit {name}, whose own positions were kept."]
    return own, platform.build


def _look_up(rows: pl.DataFrame, design: pl.DataFrame) -> pl.DataFrame:
    return rows.join(design, on="id", how="left", maintain_order="left")


def _by_map(source: Reading, rows: pl.DataFrame, name: str, platform: Platform | None) -> Placing:
    if source.options.probe_map is None:
        raise InputError(
            f"{source.path}: platform {name} gives no chromosome positions, so no probe can be "
            "placed. Give a table of its IDs or clone names with their positions as --probe-map."
            if platform
            else f"{source.path} has no probe positions; they are in the table of its platform "
            f"{name}. Give that table as --probe-map, or the GEO accession instead of the file."
        )
    mapped = _platform_in_map(name, Path(source.options.probe_map), source.options.position_unit)
    if mapped and mapped.loci is not None:
        return _look_up(rows, mapped.loci).drop("id"), mapped.build
    if platform := mapped or platform:
        rows = _look_up(rows, platform.names)
    return probe_map.place_probes(source, rows.get_columns()[::-1]), None


def _build(record: Record, columns: Located, sequences: pl.Series) -> str | None:
    """Trust the position columns' descriptions over the rest, which may describe an older build."""
    of_positions = " ".join(record.columns.get(name, "") for name in columns.names)
    versions = sequences.str.extract(r"^NC_000001\.(\d+)").drop_nulls().unique()
    anywhere = " ".join([*record.columns.values(), record.text("title", "description")])
    return (
        stated_build(of_positions)
        or (_CHR1_VERSIONS.get(versions[0]) if len(versions) == 1 else None)
        or stated_build(anywhere)
    )


def _platform_in_map(accession: str, path: Path, unit: str | None) -> Platform | None:
    """Return the design in the probe map, if that is a GEO record."""
    if not is_soft(source := Source(path)):
        return None
    others = []
    for record in soft_records(source):
        if record.kind == "platform" and record.rows:
            if not (accession and record.accession) or record.accession == accession:
                return read_platform(record, path, unit)
            others.append(record.accession)
    raise InputError(
        f"The probe map {path} has the table of {', '.join(others) or 'no platform'}, but "
        f"the samples are on {accession or 'another'}. Give the table of their platform."
    )
