"""CNVkit's bins (`.cnr`) and segments (`.cns`)."""

import polars as pl

from linmed.core.profiles import Profiles
from linmed.read.options import ReadOptions
from linmed.read.profiles.columns import PROBE, SAMPLE, Located, array_table
from linmed.read.profiles.positions import from_zero_based, read_loci
from linmed.read.profiles.probes import probe_profiles
from linmed.read.profiles.segments import segment_profiles
from linmed.read.tables.cells import LINE, find_column, numbers, require_column
from linmed.read.tables.source import Source

_COLUMNS = ("gene", "chromosome", "start", "end", "log2")
_NO_COVERAGE_LOG2 = -15


def recognises(source: Source) -> bool:
    """Look for the five columns that both kinds of file have; neither names probes or samples."""
    table = array_table(source)
    return table.has(*_COLUMNS) and not find_column(table.names, *PROBE, *SAMPLE)


def read(source: Source, options: ReadOptions) -> list[Profiles]:
    """Read one sample. Bins without coverage are missing."""
    table, path = array_table(source), source.path
    *located, ratio = (require_column(table.names, path, name) for name in _COLUMNS)
    markers = find_column(table.names, "probes")
    rows = table.read([*located, *filter(None, [markers])], [ratio])
    loci = from_zero_based(read_loci(rows, Located(*located), "bp", path, ordered=False)[0])
    if markers or ".cns" in path.suffixes:
        segments = loci.with_columns(
            rows[LINE],
            sample=pl.lit(source.stem),
            markers=numbers(rows, markers, path, whole=True) if markers else None,
            value=rows[ratio],
        )
        return [
            segment_profiles(
                path, options, segments, format="CNVkit segments", scale="log2", unlisted="missing"
            )
        ]

    covered = pl.col(ratio) > _NO_COVERAGE_LOG2
    empty = rows.filter(~covered).height
    profiles = probe_profiles(
        path,
        options,
        loci,
        rows.select(pl.when(covered).then(pl.col(ratio)).alias(source.stem)),
        format="CNVkit bins",
        scale="log2",
        notes=[f"{empty:,} bins without coverage count as missing."] if empty else [],
    )
    return [profiles]
