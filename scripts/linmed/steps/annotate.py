"""Name the carriers, genes and cytobands of the shared regions."""

from linmed.annotate.names import with_names
from linmed.core.states import sample_columns
from linmed.estimate.carriers import region_states, with_carriers
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    """Publish the regions, and save each sample's state on them."""
    cohort, states = job.cohort(), job.table("states")
    regions = with_names(job.table("shared_regions"), cohort.genes, cohort.cytobands)
    job.publish("regions", with_carriers(regions, cohort, states).drop("first", "stop"))
    found = region_states(regions, cohort, states)
    job.save("region_states", sample_columns(regions["chrom", "start", "end"], found, cohort))
