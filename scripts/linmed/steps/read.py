"""Parse, and segment, one batch of the files that no earlier run has parsed."""

from functools import partial
from pathlib import Path

import polars as pl

from linmed.core.parallel import thread_map
from linmed.pipeline.array_files import segment_ahead
from linmed.pipeline.job import Job
from linmed.pipeline.load import Loader


def run(job: Job) -> None:
    batch = job.settings["batch"]
    number, count = map(int, batch.split("-of-"))
    arrays, _ = loader_of(job).arrays(slice(number - 1, None, count))
    if count > 1 and job.cache:
        thread_map(partial(segment_ahead, job.cache), arrays, job.threads)
    job.save(f"batches/{batch}", pl.DataFrame({"array": [array.name for array in arrays]}))


def loader_of(job: Job) -> Loader:
    """Return what reads the job's files, through the cache."""
    downloads = job.path("downloads") if job.has("downloads") else None
    given = job.settings.get("chain_files")
    chains = Path(given[0]).parent if given else job.folder / "chains"
    files = job.settings["files"]
    return Loader(job.settings, files, downloads, chains, job.threads, job.cache, job.checksums)
