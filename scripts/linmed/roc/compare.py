"""Compare the AUCs of two scores that were measured on the same cases."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.roc.curve import Roc
from linmed.roc.scores import Group


class Comparison(NamedTuple):
    """The first empirical AUC minus the second, with its limits and two-sided p-value."""

    difference: float
    se: float
    low: float
    high: float
    p: float


def compare_aucs(first: Roc, second: Roc) -> Comparison:
    """Do DeLong's paired test. Both curves must list the same cases in the same order.

    The variance is the jackknife's. Leaving out one score at a time gives DeLong's own; where
    the scores come in blocks, one block is left out at a time and the test is Student's.
    """
    one, other = first.scores, second.scores
    if [group.size for group in one.groups] != [group.size for group in other.groups]:
        raise InputError("A paired comparison needs both scores for the same cases.")
    one.check_repeats()
    negatives = _placements(*other.groups) - _placements(*one.groups)
    positives = _placements(*one.groups[::-1]) - _placements(*other.groups[::-1])
    difference = float(positives.mean())
    se = (_variance(negatives, one.negatives) + _variance(positives, one.positives)) ** 0.5
    freedom = np.inf if one.independent else one.degrees_of_freedom
    reach = float(stdtrit(freedom, (1 + one.level) / 2)) * se
    if se > 1e-12:
        p = 2 * stdtr(freedom, -abs(difference) / se)
    else:  # every case agrees, which leaves a sign test
        p = 1 if abs(difference) < 1e-12 else 2 ** (1 - one.units)
    return Comparison(
        difference, se, max(difference - reach, -1.0), min(difference + reach, 1.0), float(p)
    )


def _placements(group: Group, other: Group) -> Floats:
    """Return the share of the other group below each score, with ties as halves."""
    order = np.argsort(group.scores)  # searching in order is several times faster
    below = np.searchsorted(other.sorted, group.sorted, side="left")
    up_to = np.searchsorted(other.sorted, group.sorted, side="right")
    placements = np.empty(group.size)
    placements[order] = (below + up_to) / (2 * other.size)
    return placements


def _variance(values: Floats, group: Group) -> float:
    """Return the jackknife variance of the mean of `values`."""
    blocks = np.arange(group.size) if group.blocks is None else group.blocks
    shifts = np.bincount(blocks, values - values.mean()) / (group.size - np.bincount(blocks))
    return float(shifts.var() * (len(shifts) - 1))
