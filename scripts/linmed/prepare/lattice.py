"""Fit evenly spaced copy-number levels to each sample's linear ratios.

A tumour's segments lie at `baseline + k × step`, or between these levels where they are
subclonal, and its breakpoints jump by whole steps. The baseline is the level nearest the mean.
Every baseline, step, ploidy and scatter on a grid is weighed, which one matrix product does.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linmed.prepare.centre import Floats, Karyotypes

Singles = NDArray[np.float32]

BIN = 0.01
RATIOS = np.arange(-75, 126) * BIN  # linear ratios less 1, which is the sample's mean
STEPS = np.geomspace(0.05, 0.62, 24)
PLOIDIES = np.array([2, 3, 4])
SCATTERS = np.array([1, 2, 4])
# The candidates: each step with each baseline that is about half a step from the mean, or less.
_STEP_ROW, _BINS = np.nonzero(np.abs(np.arange(-40, 41)) * BIN <= 0.62 * STEPS[:, None])
STEP, BASELINE = STEPS[_STEP_ROW], (_BINS - 40) * BIN
IN_STEPS = (RATIOS[:, None] - BASELINE) / STEP
# Both factors of the product are whole numbers, so that it is exact in any order of summation.
_UNITS, _LOG_UNITS = 1024, 16
SHORTEST = 1 / 3000  # of the genome; shorter segments are often noise or inherited
BATCH = 256  # samples


class Prior(NamedTuple):
    """What tumours are like, on a scale on which one copy is typically 0.25."""

    observations: float = 23.8  # the independent levels that a genome is worth
    scatter: float = 0.0078  # the least s.d. of the segments of one level
    step_scatter: float = 0.054  # what each copy adds to it, in steps
    subclonal: float = 0.45  # the share of the genome between the levels
    neutral: float = 0.1  # log weight of the baseline, against one copy more
    neutral_per_copy: float = -0.33
    gains: float = 0.36  # log weight that each further gained copy costs
    gains_per_copy: float = 1.43
    losses: float = 0.43
    per_copy: float = -1.89
    step: float = 0.194
    step_per_copy: float = -0.14
    below: float = 300.0
    above: float = 0.84
    mean: float = 21.8
    mean_per_copy: float = -7.7
    wide: float = 2.24
    blurred: float = 15.0
    jumps: float = 5.2
    empty: float = 5.0


def evidence(genomes: Karyotypes, ratios: Floats) -> Singles:
    """Return samples × bins: histograms of the levels, and then of the jumps between them."""
    long = genomes.share > SHORTEST
    sample, share, ratios = genomes.sample[long], genomes.share[long], ratios[long]
    levels = _histograms(genomes.samples, sample, ratios, share**0.8)
    chromosome = (~genomes.joined).cumsum()[long]
    sizes = np.abs(np.diff(ratios))
    real = (np.diff(chromosome) == 0) & (sizes > 2 * BIN)
    sureness = np.sqrt((70 * np.minimum(share[1:], share[:-1])).clip(max=1))
    jumps = _histograms(genomes.samples, sample[1:][real], sizes[real], sureness[real])
    levels /= levels.sum(axis=1, keepdims=True).clip(1e-9)
    jumps /= np.sqrt(jumps.sum(axis=1, keepdims=True) + 5)
    return np.rint(_UNITS * np.hstack([levels, jumps])).astype(np.float32)


def posterior(counts: Singles, fixed: NDArray[np.bool_], prior: Prior) -> Singles:
    """Return samples × ploidies × candidates. Where `fixed`, the baseline is the ratio 1."""
    of_levels, of_jumps, log_prior = _tables(prior)
    levels, jumps = np.hsplit(counts, 2)
    scores = (levels @ of_levels).reshape(len(counts), *log_prior.shape)
    scores *= prior.observations / (_UNITS * _LOG_UNITS)
    scores += log_prior
    occupied = levels @ (np.abs(IN_STEPS) < 0.3).astype(np.float32) / _UNITS
    own = (jumps @ of_jumps)[:, _STEP_ROW] * (prior.jumps / (_UNITS * _LOG_UNITS))
    own -= prior.empty * (1 - occupied / 0.2).clip(0) ** 2
    own[np.outer(fixed, BASELINE != 0)] = -np.inf
    scores += own[:, None, None]
    scores -= scores.max(axis=(1, 2, 3), keepdims=True)
    weights = np.exp(scores.clip(-40, out=scores), out=scores).sum(axis=1)
    return weights / weights.sum(axis=(1, 2), keepdims=True)


def quantile(values: Floats, weights: Singles, part: float = 0.5) -> Floats:
    """Return, for each row of weights, that quantile of the values."""
    order = np.argsort(values, kind="stable")
    below = weights[:, order].cumsum(axis=1)
    return values[order][(below < part * below[:, -1:]).sum(axis=1)]


def _histograms(samples: int, sample: NDArray[np.int64], values: Floats, weights: Floats) -> Floats:
    """Share each weight between the two bins on either side of its value."""
    above, bins = np.modf(((values - RATIOS[0]) / BIN).clip(0, RATIOS.size - 1.001))
    cells, size = sample * RATIOS.size + bins.astype(int), samples * RATIOS.size
    counts = np.bincount(cells, weights * (1 - above), size)
    return (counts + np.bincount(cells + 1, weights * above, size)).reshape(samples, -1) * 1.0


@cache
def _tables(prior: Prior) -> tuple[Singles, Singles, Singles]:
    """Return the scores of the levels and of the jumps in each bin, and the log prior."""
    extra = PLOIDIES[:, None] - 2
    scatter = prior.scatter * SCATTERS[:, None, None]
    densities = _log_densities(prior, np.arange(-115, 166) * BIN)
    cells = np.arange(RATIOS.size)[:, None] - _BINS + 80
    of_levels = np.rint(_LOG_UNITS * densities).astype(np.float32)[..., _STEP_ROW, cells]
    jump = RATIOS[:, None] / STEPS
    of_jumps = sum(np.exp(-0.5 * ((jump - k) / 0.135) ** 2 / k) for k in (1, 2))
    excess = BASELINE / STEP
    size = np.log(STEP / prior.step) - extra * prior.step_per_copy
    log_prior = (
        extra * prior.per_copy
        - 4 * np.log1p(np.where(size < 0, prior.below, prior.above) * size**2 / 4)
        - (prior.mean + extra * prior.mean_per_copy) * excess**2
        - np.logaddexp(0, (np.abs(excess) - 0.5) * 20)
        - prior.wide * np.log(scatter)
        - prior.blurred * (0.012 * SCATTERS[:, None, None] / STEP) ** 2
    )
    return (
        np.moveaxis(of_levels, 2, 0).reshape(RATIOS.size, -1),
        np.rint(_LOG_UNITS * of_jumps).astype(np.float32),
        log_prior.astype(np.float32),
    )


def _log_densities(prior: Prior, distances: Floats) -> Floats:
    """Return scatters × ploidies × steps × distances from the baseline."""
    k, extra, step = np.arange(-3, 5), PLOIDIES[:, None] - 2, STEPS[:, None]
    weights = (k > -PLOIDIES[:, None]) * np.exp(
        (k == 0) * (prior.neutral + extra * prior.neutral_per_copy)
        + (k < 0) * prior.losses
        - (k - 1).clip(0) * (prior.gains + extra * prior.gains_per_copy)
    )
    weights /= weights.sum(axis=1, keepdims=True)
    k = k[:, None, None]
    scatter = prior.scatter * SCATTERS[:, None, None, None]
    sd = np.sqrt(scatter**2 + (prior.step_scatter**2 * np.abs(k) + 0.018**2) * step**2)
    peaks = np.exp((-0.5 * ((distances - k * step) / sd) ** 2).clip(-40)) / (2.5 * sd)
    clonal = np.einsum("pk,cksd->cpsd", weights, peaks)
    copies = PLOIDIES[:, None, None] + distances / step
    subclonal = np.exp(-np.abs(distances) / 0.41) / 0.82 * (0.5 + np.tanh(3 * (copies - 0.7)) / 2)
    return np.log((1 - prior.subclonal) * clonal + prior.subclonal * subclonal + 0.005)
