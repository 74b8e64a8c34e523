"""Linear, logistic and Cox regression, for thousands of features at once.

Each function fits one model to the `known` samples of each row of that mask. `response` is rows ×
samples, `terms` are the rows × terms × samples under test, and either may have one row that all
share. `covariates` is terms × samples.

statsmodels fits one model at a time, and its Cox model takes 58 ms for 500 samples: 24 minutes for
25,000 genes. The tests hold these fits to R's.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, fdtrc, ndtri, stdtrit

from linmed.associate.phenotypes import Mask
from linmed.core.compiled import kernel
from linmed.core.intervals import Floats, Integers

Observations = NDArray[Any]  # numbers, or a mask
# The log likelihood, its gradient and the information, of each row.
Derivatives = tuple[Floats, Floats, Floats]

_CELLS_AT_ONCE = 200_000
_RIDGE = 1e-8  # holds still the coefficients about which the samples say nothing
_LARGEST_SE = 10  # of a log ratio; past it the likelihood has no maximum to speak of


class Fit(NamedTuple):
    """The first term's coefficient with its 95% limits, and the p-values of all the terms.

    `p_strict` is `p`, unless that is the likelihood ratio's: see `ratio_p`.
    """

    effect: Floats
    effect_low: Floats
    effect_high: Floats
    p: Floats
    p_strict: Floats


def ratio_p(ratio: Floats, score: Floats, terms: int | Integers, free: float | Floats) -> Floats:
    """Return the p-value of the likelihood-ratio statistic, and one that holds in small cohorts.

    With few samples or carriers either statistic is too large, but seldom both. Both grow as the
    covariates use up the samples; `free` is the share of the degrees of freedom that they leave.
    """
    p = chdtrc(terms, np.clip([ratio, free * np.minimum(ratio, score)], 0, None))
    return np.where((terms > 0) & ~np.isnan(score), p, np.nan)


def linear(response: Floats, terms: Observations, covariates: Floats, known: Mask) -> Fit:
    """Fit by least squares, with the F test."""
    fits, count = [], terms.shape[1]
    for design, y, used in _batches(response, terms, _with_intercept(covariates), known):
        rank, beta, inverse, squares = _least_squares(design, y)
        null_rank, *_, null_squares = _least_squares(design[:, count:], y)
        free, tested = used.sum(axis=1) - rank, rank - null_rank
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = np.where(tested > 0, squares / free, np.nan)
            margin = stdtrit(free, 0.975) * np.sqrt(variance * inverse[:, 0, 0])
            p = fdtrc(tested, free, (null_squares - squares).clip(0) / tested / variance)
        fits.append([*(beta[:, 0] + np.outer([0, -1, 1], margin)), p, p])
    return Fit(*np.hstack(fits))


def logistic(response: Mask, terms: Observations, covariates: Floats, known: Mask) -> Fit:
    """Fit odds ratios, with Wald's limits and the likelihood-ratio test."""
    return _ratios(_logistic_likelihood, response, terms, _with_intercept(covariates), known)


def cox(time: Floats, event: Floats, terms: Observations, covariates: Floats, known: Mask) -> Fit:
    """Fit one term's hazard ratios, with Efron's ties and the tests of `logistic`."""
    order, events = np.argsort(-time, kind="stable"), np.count_nonzero(event)
    stops = np.searchsorted(-time[order], np.unique(-time[event > 0]), "right")
    data = event[None, order], terms.take(order, 2), covariates[:, order], known.take(order, 1)

    def risk_sets(design: Floats, y: Floats, risk: Floats) -> tuple[Floats, Floats]:
        totals, means = np.ones((len(y), events)), np.zeros((*design.shape[:2], events))
        _risk_sets(design, y, stops, risk, totals, means)
        return totals, means

    def likelihood(beta: Floats, design: Floats, y: Floats, used: Mask) -> Derivatives:
        eta = (beta[:, None] @ design)[:, 0]
        eta -= eta.max(axis=1, keepdims=True)
        totals, means = risk_sets(design, y, expected := np.exp(eta) * used)
        value = np.vecdot(y, eta) - np.log(totals).sum(axis=1)
        information = (design * expected[:, None]) @ design.mT - means @ means.mT
        return value, np.vecdot(design, (y - expected)[:, None]), information

    if len(covariates) or terms.dtype != bool:
        with np.errstate(divide="ignore", invalid="ignore"):
            return _ratios(likelihood, *data)
    fits = []
    for design, y, used in _batches(*data):  # two groups need only one pass through the risk sets
        groups = risk_sets(design, y, used.astype(float))[1][:, 0], np.vecdot(design[:, 0], y)
        beta, gain, se, score = _maximise(_two_groups, np.zeros((len(y), 1)), *groups)
        fits.append([*_wald(beta[:, 0], se), *ratio_p(2 * gain, score, 1, 1)])
    return Fit(*np.hstack(fits))


def distinct_rows(*masks: Mask) -> tuple[Integers, Integers]:
    """Return one row of each kind, and each row's kind."""
    packed = np.ascontiguousarray(np.hstack([np.packbits(mask, axis=1) for mask in masks]))
    return np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)[1:]


def _with_intercept(covariates: Floats) -> Floats:
    return np.vstack([covariates, np.ones(covariates.shape[1])])


def _batches(
    response: Observations, terms: Observations, covariates: Floats, known: Mask
) -> Iterator[tuple[Floats, Floats, Mask]]:
    """Yield the design, the response and the samples in use; the others are all zero."""
    (rows, samples), count = known.shape, terms.shape[1]
    response = np.broadcast_to(response, known.shape)
    terms = np.broadcast_to(terms, (rows, count, samples))
    step = _CELLS_AT_ONCE // (samples * (count + len(covariates) + 1)) + 1
    for first in range(0, rows, step):
        y, x, used = (matrix[first : first + step] for matrix in (response, terms, known))
        design = np.empty((len(y), count + len(covariates), samples))
        design[:, :count], design[:, count:] = x, covariates
        design.mT[~used] = 0
        yield design, np.where(used, y, 0.0), used


def _rank(design: Floats, known: Mask) -> Integers:
    own, kind = distinct_rows(known)
    return np.array([np.linalg.matrix_rank(design[:, samples]) for samples in known[own]])[kind]


def _least_squares(design: Floats, y: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the rank, the coefficients, their unscaled covariance and the residual squares."""
    products = design @ design.mT
    inverse: Any = np.linalg.pinv(products, hermitian=True, rtol=1e-11)
    beta = inverse @ (design @ y[:, :, None])
    squares = np.square(y - (beta.mT @ design)[:, 0]).sum(axis=1)
    return np.sum(inverse * products, axis=(1, 2)).round(), beta[:, :, 0], inverse, squares


def _ratios(
    likelihood: Callable[..., Derivatives],
    response: Observations,
    terms: Observations,
    covariates: Floats,
    known: Mask,
) -> Fit:
    def fitted(start: Floats, batches: Iterator[tuple[Floats, Floats, Mask]]) -> list[Floats]:
        fits = []
        for design, y, used in batches:
            own, start = np.split(start, [len(y)])
            fits.append(_maximise(likelihood, own, design, y, used))
        return [np.concatenate(parts) for parts in zip(*fits, strict=True)]

    # Rows with the same response and samples share the fit without the terms.
    own, kind = distinct_rows(known, known & (response > 0))
    y, count = np.broadcast_to(response, known.shape)[own], terms.shape[1]
    without = _batches(y, terms[:1, :0], covariates, known[own])
    start, null, *_ = fitted(np.zeros((len(own), len(covariates))), without)
    start = np.c_[np.zeros((len(known), count)), start[kind]]
    beta, best, se, score = fitted(start, _batches(response, terms, covariates, known))
    tested: int | Integers = 1
    if count > 1:  # classes, of which some may be absent or follow from the covariates
        tested = _rank(np.vstack([terms[0], covariates]), known) - _rank(covariates, known)
    p = ratio_p(2 * (best - null[kind]), score, tested, 1 - len(covariates) / known.sum(axis=1))
    return Fit(*_wald(beta[:, 0], se), *p)


def _wald(beta: Floats, se: Floats) -> Floats:
    """Return ratios and their 95% limits."""
    limits = beta + np.outer([0, -1, 1], ndtri(0.975) * se)
    return np.exp(np.where(se < _LARGEST_SE, limits, np.nan))


def _maximise(
    likelihood: Callable[..., Derivatives], beta: Floats, *data: Observations
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the coefficients, log likelihood and first s.e., and the score statistic of `beta`.

    This is Newton's method. A step that lowers the likelihood is halved.
    """
    rows, width = beta.shape
    best, step, active = np.full(rows, -np.inf), np.zeros_like(beta), np.arange(rows)
    variance, score, last_gain = np.full((3, rows), np.nan)
    for attempt in range(200):
        trial = beta[active] + step[active]
        value, gradient, information = likelihood(trial, *data)
        better = (value >= best[active] - 1e-10) & np.isfinite(information).all(axis=(1, 2))
        moved, gradient = active[better], gradient[better]
        beta[moved], best[moved] = trial[better], value[better]
        sides = np.stack(np.broadcast_arrays(gradient, np.eye(1, width)), axis=2)
        solved = np.linalg.solve(information[better] + _RIDGE * np.eye(width), sides)
        newton, variance[moved] = solved[:, :, 0], solved[:, :1, 1].sum(axis=1)
        gain, going = np.vecdot(newton, gradient), ~better
        # Where a term separates the samples, each step gains 1/e of what the last did, for ever.
        newton[np.abs(np.e * gain / last_gain[moved] - 1) < 0.1] *= 8
        longest = np.abs(beta[moved]).max(axis=1, initial=3, keepdims=True)
        step[active] /= 2
        step[moved] = newton / np.abs(newton / longest).max(axis=1, initial=1, keepdims=True)
        if not attempt:
            score[moved] = gain
        going[better], last_gain[moved] = gain > 1e-9, gain
        if not going.any():
            break
        if not going.all():
            active, data = active[going], tuple(part[going] for part in data)
    return beta + step, best, np.sqrt(np.abs(variance)), score


def _logistic_likelihood(beta: Floats, design: Floats, y: Floats, used: Mask) -> Derivatives:
    eta = (beta[:, None] @ design)[:, 0].clip(max=700)
    odds = np.exp(eta)
    fitted = odds / (1 + odds)
    value = (y * eta - used * np.log(1 + odds)).sum(axis=1)
    weighted = design * (fitted * (1 - fitted))[:, None]
    return value, np.vecdot(design, (y - fitted)[:, None]), weighted @ design.mT


def _two_groups(beta: Floats, shares: Floats, events: Floats) -> Derivatives:
    """Take the carriers' share of those at risk at each event, and the carriers' events."""
    total = 1 + shares * np.expm1(beta)
    chances = shares * np.exp(beta) / total
    expected, value = chances.sum(axis=1), events * beta[:, 0] - np.log(total).sum(axis=1)
    information = expected - np.vecdot(chances, chances)
    return value, (events - expected)[:, None], information[:, None, None]


@kernel
def _risk_sets(
    design: Floats, y: Floats, stops: Integers, risk: Floats, totals: Floats, means: Floats
) -> None:
    """Fill in each event's summed risk and mean design, and turn `risk` into expected events.

    Samples come by falling time, and those at risk at the events' times are `:stop`.
    """
    rows, width, samples = design.shape
    # Row 0 sums the samples that outlive a time, and row 1 its events; the last column is risk.
    sums, hazard, spared = np.empty((2, width + 1)), np.empty(samples + 1), np.empty(samples)
    for row in range(rows):
        x, w, died = design[row], risk[row], y[row]
        sums[:], hazard[:], spared[:] = 0.0, 0.0, 0.0
        first = event = 0
        for stop in stops:
            tied, relief = 0, 0.0
            for i in range(first, stop):
                side = int(died[i])
                tied += side
                sums[side, width] += w[i]
                for k in range(width):
                    sums[side, k] += w[i] * x[k, i]
            for gone in range(tied):  # Efron's tied events leave the risk set bit by bit
                left = 1 - gone / tied
                totals[row, event] = sums[0, width] + left * sums[1, width]
                rate = 1 / totals[row, event]
                hazard[stop], relief = hazard[stop] + rate, relief + (1 - left) * rate
                for k in range(width):
                    means[row, k, event] = (sums[0, k] + left * sums[1, k]) * rate
                event += 1
            for i in range(first, stop):
                spared[i] = died[i] * relief
            for k in range(width + 1):
                sums[0, k], sums[1, k] = sums[0, k] + sums[1, k], 0.0
            first = stop
        for i in range(samples - 1, -1, -1):
            w[i] *= hazard[i + 1] - spared[i]
            hazard[i] += hazard[i + 1]
