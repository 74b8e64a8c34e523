"""List what moved since the results that are now published, and write the workbook."""

import polars as pl

from linmed.pipeline.job import Job
from linmed.pipeline.publish import published_tables
from linmed.read.results import read_result
from linmed.report.changes import SCHEMA, changes
from linmed.report.workbook import MAX_ROWS, write_workbook

COMPARED = ["qc", "regions", "peaks"]
# Tables with a row per probe or a column per sample are too large to browse, and stay TSV only.
SHEETS = (
    *("peaks", "regions", "arms", "genes", "gene_lists", "qc", "burden", "associations"),
    *("survival_curves", "cooccurrence", "roc/summary", "roc/power", "roc/phenotype"),
)


def run(job: Job) -> None:
    job.publish("changes", _changes(job))
    tables = {name: job.table(name) for name in SHEETS if job.has_table(name)}
    for name, table in tables.items():
        if table.height > MAX_ROWS:
            job.note(f"results.xlsx holds only the first {MAX_ROWS:,} rows of {name}.tsv.")
    sheets = {name.replace("/", "_"): table for name, table in tables.items()}
    write_workbook(sheets, job.path("results.xlsx"))


def _changes(job: Job) -> pl.DataFrame:
    paths = published_tables(job.folder.parents[2], COMPARED)
    if not paths:
        return SCHEMA.to_frame()
    for name in sorted(set(COMPARED) - paths.keys()):
        job.note(f"The previous {name}.tsv was edited or gone, so changes.tsv does not cover it.")
    after = {name: job.table(name) for name in COMPARED}
    # A table with nothing to compare it to counts as unchanged.
    return changes(after | {name: read_result(path) for name, path in paths.items()}, after)
