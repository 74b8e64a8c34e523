"""Find the arms that the cohort gains or loses."""

from linmed.estimate.arms import shared_arms
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    job.publish("arms", shared_arms(job.cohort(), fdr=job.settings["fdr"]))
