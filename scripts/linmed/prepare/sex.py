"""Tell what part of each sample's X and Y is sex, and what part is change."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from linmed.core.intervals import Floats
from linmed.core.words import listing
from linmed.prepare.sex_mixture import (
    DIRECTIONS,
    FEMALE_REFERENCE,
    LEAST_DOSE,
    MALE_REFERENCE,
    MATCHED,
    Levels,
    fit_mixture,
    joint_densities,
)

X_QUANTILES = (0.5, 0.2, 0.8)  # an arm may have changed, so any of these may be X's own level
MIN_Y_PROBES = 3
LEAST_AMPLITUDE, ALONE = 0.05, 5.0  # log2; amplitudes beyond which X has moved all by itself
SURE = 0.9  # probability
NEARLY_ALL = 0.8  # of the samples; tumours do not share a change of all X so widely
Y_ABSENT = -2.0  # log2
UNSHIFTED = {"direction": 0, "x_removed": 0.0, "y_removed": 0.0, "x_unknown": False}


def infer_sexes(samples: pl.DataFrame, segments: pl.DataFrame) -> pl.DataFrame:
    """Return `x y sex direction x_removed y_removed x_unknown` for each sample.

    `samples` has the sheet's sexes and each sample's model, and `segments` are centred. The shifts
    are to be subtracted; that of Y is NaN where Y means nothing. `x_unknown` marks the samples in
    which nothing tells sex from a change of the whole X.
    """
    x = _quantiles(segments.filter(chrom="chrX"), samples.height, X_QUANTILES)
    on_y = segments.filter(chrom="chrY")
    enough = pl.col("probes").fill_null(MIN_Y_PROBES).sum().over("sample") >= MIN_Y_PROBES
    y = _quantiles(on_y.filter(enough), samples.height, (0.5,))[:, 0]
    if not y[(changes_only := samples["centred"].to_numpy())].any():
        y[changes_only] = np.nan  # lists that never name Y may not have measured it
    stated = samples.select(pl.col("stated_sex", "reference_sex") == "female").cast(pl.Float64)
    female, female_reference = stated.to_numpy().T
    amplitude = _amplitudes(segments, samples.height)
    neutral = np.minimum(samples["gain_above"].to_numpy(), -samples["loss_below"].to_numpy())
    rival = (samples["other_offset"] - samples["offset"]).to_numpy()
    on_rival = np.isnan(y) & (np.abs(x[:, 0] - rival) < neutral)
    scale = samples["amplified_above"].to_numpy()
    everyone = Levels(x, y, female, female_reference, amplitude, neutral, scale, on_rival)
    judged = []
    for rows in samples.with_row_index().group_by("source").agg("index")["index"]:
        source = _decoded(everyone.take(rows.to_numpy()), samples["sex_code"][rows])
        judged.append(_judge(source).with_columns(row=rows))
    sexes = pl.concat(judged).sort("row").drop("row").with_columns(x=x[:, 0], y=y)
    return sexes if (segments["chrom"] < "chrX").any() else sexes.with_columns(**UNSHIFTED)


def sex_notes(samples: pl.DataFrame, sexes: pl.DataFrame, centring: bool) -> Iterator[str]:
    """Say in which samples X is shifted, and what became of that."""
    shifted, x_unknown = (
        samples["sample"].filter(sexes[n].cast(bool)) for n in ("direction", "x_unknown")
    )
    if len(shifted):
        outcome = "The shift was removed."
        if not centring:
            outcome = "With --normalise none, this can pass for a shared change."
        yield (
            f"X is shifted, as a reference of the other sex would shift it, in {len(shifted)} of "
            f"{samples.height} samples ({listing(shifted)}). {outcome}"
        )
    if len(x_unknown) and centring:
        stated = samples.filter(sexes["x_unknown"]).drop_nulls(["stated_sex", "reference_sex"])
        cure = "To settle it, give" if len(stated) < len(x_unknown) else "Check their"
        yield (
            f"Nothing tells sex from a change of the whole X in {listing(x_unknown)}, whose X "
            f"has the state NA. {cure} sex and reference_sex in a sample sheet."
        )
    unknown = sexes["y"].is_not_nan() & sexes["sex"].is_null() & samples["stated_sex"].is_null()
    if unknown.any() and sexes["y_removed"].is_nan().all() and centring:
        yield "Y is left out, since nothing shows that any sample has one. Give sex in a sheet."


def _amplitudes(segments: pl.DataFrame, samples: int) -> Floats:
    """Return the root mean square of each sample's autosomes, the scale of its real changes."""
    autosomes = segments.filter(pl.col("chrom") < "chrX")
    sample, bases = autosomes["sample"], autosomes["end"] - autosomes["start"] + 1
    squares = np.bincount(sample, bases * autosomes["mean"].clip(-1, 1) ** 2, samples)
    return np.sqrt(squares / np.bincount(sample, bases, samples).clip(1) + LEAST_AMPLITUDE**2)


def _quantiles(segments: pl.DataFrame, samples: int, shares: tuple[float, ...]) -> Floats:
    """Return samples × shares: the level below which that share of the probes lies, or NaN."""
    bases = pl.col("end") - pl.col("start") + 1
    counted = pl.col("probes").is_not_null().all().over("sample")
    below = pl.col("weight").cum_sum() / pl.col("weight").sum()
    found = (
        segments.with_columns(weight=pl.when(counted).then("probes").otherwise(bases))
        .sort("sample", "mean", "start")
        .group_by("sample")
        .agg(pl.col("mean").filter(below >= share).first().alias(str(share)) for share in shares)
    )
    levels = np.full((samples, len(shares)), np.nan)
    levels[found["sample"].to_numpy()] = found.drop("sample").to_numpy()
    return levels


def _decoded(source: Levels, codes: pl.Series) -> Levels:
    """Read two codes of sex the way in which they show a mismatch, if either does."""
    if codes.drop_nulls().n_unique() != 2 or not np.isnan(source.female).all():
        return source
    first = (codes == codes.min()).cast(float).to_numpy()
    readings = [source._replace(female=female) for female in (first, 1 - first)]
    (_, design, _), best = max(
        ((fit_mixture(each), each) for each in readings), key=lambda fit: fit[0][0]
    )
    return source if design == MATCHED else best


def _judge(source: Levels) -> pl.DataFrame:
    """Fit one source's mixture, and read each sample's sex and shifts from it."""
    x, y, female, female_reference, amplitude, neutral, *_ = source
    _, design, mixture = fit_mixture(source)
    joint = joint_densities(source, design, mixture)[:, 0]
    posterior = joint / joint.sum(axis=(0, 1))
    likeliest, rows = posterior.sum(axis=0).argmax(axis=0), np.arange(y.size)
    direction, (unchanged, changed) = DIRECTIONS[likeliest], posterior[:, likeliest, rows]
    sure = unchanged + changed >= SURE

    # How far X moves differs from array to array, so an unchanged X is centred on itself.
    expected = direction * mixture.dose
    slack = np.where(direction, LEAST_DOSE, mixture.spread)  # before the median is passed over
    distances = np.abs(x - expected[:, None]) + np.outer(slack, np.arange(x.shape[1]) > 0)
    own = x[rows, distances.argmin(axis=1)]
    stated = ~np.isnan(female + female_reference)
    matched = direction == 0  # so that sex explains no part of X's level
    kept = (changed >= SURE) | (stated & (changed > unchanged))
    kept |= matched & sure & ~np.isnan(female)
    for each in DIRECTIONS:
        if (typical := (direction == each) & (unchanged > changed) & ~np.isnan(own)).any():
            expected[direction == each] = np.median(own[typical])
    x_removed = np.nan_to_num(np.where(kept, expected, own)) * direction.any()
    moved = np.abs(own - expected) > neutral
    doubtful = ~kept & ~stated & moved & (matched | (changed > unchanged))
    x_unknown = (~sure | doubtful) & direction.any() & ~np.isnan(own)
    # Without Y or the sheet, a shift looks like a real change, unless nearly every sample has it.
    blind = np.isnan(y) & np.isnan(female)
    nearly_all = np.sum(~matched) > NEARLY_ALL * y.size + 0.5
    alone = np.abs(x).min(axis=1) > np.maximum(source.least_dose, ALONE * amplitude)
    stray = blind & alone & matched & np.isnan(female_reference)
    x_unknown |= stray | (blind & ~matched & ~nearly_all & ~np.isnan(own))
    x_removed[stray] = x[stray, 0]

    usual = {MALE_REFERENCE: 0.0, FEMALE_REFERENCE: 1.0}.get(design, np.nan)
    reference = np.where(np.isnan(female_reference), usual, female_reference)
    inferred = np.where(sure, np.where(direction, direction > 0, reference), np.nan)
    # Where neither DNA has a Y, its probes show background. Only a Y that is there can be lost.
    y_sds = (y - mixture.y_background) / (2 * mixture.spread)
    male = (female == 0) | (inferred == 0) | (np.sum(y_sds < -4) > max(y.size / 20, 1))
    has_y = male & sure & matched & (female != 1) & (inferred != 1)
    absent = Y_ABSENT if design == MATCHED else -mixture.y_dose / 2
    has_y &= (female == 0) | ~(y < absent)
    y_removed = np.where(np.abs(y_sds) < 2, y, mixture.y_background)
    return pl.DataFrame(
        {
            "sex": pl.Series(inferred).replace_strict({1: "female", 0: "male"}, default=None),
            "direction": direction,
            "x_removed": x_removed,
            "y_removed": np.where(has_y, y_removed, np.nan),
            "x_unknown": x_unknown,
        }
    )
