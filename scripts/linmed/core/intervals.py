"""Intervals as rows `first:stop` of a cohort's probes, and their place on the genome."""

import sys

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

CHROMOSOME_SPAN = 1 << 40
REACH = 2_000_000  # bases; a probe says nothing about what lies further away


def next_start() -> pl.Expr:
    """Select the start of the next row, if that is on the same chromosome."""
    return pl.when(pl.col("chrom") == pl.col("chrom").shift(-1)).then(pl.col("start").shift(-1))


def probe_edges(probes: pl.DataFrame) -> Integers:
    """Return running totals of the bases that each probe speaks for, starting with 0.

    A probe speaks for itself and for half of the gap on either side, up to `REACH`. So rows
    `first:stop` are `edges[stop] - edges[first]` bases wide, for probes and segments alike.
    """
    following = next_start()
    length = pl.min_horizontal(pl.col("end") + 1, following) - pl.col("start")
    half_gap = ((following - pl.col("end") - 1) // 2).clip(0, REACH).fill_null(0)
    widths = (length + half_gap + half_gap.shift(1, fill_value=0)).clip(1)
    return np.concatenate([[0], probes.select(widths).to_series().to_numpy().cumsum()])


def coverage(first: Integers, stop: Integers, size: int, weights: ArrayLike = 1) -> Integers:
    """Return, for each of `size` rows, the whole-number weight of the intervals that hold it.

    >>> coverage(np.array([0, 1]), np.array([2, 4]), 5).tolist()
    [1, 2, 1, 1, 0]
    """
    steps, whole = np.zeros(size + 1, np.int64), np.asarray(weights, np.int64)
    np.add.at(steps, first, whole)
    np.subtract.at(steps, stop, whole)
    return steps.cumsum(out=steps)[:-1]


def with_positions(table: pl.DataFrame, probes: pl.DataFrame) -> pl.DataFrame:
    """Add the `start` and `end` of the rows `first:stop`."""
    return table.with_columns(
        start=probes["start"][table["first"]], end=probes["end"][table["stop"] - 1]
    )


def genome_positions(table: pl.DataFrame) -> tuple[Integers, Integers]:
    """Return `chrom start end` as half-open intervals on one line, chromosomes far apart."""
    return along_genome(table, "start"), along_genome(table, "end") + 1


def along_genome(table: pl.DataFrame, column: str) -> NDArray[np.int64]:
    """Return a column of positions within `chrom` as positions along the genome."""
    places = np.multiply(table["chrom"].to_physical().to_numpy(), CHROMOSOME_SPAN, dtype=np.int64)
    return np.add(places, table[column].to_numpy(), out=places)


def overlaps(left: pl.DataFrame, right: pl.DataFrame) -> tuple[Integers, Integers]:
    """Return the rows of every two intervals that share a base, by left and then right row.

    Both tables have `chrom start end`, in any order.
    """
    if left.is_empty() or right.is_empty():
        return np.empty(0, np.int64), np.empty(0, np.int64)
    # pyranges is imported here because it brings pandas, which is slow to load.
    if sys.version_info >= (3, 12):
        from pyranges1 import PyRanges

        pairs = PyRanges(_ranges(left)).join_overlaps(PyRanges(_ranges(right)))
    else:
        from pyranges import from_dict

        pairs = from_dict(_ranges(left)).join(from_dict(_ranges(right))).df
    rows = pairs.reindex(columns=["row", "row_b"]).sort_values(["row", "row_b"])
    return rows["row"].to_numpy(np.int64, copy=True), rows["row_b"].to_numpy(np.int64, copy=True)


def _ranges(table: pl.DataFrame) -> dict[str, Integers]:
    """Pose as one chromosome, since pyranges 0.1 takes milliseconds for each."""
    begins, stops = genome_positions(table)
    rows = np.arange(table.height)
    return {"Chromosome": np.zeros_like(rows), "Start": begins, "End": stops, "row": rows}
