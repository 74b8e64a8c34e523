"""Compare this run with the results that are published, before it replaces them."""

from linmed.pipeline.job import Job
from linmed.pipeline.publish import published_tables
from linmed.read.results import read_result
from linmed.report.changes import SCHEMA, changes

COMPARED = ["qc", "regions", "peaks"]


def run(job: Job) -> None:
    paths = published_tables(job.folder.parents[2], COMPARED)
    if not paths:
        job.publish("changes", SCHEMA.to_frame())
        return
    after = {name: job.table(name) for name in COMPARED}
    # A table with nothing to compare it to counts as unchanged.
    before = after | {name: read_result(path) for name, path in paths.items()}
    job.publish("changes", changes(before, after))
    for name in sorted(set(COMPARED) - paths.keys()):
        job.note(f"The previous {name}.tsv was edited or gone, so changes.tsv does not cover it.")
