"""One sample's values at its probes: dye swaps turned back, and replicates averaged."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import CHROMOSOMES
from linmed.core.intervals import CHROMOSOME_SPAN, along_genome
from linmed.prepare.arrays import Array, segment_rows, with_segment_rows
from linmed.prepare.grid import Grid, interval_grid
from linmed.prepare.samples import Sample

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Track:
    """A sample's measured values, their `start` along the genome and their `columns` in a grid."""

    log2: Values
    start: NDArray[np.int64]
    columns: NDArray[np.intp]
    grid: Grid

    @property
    def chromosome_firsts(self) -> NDArray[np.intp]:
        """The first value of each chromosome."""
        firsts = self.start.searchsorted(np.arange(len(CHROMOSOMES) + 1) * CHROMOSOME_SPAN)
        return firsts[:-1][firsts[:-1] < firsts[1:]]


def row_track(row: Values, grid: Grid) -> Track:
    """Return the track of a value, or NaN, for each probe of the grid."""
    if (measured := np.isfinite(row)).all():
        return Track(row, grid.start, grid.rows, grid)
    columns = np.flatnonzero(measured)
    return Track(row[columns], grid.start[columns], columns, grid)


def array_track(array: Array) -> Track:
    """Return the track of an array of probes, on its own design."""
    return row_track(array.load(), Grid(array.design.load(), {}))


def array_rows(sample: Sample, grid: Grid) -> list[Values]:
    """Return each array's value, or NaN, at each probe of the grid, with the sample's sign."""
    rows = (_on_grid(array, grid) for array in sample.arrays)
    return [row if sign > 0 else -row for row, sign in zip(rows, sample.signs, strict=True)]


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
    return replace(sample, arrays=tuple(with_segment_rows(sample.arrays[:1], merged)), signs=(1,))


def _mean(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):  # sorted, so that the order of the arrays is no matter
        return np.nansum(np.sort(rows, axis=0), axis=0) / np.isfinite(rows).sum(axis=0)


def _on_grid(array: Array, grid: Grid) -> Values:
    size = grid.probes.height
    if array.design.digest in grid.whole:
        return array.load()
    if not array.design.segments:
        row = np.full(size, np.nan, np.float32)
        row[grid.columns[array.design.digest]] = array.load()
        return row
    loci = array.design.load()
    edges = np.column_stack(grid.spans(along_genome(loci, "start"), along_genome(loci, "end")))
    with_gaps = np.full(edges.size + 1, np.nan, np.float32)
    with_gaps[1::2] = array.load()
    return np.repeat(with_gaps, np.diff(edges.ravel(), prepend=0, append=size))
