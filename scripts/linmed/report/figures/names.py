"""The names of a run's figures, which the workflow must know before there are results."""

import re
from collections.abc import Mapping
from typing import Any


def figure_names(config: Mapping[str, Any]) -> dict[str, tuple[str, str]]:
    """Return, for each file's stem, the kind of figure and the setting that it is drawn for.

    >>> figure_names({"phenotype": ["ER/PR"], "survival": [], "labels": None, "power": False})[
    ...     "classes_ER_PR"
    ... ]
    ('classes', 'ER/PR')
    """
    kinds = ["genome", "landscape", "samples", "oncoprint"]
    kinds += ["roc"] * bool(config["labels"]) + ["power"] * config["power"]
    names = {kind: (kind, "") for kind in kinds}
    for kind, columns in ("classes", config["phenotype"]), ("survival", config["survival"]):
        for column in sorted(set(columns)):
            name = column.split(",")[0] if kind == "survival" else column
            stem = kind + "_" + re.sub(r"[^\w-]+", "_", name.strip())[:50]
            while stem.casefold() in map(str.casefold, names):
                stem += "_"
            names[stem] = kind, column
    return names
