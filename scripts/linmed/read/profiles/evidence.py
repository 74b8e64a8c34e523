"""Whether the columns of a wide table are samples, by their names and their values.

A numbered column is one, unless it cannot hold ratios. A mere word may as well name a quantity, so
its values must look like a measurement of their own.
"""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA
from linmed.read.options import Reading
from linmed.read.profiles.headings import is_numbered, names_sample, owner_among, parse_heading
from linmed.read.profiles.values import probe_spread
from linmed.read.tables.cells import key, listed
from linmed.read.tables.header import shows_ratios

_Columns = dict[str, NDArray[np.float32]]
_FEWEST_ROWS = 100  # in which noise shows
_SAME_NOISE = 0.7  # as a correlation of the signs of steps; real arrays of one batch reach 0.64
_NOISE_RANGE = 4  # the arrays of one study stay within twice the median


def confirmed_samples(source: Reading, loci: pl.DataFrame, values: pl.LazyFrame) -> list[str]:
    """Return the columns that are samples. In doubt, the user is asked."""
    names, first = values.collect_schema().names(), source.table.preview
    numbered = {n for n in names if is_numbered(n) and not owner_among(n, first)}
    if not (doubted := [n for n in names if n not in numbered or not shows_ratios(first[n])]):
        return names
    peers = sorted(numbered.difference(doubted))[:5]
    step = 1 + loci.height * (len(doubted) + len(peers)) // 500_000
    order = loci.gather_every(step).select(pl.arg_sort_by("chrom", "start")).to_series()
    seen = values.select(pl.selectors.by_name(*doubted, *peers)).gather_every(step).collect()[order]
    cells = seen.to_numpy()
    cells = np.where(np.isinf(cells) | (cells == 999), np.nan, cells)  # codes for missing
    columns = dict(zip(seen.columns, cells.T, strict=True))
    is_genome = loci["chrom"].n_unique() > 2  # a smaller part may be gained throughout

    annotation, gained = _never_negative(columns, numbered, is_genome)
    samples = [name for name in names if name not in annotation]
    doubt = f"{gained[0]!r} is never negative" if gained else None
    if is_genome and samples:
        is_named = sum(map(names_sample, samples)) >= min(2, len(samples))
        is_value = not samples[1:] and parse_heading(samples[0]).names_value
        is_plain = source.table.names[:4] == PROBE_SCHEMA.names()  # which has nothing but samples
        is_unsigned = not ((cells < 0).any() or is_plain or source.options.scale)
        if not (is_named or is_value) and (is_unsigned or len(annotation) >= len(samples)):
            doubt = "most columns hold no log ratios"
        is_expected = is_named or is_plain or len(samples) > 4
        kept = {name: cells for name, cells in columns.items() if name not in annotation}
        doubt = doubt or _no_measurement(kept, numbered, is_expected)
    if not samples or (doubt and not source.options.value_column):
        raise InputError(
            f"{source.path}: it is not clear which of {listed(samples or names)} hold ratios, "
            f"since {doubt or 'none looks it'}. Name one or several with --value-column, or "
            "confirm with --value-column '*' that all are samples."
        )
    return samples


def _never_negative(
    columns: _Columns, numbered: set[str], is_genome: bool
) -> tuple[set[str], list[str]]:
    """Of the columns with no negative fraction, return the annotation and those in doubt."""
    columns = {name: cells[~np.isnan(cells)] for name, cells in columns.items()}
    unsigned = {n: c for n, c in columns.items() if c.size and not (c[c < 0] % 1).any()}
    beside_signed = any(cells.size for name, cells in columns.items() if name not in unsigned)
    heads = (cells[:50] for cells in columns.values())
    beside_noise = any(2 * len(set(c)) > len(c) >= 5 and (c % 1).any() for c in heads)
    highest = 5 if beside_signed else 30  # as the middle of log ratios, or of copies
    annotation = {name for name, cells in unsigned.items() if np.median(cells) > highest}
    if not beside_signed and 2 * len(annotation) > len(columns):
        annotation = set()  # intensities, whose own check says so
    doubtful = []
    for name, cells in unsigned.items():
        is_setting = key(name) == "control" or (cells[0] and not names_sample(name))
        is_flag = beside_noise if np.ptp(cells) else (beside_signed or beside_noise) and is_setting
        is_odd, levels = beside_signed and name not in numbered, len(set(cells))
        is_fraction = is_odd and is_genome and levels > 20 and cells.max() <= 1
        is_fraction = is_fraction and (owner_among(name, columns) or not names_sample(name))
        if (is_flag and not (cells % 1).any()) or is_fraction or parse_heading(name).is_statistic():
            annotation.add(name)
        elif is_odd and levels > _FEWEST_ROWS and name not in annotation:
            doubtful.append(name)
    return annotation, doubtful


def _no_measurement(columns: _Columns, numbered: set[str], is_expected: bool) -> str | None:
    """Say why a column looks worked out from another, or like no copy number."""
    measured = {name: cells[~np.isnan(cells)] for name, cells in columns.items()}
    spreads = {n: probe_spread(c) for n, c in measured.items() if (c[_FEWEST_ROWS:] % 1).any()}
    if len(spreads) < 2:
        return None
    usual = np.quantile([noise for noise, *_ in spreads.values()], 0.5, method="higher")
    for name, (noise, _, extremes) in spreads.items():
        if name not in numbered and _NOISE_RANGE * noise < usual:
            return f"{name!r} has far less noise than the rest"
        if not (is_expected or names_sample(name)) and extremes < 2 * noise:
            return f"{name!r} shows no gain or loss, and is not named like a sample"
    for pair in pairwise(spreads):
        one, other = (np.nan_to_num(columns[name]) for name in pair)
        agree = np.sign(np.diff(one) * np.diff(other))
        is_shared = abs(agree.sum()) > _SAME_NOISE * np.count_nonzero(agree)
        if usual and is_shared and (one != other).any() and not all(map(names_sample, pair)):
            return f"{listed(pair)} have the same noise"
    return None
