"""Gather the tables that both the report and the figures draw."""

from dataclasses import fields

from linmed.core.settings import DEFAULTS
from linmed.pipeline.job import Job
from linmed.report.findings import Findings


def load_findings(job: Job) -> Findings:
    """Fill each field of `Findings` for which the rule names a table, such as `roc/summary`."""
    tables = {
        field.name: job.table(name)
        for field in fields(Findings)
        for name in (field.name, f"roc/{field.name.removeprefix('roc_')}")
        if job.has_table(name)
    }
    return Findings(
        cohort=job.cohort(),
        config=DEFAULTS | job.settings.get("config", job.settings),
        versions=job.settings.get("versions", {}),
        notes=tuple(job.earlier_notes),
        **tables,
    )
