"""Tell which of two labels names the positive class."""

import re
import unicodedata
from collections.abc import Collection
from itertools import product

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
    *product(("wt", "wild type", "wildtype"), ("mut", "mutant", "mutated")),
    *product(("normal",), ("tumor", "tumour")),
    *product(("no", "non", "not"), ("",)),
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

    >>> [settled_positive(two) for two in (["Yes", "No"], ["ER+", "ER-"], ["1", "2"])]
    ['Yes', 'ER+', None]
    """
    words = {label: re.findall(r"^-\d+|[^\W_]+|[+-](?!\w)", class_key(label)) for label in labels}
    own = {
        " ".join(word for word in some if not all(word in each for each in words.values())): label
        for label, some in words.items()
    }
    return next((own[pair[1]] for pair in _NEGATIVE_POSITIVE if own.keys() == {*pair}), None)


def in_order(labels: Collection[str]) -> list[str]:
    """Sort labels as people would. Of two, the positive one comes last.

    >>> in_order(["B10", "b9", "a"]), in_order(["mutant", "wildtype"])
    (['a', 'b9', 'B10'], ['wildtype', 'mutant'])
    """
    positive = settled_positive(labels) if len(labels) == 2 else None
    padded = {label: re.sub(r"\d+", lambda n: n[0].zfill(20), label.casefold()) for label in labels}
    return sorted(labels, key=lambda label: (label == positive, padded[label], label))
