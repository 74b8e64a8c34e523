"""CPU seconds of each command and public function: `python -m benchmarks.interfaces`.

The ROC functions are in `benchmarks.roc_speed`, and whole runs in `benchmarks.speed`.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import linmed
from benchmarks.speed import LINMED, write_cohort, write_genes, write_segments
from benchmarks.timing import command_cost, print_table


def function_costs(arrays: Path, genes: Path, folder: Path) -> dict[str, float]:
    """Carry a study through the public functions, each on the tables of those before it."""
    costs = {}

    def timed(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        started = time.process_time()
        result = function(*arguments, **keywords)
        costs[f"`{function.__name__}`"] = time.process_time() - started
        return result

    sheet = write_sheet(arrays, folder / "sheet.tsv")
    cohort = timed(linmed.read_cohort, arrays, genes=genes, samples=sheet)
    medians = timed(linmed.linear_median_table, cohort)
    calls = timed(linmed.call_shared, cohort)
    states = timed(linmed.sample_states, cohort, calls)
    regions = timed(linmed.shared_regions, calls, cohort, states)
    timed(linmed.with_names, regions, cohort.genes, cohort.cytobands)
    timed(linmed.with_carriers, regions, cohort, states)
    timed(linmed.shared_arms, cohort, states=states)
    timed(linmed.germline_variants, cohort)
    peaks = timed(linmed.focal_peaks, cohort)
    by_arm = timed(linmed.arm_states, cohort, states)
    by_peak = timed(linmed.peak_states, cohort, peaks, states)
    by_gene = timed(linmed.gene_states, cohort, states)
    ratios = timed(linmed.gene_log2, cohort)
    timed(linmed.gene_table, cohort, calls, medians, peaks, by_gene, ratios)
    tables = timed(linmed.sample_burden, cohort, states, by_arm), by_arm, by_peak, by_gene
    asked = {"phenotype": ["group", "age"], "survival": ["days,event"]}
    found = timed(linmed.find_associations, cohort, *tables, **asked)
    timed(linmed.survival_curves, cohort, found, *tables, survival=asked["survival"])
    timed(linmed.find_cooccurrence, cohort, by_arm, by_peak)
    timed(linmed.phenotype_scan, cohort, {"group": dict(cohort.sheet["sample", "group"].rows())})
    timed(linmed.power_analysis, cohort, calls)
    timed(linmed.plot_sample, cohort, states, "s0", folder / "s0.png")
    return costs


def write_sheet(arrays: Path, path: Path) -> Path:
    """Write random phenotypes for the samples of a matrix or SEG file."""
    table = pl.scan_csv(arrays, separator="\t")
    names = table.collect_schema().names()[4:]
    if arrays.suffix == ".seg":
        names = table.select(pl.col("ID").unique().sort()).collect()["ID"].to_list()
    rng, size = np.random.default_rng(1), len(names)
    columns = {"sample": names, "group": np.resize(["a", "b"], size)}
    columns |= {"age": rng.integers(30, 90, size), "days": rng.integers(1, 3000, size)}
    pl.DataFrame(columns | {"event": np.resize([1, 1, 0], size)}).write_csv(path, separator="\t")
    return path


def command_costs(arrays: Path, genes: Path, folder: Path) -> dict[str, float]:
    """Time the commands, with Python's start."""
    out = folder / f"{arrays.stem}-results"
    run = (*LINMED, "run", arrays, "--genes", genes, "--out", out)
    load = "import linmed, sys; dict(linmed.load_results(sys.argv[1]))"
    commands = {
        "`linmed run`": run,
        "`linmed run`, nothing to do": run,
        "`linmed run`, another `--fdr`": (*run, "--fdr", 0.1),
        "`linmed plot`": (*LINMED, "plot", out, "--sample", "s0", "--out", folder / "s0.png"),
        "`load_results`, every table": (sys.executable, "-c", load, out),
    }
    if arrays.suffix != ".seg":
        commands["`linmed convert`"] = (*LINMED, "convert", arrays, "--out", f"{out}.tsv")
    return {name: command_cost(*command).cpu for name, command in commands.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        genes = write_genes(folder / "genes.bed.gz")
        cohorts = {
            f"{probes:,} × {samples:,}": write_cohort(folder / f"{probes}.tsv", probes, samples)
            for probes, samples in [(5_000, 40), (180_000, 120), (1_000_000, 12), (4_000, 1_500)]
        }
        cohorts["2,000 segmented"] = write_segments(folder / "cohort.seg", 2_000)
        function_costs(cohorts["5,000 × 40"], genes, folder)  # imports, and loads compiled loops
        columns = [
            function_costs(arrays, genes, folder) | command_costs(arrays, genes, folder)
            for arrays in cohorts.values()
        ]
    rows = ([name, *(column.get(name, "") for column in columns)] for name in columns[0])
    print_table(["CPU s", *cohorts], rows)


if __name__ == "__main__":
    main()
