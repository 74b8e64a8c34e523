"""Focal peaks: the places that narrow gains or losses hit more often than chance allows."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM, arm_rows
from linmed.core.intervals import REACH, Integers, probe_edges, with_positions
from linmed.core.settings import DEFAULTS
from linmed.core.states import SIGNS, bridged_segments
from linmed.estimate.arms import arm_pieces
from linmed.estimate.germline import looks_germline
from linmed.estimate.summits import Events, confidence_rows, piles
from linmed.peaks.chance import chance_peaks, ranked_q_values
from linmed.peaks.crowding import crowding, mean_score, uncrowded
from linmed.peaks.exclusion import Exclusion
from linmed.peaks.focal import focal_events
from linmed.peaks.telomeres import ordinary_terminal

HALO = 1 / 8  # of an arm: how far from a peak its carriers' other events may be its fragments
MOST_BY_CHANCE = 20  # a score that chance reaches more often than this is not worth peeling
_PILES = pl.Schema(
    {
        "chrom": CHROM,
        "call": pl.String(),
        "germline": pl.Boolean(),
        "score": pl.Int64(),
        "samples": pl.Int64(),
        "first": pl.Int64(),
        "stop": pl.Int64(),
        "expected": pl.Float64(),
        "members": pl.List(pl.Int64),
    }
)


def focal_peaks(
    cohort: Cohort,
    centromeres: Mapping[str, int] | None = None,
    *,
    fdr: float = DEFAULTS["fdr"],
    exclude: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Return the significant peaks, best first, with those that look germline after the rest.

    `start` and `end` bound the region that should hold a peak's target, and `first:stop` are the
    probes of its summit. `exclude` has the `chrom start end` of places where none is sought.
    """
    edges = probe_edges(cohort.probes)
    exclusion = Exclusion.of(exclude)
    centromeres = cohort.centromeres if centromeres is None else centromeres
    arms = arm_rows(cohort.probes, centromeres)
    events = _events(cohort, centromeres or {}, arms, edges, exclusion)
    halo = HALO * edges[-1] / arms.height
    found = _significant_piles(events, cohort.chromosomes, edges, halo, fdr)
    peaks = exclusion.trim(_with_regions(found, events.filter(terminal=False), cohort))
    peaks = peaks.filter(
        pl.col("summit_start") <= pl.col("end"), pl.col("summit_end") >= pl.col("start")
    ).with_columns(pl.col("summit_start", "summit_end").clip("start", "end"))
    return peaks.select(
        *("chrom", "start", "end", "call", "q", "score", "germline"),
        pl.col("samples").alias("focal_carriers"),
        *("summit_start", "summit_end", "first", "stop"),
    )


def _events(
    cohort: Cohort,
    centromeres: Mapping[str, int],
    arms: pl.DataFrame,
    edges: Integers,
    exclusion: Exclusion,
) -> pl.DataFrame:
    """Return the numbered focal events outside the exclusion, flagged `germline` or `terminal`."""
    pieces = arm_pieces(bridged_segments(cohort, edges), arms, edges)
    events = pl.concat(
        focal_events(pieces, edges, sign).with_columns(call=pl.lit(call))
        for call, sign in SIGNS.items()
    )
    events = with_positions(events, cohort.probes).sort("chrom", maintain_order=True)
    kept = ~exclusion.holds(events)
    terminal, germline = np.zeros_like(kept), np.zeros_like(kept)
    terminal[kept] = ordinary_terminal(events.filter(kept), cohort.chromosomes, edges)
    # Excluded variants still tell what the others look like.
    germline[~terminal] = looks_germline(events.filter(~terminal), edges, centromeres)
    flagged = events.with_columns(germline=germline, terminal=terminal)
    return flagged.filter(kept).with_row_index("event")


def _significant_piles(
    events: pl.DataFrame, chromosomes: Mapping[str, slice], edges: Integers, halo: float, fdr: float
) -> pl.DataFrame:
    """Peel piles off and test them.

    Germline piles are tested among themselves, so that their number buys no room for false
    somatic ones.
    """
    found = [
        pile
        for germline in events["germline"].unique()
        for pile in _family_piles(events, germline, chromosomes, edges, halo)
    ]
    ranked = (
        pl.DataFrame(found, _PILES)
        .filter(pl.col("samples") > 1)
        .sort("germline", "expected", -pl.col("score"), "first", "call")
    )
    families = ranked.partition_by("germline")
    q = [ranked_q_values(family["expected"].to_numpy()) for family in families]
    return ranked.with_columns(q=np.concatenate([[], *q])).filter(pl.col("q") <= fdr)


def _family_piles(
    events: pl.DataFrame,
    germline: bool,
    chromosomes: Mapping[str, slice],
    edges: Integers,
    halo: float,
) -> Iterator[dict[str, object]]:
    """Yield the germline or the somatic piles, each with how many as high chance would give.

    Terminal events make no piles, but stay in the null hypothesis: without them it would expect
    too little in the middle of a chromosome.
    """
    background = events if germline else events.filter(germline=False)
    directions = {call: part for (call,), part in background.group_by("call")}
    means = {call: mean_score(Events.of(part), edges) for call, part in directions.items()}
    # Gains and losses share the error rate, so each has half of it.
    chance = {call: 2 * chance_peaks(Events.of(part), edges) for call, part in directions.items()}
    for part in background.partition_by("chrom"):
        chrom = part["chrom"][0]
        nearby = [(Events.of(part.filter(call=call)), mean) for call, mean in means.items()]
        for (call,), family in part.filter(germline=germline, terminal=False).group_by("call"):
            expected, numbers = chance[call], family["event"].to_numpy()
            lowest = int(np.argmax(expected <= MOST_BY_CHANCE))
            for pile in piles(Events.of(family), edges, lowest, halo):
                crowded = crowding(nearby, edges, chromosomes[chrom], pile.first)
                score = min(uncrowded(pile.score, means[call], crowded), expected.size - 1)
                yield (
                    pile._asdict()
                    | {"chrom": chrom, "call": call, "germline": germline}
                    | {"expected": expected[score], "members": numbers[pile.members].tolist()}
                )


def _with_regions(found: pl.DataFrame, events: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """Add each summit's position, and a confidence region that ignores other peaks' events."""
    claimed = pl.col("event").is_in(found["members"].explode().cast(pl.UInt32).implode())
    groups = events.with_columns(claimed=claimed).partition_by(
        "chrom", "call", "germline", as_dict=True
    )
    rows = []
    for *key, summit, members in found["chrom", "call", "germline", "first", "members"].rows():
        group = groups[tuple(key)]
        counted = ~group["claimed"].to_numpy() | np.isin(group["event"], members)
        rows.append(confidence_rows(Events.of(group).take(counted), summit))
    first, stop = np.array(rows, np.int64).reshape(-1, 2).T

    summits = with_positions(found, cohort.probes)
    return summits.rename({"start": "summit_start", "end": "summit_end"}).hstack(
        _to_flanks(first, stop - 1, cohort)
    )


def _to_flanks(first: Integers, last: Integers, cohort: Cohort) -> pl.DataFrame:
    """Return the `start end` of runs of rows, out to just short of what is ruled out.

    The target may lie in the gap beside a breakpoint, be it between probes or between segments.
    """
    probes = cohort.probes.with_columns(pl.col("end").cum_max().over("chrom"))
    codes, starts, ends = (probes[n].to_physical().to_numpy() for n in ("chrom", "start", "end"))
    # The nearest rows outside on which a segment ends, or begins.
    lasts = np.unique(np.append(cohort.segments["stop"].to_numpy() - 1, -1))
    firsts = np.unique(np.append(cohort.segments["first"], probes.height))
    before = lasts[np.searchsorted(lasts, first) - 1].clip(0)
    after = firsts[np.searchsorted(firsts, last, side="right")].clip(max=probes.height - 1)
    start, end = starts[first], ends[last]
    lowest = np.where(codes[before] == codes[first], ends[before] + 1, start)
    highest = np.where(codes[after] == codes[last], starts[after] - 1, end)
    return pl.DataFrame(
        {"start": lowest.clip(start - 2 * REACH, start), "end": highest.clip(end, end + 2 * REACH)}
    )
