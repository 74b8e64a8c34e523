"""Which column says whose sample each row of a table is."""

import re
from itertools import groupby
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.read.profiles.columns import PROBE, Located
from linmed.read.profiles.headings import names_sample, parse_heading
from linmed.read.tables.cells import LINE, find_column, key, listed, matching, refuse_cell
from linmed.read.tables.header import has_fractions, is_number
from linmed.read.tables.table import Table

# In order of precedence, since a patient may have several samples.
SAMPLE_HEADINGS = (
    r"sample(name)?",
    r"(?!matched|normal|control|ref).*(sample|aliquot)(id|name|barcode|no|number)?",
    r".*specimen(id|name)?|barcode|(array|hybridi[sz]ation)(id|name)?",
    r"(.*patient|case|.*donor|subject|tumou?r|cell(line)?|model|depmap|ccle|profile|file)"
    r"(id|name|no|number)?",
)


def by_heading(table: Table, numeric: list[str], has_value: bool) -> str | None:
    """Return the column whose heading says that it names samples. It may be `numeric`."""
    values = set(numeric)
    for name in (name for name in numeric if has_value and not has_fractions(table.preview[name])):
        # Samples' numbers come in runs, unlike the reads of a column called tumor.
        runs = len(list(groupby(cells := table.preview[name])))
        if 2 * (runs - 1) < len(cells) or re.search("id$|name|sample", key(name)):
            values.remove(name)
    return matching([name for name in table.names if name not in values], *SAMPLE_HEADINGS)


def by_place(table: Table, located: Located, is_segmented: bool) -> str | None:
    """Return the first column if it names samples, as in a SEG file, and not probes."""
    first = find_column(table.names, "ID") or table.names[0]
    cells, is_seg = table.preview[first], ".seg" in table.path.suffixes
    is_probe = key(first) != "id" and find_column([first], *PROBE) and not is_segmented
    is_annotation = table.has_header and parse_heading(first).is_statistic()
    if first in located[1:] or is_probe or is_annotation:
        return None
    if (is_segmented or is_seg) and (key(first) == "id" or not table.has_header):
        return first
    recurs = len(set(cells)) < (len(cells) if is_segmented or is_seg else min(2, len(cells)))
    return first if recurs and (is_seg or _are_names(first, set(cells))) else None


def by_rows(table: Table, loci: pl.DataFrame, others: list[str], are_segments: bool) -> str | None:
    """Where rows lie on top of each other, return the one of the `others` that takes them apart."""
    others = [name for name in others if not has_fractions(table.preview[name])]
    # The spots of one probe repeat its place too, and calls of different states may nest.
    others = [name for name in others if not parse_heading(name).is_statistic()]
    loci = loci["chrom", "start", "end", LINE].drop_nulls().with_columns(sample=0)
    if not others or not _is_stacked(loci, are_segments):
        return None
    rows = loci[[LINE]].join(table.read(others), LINE, "left", maintain_order="left").drop(LINE)
    # A sample has several segments, or most probes.
    most = loci.height / (2 if are_segments else loci.n_unique(["chrom", "start"]) / 2)
    few = (cells for cells in rows if cells.n_unique() <= most)
    found = [c for c in few if not _is_stacked(loci.with_columns(sample=c), are_segments)]
    named = [cells.name for cells in found if _are_names(cells.name, set(cells.drop_nulls()))]
    if found and not named:
        raise InputError(
            f"{table.path}: the rows lie on top of each other, like those of several samples. If "
            f"{listed(cells.name for cells in found)} names them, give it as --sample-column."
        )
    return next(iter(named), None)


def _are_names(heading: str, cells: set[str]) -> bool:
    """A few words, or plain numbers, may as well be methods, alleles or kinds of change."""
    are_text = key(heading).endswith("id") or not any(map(is_number, cells))
    return are_text and (len(cells) > 4 or all(map(names_sample, cells)))


def _is_stacked(loci: pl.DataFrame, are_segments: bool) -> bool:
    if not are_segments:
        some = loci.filter(pl.col("chrom") == pl.col("chrom").first())
        return 0 < 2 * some.n_unique(["sample", "start"]) <= some.height
    rows = loci.sort("sample", "chrom", "start")
    overlaps = pl.col("start") < pl.col("end").shift().over("sample", "chrom")
    return 5 * rows.filter(overlaps).height > rows.height


def check_names(rows: pl.DataFrame, column: str, placed: pl.Series, path: Path) -> None:
    """Refuse rows with no name, and the few under another spelling that would become a sample."""
    nameless = rows[column].is_null() & placed
    refuse_cell(rows, column, nameless, path, "names no sample. Name it on every row.")
    plain = pl.nth(0).str.normalize("NFKC").str.to_lowercase().str.strip_chars(".")
    counts = rows[column].alias("name").value_counts()
    if len(rare := counts.filter(2 * pl.col("count") <= pl.col("count").max().over(plain))["name"]):
        why = "is spelled otherwise in other rows. Give each sample one name, unlike any other."
        refuse_cell(rows, column, rows[column].is_in(rare.implode()), path, why)
