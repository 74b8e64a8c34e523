"""CNVkit's bins (`.cnr`) and segments (`.cns`)."""

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles, SegmentedProfiles
from linmed.read.options import ReadOptions
from linmed.read.profiles.columns import PROBE, SAMPLE, Located, array_table
from linmed.read.profiles.headings import parse_heading
from linmed.read.profiles.positions import from_zero_based, read_loci
from linmed.read.profiles.probes import probe_profiles
from linmed.read.profiles.segments import segment_profiles
from linmed.read.tables.cells import LINE, find_column, key, numbers, require_column
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

_COLUMNS = ("gene", "chromosome", "start", "end", "log2")
_NO_COVERAGE_LOG2 = -15


def recognises(source: Source) -> bool:
    """Look for the five columns that both kinds of file have; neither names probes or samples."""
    table = array_table(source)
    return table.has(*_COLUMNS) and not find_column(table.names, *PROBE, *SAMPLE)


def read(source: Source, options: ReadOptions) -> list[Profiles | SegmentedProfiles]:
    """Read one sample. Bins without coverage are missing."""
    table, path = array_table(source), source.path
    *located, ratio = (require_column(table.names, path, name) for name in _COLUMNS)
    markers = find_column(table.names, "probes")
    if not markers and _holds_coverage(table):
        raise InputError(
            f"{path} holds CNVkit's coverage, not ratios. Give the .cnr files that `cnvkit.py fix` "
            "makes of it, or their .cns files."
        )
    ratio = require_column(table.names, path, options.value_column or ratio)
    scale = "log2" if key(ratio) == "log2" else options.scale or parse_heading(ratio).scale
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
                path, options, segments, format="CNVkit segments", scale=scale, unlisted="missing"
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
        scale=scale,
        notes=[f"{empty:,} bins without coverage count as missing."] if empty else [],
    )
    return [profiles]


def _holds_coverage(table: Table) -> bool:
    """A reference has a `spread`, and in a sample's coverage `log2` is that of its `depth`."""
    if ".cnn" in table.path.suffixes or table.has("spread"):
        return True
    if table.has("weight") or not table.has("depth"):
        return False
    names = [require_column(table.names, table.path, name) for name in ("depth", "log2")]
    depth, log2 = table.read([], names)[names]
    return 2 * ((depth.log(2) - log2).abs() < 0.01).sum() > (depth > 0).sum() > 0
