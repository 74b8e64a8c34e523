"""Join, centre, segment and check the samples."""

from linmed.pipeline.cohort_files import save_cohort
from linmed.pipeline.job import Job
from linmed.steps.read import loader_of


def run(job: Job) -> None:
    folder = job.path("cohort")
    folder.mkdir(exist_ok=True)
    cohort = loader_of(job).cohort(folder)
    save_cohort(cohort, folder)
    job.save("qc", cohort.qc)
    job.notes += cohort.notes
    if job.cache:
        job.cache.discard_unused()
