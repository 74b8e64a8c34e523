"""Find the focal peaks."""

from pathlib import Path

from linmed.peaks.search import focal_peaks
from linmed.pipeline.job import Job
from linmed.read.annotation.labels import read_regions


def run(job: Job) -> None:
    """Save the peaks, which `annotate` names and publishes."""
    cohort = job.cohort()
    fdr, exclude_file = job.settings["fdr"], job.settings["exclude"]
    exclude = read_regions(Path(exclude_file)) if exclude_file else None
    job.save("focal_peaks", focal_peaks(cohort, fdr=fdr, exclude=exclude))
