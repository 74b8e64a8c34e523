"""What every simulated experiment shares: its seeds, its number of replicates, its averages."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from linmed.core.settings import DEFAULTS

Result = TypeVar("Result")


@dataclass(frozen=True)
class Simulation:
    """How to run the experiments. `cap` limits the replicates; None leaves the papers' counts."""

    seed: int = DEFAULTS["seed"]
    cap: int | None = DEFAULTS["replicates"]
    threads: int = 1

    def replicates(self, full: int) -> int:
        """Return how many of the `full` replicates to run."""
        return min(full, self.cap or full)

    def map(self, function: Callable[[Any], Result], scenarios: Iterable[Any]) -> list[Result]:
        """Run scenarios in processes: on cohorts this small, threads would only take turns."""
        if self.threads == 1 or self.cap:
            return list(map(function, scenarios))
        with ProcessPoolExecutor(self.threads, get_context("spawn")) as pool:
            return list(pool.map(function, scenarios))

    def rng(self, *scenario: str | float) -> np.random.Generator:
        """Return the scenario's own random numbers, which no other scenario or thread moves."""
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
