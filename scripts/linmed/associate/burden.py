"""How much of each sample's genome is altered."""

import numpy as np
import polars as pl

from linmed.associate.features import state_matrix
from linmed.core.cohort import Cohort
from linmed.core.states import UNMEASURED
from linmed.core.tables import as_polars, on_probes


def sample_burden(cohort: Cohort, states: pl.DataFrame, arm_states: pl.DataFrame) -> pl.DataFrame:
    """Return the table of `burden.tsv`, from `sample_states` and the arms' states.

    Fractions are of the bases at which a sample has a state. A breakpoint is a change of state
    within a chromosome, and an amplification or a deep loss is one run of state 2 or -2.
    """
    runs, edges = on_probes(states, cohort).drop_nulls("state"), cohort.edges
    state, bases = pl.col("state"), pl.col("bases")
    continues = (pl.col("chrom") == pl.col("chrom").shift()) & (
        pl.col("sample") == pl.col("sample").shift()
    )
    changes = state != state.shift()
    begins = (changes | ~continues).fill_null(True)
    totals = (
        runs.with_columns(
            bases=edges[runs["stop"].to_numpy()] - edges[runs["first"].to_numpy()],
            breakpoints=changes & continues,
            amplifications=begins & (state == 2),
            deep_losses=begins & (state == -2),
        )
        .group_by(row=pl.col("sample").cast(pl.UInt32))
        .agg(
            pl.col("breakpoints", "amplifications", "deep_losses").sum().cast(pl.Int64),
            fraction_altered=(bases * (state != 0)).sum() / bases.sum(),
            fraction_gained=(bases * (state > 0)).sum() / bases.sum(),
            fraction_lost=(bases * (state < 0)).sum() / bases.sum(),
        )
    )
    arms = state_matrix(cohort, as_polars(arm_states))
    altered = np.count_nonzero((arms != 0) & (arms != UNMEASURED), axis=0)
    return (
        cohort.samples.select("sample", altered_arms=altered)
        .with_row_index("row")
        .join(totals, on="row", how="left", maintain_order="left")
        .select(
            *("sample", "fraction_altered", "fraction_gained", "fraction_lost"),
            pl.when(pl.col("breakpoints").is_not_null()).then("altered_arms"),
            *("breakpoints", "amplifications", "deep_losses"),
        )
    )
