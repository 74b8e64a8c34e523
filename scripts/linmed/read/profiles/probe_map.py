"""Positions for files that have none."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import polars as pl

from linmed.core.checksum import sha256
from linmed.core.errors import InputError
from linmed.read.options import Reading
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
_NOT_APPLIED = "The probe map was not applied to the files that have positions of their own."


def own_or_mapped(
    source: Reading, rows: pl.DataFrame, columns: Located, unit: str | None = None
) -> pl.DataFrame:
    """Return the rows' own loci, as `read_loci` does, or else those of the probe map."""
    if columns.has_positions:
        loci, notes = read_loci(rows, columns, unit or source.options.position_unit, source.path)
        if rows.is_empty() or loci["chrom"].count() or not (columns.range and columns.probe):
            source.notes += notes + [_NOT_APPLIED] * bool(source.options.probe_map)
            return loci
    return place_probes(source, [rows[columns.probe]] if columns.probe else [])


def place_probes(
    source: Reading, names: Sequence[pl.Series], spots: Sequence[pl.Series] = ()
) -> pl.DataFrame:
    """Return `probe chrom start end` for each row, null where the map has no place.

    Rows are matched in whichever way places most of them: one of their `names` to a naming
    column of the map, or the `block`, `row` and `column` of their `spots`.
    """
    if source.options.probe_map is None or not names:
        cure = ", or give a table of probe names and positions with --probe-map" * bool(names)
        raise InputError(f"{source.path} has no chromosome and position columns. Add them{cure}.")
    path = Path(source.options.probe_map)
    keys, loci = _read_map(path, source.options.position_unit, path.is_file() and sha256(path))
    probes = (pl.DataFrame([name.alias("probe"), *spots]) for name in names)
    matches = [_look_up(p, key, loci) for p in probes for key in keys if spots or key.width == 1]
    placed = [match.drop_nulls(["chrom", "start"]).height for match in matches]
    if not any(placed):
        raise InputError(
            f"The probe map {path} places none of the probes of {source.path}, such as "
            f"{listed(names[0].drop_nulls().head(3))}. Give the map of this array design."
        )
    return matches[placed.index(max(placed))]


@lru_cache(maxsize=1)
def _read_map(path: Path, unit: str | None, _: object) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Return the map's possible keys, and its loci. While its checksum holds, it is read once."""
    table = Table.find(Source(path, known=KNOWN), KNOWN, header_optional=True)
    if table.has_header or len(table.names) < 3:
        columns = locate(table)
    else:  # BED, or GISTIC's marker, chromosome and position
        columns = Located(*table.names[3:4], *table.names[:3])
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


def _look_up(probes: pl.DataFrame, key: pl.DataFrame, loci: pl.DataFrame) -> pl.DataFrame:
    if key.columns == ["probe"] and key["probe"].equals(probes["probe"]):
        return key.hstack(loci)  # the same rows in the same order: repeated names keep their places
    places = key.hstack(loci).drop_nulls().unique()
    certain = places.filter(pl.len().over(key.columns) == 1)
    found = probes.join(certain, on=key.columns, how="left", maintain_order="left")
    return found.select("probe", "chrom", "start", "end")
