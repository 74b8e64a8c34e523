"""Take each sample's profile apart into focal events: what stands out from the arm around it."""

import numpy as np
import polars as pl

from linmed.core.intervals import Integers
from linmed.core.states import ALTERED

# Steps of log2 amplitude. They widen, so that a few huge amplifications cannot outvote a cohort.
LEVELS = (ALTERED, 0.25, 0.35, 0.5, 0.7, 0.9, 1.2, 1.5, 2.0, 2.5)
SHARPEST = 50  # events narrower than this fraction of an arm all weigh the same


def focal_events(pieces: pl.DataFrame, edges: Integers, sign: int) -> pl.DataFrame:
    """Return the gains (`sign` 1) or losses (-1) as `sample chrom first stop level weight`.

    The part of a profile that passes both 0 and its arm's level is cut into horizontal slices,
    so an amplicon on a wider gain gives two events, one upon the other. An event's whole-number
    weight is its height in `LEVELS` times log(1 + arm / width): a narrow event is less likely
    to hold a given gene by chance. `level` is the highest of the `LEVELS` that it reaches.
    """
    # An arm's change that ends a little past the centromere is no event on the other arm.
    baseline = (sign * pl.col("arm_level")).max().over("segment").clip(0)
    amplitude = sign * pl.col("mean") - baseline
    raised = pieces.with_columns(amplitude=amplitude).filter(pl.col("amplitude") >= ALTERED)
    joined = (pl.col("first") == pl.col("stop").shift()) & (
        (pl.col("sample") == pl.col("sample").shift())
        & (pl.col("chrom") == pl.col("chrom").shift())
    )
    begins = ~joined.fill_null(False)
    slices = [
        raised.filter(pl.col("amplitude") >= level)
        .select(
            pl.col("sample", "chrom", "first").filter(begins),
            pl.col("stop").filter(begins.shift(-1, fill_value=True)),
        )
        .with_columns(level=pl.lit(level))
        for level in LEVELS
    ]
    events = (
        pl.concat(slices)
        .group_by("sample", "chrom", "first", "stop")
        .agg(pl.col("level").max(), height=pl.len())
        .sort("first", "stop", "sample")
    )
    arm_width = edges[-1] / max(pieces["arm"].n_unique(), 1)
    sharpness = arm_width / (edges[events["stop"]] - edges[events["first"]])
    weights = events["height"].to_numpy() * np.log1p(sharpness.clip(max=SHARPEST))
    return events.drop("height").with_columns(weight=np.rint(weights).astype(np.int64).clip(1))
