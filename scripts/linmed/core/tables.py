"""Tables as callers give them, and as they are written: no user's text becomes a formula."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs
from xopen import xopen

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.genome import CHROM
from linmed.core.intervals import Integers, along_genome

SIGNIFICANT_DIGITS = 7
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 100_000, 20_000_000  # so that copies stay small
# Apostrophes count too, so that `unguard` can tell a guard from the user's own apostrophe.
_FORMULA = r"'*\s*[=+\-@]"


def as_polars(table: Any) -> pl.DataFrame:
    """Return a pandas or polars table as linmed's functions take it."""
    frame = table if isinstance(table, pl.DataFrame) else pl.from_pandas(table)
    if frame.schema.get("chrom", CHROM) == CHROM:
        return frame
    return frame.with_columns(pl.col("chrom").cast(pl.String).cast(CHROM))


def on_probes(table: Any, cohort: Cohort) -> pl.DataFrame:
    """Do `as_polars`, and restore a table's `first:stop`, its samples' rows and their order."""
    frame = as_polars(table)
    if frame.schema.get("sample") == pl.String:
        names = cohort.samples["sample"]
        if unknown := set(frame["sample"].unique()) - set(names):
            raise InputError(f"The cohort has no sample {min(unknown)}. Give its own table.")
        frame = frame.with_columns(pl.col("sample").replace_strict(names, np.arange(names.len())))
    if "first" not in frame:
        starts, ends = (along_genome(cohort.probes, side) for side in ("start", "end"))
        by_end = ends.argsort(kind="stable")  # a long probe may end after the next one
        ended = ends[by_end].searchsorted(along_genome(frame, "end"), "right")
        frame = frame.with_columns(
            first=starts.searchsorted(along_genome(frame, "start")),
            stop=np.append(0, by_end + 1)[ended],
        )
    place = pl.col("sample").cast(pl.Int64) * cohort.probes.height + pl.col("first")
    if "sample" not in frame or frame.select(place).to_series().is_sorted():
        return frame
    return frame.sort(place, maintain_order=True)


def row_for_row(table: Any, loci: pl.DataFrame | None = None) -> pl.DataFrame:
    """Do `as_polars` for a table that has a row for each of the cohort's probes or genes."""
    frame = as_polars(table)
    if "start" not in frame:
        return frame
    if loci is None:
        intact = pl.Series(along_genome(frame, "start")).is_sorted()
    else:
        intact = frame["chrom", "start"].equals(loci["chrom", "start"])
    if not intact:
        raise InputError(
            "A table of probes or genes was sorted or filtered. Give it with all its rows in their "
            "first order, and sort or filter the result."
        )
    return frame


def guard(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that starts like a formula."""
    return text.str.replace(f"^({_FORMULA})", "'${1}")


def unguard(text: pl.Expr) -> pl.Expr:
    """Undo `guard`."""
    return text.str.replace(f"^'({_FORMULA})", "${1}")


def rounded(table: pl.DataFrame) -> pl.DataFrame:
    """Return the table as it is published: floats rounded, NaN as null, no negative zero."""
    return table.with_columns(_round(column) for column in table if column.dtype.is_float())


def _round(column: pl.Series) -> pl.Series:
    values = column.cast(pl.Float64).fill_nan(None).round_sig_figs(SIGNIFICANT_DIGITS)
    values = values.set(values == 0, 0.0)
    # Powers of ten this small are inexact, and 1e-100 would print as 9.999999999999998e-101.
    tiny = (values.abs().is_between(0, 1e-15, closed="none")).arg_true()
    exact = [float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in values[tiny]]
    return values.scatter(tiny, exact) if exact else values


def write_tsv(table: pl.DataFrame, path: Path) -> None:
    """Write a table with one header row and `NA` for missing values."""
    with path.open("wb", buffering=0) as file:
        for first in range(0, table.height or 1, _ROWS_AT_ONCE):
            rows = _guarded(rounded(table.slice(first, _ROWS_AT_ONCE)))
            rows.write_csv(file, separator="\t", null_value="NA", include_header=not first)


def write_wide_tsv(table: pl.DataFrame, path: Path) -> None:
    """Do `write_tsv` for loci with a state or a rounded ratio per sample, packed if `path` says so.

    Neighbouring genes often have the same values, so each run of equal rows is formatted once.
    """
    per_sample = cs.float() | cs.by_dtype(pl.Int8)
    loci, values = _guarded(table.select(~per_sample)), table.select(per_sample)
    rows = max(_CELLS_AT_ONCE // values.width, 1)
    with xopen(path, "wb", compresslevel=1, threads=0) as file:
        file.write(_guarded(table.clear()).write_csv(separator="\t").encode())
        for left, right in zip(loci.iter_slices(rows), values.iter_slices(rows), strict=True):
            run = right.hash_rows().rle_id()
            lines = _lines(right.filter(run.is_first_distinct()))
            for locus, line in zip(_lines(left), run, strict=True):
                file.write(b"%b\t%b\n" % (locus, lines[line]))


def _lines(table: pl.DataFrame) -> list[bytes]:
    text = io.BytesIO()  # a cell may hold a quoted line break, so rows end otherwise
    table.write_csv(
        text, separator="\t", null_value="NA", include_header=False, line_terminator="\0"
    )
    return text.getvalue().split(b"\0")[:-1]


def _guarded(table: pl.DataFrame) -> pl.DataFrame:
    header = pl.DataFrame({"name": table.columns}).select(guard(pl.col("name"))).to_series()
    # Searching is several times faster than replacing, and seldom finds anything.
    texts = (
        text.name for text in table.select(cs.string()) if text.str.contains(f"^{_FORMULA}").any()
    )
    safe = table.with_columns(guard(cs.by_name(*texts)))
    safe.columns = header.to_list()
    return safe


def joined(names: pl.Series, rows: Integers, size: int) -> pl.Series:
    """Return the distinct names of each of `size` rows, comma-separated; null where it has none.

    >>> joined(pl.Series(["MYC", "PVT1", "MYC"]), np.array([1, 1, 1]), 2).to_list()
    [None, 'MYC,PVT1']
    """
    lists = (
        pl.DataFrame({"row": rows, "name": names.cast(pl.String)})
        .group_by("row", maintain_order=True)
        .agg(pl.col("name").unique(maintain_order=True).str.join(","))
    )
    return pl.repeat(None, size, dtype=pl.String, eager=True).scatter(lists["row"], lists["name"])
