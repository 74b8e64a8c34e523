"""Speed and calibration of the association tests.

python -m benchmarks.associations speed            against a loop of R's coxph
python -m benchmarks.associations shuffles         on the real cohorts in ../shared
python -m benchmarks.associations cooccurrence     with burden as the only link
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit, logit

import linmed
from benchmarks.timing import HERE, function_cpu, print_table
from linmed.associate.associations import find_associations
from linmed.associate.cooccurrence import find_cooccurrence
from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
from linmed.core.states import sample_columns

States = NDArray[np.int8]
DATA = HERE.parent.parent / "shared" / "data"
STUDIES = {
    ("nakao2004_colorectal/log2ratio.tsv.gz", "hg16"): [
        {"phenotype": "mi"},
        {"phenotype": "mi", "adjust": "burden"},
        {"phenotype": "sex"},
    ],
    ("neve2006_breast_lines/log2ratio.tsv.gz", "hg16"): [
        {"phenotype": "subtype"},
        {"phenotype": "age"},
        {"phenotype": "her2_positive", "adjust": ["age", "subtype", "burden"]},
    ],
    ("tcga/prad/segments.seg.gz", "hg19"): [{"survival": "pfi_days,pfi_event"}],
}
LEVELS = ("burden", "arm", "peak", "gene")
LINKS = ("product", "odds", "own slopes", "two kinds")
COXPH_LOOP = """library(survival); d <- read.delim(commandArgs(TRUE)[1])
cat(system.time(for (x in d[-(1:2)]) coxph(Surv(d$time, d$event) ~ x))[[1]])"""


def bare_cohort(samples: int, **columns: object) -> Cohort:
    """Return a cohort that has only its samples' names and a sheet."""
    sheet = pl.DataFrame({"sample": [f"s{row:05}" for row in range(samples)], **columns})
    nothing = pl.DataFrame(schema={"chrom": CHROM, "start": pl.Int64, "end": pl.Int64})
    segments = nothing.with_columns(sample=0, mean=0.0)
    names = sheet.select("sample", segmented=True)
    return Cohort(nothing, names, segments, np.empty((samples, 0), np.float32), sheet=sheet)


def wide(
    cohort: Cohort, kind: str, states: States, chrom: object = None, **more: object
) -> pl.DataFrame:
    """Return loci × samples as a table of states whose loci are named in the column `kind`."""
    rows = np.arange(len(states))
    chroms = [f"chr{code + 1}" for code in (rows % 22 if chrom is None else chrom)]
    loci = pl.DataFrame(
        {
            kind: [f"{kind}{row}" for row in rows],
            "chrom": chroms,
            "start": rows + 1,
            "end": rows + 1,
        },
        schema_overrides={kind: pl.String, "chrom": CHROM},
    )
    return sample_columns(loci.with_columns(**more), states.astype(np.int8), cohort)


def linked_by_burden(
    rng: np.random.Generator, samples: int, link: str, chromosomes: int = 22
) -> tuple[States, States, NDArray[np.int64]]:
    """Return the states of two arms per chromosome and of peaks, and each peak's chromosome.

    A sample's chromosomes are independent, given its burden. Within one, whole-chromosome changes
    take both arms, and a peak has its arm's change or a focal one.
    """
    burden = rng.beta(1.2, 3, samples).clip(0.01)
    if link == "two kinds":
        burden = np.where(rng.random(samples) < 0.4, 0.02, 0.5)

    def changes(count: int, most: float) -> NDArray[np.bool_]:
        share = rng.uniform(0.05, most, (count, 1))
        slope = rng.uniform(0.5, 1.5, (count, 1)) if link == "own slopes" else 1
        odds = expit(logit(share) + slope * (logit(burden) + 1))
        return rng.random(odds.shape) < (share * burden / 0.3 if link == "product" else odds)

    def signed(count: int, most: float) -> NDArray[np.int64]:
        gained = rng.random((count, samples)) < rng.beta(0.5, 0.5, (count, 1))
        return changes(count, most) * (2 * gained - 1)

    whole = signed(chromosomes, 0.3).repeat(2, axis=0)
    arms = np.where(whole, whole, signed(2 * chromosomes, 0.3))
    hosts = rng.integers(len(arms), size=chromosomes)
    return arms, np.where(changes(chromosomes, 0.2), 1, arms[hosts]), hosts // 2


def cooccurrence_of(arms: States, peaks: States, hosts: NDArray[np.int64]) -> pl.DataFrame:
    """Test what `linked_by_burden` returns."""
    cohort = bare_cohort(arms.shape[1])
    return find_cooccurrence(
        cohort,
        wide(cohort, "arm", arms, np.arange(len(arms)) // 2),
        wide(cohort, "target", peaks, hosts, call=pl.lit("gain")),
    )


def cooccurrence_rows(runs: int) -> Iterator[tuple[object, ...]]:
    """Yield the runs in 100 that have a hit, for each link."""
    for samples, chromosomes in (40, 22), (200, 22), (500, 6), (500, 22), (3000, 22):
        hits = []
        for link in LINKS:
            rng = np.random.default_rng(samples)
            cohorts = (linked_by_burden(rng, samples, link, chromosomes) for _ in range(runs))
            hits.append(100 * np.mean([(cooccurrence_of(*c)["q"] <= 0.05).any() for c in cohorts]))
        yield samples, chromosomes, *hits


def speed_rows(genes: int = 25_000, samples: int = 500) -> Iterator[tuple[object, ...]]:
    """Yield the CPU seconds of a whole survival scan, and of coxph on each gene's gains alone."""
    rng = np.random.default_rng(1)
    time, event = np.ceil(rng.exponential(800, samples)), 1 * (rng.random(samples) < 0.5)
    fresh = rng.choice(np.int8([-1, 0, 1]), (genes, samples), p=[0.2, 0.6, 0.2])
    starts = (rng.random(fresh.shape) < 80 / genes) * np.arange(genes)[:, None]
    segments = np.take_along_axis(fresh, np.maximum.accumulate(starts), axis=0)
    for name, states in ("80 segments a sample", segments), ("No two genes alike", fresh):
        # One gene shortens survival, so that the findings are also tested with burden.
        cohort = bare_cohort(samples, time=time // (1 + 2 * (states[100] > 0)), event=event)
        burden = cohort.samples.select("sample", fraction_altered=rng.random(samples))
        tables = (
            cohort,
            burden,
            wide(cohort, "arm", states[:40]),
            wide(cohort, "target", states[:40], call=pl.lit("gain")),
            wide(cohort, "gene", states, np.arange(genes) * 22 // genes),
        )
        ours = function_cpu(lambda t=tables: find_associations(*t, survival="time,event"), 1)
        with tempfile.NamedTemporaryFile() as file:
            some = pl.DataFrame(1 * (states[::25].T > 0))
            cohort.sheet.drop("sample").hstack(some).write_csv(file.name, separator="\t")
            theirs = 25 * float(subprocess.check_output(["Rscript", "-e", COXPH_LOOP, file.name]))
        yield name, ours, theirs, theirs / ours


def study_tables(file: str, build: str) -> tuple[Cohort, list[pl.DataFrame]]:
    """Return a real cohort, and the tables that `find_associations` takes after it."""
    genes, sheet = DATA / "annotation" / build, (DATA / file).with_name("samples.tsv")
    cohort = linmed.read_cohort(
        DATA / file,
        samples=sheet,
        genome=build,
        genes=genes / "genes.bed.gz",
        cytobands=genes / "cytoBand.txt.gz",
    )
    states = linmed.sample_states(cohort, linmed.call_shared(cohort))
    arms = linmed.arm_states(cohort, states)
    unflagged = linmed.focal_peaks(cohort).filter(pl.col("flag").is_null())
    peaks = linmed.peak_states(cohort, unflagged, states)
    burden = linmed.sample_burden(cohort, states, arms)
    return cohort, [burden, arms, peaks, linmed.gene_states(cohort, states)]


def shuffle_rows(runs: int) -> Iterator[tuple[object, ...]]:
    """Yield the runs in 100 in which each level has a hit, once the sheet's rows are shuffled."""
    for (file, build), questions in STUDIES.items():
        cohort, tables = study_tables(file, build)
        for asked in questions:
            hits = []
            for seed in range(runs):
                order = np.random.default_rng(seed).permutation(cohort.sheet.height)
                sheet = cohort.sheet[order].with_columns(cohort.samples["sample"])
                found = find_associations(replace(cohort, sheet=sheet), *tables, **asked)
                hits.extend(found.filter(pl.col("q") <= 0.05)["level"].unique())
            rates = (100 * hits.count(level) / runs for level in LEVELS)
            yield file.rsplit("/", 1)[0], " + ".join(np.hstack([*asked.values()])), *rates


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("what", choices=("speed", "shuffles", "cooccurrence"))
    parser.add_argument("--runs", type=int, default=100)
    asked = parser.parse_args()
    if asked.what == "speed":
        print_table(("Genes", "linmed, CPU s", "coxph loop, CPU s", "Ratio"), speed_rows())
    elif asked.what == "shuffles":
        print_table(("Cohort", "Test", *LEVELS), shuffle_rows(asked.runs))
    else:
        print_table(("Samples", "Chromosomes", *LINKS), cooccurrence_rows(asked.runs))
