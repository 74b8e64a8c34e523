"""The model of a sample: the step of one copy, and each segment's state."""

import polars as pl

from linmed.core.states import states_of


def fit_ploidy(
    samples: pl.DataFrame, segments: pl.DataFrame, arms: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Add each sample's `step`, and each segment's `state` and `certainty`."""
    state = states_of(segments["mean"].to_numpy())
    return samples.with_columns(step=0.5), segments.with_columns(state=state, certainty=1.0)
