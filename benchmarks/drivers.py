"""Textbook drivers of six TCGA cohorts in linmed's peaks, beside GISTIC2's.

python -m benchmarks.drivers DATA

DATA holds tcga/ and annotation/hg19/. For a cohort's left-out figures, the constants that were
tuned are chosen again from a grid, on the other five cohorts.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import linmed
from benchmarks.timing import print_table
from linmed.annotate.names import with_names
from linmed.core.cohort import Cohort

TIGHT = 5  # genes
GRID = {
    "search.LENGTH_SCALE": [1e8, 3e8],
    "search.FINDING": [0.5, 1],
    "search.PLACING": [2, 8],
    "gene_priors.WIDE_ROOM": [2e5, 1e6],
    "targets.BLUR": [0.0, 0.03],
    "targets.EVIDENCE": [{1: 2.5, -1: 3.5}, {1: 3.5, -1: 4.5}],
}
NO_PRIOR = {"search.with_priors": lambda genes: genes.with_columns(prior=1e5)}


def read_tcga(data: Path, name: str) -> Cohort:
    """Return a cohort as `linmed run` prepares it."""
    annotation = data / "annotation" / "hg19"
    return linmed.read_cohort(
        data / "tcga" / name / "segments.seg.gz",
        genes=annotation / "genes.bed.gz",
        cytobands=annotation / "cytoBand.txt.gz",
    )


def counts(cohort: Cohort, drivers: pl.DataFrame, constants: dict[str, object]) -> list[int]:
    """Return the drivers in a somatic peak, in a tight one, and as its target; and the peaks."""
    with ExitStack() as stack:
        for name, value in constants.items():
            stack.enter_context(patch(f"linmed.peaks.{name}", value))
        peaks = linmed.focal_peaks(cohort).filter(germline=False)
    genes = pl.col("genes").str.split(",")
    named = with_names(peaks, cohort.genes, cohort.cytobands)
    pairs = named.with_columns(gene=genes, size=genes.list.len()).explode("gene")
    held = pairs.join(drivers, on=["call", "gene"])
    kinds = held, held.filter(pl.col("size") <= TIGHT), held.filter(gene=pl.col("target"))
    return [*(kind["gene"].n_unique() for kind in kinds), peaks.height]


def gistic2_counts(data: Path, name: str, drivers: pl.DataFrame) -> list[int]:
    """Return GISTIC2's figures, as `counts` does linmed's."""
    sizes = drivers["gistic2_genes"]
    peaks = pl.read_csv(data / "tcga" / name / "gistic2_peaks.tsv", separator="\t")
    return [sizes.count(), (sizes <= TIGHT).sum(), drivers["gistic2_target"].sum(), peaks.height]


def rows(data: Path) -> Iterator[list[object]]:
    """Yield a row for each cohort, and their sum."""
    drivers = pl.read_csv(data / "tcga" / "drivers.tsv", separator="\t", null_values="NA")
    choices = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    names, sizes, fixed, tried = [], [], [], []
    for (name,), own in drivers.sort("cohort").group_by("cohort", maintain_order=True):
        cohort = read_tcga(data, name)
        names.append(name)
        sizes.append(own.height)
        ours = [counts(cohort, own, constants) for constants in ({}, NO_PRIOR)]
        fixed.append([gistic2_counts(data, name, own), *ours])
        tried.append([counts(cohort, own, constants) for constants in choices])
    found = np.array(tried)[:, :, :3].sum(axis=2)
    chosen = (found.sum(axis=0) - found).argmax(axis=1)
    table = np.insert(fixed, 2, np.array(tried)[np.arange(len(names)), chosen], axis=1)
    for name, size, row in [
        *zip(names, sizes, table, strict=True),
        ("all", sum(sizes), table.sum(0)),
    ]:
        yield [name, size, *("/".join(map(str, cell)) for cell in row)]


def halves(data: Path) -> list[int]:
    """Return the `counts` of all cohorts, summed over both halves of three random splits."""
    drivers = pl.read_csv(data / "tcga" / "drivers.tsv", separator="\t")
    total = np.zeros(4, int)
    for (name,), own in drivers.group_by("cohort"):
        cohort = read_tcga(data, name)
        for seed, half in product(range(3), range(2)):
            kept = np.random.default_rng(seed).permutation(cohort.samples.height) % 2 == half
            segments = cohort.segments.filter(kept[cohort.segments["sample"]])
            segments = segments.with_columns(sample=kept.cumsum()[segments["sample"]] - 1)
            part = replace(cohort, samples=cohort.samples.filter(kept), segments=segments)
            total += counts(part, own, {})
    return total.tolist()


def main(data: Path) -> None:
    print("In a peak / in a tight one / its target / peaks")
    print_table(["Cohort", "Drivers", "GISTIC2", "linmed", "Left out", "No prior"], rows(data))
    print("Random halves, on average:", *(round(count / 6) for count in halves(data)))
    flags = linmed.focal_peaks(read_tcga(data, "normals"))["flag"]
    print(f"The normals give {flags.len()} peaks, of which {flags.null_count()} are unflagged.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
