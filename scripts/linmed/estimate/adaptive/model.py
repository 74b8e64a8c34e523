"""Learn a cohort's noise, and the rates of its events and faults, from a sample of its genome."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.intervals import Floats, Integers
from linmed.estimate.adaptive.background import (
    BatchEffects,
    background_segments,
    painted,
    probed_log2,
)
from linmed.estimate.adaptive.chain import improved_rates, posterior
from linmed.estimate.adaptive.likelihood import PROMISING, Likelihood
from linmed.estimate.adaptive.noise import MIN_SD, Densities, Noise, probe_means
from linmed.estimate.adaptive.priors import (
    FAULT_WEIGHTS,
    KIND_WEIGHTS,
    KINDS,
    NARROW,
    PURE_STEP,
    QUIET_STEPS,
    SHARES,
    TYPICAL_SHARE,
    TYPICAL_STEP,
    Rates,
    share_grid,
)

TRAINING_VALUES = 1_000_000
TRAINING_PROBES = (1_000, 16_000)
TRAINING_PIECES = 20
TELLING = 64, 400  # samples and changed probes that suffice to choose among a few models
NEIGHBOURS = 4  # on either side
CLEARLY = 20  # log likelihood ratio
ROUNDS = 5
MODEL_4_ADDITIVE = 0.5
FEWEST_REDRAWN = 10  # samples; fewer cannot show that their carriers are drawn anew


@dataclass(frozen=True)
class Model:
    """All that the caller learns from the samples that have probes.

    `noise` and `step` are those of the log2 ratios divided by `scale`, so that neither the base of
    the logarithm nor an array's compression decides a call.
    """

    persistent: bool  # whether the same samples carry a change along its length
    scale: float
    batches: BatchEffects
    noise: Noise
    step: Floats
    additive: float
    shares: Floats  # that an event may have
    rates: Rates

    @cached_property
    def densities(self) -> Densities:
        return Densities.build(self.noise, self.step, self.additive)


def fit_model(cohort: Cohort, min_share: float) -> Model | None:
    """Learn the model of a cohort. There is none if all its samples came as segments."""
    if not 0 < min_share <= 1:
        raise InputError(f"--min-share is {min_share}. Give a share above 0 and at most 1.")
    samples = cohort.samples.filter(~cohort.samples["segmented"])
    if samples.is_empty():
        return None
    segments, shares = background_segments(cohort), share_grid(min_share)
    probes = training_probes(cohort)
    log2 = probed_log2(cohort, probes)
    levels, means = (painted(cohort, segments, name, probes) for name in ("level", "mean"))
    sd, limit = samples["noise", "gain_above"].to_numpy().T
    rough_sd = np.fmax(sd, MIN_SD)

    linked, rates = np.ones(log2.shape[1], bool), Rates.vague(shares.size)
    could_be_redrawn = samples.height == cohort.samples.height >= FEWEST_REDRAWN
    persistent = not could_be_redrawn or _carriers_persist(log2, means, rough_sd)
    if persistent:
        # One copy is twice the limit of a gain, but only a wide change can show that.
        changed = segments.filter(pl.col("sign") != 0, pl.col("probes") > NARROW)["sample"]
        shown = np.isin(np.flatnonzero(~cohort.samples["segmented"]), changed)
        scale = float(np.median(np.where(shown, limit / np.log2(1 + TYPICAL_STEP / 2), 1)))
        step = np.minimum(2 * (np.exp2(limit / scale) - 1), PURE_STEP)
        rough_sd = np.fmax(sd / scale, MIN_SD)
        batches = BatchEffects.fit(log2 - levels, rough_sd * scale)
        log2, residuals = batches.removed(log2, levels, scale)
        noise, additive = _calm_noise(residuals, rough_sd), 0.0
        if not shown.all():
            steps = [np.fmax(step, ~shown * quiet) for quiet in QUIET_STEPS]
            step = _likeliest(steps, log2, residuals, noise)
    else:  # the segments and their steps mean nothing, so a first pass must find the quiet probes
        scale, batches, additive = 1.0, BatchEffects.none(), MODEL_4_ADDITIVE
        residuals, step = log2, np.full_like(sd, PURE_STEP)
        densities = Densities.build(_calm_noise(log2, rough_sd), step, MODEL_4_ADDITIVE)
        evidence = Likelihood.of(densities, log2, log2).evidence(shares, linked, persistent)
        quiet = posterior(evidence, improved_rates(evidence, rates)).faults.sum(axis=(0, 1))
        noise = Noise.fit(log2[:, quiet >= min(0.5, np.quantile(quiet, 0.75))], rough_sd)
    likelihood = Likelihood.of(Densities.build(noise, step, additive), log2, residuals)
    evidence = likelihood.evidence(shares, linked, persistent)
    for _ in range(ROUNDS):
        rates = improved_rates(evidence, rates)
    return Model(persistent, scale, batches, noise, step, additive, shares, rates)


def training_probes(cohort: Cohort) -> Integers:
    """Return all the probes of a small cohort, and evenly spread stretches of a large one."""
    probes = cohort.probes.height
    wanted = int(np.clip(TRAINING_VALUES // cohort.samples.height, *TRAINING_PROBES))
    firsts = probes * np.arange(TRAINING_PIECES)[:, None] // TRAINING_PIECES
    return (
        np.ravel(firsts + np.arange(wanted // TRAINING_PIECES))
        if wanted < probes
        else np.arange(probes)
    )


def _calm_noise(residuals: NDArray[np.float32], rough_sd: Floats) -> Noise:
    """Learn from the probes with the calmest neighbours. Their own values would bias the choice."""
    neighbours = np.insert(np.ones(2 * NEIGHBOURS), NEIGHBOURS, 0)
    unrest = np.convolve(probe_means(residuals, rough_sd)[0] ** 2, neighbours)[
        NEIGHBOURS:-NEIGHBOURS
    ]
    return Noise.fit(residuals[:, unrest <= np.quantile(unrest, 0.5)], rough_sd)


def _carriers_persist(
    log2: NDArray[np.float32], levels: NDArray[np.float32], rough_sd: Floats
) -> bool:
    """Tell whether neighbours within long changes have the same carriers, as in real cohorts.

    In the linear-median paper's Model 4 they are drawn anew at each probe. That must explain
    pairs of probes about as well as the same carriers do, and clearly better than the segments.
    """
    some = _spread(len(log2), TELLING[0])
    log2, levels = log2[some], levels[some]
    noise = _calm_noise(log2 - levels, rough_sd[some])
    densities = Densities.build(noise, np.full(some.size, PURE_STEP), MODEL_4_ADDITIVE)
    flat = Likelihood.of(densities, log2, log2)
    probes, half = flat.promising(TYPICAL_SHARE), 2 * NEIGHBOURS
    inner = probes[half:-half][probes[2 * half :] - probes[: -2 * half] == 2 * half]
    if not inner.size:
        return True
    pairs = np.ravel(inner[_spread(inner.size, TELLING[1])] + np.array([[0], [1]]))
    flat, shares = flat.take(pairs), np.array([0, *SHARES[1::2]])
    segmented = Likelihood.of(densities, flat.log2, flat.log2 - levels[:, pairs])
    apart = flat.changed(shares).reshape(len(KINDS), shares.size, 2, -1)
    both = apart.sum(axis=2)[:, 1:].max(axis=1)
    same = flat.changed(shares[1:], both.argmax(axis=0))[0].max(axis=0)
    by_segments = segmented.changed(shares[:1])[0, 0].reshape(2, -1).sum(axis=0)
    anew = both.max(axis=0) - [same, by_segments]
    changed = (apart - apart[:, :1]).min(axis=2).max(axis=(0, 1)) > 1
    over_same, over_segments = anew[:, changed].clip(-PROMISING, PROMISING).sum(axis=1)
    return bool(over_segments < CLEARLY or over_same < -over_segments / 10)


def _likeliest(
    steps: list[Floats],
    log2: NDArray[np.float32],
    residuals: NDArray[np.float32],
    noise: Noise,
) -> Floats:
    """Return the first of the `steps`, unless others explain the short changes clearly better."""
    some = _spread(len(log2), TELLING[0])
    densities = [Densities.build(noise.take(some), step[some], 0) for step in steps]
    everywhere = Likelihood.of(densities[0], log2[some], residuals[some])
    probes = everywhere.promising(TYPICAL_SHARE)
    telling = everywhere.take(probes[_spread(probes.size, TELLING[1])])
    unchanged = (telling.faults() + np.log(FAULT_WEIGHTS)[..., None]).max(axis=(0, 1))
    # A shift in nearly all samples may be a wave, and says nothing of the size of changes.
    shares = np.array(SHARES[:-2])
    fits = np.array([replace(telling, densities=each).changed(shares) for each in densities])
    best = (fits.max(axis=2) + np.log(KIND_WEIGHTS)[:, None]).max(axis=1)
    totals = np.maximum(best, unchanged + 2 * PROMISING).sum(axis=1)
    return steps[totals.argmax() if totals.max() > totals[0] + CLEARLY else 0]


def _spread(size: int, most: int) -> NDArray[np.intp]:
    return np.arange(0, size, size // most + 1)
