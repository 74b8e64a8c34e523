"""Which columns of a table hold values, and whose they are.

A table is wide, with a column for each sample, or it holds one column of values, which belong to
the file or to the samples that another column names. Headings and content must agree on this.
"""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.read.options import Reading
from linmed.read.profiles.columns import KNOWN, PROBE, Located
from linmed.read.profiles.headings import Heading, parse_heading
from linmed.read.tables.cells import as_numbers, find_column, is_missing, key, listed
from linmed.read.tables.header import is_number, shows_ratios
from linmed.read.tables.table import Table

# In order of precedence, since a patient may have several samples.
_SAMPLE = (
    r"sample(name)?",
    r"(?!matched|normal|control|ref).*(sample|aliquot)(id|name|barcode)?",
    r".*specimen(id|name)?|barcode|(array|hybridi[sz]ation)(id|name)?",
    r"(.*patient|case|.*donor|subject|tumou?r|cellline|model|depmap|ccle|profile|file)(id|name)?",
)
_MARKERS = (
    r"(n|num|no|nr|numberof|seg)?(marks?|markers|probes|snps|bins|(data)?points|targets|clones)"
    r"(copyratio)?|(marker|probe|bin|snp)count"
)
# Two columns whose sum is the value, and its scale.
_HALVES = (
    (r".*maj.*|na|acn|cna", r".*minor.*|nmin.*|nb|bcn|cnb", "copies"),
    ("amplification", "deletion", None),
)
_LARGEST_VALUE = 30  # in any scale, as the middle of a column
_SEPARATOR = re.compile(r"[ _.:-]")


@dataclass
class Layout:
    """The roles of a table's columns.

    A wide table has `samples`, by column. Any other has `values`, one column or two to be added,
    and perhaps a column of `names`. `scale` is what the headings suggest.
    """

    samples: dict[str, str] = field(default_factory=dict)
    values: list[str] = field(default_factory=list)
    names: str | None = None
    markers: str | None = None
    scale: str | None = None
    names_segments: bool = False


def find_layout(table: Table, located: Located, value_column: str | None) -> Layout:
    """Return the layout that the headings and the first rows show, or ask for `value_column`."""
    free = [name for name in table.names if name not in located.names]
    numeric = [name for name in free if _holds_numbers(table.preview[name])]
    markers = _matching([n for n in numeric if not shows_ratios(table.preview[n])], _MARKERS)
    if not table.has_header:
        numeric = [name for name in numeric if table.preview[name] and name != table.names[0]]
        whole = [name for name in numeric if not _has_fractions(table.preview[name])]
        markers = whole[0] if len(numeric) == 2 and len(whole) == 1 else None
    columns = _Columns(table, [name for name in numeric if name != markers])
    is_segmented = bool(markers) or any(h.names_segments for h in columns.values.values())
    names = _names_column(table, located, columns, is_segmented)
    columns.values.pop(names or "", None)

    if value_column and (chosen := find_column(free, value_column)):
        layout = columns.one(chosen)
    elif value_column:
        layout = columns.of_quantity(value_column)
    else:
        layout = columns.one_profile(is_named=bool(names)) or columns.wide()
    layout.markers, layout.names = markers, names if layout.values else None
    return layout


class _Columns:
    """A table's columns of numbers. `values` has the headings of those that are no statistics."""

    def __init__(self, table: Table, numeric: list[str]) -> None:
        self.table, self.numeric = table, numeric
        self.text = dict(zip(table.names, table.header, strict=True))
        self.signed = {name for name in numeric if shows_ratios(table.preview[name])}
        headings = {name: parse_heading(self.text[name]) for name in numeric}
        self.values = {n: h for n, h in headings.items() if self._may_be_value(n, h)}

    def _may_be_value(self, name: str, heading: Heading) -> bool:
        if not self.text[name] and self.table.has_header:
            if _has_fractions(self.table.preview[name]):
                self.refuse(f"{name} holds values but has no heading. Name it, or delete it.")
            return False
        if name in self.signed:
            return not heading.is_statistic(signed=True)
        # One with an owner may yet turn negative, which `find_statistics` sees.
        return key(name) not in KNOWN and not heading.is_statistic(signed=bool(heading.owner))

    def one(self, name: str) -> Layout:
        heading = parse_heading(self.text[name])
        return Layout(values=[name], scale=heading.scale, names_segments=heading.names_segments)

    def one_profile(self, is_named: bool) -> Layout | None:
        """Return the one column of values, if the table shows that it has no more."""
        is_long = is_named or not self.table.has_header
        named = [name for name, heading in self.values.items() if heading.names_value]
        unowned = [name for name in named if not self.values[name].owner]
        others = [name for name in self.values if name not in unowned]
        numbered = [name for name in others if _is_numbered(self.values[name].owner)]
        if unowned:
            best = self._best(unowned)
            if self.values[best].names_ratio:
                rivals = self.signed.intersection(numbered)
                return self.one(best) if is_long or len(rivals) < 2 else self.ask([best, *others])
            rivals = self.signed.intersection(others).union(numbered)
            if len(rivals) > 1 and not is_long:
                return None  # samples, beside their mean
            is_clear = best in self.signed or not self.signed.intersection(others)
            return self.one(best) if is_clear else self.ask([best, *others])
        for *patterns, scale in _HALVES:
            halves = [_matching(self.numeric, str(pattern)) for pattern in patterns]
            if all(halves) and not self.signed.intersection(others):
                return Layout(values=list(map(str, halves)), scale=scale, names_segments=True)
        if not is_long:
            return None
        if named:  # of several with unknown words, only a ratio or a total is the value for sure
            heading = self.values[best := self._best(named)]
            is_clear = not named[1:] or heading.names_ratio or "total" in heading.words
            return self.one(best) if is_clear else self.ask(named)
        measured = [n for n in others if _has_fractions(self.table.preview[n])]
        measured = measured or (others if is_named else [])
        return self.one(measured[0]) if len(measured) == 1 else self.ask(self.numeric)

    def of_quantity(self, quantity: str) -> Layout:
        """Return the columns of one quantity, such as `chip.T1` and `chip.T2`."""
        word = re.escape(quantity)
        pattern = re.compile(rf"(?i){word}[ _.:-]+(.+)|(.+?)[ _.:-]+{word}")
        matches = {name: pattern.fullmatch(self.text[name]) for name in self.numeric}
        if not any(matches.values()):
            there = listed(self.table.names)
            self.refuse(f"no column is called {quantity!r}, only {there}. Correct --value-column.")
        samples = {name: match[1] or match[2] for name, match in matches.items() if match}
        return Layout(samples, scale=parse_heading(quantity).scale)

    def wide(self) -> Layout:
        """Return the best column of each owner, named after the owner if that has several."""
        of_ratios = {heading.owner for heading in self.values.values() if heading.names_ratio}
        parents = {name: _owned(self.text[name], of_ratios) for name in self.table.names}
        # Where all ratios are `owner.quantity`, so are columns whose quantity has no known word.
        is_grid = all(parents[name] for name in self.signed.intersection(self.values))
        owners = defaultdict[str, list[str]](list)
        for name, heading in self.values.items():
            signed = name in self.signed
            is_name = signed and heading.scale == "copies" and not is_grid  # T1_copy
            if heading.names_value and not (is_name or heading.is_statistic(signed)):
                owners[heading.owner].append(name)
            elif not (is_grid and parents[name]):
                owners[self.text[name]].append(name)
        owners.pop("", None)  # the samples' mean
        chosen = {self._best(names): owner for owner, names in owners.items()}
        if not chosen:
            self.ask(self.numeric)
        rest = (name for name in self.table.names if name not in chosen)
        several = {_owned(self.text[name], owners) for name in rest}.intersection(owners)

        measured = [n for n in chosen if not self.values[n].is_statistic(n in self.signed)]
        unknown = [name for name in measured if not self.values[name].names_value]
        valued = {h.owner for h in self.values.values() if h.names_value and h.scale != "copies"}
        valued -= set(unknown)
        is_rare = not (self.signed or several) and 2 * len(measured) < len(self.numeric) - 1
        if is_rare or any(_owned(n, valued) for n in unknown if not self.values[n].words):
            self.ask(self.numeric)  # words that may be quantities: BF among counts, or T1_norm
        if not (unknown or several):
            if len(measured) == 1:
                return self.one(measured[0])
            is_numbered = all(_is_numbered(self.values[name].owner) for name in measured)
            if len({self.values[name].words for name in measured}) > 1 and not is_numbered:
                self.ask(measured)
        scales = {self.values[name].scale for name in measured}
        samples = {name: owner if owner in several else name for name, owner in chosen.items()}
        return Layout(samples, scale=scales.pop() if len(scales) == 1 else None)

    def _best(self, names: list[str]) -> str:
        if len(names) == 1:
            return names[0]
        rank = {name: self.values[name].rank(name in self.signed) for name in names}
        best, second, *_ = sorted(names, key=rank.__getitem__)
        if self.text[best] == self.text[second]:
            self.refuse(
                f"several columns are called {self.text[best]!r}. Give each its own name; the "
                "sample sheet can join replicates."
            )
        return best if rank[best] < rank[second] else self.ask(names)

    def ask(self, names: list[str]) -> NoReturn:
        names = [name for name in names if self.text[name] or not self.table.has_header]
        if not names:
            _refuse_empty(self.table)
        which = "which of" if names[1:] else "whether"
        why = "it is not clear" if self.table.has_header else "there is no header to say"
        self.refuse(
            f"{why} {which} {listed(names)} holds the values. Name it with --value-column or, "
            "for several samples, keep one column for each and name it after its sample."
        )

    def refuse(self, why: str) -> NoReturn:
        raise InputError(f"{self.table.path}, line {self.table.top + 1}: {why}")


def find_statistics(source: Reading, loci: pl.DataFrame, values: pl.LazyFrame) -> list[str]:
    """Return the columns of a wide table whose values show that they are no samples.

    Such a column is unlike the others: it has no negative fraction or no noise, or it bounds its
    neighbour. Most samples are numbered, but not named after another. In doubt the user is asked.
    """
    first = {name: source.table.preview[name] for name in values.collect_schema()}
    plain = {name for name in first if _is_numbered(name) and not _owned(name, first)}
    if not (doubted := [n for n in first if n not in plain or not shows_ratios(first[n])]):
        return []
    noisy = {n for n, c in first.items() if 2 * len(set(c)) > len(c) >= 5 and _has_fractions(c)}
    step = 1 + loci.height * len(doubted) // 500_000
    seen = values.select(pl.selectors.by_name(doubted)).gather_every(step).collect()
    columns = {c.name: c.filter(c.is_finite() & (c != 999)).to_numpy() for c in seen}
    unsigned = {n: c for n, c in columns.items() if c.size and not (c[c < 0] % 1).any()}
    beside_signed = len(unsigned) + sum(not c.size for c in columns.values()) < len(first)
    is_genome = loci["chrom"].n_unique() > 2  # a smaller part may be gained throughout

    large = [name for name, cells in unsigned.items() if np.median(cells) > _LARGEST_VALUE]
    found = large if 2 * len(large) <= len(first) or beside_signed else []
    unlike, previous = [], np.empty(0)
    for name, cells in columns.items():
        is_whole, is_open = not (cells % 1).any(), name not in plain
        is_positive = name in unsigned and beside_signed and is_open and len(set(cells)) > 100
        if name in unsigned:
            is_constant = beside_signed and (cells[0] >= 10 or key(name) == "control")
            is_code = is_whole and (is_constant or (noisy and np.ptp(cells) > 0))
            is_fraction = is_positive and is_genome and cells.max() <= 1
            if is_code or is_fraction or parse_heading(name).is_statistic(False):
                found.append(name)
        is_smooth = noisy and not is_whole and 10 * np.count_nonzero(np.diff(cells)) < cells.size
        is_paired = is_genome and name in noisy and cells.size == previous.size > 100
        is_bound = is_paired and abs(np.sign(cells - previous).mean()) == 1
        if is_open and name not in found and (is_positive or is_smooth or is_bound):
            unlike.append(name)
        previous = previous if name in found else cells
    if unlike and not source.options.scale:
        raise InputError(
            f"{source.path}: unlike a sample, {unlike[0]!r} is never negative, has no noise or "
            "bounds another column. Delete it if it is no sample, name the one column of values "
            "with --value-column, or confirm with --scale log2 that all are samples."
        )
    if len(set(found)) == len(first):
        _refuse_empty(source.table)
    return found


def _refuse_empty(table: Table) -> NoReturn:
    raise InputError(
        f"{table.path}: there is no column of ratios among {listed(table.names)}. Give a column of "
        "log2 ratios for each sample or, if one is there after all, name it with --value-column."
    )


def _names_column(
    table: Table, located: Located, columns: _Columns, is_segmented: bool
) -> str | None:
    """Return the column that names each row's sample, by its heading or else by its content."""
    has_value = any(heading.names_value for heading in columns.values.values()) or is_segmented
    if not has_value and located.probe and key(located.probe) in PROBE and len(columns.signed) > 1:
        return None  # a matrix, whatever its annotation is called
    values = {n for n in columns.numeric if not (has_value and _are_ids(n, table.preview[n]))}
    fitting = [name for name in table.names if name not in values]
    if found := next(filter(None, (_matching(fitting, pattern) for pattern in _SAMPLE)), None):
        return found
    first = find_column(fitting, "ID") or located.probe
    if not table.has_header and located.chrom == table.names[1]:
        first = table.names[0]
    if not first or (parse_heading(first).is_statistic(signed=False) and table.has_header):
        return None
    if not has_value and len(columns.values) > 1:
        return None
    cells, is_id = table.preview[first], key(first) == "id"
    if is_segmented or ".seg" in table.path.suffixes:
        return first if is_id or not table.has_header or len(set(cells)) < len(cells) else None
    # The name of a sample recurs on other chromosomes or throughout, unlike that of a probe.
    places = set(zip(cells, table.preview.get(located.chrom or "", []), strict=False))
    recurs = len(places) >= 2 * len(set(cells)) > 0 or len(set(cells)) == 1 < len(cells)
    return first if recurs and (is_id or not find_column([first], *PROBE)) else None


def _owned(heading: str, owners: Container[str]) -> str | None:
    """Return the longest of the `owners` with which a heading begins or ends."""
    cuts = [match.start() for match in _SEPARATOR.finditer(heading)]
    ends = [*(heading[:cut] for cut in cuts), *(heading[cut + 1 :] for cut in cuts)]
    return max(filter(owners.__contains__, filter(None, ends)), key=len, default=None)


def _matching(names: list[str], pattern: str) -> str | None:
    return next((name for name in names if re.fullmatch(pattern, key(name))), None)


def _is_numbered(name: str) -> bool:
    return any(map(str.isdigit, name))


def _are_ids(heading: str, cells: list[str]) -> bool:
    """Samples may have numbers, which come in runs, unlike the reads of a column called tumor."""
    in_runs = 2 * sum(map(str.__ne__, cells, cells[1:])) < len(cells)
    return not _has_fractions(cells) and (
        in_runs or bool(re.search("id$|name|sample", key(heading)))
    )


def _has_fractions(cells: list[str]) -> bool:
    return any(re.search(r"[.,]\d*[1-9]", cell) and is_number(cell) for cell in cells)


def _holds_numbers(cells: list[str]) -> bool:
    """A few mistyped cells do not make a column text: they are reported when it is read."""
    if all(map(is_number, cells[:3])):
        return True
    text = pl.Series(cells, dtype=pl.String)
    text = text.filter(~is_missing(text))
    mistyped = text.str.contains(r"^\W*\d+[.,]\d+(\W*|\s\S+)$")
    return 2 * (as_numbers(text).is_not_null() | mistyped).sum() >= len(text)
