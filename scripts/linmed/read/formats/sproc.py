"""UCSF SPROC files, which hold one BAC array each."""

import polars as pl

from linmed.core.profiles import Profiles
from linmed.read.options import ReadOptions
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import Located, array_table
from linmed.read.profiles.probes import probe_profiles
from linmed.read.tables.cells import find_column, require_column
from linmed.read.tables.source import Source


def recognises(source: Source) -> bool:
    """Look for SPROC's own column names."""
    return array_table(source).has("Log2Rat", "Bad_P")


def read(source: Source, options: ReadOptions) -> list[Profiles]:
    """Read one array: bad clones as missing, the median of repeats."""
    table, path = array_table(source), source.path
    table.comment_marks += ("SprocInfo",)
    clone, ratio, bad = (
        require_column(table.names, path, n)
        for n in ("Clone", options.value_column or "Log2Rat", "Bad_P")
    )
    # `Position` is a rank.
    columns = Located(clone, *(find_column(table.names, n) for n in ("Chromosome", "KB_POSITION")))
    rows = table.read(columns.names, [ratio, bad])
    loci, notes = probe_map.own_or_mapped(rows, columns, options, path, unit="kb")
    values = rows.select(pl.when(pl.col(bad).ne_missing(1)).then(pl.col(ratio)).alias(source.stem))
    profiles = probe_profiles(
        path,
        options,
        loci,
        values,
        format="UCSF SPROC",
        scale=None if options.value_column else "log2",
        merge_repeats=True,
        notes=notes,
    )
    return [profiles]
