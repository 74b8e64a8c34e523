"""List what moved since the results that are now published, and write the workbook."""

import polars as pl

from linmed.core.tables import rounded
from linmed.pipeline.job import Job
from linmed.pipeline.publish import published_tables
from linmed.read.results import read_result
from linmed.report.changes import NO_CHANGES, changes
from linmed.report.workbook import MAX_ROWS, write_workbook

COMPARED = ["qc", "regions", "peaks"]
SHEETS = (
    *("peaks", "regions", "arms", "genes", "gene_lists", "qc", "burden", "associations"),
    *("survival_curves", "cooccurrence", "roc/summary", "roc/power", "roc/phenotype"),
    *("roc/fits", "roc/comparison", "roc/operating_points"),
)
# Tables with a column per sample, and whose rows they have. Large ones stay TSV only.
BY_SAMPLE = {
    "arm_states": "arms",
    "peak_states": "peaks",
    "gene_states": "genes",
    "gene_log2": "genes",
}
MOST_CELLS, MOST_COLUMNS = 100_000, 2_000


def run(job: Job) -> None:
    job.save("changes", _changes(job))
    tables = {name: job.table(name) for name in SHEETS if job.has_table(name)}
    samples = tables["burden"].height
    for name, loci in BY_SAMPLE.items():
        if samples <= MOST_COLUMNS and 0 < samples * tables[loci].height <= MOST_CELLS:
            tables[name] = job.table(name)
    for name, table in tables.items():
        if table.height > MAX_ROWS:
            job.note(f"results.xlsx holds only the first {MAX_ROWS:,} rows of {name}.tsv.")
    sheets = {name.replace("/", "_"): table for name, table in tables.items()}
    write_workbook(sheets, job.path("results.xlsx"))


def _changes(job: Job) -> pl.DataFrame:
    paths = published_tables(job.folder.parents[2], COMPARED)
    if not paths:
        return NO_CHANGES
    for name in sorted(set(COMPARED) - paths.keys()):
        job.note(f"The previous {name}.tsv was edited or gone, so changes.tsv does not cover it.")
    after = {name: rounded(job.table(name)) for name in COMPARED}
    # A table with nothing to compare it to counts as unchanged.
    return changes(after | {name: read_result(path) for name, path in paths.items()}, after)
