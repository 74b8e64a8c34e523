"""Parsed and segmented arrays between runs, so that a new sample costs only its own work.

A file's kept folder holds all its values, array after array. A design of probes is kept apart,
once for all the files that share it.
"""

import hashlib
from collections.abc import Callable
from functools import cache as memoised
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from linmed.core.intervals import Integers
from linmed.core.profiles import Parts, SegmentedProfiles
from linmed.pipeline.cache import WorkCache
from linmed.pipeline.checksums import read_json, write_json
from linmed.prepare.arrays import (
    Array,
    Design,
    Values,
    arrays_in_memory,
    count_measured,
    sort_profiles,
)
from linmed.prepare.grid import Grid
from linmed.prepare.measure import Track, measure
from linmed.prepare.segment import segment

INDEX, VALUES, LOCI, CUTS = "index.json", "log2.f32", "loci.arrow", "cuts.i64"
STATED = ("build", "swapped", "centred")
KEPT_FROM = 20_000  # rows; a smaller sample is segmented faster than it is saved and checked


def cached_arrays(
    cache: WorkCache, key: Any, parse: Callable[[], Parts], source: str, file: str
) -> tuple[list[Array], list[str]]:
    """Return the arrays of a file, on disk, and its notes, parsing it only if it is new."""
    parsed = memoised(parse)
    folder = cache.folder(["arrays", key], lambda draft: _save(parsed(), draft))

    def save_design(number: int, draft: Path) -> None:
        sort_profiles(parsed()[number])[0].load().write_ipc(draft / LOCI)  # type: ignore[arg-type]

    arrays, notes = [], []
    for number, part in enumerate(read_json(folder / INDEX)):
        notes += part["notes"]
        if "digest" not in part:
            table = pl.scan_ipc(folder / f"{number}.arrow", glob=False).collect()
            arrays += arrays_in_memory(
                SegmentedProfiles(table, format="", **part["stated"]), file, source
            )
            continue
        loci = cache.folder(["design", part["digest"]], partial(save_design, number)) / LOCI
        design = Design(part["digest"], False, pl.scan_ipc(loci, glob=False).collect)
        for name, rows, measured, offset in part["arrays"]:
            load = partial(_stored_log2, folder / VALUES, rows, offset)
            arrays.append(Array(name, design, load, rows, measured, file, source, **part["stated"]))
    return arrays, notes


def cached_segment(cache: WorkCache, log2: Values, firsts: Integers, noise: float) -> Integers:
    """Return what `segment` does, from an earlier run if that had these values under any name."""
    if log2.size < KEPT_FROM:
        return segment(log2, firsts, noise)
    key = ["cuts", hashlib.sha256(log2.data).hexdigest(), firsts.tolist()]
    folder = cache.folder(key, lambda draft: segment(log2, firsts, noise).tofile(draft / CUTS))
    return np.fromfile(folder / CUTS, np.int64)


def segment_ahead(cache: WorkCache, array: Array) -> None:
    """Segment an array on its own, so that the job which joins the cohort finds that done."""
    if not array.design.segments and array.measured >= KEPT_FROM:
        measure(Track(array.load(), Grid(array.design.load(), {})), partial(cached_segment, cache))


def _stored_log2(path: Path, rows: int, offset: int) -> Values:
    with path.open("rb") as file:
        file.seek(offset)
        return np.frombuffer(file.read(4 * rows), np.float32)


def _save(parts: Parts, folder: Path) -> None:
    index: list[dict[str, Any]] = []
    with (folder / VALUES).open("wb") as values:
        for number, part in enumerate(parts):
            index.append({"notes": part.notes, "stated": {n: getattr(part, n) for n in STATED}})
            if isinstance(part, SegmentedProfiles):
                part.table.write_ipc(folder / f"{number}.arrow", compression="zstd")
                continue
            design, columns = sort_profiles(part)
            index[-1] |= {"digest": design.digest, "arrays": []}
            for name, log2 in zip(part.samples, columns, strict=True):
                index[-1]["arrays"].append([name, log2.size, count_measured(log2), values.tell()])
                values.write(np.ascontiguousarray(log2).data)
    write_json(index, folder / INDEX)
