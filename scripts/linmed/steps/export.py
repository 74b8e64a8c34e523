"""Export the results as a workbook."""

from linmed.pipeline.job import Job
from linmed.report.workbook import MAX_ROWS, write_workbook

# Tables with a row per probe or a column per sample are too large to browse, and stay TSV only.
SHEETS = (
    *("peaks", "regions", "arms", "genes", "gene_lists", "qc", "burden", "associations"),
    *("survival_curves", "cooccurrence", "roc/summary", "roc/power", "roc/phenotype"),
)


def run(job: Job) -> None:
    tables = {name: job.table(name) for name in SHEETS if job.has_table(name)}
    for name, table in tables.items():
        if table.height > MAX_ROWS:
            job.note(f"results.xlsx holds only the first {MAX_ROWS:,} rows of {name}.tsv.")
    sheets = {name.replace("/", "_"): table for name, table in tables.items()}
    write_workbook(sheets, job.path("results.xlsx"))
