"""Find the focal peaks and the shared arms."""

from pathlib import Path

from linmed.estimate.arms import shared_arms
from linmed.peaks.search import focal_peaks
from linmed.pipeline.cohort_files import load_cohort
from linmed.pipeline.job import Job
from linmed.read.annotation.labels import read_regions


def run(job: Job) -> None:
    """Save `peaks`, which `annotate` publishes, and publish `arms`."""
    cohort = load_cohort(job)
    fdr, exclude_file = job.settings["fdr"], job.settings["exclude"]
    exclude = read_regions(Path(exclude_file)) if exclude_file else None
    job.save("peaks", focal_peaks(cohort, fdr=fdr, exclude=exclude))
    job.publish("arms", shared_arms(cohort, fdr=fdr))
