"""Weighted summaries of every sample's segments at once."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEVEL_SD = 0.04  # log2; how much long segments of one copy number differ on a real array


class Karyotypes(NamedTuple):
    """The segments that set the baselines, by sample and position.

    `share` is a segment's part of its sample's length, and `chromosome` a number that no other
    chromosome of any sample has.
    """

    samples: int
    sample: NDArray[np.int64]
    log2: Floats
    share: Floats
    chromosome: NDArray[np.uint32]

    def total(self, values: Floats) -> Floats:
        """Return each sample's sum."""
        return np.bincount(self.sample, values, self.samples).astype(float)

    def quantile(self, values: Floats, weights: Floats, part: float = 0.5) -> Floats:
        """Return each sample's lowest value that has `part` of the weight at or below it, or 0."""
        found = (
            pl.DataFrame({"sample": self.sample, "value": values, "weight": weights * 1.0})
            .filter(pl.col("weight") > 0)
            .group_by("sample")
            .agg(pl.col("value").sort().filter(_in_order(part)).first())
        )
        quantiles = np.zeros(self.samples)
        quantiles[found["sample"]] = found["value"]
        return quantiles


def _in_order(part: float) -> pl.Expr:
    weights = pl.col("weight").sort_by("value", maintain_order=True).cum_sum()
    return weights >= part * weights.last()


def karyotypes(segments: pl.DataFrame, samples: int) -> Karyotypes:
    """Keep the autosomes, or X and Y of a sample that has nothing else."""
    autosomal = pl.col("chrom") < "chrX"
    length = (pl.col("end") - pl.col("start") + 1).cast(float)
    kept = (
        segments.filter(pl.col("mean").is_finite())
        .filter(autosomal | ~autosomal.any().over("sample"))
        .select(
            pl.col("sample").cast(pl.Int64),
            pl.col("mean").cast(float),
            share=length / length.sum().over("sample"),
            chromosome=pl.struct("sample", "chrom").rle_id(),
        )
    )
    return Karyotypes(samples, *(column.to_numpy() for column in kept))


def median_levels(genomes: Karyotypes) -> Floats:
    """Return the level that half of each sample's genome lies below."""
    return genomes.quantile(genomes.log2, genomes.share)


def modal_levels(genomes: Karyotypes) -> Floats:
    """Return the level that covers most of each sample's genome."""
    spaced = genomes.log2 + genomes.sample * (np.ptp(genomes.log2) + 1)
    order = np.argsort(spaced, kind="stable")
    below = np.append(0, genomes.share[order].cumsum())
    low, high = (spaced[order].searchsorted(spaced + side * 2 * LEVEL_SD) for side in (-1, 1))
    densest = genomes.quantile(below[low] - below[high], genomes.share, 0)
    peak = genomes.quantile(genomes.log2, below[low] - below[high] == densest[genomes.sample])
    near = np.abs(genomes.log2 - peak[genomes.sample]) <= 2 * LEVEL_SD
    return genomes.quantile(genomes.log2, genomes.share * near)
