"""Write tables as one xlsx workbook, in which text stays text."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from linmed.core.tables import rounded

MAX_ROWS = 1_048_575  # Excel's limit, less the header
MAX_CELL_LENGTH = 32_767
CUT_MARK = "… (cut; the .tsv file has all)"
_CREATED = datetime(1980, 1, 1)  # a fixed date keeps the bytes the same from run to run


def write_workbook(tables: Mapping[str, pl.DataFrame], path: Path) -> None:
    """Write each table to a sheet of its name. Rows past Excel's limit are left out."""
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        header = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        text = book.add_format({"num_format": "@"})  # so that SEPT9 survives an edit, too
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, min(table.height, MAX_ROWS), table.width - 1)
            for index, column in enumerate(rounded(table.head(MAX_ROWS))):
                sheet.set_column(index, index, _width(column))
                sheet.write_string(0, index, column.name, header)
                _write_column(sheet, index, column, text)


def _write_column(sheet: Worksheet, index: int, column: pl.Series, text: Format) -> None:
    rows = column.is_not_null().arg_true() + 1
    values = column.drop_nulls()
    if values.dtype == pl.Boolean:
        for row, value in zip(rows, values, strict=True):
            sheet.write_boolean(row, index, value)
        return
    finite = values.is_finite() if values.dtype.is_numeric() else values.is_null()
    for row, value in zip(rows.filter(finite), values.filter(finite), strict=True):
        sheet.write_number(row, index, value)
    for row, value in zip(rows.filter(~finite), _within_limit(values.filter(~finite)), strict=True):
        if value.startswith("<r>"):  # XlsxWriter would take it for markup of its own
            sheet.write_rich_string(row, index, value[0], value[1], value[2:], text)
        else:
            sheet.write_string(row, index, value, text)


def _width(column: pl.Series) -> int:
    lengths = column.head(100).cast(pl.String).str.len_chars().drop_nulls()
    return min(max([len(column.name) + 2, 9, *lengths]) + 2, 50)


def _within_limit(values: pl.Series) -> pl.Series:
    text = pl.first().cast(pl.String)
    # Excel counts UTF-16 units, of which the rarest characters take two.
    room = MAX_CELL_LENGTH - text.str.count_matches(r"[\x{10000}-\x{10FFFF}]").cast(pl.Int64)
    cut = text.str.head((room - len(CUT_MARK)).clip(0)) + CUT_MARK
    within = pl.when(text.str.len_chars() > room).then(cut).otherwise(text)
    return values.to_frame().select(within).to_series()
