"""Take each sample's profile apart into focal events: what stands out from the arm around it."""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.intervals import CHROMOSOME_SPAN, REACH, Floats, Integers, genome_positions

USUAL_STEP = 0.25  # log ratios are scaled to make it the cohort's, whatever their base
SPARSE = 2  # times the mean distance between a sample's probes
ARM_END = 0.1  # of an arm; a change that comes this close to both ends is one of the whole arm
_SAMPLES_AT_ONCE = 500


def focal_events(cohort: Cohort, segments: pl.DataFrame, arms: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each event, with its `sample chrom sign first stop` and the columns below.

    What passes the level of its arm is cut into horizontal slices, so an amplicon on a wider gain
    is two events, one upon the other. A slice lies between `low` and `high` copies beyond the arm.
    It is measured from `start` to `end`, and may reach into the gaps beside it, from `before` to
    `after`; `length` takes half of them. `probed` is cut to about what its probes would span if
    evenly spread, which is far less across a centromere. `single` events rest on one probe, and
    one that `opens` or `closes` its chromosome reaches the first or last.
    """
    segments = segments.filter(pl.col("mean").is_not_nan(), pl.col("first") < pl.col("stop"))
    firsts = np.flatnonzero(np.diff(segments["sample"].to_numpy() // _SAMPLES_AT_ONCE)) + 1
    blocks = pairwise([0, *firsts.tolist(), segments.height])
    events = pl.concat(_events(cohort, segments[first:stop], arms) for first, stop in blocks)
    ends = dict(arms["chrom", "end"].rows())
    for row in cohort.sizes.iter_rows(named=True):
        ends[row["chrom"]] = max(row["length"], ends.get(row["chrom"], 0))
    last = pl.col("chrom").replace_strict(ends, return_dtype=pl.Int64)
    return events.with_columns(pl.col("before", "after").clip(1, last))


def _events(cohort: Cohort, segments: pl.DataFrame, arms: pl.DataFrame) -> pl.DataFrame:
    sample, mean = segments["sample"].to_numpy(), segments["mean"].cast(pl.Float64).to_numpy()
    altered = (segments["state"].fill_null(0) != 0).to_numpy()
    # One step for all: a sample's own is less sure, and a faint sample should count less.
    scale = np.log1p(USUAL_STEP) / np.log1p(np.median(cohort.samples["step"].to_numpy()))
    copies = np.where(altered, (np.exp2(scale * mean) - 1) / USUAL_STEP, 0)
    begins, stops = genome_positions(segments)
    opens = (np.diff(sample, prepend=-1) != 0) | (
        np.diff(begins // CHROMOSOME_SPAN, prepend=-1) != 0
    )
    closes = np.roll(opens, -1)
    gap = np.where(opens, 0, begins - np.roll(stops, 1)).clip(0, 2 * REACH)
    probes = np.append(0, segments["probes"].fill_null(2).to_numpy().cumsum())
    bases = np.bincount(sample, stops - begins + gap)
    spacing = bases / np.bincount(sample, np.diff(probes)).clip(1)

    events, edges = [], cohort.edges
    for sign, level in zip((1, -1), _arm_levels(segments, copies, arms, edges), strict=True):
        left, right, low, high = _slices((sign * copies - level).clip(0), opens)
        before, after = gap[left], np.roll(gap, -1)[right]
        length = stops[right] - begins[left] + (before + after) // 2
        counts = probes[right + 1] - probes[left]
        events.append(
            segments["sample", "chrom", "first", "start"][left]
            .hstack(segments["stop", "end"][right])
            .with_columns(
                sign=pl.lit(sign, pl.Int8),
                # Beyond a chromosome's last probe, nothing rules a place out.
                before=pl.col("start") - np.where(opens[left], 2 * REACH, before),
                after=pl.col("end") + np.where(closes[right], 2 * REACH, after),
                opens=opens[left],
                closes=closes[right],
                length=length,
                probed=np.minimum(length, SPARSE * counts * spacing[sample[left]]).astype(np.int64),
                low=low,
                high=high,
                single=counts == 1,
            )
        )
    return pl.concat(events)


def _arm_levels(
    segments: pl.DataFrame, copies: Floats, arms: pl.DataFrame, edges: Integers
) -> Floats:
    """Return the copies that each segment's arm gained as a whole, and those that it lost.

    Half of the arm must reach that level, and so must some place near either end. A segment that
    crosses the centromere has the higher of two levels, so that its overhang is no event.
    """
    begins, stops = edges[segments["first"]], edges[segments["stop"]]
    bounds = edges[np.append(arms["first"], arms["stop"][-1])]
    first_arm, last_arm = (bounds.searchsorted(ends, "right") - 1 for ends in (begins, stops - 1))
    count = last_arm - first_arm + 1
    segment = np.repeat(np.arange(count.size), count)
    arm = first_arm[segment] + (np.diff(segment, prepend=-1) == 0)
    new = np.diff(segments["sample"].to_numpy()[segment] * arms.height + arm, prepend=-1) != 0
    group, starts = new.cumsum() - 1, np.flatnonzero(new)

    widths = stops[segment].clip(max=bounds[arm + 1]) - begins[segment].clip(bounds[arm])
    total, passed = np.add.reduceat(widths, starts), widths.cumsum() - widths
    within = passed - passed[starts][group]
    near_ends = within < ARM_END * total[group], within + widths > (1 - ARM_END) * total[group]
    order = np.argsort(group + np.arctan(copies[segment]) / 4, kind="stable")  # lexsort is slow
    median = copies[segment][order[widths[order].cumsum().searchsorted(passed[starts] + total / 2)]]

    levels = np.empty((2, copies.size))
    for row, sign in zip(levels, (1, -1), strict=True):
        ends = (np.maximum.reduceat(sign * copies[segment] * near, starts) for near in near_ends)
        level = np.minimum(sign * median, np.minimum(*ends)).clip(0)
        row[:] = np.maximum.reduceat(level[group], count.cumsum() - count)
    return levels


@kernel
def _slices(heights: Floats, opens: NDArray[np.bool_]) -> tuple[Integers, Integers, Floats, Floats]:
    """Return the first and last segment and the two levels of each horizontal slice above 0."""
    size = heights.size
    left, right = np.empty(size, np.int64), np.empty(size, np.int64)
    low, high = np.empty(size), np.empty(size)
    found = 0
    rising = [(0, 0.0)]  # where each level that has not yet fallen began
    for segment in range(size):
        if heights[segment] > rising[-1][1]:
            rising.append((segment, heights[segment]))
        following = 0.0 if segment + 1 == size or opens[segment + 1] else heights[segment + 1]
        while rising[-1][1] > following:
            began, level = rising.pop()
            if following > rising[-1][1]:
                rising.append((began, following))
            left[found], right[found] = began, segment
            low[found], high[found] = rising[-1][1], level
            found += 1
    return left[:found], right[:found], low[:found], high[:found]
