"""The cohort between steps: its tables, and a matrix that stays on disk."""

import shutil
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort, cohort_matrix
from linmed.core.errors import InputError
from linmed.pipeline.checksums import read_json, signature, write_json

MATRIX_FILE, FACTS_FILE = "log2.npy", "cohort.json"


@dataclass(frozen=True)
class DiskMatrix:
    """A `.npy` file that is mapped only while a part of it is copied, so memory stays small."""

    path: Path

    def __getitem__(self, key: Any, /) -> NDArray[np.float32]:
        return np.array(np.load(self.path, mmap_mode="r")[key])


@dataclass(frozen=True)
class MatrixWriter(DiskMatrix):
    """Writes rows in any order. Unlike a mapped file, it reports a full disk as an error."""

    header_bytes: int

    def __setitem__(self, row: int, values: NDArray[np.float32], /) -> None:
        with self.path.open("r+b") as file:
            file.seek(self.header_bytes + row * values.nbytes)
            file.write(values.data)


def new_matrix(folder: Path, shape: tuple[int, int]) -> MatrixWriter:
    """Start the cohort's matrix, of which every row must then be written."""
    needed, free = 4 * shape[0] * shape[1], shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"{shape[0]:,} samples on {shape[1]:,} probes need {needed / 1e9:.1f} GB, but the disk "
            f"of --out has {free / 1e9:.1f} GB free. Make room, or choose another --out."
        )
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    with (folder / MATRIX_FILE).open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        return MatrixWriter(folder / MATRIX_FILE, file.tell())


def save_table(table: pl.DataFrame, path: Path, cohort: Path) -> None:
    """Save a table. Beside a matrix it is small; without one, it is worth the slower packing."""
    table.write_ipc(path, compression="lz4" if (cohort / MATRIX_FILE).exists() else "zstd")


def open_table(path: Path) -> pl.LazyFrame:
    """Open what `save_table` saved. The path is no pattern, whatever its brackets."""
    return pl.scan_ipc(path, glob=False)


def save_cohort(cohort: Cohort, folder: Path) -> None:
    """Save all of a cohort but its matrix, which `new_matrix` has put there."""
    for field in fields(cohort):
        if isinstance(table := getattr(cohort, field.name), pl.DataFrame):
            save_table(table, folder / f"{field.name}.arrow", folder)
    write_json({"build": cohort.build, "notes": cohort.notes}, folder / FACTS_FILE)


def load_cohort(folder: Path) -> Cohort:
    """Return the cohort that `save_cohort` saved. Steps that run in one process share it."""
    return _loaded(folder, *signature(folder / FACTS_FILE))


@lru_cache(maxsize=1)
def _loaded(folder: Path, *version: int) -> Cohort:
    tables: dict[str, Any] = {
        path.stem: open_table(path).collect() for path in folder.glob("*.arrow")
    }
    facts = read_json(folder / FACTS_FILE)
    stored = DiskMatrix(folder / MATRIX_FILE)
    log2 = cohort_matrix(tables["samples"], tables["segments"], tables["probes"], stored)
    return Cohort(**tables, log2=log2, build=facts["build"], notes=tuple(facts["notes"]))
