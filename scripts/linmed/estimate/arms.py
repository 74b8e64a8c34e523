"""Chromosome arms: each sample's level on each, and which arms change more often than chance."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import false_discovery_control

from linmed.core.cohort import Cohort
from linmed.core.genome import arm_rows
from linmed.core.intervals import Integers, probe_edges
from linmed.core.settings import DEFAULTS
from linmed.core.states import SIGNS, bridged_segments, states_of

STUB = 5_000_000  # bases; a few probes beyond a centromere, as on 21p, do not make an arm


def shared_arms(
    cohort: Cohort, centromeres: Mapping[str, int] | None = None, *, fdr: float = DEFAULTS["fdr"]
) -> pl.DataFrame:
    """Return the share of samples that gained and lost each arm, most significant first.

    A sample carries an arm when over half of it is gained, or lost. The null hypothesis lets
    every sample alter as many arms as it did, but at random. A chromosome that is missing from
    `centromeres` counts as one arm.
    """
    edges = probe_edges(cohort.probes)
    arms = cohort.arms if centromeres is None else arm_rows(cohort.probes, centromeres)
    pieces = arm_pieces(bridged_segments(cohort, edges), arms, edges)
    stubs = arms["arm"].str.contains("[pq]") & pl.Series(
        edges[arms["stop"]] - edges[arms["first"]] < STUB
    )
    levels = pieces.filter(~stubs[pieces["arm"]]).unique(["sample", "arm"], maintain_order=True)
    sample, arm = levels["sample"].to_numpy(), levels["arm"].to_numpy()
    signs = np.sign(states_of(levels["arm_level"].to_numpy()))

    measured = np.bincount(arm, minlength=arms.height)
    arms_measured = np.bincount(sample).clip(1)
    counts, p_values = [], []
    for sign in SIGNS.values():
        counts.append(np.bincount(arm[signs == sign], minlength=arms.height))
        rates = np.bincount(sample, signs == sign) / arms_measured
        p_values.append(_at_least(rates)[counts[-1]])
    gain_q, loss_q = false_discovery_control(np.concatenate(p_values).clip(0, 1)).reshape(2, -1)

    q = pl.min_horizontal("gain_q", "loss_q")
    direction = pl.when(pl.col("gain_q") <= pl.col("loss_q")).then(pl.lit("gain"))
    return (
        arms.with_columns(
            measured=measured,
            gain_share=counts[0] / measured.clip(1),
            loss_share=counts[1] / measured.clip(1),
            gain_q=gain_q,
            loss_q=loss_q,
        )
        .filter(pl.col("measured") > 0)
        .with_columns(
            q=q,
            call=pl.when(q <= fdr)
            .then(direction.otherwise(pl.lit("loss")))
            .otherwise(pl.lit("neutral")),
        )
        .sort("q", -pl.max_horizontal("gain_share", "loss_share"), "first")
        .select(
            *("arm", "chrom", "start", "end", "call", "gain_share", "loss_share"),
            *("q", "gain_q", "loss_q", "measured"),
        )
    )


def arm_pieces(segments: pl.DataFrame, arms: pl.DataFrame, edges: Integers) -> pl.DataFrame:
    """Cut segments at centromeres, and add their `segment`, `arm` and the sample's `arm_level`.

    That level is the one furthest from 0 that over half of the arm reaches.
    """
    bounds = arms.with_row_index().select(
        "chrom",
        arm=pl.col("index").cast(pl.Int64),
        arm_first="first",
        arm_stop="stop",
        half=(edges[arms["stop"]] - edges[arms["first"]]) // 2,
    )
    pieces = (
        segments.with_row_index("segment")
        .join(bounds, on="chrom")
        .with_columns(
            first=pl.max_horizontal("first", "arm_first"),
            stop=pl.min_horizontal("stop", "arm_stop"),
        )
        .filter(pl.col("first") < pl.col("stop"))
    )
    size = pl.col("mean").abs()
    reached = pl.col("width").cum_sum().over("sample", "arm", pl.col("mean") > 0) > pl.col("half")
    level = pl.col("mean").filter(pl.col("reached")).first().over("sample", "arm").fill_null(0)
    return (
        pieces.with_columns(width=edges[pieces["stop"]] - edges[pieces["first"]])
        .sort("sample", "arm", -size, "first")
        .with_columns(reached=reached)
        .select(*segments.columns, "segment", "arm", arm_level=level)
        .sort("sample", "first")
    )


def _at_least(rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the chance of 0, 1, … or more successes in trials with these success rates."""
    chances = np.ones(1)
    for rate in rates:
        chances = np.convolve(chances, [1 - rate, rate])
    return chances[::-1].cumsum()[::-1]
