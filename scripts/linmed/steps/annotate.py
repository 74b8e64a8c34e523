"""Name the carriers, genes and cytobands of the results."""

from linmed.annotate.names import with_names
from linmed.estimate.carriers import carrier_calls, carrier_frequency, with_carriers
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    """Publish the tables of regions and peaks, and save the carrier calls behind them."""
    cohort = job.cohort()
    genes, cytobands = cohort.genes, cohort.cytobands
    regions = job.table("shared_regions")

    states = job.table("states")
    job.save("carriers", carrier_calls(cohort, states))
    job.save("frequency", carrier_frequency(cohort, states))
    for name, table in (("regions", regions), ("peaks", job.table("focal_peaks"))):
        annotated = with_carriers(with_names(table, genes, cytobands), cohort, states)
        job.publish(name, annotated.drop("first", "stop"))
