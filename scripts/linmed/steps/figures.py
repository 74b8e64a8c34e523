"""Draw the figures for a journal."""

from linmed.pipeline.job import Job
from linmed.report.figures.write import write_figures
from linmed.steps._findings import load_findings


def run(job: Job) -> None:
    write_figures(load_findings(job), job.folder / "figures")
