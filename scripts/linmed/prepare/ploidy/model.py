"""The model of a sample: its baseline, the step of one copy, and the limits of its states."""

import numpy as np
import polars as pl

from linmed.core.intervals import Floats
from linmed.prepare.ploidy import lattice
from linmed.prepare.ploidy.genomes import genomes_of
from linmed.prepare.ploidy.lattice import BASELINE, FEWEST_NEUTRAL, STEP, Prior, Singles
from linmed.prepare.ploidy.scale import common_scale

PRIOR = Prior()
DEEP, ONE_COPY, AMPLIFIED = -1.3, 0.48, 0.9  # log2, in a fairly pure sample on the common scale
DEEPEST, SHALLOWEST = -2.0, -0.6  # the range of the limit of a deep loss, likewise
BROAD_LOSS = 20_000_000  # bases; no cell loses all copies of so much
RIVAL = 0.02  # the posterior probability at which another baseline is named
BATCH = 256  # samples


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
    if normalise == "none":
        given = np.nan_to_num(given)
    elif normalise != "ploidy":
        level = genomes.mode() if normalise == "mode" else genomes.quantile(share)
        given = np.where(np.isnan(given), level, given)
    fixed, everyone = ~np.isnan(given), np.arange(samples.height)

    scale = common_scale(genomes, samples, given)
    ratios = scale.linear(log2, sample)
    counts = lattice.evidence(genomes, ratios)
    batches = (slice(row, row + BATCH) for row in range(0, samples.height, BATCH))
    low, high, step, rival = np.hstack(
        [_summary(lattice.posterior(counts[rows], fixed[rows], prior)) for rows in batches]
    )

    def between(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the segments' weights in each sample's range, their sum and their median."""
        weights = share * (ratios > low[sample]) * (ratios < high[sample])
        total = genomes.total(weights)
        middle = scale.log2((low + high) / 2)
        return weights, total, np.where(total, genomes.quantile(weights), middle)

    weights, neutral, offset = between(low, high)
    offset = np.where(fixed, given, offset)
    baseline = scale.linear(offset, everyone)
    side = np.where(rival, rival, np.where(baseline > 0, -1, 1))
    _, beside, other = between(low + side * step, high + side * step)
    # Where two large levels make up the genome, either may be the normal one.
    two_levels = (beside > neutral / 2) & (neutral + beside > 1 - FEWEST_NEUTRAL)
    has_other = ~fixed & (beside > FEWEST_NEUTRAL) & ((rival != 0) | two_levels)
    # A genome with few changes shows neither scale nor purity: take the cohort's, and fairly pure.
    assumed = np.median(scale.size) * np.interp(neutral, [0.9, 0.96], [0, 1])
    size = np.maximum(scale.size, assumed)
    # No copy at all is at least two steps down, and a step below the lowest broad level.
    bases = np.bincount(segments["sample"], segments["end"] - segments["start"], samples.height)
    lowest = scale.linear(
        genomes.quantile(share, BROAD_LOSS / bases.clip(2 * BROAD_LOSS)), everyone
    )
    deep = scale.log2(np.minimum(low - step, lowest - step / 2)) - offset
    deep = deep.clip(DEEPEST * size.clip(max=1), SHALLOWEST * size)
    return samples.with_columns(
        offset=offset,
        other_offset=pl.Series(np.where(has_other, other, np.nan), nan_to_null=True),
        step=np.exp2(np.maximum(scale.log2(baseline + step) - offset, ONE_COPY * assumed)) - 1,
        scatter=1.25 * genomes.total(weights * np.abs(log2 - offset[sample])) / neutral.clip(1e-9),
        deep_below=np.minimum(deep, DEEP * assumed),
        loss_below=scale.log2(low) - offset,
        gain_above=scale.log2(high) - offset,
        amplified_above=np.maximum(AMPLIFIED * size, scale.log2(high + step) - offset),
    )


def _summary(weights: Singles) -> Floats:
    """Return the limits of neutral, the step, and the side on which a rival baseline lies."""
    low, high = (lattice.quantile(BASELINE + side * STEP / 2, weights) for side in (-1, 1))
    lower, higher = (lattice.quantile(BASELINE, weights, part) for part in (RIVAL, 1 - RIVAL))
    rival = (higher > high).astype(int) - (lower < low)
    return np.array([low, high, lattice.quantile(STEP, weights), rival])
