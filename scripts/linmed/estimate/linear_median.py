"""The linear-median estimator of Lin, Baladandayuthapani, Bonato and Do (2010)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.errors import InputError
from linmed.core.intervals import Floats, Integers, coverage
from linmed.core.parallel import thread_map
from linmed.core.settings import DEFAULTS
from linmed.core.tables import as_polars

READ_VALUES = 2**21
BLOCK_VALUES = 2**16  # a block that is sorted while it is still in the processor's cache
MANY_SAMPLES = 200  # a matrix with more columns may have been passed the wrong way round


def linear_median(
    ratios: Cohort | ArrayLike, pi: float, *, axis: Literal[0, 1] | None = None
) -> Floats:
    """Return the copy number that a share `pi` of the samples carries at each probe.

    `ratios` is a cohort, or linear ratios as probes × samples with NaN where missing. For
    samples × probes, give the samples' `axis`, 0. A probe that no sample has gives NaN.

    >>> linear_median([[1.0, 1.1, 0.9], [1.5, 1.4, np.nan], [0.5, 0.5, 1.0]], pi=1).tolist()
    [2.0, 3.0, 1.0]
    """
    return copy_numbers(median_ratio(ratios, axis=axis), pi)


def median_ratio(ratios: Cohort | ArrayLike, *, axis: Literal[0, 1] | None = None) -> Floats:
    """Return each probe's median linear ratio over the samples that have it."""
    if isinstance(ratios, Cohort):
        return _cohort_medians(ratios, threads=1)[0]
    if np.ma.isMaskedArray(ratios):
        ratios = np.ma.filled(np.ma.asarray(ratios, float), np.nan)
    ratios = np.asarray(ratios)
    ratios = ratios if ratios.dtype.kind == "f" else ratios.astype(float)
    if ratios.ndim != 2:
        raise InputError(f"ratios must be probes × samples, not of shape {ratios.shape}")
    if axis is None and _probes_in_columns(ratios):
        raise InputError(
            f"ratios must be probes × samples, but these {ratios.shape} look like samples × "
            "probes, as cohort.log2 is. Pass the cohort itself, or name the samples' axis: "
            "axis=0 if they are the rows, axis=1 if they are the columns."
        )
    below, above, _ = _middle_values(ratios.T if axis == 0 else ratios)
    # The model's noise can take a linear ratio below zero, but not the median at many probes.
    if np.count_nonzero(above < 0) > len(above) / 4:
        raise InputError("these look like log ratios; pass linear ratios, 2 ** log2_ratios")
    return (below + above) / 2


def copy_numbers(median: Floats, pi: float) -> Floats:
    """Return the paper's t̂ for median linear ratios, floored at 0."""
    if not 0 < pi <= 1:
        raise InputError(f"pi is a share of the samples, above 0 and at most 1, not {pi}")
    return np.maximum(np.floor(2 * (median - 1 + pi) / pi + 0.5), 0)


def linear_median_table(
    cohort: Cohort, grid: Sequence[float] = tuple(DEFAULTS["pi"]), threads: int = 1
) -> pl.DataFrame:
    """Return the probes with `n`, `median`, a copy number per π and `cn_adjusted`.

    The last is t̂ from the largest π at which the probe is altered. A smaller π only adds calls and
    makes them more extreme, so this is the mildest copy number that explains each call.
    """
    median, counts = _cohort_medians(cohort, threads)
    copies = {
        f"cn_{float(pi)}": pl.Series(copy_numbers(median, pi)).cast(pl.Int64, strict=False)
        for pi in grid
    }
    columns = [pl.col(f"cn_{float(pi)}") for pi in sorted(grid, reverse=True)]
    return cohort.probes.with_columns(
        n=counts.astype(np.int64), median=pl.Series(median, nan_to_null=True), **copies
    ).with_columns(
        cn_adjusted=pl.coalesce(*(pl.when(cn != 2).then(cn) for cn in columns), columns[0])
    )


def extreme_probes(table: pl.DataFrame, pi: float) -> pl.DataFrame:
    """Return the rows that the paper calls extreme: t̂ below 1 or above 3."""
    return as_polars(table).filter(~pl.col(f"cn_{float(pi)}").is_between(1, 3))


def _probes_in_columns(ratios: NDArray[np.floating]) -> bool:
    """Tell whether a wide matrix has neighbouring columns that are more alike than distant ones."""
    rows, columns = ratios.shape
    if columns <= max(rows, MANY_SAMPLES):
        return False
    some, half = ratios[:: rows // 100 + 1], columns // 2
    at = np.arange(0, half, half // 2000 + 1)
    closer = np.abs(some[:, at + half] - some[:, at]) - np.abs(some[:, at + 1] - some[:, at])
    return bool(np.nansum(closer) > 5 * np.nansum(closer**2) ** 0.5)


def _cohort_medians(cohort: Cohort, threads: int) -> tuple[Floats, NDArray]:
    """Return each probe's median linear ratio, and the number of samples that have it."""
    if cohort.samples["segmented"].all():
        middle = _middle_segments(cohort.segments.drop_nans("mean"), cohort.probes.height)
    else:
        step = READ_VALUES // cohort.samples.height + 1
        parts = [slice(first, first + step) for first in range(0, cohort.probes.height, step)]
        middle = np.hstack(
            thread_map(lambda at: _middle_values(cohort.log2[:, at].T), parts, threads)
        )
    below, above, counts = middle
    # 2^y keeps the order, so only the two middle values need converting.
    return (np.exp2(below) + np.exp2(above)) / 2, counts


def _middle_segments(segments: pl.DataFrame, probes: int) -> Floats:
    """Do `_middle_values` in one sweep along the segments' ends."""
    levels, rank = np.unique(segments["mean"].to_numpy().astype(np.float32), return_inverse=True)
    first, stop = segments["first"].to_numpy(), segments["stop"].to_numpy()
    ends = np.concatenate([first, stop])
    order = np.argsort(ends)
    counts = coverage(first, stop, probes)
    ranks = np.full((2, probes), levels.size)
    changes = ends[order], np.tile(rank, 2)[order], np.where(order < rank.size, 1, -1)
    _middle_ranks(*changes, counts, np.zeros(2 << levels.size.bit_length(), np.int32), ranks)
    return np.vstack([np.append(levels, np.nan)[ranks], counts])


@kernel
def _middle_ranks(
    at: Integers,
    rank: Integers,
    change: Integers,
    counts: Integers,
    tree: NDArray[np.int32],
    middle: Integers,
) -> None:
    """Keep the open segments in a binary tree whose nodes count the ranks below them."""
    leaves, done = len(tree) // 2, 0
    for probe in range(len(counts)):
        while done < len(at) and at[done] == probe:
            node = leaves + rank[done]
            while node:
                tree[node] += change[done]
                node //= 2
            done += 1
        for side in range(2 if counts[probe] else 0):
            node, skip = 1, (counts[probe] - 1 + side) // 2
            while node < leaves:
                lower = tree[2 * node]
                node, skip = (2 * node, skip) if skip < lower else (2 * node + 1, skip - lower)
            middle[side, probe] = node - leaves


def _middle_values(values: NDArray[np.floating]) -> Floats:
    """Return each row's two middle values and its count, ignoring NaN."""
    probes, samples = values.shape
    found = np.full((3, probes), np.nan)
    rows = max(BLOCK_VALUES // max(samples, 1), 1)
    for first in range(0, probes if samples else 0, rows):
        block = np.array(values[first : first + rows], order="C")
        counts = samples - np.count_nonzero(np.isnan(block), axis=1)
        block.sort(axis=1)  # vectorised, and NaN goes last
        at = np.arange(len(block))
        middle = block[at, (counts - 1) // 2], block[at, counts // 2]
        found[:, first : first + rows] = *middle, counts
    return found
