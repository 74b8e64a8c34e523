"""The sample sheet: where each sample's arrays are, and what is known about it."""

import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.fetch.sources import is_remote
from linmed.read.tables.cells import LINE, find_column, key, listed, require_column
from linmed.read.tables.table import read_table

COLUMNS = {
    "sample": ("sample", "sample_id", "sample_name", "samples", "id", "name"),
    "source": ("source", "file", "file_name", "path", "url", "accession"),
    "array": ("array", "array_name"),
    "replicate_of": ("replicate_of", "replicate_group"),
    "dye_swap": ("dye_swap", "dye_swapped", "swap", "swapped"),
    "sex": ("sex", "gender"),
    "reference_sex": ("reference_sex", "ref_sex", "reference_gender", "control_sex"),
    "exclude": ("exclude", "excluded", "exclusion"),
}
YES = ("yes", "y", "true", "t", "1", "1.0", "x")
NO = ("no", "n", "false", "f", "0", "0.0", "-")
KEPT = (*NO, "none", "ok", "keep", "include", "included")  # not reasons to exclude
UNKNOWN = ("", "na", "nan", "null", "unknown")  # as `key` writes them, so "?" and "-" too
SEXES = dict.fromkeys(("female", "f", "woman", "xx", "46xx"), "female")
SEXES |= dict.fromkeys(("male", "m", "man", "xy", "46xy"), "male")


@dataclass(frozen=True)
class SheetRow:
    """What the sheet says about one array. Rows with the same `sample` are replicates.

    Attributes
    ----------
    source
        An absolute path, URL or accession; None if the arrays are given as INPUT.
    array
        The array's name, or its file's, where that is not `sample`.
    sex, reference_sex
        `female` or `male`; other text, such as 0 or 1, is kept as written and settles nothing.
    exclude
        The reason for leaving the array out, if there is one.
    cells
        The whole row as text, with None where a value is missing.
    """

    sample: str
    source: str | None = None
    array: str | None = None
    dye_swap: bool = False
    sex: str | None = None
    reference_sex: str | None = None
    exclude: str | None = None
    offset: float | None = None
    normal: bool = False
    genome: str | None = None
    cells: dict[str, str | None] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Sheet:
    """A sheet's rows, and its whole table as text, in the same order."""

    path: Path
    rows: list[SheetRow]
    table: pl.DataFrame

    def phenotype(self, column: str) -> dict[str, str]:
        """Return each sample's value in a two-valued column, leaving out those with none."""
        column = require_column(self.table.columns, self.path, column)
        stated = [
            (row.sample, cell.removesuffix(".0"))
            for row, cell in zip(self.rows, self.table[column], strict=True)
            if cell and not row.exclude and cell.casefold() not in (*UNKNOWN, "?")
        ]
        # "Yes" and "yes" are one value, which is spelled as it sorts first.
        spelling = {cell.casefold(): cell for cell in sorted({c for _, c in stated}, reverse=True)}
        if len(spelling) != 2:
            raise InputError(
                f"{self.path}, column {column!r}: a phenotype needs exactly two values, but there "
                f"are {len(spelling)} ({listed(sorted(spelling.values()))}). Add a column with "
                "two values, and NA for the samples in neither group."
            )
        values: dict[str, str] = {}
        for sample, cell in sorted(stated):
            if values.setdefault(sample, spelling[cell.casefold()]).casefold() != cell.casefold():
                raise InputError(
                    f"{self.path}, column {column!r}: the replicates of {sample!r} have different "
                    "values. Give them the same one."
                )
        return values


def read_sheet(path: Path, sources: bool) -> Sheet:
    """Read a sample sheet. Unless it gives the `sources`, a `source` column is like any other."""
    known = [name for names in COLUMNS.values() for name in names]
    table = read_table(path, known, lines=True, names=COLUMNS["sample"])
    columns = {field: find_column(table.columns, *names) for field, names in COLUMNS.items()}
    require_column(table.columns, path, *COLUMNS["sample"])
    if not sources:
        columns["source"] = None
        columns["array"] = columns["array"] or find_column(table.columns, "file", "file_name")
    elif not columns["source"]:
        raise InputError(
            f"{path} has no column 'source'. Add one with each sample's file, URL or accession, "
            "or give the arrays as INPUT."
        )
    if table.is_empty():
        raise InputError(f"{path} lists no samples. Add a row for each.")

    rows = []
    for cells in table.iter_rows(named=True):
        fields = {name: cells[column] for name, column in columns.items() if column}
        row = _row(fields, path, f"{path}, line {cells.pop(LINE)}")
        stated = {n: c if c and c.casefold() not in UNKNOWN else None for n, c in cells.items()}
        rows.append(replace(row, cells=stated))
    _check_replicates(rows, table[LINE].to_list(), path, sources)
    return Sheet(path, rows, table.drop(LINE))


def _row(cells: dict[str, str | None], path: Path, place: str) -> SheetRow:
    name, group, source = cells["sample"], cells.get("replicate_of"), cells.get("source")
    swap, exclude = cells.get("dye_swap") or "no", _reason(cells.get("exclude"))
    if not name:
        raise InputError(f"{place}: the sample has no name. Name it, or remove the row.")
    if swap.casefold() not in (*YES, *NO):
        raise InputError(f"{place}: dye_swap is {swap!r}. Write yes or no.")
    if "source" in cells and not exclude:
        source = _source(source, path.parent, place)
    return SheetRow(
        sample=group or name,
        source=None if exclude else source,  # an excluded file may well be unreadable
        array=cells.get("array") or (name if group and group != name else None),
        dye_swap=swap.casefold() in YES,
        sex=_sex(cells.get("sex")),
        reference_sex=_sex(cells.get("reference_sex")),
        exclude=exclude,
    )


def _source(cell: str | None, folder: Path, place: str) -> str:
    if not cell:
        raise InputError(f"{place}: the source is empty. Give a file, URL or GEO accession.")
    if is_remote(cell):
        return cell
    for spelling in (cell, cell.replace("\\", "/")):  # the sheet may come from Windows
        path = os.path.abspath(folder / os.path.expanduser(spelling))  # noqa: PTH100, PTH111
        if os.path.exists(path):  # noqa: PTH110  # unlike pathlib, these take any text calmly
            return path
    raise InputError(
        f"{place}: {path} does not exist. Check the source; a relative path starts at the "
        "sheet's folder."
    )


def _sex(cell: str | None) -> str | None:
    return None if cell is None or key(cell) in UNKNOWN else SEXES.get(key(cell), cell)


def _reason(cell: str | None) -> str | None:
    if cell is None or cell.casefold() in KEPT:
        return None
    return "excluded" if cell.casefold() in YES else f"excluded: {cell}"


def _check_replicates(rows: list[SheetRow], lines: list[int], path: Path, sources: bool) -> None:
    earlier = defaultdict[str, list[tuple[SheetRow, int]]](list)
    for row, line in zip(rows, lines, strict=True):
        if row.exclude and sources:  # its source is gone, and with it what told it apart
            continue
        for other, other_line in earlier[row.sample]:
            place = f"{path}, lines {other_line} and {line}"
            if (row.source, row.array) == (other.source, other.array):
                raise InputError(
                    f"{place}: {row.sample!r} is listed twice. Remove one row or, for replicates, "
                    "give each its own `source` or `array`."
                )
            if {row.sex, other.sex} == {"female", "male"}:
                raise InputError(f"{place}: {row.sample!r} is both female and male. Correct one.")
        earlier[row.sample].append((row, line))
