"""Draw an ESN's parameters from their posterior, for intervals that hold in small samples.

Small samples often fit best at ε = ±1. There the Wald variance is 0, and most bootstrap
replicates land on the same boundary, so both intervals are too short. The posterior weighs every
ε that the scores allow. Its prior, 1 / (σ √(1 − ε²)), is Jeffreys' for each parameter alone,
and makes the intervals exact in µ and σ.
"""

import numpy as np

from linmed.core.intervals import Floats
from linmed.roc.esn import Esn

_CELLS = 80  # along each axis
_NEGLIGIBLE = 10  # log units below the best cell


def draw_esn(ascending: Floats, fit: Esn, draws: int, rng: np.random.Generator) -> Esn:
    """Return draws of µ, σ and ε. σ integrates out, so a grid of the other two is enough."""
    size = len(ascending)
    centre, scale = ascending.mean(), ascending.std()
    z = (ascending - centre) / scale
    sums, squares = np.append(0, z.cumsum()), np.append(0, np.square(z).cumsum())

    # The prior is flat in the angle of ε = −cos(angle). The grid closes in on the posterior.
    best = np.array([[(fit.mu - centre) / scale], [np.arccos(-fit.epsilon)]])
    reach = np.array([[-30, 30], [-16, 16]]) * (1 + 5 / size) / np.sqrt(size)  # over 10 s.e.
    box = best + reach
    box[1] = box[1].clip(0, np.pi)
    while True:
        edges = np.linspace(box[:, 0], box[:, 1], _CELLS + 1).T
        mu, angle = (edges[:, :-1] + edges[:, 1:]) / 2
        epsilon = -np.cos(angle)
        count = np.searchsorted(z, mu)
        below = np.maximum(squares[count] - 2 * mu * sums[count] + count * mu**2, 0)
        above = np.maximum(size * (1 + mu**2) - below, 0)
        deviance = below[:, None] / (1 - epsilon) ** 2 + above[:, None] / (1 + epsilon) ** 2
        log_density = -size / 2 * np.log(deviance / deviance.min())
        cells = np.array(np.nonzero(log_density > -_NEGLIGIBLE))
        first, stop = np.maximum(cells.min(1) - 1, 0), np.minimum(cells.max(1) + 2, _CELLS)
        kept = np.c_[np.take_along_axis(edges, np.c_[first, stop], axis=1), best]
        if (np.ptp(kept, axis=1) >= 0.7 * np.ptp(box, axis=1)).all():
            break
        box = np.c_[kept.min(axis=1), kept.max(axis=1)]

    # Evenly spaced quantiles of the grid leave less Monte Carlo error than random ones.
    total = np.exp(log_density).cumsum()
    chosen = np.searchsorted(total, total[-1] * (rng.permutation(draws) + 0.5) / draws)
    row, column = np.divmod(chosen, _CELLS)
    sigma = np.sqrt(deviance[row, column] / rng.chisquare(size, draws))
    return Esn(centre + scale * mu[row], scale * sigma, epsilon[column])


def draw_normal(ascending: Floats, fit: Esn, draws: int, rng: np.random.Generator) -> Esn:
    """Return draws of µ and σ with ε held at 0."""
    size = len(ascending)
    sigma = fit.sigma * np.sqrt(size / rng.chisquare(size - 1, draws))
    return Esn(rng.normal(fit.mu, sigma / np.sqrt(size)), sigma, np.zeros(draws))
