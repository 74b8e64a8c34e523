"""Download the chain files that lead from the arrays' builds to that of --lift-to."""

from linmed.pipeline.downloads import download_chains
from linmed.pipeline.job import Job
from linmed.steps.read import loader_of


def run(job: Job) -> None:
    download_chains(job.settings, loader_of(job).builds(), job.path("chains"))
