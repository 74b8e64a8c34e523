"""Draw the figures for a journal."""

from dataclasses import fields

from linmed.pipeline.job import Job
from linmed.report.figures.write import write_figures
from linmed.report.findings import Findings


def load_findings(job: Job) -> Findings:
    """Fill each field for which the rule names a table, such as `roc/summary`."""
    tables = {
        field.name: job.table(name)
        for field in fields(Findings)
        for name in (field.name, f"roc/{field.name.removeprefix('roc_')}")
        if job.has_table(name)
    }
    return Findings(cohort=job.cohort(), config=dict(job.settings), **tables)


def run(job: Job) -> None:
    write_figures(load_findings(job), job.folder / "figures")
