"""Compare this run with the results that are published, before it replaces them."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from linmed.core.genome import CHROM
from linmed.core.tables import unguard
from linmed.pipeline.job import Job
from linmed.pipeline.publish import published_tables
from linmed.report.changes import SCHEMA, changes

COMPARED = ["qc", "regions", "peaks"]


def run(job: Job) -> None:
    paths = published_tables(job.folder.parents[2], COMPARED)
    if not paths:
        job.publish("changes", SCHEMA.to_frame())
        return
    after = {name: job.table(name) for name in COMPARED}
    # A table with nothing to compare it to counts as unchanged.
    before = after | {name: _read(path) for name, path in paths.items()}
    job.publish("changes", changes(before, after))
    for name in sorted(set(COMPARED) - paths.keys()):
        job.note(f"The previous {name}.tsv was edited or gone, so changes.tsv does not cover it.")


def _read(path: Path) -> pl.DataFrame:
    table = pl.read_csv(path.read_bytes(), separator="\t", infer_schema=False)
    return table.with_columns(
        cs.exclude("sample").replace("NA", None),
    ).with_columns(
        unguard(cs.by_name("sample", require_all=False)),
        cs.by_name("start", "end", require_all=False).cast(pl.Int64),
        cs.by_name("used", require_all=False).as_expr() == "true",
        cs.by_name("chrom", require_all=False).cast(CHROM),
    )
