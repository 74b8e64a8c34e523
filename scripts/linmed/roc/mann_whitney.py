"""The empirical AUC with DeLong's variance, for one pair of groups or for many at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linmed.core.compiled import kernel
from linmed.core.intervals import Floats
from linmed.roc.esn import as_floats


class RankSums(NamedTuple):
    """For each row: the AUC, DeLong's variance, Σ(t³ − t) over ties, and the groups' sizes."""

    auc: Floats
    variance: Floats
    ties: Floats
    negatives: Floats
    positives: Floats


def mann_whitney(negatives: ArrayLike, positives: ArrayLike) -> RankSums:
    """Compare the groups along their last axis. NaN is a missing score, and a tie counts a half.

    The AUC is NaN where a group is empty, and the variance where a group has one score.

    >>> mann_whitney([[1, 2], [1, 2]], [[2, 3], [0, float("nan")]]).auc.tolist()
    [0.875, 0.0]
    """
    return sorted_mann_whitney(np.sort(as_floats(negatives)), np.sort(as_floats(positives)))


def sorted_mann_whitney(negatives: Floats, positives: Floats) -> RankSums:
    """Do `mann_whitney` for groups that are already ascending."""
    shape = negatives.shape[:-1]
    rows = int(np.prod(shape))
    found = np.empty((len(RankSums._fields), rows))
    low, high = (
        np.ascontiguousarray(group, np.float64).reshape(rows, group.shape[-1])
        for group in (negatives, positives)
    )
    _merge(low, high, found)
    return RankSums(*found.reshape(len(found), *shape))


@kernel
def _merge(negatives: Floats, positives: Floats, found: Floats) -> None:
    """Sum, over each group, the placements among the other group and their squares."""
    for row in range(negatives.shape[0]):
        low, high = negatives[row], positives[row]
        n0, n1 = len(low), len(high)
        while n0 and np.isnan(low[n0 - 1]):
            n0 -= 1
        while n1 and np.isnan(high[n1 - 1]):
            n1 -= 1
        wins = squares0 = squares1 = ties = 0.0
        i = j = 0
        while i < n0 or j < n1:
            score = low[i] if j == n1 or (i < n0 and low[i] < high[j]) else high[j]
            first0, first1 = i, j
            while i < n0 and low[i] == score:
                i += 1
            while j < n1 and high[j] == score:
                j += 1
            below, above = (first0 + i) / 2, n1 - (first1 + j) / 2
            wins += (j - first1) * below
            squares1 += (j - first1) * below * below
            squares0 += (i - first0) * above * above
            tied = float(i - first0 + j - first1)
            ties += tied * (tied * tied - 1)
        auc = wins / (n0 * n1)
        spread0 = max(squares0 / n1 / n1 / n0 - auc * auc, 0.0) / (n0 - 1)
        spread1 = max(squares1 / n0 / n0 / n1 - auc * auc, 0.0) / (n1 - 1)
        found[0, row], found[1, row], found[2, row] = auc, spread0 + spread1, ties
        found[3, row], found[4, row] = n0, n1
