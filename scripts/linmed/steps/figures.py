"""Draw the main figures for a journal."""

from linmed.pipeline.job import Job
from linmed.report.figures import write_figures
from linmed.steps._results import load_results


def run(job: Job) -> None:
    write_figures(load_results(job), job.folder / "figures")
