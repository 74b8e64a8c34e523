"""Gather the tables that both the report and the figures draw."""

from dataclasses import fields

from linmed.core.settings import DEFAULTS
from linmed.pipeline.job import Job
from linmed.report.results import Results


def load_results(job: Job) -> Results:
    """Fill each field of `Results` for which the rule names a table, such as `roc/summary`."""
    cohort, config = job.cohort(), DEFAULTS | job.settings.get("config", job.settings)
    tables = {
        field.name: job.table(name)
        for field in fields(Results)
        for name in (field.name, f"roc/{field.name.removeprefix('roc_')}")
        if job.has_table(name)
    }
    return Results(
        cohort=cohort,
        chromosomes=cohort.sizes,
        cytobands=cohort.cytobands,
        config=config,
        versions=job.settings.get("versions", {}),
        phenotypes={
            column: dict(cohort.sheet["sample", column].drop_nulls().rows())
            for column in config["phenotype"]
        },
        notes=tuple(job.earlier_notes),
        **tables,
    )
