"""Recognise inherited copy-number variants among focal events.

A short event has one of three origins, and is called inherited if that is the likeliest:

| Origin | Other samples' events there | Directions | Prior weight |
|---|---|---|---|
| Somatic | seldom have its ends | any | 1 |
| Somatic, with fixed breaks | mostly have its ends | one | `FIXED_BREAKS` |
| Inherited | mostly have its ends | any, as the reference may carry it | 1, less when long |

What is long is learned from the sure variants, which go both ways or show in normals: with matched
normals the few that are left are tiny, whereas against a common reference they reach megabases.
"""

import numpy as np
import polars as pl
from scipy.special import betaln

from linmed.core.cohort import Cohort
from linmed.core.intervals import Integers, genome_positions
from linmed.core.places import Places
from linmed.estimate.events import Floats, focal_events

LONGEST_VARIANT = 6_000_000  # bases
# The prior halves at this many bases, or at this quantile of the sure variants if that is longer.
LONG_VARIANT, LONG_QUANTILE = 40_000, 0.97
TWO_WAY = 0.01  # a variant is sure if fixed breaks explain its two directions worse than this
FIXED_BREAKS = 0.1
SAME_END = 0.04  # of the length
WIDER = 16  # times as long: an event that still speaks against a variant within it
# Copies. The ends of a fainter event are mostly noise, and amplicons share theirs by chance.
FAINT, AMPLICON = 0.5, 8
# Beta distributions of the share of events with the same ends, and of the share in each direction.
SELDOM, MOSTLY = (1, 10), (2, 2)
ONE_WAY, ANY_WAY = (0.5, 30), (0.5, 0.5)


def germline_variants(cohort: Cohort) -> pl.DataFrame:
    """Return `chrom start end` of the variants that look inherited, disjoint and in order."""
    return inherited_places(focal_events(cohort, cohort.segments, cohort.arms), cohort).table()


def inherited_places(events: pl.DataFrame, cohort: Cohort) -> Places:
    """Return the `germline_variants` of a cohort whose `focal_events` are at hand."""
    events = events.with_columns(normal=False)
    if not cohort.normals.is_empty():
        normals = focal_events(cohort, cohort.normals, cohort.arms)
        events = pl.concat([events, normals.with_columns(normal=True)], how="vertical_relaxed")
    # Repeats beside a centromere vary on both sides of it, and the gap is no part of their length.
    length = pl.when(pl.col("length") < LONGEST_VARIANT).then("probed").otherwise("length")
    events = events.with_columns(length=length.clip(1))
    shared = _with_neighbours(events.filter(pl.col("high") - pl.col("low") > FAINT))
    shared = shared.filter((pl.col("high") < AMPLICON) | (pl.col("length") < LONG_VARIANT))
    return Places.of(shared.filter(_inherited(shared)))


def _inherited(events: pl.DataFrame) -> pl.Series:
    """Compare the three origins. Ends that a normal sample has too are not somatic."""
    length, same, rivals, gains, losses = (
        events["length", "same", "rivals", "gains", "losses"].to_numpy().T
    )
    scattered = _likelihood_ratio(same, (rivals - same).clip(0), SELDOM, MOSTLY)
    rarer, commoner = np.minimum(gains, losses), np.maximum(gains, losses)
    one_way = _likelihood_ratio(rarer, commoner, ONE_WAY, ANY_WAY) / 2
    somatic = np.where(events["in_normals"], 0, scattered + FIXED_BREAKS * one_way)
    long = LONG_VARIANT
    while True:
        inherited = 1 / (1 + (length / long) ** 2) > somatic
        sure = inherited & ((one_way < TWO_WAY) | events["in_normals"].to_numpy())
        learned = np.quantile(length[sure], LONG_QUANTILE) if sure.any() else 0
        if learned <= long:
            return pl.Series(inherited)
        long = learned


def _likelihood_ratio(
    yes: Integers, no: Integers, beta: tuple[float, float], other: tuple[float, float]
) -> Floats:
    """Return how much likelier two counts are under one beta-binomial than under another."""
    logs = [betaln(yes + a, no + b) - betaln(a, b) for a, b in (beta, other)]
    return np.exp(logs[0] - logs[1])


def _with_neighbours(events: pl.DataFrame) -> pl.DataFrame:
    """Return the short events whose ends another has too, with counts of what lies there.

    `same` others have both ends, and `rivals` hold the middle without being much wider. Of about
    the same length there are `gains` and `losses`. Events are compared by octaves of length.
    """
    begins, stops = genome_positions(events)
    length, gained, normal = (events[name].to_numpy() for name in ("length", "sign", "normal"))
    octave = np.log2(length).astype(np.int64)
    counts = np.zeros((5, events.height), np.int64)
    for own in np.unique(octave[length < LONGEST_VARIANT]):
        rows = np.flatnonzero((octave == own) & (length < LONGEST_VARIANT))
        rows = rows[np.argsort(begins[rows])]  # searches are much faster in order
        slack, middles = (SAME_END * length[rows]).astype(np.int64), (begins + stops)[rows] // 2
        alike = np.abs(octave - own) <= 1
        for count, among in zip(counts[:2], (alike, alike & normal), strict=True):
            count[rows] = np.minimum(
                *(_within(ends[among], ends[rows], slack) for ends in (begins, stops))
            )
        kinds = octave <= own + np.log2(WIDER), alike & (gained > 0), alike & (gained < 0)
        for count, among in zip(counts[2:], kinds, strict=True):
            begun, ended = (
                np.sort(e[among]).searchsorted(middles, "right") for e in (begins, stops)
            )
            count[rows] = begun - ended
    same, normals, rivals, gains, losses = counts
    return events.with_columns(
        same=same - 1, in_normals=normals > 0, rivals=rivals - 1, gains=gains, losses=losses
    ).filter(pl.col("same") > 0)


def _within(positions: Integers, centres: Integers, slack: Integers) -> Integers:
    ordered = np.sort(positions)
    return ordered.searchsorted(centres + slack, "right") - ordered.searchsorted(centres - slack)
