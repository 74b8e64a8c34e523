"""Sums, medians and modes of every sample's segments at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import Floats

SAME_LEVEL = 0.08  # log2; how far long segments of one copy number lie from it on a real array


@dataclass(frozen=True)
class Genomes:
    """The segments that set the baselines, by sample and position.

    `share` is a segment's part of its sample's length. `chromosome` changes wherever the sample
    or the chromosome does.
    """

    samples: int
    sample: NDArray[np.int64]
    chromosome: NDArray[np.int64]
    log2: Floats
    share: Floats

    def total(self, values: Floats) -> Floats:
        """Return each sample's sum of one value per segment."""
        return np.bincount(self.sample, values, self.samples).astype(float)

    def quantile(self, shares: Floats, part: Floats | float = 0.5) -> Floats:
        """Return a quantile of each sample's log2 ratios, weighted by shares, or 0 without any."""
        below = self._running(shares)
        bounds = below[np.bincount(self.sample + 1, None, self.samples + 1).cumsum()]
        row = below.searchsorted(bounds[:-1] + np.ceil(part * np.diff(bounds)).astype(np.int64)) - 1
        return np.where(np.diff(bounds), np.append(self.log2[self._order], 0)[row], 0)

    def mode(self) -> Floats:
        """Return the level that covers most of each sample's genome."""
        below, line = self._running(self.share), self._line[self._order]
        low, high = (line.searchsorted(self._line + side * SAME_LEVEL) for side in (-1, 1))
        nearby, most = below[high] - below[low], np.zeros(self.samples, np.int64)
        np.maximum.at(most, self.sample, nearby)
        peak = self.quantile(self.share * (nearby == most[self.sample]))
        return self.quantile(self.share * (np.abs(self.log2 - peak[self.sample]) <= SAME_LEVEL))

    @cached_property
    def _line(self) -> Floats:
        """The log2 ratios on one line, with the samples apart."""
        return self.log2.clip(-30, 30) + 64 * self.sample

    @cached_property
    def _order(self) -> NDArray[np.int64]:
        return np.argsort(self._line)

    def _running(self, shares: Floats) -> NDArray[np.int64]:
        """Sum in whole numbers, so that a sample's result does not depend on those before it."""
        return np.append(0, np.ceil(shares[self._order] * 2**36).astype(np.int64).cumsum())


def genomes_of(segments: pl.DataFrame, samples: int) -> Genomes:
    """Keep the autosomes, or X and Y of a sample that has nothing else."""
    autosomal = pl.col("chrom") < "chrX"
    sample, length = pl.col("sample").cast(pl.Int64), pl.col("end") - pl.col("start") + 1
    kept = (
        segments.lazy()
        .filter(pl.col("mean").is_finite())
        .filter(autosomal | ~autosomal.any().over("sample"))
        .select(
            sample,
            chromosome=sample * 100 + pl.col("chrom").to_physical(),
            log2=pl.col("mean").cast(float),
            share=length / length.sum().over("sample"),
        )
    )
    return Genomes(samples, *(column.to_numpy() for column in kept.collect()))
