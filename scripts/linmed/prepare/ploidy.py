"""The model of a sample: its baseline, the step of one copy, and the limits of its states."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.prepare import lattice
from linmed.prepare.centre import Floats, Genomes, genomes_of
from linmed.prepare.lattice import BASELINE, STEP, Prior, Singles

PRIOR = Prior()
TYPICAL_CHANGE = 0.65  # log2, in tumours on SNP arrays
LARGEST_CHANGE = 1.0  # log2; one copy makes no larger one, on any array
FAINT_CHANGE, CLEAR_CHANGE = 0.04, 0.12  # log2; normal genomes waver by less than the first
BROAD = 1 / 300  # of the genome; shorter changes, often of many copies, say less of the scale
# A sample's amplitude is its scale. Within this factor of the cohort's, a part is put down to
# the tumour instead.
USUAL, TUMOUR_PART = 1.5, 0.4
HIGHEST = 3.0  # ratio; an amplicon counts towards the mean as if it were no higher
DEEP, ONE_COPY, AMPLIFIED = -1.3, 0.48, 0.9  # log2, where changes have the typical size
BATCH = 256  # samples


class Scale(NamedTuple):
    """Converts between each sample's log2 ratios and the linear ratios of `lattice`."""

    centre: Floats
    size: Floats

    def linear(self, log2: Floats, sample: NDArray[np.int64]) -> Floats:
        return np.exp2(((log2 - self.centre[sample]) / self.size[sample]).clip(max=10)) - 1

    def log2(self, linear: Floats) -> Floats:
        return self.centre + self.size * np.log2((1 + linear).clip(0.01))


def fit_ploidy(
    samples: pl.DataFrame, segments: pl.DataFrame, normalise: str, prior: Prior = PRIOR
) -> pl.DataFrame:
    """Add each sample's model, given its uncentred segments.

    An `offset` that is not null stays. `other_offset` is a second baseline that fits about as
    well. `step` is what one more copy adds to the linear ratio. `scatter` is the s.d. of the
    neutral segments. It and the four limits of the states are centred log2 ratios.
    """
    genomes = genomes_of(segments, samples.height)
    sample, log2, share = genomes.sample, genomes.log2, genomes.share
    given = samples["offset"].cast(float).to_numpy()
    if normalise != "ploidy":
        rules = {"mode": genomes.mode, "median": lambda: genomes.median(share), "none": lambda: 0}
        given = np.where(np.isnan(given), rules[normalise](), given)
    fixed = ~np.isnan(given)

    scale = common_scale(genomes, samples["noise"].to_numpy(), given)
    ratios = scale.linear(log2, sample)
    counts = lattice.evidence(genomes, ratios)
    batches = (slice(row, row + BATCH) for row in range(0, samples.height, BATCH))
    low, high, step, rival = np.hstack(
        [_summary(lattice.posterior(counts[rows], fixed[rows], prior), prior) for rows in batches]
    )

    def between(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the segments' weights in each sample's range, their sum and their median."""
        weights = share * (ratios > low[sample]) * (ratios < high[sample])
        total = genomes.total(weights)
        middle = scale.log2((low + high) / 2)
        return weights, total, np.where(total, genomes.median(weights), middle)

    weights, neutral, offset = between(low, high)
    offset = np.where(fixed, given, offset)
    baseline = scale.linear(offset, np.arange(samples.height))
    # Where the mean lies almost midway between two levels, either may be called the ploidy.
    side = np.where(np.abs(baseline) > 0.35 * step, -np.sign(baseline), rival)
    _, beside, other = between(low + side * step, high + side * step)
    has_other = ~fixed & (side != 0) & (beside > lattice.FEWEST_NEUTRAL)
    # A genome with few changes shows neither scale nor purity: take the cohort's, and fairly pure.
    assumed = np.median(scale.size) * np.interp(neutral, [0.9, 0.98], [0, 1])
    size = np.maximum(scale.size, assumed)
    return samples.with_columns(
        offset=offset,
        other_offset=pl.Series(np.where(has_other, other, np.nan), nan_to_null=True),
        step=np.exp2(np.maximum(scale.log2(baseline + step) - offset, ONE_COPY * assumed)) - 1,
        scatter=1.25 * genomes.total(weights * np.abs(log2 - offset[sample])) / neutral.clip(1e-9),
        deep_below=(scale.log2(low - step) - offset).clip(1.5 * DEEP * size, DEEP * size),
        loss_below=scale.log2(low) - offset,
        gain_above=scale.log2(high) - offset,
        amplified_above=np.maximum(AMPLIFIED * size, scale.log2(high + step) - offset),
    )


def common_scale(genomes: Genomes, noise: Floats, offsets: Floats) -> Scale:
    """Return the scale on which changes have a typical size, and each sample's mean is 0.

    Where `offsets` is not NaN, that level is 0 instead.
    """
    sample, share = genomes.sample, genomes.share
    median = genomes.median(share)
    distances = np.abs(genomes.log2 - median[sample])
    squares = genomes.total(distances.clip(max=8) ** 2) / genomes.total(share**0).clip(1)
    # Small changes in usual noise are a quiet genome, not a compressed array.
    amplitude = np.maximum(np.sqrt(squares), 3.5 * noise).clip(1e-6)
    own = (amplitude / np.median(amplitude)).clip(0.15, 5)
    own /= own.clip(1 / USUAL, USUAL) ** TUMOUR_PART

    # The typical change is the one below which lies half of the cohort's variance.
    broad = share * (share / BROAD).clip(max=1)
    sizes = np.append(distances / own[sample], 1e-9)
    weights = np.append(broad, 1) * sizes**2
    typical = np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf")
    # Unless a twentieth of the cohort stands out, that may be only noise or a wave.
    beyond = (9 * replace(genomes, log2=distances).median(share)).clip(FAINT_CHANGE, CLEAR_CHANGE)
    changed = broad[distances > beyond[sample]].sum() / genomes.samples
    least = np.exp(np.interp(changed, [0.02, 0.05], np.log([TYPICAL_CHANGE, FAINT_CHANGE])))
    change = (own * max(typical, least)).clip(max=LARGEST_CHANGE)

    scale = Scale(median, change / TYPICAL_CHANGE)
    mean = genomes.total(share * scale.linear(genomes.log2, sample).clip(max=HIGHEST - 1))
    return Scale(np.where(np.isnan(offsets), scale.log2(mean), offsets), scale.size)


def _summary(weights: Singles, prior: Prior) -> Floats:
    """Return the limits of neutral, the step, and the side on which a rival baseline lies."""
    low = lattice.quantile(BASELINE - prior.lost * STEP, weights)
    high = lattice.quantile(BASELINE + prior.gained * STEP, weights)
    lower, higher = (lattice.quantile(BASELINE, weights, part) for part in (0.2, 0.8))
    rival = (higher > high).astype(int) - (lower < low)
    return np.array([low, high, lattice.quantile(STEP, weights), rival])
