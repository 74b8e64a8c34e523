"""Recognise inherited copy-number variants among focal events.

Tumours break their DNA in different places, however much they agree on the target. An inherited
variant is small and has the same ends in everyone, and against a reference that carries it too,
it shows as a gain in some samples and a loss in others. Such sure variants are found first, and
tell what else to expect: with matched normals there are none, on dense arrays hundreds.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import Integers
from linmed.estimate.summits import Events, piles

# Bases. A variant seen in one direction is TINY, or up to SMALL if sure ones are as long.
TINY, SMALL, LONGEST = 200_000, 1_000_000, 4_000_000
PERICENTRIC = 1_000_000  # bases of repeats on either side of a centromere
SPARSE = 100_000  # bases between an event's ends and the probes beyond, from which ends blur
SIMILAR, COMPARABLE = 3, 10  # times wider: maybe the same variant; still evidence against one
OTHER_DIRECTION = 0.15  # the share of events
AMPLICON_LEVEL, AMPLICON_WIDTH = 1.2, 100_000  # nobody inherits so many copies of so much
FAINT_LEVEL = 0.7  # the ends of events below this log2 ratio are hard to place
COMMON = 0.1  # the share of samples that a sure variant needs; chance makes rarer look-alikes
RIFE = 10  # sure variants


class SameEnds(NamedTuple):
    """The share of carriers whose ends must agree, and to within what share of the span."""

    share: float
    slack: float


IF_SURE = SameEnds(0.5, 0.1)
IF_SUSPECT = SameEnds(0.3, 0.1)  # seen in both directions, or at a centromere
IF_DENSE = SameEnds(0.45, 0.04)
IF_SPARSE = SameEnds(0.7, 0.1)  # different breakpoints look alike, so more must agree
IF_FAINT = SameEnds(0.5, 0.25)  # only where variants are rife


class Candidate(NamedTuple):
    """A pile of small events, described by its usual one.

    `rivals` are all comparable events at its place, `members` those that no other pile took.
    `faint` piles are low, and small in nearly every carrier, whereas a driver's have all sizes.
    """

    members: Integers
    rivals: Integers
    span: int
    both_ways: bool
    pericentric: bool
    amplicon: bool
    sparse: bool
    faint: bool


def looks_germline(
    events: pl.DataFrame, edges: Integers, centromeres: Mapping[str, int]
) -> NDArray[np.bool_]:
    """Tell which focal events look inherited, given gains and losses together."""
    sample, start, end = (events[name].to_numpy() for name in ("sample", "start", "end"))
    germline = np.zeros(events.height, bool)

    def flag(pile: Candidate, needed: SameEnds) -> bool:
        rivals, slack = pile.rivals[~germline[pile.rivals]], needed.slack * pile.span
        left, right = (_agreement(sample[rivals], ends[rivals], slack) for ends in (start, end))
        same_ends = left * right >= needed.share**2
        germline[pile.members] |= same_ends
        return same_ends

    candidates = [
        pile
        for part in events.with_row_index().partition_by("chrom")
        for pile in _candidates(part, edges, centromeres.get(part["chrom"][0]))
    ]
    sure, fewest = [], COMMON * np.unique(sample).size
    for pile in filter(lambda pile: pile.both_ways, candidates):
        if pile.members.size >= fewest and pile.span <= SMALL and flag(pile, IF_SURE):
            sure.append(pile.span)
        else:
            flag(pile, IF_SUSPECT)
    longest = max([TINY, *sure])
    for pile in candidates:
        if pile.both_ways or pile.amplicon:
            continue
        if pile.pericentric:
            flag(pile, IF_SUSPECT)
        elif pile.span <= longest:
            flagged = flag(pile, IF_SPARSE if pile.sparse else IF_DENSE)
            if not flagged and pile.faint and len(sure) >= RIFE:
                flag(pile, IF_FAINT)
    return germline


def _candidates(
    events: pl.DataFrame, edges: Integers, centromere: int | None
) -> Iterator[Candidate]:
    """Yield the piles of one chromosome's small events, with the events' `index` for rows."""
    everyone = Events.of(events)
    index, start, end, level = (
        events[name].to_numpy() for name in ("index", "start", "end", "level")
    )
    gained = (events["call"] == "gain").to_numpy()
    span, width = end - start, edges[everyone.stop] - edges[everyone.first]
    small = np.flatnonzero(span < LONGEST)
    counted = everyone.take(small)._replace(weight=np.ones(small.size, np.int64))
    for pile in piles(counted, edges, lowest=2):
        if pile.samples < 2:
            continue
        members, here = small[pile.members], np.flatnonzero(everyone.holding(pile.first))
        usual = members[np.argsort(width[members], kind="stable")[members.size // 2]]
        similar = members[width[members] <= SIMILAR * width[usual]]
        gains = int(np.count_nonzero(gained[similar]))
        amplified = np.mean(gained[similar] & (level[similar] >= AMPLICON_LEVEL)) >= 1 / 3
        always_small = np.mean(span[here[gained[here] == gained[usual]]] < SMALL) >= 0.9
        yield Candidate(
            members=index[members[width[members] <= COMPARABLE * width[usual]]],
            rivals=index[here[width[here] <= COMPARABLE * width[usual]]],
            span=span[usual],
            both_ways=min(gains, similar.size - gains) >= max(OTHER_DIRECTION * similar.size, 2),
            pericentric=centromere is not None
            and start[usual] - PERICENTRIC < centromere < end[usual] + PERICENTRIC,
            amplicon=amplified and width[usual] > AMPLICON_WIDTH,
            sparse=width[usual] - span[usual] > SPARSE,
            faint=always_small and level[similar].mean() < FAINT_LEVEL,
        )


def _agreement(samples: Integers, positions: Integers, slack: float) -> float:
    """Return the share of the other samples that agree with one at the most popular position."""
    ordered = np.sort(positions)
    neighbours = np.searchsorted(ordered, ordered + slack, "right") - np.arange(ordered.size)
    lowest = ordered[neighbours.argmax()]
    agreeing = samples[(lowest <= positions) & (positions <= lowest + slack)]
    return (np.unique(agreeing).size - 1) / max(np.unique(samples).size - 1, 1)
