"""Lay chromosomes end to end, and give each probe a cell on that line."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import CHROMOSOMES, chromosome_slices

# A probe's cell reaches this many mean spacings at most, so that centromeres stay blank.
REACH_SPACINGS = 4

Positions = NDArray[np.int64]


@dataclass(frozen=True)
class GenomeAxis:
    """One coordinate for the whole genome: a chromosome's offset plus the position on it.

    `chromosomes` is `chrom offset length first stop`, where `first:stop` are its probes. Each
    probe is drawn as a cell from `left` to `right`, halfway to its neighbours.
    """

    chromosomes: pl.DataFrame
    offsets: Positions
    left: Positions
    right: Positions

    @property
    def length(self) -> int:
        """The length of the whole axis."""
        return int(self.chromosomes["length"].sum())

    def at(self, table: pl.DataFrame, column: str) -> Positions:
        """Return a column of positions as places on the axis."""
        return self.offsets[table["chrom"].to_physical().to_numpy()] + table[column].to_numpy()

    def covered(self, table: pl.DataFrame) -> pl.DataFrame:
        """Keep the rows that start on the axis."""
        lengths = self.chromosomes.select("chrom", _length="length")
        joined = table.join(lengths, on="chrom", maintain_order="left")
        return joined.filter(pl.col("start") <= pl.col("_length")).drop("_length")


def genome_axis(probes: pl.DataFrame, chromosomes: pl.DataFrame, segmented: bool) -> GenomeAxis:
    """Return the axis of sorted probes. A chromosome grows to hold probes past its end."""
    start, end = probes["start"].to_numpy() - 1, probes["end"].to_numpy()
    known = dict(chromosomes.select("chrom", "length").drop_nulls().iter_rows())
    offsets = np.zeros(len(CHROMOSOMES), np.int64)
    left, right = np.empty_like(start), np.empty_like(end)
    rows, offset = [], 0
    for chrom, part in chromosome_slices(probes).items():
        length = max(known.get(chrom, 1), int(end[part].max()))
        lower, upper = _cells(start[part], end[part], 0 if segmented else REACH_SPACINGS)
        left[part], right[part] = lower.clip(0, length) + offset, upper.clip(0, length) + offset
        offsets[CHROMOSOMES.index(chrom)] = offset
        rows.append((chrom, offset, length, part.start, part.stop))
        offset += length
    table = pl.DataFrame(rows, ["chrom", "offset", "length", "first", "stop"], orient="row")
    return GenomeAxis(table.cast({"chrom": probes["chrom"].dtype}), offsets, left, right)


def _cells(start: Positions, end: Positions, spacings: int) -> tuple[Positions, Positions]:
    spacing = (end.max() - start[0]) // len(start)
    borders = np.maximum.accumulate(np.minimum((end[:-1] + start[1:]) // 2, end[1:]))
    reach, margin = spacings * spacing, min(spacings, 1) * spacing // 2
    left = np.r_[start[0] - margin, np.maximum(borders, start[1:] - reach)]
    right = np.r_[np.minimum(borders, end[:-1] + reach), end[-1] + margin]
    return left, np.maximum.accumulate(np.maximum(left, right))
