"""Recognise inherited copy-number variants among focal events.

A variant has the same extent in all who carry it, goes both ways if the reference carries it too,
and shows in normals. Somatic changes at one place come in all sizes. So two or more events of one
extent count as inherited if

    (1 + gains) (1 + losses) (1 + normals)²  >  (1 + other events there) (1 + (length / usual)²)

The usual length is learned from the sure variants, which go both ways or show in normals. With
matched normals the few that are left are tiny, whereas against a common reference they reach
megabases. For the others the last factor is squared: only length tells them from a somatic change
with fixed breaks, such as the TMPRSS2-ERG deletion.
"""

import numpy as np
import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.intervals import Floats, Integers, genome_positions
from linmed.core.places import Places
from linmed.estimate.events import focal_events

USUAL_LENGTH, MEDIANS = 40_000, 4  # bases, or so many times the sure variants' median if more
LONGEST_VARIANT = 6_000_000
SAME_EXTENT = 0.7  # the share of their union that two events hold in common
WIDER = 16  # times as long: an event that still speaks against a variant within it
# Copies. The ends of a fainter event are mostly noise, and amplicons share theirs by chance.
FAINT, AMPLICON = 0.5, 8
# An event that repeats another's very ends counts this much more, unless it has so few probes that
# they span less than this of its length.
REPEAT, RESOLVED = 2, 0.75


def germline_variants(cohort: Cohort) -> pl.DataFrame:
    """Return `chrom start end` of the variants that look inherited, disjoint and in order."""
    return inherited_places(focal_events(cohort, cohort.segments, cohort.arms), cohort).table()


def inherited_places(events: pl.DataFrame, cohort: Cohort) -> Places:
    """Return the `germline_variants` of a cohort whose `focal_events` are at hand."""
    extents = _extents(events, cohort)
    begins, stops = genome_positions(extents)
    counts = extents["gains", "losses", "amplicons", "normals"].to_numpy(order="c").astype(np.int64)
    # Repeats beside a centromere vary on both sides of it, and the gap is no part of their length.
    length = extents["probed"].to_numpy()
    span, usual = np.maximum(stops - begins, length), USUAL_LENGTH
    repeats = REPEAT * (counts[:, :2].T - 1).clip(0) * (stops - begins > RESOLVED * length)
    while True:
        rows = np.flatnonzero(stops - begins < LONGEST_VARIANT)
        # Most fail among events of their own size, which is far quicker to see.
        for widest in (span / SAME_EXTENT, span * float(WIDER)):
            gains, losses, others, normals = _neighbours(begins, stops, counts, rows, widest).T
            gains, losses = (gains, losses) + repeats[:, rows]
            evidence = (1 + gains) * (1 + losses) * (1 + normals) ** 2 / (1 + others)
            sure = gains * losses + normals > 0
            needed = (1 + (length[rows] / usual) ** 2) ** np.where(sure, 1, 2)
            inherited = (gains + losses > 1) & (evidence > needed)
            rows, sure = rows[inherited], rows[inherited & sure]
        if not sure.size or (learned := MEDIANS * np.median(length[sure])) <= usual:
            return Places.of(extents[rows])
        usual = learned


def _extents(events: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """Count the events of tumours and normals at each distinct `chrom start end`, in order."""
    events = events.with_columns(normal=False)
    if not cohort.normals.is_empty():
        normals = focal_events(cohort, cohort.normals, cohort.arms)
        events = pl.concat([events, normals.with_columns(normal=True)], how="vertical_relaxed")
    gain, amplicon = pl.col("sign") > 0, pl.col("high") > AMPLICON
    return (
        events.filter(pl.col("high") - pl.col("low") > FAINT)
        .group_by("chrom", "start", "end")
        .agg(
            pl.min("probed"),
            gains=(gain & ~amplicon).sum(),
            losses=(~gain).sum(),
            amplicons=amplicon.sum(),
            normals=pl.sum("normal"),
        )
        .sort("chrom", "start", "end")
    )


@kernel
def _neighbours(
    begins: Integers, stops: Integers, counts: Integers, rows: Integers, widest: Floats
) -> Integers:
    """Sum the `counts` of each row's extent. Other events on its middle join the amplicons."""
    found = np.zeros((rows.size, 4), np.int64)
    for at, row in enumerate(rows):
        begin, stop = begins[row], stops[row]
        middle = (begin + stop) // 2
        first = np.searchsorted(begins, middle - int(widest[row]))
        for other in range(first, np.searchsorted(begins, middle, "right")):
            if middle < stops[other] and stops[other] - begins[other] <= widest[row]:
                shared = min(stop, stops[other]) - max(begin, begins[other])
                if shared >= SAME_EXTENT * (max(stop, stops[other]) - min(begin, begins[other])):
                    for kind in range(4):
                        found[at, kind] += counts[other, kind]
                else:
                    found[at, 2] += counts[other, 0] + counts[other, 1] + counts[other, 2]
    return found
