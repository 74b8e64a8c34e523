"""A cohort's noise, and from it the density of a log2 ratio at each copy number."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from linmed.core.compiled import kernel
from linmed.core.intervals import Floats, Integers
from linmed.estimate.adaptive.priors import (
    ABOVE_FOUR,
    BELOW_ONE,
    COPIES,
    LEVEL_SPREAD,
    MIXTURES,
    NOISIER,
    PSEUDO_PROBES,
    PURE_STEP,
    UNDILUTED,
    WILD,
)
from linmed.prepare.noise import MAD_TO_SD

MIN_SD = 0.03  # log2; no array is cleaner, and the tables of densities are not finer
MIN_RATIO = 0.05  # arrays show some signal even where no copy is left
CLIP = 3.0  # s.d.
BINS_PER_UNIT = 64
ZERO = 5 * BINS_PER_UNIT  # log2 ratios beyond ±5 count as ±5
LOG2_GRID = (np.arange(-ZERO, ZERO + 1) / BINS_PER_UNIT).astype(np.float32)
MISSING = LOG2_GRID.size  # the bin of NaN, whose density is always 1
ALIKE = 0.04  # samples whose noise and step differ by less than this share have the same densities
SHAPE_GRID = np.linspace(-6, 6, 601)  # asinh of a standardised error: finest near the centre


@dataclass(frozen=True)
class Noise:
    """The errors of probes without a change."""

    sd: Floats  # of each sample
    shape: NDArray[np.float32]  # the density of standardised errors at `sinh(SHAPE_GRID)`
    bias_sd: float  # of the offset that a probe has in every sample

    @classmethod
    def fit(cls, residuals: NDArray[np.float32], rough_sd: Floats) -> Self:
        """Learn from samples × probes of distances from the background."""
        measured = ~np.isnan(residuals)
        mean, variance = probe_means(residuals, rough_sd)
        compared = measured.sum(axis=0) > 1
        bias_variance = MIN_SD**2 / 1000
        if compared.any():
            spread = MAD_TO_SD * np.median(np.abs(mean[compared]))
            bias_variance = max(spread**2 - np.median(variance[compared]), bias_variance)

        shrinkage = bias_variance / (bias_variance + variance)
        residuals = residuals - (mean * shrinkage).astype(np.float32)
        taken = np.mean(shrinkage * variance)  # the part of the noise that went into the biases
        counts = measured.sum(axis=1)
        squares = (standardised(residuals, rough_sd) ** 2).sum(axis=1, dtype=float)
        total = (squares + PSEUDO_PROBES) * rough_sd**2 + counts * taken
        sd = np.maximum(np.sqrt(total / (counts + PSEUDO_PROBES)), MIN_SD)
        left = np.sqrt(np.maximum(sd**2 - taken, sd**2 / 2)).astype(np.float32)
        return cls(sd, _shape((residuals / left[:, None])[measured]), float(bias_variance**0.5))

    def take(self, samples: slice | NDArray[np.intp]) -> Self:
        """Return the noise of some of the samples."""
        return replace(self, sd=self.sd[samples])

    def density(
        self, errors: NDArray[np.float32], times: float | NDArray = 1
    ) -> NDArray[np.float32]:
        """Return the density of samples × errors, for probes `times` as noisy as usual."""
        per_unit = (1 / (times * self.sd)).astype(np.float32)[:, None]
        return self.shape[_shape_bins(errors * per_unit)] * per_unit


class Densities(NamedTuple):
    """Tables of densities, whose last axis is that of `grid_bin`."""

    sd: Floats  # as in `Noise`
    bias_sd: float
    table: Integers  # of each sample
    plain: NDArray[np.float32]  # tables × NOISIER, of the distance from the background
    carrier: NDArray[np.float32]  # tables × MIXTURES, of a carrier's value

    @classmethod
    def build(cls, noise: Noise, step: Floats, additive: float) -> Self:
        """Derive every density from that of the errors at two copies."""
        rounded = np.rint(np.log([noise.sd, step / PURE_STEP]) / ALIKE)
        distinct, table = np.unique(rounded, axis=1, return_inverse=True)
        sd, size = np.exp(distinct * ALIKE)
        typical = replace(noise, sd=sd)
        plain = np.stack([typical.density(LOG2_GRID, times) for times in NOISIER], axis=1)
        carrier = _carrier_densities(typical, size * PURE_STEP, additive)
        tables = plain, MIXTURES.astype(np.float32) @ carrier
        plain, carrier = (np.insert(each + WILD, MISSING, 1, axis=2) for each in tables)
        return cls(noise.sd, noise.bias_sd, table, plain, carrier)


@kernel
def grid_bin(log2: np.float32) -> np.uint32:
    """Return the nearest place on `LOG2_GRID`, or `MISSING`."""
    place = log2 * np.float32(BINS_PER_UNIT) + np.float32(ZERO + 0.5)
    place = np.float32(2 * ZERO) if place > 2 * ZERO else np.float32(0) if place < 0 else place
    return np.uint32(np.int32(np.float32(MISSING) if np.isnan(place) else place))


def carrier_ratios(
    copies: float, step: Floats, sd: Floats, additive: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return columns of the samples' linear ratios, and of the factors on their errors.

    `additive` is the share of the variance of a linear ratio that does not shrink with the signal.
    At 0 a change only shifts the log ratios. At 0.5, as in the linear-median paper's Model 4,
    losses are far noisier than gains.
    """
    level = _level(copies, step)
    factor = np.sqrt(additive + (1 - additive) * level**2)
    # Linear errors have a mean above 0, and that follows the level whatever the noise does.
    skew = np.expm1((np.log(2) * sd.clip(max=2)[:, None]) ** 2 / 2, dtype=np.float32)
    return level + (level - factor) * skew, factor


def _level(copies: float, step: Floats) -> NDArray[np.float32]:
    return np.maximum(1 + step * (copies - 2), MIN_RATIO).astype(np.float32)[:, None]


def log_copies(log2: NDArray, step: NDArray) -> NDArray:
    """Return log(1 + copies), whose mean no one amplicon can sway. NaN counts as two copies."""
    ratio = np.exp2(np.nan_to_num(log2).clip(max=10))
    return np.log1p((2 + (ratio - 1) / step.clip(max=PURE_STEP).astype(ratio.dtype)).clip(0))


def _carrier_densities(noise: Noise, step: Floats, additive: float) -> NDArray[np.float32]:
    """Return samples × `COPIES` × `LOG2_GRID`."""
    ratios = np.exp2(LOG2_GRID)

    def beyond(copies: float, sign: int) -> NDArray[np.float32]:
        distance = sign * (LOG2_GRID - np.log2(_level(copies, step)))
        return np.maximum(distance, 0) * 2 * np.exp(-(2**0.5) * np.abs(distance))

    def density_at(copies: float, step: Floats = step) -> NDArray[np.float32]:
        if copies == UNDILUTED:
            return density_at(1, np.full_like(step, PURE_STEP))
        if copies in (BELOW_ONE, ABOVE_FOUR):
            return beyond(4, 1) if copies == ABOVE_FOUR else beyond(1, -1)
        mean, scale = carrier_ratios(copies, step, noise.sd, additive)
        neutral = 1 + (ratios - mean) / scale  # the same error, had there been two copies
        positive = np.maximum(neutral, 0.01)
        times = np.hypot(1, LEVEL_SPREAD * np.log2(_level(copies, step)[:, 0]) / noise.sd)
        density = (
            noise.density(np.log2(positive), times) * (neutral > 0) * ratios / scale / positive
        )
        if additive:  # errors that would take the signal below nothing count as the lowest value
            density[:, 0] += np.maximum(BINS_PER_UNIT - density.sum(axis=1), 0)
        return density

    return np.stack([density_at(copies) for copies in COPIES.tolist()], axis=1)


def standardised(residuals: NDArray[np.float32], sd: Floats) -> NDArray[np.float32]:
    """Return residuals in units of each sample's s.d., clipped, with 0 where missing."""
    z = residuals * (1 / sd).astype(np.float32)[:, None]
    z[np.isnan(z)] = 0
    return np.clip(z, -CLIP, CLIP, out=z)


@kernel
def probe_means(residuals: NDArray[np.float32], sd: Floats) -> tuple[NDArray[np.float32], Floats]:
    """Return each probe's mean over the samples, and its variance from noise alone.

    The mean is weighted by precision, then moved by one step of Huber's estimator.
    """
    mean = np.zeros(residuals.shape[1], np.float32)
    for clip in (np.inf, CLIP):
        total, precision = np.zeros_like(mean), np.ones_like(mean)
        for sample in range(len(sd)):
            weight, reach = np.float32(sd[sample] ** -2), np.float32(clip * sd[sample])
            for probe in range(mean.size):
                error = residuals[sample, probe] - mean[probe]
                if not np.isnan(error):
                    total[probe] += weight * min(max(error, -reach), reach)
                    precision[probe] += weight
        mean += total / precision
    return mean, 1 / precision.astype(np.float64)


def _shape(z: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return a kernel estimate of the density, plus a little of Student's t with 2 degrees.

    That way nothing is impossible, and few probes give a cautious shape.
    """
    counts = np.bincount(_shape_bins(z), minlength=SHAPE_GRID.size)
    bandwidth = 0.3 * (z.size + 1) ** -0.2
    bell = np.exp(-0.5 * (SHAPE_GRID / bandwidth) ** 2)
    density = np.convolve(counts, bell / bell.sum(), "same") / np.gradient(np.sinh(SHAPE_GRID))
    extra = PSEUDO_PROBES + z.size / 1000
    density += extra * (2 + np.sinh(SHAPE_GRID) ** 2) ** -1.5
    return (density / (z.size + extra)).astype(np.float32)


def _shape_bins(z: NDArray[np.float32]) -> NDArray[np.intp]:
    per_unit = float((SHAPE_GRID.size - 1) / np.ptp(SHAPE_GRID))
    place = np.arcsinh(z) * per_unit + SHAPE_GRID.size / 2
    return np.clip(place, 0, SHAPE_GRID.size - 1).astype(np.intp)
