"""Bring values to log2, and tell ratios from the numbers that only stand for a missing one."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.read.options import Reading

_LINEAR = ("ratio", "copies")
# No copies have no logarithm, yet they are the clearest of losses.
_LOWEST_RATIO = 2.0**-8
_LOWEST_LOG = -32  # below any measurement; CNVkit's empty bins reach -31
_NINES = np.array([9, 9.9, 9.99, 9.999, 99, 99.9, 99.99, 999, 999.9, 9999, 99_999, math.inf], "f4")


def to_log2(values: pl.Expr, scale: str) -> pl.Expr:
    """Return Float32 log2 ratios, with NaN for missing and infinite values."""
    if scale in _LINEAR:
        ratios = values.cast(pl.Float64) / (2 if scale == "copies" else 1)
        values = ratios.clip(lower_bound=_LOWEST_RATIO).log(2)
    elif scale != "log2":
        values = values.cast(pl.Float64) * math.log2({"log10": 10, "ln": math.e}[scale])
    values = values.cast(pl.Float32)
    return pl.when(values.is_finite()).then(values).otherwise(math.nan)


def without_codes(
    source: Reading, values: pl.LazyFrame, rows: int, scale: str | None, are_probes: bool
) -> pl.LazyFrame:
    """Return the values with NaN for infinities and codes.

    A code is a value that the scale does not have, a row of nines, or zeros that flood the noise.
    """
    lowest, nines = (-1, _NINES[_NINES >= 999]) if scale in _LINEAR else (_LOWEST_LOG, _NINES)
    names, step = values.collect_schema().names(), 1 + 8_000_000 // rows
    masks, codes = [], set[float]()
    for first in range(0, len(names), step):
        for column in values.select(pl.selectors.by_name(names[first : first + step])).collect():
            cells, found = column.to_numpy(), []
            if scale in _LINEAR and np.mean(np.modf(cells)[0] < 0) > 0.1:
                raise InputError(
                    f"{source.path}: many values are negative, so their scale cannot be {scale!r}. "
                    "Correct --scale, or convert the files that have another scale on their own."
                )
            if np.fmin.reduce(cells) <= max(lowest, -9) or np.fmax.reduce(cells) >= nines[0]:
                found = list(np.unique(cells[(cells <= lowest) | np.isin(np.abs(cells), nines)]))
                high = np.unique(cells[cells >= -_LOWEST_LOG])  # intensities have many such
                found += list(high) if len(high) <= 3 and scale not in _LINEAR else []
            if found := found + [np.float32(0)] * (are_probes and _zeros_are_codes(cells)):
                own = pl.col(column.name)
                masks.append(pl.when(~own.is_in(found)).then(own).otherwise(math.nan))
                codes.update(filter(math.isfinite, found))
    if codes:
        source.notes += [f"Values such as {min(codes):g} are no ratios, and were taken as missing."]
    return values.with_columns(masks) if masks else values


def _zeros_are_codes(cells: NDArray[np.floating]) -> bool:
    """Zeros are neutral among segment means, and where a tool has zeroed all that is near them."""
    if (zeros := np.count_nonzero(cells == 0)) < max(10, len(cells) / 20):
        return False
    others = cells[np.isfinite(cells) & (cells != 0)]
    counts = np.unique(others, return_counts=True)[1]
    is_noisy = len(counts) >= 20 and 2 * np.count_nonzero(np.diff(others)) >= len(others)
    if not is_noisy or zeros < 3 * counts.max():
        return False
    if others.min() > 0:  # linear ratios, where no copies come in runs
        return bool(20 * np.diff(cells == 0).sum() > zeros)
    small, usual = np.quantile(np.abs(others), [0.02, 0.5])
    return bool(small < 0.3 * usual)
