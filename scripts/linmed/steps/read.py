"""Parse, and segment, one batch of the files that no earlier run has parsed."""

from functools import partial
from pathlib import Path

import polars as pl

from linmed.core.parallel import thread_map
from linmed.pipeline.array_files import segment_ahead
from linmed.pipeline.job import Job
from linmed.pipeline.load import Loader
from linmed.prepare.lift import chain_in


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
    loader = Loader(job.settings, job.settings["files"], downloads, job.threads)
    loader.cache, loader.checksums = job.cache, job.checksums
    if chains := job.settings.get("chain_files"):
        loader.find_chain = partial(chain_in, Path(chains[0]).parent)
    elif job.has("chains"):
        loader.find_chain = partial(chain_in, job.path("chains"))
    return loader
