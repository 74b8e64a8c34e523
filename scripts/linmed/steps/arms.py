"""Find the arms that each sample, and the cohort, gains or loses."""

from linmed.estimate.arms import arm_states, shared_arms
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    cohort, states = job.cohort(), job.table("states")
    job.publish("arm_states", arm_states(cohort, states))
    job.publish("arms", shared_arms(cohort, states=states, fdr=job.settings["fdr"]))
