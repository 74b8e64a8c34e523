"""Place the rows of a GEO sample through its platform's table, or through a probe map."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from linmed.core.errors import InputError
from linmed.read.formats.soft import Record, is_soft, soft_records
from linmed.read.options import ReadOptions
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import END, START, Located, locate
from linmed.read.profiles.positions import (
    find_unit,
    in_base_pairs,
    parse_loci,
    stated_build,
    without_accessions,
)
from linmed.read.tables.cells import find_column
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

_PROBE_NAMES = ("probe_name", "probe_id", "clone_name", "clone_id", "clone", "name", "spot_id")
_CHR1_VERSIONS = {"8": "hg17", "9": "hg18", "10": "hg19", "11": "hg38"}  # of NC_000001


@dataclass(frozen=True)
class Platform:
    """An array design: `loci` is `id probe chrom start end`, `names` has other names by `id`."""

    accession: str
    names: pl.DataFrame
    loci: pl.DataFrame | None = None
    build: str | None = None


def read_platform(record: Record, path: Path, options: ReadOptions) -> Platform:
    """Return the design in a platform record, without `loci` if its table has no positions."""
    table = record.table(path)
    identifier = find_column(table.names, "id") or table.names[0]
    naming = list(dict.fromkeys(filter(None, (find_column(table.names, n) for n in _PROBE_NAMES))))
    control = find_column(table.names, "control_type")
    sequence = find_column(table.names, "gb_range", "range_gb")
    columns = _position_columns(table, sequence)._replace(probe=identifier)
    wanted = [*columns.names, *naming, *filter(None, [control, sequence])]
    rows = table.read(wanted, ragged=True).unique(identifier, keep="first", maintain_order=True)
    names = rows[[identifier, *(name for name in naming if name != identifier)]]
    names.columns = ["id", *names.columns[1:]]
    if not columns.has_positions:
        return Platform(record.accession, names)

    build = _build(record, columns, rows[sequence] if sequence else pl.Series(dtype=pl.String))
    if control:
        rows = rows.with_columns(
            pl.when(_is_probe(rows[control])).then(rows[name]).alias(name)
            for name in filter(None, [columns.chrom, columns.range])
        )
    if sequence in columns.names:
        parts = rows[sequence].str.split_exact("[", 1).struct.unnest()
        chrom, span = without_accessions(parts[:, 0]), parts[:, 1].str.strip_chars("]")
        rows = rows.with_columns((chrom + ":" + span if columns.range else chrom).alias(sequence))
    loci = parse_loci(rows, columns, table.path)
    if loci["chrom"].null_count() == loci.height:
        return Platform(record.accession, names)
    unit = find_unit(loci, columns.start, options.position_unit, table.path)
    loci = in_base_pairs(loci, unit)
    identifiers = rows[identifier]
    if naming and not identifiers.str.contains(r"\D").any():  # feature numbers name no probe
        loci = loci.with_columns(probe=pl.coalesce(*(rows[name] for name in naming), identifiers))
    return Platform(record.accession, names, loci.with_columns(id=identifiers), build)


class Placing(NamedTuple):
    """`probe chrom start end` for each row of a sample, their build, and notes for the user."""

    loci: pl.DataFrame
    build: str | None = None
    notes: tuple[str, ...] = ()


def place(
    identifiers: pl.Series,
    accession: str,
    platform: Platform | None,
    options: ReadOptions,
    path: Path,
) -> Placing:
    """Place each ID_REF of the platform `accession`.

    A probe map replaces the platform's own positions, which are often of an old build. It must
    keep most probes on their chromosomes, since feature numbers also match another design's map.
    """
    rows = identifiers.alias("id").to_frame()
    if platform is None or platform.loci is None:
        return _by_map(rows, accession, platform, options, path)
    own = _by_platform(rows, platform)
    if options.probe_map is None:
        return own
    with suppress(InputError):
        mapped = _by_map(rows, accession, platform, options, path)
        if 2 * (mapped.loci["chrom"] == own.loci["chrom"]).sum() > own.loci["chrom"].count():
            return mapped
    note = f"The probe map does not fit {accession}, whose probes keep their own positions."
    return own._replace(notes=(note,))


def _by_platform(rows: pl.DataFrame, platform: Platform) -> Placing:
    assert platform.loci is not None
    loci = rows.join(platform.loci, on="id", how="left", maintain_order="left")
    return Placing(loci.drop("id"), platform.build)


def _by_map(
    rows: pl.DataFrame, accession: str, platform: Platform | None, options: ReadOptions, path: Path
) -> Placing:
    mapped = _platform_in_map(accession, options)
    if mapped and mapped.loci is not None:
        return _by_platform(rows, mapped)
    platform = mapped or platform
    if options.probe_map is None:
        raise InputError(_ask_for_map(accession, platform, path))
    if platform:
        rows = rows.join(platform.names, on="id", how="left", maintain_order="left")
    placings, errors = [], []
    for names in reversed(rows.get_columns()):
        try:
            placings.append(probe_map.place(names.alias("probe").to_frame(), options, path))
        except InputError as error:
            errors.append(error)
    if not placings:
        raise errors[-1]
    return Placing(min(placings, key=lambda loci: loci["chrom"].null_count()))


def _position_columns(table: Table, sequence: str | None) -> Located:
    """GEO's standard columns name a chromosome by its accession; any others are the usual ones."""
    columns = locate(table)
    if columns.has_positions or not sequence:
        return columns
    if start := find_column(table.names, *START):
        return Located(chrom=sequence, start=start, end=find_column(table.names, *END))
    return Located(range=sequence) if sequence.upper() == "GB_RANGE" else columns


def _is_probe(control_type: pl.Series) -> pl.Series:
    return ~control_type.str.contains(r"(?i)^(pos|neg|ignore|true|-?1$)").fill_null(False)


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


def _platform_in_map(accession: str, options: ReadOptions) -> Platform | None:
    """Return the design in the probe map, if that is a GEO record."""
    if options.probe_map is None or not is_soft(source := Source(Path(options.probe_map))):
        return None
    others = []
    for record in soft_records(source):
        if record.kind == "platform" and record.rows:
            if not (accession and record.accession) or record.accession == accession:
                return read_platform(record, source.path, options)
            others.append(record.accession)
    raise InputError(
        f"The probe map {source.path} has the table of {', '.join(others) or 'no platform'}, but "
        f"the samples are on {accession or 'another'}. Give the table of their platform."
    )


def _ask_for_map(accession: str, platform: Platform | None, path: Path) -> str:
    name = f"platform {accession}".strip()
    if platform:
        return (
            f"{path}: {name} gives no chromosome positions, so no probe can be placed. Give a "
            "table of its IDs or clone names with their positions as --probe-map."
        )
    return (
        f"{path} has no probe positions; they are in the table of its {name}. Give that table as "
        "--probe-map, or give the GEO accession instead of the file."
    )
