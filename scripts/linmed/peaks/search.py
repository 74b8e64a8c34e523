"""Focal peaks: the places that narrow gains or losses hit more often than passengers would."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM, arm_rows
from linmed.core.intervals import Floats
from linmed.core.places import Places
from linmed.core.settings import DEFAULTS
from linmed.core.tables import as_polars
from linmed.estimate.events import focal_events
from linmed.estimate.germline import inherited_places
from linmed.peaks.carriers import with_focal_carriers
from linmed.peaks.gene_priors import with_priors
from linmed.peaks.null import Background
from linmed.peaks.targets import located

LENGTH_SCALE = 3e8  # bases; below it, each halving of an event's length adds the same weight
TINY = 40_000  # bases; an event this short is as likely a rare variant or an artefact as not
# Copies beyond which further ones count less. Many carriers make a peak; high ones place it.
FINDING, PLACING = 1.0, 4.0
FRAGMENTS = 5_000_000  # bases from a peak within which its carriers' other events fade
MOST_BY_CHANCE = 10  # a score that passengers reach more often than this is no candidate
SELDOM_BY_CHANCE = 0.05  # a summit that they reach less often than this has a driver's events
_CANDIDATES = pl.Schema(
    {"chrom": CHROM, "call": pl.String(), "germline": pl.Boolean(), "single": pl.Boolean()}
    | dict.fromkeys(["start", "end", "summit_start", "summit_end", "first", "stop"], pl.Int64())
    | dict.fromkeys(["score", "expected", "target_probability"], pl.Float64())
    | {"target": pl.String()}
)


def focal_peaks(
    cohort: Cohort,
    centromeres: Mapping[str, int] | None = None,
    *,
    fdr: float = DEFAULTS["fdr"],
    exclude: Any = None,
) -> pl.DataFrame:
    """Return the significant peaks, best first, with the flagged ones after the rest.

    `start` and `end` bound the region that should hold a peak's `target`, and `first:stop` are the
    probes of its summit. `exclude` has the `chrom start end` of places where none is sought.
    `centromeres` replace the cohort's own. With `fdr=1`, every candidate is returned.
    """
    arms = cohort.arms if centromeres is None else arm_rows(cohort.probes, centromeres)
    exclusion = Places.of(None if exclude is None else as_polars(exclude))
    events = focal_events(cohort, cohort.segments, arms)
    germline, edges = inherited_places(events, cohort).holds(events), cohort.edges
    events = events.with_columns(
        left=edges[events["first"]],
        right=edges[events["stop"]],
        germline=germline,
        # A narrow event is less likely to hold a given gene by chance, and so says more.
        weight=_height(FINDING) * (LENGTH_SCALE / pl.col("length")).log1p(),
        height=_height(PLACING),
    ).filter(~exclusion.holds(events))

    genes = with_priors(cohort.genes.filter(~exclusion.holds(cohort.genes)))
    found = pl.DataFrame(list(_candidates(events, genes, cohort)), _CANDIDATES)
    # Germline peaks are tested among themselves: their number buys no room for false somatic ones.
    q = (pl.col("expected") / (pl.row_index() + 1)).cum_min(reverse=True).clip(0, 1)
    ranked = found.sort("expected", -pl.col("score"), "first", "call")
    peaks = exclusion.trim(ranked.with_columns(q=q.over("germline")).filter(pl.col("q") <= fdr))
    peaks = peaks.filter(
        pl.col("summit_start") <= pl.col("end"), pl.col("summit_end") >= pl.col("start")
    ).with_columns(pl.col("summit_start", "summit_end").clip("start", "end"))
    return (
        with_focal_carriers(peaks, events, cohort)
        .sort("germline", pl.col("flag").is_not_null(), maintain_order=True)
        .select(
            *("chrom", "start", "end", "call", "q", "score", "germline", "focal_carriers"),
            *("summit_start", "summit_end", "target", "target_probability", "flag"),
            *("focal_samples", "first", "stop"),
        )
    )


def _height(copies: float) -> pl.Expr:
    """An event's thickness on a log scale, on which the first copy is 1."""
    height = ((copies + pl.col("high")) / (copies + pl.col("low"))).log() / np.log1p(1 / copies)
    return height * pl.col("length") / (pl.col("length") + TINY)


def _candidates(
    events: pl.DataFrame, genes: pl.DataFrame, cohort: Cohort
) -> Iterator[dict[str, Any]]:
    """Yield each summit of two or more samples, with its region and its like among passengers."""
    background = _background(events.filter(germline=False), cohort)
    families = events.partition_by("chrom", "sign", "germline", as_dict=True)
    for (chrom, sign, germline), family in families.items():
        lowest = background.lowest_score(sign, MOST_BY_CHANCE)
        on_chrom = genes.filter(chrom=chrom)
        targets: set[str | None] = set()
        for own, place in _peel(family, lowest):
            if not (peak := located(family, own, on_chrom, targets)):
                continue
            targets.add(peak.get("target"))
            single = own @ family["single"].to_numpy()
            yield peak | {
                "chrom": chrom,
                "call": "gain" if sign > 0 else "loss",
                "germline": germline,
                "score": own.sum(),
                # Gains and losses each have half of the error rate.
                "expected": 2 * background.expected_peaks(sign, own.sum(), place),
                "single": own.sum() - single < min(single, lowest),
            }


def _background(events: pl.DataFrame, cohort: Cohort) -> Background:
    """Fit the null again without clear drivers, lest one strong amplicon raise the bar for all.

    A summit has its share of passengers too, and these are taken to be its longest events.
    """
    background, kept = Background(events, cohort), [events.clear()]
    for (_, sign), family in events.partition_by("chrom", "sign", as_dict=True).items():
        order, driven = np.argsort(-family["length"].to_numpy()), np.zeros(family.height, bool)
        for own, place in _peel(family, background.lowest_score(sign, SELDOM_BY_CHANCE)):
            if background.expected_peaks(sign, own.sum(), place) <= SELDOM_BY_CHANCE:
                past_chance = own[order].cumsum() > background.mean_score(sign)
                driven[order] |= (own[order] > 0) & past_chance
        kept.append(family.filter(~driven))
    passengers = pl.concat(kept)
    return Background(passengers, cohort) if len(passengers) < len(events) else background


def _peel(events: pl.DataFrame, lowest: float) -> Iterator[tuple[Floats, float]]:
    """Yield each event's weight in the highest summit and its place, remove them, and go on.

    That leaves no shoulders, so the next summit rests on other evidence. Amplicons and deletions
    often shatter, so the same samples' other events fade as they come near.
    """
    left, right, sample, whole = (
        events[name].to_numpy() for name in ("left", "right", "sample", "weight")
    )
    ends, weights = np.append(right, left), whole.copy()
    order = np.argsort(ends, kind="stable")
    while True:
        low = ends[order[np.append(-weights, weights)[order].cumsum().argmax()]]
        own = weights * (left <= low) * (low < right)
        if own.sum() <= lowest:
            return
        high = right[own > 0].min()
        yield own, (low + high) / 2
        distance = np.maximum(left - high, low - right).clip(0)
        fading = np.isin(sample, sample[own > 0])
        weights[fading] = np.minimum(weights, whole * distance / FRAGMENTS)[fading]
