"""The cohort between steps: three tables, and a matrix that stays on disk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linmed.core.cohort import Cohort, Matrix, PaintedSegments
from linmed.pipeline.job import Job

MATRIX_FILE = "log2.npy"
COHORT_TABLES = ("probes", "samples", "segments", "sizes", "genes", "cytobands", "sheet", "normals")


@dataclass(frozen=True)
class DiskMatrix:
    """A `.npy` file that is mapped only while a part of it is copied, so memory stays small."""

    path: Path

    def __getitem__(self, key: Any, /) -> NDArray[np.float32]:
        return np.array(np.load(self.path, mmap_mode="r")[key])


def load_cohort(job: Job) -> Cohort:
    """Return the cohort that the `prepare` step saved."""
    tables = {name: job.table("prepare", name) for name in (*COHORT_TABLES, "qc")}
    path = job.inputs["prepare"] / MATRIX_FILE
    shape = tables["samples"].height, tables["probes"].height
    log2: Matrix = (
        DiskMatrix(path) if path.exists() else PaintedSegments(tables["segments"], *shape)
    )
    return Cohort(**tables, log2=log2, build=tables["sizes"]["build"][0])  # type: ignore[arg-type]
