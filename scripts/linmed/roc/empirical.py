"""The empirical ROC curve, which assumes nothing about the scores."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtri

from linmed.core.intervals import Floats
from linmed.roc.curve import Interval, Points, Roc
from linmed.roc.mann_whitney import sorted_mann_whitney
from linmed.roc.scores import Scores

_NUDGE = 1e-15  # where an fpf falls on a step, the curve is read at the top of it


def empirical_roc(negatives: ArrayLike, positives: ArrayLike, **options: Any) -> "EmpiricalRoc":
    """Return the empirical curve. The options are those of `Scores`.

    >>> roc = empirical_roc([1, 2, 3, 4], [3, 5, 6])
    >>> roc.auc, roc.tpf(0.5)
    (0.875, 1.0)
    """
    return EmpiricalRoc(Scores(negatives, positives, **options))


class EmpiricalRoc(Roc):
    """Steps, with a slope where the groups tie. Independent scores get DeLong's interval."""

    model = "empirical"

    def __init__(self, scores: Scores) -> None:
        super().__init__(scores)
        sums = sorted_mann_whitney(scores.negatives.sorted, scores.positives.sorted)
        self.auc, self._variance = float(sums.auc), float(sums.variance)

    @cached_property
    def points(self) -> Points:
        """The corners of the curve. Thresholds lie midway between neighbouring scores."""
        levels = np.union1d(*(group.sorted for group in self.scores.groups))[::-1]
        fpf, tpf = (
            np.append(0, group.size - np.searchsorted(group.sorted, levels)) / group.size
            for group in self.scores.groups
        )
        return Points(fpf, tpf, np.r_[np.inf, levels[:-1] / 2 + levels[1:] / 2, -np.inf])

    @property
    def auc_se(self) -> float:
        """The standard error of the area: DeLong's, unless the scores come in blocks."""
        self.scores.check_repeats()
        return self._variance**0.5 if self.scores.independent else super().auc_se

    @property
    def auc_interval(self) -> Interval:
        """Confidence limits of the area: DeLong's, unless the scores come in blocks."""
        if not self.scores.independent:
            return super().auc_interval
        limits = delong_interval(self.auc, self.auc_se, self.scores.smaller, self.scores.level)
        return Interval(*map(float, limits))

    def _tpf(self, fpf: Floats) -> Floats:
        return np.interp(fpf + _NUDGE, self.points.fpf, self.points.tpf).round(12)

    @cached_property
    def _replicate_curves(self) -> tuple[Floats, Floats]:
        above = (np.pad(t.counts[:, ::-1].cumsum(1), [(0, 0), (1, 0)]) for t in self.scores.tallies)
        fpf, tpf = (counts / counts[:, -1:] for counts in above)
        return fpf, tpf

    def _auc_replicates(self) -> Floats:
        fpf, tpf = self._replicate_curves
        return np.asarray(np.trapezoid(tpf, fpf)).round(14)

    def _tpf_replicates(self, fpf: Floats) -> Floats:
        curves = zip(*self._replicate_curves, strict=True)
        return np.array([np.interp(fpf + _NUDGE, x, y) for x, y in curves]).round(12)


def delong_interval(auc: ArrayLike, se: ArrayLike, smaller: ArrayLike, level: float) -> Interval:
    """Return AUC ± z · s.e., as pROC does, except near 0 and 1, where that is far too narrow.

    An interval that would reach past 0 or 1 is made on the logit scale. Groups that do not
    overlap have an s.e. of 0; they turn up with a probability of at most AUC ^ (size of the
    `smaller` group), which gives their limit.
    """
    tail = (1 - level) / 2
    auc, reach = np.asarray(auc), -ndtri(tail) * np.asarray(se)
    separated = (auc == 0) | (auc == 1)
    inner = np.where(separated, 0.5, auc)
    logit_reach = reach / (inner * (1 - inner))
    plain = reach <= np.minimum(auc, 1 - auc)
    low = np.where(plain, auc - reach, expit(logit(inner) - logit_reach))
    high = np.where(plain, auc + reach, expit(logit(inner) + logit_reach))
    bound = tail ** (1 / np.asarray(smaller))
    return Interval(np.where(auc == 1, bound, low), np.where(auc == 0, 1 - bound, high))
