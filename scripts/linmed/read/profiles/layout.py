"""Which columns of a table hold values, and whose they are.

A table is wide, with a column for each sample, or it holds one column of values, which belong to
the file or to the samples that another column names. Headings and content must agree on this.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NoReturn

import polars as pl

from linmed.core.errors import InputError
from linmed.read.options import Reading
from linmed.read.profiles import sample_names
from linmed.read.profiles.columns import KNOWN, PROBE, Located
from linmed.read.profiles.headings import Heading, is_numbered, owner_among, parse_heading
from linmed.read.tables.cells import as_numbers, find_column, is_missing, key, listed, matching
from linmed.read.tables.header import has_fractions, is_number, shows_ratios
from linmed.read.tables.table import Table

_MARKERS = (
    r"(n|num|no|nr|(no|number)of|seg)?"
    r"(marks?|markers|probes|snps|bins|(data)?points|targets|clones)(copyratio)?"
    r"|(marker|probe|bin|snp)count"
)
_ALLELES = (r".*maj.*|na|acn|cna", r".*minor.*|nmin.*|nb|bcn|cnb")
_CHANGES = ("amplification", "gain", "loss", "deletion")  # of which each row fills one


@dataclass
class Layout:
    """The roles of a table's columns.

    A wide table has `samples`, by column. Any other has `values`, one column or several to add,
    and perhaps a column of `names`. `scale` is what the headings suggest.
    """

    samples: dict[str, str] = field(default_factory=dict)
    values: list[str] = field(default_factory=list)
    names: str | None = None
    markers: str | None = None
    scale: str | None = None
    names_segments: bool = False


def find_layout(source: Reading, located: Located, names: str | None) -> Layout:
    """Return the layout that the headings and the first rows show, or ask for the values.

    `names` is the column of samples' names, if that is known.
    """
    table, asked = source.table, source.options.value_column
    free = [name for name in table.names if name not in (*located, names)]
    numeric = [name for name in free if _holds_numbers(table.preview[name])]
    markers = matching([n for n in numeric if not shows_ratios(table.preview[n])], _MARKERS)
    if not table.has_header:
        numeric = [name for name in numeric if table.preview[name] and name != table.names[0]]
        whole = [name for name in numeric if not has_fractions(table.preview[name])]
        markers = whole[0] if len(numeric) == 2 and len(whole) == 1 else None
    columns = _Columns(table, [name for name in numeric if name != markers])
    is_segmented = bool(markers) or any(h.names_segments for h in columns.values.values())
    has_value = is_segmented or any(heading.names_value for heading in columns.values.values())
    # A matrix stays one, whatever its annotation is called.
    if has_value or len(columns.signed) < 2 or key(located.probe or "") not in PROBE:
        names = names or sample_names.by_heading(table, columns.numeric, has_value)
    if has_value or len(columns.values) < 2:
        names = names or sample_names.by_place(table, located, is_segmented)
    columns.values.pop(names or "", None)

    if asked and not (asked == "*" and names):
        layout = columns.chosen(asked, free)
        if names and layout.samples:
            columns.ask(list(layout.samples))
    else:
        if table.has_header and (unnamed := set(table.unnamed).intersection(columns.values)):
            why = f"{min(unnamed)} holds values but has no heading"
            columns.refuse(f"{why}. Name it, or choose the values with --value-column.")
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
        # A statistic of a sample that has no values may well be a name: P1_well_diff.
        owners = {heading.owner for heading in self.values.values()}
        named = (n for n in self.signed.difference(self.values) if is_numbered(self.text[n]))
        self.doubtful = {n for n in named if not owner_among(self.text[n], owners)}

    def _may_be_value(self, name: str, heading: Heading) -> bool:
        if not self.text[name] and self.table.has_header:
            return has_fractions(self.table.preview[name])
        if name in self.signed:
            return not heading.is_statistic(signed=True)
        # One with an owner may yet turn negative, which `confirmed_samples` sees.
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
        numbered = [name for name in others if is_numbered(self.text[name])]
        if unowned:
            # Portals leave the segment mean empty where they have only the copies.
            rows = {name: len(self.table.preview[name]) for name in unowned}
            best = self._best([name for name in rows if 2 * rows[name] >= max(rows.values())])
            if self.values[best].names_ratio:
                # Beside LOG2_RATIO_T, the N of LOG2_RATIO_N is a name too.
                is_name = self.values[best].is_statistic() and self.signed.intersection(others)
                if is_long or not (is_name or len(self.signed.intersection(numbered)) > 1):
                    return self.one(best)
                self.ask([best, *others])
            rivals = self.signed.intersection(others).union(numbered)
            if len(rivals) > 1 and not is_long:
                return None  # samples, beside their mean
            is_clear = best in self.signed or not self.signed.intersection(others)
            return self.one(best) if is_clear else self.ask([best, *others])
        alleles = ([n for n in self.numeric if matching([n], pattern)] for pattern in _ALLELES)
        pairs = [list(pair) for pair in zip(*alleles, strict=False) if self._add_to_copies(pair)]
        if len(pairs) == 1 and not self.signed.intersection(others):
            return Layout(values=pairs[0], scale="copies", names_segments=True)
        changes = [name for name in self.numeric if key(name) in _CHANGES]
        filled = sum(has_fractions([c]) for name in changes for c in self.table.preview[name])
        if changes[1:] and 0 < filled <= max(map(len, self.table.preview.values())):
            return Layout(values=changes, names_segments=True)
        if not is_long:
            return None
        if named:  # of several with unknown words, only a ratio or a total is the value for sure
            heading = self.values[best := self._best(named)]
            is_clear = not named[1:] or heading.names_ratio or "total" in heading.words
            return self.one(best) if is_clear else self.ask(named)
        measured = [n for n in others if has_fractions(self.table.preview[n])]
        measured = measured or (others if is_named else [])
        return self.one(measured[0]) if len(measured) == 1 else self.ask(self.numeric)

    def _add_to_copies(self, names: tuple[str, ...]) -> bool:
        cells = (as_numbers(pl.Series(self.table.preview[n], dtype=pl.String)) for n in names)
        return 1 <= sum(column.sum() / max(1, column.count()) for column in cells) < 10

    def chosen(self, asked: str, names: list[str]) -> Layout:
        """Return one column, a sum, a list, all, or a quantity's such as `chip.T1 chip.T2`."""
        if found := find_column(names, asked):
            return self.one(found)
        parts = [find_column(names, part) or "" for part in re.split("[,+]", asked)]
        if all(parts) and "+" in asked:
            return Layout(values=parts, scale="copies", names_segments=True)
        everything = [n for n in self.numeric if n in self.values or n in self.doubtful]
        if parts := everything if asked == "*" else parts * all(parts):
            stem = self.table.source.stem  # which tells apart the samples that have no heading
            return Layout({name: name if self.text[name] else f"{stem} {name}" for name in parts})
        word = re.escape(asked)
        pattern = re.compile(rf"(?i){word}[ _.:-]+(.+)|(.+?)[ _.:-]+{word}")
        matches = {name: pattern.fullmatch(self.text[name]) for name in self.numeric}
        if not (samples := {name: m[1] or m[2] for name, m in matches.items() if m}):
            there = listed(self.table.names)
            self.refuse(f"no column is called {asked!r}, only {there}. Correct --value-column.")
        return Layout(samples, scale=parse_heading(asked).scale)

    def wide(self) -> Layout:
        """Return the best column of each owner, named after the owner if that has several."""
        of_ratios = {heading.owner for heading in self.values.values() if heading.names_ratio}
        parents = {name: owner_among(self.text[name], of_ratios) for name in self.table.names}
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
        rest = (name for name in self.table.names if name not in chosen)
        several = {owner_among(self.text[name], owners) for name in rest}.intersection(owners)

        measured = [n for n in chosen if not self.values[n].is_statistic(n in self.signed)]
        unknown = [name for name in measured if not self.values[name].names_value]
        valued = {h.owner for h in self.values.values() if h.names_value and h.scale != "copies"}
        valued -= set(unknown)
        is_rare = not (self.signed or several) and 2 * len(measured) < len(self.numeric) - 1
        are_quantities = any(owner_among(n, valued) for n in unknown if not self.values[n].words)
        if not chosen or is_rare or are_quantities or self.doubtful:
            self.ask(self.numeric)  # words that may be quantities: BF among counts, or T1_norm
        if len(measured) == 1 and not (unknown or several):
            return self.one(measured[0])
        scales = {self.values[name].scale for name in measured}
        samples = {name: owner if owner in several else name for name, owner in chosen.items()}
        return Layout(samples, scale=scales.pop() if len(scales) == 1 else None)

    def _best(self, names: list[str]) -> str:
        if len(names) == 1:
            return names[0]
        rank = {name: self.values[name].rank(name in self.signed) for name in names}
        best, second, *_ = sorted(names, key=rank.__getitem__)
        if self.text[best] == self.text[second]:
            cure = "Give each its own name; the sample sheet can join replicates."
            self.refuse(f"several columns are called {self.text[best]!r}. {cure}")
        return best if rank[best] < rank[second] else self.ask(names)

    def ask(self, names: list[str]) -> NoReturn:
        names = [name for name in names if self.text[name] or not self.table.has_header]
        if not names:
            there = listed(self.table.names)
            self.refuse(f"there is no column of ratios among {there}. Add one for each sample.")
        which = "which of" if names[1:] else "whether"
        self.refuse(
            f"it is not clear {which} {listed(names)} holds the values. Give --value-column that "
            "one, two alleles' copies as A+B or, where each sample has a column, T1,T2 or '*'."
        )

    def refuse(self, why: str) -> NoReturn:
        raise InputError(f"{self.table.path}, line {self.table.top + 1}: {why}")


def _holds_numbers(cells: list[str]) -> bool:
    """A few mistyped cells do not make a column text: they are reported when it is read."""
    if all(map(is_number, cells[:3])):
        return True
    text = pl.Series(cells, dtype=pl.String)
    text = text.filter(~is_missing(text))
    mistyped = text.str.contains(r"^\W*\d+[.,]\d+(\W*|\s\S+)$")
    return 2 * (as_numbers(text).is_not_null() | mistyped).sum() >= len(text)
