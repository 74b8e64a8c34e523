"""Where a peak's target lies: a posterior over genes, and the region that holds most of it."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import softmax

from linmed.core.intervals import Integers
from linmed.estimate.events import Floats
from linmed.peaks.priors import INTERGENIC, USUAL_GENE
from linmed.peaks.spans import Spans

CREDIBLE = 0.95
# Scores overstate the evidence. They act as log likelihoods when divided by this, by the root of
# the best score, and by the fourth root of the events' length in Mb: broad ones hold more targets.
TEMPERATURE = {1: 0.5, -1: 0.33}
OWN_SHARE = 0.3  # of the peak's own events must reach a place, or it belongs to another peak
PARTIAL_GAIN = 0.25  # what a gain counts for touching a gene; the rest goes by the share covered
IN_GAP = 0.7  # the chance that an event reaches a gene in the gap beside its last probe
# Amplicons shrink until they meet their target: an end within so many bases of a gene adds this.
CLOSE, CLOSE_END = 30_000, 0.4
# More passengers hit a long gene. Its losses are divided by this power of how many more.
LONG_HIT = 0.2


class Region(NamedTuple):
    """A credible region, and its likeliest gene with that gene's posterior probability."""

    start: int
    end: int
    target: str | None
    target_probability: float | None


class Targets:
    """The places that the events of one chromosome and direction could be aimed at.

    These are the genes, and the stretches between breakpoints. A loss hits a gene on any part, so
    different deletions add up. A gain counts mostly by the share of the gene that it covers.
    """

    def __init__(self, events: pl.DataFrame, genes: pl.DataFrame) -> None:
        self._sign, self._genes = events["sign"][0], genes
        self._possible = Spans(events["before"].to_numpy(), events["after"].to_numpy() + 1)
        self._measured = Spans(events["start"].to_numpy(), events["end"].to_numpy() + 1)
        self._log_megabases = np.log(events["length"].to_numpy() / 1e6)
        cuts = self._possible.cuts
        self._begins = np.append(genes["start"], cuts[:-1])
        self._stops = np.append(genes["end"] + 1, cuts[1:])
        self._taken: list[int] = []
        self._gene_lengths = np.append(genes["end"] - genes["start"], np.zeros(cuts.size - 1))
        self._priors = np.append(genes["prior"], np.full(cuts.size - 1, INTERGENIC))
        self._sizes = np.append(np.ones(genes.height), np.diff(cuts) / USUAL_GENE)

    def region(self, weights: Floats, own: Floats, low: int, high: int) -> Region | None:
        """Return the credible region of the peak with the summit `low` to `high`, and its target.

        `weights` are those of the events that count, and `own` those of the peak's own. If they
        reach the target of an earlier call, the summit is another part of that peak, and has none.
        """
        scores = self._scores(weights)
        reached = self._scores(own) >= OWN_SHARE * own.sum()
        if reached[self._taken].any():
            return None
        megabases = np.exp(np.average(self._log_megabases, weights=own))
        temperature = TEMPERATURE[self._sign] * np.sqrt(scores[reached].max()) * megabases**0.25
        odds = scores / temperature
        if self._sign < 0:
            odds /= (1 + self._gene_lengths / (1e6 * megabases)) ** LONG_HIT
        odds += self._priors
        places = np.flatnonzero(reached)
        places = places[np.argsort(-odds[places], kind="stable")]
        mass = (np.exp(odds[places] - odds[places[0]]) * self._sizes[places]).cumsum()
        lowest = odds[places[mass.searchsorted(CREDIBLE * mass[-1])]]
        credible = places[odds[places] >= lowest - 1e-9]  # ties too
        start = min(self._begins[credible].min(), high)
        end = max(self._stops[credible].max() - 1, low)

        inside = np.flatnonzero(((self._begins <= end) & (self._stops > start))[: len(self._genes)])
        if not inside.size:
            return Region(start, end, None, None)
        # The region holds all that the gaps allow, but a gene under the probes is likelier.
        extra = (IN_GAP - 1) * (scores[inside] - self._gene_scores(self._measured, weights)[inside])
        if self._sign > 0:
            extra += CLOSE_END * self._ending_beside(weights, inside)
        posterior = softmax(odds[inside] + extra / temperature)
        target = int(inside[posterior.argmax()])
        self._taken.append(target)
        # It holds the target whole, but need only reach the other genes: not all that is in them.
        places = np.append(credible, target)
        others = (places < len(self._genes)) & (places != target)
        begins, ends = self._begins[places], self._stops[places] - 1
        start = np.where(others, ends, begins).min(initial=high)
        end = np.where(others, begins, ends).max(initial=low)
        return Region(start, end, self._genes["gene"][target], posterior.max())

    def _ending_beside(self, weights: Floats, genes: Integers) -> Floats:
        """Return the weight of the events that are known to stop just outside each gene."""
        begins, stops = self._begins[genes], self._stops[genes]
        measured, possible = self._measured, self._possible
        left = measured.begun(weights, begins) - possible.begun(weights, begins - CLOSE)
        right = possible.ended(weights, stops + CLOSE) - measured.ended(weights, stops - 1)
        return left.clip(0) + right.clip(0)

    def _scores(self, weights: Floats) -> Floats:
        spans = self._possible
        return np.append(self._gene_scores(spans, weights), spans.profile(weights)[:-1])

    def _gene_scores(self, spans: Spans, weights: Floats) -> Floats:
        places = self._begins[: len(self._genes)], self._stops[: len(self._genes)]
        touching = spans.touching(weights, *places)
        if self._sign < 0:
            return touching
        return PARTIAL_GAIN * touching + (1 - PARTIAL_GAIN) * spans.mean(weights, *places)
