"""NimbleScan's ratio tables (`_segMNT.txt`, `_normalized.txt`) and GFF exports."""

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.read.options import ReadOptions
from linmed.read.profiles.columns import Located, array_table
from linmed.read.profiles.positions import read_loci, stated_build
from linmed.read.profiles.probes import probe_profiles
from linmed.read.tables.cells import find_column, listed, require_column
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

_RATIOS = ("RATIO_CORRECTED", "LOG2_RATIO", "RATIO")


def recognises(source: Source) -> bool:
    """Look for NimbleScan's column names, or for its name in a GFF's second column."""
    table = array_table(source)
    is_native = table.has("SEQ_ID", "PROBE_ID") and find_column(table.names, "PM", *_RATIOS)
    return bool(is_native) or table.has("RATIO_CORRECTED") or _is_gff(table)


def read(source: Source, options: ReadOptions) -> list[Profiles]:
    """Read log2 ratios, which NimbleScan gives as test over reference."""
    table = array_table(source)
    arrays = _read_gff(table) if _is_gff(table) else [_read_ratios(table, options)]
    is_log2 = _is_gff(table) or find_column(table.names, *_RATIOS[:-1])  # a bare RATIO is checked
    build = stated_build("\n".join(source.head[: table.top]))
    return [
        probe_profiles(
            source.path,
            options,
            loci,
            values,
            format="NimbleGen",
            scale="log2" if is_log2 and not options.value_column else None,
            merge_repeats=True,
            build=build,
        )
        for loci, values in arrays
    ]


def _is_gff(table: Table) -> bool:
    if table.has_header or len(table.names) not in (8, 9):
        return False
    return any("nimble" in cell.lower() for cell in table.preview[table.names[1]])


def _read_ratios(table: Table, options: ReadOptions) -> tuple[pl.DataFrame, pl.DataFrame]:
    names, path = table.names, table.path
    asked = options.value_column
    ratio = require_column(names, path, asked) if asked else find_column(names, *_RATIOS)
    if ratio is None:
        raise InputError(
            f"{path} is a NimbleGen file of one channel's intensities, and holds no ratios. "
            "Give the array's _segMNT.txt or _normalized.txt file instead."
        )
    columns = Located(
        find_column(names, "PROBE_ID"),
        require_column(names, path, "CHROMOSOME", "SEQ_ID"),
        require_column(names, path, "CHR_POSITION", "POSITION"),
    )
    rows = table.read(columns.names, [ratio])
    loci = read_loci(rows, columns, "bp", path)[0]
    return loci, rows.select(rows[ratio].alias(table.source.stem))


def _read_gff(table: Table) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    chrom, _, track, start, end, score = table.names[:6]
    tracks = table.read([chrom, track, start, end], [score]).partition_by(track)
    most = max(map(len, tracks), default=0)
    tracks = [rows for rows in tracks if 2 * rows.height > most]  # the others are their segments
    names = [str(rows[track][0]) for rows in tracks] if len(tracks) > 1 else [table.source.stem]
    if not tracks or not all(rows[score].count() for rows in tracks):
        raise InputError(f"{table.path} has no ratios for {listed(names)}. Give a GFF of ratios.")
    columns = Located(None, chrom, start, end)
    return [
        (read_loci(rows, columns, "bp", table.path)[0], rows.select(rows[score].alias(name)))
        for rows, name in zip(tracks, names, strict=True)
    ]
