"""Chromosome arms: each sample's state on each, and which arms change more often than chance."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import false_discovery_control

from linmed.core.cohort import Cohort
from linmed.core.genome import arm_rows
from linmed.core.settings import DEFAULTS
from linmed.core.states import SIGNS, UNMEASURED, prevailing_states, sample_columns
from linmed.core.tables import on_probes
from linmed.estimate.carriers import sample_states

STUB = 5_000_000  # bases; a few probes beyond a centromere, as on 21p, do not make an arm
ARM_COLUMNS = ["arm", "chrom", "start", "end"]


def arm_states(cohort: Cohort, states: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return `arm chrom start end`, and each sample's state from -2 to 2 on over half of the arm.

    `states` is a result of `sample_states`; by default, the states of the cohort's segments.
    """
    return _states_on(cohort.arms, cohort, states)


def shared_arms(
    cohort: Cohort,
    centromeres: Mapping[str, int] | None = None,
    *,
    states: pl.DataFrame | None = None,
    fdr: float = DEFAULTS["fdr"],
) -> pl.DataFrame:
    """Return the share of samples that gained and lost each arm, most significant first.

    The carriers are those of `arm_states`. The null hypothesis lets every sample alter as many
    arms as it did, but at random. `centromeres` replace the cohort's own.
    """
    arms = cohort.arms if centromeres is None else arm_rows(cohort.probes, centromeres)
    return arm_shares(_states_on(arms, cohort, states), fdr)


def arm_shares(arms: pl.DataFrame, fdr: float) -> pl.DataFrame:
    """Return the table of `shared_arms` for a result of `arm_states`."""
    found = arms.drop(ARM_COLUMNS).to_numpy().astype(float)
    known = ~np.isnan(found)
    measured = known.sum(axis=1)
    counts, p_values = [], []
    for sign in SIGNS.values():
        carries = np.sign(found) == sign
        counts.append(carries.sum(axis=1))
        p_values.append(_at_least(carries.sum(axis=0) / known.sum(axis=0).clip(1))[counts[-1]])
    gain_q, loss_q = false_discovery_control(np.concatenate(p_values).clip(0, 1)).reshape(2, -1)
    q = np.minimum(gain_q, loss_q)
    return (
        arms.select(
            *ARM_COLUMNS,
            call=np.select([q > fdr, gain_q <= loss_q], ["neutral", "gain"], "loss"),
            gain_share=counts[0] / measured.clip(1),
            loss_share=counts[1] / measured.clip(1),
            q=q,
            gain_q=gain_q,
            loss_q=loss_q,
            measured=measured,
        )
        .filter(pl.col("measured") > 0)
        .sort("q", -pl.max_horizontal("gain_share", "loss_share"), "chrom", "start")
    )


def _states_on(arms: pl.DataFrame, cohort: Cohort, states: pl.DataFrame | None) -> pl.DataFrame:
    arms = cohort.without_deserts(arms)
    long = pl.Series(cohort.edges[arms["stop"]] - cohort.edges[arms["first"]] >= STUB)
    arms = arms.filter(long | ~arms["arm"].str.contains("[pq]"))
    found = prevailing_states(
        cohort, sample_states(cohort) if states is None else on_probes(states, cohort), arms
    )
    # Where sex hides the state of X, an amplicon on it must not speak for the whole arm.
    hidden = cohort.segments.filter(pl.col("state").is_null())
    for chrom, samples in hidden.group_by("chrom").agg(pl.col("sample").unique()).rows():
        found[np.ix_((arms["chrom"] == chrom).to_numpy(), samples)] = UNMEASURED
    return sample_columns(arms.select(ARM_COLUMNS), found, cohort)


def _at_least(rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the probability of 0, 1, … or more successes in trials with these success rates."""
    exactly = np.ones(1)
    for rate in rates[rates > 0]:
        exactly = np.convolve(exactly, [1 - rate, rate])
    return exactly[::-1].cumsum()[::-1]
