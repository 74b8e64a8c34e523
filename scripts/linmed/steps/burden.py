"""Count each sample's burden, and test pairs of changes against it."""

from linmed.associate.burden import sample_burden
from linmed.associate.cooccurrence import find_cooccurrence
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort, arms = job.cohort(), job.table("arm_states")
    job.publish("burden", sample_burden(cohort, job.table("states"), arms))
    peaks = job.table("peak_states").filter(job.table("peaks")["flag"].is_null())
    job.publish("cooccurrence", find_cooccurrence(cohort, arms, peaks))
