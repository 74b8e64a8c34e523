"""What a file's numbers are: ratios on some scale, codes for a missing one, or something else.

Offsets and aneuploidy are no ground for doubt: only what log2 ratios hardly ever do is refused.
"""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.genome import SEX_CHROMOSOMES
from linmed.core.intervals import along_genome
from linmed.read.options import Reading
from linmed.read.tables.cells import key

_LINEAR = ("ratio", "copies")
# No copies have no logarithm, yet they are the clearest of losses.
_LOWEST_RATIO = 2.0**-8
_LOWEST_LOG = -32  # below any measurement; CNVkit's empty bins reach -31
_NINES = np.array([9, 9.9, 9.99, 9.999, 99, 99.9, 99.99, 999, 999.9, 9999, 99_999, math.inf], "f4")
_SAMPLES_SEEN = 12
_SMALL_REGION_ROWS = 100
_WINDOWS_SEEN = 4000
_WINDOW = 9  # probes whose median is one level
_LOOKS = {"ratio": "linear ratios", "copies": "copies", "log10": "log10 ratios"}
_PROBE_NAMES = {
    "methylation": r"^cg\d{8}$",
    "expression": r"^(\d+(_[a-z])?_at|ILMN_\d+|A_(23|24|32|33)_P\d+|ENS[GT]\d{11}.*)$",
}
# One sample's probe noise, and how far its usual and its highest changes lie from neutral.
Spread = tuple[float, float, float]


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


def confirmed_scale(path: Path, suggested: str | None, values: pl.LazyFrame) -> str | None:
    """Return the headings' scale if the values bear it out: a `ratio` is often a logarithm."""
    if suggested not in ("log2", "ratio", "copies"):
        return suggested
    first = values.head(10_000).collect().to_numpy().ravel()
    if suggested == "log2":  # many values are still checked, but a few cannot gainsay a heading
        return suggested if first.size < 10 else None
    first = first[(first >= 0) | (np.modf(first)[0] < 0)]  # the rest may be codes for missing
    if not first.size or np.mean(first < 0) > 0.05 or np.median(first) > 10:
        return None
    if suggested == "copies":
        fits = np.median(first) > 1.5 or (first.max() > 1 and not (first % 1).any())
    else:
        fits = 0.8 < np.median(first) < 1.25 and first.size >= 10
        fits = fits or "copyratio" in key("".join(values.collect_schema()))
    if not fits:
        _ask(path, "the heading names no logarithm and few values are negative", suggested)
    return suggested


def check_probes(source: Reading, loci: pl.DataFrame, values: pl.LazyFrame) -> None:
    """Raise an error if the values cannot be taken for log2 ratios."""
    first = loci["probe"].head(1000)
    for kind, pattern in _PROBE_NAMES.items():
        if 2 * len(matching := first.filter(first.str.contains(pattern))) > len(first):
            _refuse(source.path, f"probes such as {matching[0]!r} measure {kind}, not copy number")
    seen = values.select(pl.selectors.by_name(_some(values.collect_schema().names()))).collect()
    order = np.argsort(along_genome(loci, "start"), kind="stable")
    _check_levels(source, seen[order[:: 1 + len(order) // 20_000]].to_numpy(), loci)

    autosomal = order[: (~loci["chrom"].is_in(SEX_CHROMOSOMES)).sum()]
    windows = autosomal[: len(autosomal) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    seen = seen[windows[:: 1 + len(windows) // _WINDOWS_SEEN].ravel()]
    samples = (column.filter(column.is_finite()).to_numpy() for column in seen)
    if spreads := [probe_spread(sample) for sample in samples if len(sample) >= 500]:
        noise, changes, _ = np.median(spreads, axis=0)
        if noise > 1.2:
            like = "as in expression or methylation data"
            _refuse(source.path, f"neighbouring probes differ too much (noise {noise:.2g}), {like}")
        _check_log10(spreads, noise < min(0.08, changes / 3), source.path)


def check_segments(source: Reading, segments: pl.DataFrame) -> None:
    """Do the same for `sample chrom start end markers value`, sorted by sample and position."""
    values = segments["value"].drop_nans().drop_nulls().to_numpy()
    if values.any() and 0 <= values.min() <= 10 and not (values % 1).any():
        if values.max() == 1:
            _refuse(source.path, "every value is 0 or 1, like calls")
        _ask(source.path, "every value is a count", "copies")
    if values.size >= 20 and 0 < values.min() < 0.3 < np.median(values) < values.max() <= 0.5:
        _refuse(source.path, "every value is between 0 and 0.5, like minor allele fractions")
    _check_levels(source, values, segments)
    names = _some(segments["sample"].unique().to_list())
    some = segments.filter(pl.col("sample").is_in(names), ~pl.col("chrom").is_in(SEX_CHROMOSOMES))
    autosomal = some.filter(pl.col("value").is_finite(), pl.col("markers") > 0)
    if spreads := list(filter(None, map(_segment_spread, autosomal.partition_by("sample")))):
        noise, changes, _ = np.median(spreads, axis=0)
        # Waves also make many low segments, but no high ones.
        has_events = (autosomal["value"] - autosomal["value"].median()).abs().gt(0.5).any()
        _check_log10(spreads, noise < min(0.12, np.inf if has_events else changes / 3), source.path)


def _some(names: Sequence[str]) -> list[str]:
    """Pick a few samples, whatever their order in the file."""
    return sorted(names)[:: 1 + (len(names) - 1) // _SAMPLES_SEEN]


def _refuse(path: Path, finding: str) -> NoReturn:
    raise InputError(
        f"{path}: {finding}. linmed needs DNA copy-number ratios; if that is what these are, "
        "state their scale with --scale."
    )


def _ask(path: Path, finding: str, scale: str) -> NoReturn:
    raise InputError(
        f"{path}: {finding}, so the values look like {_LOOKS[scale]}. Say which they are with "
        f"--scale {scale} or --scale log2."
    )


def _check_levels(source: Reading, values: NDArray[np.floating], loci: pl.DataFrame) -> None:
    """Log2 ratios fall on both sides of 0, or come close to it, unless a small region is gained."""
    path, values = source.path, values[np.isfinite(values)]
    is_small = loci.height <= _SMALL_REGION_ROWS and loci["chrom"].n_unique() <= 2
    if len(levels := np.unique(values)) < 2:
        return
    if values.size > 100 and not is_small and {-1, 1} <= set(levels[:6]) <= {-2, -1, 0, 1, 2}:
        _refuse(path, "every value is a whole number from -2 to 2, like calls")
    if values.size >= 10:
        values = values[values != -1]  # a code for missing on a linear scale
        if np.median(values) > 5 or np.mean(values > 10) > 0.1:
            _refuse(path, f"values reach {levels[-1]:.3g}, like expression levels or intensities")
    if np.mean(values < 0) > 0.01:
        return
    low, median, high = np.quantile(values, [0.1, 0.5, 0.9])
    is_fraction = values.min() >= 0 and values.max() <= 1 and np.mean(values == 0) < 0.05
    if is_fraction and high - low > 0.45 and len(levels) > 20:
        _refuse(path, "every value is between 0 and 1, like methylation fractions")
    are_counts = (levels % 1 == 0).all() and levels[-1] >= 3 and median >= 1
    has_exact_gain = len(levels) <= 10 and np.isclose(levels, np.log2(3 / 2), atol=0.006).any()
    if has_exact_gain or np.ptp(values) == 0 or not (are_counts or (median > 0.7 and low > 0)):
        return
    scale, neutral = ("copies", 2) if are_counts or median > 1.5 else ("ratio", 1)
    has_changes = abs(median / neutral - 1) < 0.15 and high - low > 0.4 * neutral
    if are_counts or has_changes or not is_small:
        _ask(path, f"the median is {median:.3g} and hardly any value is negative", scale)
    cure = f"For {_LOOKS[scale]}, give --scale {scale}."
    source.notes.append(f"{path.name} has few negative values. {cure}")


def _check_log10(spreads: list[Spread], is_quiet: bool, path: Path) -> None:
    """In log10, noise and changes both shrink 3.3-fold, while an impure tumour keeps its noise.

    Either the noise is lower than any array's, or it `is_quiet` and nothing reaches the height
    of one copy.
    """
    noise, changes, extremes = np.array(spreads).T
    if np.median(noise) == 0 or not 0.1 < changes.max() < 0.45:
        return
    is_flat = is_quiet and extremes.max() < 0.4
    if np.median(noise) < 0.04 or (is_flat and len(spreads) >= 5):
        finding = f"noise ({np.median(noise):.2g}) and changes (about {np.median(changes):.2g})"
        _ask(path, f"{finding} are both small for log2", "log10")


def probe_spread(sample: NDArray[np.floating]) -> Spread:
    """Measure a sample from its values in genome order."""
    windows = sample[: len(sample) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    levels = np.sort(windows)[:, _WINDOW // 2]
    changes, extremes = np.quantile(np.abs(levels - np.median(levels)), [0.99, 0.999])
    return float(np.median(np.abs(np.diff(windows)))) / 0.954, changes, extremes


def _segment_spread(sample: pl.DataFrame) -> Spread | None:
    """Infer the noise from the weakest breakpoints, which are about five standard errors high."""
    levels, markers = sample["value"].to_numpy(), sample["markers"].to_numpy()
    inside = np.diff(sample["chrom"].to_physical().to_numpy()) == 0
    if inside.sum() < 20:
        return None
    heights = np.abs(np.diff(levels)) / np.sqrt(1 / markers[1:] + 1 / markers[:-1])
    quantile = partial(np.quantile, weights=markers, method="inverted_cdf")
    changes, extremes = quantile(np.abs(levels - quantile(levels, 0.5)), [0.998, 0.999])
    return float(np.quantile(heights[inside], 0.1)) / 5, changes, extremes
