"""Tell what part of each sample's X and Y is sex, and what part is change.

A female against a male reference has X up and Y down; the reverse has X down and Y up. A
`direction` is that of X: 1, -1, or 0 where sample and reference match. The levels of X and Y in
each source are fitted as a mixture: a sample lies at its direction times the source's dose, or
away from there by a real change. Sex makes tight groups, and real changes do not.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from linmed.core.words import listing

Floats = NDArray[np.float64]

DIRECTIONS = np.array([-1, 0, 1])
X_QUANTILES = (0.5, 0.2, 0.8)  # an arm may have changed, so any of these may be X's own level
MIN_Y_PROBES = 3
DOSE_SPREAD, Y_SPREAD = 0.15, 0.35  # s.d. of a sex shift from array to array, as shares of it
CHANGE_SPREAD = 0.6  # the same for real changes, which vary with purity and ploidy
LEAST_DOSE = 0.3  # log2; with Y to confirm it, half of this will do
LEAST_AMPLITUDE, ALONE = 0.05, 5.0  # log2; amplitudes beyond which X has moved all by itself
SHEET_ERRORS = 0.02  # share of the stated sexes that are wrong, if Y is there to show it
STRONG = 3.0  # log likelihood ratio
SURE = 0.9  # probability
NEARLY_ALL = 0.8  # of the samples; tumours do not share a change of all X so widely
Y_BACKGROUND, Y_DEEPEST_LOSS, Y_ABSENT = 0.3, -1.2, -2.0  # log2
FITTED_SAMPLES = 300  # of a source, evenly spaced
# The shares of the females and of the males whose reference is of the other sex.
MATCHED, MALE_REFERENCE, FEMALE_REFERENCE = (0.0, 0.0), (1.0, 0.0), (0.0, 1.0)
MISMATCHED = (MALE_REFERENCE, FEMALE_REFERENCE, (1.0, 1.0), (0.5, 0.5))
UNSHIFTED = {"direction": 0, "x_removed": 0.0, "y_removed": 0.0, "x_unknown": False}


class _Mixture(NamedTuple):
    """The parameters of one source. Levels are log2 ratios, and the rest are shares."""

    females: Any = 0.5
    dose: Any = 0.6  # by how much sex shifts X
    y_dose: Any = 2.0  # by how much sex, or its loss, shifts Y
    y_background: Any = 0.0
    spread: Any = 0.06  # of an unchanged X
    change: Any = 2.0  # the typical size of a real change of X, in amplitudes
    lost: Any = 0.1
    gained: Any = 0.1
    y_lost: Any = 0.1


class _Source(NamedTuple):
    """Each sample's three levels of X, its Y, 1, 0 or NaN for a female, and its amplitude.

    Within `neutral` of its baseline, a sample has neither a gain nor a loss.
    """

    x: Floats
    y: Floats
    female: Floats
    female_reference: Floats
    amplitude: Floats
    neutral: Floats

    @property
    def least_dose(self) -> float:
        """The faintest shift of X that can be sex. It is smaller on log10 and compressed arrays."""
        return min(LEAST_DOSE, 2 * float(np.median(self.neutral)))

    def take(self, rows: ArrayLike) -> "_Source":
        return self._replace(**{name: each[rows] for name, each in self._asdict().items()})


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
    stated = samples.select(pl.col("stated_sex", "reference_sex") == "female").cast(pl.Float64)
    female, female_reference = stated.to_numpy().T
    amplitude = _amplitudes(segments, samples.height)
    neutral = np.minimum(samples["gain_above"].to_numpy(), -samples["loss_below"].to_numpy())
    everyone = _Source(x, y, female, female_reference, amplitude, neutral)
    judged = []
    for rows in samples.with_row_index().group_by("source").agg("index")["index"]:
        source = _decoded(everyone.take(rows.to_numpy()), samples["sex_code"][rows])
        judged.append(_judge(source).with_columns(row=rows))
    sexes = pl.concat(judged).sort("row").drop("row").with_columns(x=x[:, 0], y=y)
    as_given = samples["centred"] | segments.filter(pl.col("chrom") < "chrX").is_empty()
    return sexes.with_columns(
        pl.when(as_given).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in UNSHIFTED.items()
    )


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
        yield (
            f"Nothing tells sex from a change of the whole X in {listing(x_unknown)}, whose X "
            "has the state NA. To settle it, give sex and reference_sex in a sample sheet."
        )
    on_y = sexes.filter(pl.col("y").is_not_nan() & pl.col("sex").is_null())["y_removed"]
    if len(on_y) == samples["stated_sex"].null_count() > 0 and on_y.is_nan().all() and centring:
        yield "Y is left out, since nothing shows that any sample has one. Give sex in a sheet."


def _amplitudes(segments: pl.DataFrame, samples: int) -> Floats:
    """Return the root mean square of each sample's autosomes, the scale of its real changes."""
    autosomes = segments.filter(pl.col("chrom") < "chrX")
    sample, bases = autosomes["sample"], autosomes["end"] - autosomes["start"] + 1
    squares = np.bincount(sample, bases * autosomes["mean"].clip(-1, 1) ** 2, samples)
    return np.sqrt(squares / np.bincount(sample, bases, samples).clip(1) + LEAST_AMPLITUDE**2)


def _quantiles(segments: pl.DataFrame, samples: int, shares: tuple[float, ...]) -> Floats:
    """Return samples × shares: the level below which that share of the probes lies, or NaN."""
    weight = pl.coalesce("probes", pl.col("end") - pl.col("start") + 1)
    below = weight.cum_sum() / weight.sum()
    found = (
        segments.sort("sample", "mean", "start")
        .group_by("sample")
        .agg(pl.col("mean").filter(below >= share).first().alias(str(share)) for share in shares)
    )
    levels = np.full((samples, len(shares)), np.nan)
    levels[found["sample"].to_numpy()] = found.drop("sample").to_numpy()
    return levels


def _decoded(source: _Source, codes: pl.Series) -> _Source:
    """Read two codes of sex the way in which they show a mismatch, if either does."""
    if codes.drop_nulls().n_unique() != 2 or not np.isnan(source.female).all():
        return source
    first = (codes == codes.min()).cast(float).to_numpy()
    readings = [source._replace(female=female) for female in (first, 1 - first)]
    (_, design, _), best = max(((_fit(each), each) for each in readings), key=lambda fit: fit[0][0])
    return source if design == MATCHED else best


def _judge(source: _Source) -> pl.DataFrame:
    """Fit one source's mixture, and read each sample's sex and shifts from it."""
    x, y, female, female_reference, amplitude, neutral = source
    _, design, mixture = _fit(source)
    joint = _densities(source, design, mixture)
    posterior = joint / joint.sum(axis=(0, 1))
    likeliest, rows = posterior.sum(axis=1).argmax(axis=0), np.arange(y.size)
    direction, (unchanged, changed) = DIRECTIONS[likeliest], posterior[likeliest, :, rows].T
    sure = unchanged + changed >= SURE

    # How far X moves differs from array to array, so an unchanged X is centred on itself.
    expected = direction * mixture.dose
    slack = np.where(direction, LEAST_DOSE, mixture.spread)  # before the median is passed over
    distances = np.abs(x - expected[:, None]) + np.outer(slack, np.arange(x.shape[1]) > 0)
    own = x[rows, distances.argmin(axis=1)]
    stated = ~np.isnan(female + female_reference)
    kept = (changed >= SURE) | (stated & (direction != 0) & (changed > unchanged))
    for each in DIRECTIONS:
        if (typical := (direction == each) & (unchanged > changed) & ~np.isnan(own)).any():
            expected[direction == each] = np.median(own[typical])
    x_removed = np.nan_to_num(np.where(kept, expected, own)) * direction.any()
    doubtful = ~kept & ~stated & (changed > unchanged) & (np.abs(own - expected) > neutral)
    x_unknown = (~sure | doubtful) & direction.any() & ~np.isnan(own)
    # Without Y or the sheet, a shift looks like a real change, unless nearly every sample has it.
    blind = np.isnan(y) & np.isnan(female)
    nearly_all = np.sum(direction != 0) > NEARLY_ALL * y.size + 0.5
    alone = np.abs(x).min(axis=1) > np.maximum(source.least_dose, ALONE * amplitude)
    stray = blind & alone & (direction == 0) & np.isnan(female_reference)
    x_unknown |= stray | (blind & (direction != 0) & ~nearly_all & ~np.isnan(own))
    x_removed[stray] = x[stray, 0]

    usual = {MALE_REFERENCE: 0.0, FEMALE_REFERENCE: 1.0}.get(design, np.nan)
    reference = np.where(np.isnan(female_reference), usual, female_reference)
    inferred = np.where(sure, np.where(direction, direction > 0, reference), np.nan)
    # Where neither DNA has a Y, its probes show background. Only a Y that is there can be lost.
    y_sds = (y - mixture.y_background) / (2 * mixture.spread)
    male = (female == 0) | (inferred == 0) | (np.sum(y_sds < -4) > max(y.size / 20, 1))
    has_y = male & sure & (direction == 0) & (female != 1) & (inferred != 1)
    has_y &= (female == 0) | ~(y < Y_ABSENT)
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


def _fit(source: _Source) -> tuple[float, tuple[float, float], _Mixture]:
    """Return the score of the likeliest design of references, that design and its mixture.

    A mismatch pays for its parameters, as in the BIC. Without Y, strong evidence will do: a false
    mismatch then only leaves states unknown, while a missed one shows sex as a shared change.
    """
    rows = np.flatnonzero(~np.isnan(source.x[:, 0]))
    if not rows.size:
        return 0, MATCHED, _Mixture()
    rows = rows[np.lexsort((source.y[rows], source.x[rows, 0]))][:: rows.size // FITTED_SAMPLES + 1]
    source = source.take(rows)
    has_y = not np.isnan(source.y).all()
    near_zero = source.y[np.abs(source.y) < Y_BACKGROUND]
    rare, free = (0.02, 0.1, 0.2), (0.02, 0.1, 0.2, 0.35, 0.5, 0.7)
    mismatched = _Mixture(
        # X alone shows neither a rare mismatch nor a faint one.
        females=(0, 0.2, 0.35, 0.5, 0.65, 0.8, 1, *[0.03, 0.97] * has_y),
        dose=np.geomspace(source.least_dose / (1 + has_y), 1, 14),
        y_dose=np.geomspace(0.3, 5, 9),
        y_background=(0.0, np.median(near_zero) if near_zero.size else 0.0),
        spread=(0.03, 0.06, 0.1),
        change=(0.8, 1.2, 2, 3, 5, 8),
        lost=rare,
        gained=rare,
        y_lost=free[:4],
    )
    matched = mismatched._replace(lost=free, gained=free, y_lost=free)
    fits = {MATCHED: _climb(source, MATCHED, matched)}
    for design in MISMATCHED:
        score, mixture = _climb(source, design, mismatched)
        fits[design] = score - min(1.5 * np.log(rows.size), np.inf if has_y else STRONG), mixture
    design = max(fits, key=lambda design: fits[design][0])
    return fits[design][0], design, fits[design][1]


def _climb(source: _Source, design: tuple[float, float], grids: _Mixture) -> tuple[float, _Mixture]:
    """Return the best log likelihood and mixture, trying one parameter's grid at a time."""
    mixture = _Mixture()
    for name in ("dose", "y_dose", *_Mixture._fields * 2):
        grid = np.array(getattr(grids, name), float)
        densities = _densities(source, design, mixture._replace(**{name: grid[:, None]}))
        scores = np.log(densities.sum(axis=(0, 1))).sum(axis=-1)
        mixture = mixture._replace(**{name: grid[scores.argmax()]})
    return scores.max(), mixture


def _densities(source: _Source, design: tuple[float, float], mixture: _Mixture) -> Floats:
    """Return directions × (X unchanged, changed) × … × samples: the density of X and Y."""
    x, y, female, female_reference, amplitude, _ = source
    errors = np.where(np.isnan(y), 0, SHEET_ERRORS)
    female = np.where(np.isnan(female), mixture.females, np.abs(female - errors))
    stated = ~np.isnan(female_reference)
    up = female * np.where(stated, 1 - female_reference, design[0])
    down = (1 - female) * np.where(stated, female_reference, design[1])

    def at(shift: Any) -> Floats:
        spread = np.hypot(2 * mixture.spread, Y_SPREAD * shift)
        return _student(y - mixture.y_background - shift, spread)

    # Normal cells keep a lost Y from falling as far as an absent one.
    staying, lost = at(0), at(np.maximum(-mixture.y_dose, Y_DEEPEST_LOSS))
    on_y = {
        -1: (1 - mixture.y_lost) * at(mixture.y_dose) + mixture.y_lost * staying,
        0: (1 - mixture.y_lost) * staying + mixture.y_lost * lost,
        1: at(-mixture.y_dose),
    }
    densities, change = [], mixture.change * amplitude
    for direction, prior in zip(DIRECTIONS, (down, 1 - up - down, up), strict=True):
        spread = np.hypot(mixture.spread, direction * DOSE_SPREAD * mixture.dose)
        away = [levels - direction * mixture.dose for levels in x.T]
        unchanged = sum(_student(each, spread) for each in away) / len(away)
        scale = np.hypot(CHANGE_SPREAD * change, spread)
        changed = mixture.lost * _student(away[0] + change, scale)
        changed = changed + mixture.gained * _student(away[0] - change, scale)
        unchanged = unchanged * np.maximum(1 - mixture.lost - mixture.gained, 0)

        weight = prior * np.where(np.isnan(y), 1, on_y[direction])
        densities += [weight * np.nan_to_num(unchanged, nan=1), weight * np.nan_to_num(changed)]
    stacked = np.array(np.broadcast_arrays(*densities))
    return stacked.reshape(DIRECTIONS.size, 2, *stacked.shape[1:]) + np.finfo(float).tiny


def _student(distance: Floats, scale: Any) -> Floats:
    """Return the density of Student's t with five degrees of freedom."""
    return 0.3796 / scale / (1 + (distance / scale) ** 2 / 5) ** 3
