"""One array as the cohort takes it: values in genome order, on a design that others may share."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import PROBE_SCHEMA
from linmed.core.intervals import along_genome
from linmed.core.profiles import Profiles, SegmentedProfiles
from linmed.read.profiles.gaps import with_neutral_gaps

BATCH_VALUES = 8_000_000  # taken from a file at a time
SEGMENT_COLUMNS = ("chrom", "start", "end", "markers")
Values = NDArray[np.float32]
Load = Callable[[], Values]


@dataclass(frozen=True)
class Design:
    """The rows of an array: `probe chrom start end`, or for segments `chrom start end markers`.

    They are sorted. Designs of equal probes have equal digests, so a cohort loads each once.
    """

    digest: str
    segments: bool
    load: Callable[[], pl.DataFrame]


@dataclass(frozen=True)
class Array:
    """One column of one file. `load` gives a log2 ratio, or NaN, for each row of the design."""

    name: str
    design: Design
    load: Load
    rows: int
    measured: int
    file: str = ""
    source: str = ""
    build: str | None = None
    swapped: bool | None = None  # as in `Profiles`
    centred: bool = False  # as in `Profiles`


def sort_profiles(profiles: Profiles) -> tuple[Design, Iterator[Values]]:
    """Return a file's design, and each sample's values in the design's order."""
    design, order = _sorted_design(_Rows(profiles.loci.select(*PROBE_SCHEMA)))
    return design, _columns(profiles, order)


def arrays_in_memory(
    profiles: Profiles | SegmentedProfiles, file: str = "", source: str = ""
) -> list[Array]:
    """Return the arrays of a file that fits in memory."""
    names = profiles.samples
    if isinstance(profiles, SegmentedProfiles):
        table = profiles.table.with_columns(pl.col("sample").rle_id())
        parts = _segment_parts([f"{file}/{name}" for name in names], table)
    else:
        design, columns = sort_profiles(profiles)
        parts = ((design, log2) for log2 in columns)
    stated = file, source, profiles.build, profiles.swapped, profiles.centred
    return [
        Array(name, design, partial(np.asarray, log2), log2.size, count_measured(log2), *stated)
        for name, (design, log2) in zip(names, parts, strict=True)
    ]


def segment_rows(arrays: Sequence[Array]) -> pl.DataFrame:
    """Return `sample chrom start end markers log2`, in which `sample` counts the arrays."""
    rows = pl.concat([array.design.load() for array in arrays], rechunk=True)
    return rows.select(
        pl.Series("sample", np.repeat(np.arange(len(arrays)), [array.rows for array in arrays])),
        *SEGMENT_COLUMNS,
        log2=np.concatenate([array.load() for array in arrays]),
    )


def with_segment_rows(arrays: Sequence[Array], table: pl.DataFrame) -> list[Array]:
    """Return the arrays with the segments of a table like that of `segment_rows`, in order."""
    parts = _segment_parts([array.design.digest for array in arrays], table)
    return [
        with_values(array, design, partial(np.asarray, log2))
        for array, (design, log2) in zip(arrays, parts, strict=True)
    ]


def with_values(array: Array, design: Design, load: Load) -> Array:
    """Return the array with other rows."""
    log2 = load()
    return replace(array, design=design, load=load, rows=log2.size, measured=count_measured(log2))


def with_common_gaps(arrays: list[Array]) -> list[Array]:
    """Let the samples of several files that list only changes all reach as far."""
    rows = [row for row, array in enumerate(arrays) if array.centred and array.design.segments]
    if len({arrays[row].file for row in rows}) < 2:
        return arrays
    listed = [arrays[row] for row in rows]
    filled = with_segment_rows(listed, with_neutral_gaps(segment_rows(listed)))
    return list((dict(enumerate(arrays)) | dict(zip(rows, filled, strict=True))).values())


def tied(values: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the sorted values that occur more than once.

    >>> tied(np.array([1, 2, 2, 3])).tolist()
    [False, True, True, False]
    """
    marks = np.zeros(values.size, bool)
    marks[1:] = values[1:] == values[:-1]
    marks[:-1] |= marks[1:].copy()
    return marks


def count_measured(log2: Values) -> int:
    """Return how many values are not missing."""
    return int(np.count_nonzero(np.isfinite(log2)))


def _segment_parts(digests: list[str], table: pl.DataFrame) -> Iterator[tuple[Design, Values]]:
    rows, log2 = table.select(SEGMENT_COLUMNS), table["log2"].cast(pl.Float32).to_numpy()
    edges = np.searchsorted(table["sample"].to_numpy(), np.arange(len(digests) + 1)).tolist()
    for digest, (first, stop) in zip(digests, pairwise(edges), strict=True):
        yield Design(digest, True, partial(rows.slice, first, stop - first)), log2[first:stop]


class _Rows:
    """A frame as the key of a cache. Comparing its cells is faster than hashing them."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame

    def __hash__(self) -> int:
        return self.frame.height

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Rows) and self.frame.equals(other.frame)


@lru_cache(maxsize=1)  # many files often have one design
def _sorted_design(rows: _Rows) -> tuple[Design, NDArray[np.intp] | slice]:
    order = _genome_order(rows.frame)
    ordered = rows.frame[order]
    digest = hashlib.sha256(ordered.hash_rows().to_numpy().data).hexdigest()
    return Design(digest, False, lambda: ordered), order


def _genome_order(rows: pl.DataFrame) -> NDArray[np.intp] | slice:
    """Sort by position, end and name. Exact repeats keep the order that they have in the file."""
    starts = along_genome(rows, "start")
    if np.all(starts[1:] > starts[:-1]):
        return slice(None)
    order = np.argsort(starts)
    shared = tied(starts[order])
    if shared.any():  # comparing names is slow, so only these rows pay for it
        ties = rows[order[shared]].with_columns(row=order[shared])
        order[shared] = ties.sort("chrom", "start", "end", "probe", "row")["row"].to_numpy()
    return order


def _columns(profiles: Profiles, order: NDArray[np.intp] | slice) -> Iterator[Values]:
    samples, batch = len(profiles.samples), max(BATCH_VALUES // max(profiles.loci.height, 1), 1)
    for first in range(0, samples, batch):
        columns = profiles.log2
        if samples > batch:
            columns = columns.select(pl.nth(range(first, min(first + batch, samples))))
        for column in columns.collect():
            yield column.to_numpy().astype(np.float32, copy=False)[order]
