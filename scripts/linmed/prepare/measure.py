"""What can be learned from one sample's probes alone. It is kept from run to run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.prepare.grid import as_loci
from linmed.prepare.noise import median, probe_noise, waviness
from linmed.prepare.segment import segment
from linmed.prepare.track import Track

FLAT_SHARE = 0.8  # of neighbours with equal values; rounding alone does not give so many


@dataclass(frozen=True)
class Measures:
    """A sample's segments, by their first value in its track, and its summary figures.

    `skew` is by how much the median of the probes at its usual level lies above their mean.
    """

    cuts: NDArray[np.int64]
    segmented: bool
    noise: float
    waviness: float
    skew: float


class SegmentColumns(NamedTuple):
    """One sample's segments, at positions along the genome."""

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    first: NDArray[np.intp]
    stop: NDArray[np.intp]
    probes: NDArray[np.int64]
    mean: NDArray[np.float64]


def measure(track: Track) -> Measures:
    """Segment a sample, and measure its noise and waviness."""
    log2, firsts = track.log2, track.chromosome_firsts
    if is_flat(log2):
        cuts = np.union1d(np.flatnonzero(np.diff(log2)) + 1, firsts)
        return Measures(_between_positions(cuts, track.start), True, 0.0, np.nan, 0.0)
    noise = probe_noise(log2)
    cuts = _between_positions(segment(log2, firsts, noise), track.start)
    sizes = np.append(cuts[1:], log2.size) - cuts
    means = np.add.reduceat(log2, cuts, dtype=np.float64) / sizes
    levels = means.astype(np.float32).repeat(sizes)
    usual = np.sort(levels[:: levels.size // 1000 + 1])  # losses are noisier, and more skewed
    neutral = np.abs(levels - usual[usual.size // 2]) <= noise / 4
    skew = median((log2 - levels)[neutral])
    return Measures(cuts, False, noise, waviness(log2, track.start), skew)


def is_flat(log2: NDArray[np.float32]) -> bool:
    """Return whether the values are segment means instead of single measurements."""
    return int(np.count_nonzero(log2[1:] == log2[:-1])) >= FLAT_SHARE * (log2.size - 1)


def track_segments(track: Track, firsts: NDArray[np.intp]) -> SegmentColumns:
    """Return the segments of the values that lie from each of these columns to the next."""
    cuts = np.unique(np.searchsorted(track.columns, firsts))
    cuts = cuts[cuts < track.log2.size]
    sizes = np.append(cuts[1:], track.log2.size) - cuts
    means = np.add.reduceat(track.log2, cuts, dtype=np.float64) / sizes
    first, last = track.columns[cuts], track.columns[cuts + sizes - 1]
    start, end = track.grid.start[first], track.grid.end[last]
    end[:-1] = np.minimum(end[:-1], start[1:] - 1)  # long probes may overlap
    return SegmentColumns(start, end, first, last + 1, sizes, means)


def segment_table(samples: Mapping[int, SegmentColumns]) -> pl.DataFrame:
    """Return `sample chrom start end first stop probes mean`, as `Cohort.segments` has it."""
    joined = SegmentColumns(*map(np.concatenate, zip(*samples.values(), strict=True)))
    rows = np.repeat(list(samples), [segments.start.size for segments in samples.values()])
    return as_loci(joined.start, joined.end).select(
        pl.Series("sample", rows),
        pl.all(),
        first=joined.first,
        stop=joined.stop,
        probes=joined.probes,
        mean=joined.mean,
    )


def _between_positions(cuts: NDArray[np.int64], start: NDArray[np.int64]) -> NDArray[np.int64]:
    """Move cuts from among the probes of one position, which no SEG file could tell apart."""
    before = np.searchsorted(start, start[cuts])
    if np.array_equal(before, cuts):
        return cuts
    after = np.searchsorted(start, start[cuts], "right")
    moved = np.where((before < cuts) & np.isin(before, cuts), after, before)
    return np.unique(moved[moved < start.size])
