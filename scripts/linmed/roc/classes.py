"""Tell which of two labels names the positive class."""

import re
import unicodedata
from collections.abc import Collection

_NEGATIVE_POSITIVE = (
    ("0", "1"),
    ("-1", "1"),
    ("false", "true"),
    ("f", "t"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("-", "+"),
    ("control", "case"),
    ("absent", "present"),
    ("wt", "mut"),
    ("wt", "mutant"),
    ("wild type", "mutant"),
)


def class_key(label: str) -> str:
    """Return a label without the differences that typing and spreadsheets bring.

    >>> class_key(" TRUE"), class_key("+1,0")
    ('true', '1')
    """
    key = " ".join(unicodedata.normalize("NFKC", label).replace("−", "-").casefold().split())
    return re.sub(r"^\+?(-?\d+)(?:[.,]0+)?$", r"\1", key)


def settled_positive(labels: Collection[str]) -> str | None:
    """Return the positive one of two labels, or None unless their meaning is beyond doubt.

    >>> settled_positive(["Yes", "No"]), settled_positive(["1", "2"])
    ('Yes', None)
    """
    by_key = {class_key(label): label for label in labels}
    return next((by_key[pair[1]] for pair in _NEGATIVE_POSITIVE if by_key.keys() == {*pair}), None)
