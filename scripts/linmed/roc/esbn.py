"""The epsilon-skew-binormal ROC curve of Mashtare and Hutson, and the binormal one it extends."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from scipy.special import ndtr

from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.roc import posterior
from linmed.roc.curve import Points, Roc, fractions, plain
from linmed.roc.esn import Esn
from linmed.roc.esn_fit import fit_esn, fit_normal, observed_information
from linmed.roc.model import esbn_auc, esbn_tpf
from linmed.roc.scores import Group, Scores

Method = Literal["auto", "bootstrap"]
# √n times the Kolmogorov distance from its own fit, which about 1 true ESN sample in 100 exceeds,
# and up to 1 in 8 if it is large and very skewed. A fit at ε = ±1 has one parameter fewer to bend.
CRITICAL_DISTANCE = 1.0
CRITICAL_DISTANCE_AT_BOUNDARY = 1.35
HARMLESS_DISTANCE = 0.01  # a huge sample shows faults too small to move a curve
TIED_SHARE = 0.25
_FEWEST_TIES = 5


def esbn_roc(
    negatives: ArrayLike, positives: ArrayLike, *, method: Method = "auto", **options: Any
) -> "EsbnRoc":
    """Fit an ESN distribution to each group by exact maximum likelihood, and return their curve.

    Higher scores always speak for a positive. Where `.misfit` gives a reason, the model does not
    describe the scores, and `empirical_roc` is the curve to trust.

    Parameters
    ----------
    method
        `auto` takes intervals from the posterior, which holds its level in small samples, and
        from the bootstrap where the model does not fit or the scores come in blocks.
    options
        `blocks`, `level`, `replicates` and `seed`, as in `Scores`.

    >>> rng = np.random.default_rng(0)
    >>> roc = esbn_roc(rng.normal(0, 1, 500), rng.normal(1, 1, 500))
    >>> round(roc.auc, 2), roc.auc_interval.low < 0.76 < roc.auc_interval.high, roc.misfit
    (0.76, True, None)
    """
    return EsbnRoc(Scores(negatives, positives, **options), method)


def binormal_roc(
    negatives: ArrayLike, positives: ArrayLike, *, method: Method = "auto", **options: Any
) -> "BinormalRoc":
    """Do `esbn_roc` with ε held at 0 in both groups."""
    return BinormalRoc(Scores(negatives, positives, **options), method)


class EsbnRoc(Roc):
    """The curve of two fitted distributions, `negative` and `positive`."""

    model = "esbn"
    _fit = staticmethod(fit_esn)
    _draw = staticmethod(posterior.draw_esn)

    def __init__(self, scores: Scores, method: Method = "auto") -> None:
        if method not in ("auto", "bootstrap"):
            raise InputError(f"There is no method {method!r}. Use 'auto' or 'bootstrap'.")
        if reason := scores.negatives.too_close or scores.positives.too_close:
            raise InputError(f"Nothing can be fitted: {reason}. Take logarithms, or rescale.")
        super().__init__(scores)
        self._may_use_posterior = method == "auto" and scores.independent
        self.fits = [Esn(*map(float, self._fit(group.sorted))) for group in scores.groups]
        self.negative, self.positive = self.fits
        self.auc = float(esbn_auc(*self.fits))

    def __repr__(self) -> str:
        warning = f"; a poor fit, so use empirical_roc: {self.misfit}" if self.misfit else ""
        return f"{super().__repr__().removesuffix('>')}{warning}>"

    @cached_property
    def misfit(self) -> str | None:
        """Why the model does not describe the scores, or None if it does."""
        return "; ".join(filter(None, map(misfit, self.scores.groups, self.fits))) or None

    @property
    def method(self) -> str:
        """Where the intervals come from."""
        return "posterior" if self._may_use_posterior and not self.misfit else super().method

    @cached_property
    def points(self) -> Points:
        """The curve at some thousands of thresholds."""
        shares = ndtr(np.linspace(-6, 6, 4001))
        # A constant group gets the least width in which thresholds can still be told apart.
        fits = [fit._replace(sigma=fit.sigma or 1e-12 * abs(fit.mu)) for fit in self.fits]
        threshold = np.r_[np.inf, np.union1d(*(fit.ppf(shares) for fit in fits))[::-1], -np.inf]
        return Points(fits[0].sf(threshold), fits[1].sf(threshold), threshold)

    @property
    def auc_se(self) -> float:
        """The standard error of the area."""
        return float(self._delta_se(esbn_auc)) if self.regular else super().auc_se

    def tpf_se(self, fpf: ArrayLike) -> Any:
        """Return the standard error of `tpf`."""
        if not self.regular:
            return super().tpf_se(fpf)
        return plain(self._delta_se(partial(esbn_tpf, fpf=fractions(fpf)[..., None])))

    @property
    def regular(self) -> bool:
        """Whether standard errors are the paper's, by the delta method, or the replicates' s.d."""
        inside = all(abs(fit.epsilon) < 1 for fit in self.fits)
        return (
            inside and self.scores.independent and not any(g.constant for g in self.scores.groups)
        )

    def _covariance(self, group: Group, fit: Esn) -> Floats:
        return np.linalg.inv(observed_information(group.sorted)).astype(np.float64)

    def _delta_se(self, statistic: Callable[[Esn, Esn], Floats]) -> Floats:
        """Take the gradient in (µ, σ², ε) of both groups by central differences."""
        centre = np.ravel([(mu - self.negative.mu, sigma**2, e) for mu, sigma, e in self.fits])
        steps = 1e-5 * np.ravel([(sigma, sigma**2, 1 - abs(e)) for _, sigma, e in self.fits])
        moved = (centre + np.vstack([np.diag(steps), -np.diag(steps)])).T.reshape(2, 3, -1)
        values = statistic(*(Esn(mu, np.sqrt(square), epsilon) for mu, square, epsilon in moved))
        gradient = (values[..., :6] - values[..., 6:]) / (2 * steps)
        covariance = block_diag(*map(self._covariance, self.scores.groups, self.fits))
        return np.sqrt(np.vecdot(gradient @ covariance, gradient))

    @cached_property
    def _replicate_fits(self) -> list[Esn]:
        if self.method != "posterior":
            return [self._fit(*tally) for tally in self.scores.tallies]
        rng = np.random.default_rng(self.scores.seed)
        return [
            Esn(*map(np.append, fit, self._draw(group.sorted, fit, self.scores.replicates, rng)))
            for group, fit in zip(self.scores.groups, self.fits, strict=True)
        ]

    def _tpf(self, fpf: Floats) -> Floats:
        return esbn_tpf(self.negative, self.positive, fpf)

    def _auc_replicates(self) -> Floats:
        return esbn_auc(*self._replicate_fits)

    def _tpf_replicates(self, fpf: Floats) -> Floats:
        negative, positive = self._replicate_fits
        return esbn_tpf(negative, positive, fpf[:, None]).T


class BinormalRoc(EsbnRoc):
    """The curve of two fitted normal distributions."""

    model = "binormal"
    _fit = staticmethod(fit_normal)
    _draw = staticmethod(posterior.draw_normal)

    def _covariance(self, group: Group, fit: Esn) -> Floats:
        return np.diag([fit.sigma**2, 2 * fit.sigma**4, 0]) / group.size


def misfit(group: Group, fit: Esn) -> str | None:
    """Return why `fit` does not describe the group, or None if it does."""
    if group.constant:
        return f"all {group.name} have the same score"
    values, first, counts = np.unique(group.sorted, return_index=True, return_counts=True)
    if counts.max() >= max(TIED_SHARE * group.size, _FEWEST_TIES):
        return f"{counts.max() / group.size:.0%} of the {group.name} are tied at one score"
    # Measuring to the middle of each step keeps rounded scores from counting as a poor fit.
    distance = np.abs(fit.cdf(values) - (first + counts / 2) / group.size).max() + 0.5 / group.size
    critical = CRITICAL_DISTANCE_AT_BOUNDARY if abs(fit.epsilon) == 1 else CRITICAL_DISTANCE
    if distance > max(critical / np.sqrt(group.size), HARMLESS_DISTANCE):
        return f"the {group.name} stray from their fit (Kolmogorov distance {distance:.2f})"
    return None
