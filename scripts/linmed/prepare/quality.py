"""Each sample's quality measures, and flags for those that stand out. No flag drops a sample."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.prepare.duplicates import closest_samples
from linmed.prepare.samples import SEXES, Sample
from linmed.prepare.signs import (
    CLEAR_R,
    cohort_agreement,
    correlations,
    landscapes,
    opposed_widely,
    require_one_sign,
)
from linmed.read.sheet import SheetRow

NOISE_FACTOR, WAVINESS_FACTOR, MIN_WAVINESS = 2.0, 3.0, 0.1  # factors of the source's median
EXTRA_MISSING = 0.15  # above the source's median
SHARING_R = 0.25  # the median sample's, in a cohort that shares enough to tell which way is up

FIRST_COLUMNS = (
    *("sample", "probes", "missing", "offset", "noise", "waviness", "x", "y", "sex", "stated_sex"),
    *("closest", "closest_r", "cohort_r", "replicate_r", "arrays", "segmented", "build"),
)
WORKING_COLUMNS = (
    *("reference_sex", "sign_stated", "centred", "skew", "constant", "duplicate"),
    *("sex_code", "mirrored", "direction", "y_removed"),
)


def described(samples: Sequence[Sample], sources: Sequence[str]) -> pl.DataFrame:
    """Return what the files and the sheet say of each sample."""
    rows = [
        (
            sample.name,
            source,
            1 - sum(a.measured for a in sample.arrays) / sum(a.rows for a in sample.arrays),
            len(sample.arrays),
            next((array.build for array in sample.arrays if array.build), None),
            *_sexes(stated := sample.stated),
            stated.sex,
            stated.dye_swap is not None,
            centred := all(array.centred for array in sample.arrays),
            0.0 if centred and stated.offset is None else stated.offset,
        )
        for sample, source in zip(samples, sources, strict=True)
    ]
    schema = {"sample": str, "source": str, "missing": float, "arrays": int, "build": str}
    schema |= {"stated_sex": str, "reference_sex": str, "sex_code": str, "sign_stated": bool}
    schema |= {"centred": bool, "offset": float}
    return pl.DataFrame(rows, schema, orient="row")


def _sexes(row: SheetRow) -> list[str | None]:
    """Return the sample's sex and the reference's. A code, such as 0 or 1, says neither."""
    return [sex if sex in SEXES else None for sex in (row.sex, row.reference_sex)]


def compared(
    samples: pl.DataFrame,
    segments: pl.DataFrame,
    noise: NDArray[np.float32],
    probes: pl.DataFrame,
    sizes: pl.DataFrame,
) -> pl.DataFrame:
    """Add `cohort_r mirrored closest closest_r duplicate`, or refuse mirrored groups."""
    means, chromosomes = landscapes(segments, samples.height, probes)
    r = cohort_agreement(means)
    samples = samples.with_columns(cohort_r=r, mirrored=opposed_widely(means, chromosomes, r))
    require_one_sign(samples, means, chromosomes)
    pairs = closest_samples(segments, sizes, noise)
    one, other = pairs["sample"].to_numpy(), pairs["other"].to_numpy()
    closest = pairs.select(
        "duplicate",
        sample=samples["sample"].gather(one),
        closest=samples["sample"].gather(other),
        closest_r=correlations(means[one], means[other]),
    )
    return samples.join(closest, on="sample", how="left", maintain_order="left")


def flagged(samples: pl.DataFrame) -> pl.DataFrame:
    """Return the published columns of the samples, with `flag`."""
    absent = {"closest": str, "duplicate": str, "closest_r": float}
    absent |= {"cohort_r": float, "mirrored": bool}
    samples = pl.concat([samples, pl.DataFrame(schema=absent)], how="diagonal").fill_nan(None)
    noise = pl.when(~pl.col("segmented")).then("noise")
    limits = samples.with_columns(
        noise_limit=NOISE_FACTOR * noise.median().over("source"),
        waviness_limit=(WAVINESS_FACTOR * pl.median("waviness").over("source")).clip(MIN_WAVINESS),
        missing_limit=pl.median("missing").over("source") + EXTRA_MISSING,
        sharing=pl.col("cohort_r").abs().median() >= SHARING_R,
    )
    flags = ["; ".join(_flags(row)) or None for row in limits.iter_rows(named=True)]
    others = pl.exclude(*FIRST_COLUMNS, *WORKING_COLUMNS)
    return samples.select(*FIRST_COLUMNS, others, flag=pl.Series(flags, dtype=pl.String))


def quality_table(
    used: pl.DataFrame, normals: pl.DataFrame, rest: Sequence[Sample]
) -> pl.DataFrame:
    """Return the table of `qc.tsv`: the samples in use, the normals, and those left out."""
    left_out = pl.DataFrame(
        [(each.name, _sexes(each.stated)[0], each.left_out, 0, 0) for each in rest],
        {"sample": str, "stated_sex": str, "flag": str, "arrays": int, "probes": int},
        orient="row",
    )
    normal = pl.concat_str(pl.lit("normal"), "flag", separator="; ", ignore_nulls=True)
    parts = [used.with_columns(used=True), normals.with_columns(flag=normal), left_out]
    return (
        pl.concat(parts, how="diagonal_relaxed")
        .with_columns(noise=pl.when(~pl.col("segmented")).then("noise"))
        .select(pl.exclude("probed", "used", "flag"), pl.col("used").fill_null(False), "flag")
        .sort("sample")
    )


def _flags(row: dict[str, Any]) -> Iterator[str]:
    for name in ("noise", "waviness", "missing"):
        if (limit := row[f"{name}_limit"]) is not None and (row[name] or 0) > limit:
            yield f"outlier: {name} {row[name]:.2f}, limit {limit:.2f}"
    if row["constant"]:
        yield "constant: every value is the same"
    if row["duplicate"]:
        yield f"likely duplicate of {row['closest']}: it shares {row['duplicate']}"
    if row["sharing"] and row["mirrored"]:
        yield f"likely sign reversal: r {row['cohort_r']:.2f} with the cohort, limit {-CLEAR_R}"
    if (row["replicate_r"] or 0) <= -CLEAR_R:
        yield (
            f"likely sign reversal of a replicate (check dye_swap): r {row['replicate_r']:.2f}, "
            f"limit {-CLEAR_R}"
        )
    if {row["sex"], row["stated_sex"]} == {"female", "male"}:
        levels = (f"{name.upper()} {row[name]:+.2f}" for name in "xy" if row[name] is not None)
        yield f"sex: {row['stated_sex']} in the sheet, but looks {row['sex']} ({', '.join(levels)})"
