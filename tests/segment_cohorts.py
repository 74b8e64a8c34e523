"""Cohorts with known segments, on chromosomes of evenly spaced probes."""

import numpy as np
import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.core.intervals import with_positions


def even_probes(chromosomes, size, spacing):
    """Row r of a chromosome lies at (r + 1) × spacing."""
    starts = np.tile(np.arange(1, size + 1) * spacing, chromosomes)
    chrom = pl.Series("chrom", np.repeat(CHROMOSOMES[:chromosomes], size), CHROM)
    return pl.DataFrame(
        {"probe": starts.astype(str), "chrom": chrom, "start": starts, "end": starts}
    )


def cohort_of(levels, chromosomes=1, spacing=100_000, noise=None):
    """Every run of equal `levels` is a segment. `noise` is added to the probes alone."""
    levels = np.asarray(levels, np.float32)
    size = levels.shape[1] // chromosomes
    probes = even_probes(chromosomes, size, spacing)
    begins = np.diff(levels, prepend=np.nan) != 0
    begins[:, ::size] = True
    sample, first = np.nonzero(begins)
    stop = np.diff(np.flatnonzero(begins), append=levels.size) + first
    segments = pl.DataFrame({"sample": sample, "chrom": probes["chrom"][first]}).with_columns(
        first=first,
        stop=stop,
        mean=levels[sample, first],
        state=(np.digitize(levels[sample, first], [-1.3, -0.15, 0.15, 0.9]) - 2).astype(np.int8),
        certainty=1.0,
        probes=stop - first,
    )
    samples = pl.DataFrame({"sample": [f"s{row:03d}" for row in range(len(levels))]}).with_columns(
        noise=0.0 if noise is None else float(noise.std()), segmented=noise is None, step=0.5
    )
    samples = samples.with_columns(waviness=0.0, scatter=0.0, gain_above=0.15, loss_below=-0.15)
    segments = with_positions(segments.filter(pl.col("mean").is_not_nan()), probes)
    return Cohort(probes, samples, segments, levels if noise is None else levels + noise)


def intervals(*rows, names=("chrom", "start", "end")):
    types = {"chrom": CHROM, "start": pl.Int64, "end": pl.Int64}
    return pl.DataFrame(rows, {name: types.get(name, pl.String) for name in names}, orient="row")
