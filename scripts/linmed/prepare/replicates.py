"""One sample's values at its probes: dye swaps turned back, and replicates averaged."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import along_genome
from linmed.prepare.arrays import Array, Values, segment_rows, with_segment_rows
from linmed.prepare.grid import Grid, interval_grid
from linmed.prepare.samples import Sample


def array_rows(sample: Sample, grid: Grid) -> list[Values]:
    """Return each array's value, or NaN, at each probe of the grid."""
    return [_on_grid(array, grid) for array in sample.arrays]


def mean_row(rows: list[Values], levelled: bool) -> Values:
    """Return the mean of replicates, wherever at least one has a value.

    Unless they are `levelled`, the mean jumps by their offset where one of them has no value.
    """
    if len(rows) == 1:
        return rows[0]
    stacked = np.array(rows, np.float64)
    if levelled:
        differences = np.nan_to_num(stacked - _mean(stacked))
        shared = np.isfinite(stacked) & (np.isfinite(stacked).sum(axis=0) > 1)
        for row, difference, here in zip(stacked, differences, shared, strict=True):
            row -= np.median(difference[here]) if here.any() else 0.0
    return _mean(stacked).astype(np.float32)


def one_segmented_array(sample: Sample, levelled: bool) -> Sample:
    """Return a segmented sample with its replicates averaged between all their breakpoints."""
    if len(sample.arrays) == 1:
        return sample
    rows = segment_rows(sample.arrays)
    grid = interval_grid(rows)
    log2 = mean_row(array_rows(sample, grid), levelled)
    # A segment that no replicate cuts, as in a sample split by chromosome, keeps its markers.
    markers = rows.group_by("chrom", "start", "end").agg(pl.col("markers").max())
    merged = grid.probes.with_columns(sample=0, log2=log2).join(
        markers, on=["chrom", "start", "end"], how="left", maintain_order="left"
    )
    return replace(sample, arrays=tuple(with_segment_rows(sample.arrays[:1], merged)))


def _mean(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):  # sorted, so that the order of the arrays is no matter
        return np.nansum(np.sort(rows, axis=0), axis=0) / np.isfinite(rows).sum(axis=0)


def _on_grid(array: Array, grid: Grid) -> Values:
    size = grid.probes.height
    if not array.design.segments:
        return grid.spread(array)
    loci = array.design.load()
    edges = np.column_stack(grid.spans(along_genome(loci, "start"), along_genome(loci, "end")))
    with_gaps = np.full(edges.size + 1, np.nan, np.float32)
    with_gaps[1::2] = array.load()
    return np.repeat(with_gaps, np.diff(edges.ravel(), prepend=0, append=size))
