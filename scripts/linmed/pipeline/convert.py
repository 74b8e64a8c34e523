"""Write any readable input as the plain matrix, not normalised."""

import gzip
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.core.tables import guard
from linmed.pipeline.cache import WorkCache
from linmed.pipeline.cohort_files import new_matrix
from linmed.pipeline.load import Loader
from linmed.prepare.arrays import BATCH_VALUES
from linmed.prepare.builds import require_one_build
from linmed.prepare.grid import Grid, join_designs, require_room
from linmed.prepare.replicates import array_rows, mean_row
from linmed.prepare.samples import Sample, gather_samples


def convert(loader: Loader, out: Path) -> list[str]:
    """Write `probe chrom start end` and a column of log2 ratios per sample; return any notes.

    `out` appears whole or not at all. Its name may ask for `.csv`, `.gz` or both.
    """
    inputs = [loader.options.probe_map, *(path for _, path in loader.files)]
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    if out.exists() and any(out.samefile(path) for path in inputs if path):
        raise InputError(f"{out} is an input, which linmed never replaces. Choose another --out.")

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".linmed-", dir=out.parent) as folder:
        scratch, draft = Path(folder, f"for-{out.name}"), Path(folder, out.name)
        arrays, notes = replace(loader, cache=WorkCache(scratch)).arrays()
        require_one_build(arrays)
        samples, grid = gather_samples(arrays)[0], join_designs(arrays)
        require_room(len(samples), grid.probes.height)
        separator = "," if ".csv" in out.suffixes else "\t"
        zipped = out.suffix == ".gz"
        with gzip.GzipFile(draft, "wb", 3, mtime=0) if zipped else draft.open("wb") as file:
            for block in _blocks(samples, grid, scratch):
                safe = block.with_columns(guard(pl.col(pl.String)))
                text = safe.write_csv(include_header=False, separator=separator, null_value="NA")
                file.write(text.encode())
        draft.replace(out)
    return [*notes, *grid.notes]


def _blocks(samples: list[Sample], grid: Grid, scratch: Path) -> Iterator[pl.DataFrame]:
    """Yield the header, then the rows a few at a time."""
    header = [*grid.probes.columns, *(sample.name for sample in samples)]
    yield pl.DataFrame([header], orient="row")

    size, step = grid.probes.height, max(BATCH_VALUES // len(samples), 1)
    matrix, empty = new_matrix(scratch, (len(samples), size)), np.full(size, np.nan, np.float32)
    for row, sample in enumerate(samples):
        matrix[row] = mean_row(array_rows(sample, grid) or [empty], levelled=False)
    for first in range(0, size, step):
        block = enumerate(matrix[:, first : first + step])
        columns = [pl.Series(str(row), log2, nan_to_null=True) for row, log2 in block]
        yield grid.probes.slice(first, step).hstack(columns)
