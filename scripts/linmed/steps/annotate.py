"""Name the carriers, genes and cytobands of the results."""

from pathlib import Path

from linmed.annotate.gene_lists import count_gene_lists
from linmed.annotate.genes import gene_calls, gene_probes, gene_states
from linmed.annotate.names import with_names
from linmed.estimate.carriers import carrier_calls, carrier_frequency, with_carriers
from linmed.pipeline.job import Job
from linmed.read.annotation.genes import read_gene_list


def run(job: Job) -> None:
    """Publish the tables of regions, peaks and genes, and save the carrier calls behind them."""
    cohort = job.cohort()
    genes, cytobands = cohort.genes, cohort.cytobands
    regions, medians = job.table("shared_regions"), job.table("linear_median")

    states = job.table("states")
    job.save("carriers", carrier_calls(cohort, states))
    job.save("frequency", carrier_frequency(cohort, states))
    for name, table in (("regions", regions), ("peaks", job.table("focal_peaks"))):
        annotated = with_carriers(with_names(table, genes, cytobands), cohort, states)
        job.publish(name, annotated.drop("first", "stop"))

    links = gene_probes(genes, medians)
    called = gene_calls(genes, links, job.table("calls"), medians)
    job.publish("genes", called)
    job.publish("gene_states", gene_states(genes, links, cohort, states))

    lists = _gene_lists([Path(file) for file in job.settings["gene_lists"]])
    if lists and genes.is_empty():
        job.note("The gene lists could not be counted without genes: give --genome or --genes.")
    job.publish("gene_lists", count_gene_lists(called, lists))


def _gene_lists(paths: list[Path]) -> dict[str, list[str]]:
    """Name each list after its file, with a number where two files share a name."""
    stems = [path.name.removesuffix(".gz").rsplit(".", 1)[0] for path in paths]
    return {
        stem if stems.count(stem) == 1 else f"{stem} ({number})": read_gene_list(path)
        for number, (stem, path) in enumerate(zip(stems, paths, strict=True), start=1)
    }
