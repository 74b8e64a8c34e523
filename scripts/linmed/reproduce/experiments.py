"""Run every experiment of both papers."""

from dataclasses import dataclass

import polars as pl

from linmed.reproduce import published
from linmed.reproduce.chest_depth import chest_depths, depth_estimates
from linmed.reproduce.esbn_study import REPLICATES, scenario_estimates, typical_curves
from linmed.reproduce.example_2 import adaptive_rates, linear_median_rates
from linmed.reproduce.example_3 import short_changes
from linmed.reproduce.median_study import error_rates, log_ratio_histogram, mean_to_median_ratios
from linmed.reproduce.simulation import Simulation
from linmed.roc.esn import Floats


@dataclass(frozen=True)
class Reproduction:
    """The result tables by name, the chest depths, and what a reader must know about the run."""

    tables: dict[str, pl.DataFrame]
    depths: dict[str, Floats]
    notes: list[str]


def reproduce_papers(simulation: Simulation) -> Reproduction:
    """Return the tables of both papers, with the published values beside ours."""
    depths = chest_depths()
    example_3 = short_changes(simulation)
    rates = pl.concat([linear_median_rates(simulation), adaptive_rates(simulation)])
    scenarios = scenario_estimates(simulation)
    tables = {
        "figure_1": log_ratio_histogram(simulation),
        "example_1": error_rates(simulation),
        "example_2": published.beside_example_2(rates),
        "example_3": published.beside_example_3(example_3.recovery),
        "example_3_profile": example_3.profile,
        "appendix_a": mean_to_median_ratios(simulation),
        "esbn_scenarios": scenarios,
        "esbn_curves": typical_curves(simulation),
        "esbn_table_1": published.beside_table_1(scenarios),
        "chest_depth": published.beside_chest_depth(depth_estimates(depths)),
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
    return Reproduction(tables, depths, notes)
