"""Find samples of one tumour by their private breakpoints, and copies of an array by its noise.

Samples are looked up by what they carry, so that pairs which share nothing rare cost nothing.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import along_genome
from linmed.prepare.signs import correlations

MOST_CARRIERS = 8  # of a private breakpoint, and at most a quarter of the samples
FLANK_BASES, FLANK_PROBES = 500_000, 5  # shorter segments are often inherited, or waves
CENTROMERE_BASES = 5_000_000  # arms break there in any tumour
# Duplicates share so much of their private breakpoints: of those between long segments, or of all.
LONG_SHARE, LONG_CHROMOSOMES = 0.3, 4
ANY_SHARE, ANY_CHROMOSOMES = 0.5, 8
NOISE_PROBES, NOISE_R = 512, 0.9


def noise_sample(row: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the steps between some evenly spaced pairs of neighbouring probes."""
    if row.size <= 2 * NOISE_PROBES:
        return np.zeros(NOISE_PROBES, np.float32)
    step = row.size // NOISE_PROBES
    return row[1::step][:NOISE_PROBES] - row[::step][:NOISE_PROBES]


def closest_samples(
    segments: pl.DataFrame, sizes: pl.DataFrame, noise: NDArray[np.float32]
) -> pl.DataFrame:
    """Return `sample other duplicate` for the samples that share something rare with another.

    `noise` has each sample's `noise_sample`, and `duplicate` gives the evidence if it suffices.
    """
    pairs = pl.concat(
        [_by_noise(noise), _by_breakpoints(segments, sizes, len(noise))], how="vertical_relaxed"
    )
    ranked = pairs.sort(pl.col("duplicate").is_null(), -pl.col("score"), "other")
    return ranked.unique("sample", keep="first").drop("score")


def _by_breakpoints(segments: pl.DataFrame, sizes: pl.DataFrame, samples: int) -> pl.DataFrame:
    breakpoints = _breakpoints(segments, sizes)
    private, shared = _private(breakpoints, min(max(samples // 4, 2), MOST_CARRIERS))
    own = private.group_by("sample").agg(own=pl.len(), own_long=pl.col("long").sum())
    long = pl.col("long") & pl.col("long_right")
    pairs = (
        shared.group_by("sample", "other")
        .agg(
            shared=pl.len(),
            long=long.sum(),
            chroms=pl.col("chrom").n_unique(),
            long_chroms=pl.col("chrom").filter(long).n_unique(),
        )
        .join(own, on="sample")
        .join(own, left_on="other", right_on="sample")
        .with_columns(
            share=pl.col("shared") / (pl.col("own") * pl.col("own_right")).sqrt(),
            long_share=pl.col("long") / (pl.col("own_long") * pl.col("own_long_right")).sqrt(),
        )
    )
    somatic = (pl.col("long_chroms") >= LONG_CHROMOSOMES) & (pl.col("long_share") >= LONG_SHARE)
    most = (pl.col("chroms") >= ANY_CHROMOSOMES) & (pl.col("share") >= ANY_SHARE)
    return pairs.select(
        "sample",
        "other",
        score=pl.col("share") + pl.col("long_share").fill_nan(0),
        duplicate=pl.when(somatic | most).then(pl.format("{} private breakpoints", "shared")),
    )


def _breakpoints(segments: pl.DataFrame, sizes: pl.DataFrame) -> pl.DataFrame:
    """Return `sample chrom key long`, in which the key holds the place and the direction."""
    inside = pl.all_horizontal(pl.col(n) == pl.col(n).shift() for n in ("sample", "chrom"))
    long = (pl.col("end") - pl.col("start") >= FLANK_BASES) & (
        pl.col("probes").fill_null(FLANK_PROBES) >= FLANK_PROBES
    )
    centromere = pl.col("chrom").replace_strict(sizes["chrom"], sizes["centromere"], default=None)
    central = (pl.col("start") - centromere).abs() < CENTROMERE_BASES
    return segments.select(
        "sample",
        "chrom",
        key=2 * pl.Series(along_genome(segments, "start")) + (pl.col("mean").diff() > 0),
        long=long & long.shift(),
        kept=inside & ~central.fill_null(False),
    ).filter("kept")


def _by_noise(noise: NDArray[np.float32]) -> pl.DataFrame:
    """Pair arrays whose noise has the same signs in some band of 16 probes, and check them."""
    probed = np.flatnonzero(np.nan_to_num(noise).any(axis=1))
    own = np.nan_to_num(noise[probed])
    if probed.size > MOST_CARRIERS:  # what is left is not the probes' own bias
        own -= np.median(own, axis=0)
    bands = np.packbits(own > 0, axis=1).view(np.uint16)
    keys = bands + (np.arange(bands.shape[1]) << 16)
    rows = np.repeat(np.arange(probed.size), bands.shape[1])
    _, pairs = _private(pl.DataFrame({"sample": rows, "key": keys.ravel()}), MOST_CARRIERS)
    one, other = pairs["sample", "other"].filter(pairs["sample", "other"].is_duplicated()).unique()
    r = correlations(own[one.to_numpy()], own[other.to_numpy()])
    found = pl.DataFrame({"sample": probed[one], "other": probed[other], "score": 2 + r})
    return found.filter(r >= NOISE_R).with_columns(duplicate=pl.lit("the noise of its probes"))


def _private(carried: pl.DataFrame, most: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows whose `key` at most so many carry, and a row for every two that share one."""
    keys, counts = np.unique(carried["key"].to_numpy(), return_counts=True)
    private = carried.filter(~pl.col("key").is_in(keys[counts > most]))
    shared = private.filter(pl.col("key").is_in(keys[counts > 1]))
    pairs = shared.join(shared.rename({"sample": "other"}), on="key")
    return private, pairs.filter(pl.col("sample") != pl.col("other"))
