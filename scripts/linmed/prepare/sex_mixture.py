"""The model of the levels of X and Y in one source.

A female against a male reference has X up and Y down; the reverse has X down and Y up. A
`direction` is that of X: 1, -1, or 0 where sample and reference match. The levels of X and Y in
each source are fitted as a mixture: a sample lies at its direction times the source's dose, or
away from there by a real change. Sex makes tight groups, and real changes do not.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linmed.core.intervals import Floats

DIRECTIONS = np.array([-1, 0, 1])
DOSE_SPREAD, Y_SPREAD = 0.15, 0.35  # s.d. of a sex shift from array to array, as shares of it
CHANGE_SPREAD = 0.6  # the same for real changes, which vary with purity and ploidy
LEAST_DOSE = 0.3  # log2; with Y to confirm it, half of this will do
SHEET_ERRORS = 0.02  # share of the stated sexes that are wrong, if Y is there to show it
STRONG = 3.0  # log likelihood ratio
Y_BACKGROUND, Y_DEEPEST_LOSS = 0.3, -1.2  # log2
FITTED_SAMPLES = 300  # of a source, evenly spaced
# The shares of the females and of the males whose reference is of the other sex.
MATCHED, MALE_REFERENCE, FEMALE_REFERENCE = (0.0, 0.0), (1.0, 0.0), (0.0, 1.0)
MISMATCHED = (MALE_REFERENCE, FEMALE_REFERENCE, (1.0, 1.0), (0.5, 0.5))


class Mixture(NamedTuple):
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
    compressed: Any = 0.2  # the arrays on which sex is as faint as their changes


class Levels(NamedTuple):
    """Each sample's three levels of X, its Y, 1, 0 or NaN for a female, and its amplitude.

    Within `neutral` of its baseline, a sample has neither a gain nor a loss. `scale` is the size
    of its changes, and `on_rival` whether X, without a Y, lies on its other baseline.
    """

    x: Floats
    y: Floats
    female: Floats
    female_reference: Floats
    amplitude: Floats
    neutral: Floats
    scale: Floats
    on_rival: NDArray[np.bool_]

    @property
    def least_dose(self) -> float:
        """The faintest shift of X that can be sex. It is smaller on log10 and compressed arrays."""
        return min(LEAST_DOSE, 2 * float(np.median(self.neutral)))

    def take(self, rows: ArrayLike) -> "Levels":
        return self._replace(**{name: each[rows] for name, each in self._asdict().items()})


def fit_mixture(source: Levels) -> tuple[float, tuple[float, float], Mixture]:
    """Return the score of the likeliest design of references, that design and its mixture.

    A mismatch pays for its parameters, as in the BIC. Without Y, strong evidence will do: a false
    mismatch then only leaves states unknown, while a missed one shows sex as a shared change.
    """
    rows = np.flatnonzero(~np.isnan(source.x[:, 0]))
    if 2 * source.on_rival.sum() >= rows.size:  # as with many trisomies, X may not have moved
        return 0, MATCHED, Mixture()
    rows = rows[np.lexsort((source.y[rows], source.x[rows, 0]))][:: rows.size // FITTED_SAMPLES + 1]
    source = source.take(rows)
    has_y = not np.isnan(source.y).all()
    near_zero = source.y[np.abs(source.y) < Y_BACKGROUND]
    rare, free = (0.02, 0.1, 0.2), (0.02, 0.1, 0.2, 0.35, 0.5, 0.7)
    mismatched = Mixture(
        # X alone shows neither a rare mismatch nor a faint one.
        females=(0, 0.2, 0.35, 0.5, 0.65, 0.8, 1, *[0.03, 0.97] * has_y),
        dose=np.geomspace(source.least_dose / (1 + has_y), 1, 14),
        y_dose=np.geomspace(0.3, 5, 9),
        y_background=(0.0, np.median(near_zero) if near_zero.size else 0.0),
        spread=np.array([0.1, 0.2, 0.33]) * source.least_dose,
        change=(0.8, 1.2, 2, 3, 5, 8),
        lost=rare,
        gained=rare,
        y_lost=free[:4],
        compressed=(0.02, 0.2, 0.5, 0.9),
    )
    matched = mismatched._replace(lost=free, gained=free, y_lost=free)
    fits = {MATCHED: _climb(source, MATCHED, matched)}
    for design in MISMATCHED:
        score, mixture = _climb(source, design, mismatched)
        fits[design] = score - min(1.5 * np.log(rows.size), np.inf if has_y else STRONG), mixture
    design = max(fits, key=lambda design: fits[design][0])
    return fits[design][0], design, fits[design][1]


def _climb(source: Levels, design: tuple[float, float], grids: Mixture) -> tuple[float, Mixture]:
    """Return the best log likelihood and mixture, trying one parameter's grid at a time."""
    mixture = Mixture()
    for name in ("dose", "y_dose", *Mixture._fields * 2):
        grid = np.array(getattr(grids, name), float)
        trials = mixture._replace(**{name: grid[:, None, None]})
        scores = np.log(joint_densities(source, design, trials).sum(axis=(0, -2))).sum(axis=-1)
        mixture = mixture._replace(**{name: grid[scores.argmax()]})
    return scores.max(), mixture


def joint_densities(source: Levels, design: tuple[float, float], mixture: Mixture) -> Floats:
    """Return (X unchanged, changed) × trials × directions × samples: the density of X and Y."""
    x, y, amplitude, scale = source.x, source.y, source.amplitude, source.scale
    # Faint changes mean a low purity, which leaves sex as it is, or a compressed array.
    by = np.where(np.isnan(y), 1, scale / np.quantile(scale, 0.7)).clip(max=1)
    stretched = source._replace(x=x / by[:, None], y=y / by, amplitude=amplitude / by)
    usual, faint = (_densities(each, design, mixture) for each in (source, stretched))
    joint = (1 - mixture.compressed) * usual + mixture.compressed * faint / by**2
    return joint + np.finfo(float).tiny


def _densities(source: Levels, design: tuple[float, float], mixture: Mixture) -> Floats:
    direction, has_y = DIRECTIONS[None, :, None], ~np.isnan(source.y)
    stated = np.abs(source.female - SHEET_ERRORS * has_y)
    female, reference = np.where(np.isnan(stated), mixture.females, stated), source.female_reference
    up = female * np.where(np.isnan(reference), design[0], 1 - reference)
    down = (1 - female) * np.where(np.isnan(reference), design[1], reference)
    prior = np.select([direction > 0, direction < 0], [up, down], 1 - up - down)

    def y_at(shift: Floats) -> Floats:
        spread = np.hypot(2 * mixture.spread, Y_SPREAD * shift)
        return _student(source.y - mixture.y_background - shift, spread)

    # Normal cells keep a lost Y from falling as far as an absent one.
    y_lost, lost = mixture.y_lost * (direction < 1), np.maximum(-mixture.y_dose, Y_DEEPEST_LOSS)
    on_y = (1 - y_lost) * y_at(-direction * mixture.y_dose) + y_lost * y_at(lost * (direction == 0))

    dose, change = direction * mixture.dose, mixture.change * source.amplitude
    spread = np.hypot(mixture.spread, DOSE_SPREAD * dose)
    unchanged = np.mean([_student(levels - dose, spread) for levels in source.x.T], axis=0)
    unchanged = unchanged * np.maximum(1 - mixture.lost - mixture.gained, 0)
    away, spread = source.x[:, 0] - dose, np.hypot(CHANGE_SPREAD * change, spread)
    changed = mixture.lost * _student(away + change, spread)
    changed = changed + mixture.gained * _student(away - change, spread)
    on_x = np.broadcast_arrays(np.nan_to_num(unchanged, nan=1), np.nan_to_num(changed))
    return np.array(on_x) * prior * np.where(has_y, on_y, 1)


def _student(distance: Floats, scale: Any) -> Floats:
    """Return the density of Student's t with five degrees of freedom."""
    return 0.3796 / scale / (1 + (distance / scale) ** 2 / 5) ** 3
