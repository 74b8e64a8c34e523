"""What every simulated experiment shares: its seeds, its number of replicates, its averages."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linmed.core.settings import DEFAULTS


@dataclass(frozen=True)
class Simulation:
    """How to run the experiments. `cap` limits the replicates; None leaves the papers' counts."""

    seed: int = DEFAULTS["seed"]
    cap: int | None = DEFAULTS["replicates"]

    def replicates(self, full: int) -> int:
        """Return how many of the `full` replicates to run."""
        return min(full, self.cap or full)

    def rng(self, *scenario: str | float) -> np.random.Generator:
        """Return the scenario's own random numbers, which no other scenario moves."""
        return np.random.default_rng([self.seed, zlib.crc32(" ".join(map(str, scenario)).encode())])


def averaged(replicates: ArrayLike) -> dict[str, float]:
    """Return the replicates' number, mean and s.d., and the Monte Carlo error of that mean.

    >>> averaged([0, 0, 0, 4])
    {'replicates': 4, 'mean': 1.0, 'sd': 2.0, 'mc_error': 1.0}
    """
    values = np.asarray(replicates, dtype=np.float64)
    sd = float(values.std(ddof=1))
    return {
        "replicates": values.size,
        "mean": float(values.mean()),
        "sd": sd,
        "mc_error": sd / values.size**0.5,
    }
