"""Write tables as one xlsx workbook, in which text stays text."""

from collections.abc import Mapping
from datetime import datetime
from math import isfinite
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
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        book.set_properties({"created": _CREATED})
        header = book.add_format({"bold": True, "bottom": 1, "num_format": "@"})
        text = book.add_format({"num_format": "@"})  # so that SEPT9 survives an edit, too
        for name, table in tables.items():
            sheet, shown = book.add_worksheet(name), rounded(table.head(MAX_ROWS))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, shown.height, shown.width - 1)
            for index, column in enumerate(shown):
                sheet.set_column(index, index, _width(column))
                _write_text(sheet, 0, index, column.name, header)
            _write_rows(sheet, shown, text)


def _write_rows(sheet: Worksheet, table: pl.DataFrame, text: Format) -> None:
    for row, values in enumerate(table.iter_rows(), start=1):
        for column, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, (int, float)) and isfinite(value):
                sheet.write_number(row, column, value)
            elif value is not None:
                _write_text(sheet, row, column, str(value), text)


def _write_text(sheet: Worksheet, row: int, column: int, value: str, style: Format) -> None:
    value = _within_limit(value)
    if value.startswith("<r>"):  # XlsxWriter would take this for markup of its own
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
    else:
        sheet.write_string(row, column, value, style)


def _width(column: pl.Series) -> int:
    lengths = [len(str(value)) for value in column.head(100).to_list()]
    return min(max([len(column.name) + 2, 9, *lengths]) + 2, 50)


def _within_limit(text: str) -> str:
    units = text.encode("utf-16-le")  # which Excel counts, at two bytes each
    if len(units) <= 2 * MAX_CELL_LENGTH:
        return text
    return units[: 2 * (MAX_CELL_LENGTH - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
