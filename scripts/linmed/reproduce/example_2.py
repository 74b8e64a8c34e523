"""Example 2 of the linear-median paper: true- and false-positive rates as π, a and n vary."""

from itertools import product

import numpy as np
import polars as pl

from linmed.estimate.linear_median import linear_median
from linmed.reproduce.model_4 import NEUTRAL, ProbeRange, adaptive_calls, draw_ratios, true_copies
from linmed.reproduce.simulation import Simulation, averaged

NOISES = (0.5, 1.0, 1.5)
SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
REPLICATES = {20: 250, 50: 100, 100: 50}  # by the number of samples
ADAPTIVE_REPLICATES = {20: 25, 50: 25, 100: 50}  # it takes hundreds of times longer
SCENARIOS = list(product(REPLICATES, NOISES, SHARES))
# The four regions are lost, but the published s.d.s imply about 95 altered and 155 neutral probes.
COPIES = true_copies(
    250,
    [
        ProbeRange(21, 65, 3),
        ProbeRange(101, 103, 1),
        ProbeRange(141, 147, 3),
        ProbeRange(181, 220, 1),
    ],
)


def scenario_rates(
    method: str, simulation: Simulation, scenario: tuple[int, float, float]
) -> pl.DataFrame:
    """Return the average of each `rate`, `tp` and `fp`, for one n, a and π.

    The `linear_median` is told the true π. The `adaptive` caller gets the first of its cohorts.
    """
    n, a, pi = scenario
    rng = simulation.rng("example 2", *scenario)
    count = simulation.replicates((ADAPTIVE_REPLICATES if method == "adaptive" else REPLICATES)[n])
    cohorts = (draw_ratios(COPIES, n, a, pi, rng) for _ in range(count))
    if method == "adaptive":
        called = np.array([adaptive_calls(ratios)["call"] != "neutral" for ratios in cohorts])
    else:
        called = np.array([linear_median(ratios, pi) != NEUTRAL for ratios in cohorts])
    return pl.DataFrame(
        {"n": n, "a": a, "pi": pi, "method": method, "rate": rate}
        | averaged(called[:, probes].mean(axis=1))
        for rate, probes in {"tp": COPIES != NEUTRAL, "fp": COPIES == NEUTRAL}.items()
    )
