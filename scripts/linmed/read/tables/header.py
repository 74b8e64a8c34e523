"""Work out a table's separator and header row from its first lines."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from linmed.read.tables.cells import key

COMMENT = ("#", "!", "```", "[Data]")
SAM_HEADER = ("@HD\t", "@SQ\t", "@RG\t", "@PG\t", "@CO\t")
_PREAMBLE = (*COMMENT, '"#', "track ", "track\t", "browser ", "sep=", *SAM_HEADER)
_NUMBER = re.compile(r"(?!.*\.\.)[-+−]?[\d.,][\d.,\s'’]*(?<=[\d.])([eE][-+]?\d+)?")
_NEGATIVE_FRACTION = re.compile(r"[-−]\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")
_ROWS_SEEN = 40


def split(line: str, separator: str) -> list[str]:
    """Return a line's cells, without quotes and padding."""
    line = unicodedata.normalize("NFC", line.strip() if separator == " " else line)
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(separator)
    return list(map(str.strip, cells))


def is_number(cell: str) -> bool:
    """Tell whether a cell looks like a number."""
    return len(cell) < 40 and cell != "." and _NUMBER.fullmatch(cell) is not None


def shows_ratios(cells: Iterable[str]) -> bool:
    """Tell whether some cell is a negative fraction, which log ratios have and annotation lacks."""
    return any(map(_NEGATIVE_FRACTION.fullmatch, cells))


def has_fractions(cells: Iterable[str]) -> bool:
    """Tell whether some cell is a number that is not whole."""
    return any(re.search(r"[.,]\d*[1-9]", cell) and is_number(cell) for cell in cells)


def find_separator(head: Sequence[str]) -> str:
    """Return the separator that splits most lines. A table of one column gets a tab."""
    lines = [head[row][:5000] for row in _table_rows(head)]
    unquoted = [re.sub(r'"[^"]*"', '"', line) for line in lines]
    lower = unquoted[len(lines) // 2 :]  # below any titles
    counts = {mark: Counter(line.count(mark) for line in lower) for mark in "\t;,|"}
    frequent = [mark for mark in counts if 2 * counts[mark][0] < len(lower)]
    steady = [m for m in frequent if m == "\t" or max(counts[m].values()) > 0.8 * len(lower)]
    # Typed tables may leave out the empty cells at the end of most rows.
    frequent += [m for m in counts if sum(m in row for row in unquoted) >= max(2, len(lines) / 3)]
    if frequent:
        return (steady or frequent)[0]
    # Spaces also occur inside names, such as `Tumour 1`, so they need more evidence.
    rows = [line.split() or [""] for line in lower]
    is_table = all(len(r) > 2 or (len(r) == 2 and (r[0] == '"' or is_number(r[0]))) for r in rows)
    return " " if is_table and rows and len(unquoted[0].split()) > 1 else "\t"


def find_header(
    head: Sequence[str], separator: str, known: Collection[str], optional: bool
) -> tuple[int, bool]:
    """Return the index of the table's first line, and whether that line is a header.

    The header is the row with most `known` names. Failing that it is the first row that is about
    as full as the rest, which titles are not. An `optional` header has no numbers.
    """
    rows = {row: split(head[row], separator) for row in _table_rows(head)}
    if not rows:
        return len(head) - 1, True
    filled = {row: sum(map(bool, cells)) for row, cells in rows.items()}
    usual = Counter(list(filled.values())[::-1]).most_common(1)[0][0]
    first = next(row for row in rows if filled[row] >= min(usual, max(2, usual // 2 + 1)))

    keys = set(map(key, known))
    # Some tools put spaces between the headings of a table of tabs.
    for row in [row for row in rows if row < first and len(head[row].split()) == usual]:
        if filled[row] == 1 and len(keys.intersection(map(key, head[row].split()))) > 1:
            return row, True
    above = next((row for row in reversed(range(first)) if head[row].strip()), None)
    if above is not None and head[above].startswith(("#", '"#')):
        cells = split(head[above], separator)
        fits = len(cells) == len(rows[first]) > 1 and all(cells[1:])
        names = len(keys.intersection(map(key, cells[:50])))
        if names > 1 or (fits and any(map(is_number, rows[first]))):
            rows[above], filled[above] = cells, len(cells)
            first = above

    hits = {row: len(keys.intersection(map(key, rows[row][:50]))) for row in sorted(rows) if keys}
    best = max(hits, key=lambda row: (hits[row], filled[row] > 1), default=first)
    if hits.get(best, 0) > (1 if any(map(is_number, rows[best])) else 0):
        return best, True
    return first, not (optional and any(map(is_number, rows[first])))


def headings(header: list[str] | None, rows: Sequence[list[str]]) -> list[str]:
    """Return a heading for each column of `rows`, empty where there is none."""
    widths = Counter(map(len, rows))
    if header is None:
        return [""] * max(widths, default=0)
    header = [cell.lstrip("# ") or cell for cell in header[:1]] + header[1:]
    width = max(widths, key=widths.__getitem__, default=len(header))
    named = max((place + 1 for place, cell in enumerate(header) if cell), default=0)
    if width == len(header) + 1 and 2 * sum(any(row[named:]) for row in rows) > len(rows):
        return ["", *header]  # R gives its row names no heading
    return header[:named] + [""] * (width - named)


def distinct_names(header: list[str]) -> list[str]:
    """Name the unnamed columns, and number the repeats."""
    names: dict[str, None] = {}
    for place, cell in enumerate(header, start=1):
        name = cell or f"column {place}"
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            name = f"{name} (column {place})"  # polars would take it for a pattern
        while name in names:
            name = f"{name} (column {place})"
        names[name] = None
    return list(names)


def _table_rows(head: Sequence[str]) -> list[int]:
    lines = enumerate(head)
    rows = (row for row, line in lines if line.strip('\t;, "') and not line.startswith(_PREAMBLE))
    return list(islice(rows, _ROWS_SEEN))
