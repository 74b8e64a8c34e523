"""Positions for files that have none."""

import zlib
from functools import lru_cache, reduce
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.read.options import ReadOptions
from linmed.read.profiles.columns import KNOWN, PROBE, Located, locate
from linmed.read.profiles.positions import from_zero_based, read_loci
from linmed.read.tables.cells import find_column, listed, numbers
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

SPOT = {
    "block": ("block",),
    "row": ("row", "spotrow", "spotrowy"),
    "column": ("column", "col", "spotcol", "spotcolumn", "spotcolx"),
}
NOT_APPLIED = "The probe map was not applied to the files that have positions of their own."


def own_or_mapped(
    rows: pl.DataFrame,
    columns: Located,
    options: ReadOptions,
    path: Path,
    unit: str | None = None,
    codes: dict[str, str] | None = None,
) -> tuple[pl.DataFrame, list[str]]:
    """Return the rows' own loci, as `read_loci` does, or else those of the probe map."""
    if columns.has_positions:
        loci, notes = read_loci(rows, columns, unit or options.position_unit, path, codes)
        if rows.is_empty() or loci["chrom"].count() or not (columns.range and columns.probe):
            return loci, notes + [NOT_APPLIED] * bool(options.probe_map)
    if not columns.probe:
        raise InputError(f"{path} has no chromosome and position columns. Add them.")
    return place(rows[columns.probe].alias("probe").to_frame(), options, path), []


def place(probes: pl.DataFrame, options: ReadOptions, path: Path) -> pl.DataFrame:
    """Return `probe chrom start end` for each row of `probes`, null where the map has no place.

    Rows are matched in whichever way places most of them: `probe`, or its `alias`, to a naming
    column of the map, or the spot's `block`, `row` and `column` if both tables have those.
    """
    if options.probe_map is None:
        raise InputError(
            f"{path} has no chromosome and position columns. Add them, or give a table of probe "
            "names and positions with --probe-map."
        )
    map_path = Path(options.probe_map)
    keys, loci = _read_map(map_path, options.position_unit, _digest(map_path))
    keys = [key for key in keys if set(key.columns) <= set(probes.columns)]
    matches = [_look_up(probes, key, loci) for key in keys]
    if "alias" in probes.columns:
        matches += [_look_up(probes.with_columns(probe="alias"), key, loci) for key in keys]
    best = min(matches, key=_unplaced, default=None)
    if best is None or _unplaced(best) == best.height:
        raise InputError(
            f"The probe map {map_path} places none of the probes of {path}, such as "
            f"{listed(probes['probe'].drop_nulls().head(3))}. Give the map of this array design."
        )
    return best


def _unplaced(loci: pl.DataFrame) -> int:
    return loci.height - loci.drop_nulls(["chrom", "start"]).height


def _digest(path: Path) -> int:
    return reduce(lambda crc, block: zlib.crc32(block, crc), Source(path, known=KNOWN).blocks(), 0)


@lru_cache(maxsize=1)
def _read_map(
    path: Path, unit: str | None, _digest: int
) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Return the map's possible keys, and its loci. A folder of arrays reads it only once."""
    table = Table.find(Source(path, known=KNOWN), KNOWN, header_optional=True)
    columns = locate(table) if table.has_header else _headerless(table)
    if not columns.has_positions:
        raise InputError(
            f"The probe map {path} has no chromosome and position among its columns "
            f"{listed(table.names)}. Name them probe, chrom, start and end."
        )
    naming = [columns.probe, *(find_column(table.names, name) for name in (*PROBE, "target"))]
    names = list(dict.fromkeys(filter(None, [*naming, *table.unnamed[: table.has_header]])))
    spot = {part: found for part in SPOT if (found := find_column(table.names, *SPOT[part]))}
    spot = spot if len(spot) == len(SPOT) else {}
    rows = table.read([*columns.names, *names, *spot.values()], ragged=True)

    loci = read_loci(rows, columns, unit, path)[0].drop("probe")
    if not table.has_header and columns.end:
        loci = from_zero_based(loci)
    keys = [rows[name].alias("probe").to_frame() for name in names]
    if spot:
        keys.insert(0, pl.DataFrame({part: numbers(rows, spot[part], path) for part in spot}))
    return keys, loci


def _headerless(table: Table) -> Located:
    """Read a map without a header as BED, or as GISTIC's marker, chromosome and position."""
    if len(table.names) == 3:
        return Located(*table.names)
    return Located(table.names[3], *table.names[:3]) if len(table.names) > 3 else Located()


def _look_up(probes: pl.DataFrame, key: pl.DataFrame, loci: pl.DataFrame) -> pl.DataFrame:
    if key.columns == ["probe"] and key["probe"].equals(probes["probe"]):
        return key.hstack(loci)  # the same rows in the same order: repeated names keep their places
    places = key.hstack(loci).drop_nulls().unique()
    certain = places.filter(pl.len().over(key.columns) == 1)
    found = probes.join(certain, on=key.columns, how="left", maintain_order="left")
    return found.select("probe", "chrom", "start", "end")
