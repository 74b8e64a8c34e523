"""CPU time of the ROC functions beside pROC's, and of the phenotype scan.

python -m benchmarks.roc_speed
"""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl

from benchmarks.timing import function_cpu, print_table
from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.core.intervals import Floats
from linmed.evaluate.phenotype import phenotype_scan
from linmed.prepare.cohort import cohort_from_matrix
from linmed.roc.compare import compare_aucs
from linmed.roc.empirical import empirical_roc
from linmed.roc.esbn import esbn_roc
from linmed.roc.scores import REPLICATES

FPF = np.linspace(0, 1, 101)
R_ROC = "roc(controls=a, cases=b, direction='<', quiet=TRUE)"
R_BOOT = f"boot.n={REPLICATES}, progress='none'"
R_BAND = f"specificities=0:100/100, {R_BOOT}"
R_PARTIAL = f"auc({R_ROC}, partial.auc=c(1, 0.9))"
SMALL, MEDIUM, LARGE = 50, 5000, 500_000  # scores in a group
Task = tuple[int, str, Callable[[Floats, Floats], object]]
TASKS: dict[str, Task] = {
    "DeLong's interval": (LARGE, f"ci.auc({R_ROC})", lambda *s: empirical_roc(*s).auc_interval),
    "Paired test": (
        LARGE,
        f"roc.test({R_ROC}, {R_ROC.replace('=a', '=sin(a)')}, paired=TRUE)",
        lambda a, b: compare_aucs(empirical_roc(a, b), empirical_roc(np.sin(a), b)),
    ),
    "Partial AUC": (LARGE, R_PARTIAL, lambda *s: empirical_roc(*s).partial_auc(0.1)),
    "Threshold": (LARGE, f"coords({R_ROC}, 'best')", lambda *s: empirical_roc(*s).best_threshold()),
    "Smooth curve": (LARGE, f"smooth({R_ROC})", lambda *s: esbn_roc(*s).auc),
    "Bootstrap of the smooth curve": (
        MEDIUM,
        f"ci.se(smooth({R_ROC}), {R_BAND})",
        lambda *s: esbn_roc(*s, method="bootstrap").tpf_interval(FPF),
    ),
    "Bootstrap of the empirical curve": (
        MEDIUM,
        f"ci.se({R_ROC}, {R_BAND})",
        lambda *s: empirical_roc(*s).tpf_interval(FPF),
    ),
    "Bootstrap of the partial AUC": (
        MEDIUM,
        f"ci.auc({R_PARTIAL}, {R_BOOT})",
        lambda *s: empirical_roc(*s).partial_auc_interval(0.1),
    ),
}


def proc_cpu(size: int, call: str) -> float:
    """Return the CPU seconds of one call in R, without starting R or drawing the scores."""
    calls = 100 if size == SMALL and R_BOOT not in call else 1
    script = (
        f"suppressMessages(library(pROC)); set.seed(1); a <- rnorm({size});"
        f"b <- rnorm({size}, 1, 1.5); invisible({R_ROC});"
        f"cat(sum(system.time(for (i in 1:{calls}) {call})[1:2]) / {calls})"
    )
    return float(subprocess.run(["Rscript", "-e", script], capture_output=True, check=True).stdout)


def beside_proc(rng: np.random.Generator) -> Iterator[list[object]]:
    for name, (largest, theirs, ours) in TASKS.items():
        for size in SMALL, largest:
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
