"""Decide which arrays make which sample."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import combinations, islice
from pathlib import PurePath

import numpy as np

from linmed.core.errors import InputError
from linmed.core.words import listing
from linmed.prepare.arrays import Array
from linmed.read.sheet import SheetRow

SEXES = ("female", "male")
BARCODE_LENGTHS = (12, 15, 16)  # TCGA's patient, sample and vial
Paired = list[tuple[SheetRow, list[Array]]]


@dataclass(frozen=True)
class Sample:
    """A sample's arrays, with dye swaps turned back, and what the sheet says of it."""

    name: str
    arrays: tuple[Array, ...]
    stated: SheetRow

    @property
    def left_out(self) -> str | None:
        """The reason why the sample is not in the cohort, if it is not."""
        return None if self.arrays else self.stated.exclude or "every value is missing"

    @property
    def segmented(self) -> bool:
        """Whether all its arrays came as segments."""
        return all(array.design.segments for array in self.arrays)


def gather_samples(
    arrays: Sequence[Array], sheet: Sequence[SheetRow] = ()
) -> tuple[list[Sample], list[str]]:
    """Return the samples, sorted by name, and notes for the user."""
    if not arrays:
        raise InputError("The input holds no arrays. Check INPUT, or the sheet's sources.")
    arrays = sorted(arrays, key=lambda array: (array.name, array.file, array.source))
    present, absent = _rows_with_arrays(sheet, arrays)
    paired, notes = _swap_once(_pair(arrays, present), arrays)
    listed = {_identity(array) for _, found in paired for array in found}
    unlisted = defaultdict(list)
    for array in arrays:
        if _identity(array) not in listed:
            unlisted[array.name].append(array)

    members = defaultdict(list)
    for row, found in paired:
        members[row.sample].append((row, found))
    for name, found in unlisted.items():
        namesakes = [array for _, named in members[name] for array in named][:1]
        found = _one_array([*namesakes, *found])[len(namesakes) :]
        members[name].append((SheetRow(name), found))
    samples = [_sample(name, members[name]) for name in sorted(members)]

    if absent:
        _require_match(absent, sorted(unlisted), len({array.name for array in arrays}))
        notes.append(
            f"The sample sheet lists {len(absent):,} without an array: "
            f"{listing(sorted(row.sample for row in absent))}."
        )
    if sheet and unlisted:
        notes.append(f"Kept, although the sample sheet does not list them: {listing(unlisted)}.")
    codes = {sex for row in sheet for sex in (row.sex, row.reference_sex)}
    if unclear := sorted(code for code in codes if code and code not in SEXES):
        notes.append(
            f"The sample sheet gives sex as {listing(unclear)}, which does not say female or "
            "male, so it is inferred from X and Y."
        )
    for reason in sorted({sample.left_out for sample in samples if sample.left_out}):
        names = [sample.name for sample in samples if sample.left_out == reason]
        notes.append(f"Left out ({reason}): {listing(names)}.")
    return samples, notes


def all_arrays(samples: Sequence[Sample]) -> list[Array]:
    """Return the arrays of one sample after another."""
    return [array for sample in samples for array in sample.arrays]


def with_arrays(samples: Sequence[Sample], arrays: Sequence[Array]) -> list[Sample]:
    """Return the samples with others in place of `all_arrays`, one for one."""
    rest = iter(arrays)
    return [replace(each, arrays=tuple(islice(rest, len(each.arrays)))) for each in samples]


def _rows_with_arrays(
    sheet: Sequence[SheetRow], arrays: list[Array]
) -> tuple[list[SheetRow], list[SheetRow]]:
    """Part the rows that name an array, or a source, from those that name none.

    A TCGA barcode of a patient or a sample stands for each longer one that starts with it.
    """
    known = {PurePath(file).name for file in {array.file for array in arrays}}
    known |= {array.name for array in arrays}
    longer = defaultdict(list)
    for name in sorted({array.name for array in arrays} - {row.sample for row in sheet}):
        for length in BARCODE_LENGTHS if name.startswith("TCGA-") else ():
            longer[name[:length]].append(name)
    present, absent = list[SheetRow](), list[SheetRow]()
    for row in sheet:
        if row.source or (row.array or row.sample) in known:
            present.append(row)
        elif names := longer.get(row.array or row.sample):
            present += [replace(row, sample=name, array=None) for name in names]
        else:
            (present if row.exclude else absent).append(row)
    return present, absent


def _require_match(absent: list[SheetRow], unlisted: list[str], arrays: int) -> None:
    """Refuse rows without an array if they were probably meant for the arrays without a row."""

    def spelling(name: str) -> str:
        return re.sub(r"[\W_]", "", name).casefold()

    spellings = set(map(spelling, unlisted))
    for row in absent:
        instructs = row.dye_swap or row.normal or row.offset is not None
        misspelt = spelling(row.array or row.sample) in spellings or (instructs and unlisted)
        if misspelt or 2 * len(unlisted) > arrays:
            raise InputError(_no_array(row, unlisted))


def _pair(arrays: list[Array], sheet: Sequence[SheetRow]) -> Paired:
    """Return each row with its array, or with the parts of an array that is split over files."""
    in_source: dict[str | None, list[Array]] = defaultdict(list)
    named, in_file = defaultdict(list), defaultdict(list)
    for array in arrays if sheet else ():
        for source in (None, array.source):
            in_source[source].append(array)
            named[source, array.name].append(array)
            in_file[source, PurePath(array.file).name].append(array)

    paired, owners = [], dict[tuple[str, str], str]()
    for row in sorted(sheet, key=lambda row: (bool(row.exclude), str(row))):
        name = row.array or row.sample
        found = named.get((row.source, name)) or in_file.get((row.source, name), [])
        if row.source and not found:
            found = in_source[row.source]
        if row.exclude:  # it needs no array, and takes none from a replicate that stays
            found = [array for array in found if _identity(array) not in owners]
        elif len({array.name for array in found}) != 1:
            raise InputError(_no_array(row, sorted({a.name for a in in_source[row.source]})))
        elif taken := next((array for array in found if _identity(array) in owners), None):
            raise InputError(
                f"The sample sheet uses array {taken.name!r} of {taken.file} for both "
                f"{owners[_identity(taken)]!r} and {row.sample!r}. Remove one of the rows, or "
                "name each row's own array in a column `array`."
            )
        owners |= dict.fromkeys(map(_identity, found), row.sample)
        paired.append((row, found))
    return paired


def _swap_once(paired: Paired, arrays: list[Array]) -> tuple[Paired, list[str]]:
    """Clear each mark of a dye swap that the array's own record has already undone.

    A mark says that an array is the other way round from the unmarked ones. It is news only if
    the records do not say so too.
    """
    marked = {_identity(array) for row, found in paired if row.dye_swap for array in found}
    unmarked = {array.swapped for array in arrays if _identity(array) not in marked} - {None}
    undone = {not swapped for swapped in unmarked} or {True}
    settled, once, twice = [], set(), set()
    for row, found in paired:
        recorded = {array.swapped for array in found if row.dye_swap and not row.exclude}
        settled.append((replace(row, dye_swap=False) if recorded & undone else row, found))
        if recorded & undone:
            once.add(row.sample)
        elif True in recorded:
            twice.add(row.sample)
    notes = {
        "already allow for the dye swap that the sheet marks, so it was undone only once": once,
        "do not show the dye swap that the sheet marks, so the sheet turned them around": twice,
    }
    return settled, [
        f"The study's records of {listing(sorted(names))} {what}."
        for what, names in notes.items()
        if names
    ]


def _identity(array: Array) -> tuple[str, str]:
    return array.file, array.name


def _no_array(row: SheetRow, names: list[str]) -> str:
    name = row.array or row.sample
    return (
        f"The sample sheet lists {name!r}, but no array in {row.source or 'the input'} has that "
        f"name. There are: {listing(get_close_matches(name, names) or names) or 'none'}. Correct "
        "the name, give the array's name in a column `array`, or remove the row."
    )


def _one_array(arrays: list[Array]) -> list[Array]:
    """Drop copies among arrays that share a name. What remains must be on separate chromosomes."""
    distinct = arrays[:1]
    for array in arrays[1:]:
        if not any(_equal(array, other) for other in distinct):
            distinct.append(array)
    for one, other in combinations(distinct, 2):
        if set(one.design.load()["chrom"].unique()) & set(other.design.load()["chrom"].unique()):
            raise InputError(
                f"{one.file} and {other.file} hold different arrays for one sample, "
                f"{other.name!r}. Rename one or, to average them as replicates, give each a row "
                "with that `sample` and its own `source` in a sample sheet (--samples). If that "
                "name is the heading of the values, give --value-column NAME."
            )
    return distinct


def _equal(one: Array, other: Array) -> bool:
    same_rows = one.design.digest == other.design.digest
    same_rows = same_rows or one.design.load().equals(other.design.load())
    return same_rows and np.array_equal(one.load(), other.load(), equal_nan=True)


def _sample(name: str, members: Paired) -> Sample:
    wanted = [(row, found) for row, found in members if not row.exclude]
    arrays = tuple(
        _as_stated(array, row)
        for row, found in wanted
        for array in _one_array(found)
        if array.measured
    )
    return Sample(name, arrays, _merged([row for row, _ in wanted or members[:1]]))


def _as_stated(array: Array, row: SheetRow) -> Array:
    turned = replace(array, load=lambda: -array.load()) if row.dye_swap else array
    return replace(turned, build=row.genome) if row.genome else turned


def _merged(rows: list[SheetRow]) -> SheetRow:
    """Return what the rows of a sample's replicates say together. Some may leave cells empty."""
    if len(rows) == 1:
        return rows[0]
    cells = sorted((name, cell) for row in rows for name, cell in row.cells.items() if cell)
    return SheetRow(
        rows[0].sample,
        dye_swap=None if any(row.dye_swap is None for row in rows) else False,
        sex=_agreed(row.sex for row in rows),
        reference_sex=_agreed(row.reference_sex for row in rows),
        offset=min((row.offset for row in rows if row.offset is not None), default=None),
        normal=any(row.normal for row in rows),
        cells=dict(reversed(cells)),
    )


def _agreed(sexes: Iterable[str | None]) -> str | None:
    stated = set(sexes) - {None}
    return stated.pop() if len(stated) == 1 else None
