"""Exact maximum-likelihood fits of the ESN distribution, and their uncertainty."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from linmed.core.compiled import kernel
from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.roc.esn import Esn, as_floats

_PIECES = 8  # of a gap between two values; the slope turns at most a few times inside one
_HALVINGS = 44


def fit_esn(scores: ArrayLike, counts: ArrayLike | None = None) -> Esn:
    """Return the maximum-likelihood ESN of a sample, or of each row of a matrix of samples.

    With `counts`, one row of ascending `scores` is fitted once for each row of counts.
    Constant scores give σ = 0.

    >>> fit_esn([1, 2, 2, 2, 2, 2, 2, 3]).mu.round(6).item()
    2.0
    """
    values = np.sort(_complete(scores))
    length = values.shape[-1]
    weights = np.ones(length) if counts is None else np.ascontiguousarray(counts, np.float64)
    shape = np.broadcast_shapes(values.shape, weights.shape)[:-1]
    found = np.empty((3, int(np.prod(shape))))
    rows = np.ascontiguousarray(values.reshape(-1, length))
    _find_modes(rows, weights.reshape(-1, length), np.empty((5, length)), found)
    return Esn(*found.reshape(3, *shape))


def fit_normal(scores: ArrayLike, counts: ArrayLike | None = None) -> Esn:
    """Return the maximum-likelihood fit with ε held at 0. The arguments are `fit_esn`'s."""
    values = _complete(scores)
    first = values[..., :1]  # measured from a score, constant scores give exactly σ = 0
    shares = np.ones(values.shape[-1]) if counts is None else np.asarray(counts)
    shares = shares / shares.sum(-1, keepdims=True)
    mean = np.einsum("...i,...i", shares, values - first)
    variance = np.einsum("...i,...i", shares, np.square(values - first - mean[..., None]))
    return Esn(first[..., 0] + mean, np.sqrt(variance), 0 * mean)


def asymptotic_covariance(fit: Esn) -> Floats:
    """Return the covariance of √n (µ̂, σ̂², ε̂) in large samples: the paper's equation 3.8."""
    _, sigma, epsilon = fit
    common = (1 - epsilon**2) / (3 * np.pi - 8)
    between = -2 * np.sqrt(2 * np.pi) * sigma * common
    return np.array(
        [
            [3 * np.pi * sigma**2 * common, 0, between],
            [0, 2 * sigma**4, 0],
            [between, 0, np.pi * common],
        ]
    )


def observed_information(scores: ArrayLike) -> Floats:
    """Return minus the Hessian of the log-likelihood in (µ, σ², ε), at its maximum."""
    fit = fit_esn(scores)
    if abs(fit.epsilon) == 1 or fit.sigma == 0:
        raise InputError(
            "The ESN fit lies on a boundary (ε = ±1 or σ = 0), where the information is not "
            "defined. Use the bootstrap or the likelihood-ratio test."
        )
    z = fit.standard_score(scores)
    side = 1 + np.where(z < 0, -fit.epsilon, fit.epsilon)
    between = 2 * np.sum(np.abs(z) / side**2) / fit.sigma
    return np.array(
        [
            [np.sum(side**-2) / fit.sigma**2, 0, between],
            [0, z.size / (2 * fit.sigma**4), 0],
            [between, 0, 3 * np.sum((z / side) ** 2)],
        ]
    )


def skewness_test(
    scores: ArrayLike, method: Literal["likelihood", "observed", "asymptotic"] = "likelihood"
) -> float:
    """Return the p-value of ε = 0.

    `likelihood` is the likelihood-ratio test, which also works at ε̂ = ±1. The others are Wald
    tests, by the observed information (as in the paper's example) or by equation 3.8.
    """
    fit, size = fit_esn(scores), np.size(scores)
    if fit.sigma == 0:
        raise InputError("Constant scores have no skewness to test.")
    if method == "likelihood":
        statistic = 2 * size * np.log(fit_normal(scores).sigma / fit.sigma)
    elif abs(fit.epsilon) == 1:
        raise InputError("At ε = ±1 the Wald variance is 0. Use method='likelihood'.")
    elif method == "observed":
        statistic = fit.epsilon**2 / np.linalg.inv(observed_information(scores))[2, 2]
    elif method == "asymptotic":
        statistic = fit.epsilon**2 * size / asymptotic_covariance(fit)[2, 2]
    else:
        raise InputError(f"There is no test {method!r}. Use likelihood, observed or asymptotic.")
    return float(chdtrc(1, max(statistic, 0)))


def _complete(scores: ArrayLike) -> Floats:
    values = as_floats(scores)
    if not values.size or not np.isfinite(values).all():
        raise InputError("A fit needs at least one score, and no missing or infinite ones.")
    return values


@kernel
def _find_modes(values: Floats, weights: Floats, work: Floats, found: Floats) -> None:
    """Minimise g = S1^⅓ + S2^⅓ over the mode, and leave µ, σ and ε in `found`.

    N, D and S are the count, the sum of distances and the sum of squared distances of the values
    below (1) and above (2) the mode. The slope of g has the sign of D1³ S2² − D2³ S1².
    """
    at, mass, n2, d2, s2 = work[0], work[1], work[2], work[3], work[4]
    for row in range(found.shape[1]):
        x, w = values[row % values.shape[0]], weights[row % weights.shape[0]]
        last = -1
        for i in range(len(x)):
            at[last + 1], mass[last + 1] = x[i], w[i]
            last += w[i] > 0
        span = at[last] - at[0]
        if span == 0:
            found[0, row], found[1, row], found[2, row] = at[0], 0.0, 0.0
            continue

        # Distances are in units of the span, and sums only ever grow: no overflow, no cancelling.
        n2[last], d2[last], s2[last] = mass[last], 0.0, 0.0
        for i in range(last, 0, -1):
            gap = (at[i] - at[i - 1]) / span
            n2[i - 1] = n2[i] + mass[i - 1]
            d2[i - 1] = d2[i] + n2[i] * gap
            s2[i - 1] = s2[i] + (d2[i] + d2[i - 1]) * gap

        mode, left, right = at[0], 0.0, s2[0] ** (1 / 3)
        n1 = d1 = s1 = 0.0
        for i in range(1, last + 1):
            gap = (at[i] - at[i - 1]) / span
            n1 += mass[i - 1]
            d1_next = d1 + n1 * gap
            s1_next = s1 + (d1 + d1_next) * gap
            can_fall = d1**3 * s2[i] ** 2 <= d2[i - 1] ** 3 * s1_next**2
            can_rise = d1_next**3 * s2[i - 1] ** 2 >= d2[i] ** 3 * s1**2
            if can_fall and can_rise:
                t, below, above = _lowest_dip(gap, n1, d1, s1, n2[i], d2[i], s2[i])
                if below + above < left + right:
                    mode, left, right = at[i - 1] + t * span, below, above
            d1, s1 = d1_next, s1_next
        if s1 ** (1 / 3) < left + right:
            mode, left, right = at[last], s1 ** (1 / 3), 0.0
        found[0, row] = mode
        found[1, row] = span * ((left + right) ** 3 / (4 * n2[0])) ** 0.5
        found[2, row] = (right - left) / (left + right)


@kernel
def _lowest_dip(
    gap: float, n1: float, d1: float, s1: float, n2: float, d2: float, s2: float
) -> tuple[float, float, float]:
    """Return where g has its lowest local minimum inside a gap, with S1^⅓ and S2^⅓ there."""
    place, left, right = 0.0, np.inf, np.inf
    fell = False
    for piece in range(_PIECES + 1):
        step = gap / _PIECES
        t = piece * step
        for halving in range(_HALVINGS + 1):
            below, above = d1 + n1 * t, d2 + n2 * (gap - t)
            squares_below, squares_above = s1 + (d1 + below) * t, s2 + (d2 + above) * (gap - t)
            falls = below**3 * squares_above**2 < above**3 * squares_below**2
            if halving == 0:
                turned, fell = fell and not falls and above > 0, falls
                if not turned:
                    break
            if halving < _HALVINGS:
                step /= 2
                t += step if falls else -step
            elif squares_below ** (1 / 3) + squares_above ** (1 / 3) < left + right:
                place, left, right = t, squares_below ** (1 / 3), squares_above ** (1 / 3)
    return place, left, right
