"""Sums of weights over intervals on a line, for weights that change while the intervals stay."""

import numpy as np

from linmed.core.intervals import Integers
from linmed.estimate.events import Floats


class Spans:
    """Half-open intervals, as the ranks `left:right` of their ends among the distinct `cuts`."""

    def __init__(self, begins: Integers, stops: Integers) -> None:
        self.cuts, ranks = np.unique(np.append(begins, stops), return_inverse=True)
        self.left, self.right = ranks.reshape(2, -1)

    def profile(self, weights: Floats) -> Floats:
        """Return the weight of the intervals that hold the stretch from each cut to the next."""
        return self._passed(self.left, weights)[1:] - self._passed(self.right, weights)[1:]

    def touching(self, weights: Floats, begins: Integers, stops: Integers) -> Floats:
        """Return the weight of the intervals that share any base with each place."""
        return self.begun(weights, stops - 1) - self.ended(weights, begins)

    def begun(self, weights: Floats, positions: Integers) -> Floats:
        """Return the weight of the intervals that begin at or before each position."""
        return self._passed(self.left, weights)[self.cuts.searchsorted(positions, "right")]

    def ended(self, weights: Floats, positions: Integers) -> Floats:
        """Return the weight of the intervals that lie wholly before each position."""
        return self._passed(self.right, weights)[self.cuts.searchsorted(positions, "right")]

    def mean(self, weights: Floats, begins: Integers | Floats, stops: Integers | Floats) -> Floats:
        """Return the mean of the profile over each place."""
        if not self.cuts.size:
            return np.zeros(begins.size)
        area = np.append(0, self.profile(weights)[:-1] * np.diff(self.cuts)).cumsum()
        before, upto = (np.interp(ends, self.cuts, area) for ends in (begins, stops))
        return (upto - before) / (stops - begins)

    def _passed(self, ranks: Integers, weights: Floats) -> Floats:
        return np.bincount(ranks + 1, weights, self.cuts.size + 1).cumsum()
