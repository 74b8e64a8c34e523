"""The most common level as each sample's offset, and fixed limits for its states."""

import numpy as np
import polars as pl

from linmed.core.states import states_of
from linmed.prepare.centre import common_level


def fit_ploidy(
    samples: pl.DataFrame, segments: pl.DataFrame, arms: pl.DataFrame, normalise: str
) -> pl.DataFrame:
    offsets = np.zeros(samples.height)
    autosomal = pl.col("chrom") < "chrX"
    kept = segments.filter(autosomal | ~autosomal.any().over("sample"))
    weight = pl.col("probes").fill_null(pl.col("end") - pl.col("start") + 1).cast(float)
    levels, weights = kept.select("mean", weight).to_numpy().T
    edges = np.searchsorted(kept["sample"].to_numpy(), np.arange(samples.height + 1))
    for row, noise in enumerate(samples["noise"] if normalise != "none" else ()):
        own = slice(edges[row], edges[row + 1])
        neutral = common_level(levels[own], weights[own], noise)
        offsets[row] = np.average(levels[own][neutral], weights=weights[own][neutral])
    return samples.with_columns(pl.col("offset").fill_null(pl.Series(offsets)), step=0.5)


def segment_states(
    samples: pl.DataFrame, segments: pl.DataFrame, arms: pl.DataFrame
) -> pl.DataFrame:
    return segments.with_columns(state=states_of(segments["mean"].to_numpy()), certainty=1.0)


def ploidy_notes(samples: pl.DataFrame) -> list[str]:
    return []
