"""How many peaks passengers alone would give, by saddlepoint approximation.

Under the null hypothesis each sample's events keep their sizes and distances, but lie anywhere
in the genome. The score of a place is then a compound Poisson sum of the samples' own scores. It
can only rise past a level where one sample's score steps up, which gives the number of peaks.
"""

import numpy as np
import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats, Integers, coverage

LOWEST_LOG = np.log(1e-300)
UNIT = 0.05  # scores are rounded to this
# Every sample is granted one more event, of this weight and length. Without it, any coincidence
# of two rare variants or faulty arrays would be a peak in a cohort that has next to no events.
PRIOR_WEIGHT, PRIOR_LENGTH = 7.5, 500_000
PARTS, AROUND = 100, 10  # of a chromosome; and those on either side that show its fragility
CHROMOSOME_QUANTILE = 1 / 3  # of its parts gives its rate: drivers raise the others
UNEVEN = 0.08  # the relative s.d. of the rate that is left; it matters in thousands of samples


class Background:
    """The passengers of a cohort: what they score in each direction, and where they are denser."""

    def __init__(self, events: pl.DataFrame, cohort: Cohort) -> None:
        edges = cohort.edges
        ends = edges[[0, *(rows.stop for rows in cohort.chromosomes.values())]]
        self._bounds = np.interp(
            np.arange((ends.size - 1) * PARTS + 1) / PARTS, range(ends.size), ends
        )
        self._nulls, self._rates = {}, {}
        for sign in (1, -1):
            own = events.filter(sign=sign)
            left, right, weights = (own[name].to_numpy() for name in ("left", "right", "weight"))
            scores = _mean_scores(left, right, weights, self._bounds)
            self._nulls[sign] = Null(own, cohort.samples.height, edges)
            self._rates[sign] = scores.reshape(-1, PARTS) / self._nulls[sign].mean

    def mean_score(self, sign: int) -> float:
        """Return the score of a usual place."""
        return self._nulls[sign].mean

    def lowest_score(self, sign: int, peaks: float) -> float:
        """Return the score that passengers reach so many times at their mean rate."""
        scores, logs = self._nulls[sign].curve(1)
        return float(scores[np.argmax(logs <= np.log(peaks))])

    def expected_peaks(self, sign: int, score: float, place: float) -> float:
        """Return how many peaks would reach `score` if the genome were like one place in it.

        Its rate is that of its chromosome times that of the same part of the other chromosomes:
        terminal events pile up at every end, and long ones in every middle. A fragile stretch has
        more of both gains and losses, whereas a driver draws only one of them.
        """
        chrom, part = divmod(int(self._bounds.searchsorted(place)) - 1, PARTS)
        null, rates = self._nulls[sign], self._rates[sign]
        # Two average chromosomes steady the median where there are few.
        elsewhere = np.median([1, 1, *np.delete(rates[:, part], chrom)])
        around = slice(max(part - AROUND, 0), part + AROUND + 1)
        fragility = min(each[chrom, around].mean() for each in self._rates.values())
        rate = max(1, fragility, elsewhere * max(1, np.quantile(rates[chrom], CHROMOSOME_QUANTILE)))
        mean, variance = rate * null.mean, rate * null.variance
        score = mean + (score - mean) / np.sqrt(1 + (UNEVEN * mean) ** 2 / variance)
        return float(np.exp(max(np.interp(score, *null.curve(rate)), LOWEST_LOG)))


def _mean_scores(left: Integers, right: Integers, weights: Floats, bounds: Floats) -> Floats:
    """Return the mean weight of the events on a base, from each bound to the next."""
    cuts, ranks = np.unique(np.concatenate([[0], left, right]), return_inverse=True)
    scores = np.bincount(ranks, np.concatenate([[0], weights, -weights])).cumsum()
    area = np.append(0, scores[:-1] * np.diff(cuts)).cumsum()
    return np.diff(np.interp(bounds, cuts, area)) / np.diff(bounds)


class Null:
    """The null distribution of the score of one direction, given its weighted events."""

    def __init__(self, events: pl.DataFrame, samples: int, edges: Integers) -> None:
        rows = np.append(events["first"], events["stop"])
        keys = np.tile(events["sample"].to_numpy(), 2) * edges.size + rows
        order = np.argsort(keys, kind="stable")
        settled = np.diff(keys[order], append=-1) != 0
        weights = np.append(events["weight"], -events["weight"])[order]
        # Each sample's profile ends on 0, which is where the next one begins.
        scores = np.rint(weights.cumsum()[settled] / UNIT).astype(np.int64)
        widths = np.diff(edges[rows[order][settled]], append=0)
        before = np.roll(scores, 1)
        rising = scores > before

        prior = round(PRIOR_WEIGHT / UNIT)
        size = scores.max(initial=prior) + 1
        shares = np.bincount(scores, widths, size) / edges[-1]
        shares[prior] += samples * PRIOR_LENGTH / edges[-1]
        levels = np.arange(size) * UNIT
        rises = coverage(before[rising], scores[rising], size) + samples * (np.arange(size) < prior)

        tilts = np.geomspace(1e-4, 100, 500) / levels[-1]
        tilted = np.exp(np.outer(tilts, levels))
        self.mean, self.variance = float(shares @ levels), float(shares @ levels**2)
        self._scores = tilted @ (shares * levels)
        self._log_chances = (tilted - 1) @ shares - tilts * self._scores
        self._rises = UNIT * tilted @ rises / np.sqrt(2 * np.pi * tilted @ (shares * levels**2))

    def curve(self, rate: float) -> tuple[Floats, Floats]:
        """Return rising scores and the log number of peaks that reach them, at a relative rate."""
        logs = rate * self._log_chances + np.log(np.sqrt(rate) * self._rises)
        # A low level is seldom crossed only because the score is nearly always above it.
        return rate * self._scores, np.maximum.accumulate(logs[::-1])[::-1]
