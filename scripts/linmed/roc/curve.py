"""What every ROC curve offers, whichever model lies behind it."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtri, stdtrit

from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.roc.esn import as_floats
from linmed.roc.scores import Scores

# Finer at the left, where curves are steep and thresholds are chosen.
CURVE_FPF = np.r_[0:10:1, 10:100:5, 100:1001:20] / 1000


class Interval(NamedTuple):
    """Confidence limits: two numbers, or two arrays."""

    low: Any
    high: Any


class Points(NamedTuple):
    """Points of a curve. A score above `threshold` is called positive."""

    fpf: Floats
    tpf: Floats
    threshold: Floats


class Threshold(NamedTuple):
    """A cutoff, above which a score is called positive, and how well it does."""

    threshold: float
    sensitivity: float
    specificity: float


class Roc(ABC):
    """A ROC curve with its uncertainty. Intervals are worked out when first asked for.

    `fpf` may be a number or an array, and results have its shape.
    """

    model: str
    auc: float

    def __init__(self, scores: Scores) -> None:
        self.scores = scores

    def __repr__(self) -> str:
        sizes = ", ".join(f"{group.size} {group.name}" for group in self.scores.groups)
        return f"<{self.model} ROC curve of {sizes}: AUC {self.auc:.4f}>"

    @property
    @abstractmethod
    def points(self) -> Points:
        """The whole curve, from (0, 0) to (1, 1)."""

    @abstractmethod
    def _tpf(self, fpf: Floats) -> Floats: ...

    @abstractmethod
    def _auc_replicates(self) -> Floats:
        """Return the value for the data as the replicates see them, then for each replicate."""

    @abstractmethod
    def _tpf_replicates(self, fpf: Floats) -> Floats:
        """Return rows as `_auc_replicates` does, and a column for each of `fpf`."""

    @property
    def method(self) -> str:
        """Where the replicates come from."""
        return "bootstrap" if self.scores.independent else "block bootstrap"

    @property
    def auc_se(self) -> float:
        """The standard error of the area."""
        return float(self._aucs.std(ddof=1))

    @property
    def auc_interval(self) -> Interval:
        """Confidence limits of the area."""
        return self._interval(self.auc, self._aucs)

    def tpf(self, fpf: ArrayLike) -> Any:
        """Return the true-positive fraction at a false-positive fraction: t_p."""
        return plain(self._tpf(fractions(fpf)))

    def tpf_se(self, fpf: ArrayLike) -> Any:
        """Return the standard error of `tpf`."""
        return plain(self._tpfs(fpf).std(axis=0, ddof=1))

    def tpf_interval(self, fpf: ArrayLike) -> Interval:
        """Return confidence limits of `tpf`, which hold at each `fpf` taken alone."""
        # No curve falls, so a limit holds on one whole side of its fpf. A fixed grid gives each
        # fpf the same limits however it is asked for. Percentiles rise without one.
        grid = np.union1d(fractions(fpf), [] if self.scores.independent else CURVE_FPF)
        low, high = self._interval(self.tpf(grid), self._tpfs(grid))
        rows = np.searchsorted(grid, fpf)
        low, high = np.maximum.accumulate(low), np.minimum.accumulate(high[::-1])[::-1]
        return self._pinned(fpf, Interval(low[rows], plain(high[rows])))

    def tpf_band(self, fpf: ArrayLike) -> Interval:
        """Return confidence limits of `tpf` that hold at all of `fpf` together."""
        curves = self._tpfs(fpf)
        ranked = np.sort(curves, axis=0)

        def too_narrow(trim: int) -> bool:
            inside = (ranked[trim] <= curves) & (curves <= ranked[-1 - trim])
            return inside.reshape(len(curves), -1).all(axis=1).mean() < self.scores.level

        trim = bisect_left(range(len(curves) // 2), True, key=too_narrow) - 1
        band = self._widened(self.tpf(fpf), ranked[trim], ranked[-1 - trim])
        low, high = self.tpf_interval(fpf)
        band = Interval(np.minimum(band.low, low), plain(np.maximum(band.high, high)))
        return self._pinned(fpf, band)

    def partial_auc(self, max_fpf: float, min_fpf: float = 0, *, rescale: bool = False) -> float:
        """Return the area between two false-positive fractions.

        With `rescale`, chance gives 0.5 and a perfect score 1 (McClish).
        """
        width = _width(min_fpf, max_fpf)
        fpf, tpf, _ = self.points
        left, right = np.clip(fpf[:-1], min_fpf, max_fpf), np.clip(fpf[1:], min_fpf, max_fpf)
        area = float(np.sum((right - left) * np.interp((left + right) / 2, fpf, tpf)))
        chance = width * (min_fpf + max_fpf) / 2
        return (1 + (area - chance) / (width - chance)) / 2 if rescale else area

    def partial_auc_interval(self, max_fpf: float, min_fpf: float = 0) -> Interval:
        """Return confidence limits of `partial_auc`, not rescaled."""
        width = _width(min_fpf, max_fpf)
        height = min(self.partial_auc(max_fpf, min_fpf) / width, 1)
        heights = self._tpf_replicates(min_fpf + width * (np.arange(50) + 0.5) / 50).mean(axis=1)
        low, high = self._interval(height, self._centred(height, heights))
        return Interval(low * width, high * width)

    def best_threshold(self) -> Threshold:
        """Return the cutoff with the greatest sum of sensitivity and specificity (Youden).

        Of equally good ones it is the highest, and infinite if none does better than chance.
        """
        fpf, tpf, threshold = self.points
        best = np.argmax((tpf - fpf).round(12))
        return Threshold(float(threshold[best]), float(tpf[best]), float(1 - fpf[best]))

    @cached_property
    def _aucs(self) -> Floats:
        return self._centred(self.auc, self._auc_replicates())

    def _tpfs(self, fpf: ArrayLike) -> Floats:
        curves = self._tpf_replicates(fractions(fpf).ravel())
        return self._centred(self.tpf(fpf), curves.reshape(len(curves), *np.shape(fpf)))

    def _centred(self, estimate: ArrayLike, replicates: Floats) -> Floats:
        """Remove the little that binning moved the replicates."""
        self.scores.check_repeats()
        return np.clip(replicates[1:] + (estimate - replicates[0]), 0, 1)

    def _interval(self, estimate: Any, replicates: Floats) -> Interval:
        tail = (1 - self.scores.level) / 2
        if self.scores.independent:
            low, high = np.quantile(replicates, [tail, 1 - tail], axis=0, method="weibull")
        else:  # a few blocks cannot show the tails of a distribution, only its spread
            reach = -ndtri(tail) * self._logit_se(estimate, replicates)
            low, high = (self._expit(self._logit(estimate) + side * reach) for side in (-1, 1))
        return self._widened(estimate, low, high)

    def _widened(self, estimate: Any, low: Floats, high: Floats) -> Interval:
        """Turn the range of the replicates into confidence limits.

        A bootstrap takes its own variance for known, so its range is stretched by the ratio of
        Student's quantile to the normal one. Nor can it make up a case that the data lack, so no
        limit comes closer to 0 or 1 than n successes out of n would allow.
        """
        if self.method != "posterior":
            tail, centre = (1 - self.scores.level) / 2, self._logit(estimate)
            stretch = stdtrit(self.scores.degrees_of_freedom, tail) / ndtri(tail)
            low, high = (
                self._expit(centre + stretch * (self._logit(np.clip(end, 0, 1)) - centre))
                for end in (low, high)
            )
            bound = tail ** (1 / self.scores.smaller)
            low, high = np.minimum(low, bound), np.maximum(high, 1 - bound)
        return Interval(plain(np.clip(low, 0, estimate)), plain(np.clip(high, estimate, 1)))

    def _logit_se(self, estimate: Any, replicates: Floats) -> Floats:
        """Return the lesser of two estimates, since each runs away near 0 and 1.

        The direct one does when a few replicates reach an end, and the delta method's when the
        estimate does.
        """
        share = expit(self._logit(estimate))
        delta = replicates.std(axis=0, ddof=1) / (share * (1 - share))
        return np.minimum(self._logit(replicates).std(axis=0, ddof=1), delta)

    def _logit(self, share: Floats) -> Floats:
        """Half a case on each side keeps 0 and 1 finite."""
        return logit((share * self.scores.smaller + 0.5) / (self.scores.smaller + 1))

    def _expit(self, value: Floats) -> Floats:
        return (expit(value) * (self.scores.smaller + 1) - 0.5) / self.scores.smaller

    def _pinned(self, fpf: ArrayLike, limits: Interval) -> Interval:
        """Every curve ends at (1, 1), whatever the data."""
        return Interval(plain(np.where(np.equal(fpf, 1), 1.0, limits.low)), limits.high)


def fractions(fpf: ArrayLike) -> Floats:
    """Return false-positive fractions as an array, or refuse them."""
    values = as_floats(fpf)
    if not ((values >= 0) & (values <= 1)).all():
        raise InputError("A false-positive fraction lies between 0 and 1: write 10% as 0.1.")
    return values


def _width(min_fpf: float, max_fpf: float) -> float:
    if not np.diff(fractions([min_fpf, max_fpf]))[0] > 0:
        raise InputError(f"A partial AUC needs a highest fpf above {min_fpf}, not {max_fpf}.")
    return max_fpf - min_fpf


def plain(values: Floats) -> Any:
    """Return an array as it is, and a single value as a Python float."""
    return values if np.ndim(values) else float(values)
