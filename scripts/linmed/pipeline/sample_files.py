"""What the `prepare` step writes for each sample: its measures, and its row of the matrix."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from linmed.pipeline.cohort_files import MATRIX_FILE, DiskMatrix
from linmed.pipeline.job import Job
from linmed.prepare.measure import Measures, measure
from linmed.prepare.track import Track

MEASURES = "measures.npz"
KEPT_FROM = 20_000  # rows; a smaller sample is measured faster than it is saved and checked


def kept_measures(job: Job, track: Track) -> Measures:
    """Return `measure(track)`, from an earlier run if that had the same values under any name."""
    if track.log2.size < KEPT_FROM:
        return measure(track)
    digest = hashlib.sha256(track.start.data)
    digest.update(track.log2.data)
    folder = job.keep(
        ["measures", digest.hexdigest()],
        lambda draft: np.savez(draft / MEASURES, **vars(measure(track))),
    )
    with np.load(folder / MEASURES) as saved:
        return Measures(**{name: v if v.ndim else v.item() for name, v in saved.items()})


@dataclass(frozen=True)
class MatrixWriter(DiskMatrix):
    """Writes rows in any order. Unlike a mapped file, it reports a full disk as an error."""

    header_bytes: int

    def __setitem__(self, row: int, values: NDArray[np.float32], /) -> None:
        with self.path.open("r+b") as file:
            file.seek(self.header_bytes + row * values.nbytes)
            file.write(values.data)


def new_matrix(job: Job, shape: tuple[int, int]) -> MatrixWriter:
    """Start the cohort's matrix, of which every row must then be written."""
    path: Path = job.out / MATRIX_FILE
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False, "shape": shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        return MatrixWriter(path, file.tell())
