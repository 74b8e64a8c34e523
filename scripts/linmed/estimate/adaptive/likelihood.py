"""What the probes say for changes that the samples' segments do not show."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from linmed.core.compiled import kernel
from linmed.core.intervals import Floats, Integers
from linmed.estimate.adaptive.noise import Densities, grid_bin, probe_means
from linmed.estimate.adaptive.priors import (
    EITHER,
    FAILED_BIAS_SD,
    KIND_WEIGHTS,
    KINDS,
    MAX_WIDTH,
    NOISIER,
    WIDER_BIAS,
)

PROMISING = 3.0  # log likelihood ratio; weaker evidence cannot overcome the rarity of events
FACTORS = 60  # so many densities can be multiplied without underflow
BATCH = 128  # windows whose likelihoods fit in the processor's cache


class Windows(NamedTuple):
    """Runs of 1 to `MAX_WIDTH` probes, each with the kind of change that fits its probes best."""

    first: Integers
    width: Integers
    kind: Integers


class Evidence(NamedTuple):
    """Log likelihood ratios against sound probes that show only the samples' backgrounds."""

    probes: Floats  # kinds × shares × probes
    windows: Windows
    in_windows: Floats  # shares × windows
    faults: Floats  # biases × NOISIER × probes
    linked: NDArray[np.bool_]  # whether a probe is the neighbour of the one before


@dataclass(frozen=True)
class Likelihood:
    """The likelihood of samples × probes of log2 ratios."""

    densities: Densities
    log2: NDArray[np.float32]
    residuals: NDArray[np.float32]  # the distances from the samples' backgrounds
    mean: NDArray[np.float32]  # of each probe's residuals
    variance: Floats  # of that mean

    @classmethod
    def of(
        cls, densities: Densities, log2: NDArray[np.float32], residuals: NDArray[np.float32]
    ) -> Self:
        """Return the likelihood of these values."""
        log2, residuals = np.ascontiguousarray(log2), np.ascontiguousarray(residuals)
        return cls(densities, log2, residuals, *probe_means(residuals, densities.sd))

    def take(self, probes: Integers) -> Self:
        """Return that of some of the probes."""
        log2, residuals = self.log2.take(probes, axis=1), self.residuals.take(probes, axis=1)
        return type(self)(self.densities, log2, residuals, self.mean[probes], self.variance[probes])

    def promising(self, min_share: float, bar: float = PROMISING) -> Integers:
        """Return the probes of all intervals whose evidence passes `bar`, and their neighbours."""
        shares = np.array([0, 0.8 * min_share, 0.6])  # none, barely shared and common
        bias = self.mean * self._shrinkage() / 2  # between all of it and none
        fits = self._mixtures(self.densities.carrier, EITHER[:, None], bias[None], shares)
        ratios = (fits[:, 1:] - fits[:, :1]).reshape(-1, self.mean.size)
        # Capped, so that a strong change does not make its whole neighbourhood promising.
        sums = np.insert(np.minimum(ratios, bar + PROMISING), 0, 0, axis=1).cumsum(axis=1)
        before = np.minimum.accumulate(sums, axis=1)[:, :-1]
        after = np.maximum.accumulate(sums[:, ::-1], axis=1)[:, -2::-1]
        inside = (after - before).max(axis=0) > bar
        return np.flatnonzero(np.convolve(inside, np.ones(3))[1:-1])

    def evidence(self, shares: Floats, linked: NDArray[np.bool_], persistent: bool) -> Evidence:
        """Weigh every kind and share of change at each probe, and in the promising windows.

        With `persistent` carriers, the same samples carry a change at all probes of a window.
        """
        faults = self.faults()
        sound = faults[0, 0] - np.log1p(-self._shrinkage()) / 2
        probes = self.changed(shares) - sound
        windows = _promising_windows(probes, linked)
        in_windows = np.empty((shares.size, windows.first.size))
        for width in np.unique(windows.width):
            alike = windows.width == width
            places, kind = windows.first[alike] + np.arange(width)[:, None], windows.kind[alike]
            if persistent and width > 1:
                fits = self.take(places.ravel()).changed(shares, kind)[0]
                in_windows[:, alike] = fits - sound[places].sum(axis=0)
            else:
                in_windows[:, alike] = probes[kind, :, places].sum(axis=0).T
        return Evidence(probes, windows, in_windows, faults - faults[0, 0], linked)

    def faults(self) -> Floats:
        """Return log likelihoods without a change. Laplace's method integrates the bias out."""
        fits, bias_sd = [], self.densities.bias_sd
        unchanged, noisier = replace(self, log2=self.residuals), np.arange(len(NOISIER))[:, None]
        for prior_sd in (bias_sd, WIDER_BIAS * bias_sd, FAILED_BIAS_SD):
            bias = self.mean * self._shrinkage(prior_sd)
            fit = unchanged._mixtures(self.densities.plain, noisier, bias[None], np.ones(1))
            widening = np.log1p(prior_sd**2 / np.outer(np.square(NOISIER), self.variance))
            fits.append(fit[:, 0] - ((bias / prior_sd) ** 2 + widening) / 2)
        return np.array(fits)

    def changed(self, shares: Floats, kind: Integers | None = None) -> Floats:
        """Return kinds × shares × probes of log likelihoods, or those of windows of a `kind`.

        The probes are then the windows' first ones, their second ones, and so on. A change moves
        them alike, so their differences are bias in any case. Their mean is tried as bias, and as
        none.
        """
        kinds, shape = (KINDS[:, None], (1, -1)) if kind is None else (kind[None], (-1, kind.size))
        shrinkage = self._shrinkage().reshape(shape)
        apparent = shrinkage * self.mean.reshape(shape)
        differences = apparent - shrinkage * apparent.sum(axis=0) / shrinkage.sum(axis=0)
        fits = (
            self._mixtures(self.densities.carrier, kinds, bias, shares)
            - ((bias / self.densities.bias_sd) ** 2).sum(axis=0) / 2
            for bias in (apparent, differences)
        )
        return np.maximum(*fits)

    def _shrinkage(self, bias_sd: float | None = None) -> Floats:
        """Return the part of each probe's mean that is bias and not noise, given no change."""
        bias_variance = (bias_sd or self.densities.bias_sd) ** 2
        return bias_variance / (bias_variance + self.variance)

    def _mixtures(
        self, carrier: NDArray[np.float32], kinds: Integers, bias: Floats, shares: Floats
    ) -> Floats:
        """Return log likelihoods that each share of the samples has these `kinds` of density."""
        table, plain, (width, size) = self.densities.table, self.densities.plain, bias.shape
        kinds = kinds + np.zeros(size, np.int64)
        total = np.zeros((len(kinds), shares.size, size))
        product, single = np.empty_like(total), bias.astype(np.float32)
        for at in range(0, table.size, FACTORS // width):
            some = slice(at, at + FACTORS // width)
            values = self.log2[some], self.residuals[some]
            _multiply(*values, table[some], plain, carrier, kinds, single, shares, product)
            total += np.log(product, out=product)
        return total


def _promising_windows(evidence: Floats, linked: NDArray[np.bool_]) -> Windows:
    """Return the windows whose probes add up to some evidence, and whose ends do not deny it."""
    by_kind = evidence[:, 1:].max(axis=1)
    best = by_kind.max(axis=0)
    first, extra = np.divmod(np.arange(best.size * MAX_WIDTH), MAX_WIDTH)
    last = np.minimum(first + extra, best.size - 1)
    sums, piece = np.append(0, best.cumsum()), np.cumsum(~linked)
    keep = (first + extra == last) & (piece[first] == piece[last])
    keep &= (sums[last + 1] - sums[first] > PROMISING) & (np.minimum(best[first], best[last]) > -1)
    # Inside a long change, the widest windows suffice.
    strong = np.pad(best > PROMISING, 1)
    keep &= ~(strong[first] & strong[last + 2] & (extra > 0) & (extra < MAX_WIDTH - 1))
    sums = np.insert(by_kind, 0, 0, axis=1).cumsum(axis=1).T
    kind = (sums[last[keep] + 1] - sums[first[keep]] + np.log(KIND_WEIGHTS)).argmax(axis=1)
    return Windows(first[keep], extra[keep] + 1, kind)


@kernel
def _multiply(
    log2: NDArray[np.float32],
    residuals: NDArray[np.float32],
    table: Integers,
    plain: NDArray[np.float32],
    carrier: NDArray[np.float32],
    kinds: Integers,
    bias: NDArray[np.float32],
    shares: Floats,
    product: Floats,
) -> None:
    """Multiply (1 - share) × plain + share × carrier over the samples.

    Each innermost loop does one thing to a batch of windows, so that it is vectorised.
    """
    width, windows = bias.shape
    bins, running = np.empty((2, BATCH), np.uint32), np.empty((len(kinds), len(shares), BATCH))
    unchanged, changed = np.empty(BATCH), np.empty((len(kinds), BATCH))
    for at in range(0, windows, BATCH):
        size = min(BATCH, windows - at)
        running.fill(1)
        for sample in range(len(log2)):
            own = np.uint64(table[sample])
            unchanged.fill(1)
            changed.fill(1)
            for place in range(width):
                for row in range(size):
                    window, probe = np.uint64(at + row), np.uint64(place * windows + at + row)
                    bins[0, row] = grid_bin(residuals[sample, probe] - bias[place, window])
                    bins[1, row] = grid_bin(log2[sample, probe] - bias[place, window])
                for row in range(size):
                    unchanged[row] *= plain[own, 0, bins[0, row]]
                for at_kind in range(len(kinds)):
                    for row in range(size):
                        kind = np.uint64(kinds[at_kind, np.uint64(at + row)])
                        changed[at_kind, row] *= carrier[own, kind, bins[1, row]]
            for at_kind in range(len(kinds)):
                for state, share in enumerate(shares):
                    for row in range(BATCH):
                        mixed = (1 - share) * unchanged[row] + share * changed[at_kind, row]
                        running[at_kind, state, row] *= mixed
        product[:, :, at : at + size] = running[:, :, :size]
