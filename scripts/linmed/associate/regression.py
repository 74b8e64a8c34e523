"""Linear, logistic and Cox regression, for thousands of features at once.

Each function fits one model per row. `response` is rows × samples, `terms` are the rows × terms ×
samples under test, and either may have one row that all share. `covariates` is terms × samples.
A sample is left out of the rows in which it is NaN.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, fdtrc, ndtri, stdtrit

from linmed.associate.phenotypes import Floats
from linmed.core.compiled import kernel

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
# The log likelihood, its gradient and the information, from the coefficients and the data's rows.
Likelihood = Callable[..., tuple[Floats, Floats, Floats]]

_CELLS_AT_ONCE = 400_000
_RIDGE = 1e-8  # holds still the coefficients about which the samples say nothing
_LARGEST_SE = 10  # of a log ratio; past it the likelihood has no maximum to speak of


class Fit(NamedTuple):
    """The first term's coefficient with its 95% limits, and the p-value of all the terms.

    `p_strict` is `p`, unless that is the likelihood ratio's: see `ratio_p`.
    """

    effect: Floats
    low: Floats
    high: Floats
    p: Floats
    p_strict: Floats


def ratio_p(ratio: Floats, score: Floats, terms: int | Indices, free: float | Floats) -> Floats:
    """Return the p-value of the likelihood-ratio statistic, and one that holds in small cohorts.

    With few samples or carriers either statistic is too large, but seldom both. Both grow as the
    covariates use up the samples; `free` is the share of the degrees of freedom that they leave.
    """
    p = chdtrc(terms, np.clip([ratio, free * np.minimum(ratio, score)], 0, None))
    return np.where((terms > 0) & ~np.isnan(score), p, np.nan)


def linear(response: Floats, terms: Floats, covariates: Floats) -> Fit:
    """Fit by least squares, with the F test."""
    fits, count = [], terms.shape[1]
    for y, design, used in _batches(response, terms, _with_intercept(covariates)):
        rank, null_rank = _rank(design), _rank(design[:, count:])
        inverse, beta, squares = _least_squares(design, y)
        explained = (_least_squares(design[:, count:], y)[2] - squares).clip(0)
        free, tested = used.sum(axis=1) - rank, rank - null_rank
        with np.errstate(divide="ignore", invalid="ignore"):
            variance = np.where(tested > 0, squares / free, np.nan)
            margin = stdtrit(free, 0.975) * np.sqrt(variance * inverse[:, 0, 0])
            p = fdtrc(tested, free, explained / tested / variance)
        fits.append([*(beta[:, 0] + np.outer([0, -1, 1], margin)), p, p])
    return Fit(*np.hstack(fits))


def logistic(response: Floats, terms: Floats, covariates: Floats) -> Fit:
    """Fit odds ratios, with Wald's limits and the likelihood-ratio test."""
    return _ratios(_logistic_likelihood, response, terms, _with_intercept(covariates))


def cox(time: Floats, event: Floats, terms: Floats, covariates: Floats) -> Fit:
    """Fit one term's hazard ratios, with Efron's ties and the tests of `logistic`."""
    order = np.argsort(-time, kind="stable")
    time, events = -time[order], np.flatnonzero(event[order])
    stops = np.searchsorted(time, time[events], "right")

    response, terms = event[None, order], terms.take(order, 2)

    def risk_sets(risk: Floats, design: Floats, used: Mask) -> tuple[Floats, Floats]:
        sums, means = np.ones((len(risk), len(events))), np.zeros((*design.shape[:2], len(events)))
        _risk_sets(design, used, events, stops, risk, sums, means)
        return sums, means

    def likelihood(
        beta: Floats, design: Floats, y: Floats, used: Mask
    ) -> tuple[Floats, Floats, Floats]:
        eta = np.einsum("rk,rks->rs", beta, design)
        eta -= eta.max(axis=1, keepdims=True)
        sums, means = risk_sets(expected := np.exp(eta) * used, design, used)
        value = np.einsum("rs,rs->r", y, eta) - np.log(sums).sum(axis=1)
        information = (design * expected[:, None]) @ design.mT - means @ means.mT
        return value, np.einsum("rks,rs->rk", design, y - expected), information

    # Without covariates, a term of 0 and 1 needs only one pass through the risk sets.
    if len(covariates) or not (np.isnan(terms) | (terms == 0) | (terms == 1)).all():
        with np.errstate(divide="ignore", invalid="ignore"):
            return _ratios(likelihood, response, terms, covariates[:, order])
    fits = []
    for y, design, used in _batches(response, terms, covariates):
        shares = risk_sets(1.0 * used, design, used)[1][:, 0]
        data = shares, np.einsum("rs,rs->r", y, design[:, 0])
        beta, gain, covariance, score = _maximise(_two_groups, np.zeros((len(y), 1)), *data)
        fits.append([*_wald(beta, covariance), *ratio_p(2 * gain, score, 1, 1)])
    return Fit(*np.hstack(fits))


def _with_intercept(covariates: Floats) -> Floats:
    return np.vstack([covariates, np.ones(covariates.shape[1])])


def _batches(
    response: Floats, terms: Floats, covariates: Floats
) -> Iterator[tuple[Floats, Floats, Mask]]:
    """Yield the response, the design and the samples in use; the others are all zero."""
    rows, (_, count, samples) = max(len(response), len(terms)), terms.shape
    response = np.broadcast_to(response, (rows, samples))
    terms = np.broadcast_to(terms, (rows, count, samples))
    width = count + len(covariates)
    step = _CELLS_AT_ONCE // (samples * width) + 1
    for first in range(0, rows, step):
        y, x = response[first : first + step], terms[first : first + step]
        used = ~(np.isnan(y) | np.isnan(x[:, 0]))
        design = np.empty((len(y), width, samples))
        design[:, :count], design[:, count:], y = x, covariates, y.astype(np.float64)
        row, sample = np.nonzero(~used)
        design[row, :, sample] = y[row, sample] = 0
        yield y, design, used


def _rank(design: Floats) -> NDArray[np.intp]:
    return np.linalg.matrix_rank(design @ design.mT, hermitian=True, rtol=1e-11)


def _least_squares(design: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    inverse = np.linalg.pinv(design @ design.mT, hermitian=True, rtol=1e-11)
    beta = inverse @ (design @ y[:, :, None])
    return inverse, beta[:, :, 0], np.square(y - (beta.mT @ design)[:, 0]).sum(axis=1)


def _ratios(likelihood: Likelihood, response: Floats, terms: Floats, covariates: Floats) -> Fit:
    fits, count = [], terms.shape[1]
    # Most rows have every sample, or nearly: one fit without the terms serves or starts them all.
    shared: Floats = np.zeros((1, len(covariates)))
    shared_null: Floats = np.full(1, np.nan)
    if len(response) == 1:
        everyone = np.ones(response.shape, bool)
        shared, shared_null, *_ = _maximise(
            likelihood, shared, covariates[None], response, everyone
        )
    for y, design, used in _batches(response, terms, covariates):
        start, null = shared.repeat(len(y), axis=0), np.full(len(y), shared_null)
        if (own := ~used.all(axis=1) | np.isnan(null)).any():
            without = design[own, count:], y[own], used[own]
            start[own], null[own], *_ = _maximise(likelihood, start[own], *without)
        start = np.c_[np.zeros((len(y), count)), start]
        beta, best, covariance, score = _maximise(likelihood, start, design, y, used)
        tested = 1 if count == 1 else _rank(design) - _rank(design[:, count:])
        free = 1 - len(covariates) / used.sum(axis=1)
        fits.append([*_wald(beta, covariance), *ratio_p(2 * (best - null), score, tested, free)])
    return Fit(*np.hstack(fits))


def _wald(beta: Floats, covariance: Floats) -> Floats:
    """Return the first term's ratio and its 95% limits."""
    se = np.sqrt(np.abs(covariance[:, 0, 0]))
    limits = beta[:, 0] + np.outer([0, -1, 1], ndtri(0.975) * se)
    return np.exp(np.where(se < _LARGEST_SE, limits, np.nan))


def _maximise(
    likelihood: Likelihood, beta: Floats, *data: Floats | Mask
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the coefficients, log likelihood and covariance, and the score statistic of `beta`.

    This is Newton's method. A step that lowers the likelihood is halved.
    """
    rows, width = beta.shape
    best, covariance = np.full(rows, -np.inf), np.full((rows, width, width), np.nan)
    step, active = np.zeros_like(beta), np.arange(rows)
    score = np.full(rows, np.nan)
    for attempt in range(200):
        trial = beta[active] + step[active]
        value, gradient, information = likelihood(trial, *data)
        better = (value >= best[active] - 1e-10) & np.isfinite(information).all(axis=(1, 2))
        moved, gradient = active[better], gradient[better]
        beta[moved], best[moved] = trial[better], value[better]
        covariance[moved] = np.linalg.inv(information[better] + _RIDGE * np.eye(width))
        newton = np.einsum("rjk,rk->rj", covariance[moved], gradient)
        step[active] /= 2
        longest = np.abs(beta[moved]).max(axis=1, initial=3, keepdims=True)
        step[moved] = newton / np.abs(newton / longest).max(axis=1, initial=1, keepdims=True)
        gain, going = (newton * gradient).sum(axis=1), ~better
        if not attempt:
            score[moved] = gain
        going[better] = gain > 1e-9
        if not going.any():
            break
        if not going.all():
            active, data = active[going], tuple(part[going] for part in data)
    return beta + step, best, covariance, score


def _two_groups(beta: Floats, shares: Floats, events: Floats) -> tuple[Floats, Floats, Floats]:
    """Take the carriers' share of those at risk at each event, and the carriers' events."""
    total = 1 + shares * np.expm1(beta)
    chances = shares * np.exp(beta) / total
    expected, value = chances.sum(axis=1), events * beta[:, 0] - np.log(total).sum(axis=1)
    information = expected - np.einsum("re,re->r", chances, chances)
    return value, (events - expected)[:, None], information[:, None, None]


def _logistic_likelihood(
    beta: Floats, design: Floats, y: Floats, used: Mask
) -> tuple[Floats, Floats, Floats]:
    eta = np.einsum("rk,rks->rs", beta, design).clip(max=700)
    odds = np.exp(eta)
    fitted = odds / (1 + odds)
    value = (y * eta - used * np.log(1 + odds)).sum(axis=1)
    weighted = design * (fitted * (1 - fitted))[:, None]
    return value, np.einsum("rks,rs->rk", design, y - fitted), weighted @ design.mT


@kernel
def _risk_sets(
    design: Floats,
    used: Mask,
    events: Indices,
    stops: Indices,
    risk: Floats,
    risks: Floats,
    means: Floats,
) -> None:
    """Fill in each event's summed risk and mean design, and turn `risk` into expected events.

    Samples come by falling time, so that those at risk at an event are `:stop`.
    """
    rows, width, samples = design.shape
    at_risk, dying, hazard = np.zeros(width + 1), np.zeros(width + 1), np.zeros(samples + 1)
    spared = np.zeros(samples)
    for row in range(rows):
        x, w, counted = design[row], risk[row], used[row]
        at_risk[:], hazard[:], spared[:] = 0.0, 0.0, 0.0
        first = begin = 0
        while begin < len(events):
            stop, end, tied, rank, relief = stops[begin], begin, 0, 0, 0.0
            for i in range(first, stop):
                at_risk[width] += w[i]
                for k in range(width):
                    at_risk[k] += w[i] * x[k, i]
            while end < len(events) and stops[end] == stop:
                i = events[end]
                dying[width] = w[i] + (end > begin) * dying[width]
                for k in range(width):
                    dying[k] = w[i] * x[k, i] + (end > begin) * dying[k]
                end, tied = end + 1, tied + counted[i]
            for e in range(begin, end):
                if counted[events[e]]:
                    share, rank = rank / tied, rank + 1  # of the tied events, gone by now
                    risks[row, e] = at_risk[width] - share * dying[width]
                    rate = 1 / risks[row, e]
                    hazard[stop], relief = hazard[stop] + rate, relief + share * rate
                    for k in range(width):
                        means[row, k, e] = (at_risk[k] - share * dying[k]) * rate
            for e in range(begin, end):
                spared[events[e]] = relief
            first, begin = stop, end
        cumulative = 0.0
        for i in range(samples - 1, -1, -1):
            cumulative += hazard[i + 1]
            w[i] *= cumulative - spared[i]
