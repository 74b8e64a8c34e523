"""Gather the tables that both the report and the figures draw."""

from dataclasses import fields

import polars as pl

from linmed.core.settings import DEFAULTS
from linmed.pipeline.job import Job
from linmed.report.findings import Findings

# These tables can have millions of rows, and most of their columns are never shown.
SHOWN = {"calls": ["call", "q", "gain_pi", "loss_pi"], "linear_median": ["median", r"^cn_\d.*$"]}


def load_findings(job: Job) -> Findings:
    """Fill each field of `Findings` for which the rule names a table, such as `roc/summary`."""
    tables = {
        field.name: pl.scan_ipc(job.path(f"{name}.arrow")).select(SHOWN.get(name, "*")).collect()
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
