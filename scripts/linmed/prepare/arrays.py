"""One array as the cohort takes it: values in genome order, on a design that others may share."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import PROBE_SCHEMA
from linmed.core.intervals import along_genome
from linmed.core.profiles import Profiles
from linmed.prepare import loci
from linmed.read.profiles.by_content import ByContent

BATCH_VALUES = 8_000_000  # taken from a file at a time


@dataclass(frozen=True)
class Design:
    """The rows of an array: `probe chrom start end`, sorted, and for segments `markers` (or 0).

    Designs with equal rows have equal digests, so a cohort of one design loads it once.
    """

    digest: str
    segments: bool
    load: Callable[[], pl.DataFrame]


@dataclass(frozen=True)
class Array:
    """One column of one file. `load` gives a log2 ratio, or NaN, for each row of the design."""

    name: str
    design: Design
    load: Callable[[], NDArray[np.float32]]
    rows: int
    measured: int
    file: str = ""
    source: str = ""
    build: str | None = None
    swapped: bool | None = None  # as in `Profiles`


def sort_profiles(profiles: Profiles) -> tuple[Design, Iterator[tuple[str, NDArray[np.float32]]]]:
    """Return a file's design, and each sample's name and values in the design's order."""
    rows = profiles.loci
    columns = [rows[name] for name in PROBE_SCHEMA]
    if profiles.segments:
        markers = rows.get_column("markers", default=pl.Series("markers", [0] * rows.height))
        columns.append(markers.cast(pl.Int64, strict=False).fill_null(0))
    ordered, order, digest = _sorted_design(ByContent(pl.DataFrame(columns)))
    return Design(digest, profiles.segments, lambda: ordered), _columns(profiles, order)


def arrays_in_memory(profiles: Profiles, file: str = "") -> list[Array]:
    """Return the arrays of a file that fits in memory."""
    design, columns = sort_profiles(profiles)
    array = partial(Array, file=file, build=profiles.build, swapped=profiles.swapped)
    return [
        array(name, design, partial(np.asarray, log2), log2.size, count_measured(log2))
        for name, log2 in columns
    ]


def stored_log2(path: Path, rows: int, offset: int) -> NDArray[np.float32]:
    """Return one array's values from a file of raw float32, `offset` bytes in."""
    return np.fromfile(path, np.float32, rows, offset=offset)


def count_measured(log2: NDArray[np.float32]) -> int:
    """Return how many values are not missing."""
    return int(np.count_nonzero(np.isfinite(log2)))


@lru_cache(maxsize=1)
def _sorted_design(rows: ByContent) -> tuple[pl.DataFrame, NDArray[np.intp], str]:
    order = _genome_order(rows.frame)
    ordered = rows.frame[order]
    return ordered, order, hashlib.sha256(ordered.hash_rows().to_numpy().data).hexdigest()


def _genome_order(rows: pl.DataFrame) -> NDArray[np.intp]:
    """Sort by position, end and name. Exact repeats keep the order that they have in the file."""
    starts = along_genome(rows, "start")
    order = np.argsort(starts)
    tied = loci.tied(starts[order])
    if tied.any():  # comparing names is slow, so only these rows pay for it
        ties = rows[order[tied]].with_columns(row=order[tied])
        order[tied] = ties.sort("chrom", "start", "end", "probe", "row")["row"].to_numpy()
    return order


def _columns(
    profiles: Profiles, order: NDArray[np.intp]
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    names = profiles.samples
    batch = max(BATCH_VALUES // max(order.size, 1), 1)
    for first in range(0, len(names), batch):
        columns = profiles.log2
        if len(names) > batch:
            columns = columns.select(pl.nth(range(first, min(first + batch, len(names)))))
        for column in columns.collect():
            yield column.name, column.to_numpy().astype(np.float32, copy=False)[order]
