"""Where a peak's target lies: a posterior over genes, and the region that holds most of it."""

from typing import Any

import numpy as np
import polars as pl
from scipy.special import softmax

from linmed.core.compiled import kernel
from linmed.core.intervals import Floats, Integers

CREDIBLE = 0.95
EVIDENCE = {1: 3.0, -1: 4.0}  # of gains and losses: the log likelihood per root of the score
SELECTED_LENGTH = 3e7  # bases; an event this long that holds a target is as often a passenger
BLUR = 0.01  # of an event's length: its ends point no closer than this
OWN_SHARE = 0.2  # of a peak's own events reach each place that could be its target
INTERGENIC = 3e-4  # the prior of any base, where that of a gene is about its length
PIECES = 100  # the most into which a peak is cut, for a target that is no gene


def located(
    events: pl.DataFrame, weights: Floats, genes: pl.DataFrame, taken: set[str | None]
) -> dict[str, Any] | None:
    """Return the summit, region and target of the peak in which the events have these weights.

    A summit of one sample is no peak, and one that reaches a `taken` target is a part of another.
    """
    own, weights = events.filter(weights > 0), weights[weights > 0]
    reach = [
        np.quantile(own[side], share, weights=weights, method="inverted_cdf")
        for side, share in (("before", OWN_SHARE), ("after", 1 - OWN_SHARE))
    ]
    genes = genes.filter((genes["end"] >= reach[0]) & (genes["start"] <= reach[1]))
    if own["sample"].n_unique() < 2 or not taken.isdisjoint(genes["gene"]):
        return None
    summit = sorted([own["start"].to_numpy().max(), own["end"].to_numpy().min()])
    return _region(events, genes, reach, summit) | {
        "summit_start": summit[0],
        "summit_end": summit[1],
        "first": own["first"].max(),
        "stop": own["stop"].min(),
    }


def _region(
    events: pl.DataFrame, genes: pl.DataFrame, reach: list[int], summit: list[int]
) -> dict[str, Any]:
    """Weigh the genes and the stretches between breakpoints. The region meets the summit."""
    cuts = events["before", "start", "end", "after"].to_numpy() + np.array([0, 0, 1, 1])
    cuts = np.unique(cuts.clip(reach[0], reach[1] + 1))
    cuts = np.unique(np.quantile(cuts, np.linspace(0, 1, PIECES + 1), method="nearest"))
    starts, ends = np.append(genes["start"], cuts[:-1]), np.append(genes["end"], cuts[1:] - 1)
    is_gene = np.arange(starts.size) < genes.height
    priors = np.log(np.append(genes["prior"], INTERGENIC * np.diff(cuts)))
    evidence = EVIDENCE[events["sign"][0]]

    possible = _scores(events, "before", "after", starts, ends)
    odds = priors + evidence * np.sqrt(possible)
    order = np.argsort(np.where(is_gene, 0, np.log(ends - starts + 1)) - odds, kind="stable")
    credible = order[: softmax(odds[order]).cumsum().searchsorted(CREDIBLE) + 1]
    start, end = starts[credible].min(initial=summit[1]), ends[credible].max(initial=summit[0])
    inside = np.flatnonzero(is_gene & (starts <= end) & (ends >= start))
    if not inside.size:
        return {"start": start, "end": end}

    # The region holds all that the gaps between probes allow, but a gene under probes is likelier.
    measured = _scores(events, "start", "end", starts[inside], ends[inside])
    posterior = softmax(priors[inside] + evidence * np.sqrt((possible[inside] + measured) / 2))
    target = inside[posterior.argmax()]
    # It holds the target whole, but need only reach the other genes: not all that is in them.
    return {
        "start": min(*np.where(is_gene, ends, starts)[credible], starts[target], summit[1]),
        "end": max(*np.where(is_gene, starts, ends)[credible], ends[target], summit[0]),
        "target": genes["gene"][int(target)],
        "target_probability": posterior.max(),
    }


def _scores(
    events: pl.DataFrame, left: str, right: str, starts: Integers, ends: Integers
) -> Floats:
    """Return the evidence for each place, if events run from the column `left` to `right`."""
    # A telomere is no breakpoint, so it does not tell that the target is near.
    beyond = (
        events["opens", "closes"].to_numpy(order="c").clip(BLUR)
        * events["length"].to_numpy()[:, None]
    )
    spans, heights = (events[n].to_numpy(writable=True) for n in ((left, right), "height"))
    return _summed(starts, ends, spans, beyond, heights, events["sign"][0] < 0)


@kernel
def _summed(
    starts: Integers, ends: Integers, spans: Integers, beyond: Floats, heights: Floats, loss: bool
) -> Floats:
    """Sum the log odds that each event was selected for a place, against being a passenger.

    A loss hits a gene on any part, so different deletions add up; a gain counts by the share that
    it covers. Selected events stop near their target, on each side independently, so an event
    weighs as if its length were the geometric mean of those that its two ends suggest.
    """
    scores = np.zeros(starts.size)
    for place in range(starts.size):
        start, end = starts[place], ends[place]
        size = end - start + 1
        for event in range(heights.size):
            left, right = start - spans[event, 0], spans[event, 1] - end
            covered = size + min(left, 0) + min(right, 0)
            if covered > 0:
                by_left = size + 2.0 * max(left, 0) + beyond[event, 0]
                by_right = size + 2.0 * max(right, 0) + beyond[event, 1]
                weight = heights[event] * np.log(1 + SELECTED_LENGTH / np.sqrt(by_left * by_right))
                scores[place] += weight if loss else weight * covered / size
    return scores
