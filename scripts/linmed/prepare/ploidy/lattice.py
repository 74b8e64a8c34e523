"""Fit evenly spaced copy-number levels to each sample's linear ratios.

A tumour's segments lie at `baseline + k × step`, or between these levels where they are
subclonal, and its breakpoints jump by whole steps. The baseline is the ploidy: the level nearest
the mean copy number. Every baseline and step on a grid is weighed, by matrix products.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linmed.core.intervals import Floats
from linmed.prepare.ploidy.genomes import Genomes

Singles = NDArray[np.float32]

BIN = 0.01
RATIOS = np.arange(-75, 126) * BIN  # linear ratios less 1, which is the sample's mean
PLOIDIES = np.array([2, 3, 4])
SCATTERS = np.array([0.003, 0.009, 0.027])  # the s.d. of one level's segments, by array quality
# The candidates: each step, with each baseline that is not much over half a step from the mean.
_STEPS = np.geomspace(0.05, 0.62, 32)
_STEP_ROW, _BINS = np.nonzero(np.abs(np.arange(-40, 41)) * BIN <= 0.62 * _STEPS[:, None])
STEP, BASELINE = _STEPS[_STEP_ROW], (_BINS - 40) * BIN
IN_STEPS = (RATIOS[:, None] - BASELINE) / STEP
SHORTEST = 1 / 3000  # of the genome; shorter segments are often noise, or inherited
SURE_JUMP = 1 / 70  # of the genome; a jump beside a shorter segment counts for less
# A baseline that holds less than this share of the genome loses up to so much log probability.
FEWEST_NEUTRAL, EMPTY = 0.15, 8
# Both factors of each product are whole numbers, so that it is exact in any order of summation.
_COUNTS, _POINTS = 2048, 256


class Prior(NamedTuple):
    """What tumours are like. These are round values near those that `benchmarks.arm_error` fits."""

    levels: float = 13.0  # how many independent levels a genome is worth
    jumps: float = 2.5  # the weight of a jump by one or two steps
    midway: float = 8.0  # the log probability lost if the whole genome lay midway between levels
    copy_scatter: float = 0.05  # what each copy away from the baseline adds to it, in steps
    subclonal: float = 1.2  # the odds that a segment lies between the levels
    further_gain: float = 0.35  # how much rarer each copy is, beyond the first gained
    step: float = 0.145  # smaller steps are unlikely,
    below: float = 0.14  # and their logs spread by so much
    mean: float = 0.22  # the s.d. of the mean copy number about the ploidy,
    lean: float = 0.1  # and how far below it the mean tends to lie


def evidence(genomes: Genomes, ratios: Floats) -> Singles:
    """Return samples × 3 × bins: histograms of the genome, its levels, and its jumps.

    As evidence of a level, a long segment counts for less than its length.
    """

    def histograms(
        sample: NDArray[np.int64], values: Floats, weights: Floats
    ) -> NDArray[np.number]:
        above, bins = np.modf(((values - RATIOS[0]) / BIN).clip(0, RATIOS.size - 1.001))
        cells, size = sample * RATIOS.size + bins.astype(int), genomes.samples * RATIOS.size
        counts = np.bincount(cells, weights * (1 - above), size)
        return (counts + np.bincount(cells + 1, weights * above, size)).reshape(-1, RATIOS.size)

    lengths = histograms(genomes.sample, ratios, genomes.share)
    long = genomes.share > SHORTEST
    sample, share, ratios = genomes.sample[long], genomes.share[long], ratios[long]
    levels = histograms(sample, ratios, share**0.75)
    sizes = np.abs(np.diff(ratios))
    real = (np.diff(genomes.chromosome[long]) == 0) & (sizes > 2 * BIN)
    sureness = np.sqrt((np.minimum(share[1:], share[:-1]) / SURE_JUMP).clip(max=1))
    jumps = histograms(sample[1:][real], sizes[real], sureness[real])
    levels = levels / levels.sum(axis=1, keepdims=True).clip(1e-9)
    jumps = jumps / np.sqrt(jumps.sum(axis=1, keepdims=True) + 5)
    return np.rint(_COUNTS * np.stack([lengths, levels, jumps], axis=1)).astype(np.float32)


def posterior(counts: Singles, fixed: NDArray[np.bool_], prior: Prior) -> Singles:
    """Return samples × candidates. Where `fixed`, the baseline is the ratio 1."""
    of_lengths, of_levels, of_jumps, log_prior = _tables(prior)
    lengths, levels, jumps = counts.swapaxes(0, 1)
    copies, neutral, midway = np.hsplit(lengths @ of_lengths / _COUNTS, 3)
    own = (jumps @ of_jumps)[:, _STEP_ROW] * (prior.jumps / _COUNTS / _POINTS) + log_prior
    own -= midway * (prior.midway / _POINTS)
    own -= ~fixed[:, None] * (
        0.5 * ((copies + prior.lean) / prior.mean) ** 2
        + EMPTY * (1 - neutral / FEWEST_NEUTRAL).clip(0) ** 2
    )
    own[np.outer(fixed, BASELINE != 0)] = -np.inf
    scores = (levels @ of_levels).reshape(len(counts), -1, STEP.size)
    scores *= prior.levels / _COUNTS / _POINTS
    scores += own[:, None]
    scores -= scores.max(axis=(1, 2), keepdims=True)
    weights = np.exp(scores.clip(-40, out=scores), out=scores).sum(axis=1)
    return weights / weights.sum(axis=1, keepdims=True)


def quantile(values: NDArray[np.floating], weights: Singles, part: float = 0.5) -> Floats:
    """Return, for each row of weights, that quantile of the values."""
    order = np.argsort(values, kind="stable")
    below = weights.take(order, axis=1).cumsum(axis=1)
    return values[order][(below < part * below[:, -1:]).sum(axis=1)].astype(float)


@cache
def _tables(prior: Prior) -> list[Singles]:
    """Return what each bin of the three histograms adds to each candidate, and the log prior."""
    # Copies from the baseline, with amplicons capped; whether a bin is on the baseline; and how
    # near it is to the middle between two levels.
    midway = np.rint(_POINTS * np.exp(-0.5 * ((IN_STEPS % 1 - 0.5) / 0.12) ** 2))
    of_lengths = np.hstack([np.rint(IN_STEPS).clip(-3, 5), np.abs(IN_STEPS) < 0.3, midway])
    # A level's score depends only on its distance from the baseline, and is looked up by that.
    densities = np.rint(_POINTS * _log_densities(prior, np.arange(-115, 166) * BIN))
    cells = np.arange(RATIOS.size)[:, None] - _BINS + 80
    of_levels = np.hstack(list(densities.astype(np.float32)[:, _STEP_ROW, cells]))
    # A jump scores near one step and, less sharply, near two.
    jump = RATIOS[:, None] / _STEPS
    of_jumps = np.rint(_POINTS * sum(np.exp(-0.5 * ((jump - k) / 0.135) ** 2 / k) for k in (1, 2)))
    # Student's t on the log of the step, and a soft bound at half a step from the mean.
    log_prior = -4 * np.log1p((np.log(STEP / prior.step).clip(max=0) / prior.below) ** 2)
    log_prior -= np.logaddexp(0, 20 * (np.abs(BASELINE / STEP) - 0.5))
    return [np.asarray(table, np.float32) for table in (of_lengths, of_levels, of_jumps, log_prior)]


def _log_densities(prior: Prior, distances: NDArray[np.floating]) -> Floats:
    """Return steps × distances from the baseline, for each of three scatters and each ploidy."""
    k, step = np.arange(-3, 5), _STEPS[:, None]
    # No broad level has less than one copy.
    weights = (k > -PLOIDIES[:, None]) * prior.further_gain ** (k - 1).clip(0)
    weights /= weights.sum(axis=1, keepdims=True)

    k = k[:, None, None]
    scatter = SCATTERS[:, None, None, None]
    sd = np.sqrt(scatter**2 + (prior.copy_scatter * step) ** 2 * (np.abs(k) + 0.13))
    peaks = np.exp((-0.5 * ((distances - k * step) / sd) ** 2).clip(-40)) / (2.5 * sd)
    clonal = np.einsum("pk,cksd->cpsd", weights, peaks)

    # Subclonal segments thin out away from the baseline, and end just below one copy.
    copies = PLOIDIES[:, None, None] + distances / step
    between = np.exp(-np.abs(distances) / 0.41) / 0.82 * (1 + np.tanh(3 * (copies - 0.7))) / 2
    return np.log(clonal + prior.subclonal * between + 0.02).reshape(-1, step.size, distances.size)
