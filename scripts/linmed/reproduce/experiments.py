"""Run every experiment of both papers."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import polars as pl

from linmed.reproduce import published
from linmed.reproduce.chest_depth import chest_depths, depth_estimates
from linmed.reproduce.esbn_study import REPLICATES, scenario_estimates, typical_curves
from linmed.reproduce.example_2 import SCENARIOS, scenario_rates
from linmed.reproduce.example_3 import short_changes
from linmed.reproduce.median_study import error_rates, log_ratio_histogram, mean_to_median_ratios
from linmed.reproduce.simulation import Simulation


def reproduce_papers(
    simulation: Simulation, cores: int
) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """Return the tables of both papers, with the published values beside ours, and any notes."""
    tables = {"chest_depth": published.beside_chest_depth(depth_estimates(chest_depths()))}
    experiments = {
        "figure_1": log_ratio_histogram,
        "example_1": error_rates,
        "appendix_a": mean_to_median_ratios,
        "esbn_scenarios": scenario_estimates,
        "esbn_curves": typical_curves,
    }
    # Processes, since on cohorts this small threads would only take turns.
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
        longest = pool.submit(short_changes, simulation)
        running = {name: pool.submit(run, simulation) for name, run in experiments.items()}
        rates = [
            pl.concat(pool.map(partial(scenario_rates, method, simulation), SCENARIOS))
            for method in ("adaptive", "linear_median")
        ]
    example_3, scenarios = longest.result(), running["esbn_scenarios"].result()
    tables |= {name: table.result() for name, table in running.items()} | {
        "example_2": published.beside_example_2(pl.concat(rates)),
        "example_3": published.beside_example_3(example_3.recovery),
        "example_3_profile": example_3.profile,
        "esbn_table_1": published.beside_table_1(scenarios),
    }
    notes = []
    if example_3.without_cbs:
        notes.append(
            f"Example 3 has no CBS results: {example_3.without_cbs}. For those, install R with "
            "Bioconductor's DNAcopy, and run again with a new --out."
        )
    if (scenarios["replicates"] < REPLICATES).any():
        notes.append(
            f"No scenario had more than {simulation.cap} replicates, so Monte Carlo errors are "
            "larger than the papers'. Leave out --replicates for their counts."
        )
    return tables, notes
