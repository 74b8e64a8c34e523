"""The epsilon-skew-normal (ESN) distribution of Mudholkar and Hutson (2000).

It is two half-normals joined at the mode µ, of scale σ(1 − ε) below it and σ(1 + ε) above.
Everything here broadcasts, and holds at ε = ±1, where one of the halves is gone.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from linmed.core.errors import InputError
from linmed.core.intervals import Floats

# Stands in for a scale of 0, so half-normals and constant scores need no formulas of their own.
VANISHING = 1e-100


def as_floats(values: ArrayLike) -> Floats:
    """Return a user's numbers as a plain array, with NaN for those that a mask hides."""
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(np.float64), np.nan)
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Give a list or an array of numbers: {error}.") from error


def normal_density(z: ArrayLike) -> Floats:
    """Return φ(z)."""
    return np.exp(-np.square(np.clip(z, -40.0, 40.0)) / 2) / np.sqrt(2 * np.pi)


class Esn(NamedTuple):
    """ESN(µ, σ, ε). Each parameter is a number, or an array for many distributions at once.

    >>> float(Esn(mu=3, sigma=2, epsilon=0.5).cdf(3))
    0.25
    """

    mu: Any = 0.0
    sigma: Any = 1.0
    epsilon: Any = 0.0

    @property
    def left(self) -> Floats:
        """The scale below the mode."""
        return np.maximum(self.sigma * (1 - self.epsilon), VANISHING)

    @property
    def right(self) -> Floats:
        """The scale above the mode."""
        return np.maximum(self.sigma * (1 + self.epsilon), VANISHING)

    @property
    def mean(self) -> Floats:
        """The expected value."""
        return self.mu + 4 * self.sigma * self.epsilon / np.sqrt(2 * np.pi)

    @property
    def variance(self) -> Floats:
        """The variance, which is σ² only at ε = 0."""
        return self.sigma**2 * ((3 * np.pi - 8) * self.epsilon**2 + np.pi) / np.pi

    def mirrored(self) -> "Esn":
        """Return the distribution of −X."""
        return Esn(-self.mu, self.sigma, -self.epsilon)

    def standard_score(self, x: ArrayLike) -> Floats:
        """Return the distance of `x` from the mode, in the scale of its own side."""
        distance = np.subtract(x, self.mu)
        return distance / np.where(distance < 0, self.left, self.right)

    def pdf(self, x: ArrayLike) -> Floats:
        """Return the density at `x`."""
        return normal_density(self.standard_score(x)) / self.sigma

    def cdf(self, x: ArrayLike) -> Floats:
        """Return P(X ≤ x)."""
        z = self.standard_score(x)
        tail = ndtr(-np.abs(z))
        return np.where(z < 0, (1 - self.epsilon) * tail, 1 - (1 + self.epsilon) * tail)

    def sf(self, x: ArrayLike) -> Floats:
        """Return P(X > x), without losing the far tail to rounding."""
        return self.mirrored().cdf(np.negative(x))

    def ppf(self, share: ArrayLike) -> Floats:
        """Return the value that has `share` of the distribution below it."""
        share = np.asarray(share, dtype=np.float64)
        below = (share < (1 - self.epsilon) / 2) | (self.epsilon == -1)
        tail = np.where(below, share, 1 - share) / (1 + np.where(below, -1, 1) * self.epsilon)
        return self.mu + np.where(below, self.left, -self.right) * ndtri(tail)

    def isf(self, share: ArrayLike) -> Floats:
        """Return the value that has `share` of the distribution above it."""
        return -self.mirrored().ppf(share)

    def draw(self, size: int | tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Return random values."""
        below = rng.random(size) < (1 - self.epsilon) / 2
        return self.mu + np.where(below, -self.left, self.right) * np.abs(rng.normal(size=size))
