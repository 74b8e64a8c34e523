"""Find where focal events pile up, and how far from there their target may lie."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import Integers, coverage

REGION_Z = 1.96
MIN_HEIGHT = 1 / 3  # of the summit; it bounds the region of a peak with too few carriers to test


class Events(NamedTuple):
    """Focal events as arrays."""

    sample: Integers
    first: Integers
    stop: Integers
    weight: Integers

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Events":
        """Take the columns of these names from a table."""
        return cls(*(table[name].to_numpy() for name in cls._fields))

    def take(self, rows: NDArray[np.bool_] | Integers) -> "Events":
        """Return some of the events."""
        return Events(*(column[rows] for column in self))

    def holding(self, row: int) -> NDArray[np.bool_]:
        """Tell which events hold a probe."""
        return (self.first <= row) & (row < self.stop)

    def ranked_ends(self) -> tuple[Integers, Integers, Integers]:
        """Return the distinct ends in order, and the ranks of `first` and `stop` among them."""
        cuts, ranks = np.unique(np.concatenate([self.first, self.stop]), return_inverse=True)
        return cuts, ranks[: self.first.size], ranks[self.first.size :]

    def profiles(self) -> tuple[Integers, Integers, Integers]:
        """Return, by sample, each row on which the sample's score changes, and the new score."""
        samples, rows = np.tile(self.sample, 2), np.concatenate([self.first, self.stop])
        order = np.lexsort((rows, samples))
        samples, rows = samples[order], rows[order]
        scores = np.concatenate([self.weight, -self.weight])[order].cumsum()
        settled = (np.diff(samples, append=-1) != 0) | (np.diff(rows, append=-1) != 0)
        return samples[settled], rows[settled], scores[settled]


class Pile(NamedTuple):
    """The rows `first:stop` on which a score is highest, and the events that give it."""

    first: int
    stop: int
    score: int
    samples: int
    members: Integers


def piles(events: Events, edges: Integers, lowest: int, halo: float = 0) -> Iterator[Pile]:
    """Yield the highest pile of events, peel it off, and go on while scores reach `lowest`.

    Peeling leaves no shoulders, so the next pile rests on other events. Amplicons and deletions
    often shatter, so the same samples' other events fade as they come within `halo` bases.
    """
    cuts, left, right = events.ranked_ends()
    begins, ends = edges[events.first], edges[events.stop]
    weight = events.weight.copy()
    while True:
        scores = coverage(left, right, cuts.size, weight)
        if scores.max(initial=0) < max(lowest, 1):
            return
        members = np.flatnonzero((weight > 0) & events.holding(cuts[scores.argmax()]))
        first, stop = int(events.first[members].max()), int(events.stop[members].min())
        samples = np.unique(events.sample[members])
        yield Pile(first, stop, int(scores.max()), samples.size, members)
        weight[members] = 0
        if halo:
            distance = np.maximum(begins - edges[stop], edges[first] - ends).clip(0)
            fading = np.isin(events.sample, samples) & (distance < halo)
            faded = events.weight[fading] * distance[fading] / halo
            weight[fading] = np.minimum(weight[fading], faded)


def confidence_rows(events: Events, summit: int) -> tuple[int, int]:
    """Return the rows around a summit whose score is not significantly below the summit's.

    Two places are compared by a paired test over the samples. Few samples differ between close
    places, so the variance gets one more typical carrier. With equal weights and no other events
    near, a region ends where the fifth of the summit's carriers does.
    """
    cuts, left, right = events.ranked_ends()
    own = events.holding(summit)
    top = np.searchsorted(cuts, summit, side="right") - 1
    scores = coverage(left, right, cuts.size, events.weight)

    sample, row, score = events.profiles()
    at_summit = np.bincount(events.sample, events.weight * own)
    # Every profile ends on 0, which is where the next one begins.
    changes = (score - at_summit[sample]) ** 2 - (np.roll(score, 1) - at_summit[sample]) ** 2
    squares = np.bincount(np.searchsorted(cuts, row), changes).cumsum() + (at_summit**2).sum()
    squares += np.mean(at_summit[at_summit > 0] ** 2)

    plausible = scores[top] - scores <= REGION_Z * np.sqrt(squares)
    plausible &= scores >= MIN_HEIGHT * scores[top]
    # A dip does not end the region while half of the summit's own weight goes on beyond it.
    own_scores = coverage(left[own], right[own], cuts.size, events.weight[own])
    low, high = np.flatnonzero(plausible & (2 * own_scores >= scores[top]))[[0, -1]]
    begin = np.flatnonzero(~plausible[:low]).max(initial=-1) + 1
    return int(cuts[begin]), int(cuts[high + plausible[high:].argmin()])
