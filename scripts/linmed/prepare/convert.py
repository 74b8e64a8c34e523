"""Write any readable input as the plain matrix, not normalised."""

import gzip
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import SegmentedProfiles
from linmed.core.tables import guard
from linmed.prepare.arrays import (
    BATCH_VALUES,
    Array,
    Design,
    arrays_in_memory,
    count_measured,
    sort_profiles,
    stored_log2,
)
from linmed.prepare.builds import require_one_build
from linmed.prepare.grid import Grid, join_designs, require_room
from linmed.prepare.samples import Sample, gather_samples
from linmed.prepare.track import array_rows, mean_row
from linmed.read.arrays import ArrayFile, array_files
from linmed.read.options import ReadOptions


def convert(paths: Sequence[Path | ArrayFile], options: ReadOptions, out: Path) -> list[str]:
    """Write `probe chrom start end` and a column of log2 ratios per sample; return any notes.

    `out` appears whole or not at all. Its name may ask for `.csv`, `.gz` or both.
    """
    files = [path for path in paths if isinstance(path, ArrayFile)]
    local = [Path(path) for path in paths if not isinstance(path, ArrayFile)]
    inputs = [*local, *(file.path for file in files), *filter(None, [options.probe_map])]
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input, which linmed never replaces. Choose another --out.")

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".linmed-", dir=out.parent) as folder:
        scratch, draft = Path(folder), Path(folder, out.name)
        arrays, notes = _read([*files, *array_files(local)], options, scratch)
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


def _read(
    files: list[ArrayFile], options: ReadOptions, scratch: Path
) -> tuple[list[Array], list[str]]:
    """Return the files' arrays, whose values wait in `scratch`, and the readers' notes."""
    arrays, notes, designs = [], set[str](), dict[str, Design]()
    path = scratch / "arrays.f32"
    with path.open("wb") as values:
        for file in files:
            for profiles in file.load(options, scratch):
                notes.update(profiles.notes)
                if isinstance(profiles, SegmentedProfiles):
                    arrays += arrays_in_memory(profiles, str(file.path))
                    continue
                design, columns = sort_profiles(profiles)
                design = designs.setdefault(design.digest, design)
                array = partial(Array, file=str(file.path), build=profiles.build)
                for name, log2 in columns:
                    load = partial(stored_log2, path, log2.size, values.tell())
                    arrays.append(array(name, design, load, log2.size, count_measured(log2)))
                    values.write(log2.data)
    if not arrays:
        raise InputError("The input holds no arrays. Check INPUT.")
    return arrays, sorted(notes)


def _blocks(samples: list[Sample], grid: Grid, scratch: Path) -> Iterator[pl.DataFrame]:
    """Yield the header, then the rows a few at a time."""
    header = [*grid.probes.columns, *(sample.name for sample in samples)]
    yield pl.DataFrame([header], orient="row")

    path, size = scratch / "samples.f32", grid.probes.height
    empty = np.full(size, np.nan, np.float32)
    with path.open("wb") as file:
        for sample in samples:
            file.write(mean_row(array_rows(sample, grid) or [empty], levelled=False).data)
    step = max(BATCH_VALUES // len(samples), 1)
    for first in range(0, size, step):
        rows = slice(first, first + step)
        block = np.array(np.memmap(path, np.float32, "r", shape=(len(samples), size))[:, rows])
        columns = [pl.Series(str(i), log2, nan_to_null=True) for i, log2 in enumerate(block)]
        yield grid.probes[rows].hstack(columns)
