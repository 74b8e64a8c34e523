"""What can be learned from one sample's probes alone: its segments, noise and waviness."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from linmed.core.intervals import Integers, next_start
from linmed.prepare.arrays import Values
from linmed.prepare.grid import CHROMOSOME_STARTS, Grid
from linmed.prepare.noise import is_flat, median, probe_noise, waviness

Segmenter = Callable[[Values, Integers, float], Integers]  # as `segment`
SegmentColumns = dict[str, np.ndarray]  # `first stop probes mean`


class Measures(NamedTuple):
    """A sample's summary figures. The defaults are those of a sample that came as segments.

    `skew` is by how much the median of the probes at its usual level lies above their mean.
    """

    segmented: bool = True
    noise: float = 0.0
    waviness: float = np.nan
    skew: float = 0.0


class Track:
    """The measured values of a row that has a value, or NaN, for each probe of a grid."""

    def __init__(self, row: Values, grid: Grid) -> None:
        measured = np.isfinite(row)
        self.log2, self._start = row[measured], grid.start
        self._gaps = np.flatnonzero(~measured)
        self._before_gaps = self._gaps - np.arange(self._gaps.size)

    def columns(self, values: Integers) -> Integers:
        """Return the grid's probe for each of these indices of values."""
        return values + self._before_gaps.searchsorted(values, "right")

    def positions(self, values: Integers) -> Integers:
        return self._start[self.columns(values)]

    def before(self, positions: Integers) -> Integers:
        """Count the values that lie before each position along the genome."""
        columns = self._start.searchsorted(positions)
        return columns - self._gaps.searchsorted(columns)

    def cuts_at(self, positions: Integers) -> Integers:
        """Return the first value of each stretch that begins at one of these positions."""
        cuts = np.sort(self.before(positions))
        return cuts[cuts < np.append(cuts[1:], self.log2.size)]

    def segments(self, cuts: Integers) -> SegmentColumns:
        """Return the segments that reach from each of these values to the next."""
        stops = np.append(cuts, self.log2.size)[1:]
        return {
            "first": self.columns(cuts),
            "stop": self.columns(stops - 1) + 1,
            "probes": stops - cuts,
            "mean": np.add.reduceat(self.log2, cuts, dtype=np.float64) / (stops - cuts),
        }


def measure(track: Track, segment: Segmenter) -> tuple[Measures, SegmentColumns]:
    """Segment a sample, and measure its noise and waviness."""
    log2, firsts = track.log2, track.cuts_at(CHROMOSOME_STARTS)
    if is_flat(log2):
        cuts = np.union1d(np.flatnonzero(np.diff(log2)) + 1, firsts)
        return Measures(), track.segments(_between_positions(cuts, track))
    noise = probe_noise(log2)
    segments = track.segments(_between_positions(segment(log2, firsts, noise), track))
    means, sizes = segments["mean"].astype(np.float32), segments["probes"]
    levels = means.repeat(sizes)
    usual = np.sort(levels[:: levels.size // 1000 + 1])  # losses are noisier, and more skewed
    neutral = np.abs(means - usual[usual.size // 2]) <= noise / 4
    skew = median((log2 - levels)[neutral.repeat(sizes)])
    some = np.arange(1, log2.size, log2.size // 1000 + 1)
    spacing = median(track.positions(some) - track.positions(some - 1))
    return Measures(False, noise, waviness(log2, spacing), skew), segments


def segment_table(samples: Mapping[int, SegmentColumns], grid: Grid) -> pl.DataFrame:
    """Return `sample chrom start end first stop probes mean`, as `Cohort.segments` has it."""
    parts = list(samples.values())
    table = pl.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
    places = grid.probes["chrom", "start"][table["first"]].with_columns(
        sample=np.repeat(list(samples), [part["first"].size for part in parts]),
        end=grid.probes["end"][table["stop"] - 1],
    )
    before_next = pl.when(pl.col("sample").diff(-1) == 0).then(next_start() - 1)
    end = pl.min_horizontal("end", before_next)  # long probes may overlap
    return places.select("sample", "chrom", "start", end, *table)


def _between_positions(cuts: Integers, track: Track) -> Integers:
    """Move cuts from among the probes of one position, which no SEG file could tell apart."""
    positions = track.positions(cuts)
    before = track.before(positions)
    if np.array_equal(before, cuts):
        return cuts
    return track.cuts_at(positions + ((before < cuts) & np.isin(before, cuts)))
