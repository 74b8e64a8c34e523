"""What moved between two sets of results."""

from collections.abc import Iterator, Mapping

import polars as pl

from linmed.core.intervals import overlaps
from linmed.report.words import Row

NO_CHANGES = pl.DataFrame(
    schema=dict.fromkeys(["kind", "change", "name", "call", "detail"], pl.String)
)
Difference = tuple[str, str, str | None, str | None]

# Estimates drift with every new sample. Smaller moves than these are not news.
NOTABLE_MOVES = {"pi": 0.05, "copy_number": 0.5}
SAMPLE_MEASURES = ("probes", "offset", "noise")


def changes(before: Mapping[str, pl.DataFrame], after: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Compare the `qc`, `regions` and `peaks` tables of two runs."""
    rows = [
        *(("sample", *change) for change in _samples(before["qc"], after["qc"])),
        *(("region", *change) for change in _loci(before["regions"], after["regions"])),
        *(("peak", *change) for change in _loci(before["peaks"], after["peaks"])),
    ]
    return pl.DataFrame(rows, NO_CHANGES.schema, orient="row")


def _samples(before: pl.DataFrame, after: pl.DataFrame) -> Iterator[Difference]:
    old, new = (
        {row["sample"]: row for row in qc.filter("used").iter_rows(named=True)}
        for qc in (before, after)
    )
    for name in sorted(new.keys() - old.keys()):
        yield "added", name, None, None
    for name in sorted(old.keys() - new.keys()):
        yield "removed", name, None, None
    for name in sorted(old.keys() & new.keys()):
        if moves := _moves(old[name], new[name], dict.fromkeys(SAMPLE_MEASURES, 1e-6)):
            yield "changed", name, None, "; ".join(moves)


def _loci(before: pl.DataFrame, after: pl.DataFrame) -> Iterator[Difference]:
    """Match loci that overlap and have the same direction."""
    old, new = before.to_dicts(), after.to_dicts()
    pairs = [
        (old_row, new_row)
        for old_row, new_row in zip(*overlaps(before, after), strict=True)
        if old[old_row]["call"] == new[new_row]["call"]
    ]
    earlier: list[list[Row]] = [[] for _ in new]
    for old_row, new_row in pairs:
        earlier[new_row].append(old[old_row])
    for locus, overlapping in zip(new, earlier, strict=True):
        # Peaks may lie inside each other, and one that kept its place is its own match.
        matches = [was for was in overlapping if _name(was) == _name(locus)][:1] or overlapping
        if not matches:
            yield "appeared", _name(locus), locus["call"], locus["cytoband"]
        elif [*map(_name, matches)] != [_name(locus)]:
            yield "changed", _name(locus), locus["call"], "was " + ", ".join(map(_name, matches))
        elif moves := _moves(matches[0], locus, NOTABLE_MOVES):
            yield "changed", _name(locus), locus["call"], "; ".join(moves)
    for row in sorted(set(range(len(old))) - {old_row for old_row, _ in pairs}):
        yield "vanished", _name(old[row]), old[row]["call"], old[row]["cytoband"]


def _name(locus: Row) -> str:
    return f"{locus['chrom']}:{locus['start']}-{locus['end']}"


def _moves(old: Row, new: Row, limits: Mapping[str, float]) -> list[str]:
    return [
        f"{column} {float(old[column]):.6g} to {new[column]:.6g}"
        for column, limit in limits.items()
        if None not in (old.get(column), new.get(column))
        and abs(float(old[column]) - new[column]) >= limit
    ]
