"""How many peaks chance alone would give, computed exactly instead of by permutation.

Under the null hypothesis each sample's focal events keep their sizes, heights and distances, and
the sample is turned by a random angle around a genome bent into a circle. The cohort's score can
only rise past a level where one sample's score steps up, and the other samples are at independent
random places there. Convolving over samples therefore gives the expected number of such rises.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from linmed.core.intervals import Integers, coverage
from linmed.estimate.summits import Events

TINY = 1e-100  # smaller chances are dropped: their products would be slow subnormal numbers


def chance_peaks(events: Events, edges: Integers) -> NDArray[np.float64]:
    """Return how many peaks are expected to reach a score of 0, 1, 2, …; the last holds beyond."""
    chances, rises = np.ones(1), np.zeros(1)
    for own_chances, own_rises in _sample_profiles(events, edges):
        rises = np.convolve(rises, own_chances) + np.convolve(chances, own_rises)
        chances = np.convolve(chances, own_chances)
        chances[chances < TINY] = 0
        rises[rises < TINY] = 0
        size = np.flatnonzero(rises).max(initial=0) + 1
        chances, rises = chances[:size], rises[:size]
    # A low level is seldom crossed only because the score is nearly always above it.
    expected = np.maximum.accumulate(rises[::-1])[::-1]
    return np.append(expected, 0).clip(TINY)


def ranked_q_values(expected: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return q values of findings, best first, from how many as good chance would give.

    >>> ranked_q_values(np.array([0.01, 0.08, 0.09, 8.0])).round(2).tolist()
    [0.01, 0.03, 0.03, 1.0]
    """
    rates = expected / np.arange(1, expected.size + 1)
    return np.minimum.accumulate(rates[::-1])[::-1].clip(max=1)


def _sample_profiles(
    events: Events, edges: Integers
) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """Return each sample's share of the genome at each score, and its rises to each score."""
    sample, row, score = events.profiles()
    bounds = np.flatnonzero(np.diff(sample, prepend=-1, append=-1))
    profiles = []
    for begin, end in pairwise(bounds):
        scores = score[begin:end]
        size = scores.max() + 1
        widths = np.diff(edges[row[begin:end]], append=edges[-1] + edges[row[begin]])
        before = np.roll(scores, 1)
        up = scores > before
        rises = coverage(before[up] + 1, scores[up] + 1, size)
        profiles.append((np.bincount(scores, widths, size) / edges[-1], rises.astype(np.float64)))
    return profiles
