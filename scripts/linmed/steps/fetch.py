"""Download the remote sources, and the genes and cytobands of the build."""

from linmed.pipeline.downloads import download
from linmed.pipeline.job import Job


def run(job: Job) -> None:
    download(job.settings, job.settings["remote"], job.path("downloads"))
