"""Allow for places where passengers are more crowded than in the genome as a whole.

Chromosomes break at different rates, and long events overlap most in a chromosome's middle. In a
large cohort either would pass for a peak under a null hypothesis that is the same everywhere.
Both crowd gains and losses alike, whereas a driver draws events of one direction.
"""

from collections.abc import Iterable

import numpy as np

from linmed.core.intervals import Integers
from linmed.estimate.summits import Events

SUREST = 0.75  # caps an event's chance to hold a place, so that none stands for over three others


def mean_score(events: Events, edges: Integers) -> float:
    """Return the score of an average place in the genome."""
    return float((events.weight * (edges[events.stop] - edges[events.first])).sum() / edges[-1])


def crowding(
    directions: Iterable[tuple[Events, float]], edges: Integers, chromosome: slice, summit: int
) -> float:
    """Return how many times more crowded than average a summit is, in the direction that is less.

    Each direction has its events on the chromosome and its `mean_score`. An event could have lain
    anywhere on the chromosome, so one that misses the summit, but had the chance p to hold it,
    stands for p / (1 - p) that do. A peak's own events thus do not count against it.
    """
    begin, end = edges[chromosome.start], edges[chromosome.stop]
    place = (edges[summit] + edges[summit + 1]) / 2
    ratios = []
    for events, mean in directions:
        others = events.take(~events.holding(summit))
        widths = edges[others.stop] - edges[others.first]
        chance = widths.clip(max=min(place - begin, end - place)) / (end - begin - widths)
        chance = chance.clip(max=SUREST)
        ratios.append((others.weight * chance / (1 - chance)).sum() / mean)
    return float(min(ratios))


def uncrowded(score: int, mean: float, crowding: float) -> int:
    """Return the score that is as surprising at an average place, by its Poisson deviance.

    >>> uncrowded(100, mean=10, crowding=3), uncrowded(100, mean=10, crowding=0.5)
    (56, 100)
    """
    local = mean * crowding
    if crowding <= 1:
        return score
    if score <= local:
        return 0
    scores = np.arange(np.ceil(mean), score + 1)
    deviance = score * np.log(score / local) - score + local
    return round(np.interp(deviance, scores * np.log(scores / mean) - scores + mean, scores))
