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
    write = sheet.write_boolean if column.dtype == pl.Boolean else sheet.write_number
    for row, value in enumerate(column.to_list(), start=1):
        if value is None:
            continue
        if not isinstance(value, str) and isfinite(value):
            write(row, index, value)
        elif (value := _within_limit(str(value))).startswith("<r>"):
            # XlsxWriter would take this for markup of its own.
            sheet.write_rich_string(row, index, value[0], value[1], value[2:], text)
        else:
            sheet.write_string(row, index, value, text)


def _width(column: pl.Series) -> int:
    lengths = [len(str(value)) for value in column.head(100).to_list()]
    return min(max([len(column.name) + 2, 9, *lengths]) + 2, 50)


def _within_limit(text: str) -> str:
    units = text.encode("utf-16-le")  # which Excel counts, at two bytes each
    if len(units) <= 2 * MAX_CELL_LENGTH:
        return text
    return units[: 2 * (MAX_CELL_LENGTH - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
