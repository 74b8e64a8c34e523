"""Positions along the whole genome: one integer that sorts by chromosome, then by base."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import CHROM, CHROMOSOMES, sorted_slices
from linmed.core.intervals import CHROMOSOME_SPAN

X_START, Y_START = (CHROMOSOMES.index(name) * CHROMOSOME_SPAN for name in ("chrX", "chrY"))


def as_table(start: NDArray[np.int64], end: NDArray[np.int64]) -> pl.DataFrame:
    """Return `chrom start end` for intervals along the genome."""
    chrom = pl.Series(CHROMOSOMES, dtype=CHROM).gather(start // CHROMOSOME_SPAN)
    return pl.DataFrame(
        {"chrom": chrom, "start": start % CHROMOSOME_SPAN, "end": end % CHROMOSOME_SPAN}
    )


def chromosome_rows(positions: NDArray[np.int64]) -> dict[str, slice]:
    """Return the rows of each chromosome among sorted positions."""
    return sorted_slices(positions, CHROMOSOME_SPAN)


def tied(values: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the sorted values that occur more than once.

    >>> tied(np.array([1, 2, 2, 3])).tolist()
    [False, True, True, False]
    """
    marks = np.zeros(values.size, bool)
    marks[1:] = values[1:] == values[:-1]
    marks[:-1] |= marks[1:].copy()
    return marks
