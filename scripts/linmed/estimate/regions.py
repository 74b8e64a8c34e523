"""Join neighbouring probes with the same call into regions, and flag the doubtful ones."""

import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.places import Places
from linmed.core.tables import on_probes, row_for_row
from linmed.estimate.carriers import sample_states, single_source
from linmed.estimate.germline import germline_variants


def shared_regions(
    calls: pl.DataFrame, cohort: Cohort | None = None, states: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Return `chrom start end call probes copy_number pi q first stop` for each run of a call.

    `copy_number` and `pi` are medians over the region's probes, `q` is the lowest among them,
    and `first:stop` are rows of `calls`. Given the cohort, regions also get a `flag`,
    for which its `sample_states` are used if they are at hand.
    """
    calls = row_for_row(calls, cohort.probes if cohort else None)
    regions = (
        calls.lazy()
        .with_row_index("row")
        .with_columns(run=pl.col("chrom").rle_id() + pl.col("call").rle_id())
        .set_sorted("run")  # so that the groups are slices, and nothing is copied
        .group_by("run", maintain_order=True)
        .agg(
            pl.col("chrom").first(),
            pl.col("start").min(),
            pl.col("end").max(),
            pl.col("call").first(),
            probes=pl.len().cast(pl.Int64),
            copy_number=pl.col("copy_number").quantile(0.5, "nearest").cast(pl.Int64),
            pi=pl.col("pi").median(),
            q=pl.col("q").min(),
            first=pl.col("row").first().cast(pl.Int64),
            stop=pl.col("row").last().cast(pl.Int64) + 1,
        )
        .filter(pl.col("call") != "neutral")
        .drop("run")
        .collect()
    )
    if cohort is None:
        return regions
    states = sample_states(cohort, calls) if states is None else on_probes(states, cohort)
    flags = {
        "germline": Places.of(germline_variants(cohort)).holds(regions),
        "single probe": (regions["probes"].to_numpy() == 1)
        & (not cohort.samples["segmented"].all()),
        "single source": single_source(regions, cohort, states),
    }
    return regions.with_columns(
        flag=pl.coalesce(
            pl.when(pl.Series(holds)).then(pl.lit(flag)) for flag, holds in flags.items()
        )
    )
