"""Predicted against true sensitivity, and what predicting costs: `python -m benchmarks.power`.

The truth comes from simulated cohorts that hold every sort of change of the power table, and are
segmented and called like any other.
"""

import time
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.scenarios import SCENARIOS, Scenario, array_errors, observed
from benchmarks.timing import print_table
from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.caller import call_shared
from linmed.evaluate.power import power_analysis

SEEDS = range(1, 7)
REPEATS = 6  # of each sort of change in one cohort
SLOT = 100  # probes around each change
SORT = ["copy_number", "probes", "share"]
SORTS = [(c, w, s) for c in (1, 3, 4) for w in (1, 3, 10, 30) for s in (0.2, 0.3, 0.5, 0.8)]
DESIGNS = {
    "20 samples": Scenario(samples=20),
    "50 samples": Scenario(samples=50),
    "30 samples, heavy tails, waves": replace(SCENARIOS["heavy tails"], samples=30, waves=(0, 0.1)),
    "30 samples, purity 0.2 to 0.5": replace(SCENARIOS["purity 0.2 to 0.5"], samples=30),
}


def trial(design: Scenario, seed: int) -> tuple[pl.DataFrame, float]:
    """Return each sort's true and predicted sensitivity, and the CPU time of power over calling."""
    rng = np.random.default_rng(seed)
    sorts = [SORTS[row] for row in rng.permutation(len(SORTS) * REPEATS) % len(SORTS)]
    design = replace(design, probes=len(sorts) * SLOT // design.chromosomes)
    copies = np.full((len(sorts) * SLOT, design.samples), 2)
    places = [slice(k * SLOT + 35, k * SLOT + 35 + sort[1]) for k, sort in enumerate(sorts)]
    for (copy_number, _, share), rows in zip(sorts, places, strict=True):
        copies[rows, rng.permutation(design.samples)[: round(share * design.samples)]] = copy_number
    cohort = observed(copies, array_errors(rng, design), design, rng)

    started = time.process_time()
    model = fit_model(cohort, 0.2)
    calls = call_shared(cohort, model=model)
    calling = time.process_time() - started
    predicted = power_analysis(cohort, calls, seed=seed, model=model).summary
    cost = (time.process_time() - started - calling) / calling
    called = np.sign(calls["copy_number"].to_numpy() - 2)
    found = [
        np.mean(called[rows] == np.sign(s[0] - 2)) for s, rows in zip(sorts, places, strict=True)
    ]
    truth = pl.DataFrame(sorts, SORT, orient="row").with_columns(true=pl.Series(found))
    return truth.join(predicted, on=SORT), cost


def row(name: str, design: Scenario) -> list[object]:
    """Compare the means over the seeds, sort by sort."""
    tables, costs = zip(*(trial(design, seed) for seed in SEEDS), strict=True)
    means = pl.concat(tables).group_by(SORT).agg(pl.mean("true", "sensitivity"))
    gaps = np.abs(means["sensitivity"] - means["true"]).to_numpy()
    return [
        name,
        gaps.mean(),
        gaps.max(),
        f"{(gaps <= 0.1).sum()} of {gaps.size}",
        np.median(costs),
    ]


if __name__ == "__main__":
    header = ["cohort", "mean gap", "largest gap", "within 0.1", "CPU, as a share of calling"]
    print_table(header, (row(name, design) for name, design in DESIGNS.items()))
