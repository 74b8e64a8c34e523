"""The sample sheet: where each sample's arrays are, and what is known about it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from linmed.core.errors import InputError
from linmed.fetch.sources import is_remote
from linmed.read.profiles.positions import stated_build
from linmed.read.profiles.sample_names import SAMPLE_HEADINGS
from linmed.read.tables.cells import (
    LINE,
    as_numbers,
    find_column,
    key,
    matching,
    refuse_cell,
    require_column,
)
from linmed.read.tables.table import read_table

_COLUMNS = {
    "sample": (
        *("sample", "sample_id", "sample_name", "samples", "id", "name", "bcr_sample_barcode"),
        *("tumor_sample_barcode", "sample_submitter_id", "patient_id", "bcr_patient_barcode"),
    ),
    "source": ("source", "file", "file_name", "path", "url", "accession"),
    "array": ("array", "array_name"),
    "replicate_of": ("replicate_of", "replicate_group"),
    "dye_swap": ("dye_swap", "dye_swapped", "swap", "swapped"),
    "sex": ("sex", "gender"),
    "reference_sex": ("reference_sex", "ref_sex", "reference_gender", "control_sex"),
    "exclude": ("exclude", "excluded", "exclusion"),
}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "x"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "-"), False)
_KEPT = re.compile(
    r"(qc|quality)?(none|ok(ay)?|keep|kept|in(cluded?)?|pass(e[ds])?|good|fine|used?|usable|valid"
    r"|retain(ed)?|accept(ed|able)?|(do)?no?texcluded?)(qc|quality)?"
)
_SEXES = dict.fromkeys(("female", "f", "woman", "xx", "46xx"), "female")
_SEXES |= dict.fromkeys(("male", "m", "man", "xy", "46xy"), "male")
# A lone dash is a value: ER + or -.
_NO_VALUE = (
    r"(?i)^(\[(not [a-z]+|unknown|discrepancy|pending|completed)\]|n[./]?a\.?|nan|null|unknown"
    r"|not[ _](available|applicable|reported|evaluated|collected|specified|known)"
    r"|#[a-z/0]+[!?]|\?+|'?--+|\.)$"
)


@dataclass(frozen=True)
class SheetRow:
    """What the sheet says about one array. Rows with the same `sample` are replicates."""

    sample: str
    source: str | None = None  # an absolute path, URL or accession, unless given as INPUT
    array: str | None = None  # its name, or its file's, where that is not `sample`
    dye_swap: bool | None = None  # None if the sheet says nothing about any array's dyes
    sex: str | None = None  # `female` or `male`; other text, such as 0 or 1, settles nothing
    reference_sex: str | None = None
    exclude: str | None = None  # the reason for leaving it out
    offset: float | None = None  # the log2 ratio to take as neutral
    normal: bool = False
    genome: str | None = None
    cells: dict[str, str | None] = field(default_factory=dict, compare=False)  # the row as text


def read_sheet(path: Path, sources: bool) -> list[SheetRow]:
    """Read a sample sheet. Unless it gives the `sources`, a `source` column is like any other."""
    known = [name for names in _COLUMNS.values() for name in names]
    table = read_table(path, known, lines=True, names=_COLUMNS["sample"])
    columns = {role: find_column(table.columns, *names) for role, names in _COLUMNS.items()}
    named = columns["sample"] or matching(table.columns, *SAMPLE_HEADINGS, "column1")
    sample = columns["sample"] = require_column(table.columns, path, named or "sample")
    if not sources:
        columns["source"] = None
        columns["array"] = columns["array"] or find_column(table.columns, "file", "file_name")
    elif not columns["source"]:
        raise InputError(
            f"{path} has no column 'source'. Add one with each sample's file, URL or accession, "
            "or give the arrays as INPUT."
        )
    # TCGA's header goes on for two more rows, and ends with the codes of its fields.
    table = table[max(table[sample][:2].str.starts_with("CDE_ID:").arg_true(), default=-1) + 1 :]
    if table.is_empty():
        raise InputError(f"{path} lists no samples. Add a row for each.")
    values = pl.exclude(LINE, sample)
    table = table.with_columns(pl.when(~values.str.contains(_NO_VALUE)).then(values))

    fields = {role: table[column] for role, column in columns.items() if column}
    if "dye_swap" in fields and not fields["dye_swap"].count():
        del fields["dye_swap"]
    fields |= _setting(table, path, "offset", _offset, "a log2 ratio, such as -0.2")
    kinds, normal = _ANSWERS, find_column(table.columns, "normal")
    if normal and {"n", "t"} <= set(table[normal].str.to_lowercase()):
        kinds = kinds | {"n": True, "t": False}  # beside T, N is normal and not no
    fields |= _setting(table, path, "normal", lambda c: kinds.get(c, _is_normal(c)), "yes or no")
    fields |= _setting(table, path, "genome", stated_build, "a build from hg16 to hg38")
    rows = [
        _row(stated, cells, path, f"{path}, line {cells.pop(LINE)}")
        for stated, cells in zip(pl.DataFrame(fields).to_dicts(), table.to_dicts(), strict=True)
    ]
    _check_replicates(rows, table[LINE].to_list(), path, sources)
    return rows


def _setting(
    table: pl.DataFrame, path: Path, name: str, parse: Callable[[str], Any], wanted: str
) -> dict[str, pl.Series]:
    """Parse a column whose name a study may also use for a trait, such as the matched `normal`.

    Such a column is mostly filled, with several values of which none is a setting.
    """
    if not (column := find_column(table.columns, name)):
        return {}
    cells = table[column]
    values = pl.Series([None if cell is None else parse(cell.casefold()) for cell in cells])
    odd = cells.is_not_null() & values.is_null()
    marks = 2 if name == "normal" and cells.is_duplicated().any() else 1  # case and control
    if 2 * odd.sum() > len(cells) and not values.count() and cells.drop_nulls().n_unique() > marks:
        return {}
    why = f"is not {wanted}. Correct it, or rename a column that means something else."
    refuse_cell(table, column, odd, path, why)
    return {name: values}


def _is_normal(cell: str) -> bool | None:
    """Read a kind of tissue, such as TCGA's `Blood Derived Normal`, but no name of a sample."""
    normal, tumour = (re.search(rf"^[a-z ]*\b{w}[a-z ]*$", cell) for w in ("normal", "(tum|meta)"))
    return None if bool(normal) == bool(tumour) else bool(normal)


def _offset(cell: str) -> float | None:
    value = as_numbers(pl.Series([cell])).item()
    return value if value is not None and abs(value) <= 5 else None


def _row(stated: dict[str, Any], cells: dict[str, str | None], path: Path, place: str) -> SheetRow:
    name, group, source = stated["sample"], stated.pop("replicate_of", ""), stated.get("source")
    group = None if (group or "").casefold() in ("-", "no", "none", "false") else group
    swap, exclude = stated.get("dye_swap") or "no", _reason(stated.get("exclude"))
    if not name:
        raise InputError(f"{place}: the sample has no name. Name it, or remove the row.")
    if swap.casefold() not in _ANSWERS:
        raise InputError(f"{place}: dye_swap is {swap!r}. Write yes or no.")
    if "source" in stated and not exclude:
        source = _source(source, path.parent, place)
    for role in filter(stated.get, ("sex", "reference_sex")):
        stated[role] = _SEXES.get(key(stated[role]), stated[role]) if key(stated[role]) else None
    stated |= {
        "sample": group or name,
        "source": None if exclude else source,  # an excluded file may well be unreadable
        "array": stated.get("array") or (name if group and group != name else None),
        "dye_swap": _ANSWERS[swap.casefold()] if "dye_swap" in stated else None,
        "exclude": exclude,
        "normal": bool(stated.get("normal")),
    }
    return SheetRow(**stated, cells=cells)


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


def _reason(cell: str | None) -> str | None:
    if cell is None or _ANSWERS.get(cell.casefold()) is False or _KEPT.fullmatch(key(cell)):
        return None
    return "excluded" if cell.casefold() in _ANSWERS else f"excluded: {cell}"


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
            if {row.sex, other.sex} == {"female", "male"} or row.normal != other.normal:
                both = "normal and not" if row.normal != other.normal else "female and male"
                raise InputError(f"{place}: {row.sample!r} is both {both}. Correct one.")
        earlier[row.sample].append((row, line))
