"""Chromosome names and sizes. Inside linmed, positions are 1-based and include their end."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import polars as pl

from linmed.core.bundle import RESOURCES

CHROMOSOMES = (*(f"chr{number}" for number in range(1, 23)), "chrX", "chrY")
SEX_CHROMOSOMES = CHROMOSOMES[-2:]
CHROM = pl.Enum(CHROMOSOMES)  # sorts in natural order
PROBE_SCHEMA = pl.Schema(
    [("probe", pl.String()), ("chrom", CHROM), ("start", pl.Int64()), ("end", pl.Int64())]
)
_PLACE = {"chrom": CHROM, "start": pl.Int64(), "end": pl.Int64()}
NO_GENES = pl.DataFrame(schema={"gene": pl.String(), **_PLACE})
NO_CYTOBANDS = pl.DataFrame(schema={**_PLACE, "band": pl.String(), "stain": pl.String()})


@cache
def builds() -> pl.DataFrame:
    """Return `build chrom length centromere` for the human builds hg16 to hg38."""
    return pl.read_csv(
        RESOURCES / "chromosomes.tsv",
        separator="\t",
        comment_prefix="#",
        schema_overrides={"chrom": CHROM},
        glob=False,
    )


def chromosome_slices(table: pl.DataFrame) -> dict[str, slice]:
    """Return the rows of each chromosome in a table that is sorted by `chrom`."""
    edges = (
        table["chrom"].to_physical().to_numpy().searchsorted(range(len(CHROMOSOMES) + 1)).tolist()
    )
    return {
        chrom: slice(first, stop)
        for chrom, first, stop in zip(CHROMOSOMES, edges, edges[1:], strict=False)
        if stop > first
    }


def arm_rows(probes: pl.DataFrame, centromeres: Mapping[str, int]) -> pl.DataFrame:
    """Return `arm first stop chrom start end` for each arm that has probes, in genome order."""
    starts, ends = probes["start"].to_numpy(), probes["end"].to_numpy()
    arms = []
    for chrom, rows in chromosome_slices(probes).items():
        name = chrom.removeprefix("chr")
        centromere = centromeres.get(chrom)
        if centromere is None:
            parts = [(name, rows.start, rows.stop)]
        else:
            middles = np.maximum.accumulate((starts[rows] + ends[rows]) // 2)
            split = rows.start + int(np.searchsorted(middles, centromere, side="right"))
            parts = [(f"{name}p", rows.start, split), (f"{name}q", split, rows.stop)]
        arms += [
            (arm, first, stop, chrom, int(starts[first]), int(ends[first:stop].max()))
            for arm, first, stop in parts
            if stop > first
        ]
    columns = ["arm", "first", "stop", "chrom", "start", "end"]
    return pl.DataFrame(arms, columns, orient="row").cast({"chrom": CHROM})
