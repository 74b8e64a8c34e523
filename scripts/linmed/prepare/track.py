"""One sample's measured values along the genome, whether they came as probes or as segments."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from linmed.core.intervals import along_genome
from linmed.prepare.arrays import Array
from linmed.prepare.grid import Grid


@dataclass(frozen=True)
class Track:
    """Values without gaps, at sorted positions along the genome.

    Probes have `columns`, their rows in the grid. Segments have `markers` instead, the number
    of probes behind each, which is 0 where unknown.
    """

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    log2: NDArray[np.float32]
    columns: NDArray[np.intp] | None = None
    markers: NDArray[np.int64] | None = None

    def take(self, rows: NDArray[np.bool_]) -> "Track":
        """Return the marked rows."""
        fields = {name: field for name, field in vars(self).items() if field is not None}
        return Track(**{name: field[rows] for name, field in fields.items()})

    def minus(self, shift: float) -> "Track":
        """Return the track with its values lowered."""
        return replace(self, log2=self.log2 - np.float32(shift))

    def on(self, grid: Grid) -> NDArray[np.float32]:
        """Return a value, or NaN, for each probe of the grid."""
        size = grid.probes.height
        if self.columns is not None:
            row = np.full(size, np.nan, np.float32)
            row[self.columns] = self.log2
            return row
        edges = np.column_stack(grid.spans(self.start, self.end)).ravel()
        with_gaps = np.full(edges.size + 1, np.nan, np.float32)
        with_gaps[1::2] = self.log2
        return np.repeat(with_gaps, np.diff(edges, prepend=0, append=size))


def array_track(array: Array, grid: Grid) -> Track:
    """Return the track of one array."""
    log2 = array.load()
    if not array.design.segments:
        row = np.full(grid.probes.height, np.nan, np.float32)
        row[grid.columns[array.design.digest]] = log2
        return row_track(row, grid)
    rows = array.design.load()
    start, end = along_genome(rows, "start"), along_genome(rows, "end")
    return Track(start, end, log2, markers=rows["markers"].to_numpy()).take(np.isfinite(log2))


def row_track(row: NDArray[np.float32], grid: Grid) -> Track:
    """Return the track of a value, or NaN, for each probe of the grid."""
    columns = np.flatnonzero(np.isfinite(row))
    start, end, log2 = grid.start[columns], grid.end[columns], row[columns]
    if grid.intervals:
        return Track(start, end, log2, markers=np.zeros(columns.size, np.int64))
    return Track(start, end, log2, columns=columns)
