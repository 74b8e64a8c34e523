"""Read scores and their two classes from a user's table."""

from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.read.tables.cells import listed, numbers, refuse_cell, require_column
from linmed.read.tables.table import read_table
from linmed.roc.classes import class_key, settled_positive
from linmed.roc.scores import LARGEST_SCORE


def read_scores(
    path: Path, scores: list[str], label: str, positive: str | None, negative: str | None
) -> tuple[dict[str, pl.DataFrame], int]:
    """Return the scores of the negative and then the positive class, and how many rows are left.

    Each class is keyed by its label as the file spells it. A row needs every score.
    """
    table = read_table(path, [*scores, label], lines=True)
    label, *scores = (require_column(table.columns, path, name) for name in (label, *scores))
    if len({label, *scores}) <= len(scores):
        raise InputError(f"{path}: --score, --label and --versus must name different columns.")
    values = pl.DataFrame({column: numbers(table, column, path) for column in scores})
    for column in values:
        if (huge := column.abs() > LARGEST_SCORE).any():
            why = f"is beyond ±{LARGEST_SCORE:.0e}. Cap or transform the scores, or write NA."
            refuse_cell(table, column.name, huge, path, why)

    spellings = table[label].drop_nulls().unique().sort().to_list()
    keys = table[label].replace_strict(spellings, [*map(class_key, spellings)], default=None)
    classes, groups = {class_key(spelling): spelling for spelling in spellings}, {}
    for key in _two_classes(classes, positive, negative, f"{path}, column {label!r}"):
        groups[classes[key]] = values.filter(keys == key).drop_nulls()
        if groups[classes[key]].is_empty():
            raise InputError(
                f"{path}: no row with {label} {classes[key]!r} has a number in {listed(scores)}. "
                "Check the columns."
            )
    return groups, table.height - sum(map(len, groups.values()))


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
