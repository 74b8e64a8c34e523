"""Carry the results over to genes."""

from pathlib import Path

import polars as pl

from linmed.annotate.by_sample import gene_log2, gene_states
from linmed.annotate.gene_lists import count_gene_lists
from linmed.annotate.genes import gene_table
from linmed.pipeline.job import Job
from linmed.read.annotation.genes import read_gene_list


def run(job: Job) -> None:
    cohort = job.cohort()
    states, log2 = gene_states(cohort, job.table("states")), gene_log2(cohort)
    calls = job.scan("calls").select("call", "copy_number", "pi", "q").collect()
    genes = gene_table(cohort, calls, job.table("linear_median"), job.table("peaks"), states, log2)
    job.save("genes", genes)
    job.save("gene_states", states)
    job.save("gene_log2", log2)

    lists = _gene_lists([Path(file) for file in job.settings["gene_lists"]])
    if lists and genes.is_empty():
        job.note("The gene lists could not be counted without genes: give --genome or --genes.")
    job.save("gene_lists", count_gene_lists(genes, lists))
    listed = sorted(set().union(*lists.values()))
    job.save("listed_genes", pl.DataFrame({"gene": listed}, {"gene": pl.String}))


def _gene_lists(paths: list[Path]) -> dict[str, list[str]]:
    """Name each list after its file, with a number where two files share a name."""
    stems = [path.name.removesuffix(".gz").rsplit(".", 1)[0] for path in paths]
    return {
        stem if stems.count(stem) == 1 else f"{stem} ({number})": read_gene_list(path)
        for number, (stem, path) in enumerate(zip(stems, paths, strict=True), start=1)
    }
