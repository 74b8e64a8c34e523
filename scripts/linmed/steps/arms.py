"""Find the arms that each sample, and the cohort, gains or loses."""

from linmed.estimate.arms import arm_shares, arm_states
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    states = arm_states(job.cohort(), job.table("states"))
    job.publish("arm_states", states)
    job.publish("arms", arm_shares(states, job.settings["fdr"]))
