"""Export the results as browser tracks and as a workbook."""

import polars as pl

from linmed.pipeline.job import Job
from linmed.report.tracks import write_bed, write_bedgraph
from linmed.report.workbook import MAX_ROWS, write_workbook

# Tables with a row per probe or a column per sample are too large to browse, and stay TSV only.
SHEETS = (
    *("peaks", "regions", "arms", "genes", "gene_lists", "qc", "burden", "associations"),
    *("survival_curves", "cooccurrence", "roc/summary", "roc/power", "roc/phenotype"),
)


def run(job: Job) -> None:
    _export_tracks(job)
    tables = {name: job.table(name) for name in SHEETS if job.has_table(name)}
    for name, table in tables.items():
        if table.height > MAX_ROWS:
            job.note(f"results.xlsx holds only the first {MAX_ROWS:,} rows of {name}.tsv.")
    sheets = {name.replace("/", "_"): table for name, table in tables.items()}
    write_workbook(sheets, job.path("results.xlsx"))


def _export_tracks(job: Job) -> None:
    for name, description in (("regions", "Shared regions"), ("peaks", "Focal peaks")):
        write_bed(job.table(name), job.path(f"tracks/{name}.bed"), description)
    write_bedgraph(
        job.table("linear_median"),
        pl.col("median").log(2),
        job.path("tracks/log2_median.bedGraph"),
        "Median log2 ratio",
    )
    calls = job.table("calls")
    for call in ("gain", "loss"):
        path = job.path(f"tracks/{call}_share.bedGraph")
        write_bedgraph(calls, pl.col(f"{call}_pi"), path, f"Share with a {call}", call)
