"""Columns of the sample sheet as classes, numbers, survival and covariates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.linalg import matrix_rank
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.read.tables.cells import (
    NOT_UTF8,
    UNDECODED,
    as_numbers,
    find_column,
    is_missing,
    listed,
)
from linmed.roc.classes import class_key, in_order, settled_positive

Mask = NDArray[np.bool_]

BURDEN = "burden"  # as a covariate, the fraction of the genome that is altered
MOST_CLASSES = 100
FEW_NUMBERS = 10  # so few different ones may be codes
# "-" and "none" are classes, as of a receptor or a therapy. The brackets are TCGA's.
_UNKNOWN = (
    r"(?i)^(|na|n/a|n\.a\.|#n/a|<na>|nan|null|\?|\.|'?--|\[?(unk(nown)?|missing|discrepancy"
    r"|not (available|applicable|evaluated|reported|done|determined|tested|assessed))\]?)$"
)
_FRACTION = r"^0[.,]|[.,](\d{1,2}|\d{4,})$"
_EVENTS = dict.fromkeys(("1", "yes", "y", "true", "t", "dead", "deceased", "died", "event"), 1)
_EVENTS |= dict.fromkeys(("0", "no", "n", "false", "f", "alive", "living", "censored"), 0)
_EVENTS |= {"death": 1, "recurred/progressed": 1, "diseasefree": 0, "censor": 0}


@dataclass(frozen=True)
class Phenotype:
    """A value for each sample, NaN where it is missing: a number, a time, or a row of `classes`.

    Of two classes, the second is the positive one. Only survival has an `event`, of 0 or 1.
    """

    name: str
    values: Floats
    classes: tuple[str, ...] = ()
    event: Floats | None = None

    def __getitem__(self, samples: Mask) -> "Phenotype":
        event = None if self.event is None else self.event[samples]
        return replace(self, values=self.values[samples], event=event)

    @property
    def members(self) -> Mask:
        """Classes × samples."""
        return self.values == np.arange(len(self.classes))[:, None]

    @property
    def terms(self) -> Floats:
        """Terms × samples for a regression: standardised numbers, or each class but the first."""
        if self.classes:
            return np.where(np.isnan(self.values), np.nan, self.members[1:])
        return (self.values[None] - np.nanmean(self.values)) / (np.nanstd(self.values) or 1)


def reading_notes(outcomes: Sequence[Phenotype], covariates: Sequence[Phenotype]) -> list[str]:
    """Say how the columns were read, where they could have been meant otherwise."""
    notes = [
        f"For {column.name}, effects and the AUC speak of the class {column.classes[1]!r}. "
        "To choose, write 1 and 0."
        for column in outcomes
        if len(column.classes) == 2 and not settled_positive(column.classes)
    ]
    for name in sorted({c.name for c in outcomes} & {c.name for c in covariates}):
        notes.append(f"The tests of {name} are not adjusted for {name} itself.")
    for column in (*outcomes, *covariates):
        values = column.values[~np.isnan(column.values)]
        few = len(set(values)) <= min(FEW_NUMBERS, len(values) / 2)
        if few and not column.classes and column.event is None:
            notes.append(f"{column.name} was read as numbers. If it holds classes, write words.")
    return list(dict.fromkeys(notes))


def check_columns(
    sheet: pl.DataFrame, phenotype: Sequence[str], survival: Sequence[str], adjust: Sequence[str]
) -> tuple[list[Phenotype], list[Phenotype]]:
    """Return the outcomes and the sheet's covariates, by name, or refuse what cannot be tested.

    Replicates may have a row each.
    """
    found = (read_phenotype(sheet, column) for column in adjust if column.casefold() != BURDEN)
    covariates = [column for _, column in sorted({c.name: c for c in found}.items())]
    outcomes = read_outcomes(sheet, phenotype, survival)
    if adjust and not outcomes:
        raise InputError("--adjust has no test to adjust. Add --phenotype or --survival.")
    for outcome in outcomes:
        complete_cases(outcome, covariates)
    for column in {column for pair in survival for column in pair.split(",")} | {
        variable.name for variable in (*outcomes, *covariates)
    }:
        cells = _cells(sheet, column.strip())
        values: dict[str, str] = {}
        for sample, cell in zip(sheet["sample"], cells, strict=True):
            if cell and values.setdefault(sample, class_key(cell)) != class_key(cell):
                raise _refusal(
                    cells.name,
                    f"the replicates of {sample!r} have different values. Give them the same one.",
                )
    return outcomes, covariates


def read_outcomes(
    sheet: pl.DataFrame, phenotype: Sequence[str], survival: Sequence[str]
) -> list[Phenotype]:
    """Return what is to be tested, by name."""
    columns = {found.name: found for found in (read_phenotype(sheet, c) for c in phenotype)}
    for found in (read_survival(sheet, pair) for pair in dict.fromkeys(survival)):
        if columns.setdefault(found.name, found) is not found:
            raise _refusal(
                found.name,
                "it names two tests, whose rows could not be told apart. Give it to --phenotype "
                "or --survival once, or copy it under another name.",
            )
    return [columns[name] for name in sorted(columns)]


def complete_cases(outcome: Phenotype, covariates: Sequence[Phenotype]) -> tuple[Mask, Floats]:
    """Return which samples have the outcome and the other covariates, and the terms of those."""
    covariates = [column for column in covariates if column.name != outcome.name]
    complete = np.isfinite(sum(variable.values for variable in (outcome, *covariates)))
    left, names = outcome[complete], listed(column.name for column in covariates)
    if not (len(set(left.values)) > 1 if left.event is None else left.event.any()):
        raise _refusal(
            outcome.name,
            f"{complete.sum()} samples also have {names}, and that leaves nothing to compare. "
            "Fill in the missing values, or --adjust for less.",
        )
    design = np.vstack([np.ones(complete.sum()), *(c[complete].terms for c in covariates)])
    if covariates and matrix_rank(np.vstack([design, left.terms])) == matrix_rank(design):
        raise _refusal(
            outcome.name,
            f"its values follow from those of {names}, and that leaves nothing to test. "
            "--adjust for less, or test it in a run of its own.",
        )
    return complete, design[1:]


def read_phenotype(sheet: pl.DataFrame, column: str) -> Phenotype:
    """Read a column as numbers if it has more than two, and otherwise as classes."""
    cells = _cells(sheet, column)
    numbers = _as_numbers(cells)
    if numbers.drop_nulls().n_unique() > 2:
        words = cells.filter(numbers.is_null() & ~is_missing(cells))
        # Stages 1, 2, 3 and 3b are classes; ">89" among ages is a number gone wrong.
        if words.is_empty() or numbers.drop_nulls().n_unique() > FEW_NUMBERS:
            return Phenotype(cells.name, _numbers(sheet, cells))
    if numbers.null_count() == is_missing(cells).sum() and numbers.drop_nulls().n_unique() == 2:
        cells = cells.set(numbers.is_null(), None)
    # "Yes" and "yes" are one class, which is spelled as it sorts first.
    spellings = sorted(cells.drop_nulls().unique(), reverse=True)
    names = {class_key(cell): cell.removesuffix(".0") for cell in spellings}
    classes = in_order(names.values())
    if len(classes) < 2:
        raise _refusal(
            cells.name,
            f"the samples have {f'only the value {classes[0]!r}' if classes else 'no values'}, so "
            "there is nothing to compare. Name a column with two or more classes, or numbers.",
        )
    if len(classes) > min(MOST_CLASSES, max(2, 0.8 * cells.count())) or cells.count() == 2:
        raise _refusal(
            cells.name,
            f"{cells.count()} samples have {len(classes)} different words ({listed(classes, 3)}). "
            "Name a column of numbers, or of classes that several samples share.",
        )
    rows = {cell: float(classes.index(names[class_key(cell)])) for cell in spellings}
    values = cells.replace_strict(rows, default=np.nan, return_dtype=pl.Float64)
    return Phenotype(cells.name, values.to_numpy(), tuple(classes))


def read_survival(sheet: pl.DataFrame, pair: str) -> Phenotype:
    """Read the columns that `TIME,EVENT` names. A sample that lacks either has neither."""
    if pair.count(",") != 1:
        raise InputError(f"--survival is {pair!r}. Name two columns of the sheet, as TIME,EVENT.")
    times, events = (_cells(sheet, column.strip()) for column in pair.split(","))
    time = _numbers(sheet, times)
    _refuse_any(sheet, times, time < 0, "is a negative time. Correct it, or write NA.")
    # cBioPortal writes 1:DECEASED.
    codes = [_EVENTS.get(class_key(cell.split(":")[0]), np.nan) for cell in events.fill_null("")]
    event = np.array(codes, np.float64)
    _refuse_any(
        sheet,
        events,
        np.isnan(event) & ~is_missing(events).to_numpy(),
        "is not an event. Write 1 for an event and 0 for censored, and name the time first.",
    )
    if re.search("(?i)cens|alive|living|survived", events.name):
        answers = events.str.contains(r"(?i)^([01]([.,]0+)?|y|yes|n|no|t|true|f|false)$")
        why = (
            "may mean an event or none, under this heading. Write `event` or `censored` in each "
            "cell or, if 1 or yes marks an event, call the column `event`."
        )
        _refuse_any(sheet, events, answers.fill_null(False).to_numpy(), why)
    time = np.where(np.isnan(event), np.nan, time)
    if not event[~np.isnan(time)].any():
        raise _refusal(
            events.name,
            f"no sample with a {times.name!r} has an event, so survival cannot be compared. "
            "Write 1 for an event and 0 for censored, or choose another end point.",
        )
    return Phenotype(times.name, time, event=event)


def _cells(sheet: pl.DataFrame, column: str) -> pl.Series:
    if sheet.width < 2:
        raise InputError(f"{column!r} should be a column of the sample sheet. Add --samples SHEET.")
    if not (found := find_column(sheet.columns, column)):
        raise InputError(
            f"The sample sheet has no column {column!r}; its columns are "
            f"{listed(sheet.columns, 30)}. Check the name and the header row."
        )
    cells = sheet[found].cast(pl.String).str.strip_chars()
    _refuse_any(sheet, cells, cells.str.contains(UNDECODED).fill_null(False).to_numpy(), NOT_UTF8)
    cells = cells.set(cells.str.contains(_UNKNOWN), None)
    # ND is "not done" beside numbers, or yes and no. Elsewhere it may be "newly diagnosed".
    if not (is_nd := cells.str.contains(r"(?i)^n[./]?d\.?$")).any():
        return cells
    done = cells.set(is_nd, None)
    others = done.drop_nulls().unique()
    return done if not _as_numbers(others).has_nulls() or settled_positive(others) else cells


def _numbers(sheet: pl.DataFrame, cells: pl.Series) -> Floats:
    numbers = _as_numbers(cells).to_numpy()
    wrong = ~np.isfinite(numbers) & ~is_missing(cells).to_numpy()
    _refuse_any(sheet, cells, wrong, "is not a number. Correct it, or write NA.")
    return numbers


def _as_numbers(cells: pl.Series) -> pl.Series:
    """Read 5% as 5, and 1,200 as thousands where whole hundreds such as 792 stand beside it."""
    cells = cells.str.strip_suffix("%")
    whole = cells.str.contains(r"^\d{3}$").any() and not cells.str.contains(_FRACTION).any()
    return as_numbers(cells, whole)


def _refuse_any(sheet: pl.DataFrame, cells: pl.Series, wrong: Mask, why: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise _refusal(
            cells.name, f"{cells[row][:60]!r}, of sample {sheet['sample'][row]!r}, {why}"
        )


def _refusal(column: str, why: str) -> InputError:
    return InputError(f"The sample sheet, column {column!r}: {why}")
