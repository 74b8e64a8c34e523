"""Bring values to log2, and tell ratios from the numbers that only stand for a missing one."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.read.tables.cells import finite

# No copies have no logarithm, yet they are the clearest of losses.
_LOWEST_RATIO = 2.0**-8
_LOWEST_LOG = -32  # below any measurement; CNVkit's empty bins reach -31
_NINES = [9, 9.9, 9.99, 9.999, 99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 99_999, 999_999]


def to_log2(values: pl.Expr, scale: str) -> pl.Expr:
    """Return Float32 log2 ratios, with NaN for missing and infinite values."""
    if scale in ("ratio", "copies"):
        ratios = values.cast(pl.Float64) / (2 if scale == "copies" else 1)
        values = ratios.clip(lower_bound=_LOWEST_RATIO).log(2)
    elif scale != "log2":
        values = values.cast(pl.Float64) * math.log2({"log10": 10, "ln": math.e}[scale])
    return finite(values.cast(pl.Float32))


def without_codes(
    values: pl.LazyFrame, scale: str | None, are_probes: bool
) -> tuple[pl.LazyFrame, list[str]]:
    """Return the values with NaN for codes, and a note if there were any.

    A code is a value that the scale does not have, a row of nines, or zeros that flood the noise.
    """
    is_linear = scale in ("ratio", "copies")
    lowest = -1 if is_linear else _LOWEST_LOG
    nines = np.array([n for n in _NINES if n >= 999 or not is_linear], np.float32)
    names = values.collect_schema().names()
    codes: dict[str, list[float]] = {}
    rows = values.select(pl.len()).collect().item()
    step = max(1, 8_000_000 // max(rows, 1))
    for first in range(0, len(names), step):
        for column in values.select(pl.nth(range(len(names))[first : first + step])).collect():
            cells = column.to_numpy()
            found = []
            if not (-9 < np.fmin.reduce(cells) > lowest and np.fmax.reduce(cells) < 9):
                found = np.unique(cells[(cells <= lowest) | np.isin(np.abs(cells), nines)]).tolist()
            if are_probes and _zeros_are_codes(cells):
                found.append(0)
            if found := list(filter(math.isfinite, found)):
                codes[column.name] = found
    if not codes:
        return values, []
    masks = (
        pl.when(column.is_in(pl.Series(found, dtype=pl.Float32).implode()))
        .then(math.nan)
        .otherwise(column)
        .name.keep()
        for column, found in zip(map(pl.col, codes), codes.values(), strict=True)
    )
    shown = min(min(found) for found in codes.values())
    note = f"Values such as {shown:g} cannot be measured ratios, and were taken as missing."
    return values.with_columns(masks), [note]


def _zeros_are_codes(cells: NDArray[np.floating]) -> bool:
    """Zeros are neutral among segment means, and where a tool has zeroed all that is near them."""
    if np.count_nonzero(cells == 0) < max(10, len(cells) / 20):
        return False
    others = cells[np.isfinite(cells) & (cells != 0)]
    counts = np.unique(others, return_counts=True)[1]
    if len(counts) < 20 or np.count_nonzero(cells == 0) < 3 * counts.max():
        return False
    if 2 * np.count_nonzero(np.diff(others)) < len(others):
        return False
    if others.min() > 0:  # linear ratios, where no copies come in runs
        return bool(20 * np.diff(cells == 0).sum() > (cells == 0).sum())
    small, usual = np.quantile(np.abs(others), [0.02, 0.5])
    return bool(small < 0.3 * usual)
