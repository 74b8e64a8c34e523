"""What the probes say for changes that the samples' segments do not show."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from linmed.core.compiled import kernel
from linmed.core.intervals import Integers
from linmed.estimate.adaptive.noise import (
    BINS_PER_UNIT,
    LOG2_GRID,
    ZERO,
    Noise,
    carrier_densities,
    probe_means,
)
from linmed.estimate.adaptive.priors import (
    DIRECTIONS,
    FAILED_BIAS_SD,
    KIND_WEIGHTS,
    KINDS,
    MAX_WIDTH,
    NOISIER,
    WIDER_BIAS,
    WILD,
)

PROMISING = 3.0  # log likelihood ratio; weaker evidence cannot overcome the rarity of events
FACTORS = 60  # so many densities can be multiplied without underflow
BATCH = 64  # windows whose likelihoods fit in the processor's cache


@dataclass(frozen=True)
class Densities:
    """Tables of samples × `LOG2_GRID`."""

    noise: Noise
    plain: NDArray[np.float32]  # × NOISIER, of the distance from the background
    kinds: NDArray[np.float32]  # × KINDS, of a carrier's value
    directions: NDArray[np.float32]  # × 2, of the value of any gain and of any loss

    @classmethod
    def build(cls, noise: Noise, step: NDArray[np.float64], additive: float) -> Self:
        """Derive every density from that of the errors at two copies."""
        plain = np.stack([noise.density(LOG2_GRID, times) for times in NOISIER], axis=-1) + WILD
        carrier = carrier_densities(noise, step, additive)
        either = DIRECTIONS * (KIND_WEIGHTS @ KINDS)
        mixtures = KINDS, either / either.sum(axis=1, keepdims=True)
        return cls(noise, plain, *(carrier @ each.T.astype(np.float32) for each in mixtures))


class Windows(NamedTuple):
    """Runs of 1 to `MAX_WIDTH` probes."""

    first: Integers
    width: Integers

    def spread(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return windows × `MAX_WIDTH` with the values at each window's probes, then zeros."""
        places = np.arange(MAX_WIDTH)
        inside = places < self.width[:, None]
        return values.take(self.first[:, None] + places, mode="clip") * inside

    def sums(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        """Sum the last axis of `values` over each window."""
        totals = np.insert(values, 0, 0, axis=-1).cumsum(axis=-1, dtype=float)
        return totals.take(self.first + self.width, axis=-1) - totals.take(self.first, axis=-1)


class Evidence(NamedTuple):
    """Log likelihood ratios against sound probes that show only the samples' backgrounds."""

    probes: NDArray[np.float64]  # kinds × shares × probes
    windows: Windows
    in_windows: NDArray[np.float64]  # kinds × shares × windows
    faults: NDArray[np.float64]  # biases × NOISIER × probes
    linked: NDArray[np.bool_]  # whether a probe is the neighbour of the one before


class Likelihood:
    """The likelihood of samples × probes of log2 ratios, given the background `levels`."""

    def __init__(
        self, log2: NDArray[np.float32], levels: NDArray[np.float32], densities: Densities
    ) -> None:
        self.log2, self.levels = np.ascontiguousarray(log2), np.ascontiguousarray(levels)
        self.densities, self.bias_sd = densities, densities.noise.bias_sd
        self.mean, self.variance = probe_means(log2 - levels, densities.noise.sd)
        self.each = Windows(np.arange(self.mean.size), np.ones(self.mean.size, np.int64))

    def promising(self, min_share: float) -> Integers:
        """Return the probes of all intervals that look changed, and their neighbours."""
        shares = np.array([0, 0.8 * min_share, 0.6])  # none, barely shared and common
        bias = self.mean * self._shrinkage(self.bias_sd) / 2  # between all of it and none
        fits = self._mixtures(self.densities.directions, self.each, bias[:, None], shares)
        ratios = (fits[:, 1:] - fits[:, :1]).reshape(-1, self.mean.size)
        # Capped, so that a strong change does not make its whole neighbourhood promising.
        sums = np.insert(np.minimum(ratios, 2 * PROMISING), 0, 0, axis=1).cumsum(axis=1)
        before = np.minimum.accumulate(sums, axis=1)[:, :-1]
        after = np.maximum.accumulate(sums[:, ::-1], axis=1)[:, -2::-1]
        inside = (after - before).max(axis=0) > PROMISING
        return np.flatnonzero(np.convolve(inside, np.ones(3))[1:-1])

    def evidence(
        self, shares: NDArray[np.float64], linked: NDArray[np.bool_], persistent: bool
    ) -> Evidence:
        """Weigh every kind and share of change at each probe, and in the promising windows.

        With `persistent` carriers, the same samples carry a change at all probes of a window.
        """
        faults = self.faults()
        sound = faults[0, 0] + np.log1p(self.bias_sd**2 / self.variance) / 2
        probes = self.changed(self.each, shares) - sound
        windows = _promising_windows(probes[:, 1:].max(axis=(0, 1)), linked)
        if persistent:
            in_windows = probes.take(windows.first, axis=-1)
            wide = Windows(*(part[windows.width > 1] for part in windows))
            in_windows[..., windows.width > 1] = self.changed(wide, shares) - wide.sums(sound)
        else:
            in_windows = windows.sums(probes)
        return Evidence(probes, windows, in_windows, faults - faults[0, 0], linked)

    def faults(self) -> NDArray[np.float64]:
        """Return log likelihoods without a change. Laplace's method integrates the bias out."""
        fits, residuals = [], self.log2 - self.levels
        for prior_sd in (self.bias_sd, WIDER_BIAS * self.bias_sd, FAILED_BIAS_SD):
            bias = self.mean * self._shrinkage(prior_sd)
            fit = self._mixtures(
                self.densities.plain, self.each, bias[:, None], np.ones(1), residuals
            )
            widening = np.log1p(prior_sd**2 / np.outer(np.square(NOISIER), self.variance))
            fits.append(fit[:, 0] - ((bias / prior_sd) ** 2 + widening) / 2)
        return np.array(fits)

    def changed(self, windows: Windows, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return kinds × shares × windows of log likelihoods.

        A change moves a window's probes alike, so their differences are bias in any case. Their
        mean is tried as bias, and as none.
        """
        shrinkage = self._shrinkage(self.bias_sd)
        weight, total = windows.sums(np.array([shrinkage, shrinkage * self.mean]))
        apparent = windows.spread(shrinkage * self.mean)
        fits = (
            self._mixtures(self.densities.kinds, windows, bias, shares)
            - ((bias / self.bias_sd) ** 2).sum(axis=1) / 2
            for bias in (apparent, apparent - windows.spread(shrinkage) * (total / weight)[:, None])
        )
        return np.maximum(*fits)

    def carrier_log_ratios(self, probes: Integers) -> NDArray[np.float32]:
        """Return kinds × samples × probes: how much better a carrier explains each value."""
        log2, sample = self.log2[:, probes], np.arange(len(self.log2))[:, None]
        value, residual = (
            np.clip(np.nan_to_num(each) * BINS_PER_UNIT + ZERO + 0.5, 0, 2 * ZERO).astype(np.intp)
            for each in (log2, log2 - self.levels[:, probes])
        )
        carrier = np.moveaxis(self.densities.kinds[sample, value], -1, 0)
        return np.log(carrier / self.densities.plain[sample, residual, 0]) * ~np.isnan(log2)

    def _shrinkage(self, bias_sd: float) -> NDArray[np.float64]:
        """Return the part of each probe's mean that is bias and not noise, given no change."""
        return bias_sd**2 / (bias_sd**2 + self.variance)

    def _mixtures(
        self,
        carrier: NDArray[np.float32],
        windows: Windows,
        bias: NDArray[np.float64],
        shares: NDArray[np.float64],
        values: NDArray[np.float32] | None = None,
    ) -> NDArray[np.float64]:
        """Return log likelihoods that each share of the samples has each `carrier` density."""
        log2, plain = self.log2 if values is None else values, self.densities.plain
        total = np.zeros((carrier.shape[-1], shares.size, windows.first.size))
        product, step = np.empty_like(total), FACTORS // windows.width.max(initial=1)
        for at in range(0, len(carrier), step):
            some = slice(at, at + step)
            tables = plain[some], carrier[some]
            _multiply(log2[some], self.levels[some], *tables, *windows, bias, shares, product)
            total += np.log(product, out=product)
        return total


def _promising_windows(best: NDArray[np.float64], linked: NDArray[np.bool_]) -> Windows:
    """Return the windows whose probes add up to some evidence, and whose ends do not deny it."""
    first, extra = np.divmod(np.arange(best.size * MAX_WIDTH), MAX_WIDTH)
    last = np.minimum(first + extra, best.size - 1)
    sums, piece = np.append(0, best.cumsum()), np.cumsum(~linked)
    keep = (first + extra == last) & (piece[first] == piece[last])
    keep &= (sums[last + 1] - sums[first] > PROMISING) & (np.minimum(best[first], best[last]) > -1)
    return Windows(first[keep], extra[keep] + 1)


@kernel
def _multiply(
    log2: NDArray[np.float32],
    levels: NDArray[np.float32],
    plain: NDArray[np.float32],
    carrier: NDArray[np.float32],
    first: Integers,
    width: Integers,
    bias: NDArray[np.float64],
    shares: NDArray[np.float64],
    product: NDArray[np.float64],
) -> None:
    """Multiply (1 - share) × plain + share × carrier over the samples."""
    kinds = carrier.shape[2]
    densities, running = np.empty((kinds + 1, BATCH)), np.empty((kinds, len(shares), BATCH))
    for at in range(0, len(first), BATCH):
        size = min(BATCH, len(first) - at)
        running.fill(1)
        for sample in range(len(log2)):
            densities.fill(1)
            for row in range(size):
                for place in range(width[at + row]):
                    probe = first[at + row] + place
                    value = log2[sample, probe] - bias[at + row, place]
                    if not np.isnan(value):
                        densities[kinds, row] *= plain[
                            sample, _bin(value - levels[sample, probe]), 0
                        ]
                        column = _bin(value)
                        for kind in range(kinds):
                            densities[kind, row] *= carrier[sample, column, kind]
            for kind in range(kinds):
                for state, share in enumerate(shares):
                    for row in range(BATCH):
                        running[kind, state, row] *= (1 - share) * densities[
                            kinds, row
                        ] + share * densities[kind, row]
        product[:, :, at : at + size] = running[:, :, :size]


@kernel
def _bin(log2: float) -> np.uint64:
    return np.uint64(min(max(log2 * BINS_PER_UNIT + (ZERO + 0.5), 0), 2 * ZERO))
