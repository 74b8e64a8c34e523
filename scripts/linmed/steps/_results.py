"""Gather the tables that both the report and the figures draw."""

from linmed.core.settings import DEFAULTS
from linmed.pipeline.cohort_files import load_cohort
from linmed.pipeline.job import Job
from linmed.report.results import Results

TABLES = {
    "qc": ("prepare", "qc"),
    "chromosomes": ("prepare", "sizes"),
    "cytobands": ("prepare", "cytobands"),
    "linear_median": ("median", "linear_median"),
    "calls": ("call", "calls"),
    "arms": ("peaks", "arms"),
    "carriers": ("annotate", "carriers"),
    "frequency": ("annotate", "frequency"),
    "regions": ("annotate", "regions"),
    "peaks": ("annotate", "peaks"),
    "genes": ("annotate", "genes"),
    "gene_lists": ("annotate", "gene_lists"),
    "roc_summary": ("score", "roc/summary"),
    "roc_curves": ("score", "roc/curves"),
    "roc_densities": ("score", "roc/densities"),
    "operating_points": ("score", "roc/operating_points"),
    "phenotype": ("phenotype", "roc/phenotype"),
    "power": ("power", "roc/power"),
    "power_curves": ("power", "roc/power_curves"),
    "changes": ("changes", "changes"),
}


def load_results(job: Job) -> Results:
    """Return whichever of the tables this job's input steps made."""
    tables = {name: job.table(*source) for name, source in TABLES.items() if job.has(*source)}
    return Results(
        cohort=load_cohort(job),
        config=DEFAULTS | job.settings.get("config", job.settings),
        versions=job.settings.get("versions", {}),
        phenotypes=job.settings.get("phenotypes") or {},
        notes=tuple(dict.fromkeys(job.earlier_notes())),
        **tables,
    )
