"""The ESBN curve of two known ESN distributions. With ε = 0 in both it is the binormal curve.

Parameters broadcast against each other and against `fpf`, so one call serves many replicates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, owens_t

from linmed.core.intervals import Floats
from linmed.roc.esn import Esn, normal_density


def esbn_tpf(negative: Esn, positive: Esn, fpf: ArrayLike) -> Floats:
    """Return the true-positive fraction at `fpf`: equation 3.5, with its limits 3.11 and 3.12."""
    # Measured from the negatives' mode, a vanishing scale is not lost to rounding.
    threshold = negative._replace(mu=0.0).isf(fpf)
    tpf = positive._replace(mu=positive.mu - negative.mu).sf(threshold)
    # At ε0 = 1 the negatives have a lowest score, and the curve ends in a step up to (1, 1).
    return np.where(np.equal(fpf, 1), 1.0, tpf)


def esbn_auc(negative: Esn, positive: Esn) -> Floats:
    """Return the area under the curve, in closed form through Owen's T function.

    >>> esbn_auc(Esn(0, 1, -0.25), Esn(1, 1.5, 0.25)).round(5).item()
    0.8662
    """
    ordered = positive.mu >= negative.mu
    low = Esn(*(np.where(ordered, a, b) for a, b in zip(negative, positive, strict=True)))
    high = Esn(*(np.where(ordered, b, a) for a, b in zip(negative, positive, strict=True)))
    distance = high.mu - low.mu

    def same_side(near: Floats, far: Floats) -> Floats:
        k = distance / np.hypot(near, far)
        return 2 * ndtr(-k) - 4 * owens_t(k, far / near)

    k = distance / np.hypot(low.right, high.left)
    facing = 4 * (owens_t(k, low.right / high.left) + owens_t(k, high.left / low.right))
    crossed = (
        (1 + low.epsilon) * (1 + high.epsilon) * same_side(low.right, high.right)
        + (1 - low.epsilon) * (1 - high.epsilon) * same_side(high.left, low.left)
        + (1 + low.epsilon) * (1 - high.epsilon) * facing
    ) / 4
    return np.clip(np.where(ordered, 1 - crossed, crossed), 0, 1)[()]


class Expansion(NamedTuple):
    """The terms of tpf ≈ `binormal` + `negative` · ε0 + `positive` · ε1."""

    binormal: Floats
    negative: Floats
    positive: Floats


def skewness_expansion(negative: Esn, positive: Esn, fpf: ArrayLike) -> Expansion:
    """Return the first-order effect of each group's skewness on the curve of the same µ and σ.

    These are Φ(ζ), A0 and A1 of the paper's Appendix A, with its misprints corrected.
    """
    fpf = np.asarray(fpf, dtype=np.float64)
    inside = (fpf > 0) & (fpf < 1)  # no skewness moves the curve's ends
    q = ndtri(np.where(inside, fpf, 0.5))
    slope = negative.sigma / positive.sigma
    zeta = (positive.mu - negative.mu) / positive.sigma + slope * q
    threshold_shift = np.minimum(fpf, 1 - fpf) / normal_density(q) + np.abs(q)
    return Expansion(
        binormal=np.where(inside, ndtr(zeta), fpf),
        negative=inside * -slope * normal_density(zeta) * threshold_shift,
        positive=inside * (np.abs(zeta) * normal_density(zeta) + ndtr(-np.abs(zeta))),
    )
