"""CPU time of the ROC functions beside pROC's, and of the phenotype scan.

python -m benchmarks.roc_speed
"""

import subprocess
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from benchmarks.timing import function_cpu, print_table
from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.evaluate.phenotype import phenotype_scan
from linmed.prepare.cohort import cohort_from_matrix
from linmed.roc.empirical import empirical_roc
from linmed.roc.esbn import esbn_roc
from linmed.roc.esn import Floats

REPLICATES = 2000
FPF = np.linspace(0, 1, 101)
R_ROC = "roc(controls=negatives, cases=positives, direction='<', quiet=TRUE)"
R_BAND = f"ci.se(smooth({R_ROC}), specificities=0:100/100, boot.n={REPLICATES}, progress='none')"


def proc_cpu(size: int, call: str) -> float:
    """Return the CPU seconds of one call in R, without starting R or drawing the scores."""
    script = (
        "suppressMessages(library(pROC)); set.seed(1);"
        f"negatives <- rnorm({size}); positives <- rnorm({size}, 1, 1.5);"
        f"cat(sum(system.time({call})[1:2]))"
    )
    return float(subprocess.run(["Rscript", "-e", script], capture_output=True, check=True).stdout)


def bootstrap_band(negatives: Floats, positives: Floats) -> object:
    return esbn_roc(negatives, positives, method="bootstrap", replicates=REPLICATES).tpf_interval(
        FPF
    )


def delong(negatives: Floats, positives: Floats) -> object:
    return empirical_roc(negatives, positives).auc_interval


def beside_proc(rng: np.random.Generator) -> Iterator[list[object]]:
    for name, size, ours, theirs in [
        ("Bootstrap of the smooth curve", 250, bootstrap_band, R_BAND),
        ("Bootstrap of the smooth curve", 5000, bootstrap_band, R_BAND),
        ("AUC with DeLong's interval", 500_000, delong, f"ci.auc({R_ROC}, method='delong')"),
    ]:
        seconds = function_cpu(partial(ours, rng.normal(size=size), rng.normal(1, 1.5, size)))
        peer = proc_cpu(size, theirs)
        yield [name, size, seconds, peer, peer / seconds]


def loci(name: str, count: int, width: int) -> pl.DataFrame:
    """Return evenly spaced intervals on the first 40 Mb of each autosome."""
    chrom, place = np.divmod(np.arange(count) * 22 * 40_000_000 // count, 40_000_000)
    return pl.DataFrame(
        {
            name: [f"{name}{number}" for number in range(count)],
            "chrom": pl.Series(np.take(CHROMOSOMES, chrom), dtype=CHROM),
            "start": place + 1,
            "end": place + width,
        }
    )


def scans(rng: np.random.Generator) -> Iterator[list[object]]:
    probes, names = 60_000, [f"s{number}" for number in range(200)]
    log2 = rng.normal(0, 0.2, (len(names), probes)).astype(np.float32)
    cohort = cohort_from_matrix(loci("probe", probes, 60), log2, names)
    classes = {"odd": {name: str(number % 2) for number, name in enumerate(names)}}
    for what, genes in ("20,000 genes", loci("gene", 20_000, 10_000)), ("every probe", None):
        yield [what, function_cpu(partial(phenotype_scan, cohort, classes, genes), repeats=1)]


def main() -> None:
    rng = np.random.default_rng(1)
    print_table(["Task", "Per group", "linmed, s", "pROC, s", "Times faster"], beside_proc(rng))
    print_table(["Phenotype scan of 60,000 probes × 200 samples", "CPU s"], scans(rng))


if __name__ == "__main__":
    main()
