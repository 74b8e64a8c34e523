"""Read scores and their two classes from a user's table."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from linmed.core.errors import InputError
from linmed.read.tables.cells import listed, numbers, refuse_cell, require_column
from linmed.read.tables.table import read_table
from linmed.roc.classes import class_key, settled_positive
from linmed.roc.esn import Floats
from linmed.roc.scores import LARGEST_SCORE


class LabelledScores(NamedTuple):
    """The negatives and positives of each score column, case by case in the same order."""

    groups: dict[str, tuple[Floats, Floats]]
    label: str
    negative: str
    positive: str
    left_out: int


def read_scores(
    path: Path, scores: list[str], label: str, positive: str | None, negative: str | None
) -> LabelledScores:
    """Return the rows that have every score and one of the two classes."""
    table = read_table(path, [*scores, label], lines=True)
    label, *scores = (require_column(table.columns, path, name) for name in (label, *scores))
    if len({label, *scores}) <= len(scores):
        raise InputError(f"{path}: --score, --label and --versus must name different columns.")
    values = pl.DataFrame([_finite(table, column, path) for column in scores])

    spellings = table[label].drop_nulls().unique().sort().to_list()
    keys = table[label].replace_strict(spellings, [*map(class_key, spellings)], default=None)
    classes = {class_key(spelling): spelling for spelling in spellings}
    chosen = _two_classes(classes, positive, negative, f"{path}, column {label!r}")
    complete = values.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    rows = [values.filter(complete & (keys == key)) for key in chosen]
    for key, group in zip(chosen, rows, strict=True):
        if group.is_empty():
            raise InputError(
                f"{path}: no row with {label} {classes[key]!r} has a number in {listed(scores)}. "
                "Check the columns."
            )
    return LabelledScores(
        {name: (rows[0][name].to_numpy(), rows[1][name].to_numpy()) for name in scores},
        label,
        negative=classes[chosen[0]],
        positive=classes[chosen[1]],
        left_out=table.height - rows[0].height - rows[1].height,
    )


def _finite(table: pl.DataFrame, column: str, path: Path) -> pl.Series:
    values = numbers(table, column, path)
    if (huge := values.abs() > LARGEST_SCORE).any():
        why = f"is beyond ±{LARGEST_SCORE:.0e}. Cap or transform the scores, or write NA."
        refuse_cell(table, column, huge, path, why)
    return values.alias(column)


def _two_classes(
    classes: dict[str, str], positive: str | None, negative: str | None, place: str
) -> tuple[str, str]:
    """Return the keys of the negative and the positive class."""
    found = listed(classes.values())
    if len(classes) < 2:
        has = f"only {found}" if classes else "no labels"
        raise InputError(f"{place} has {has}, and a ROC curve needs two classes. Check --label.")
    for option, value in ("--positive", positive), ("--negative", negative):
        if value is not None and class_key(value) not in classes:
            raise InputError(f"{place} has no label {value!r}. Give {option} one of {found}.")
    if len(classes) > 2 and None in (positive, negative):
        raise InputError(
            f"{place} has {len(classes)} labels ({found}), and a ROC curve needs two. Correct "
            "the labels, or choose two of them with --positive and --negative."
        )
    if positive is None and negative is None:
        positive = settled_positive(classes.values())
        if positive is None:
            raise InputError(f"{place} has the labels {found}. Say which is which with --positive.")
    named = [value if value is None else class_key(value) for value in (negative, positive)]
    if named[0] == named[1]:
        raise InputError(f"{place}: --positive and --negative are both {positive!r}. Change one.")
    low, high = (next(iter(classes.keys() - named)) if key is None else key for key in named)
    return low, high
