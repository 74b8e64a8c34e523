"""A MAGE-TAB SDRF, which tells the dye of the test DNA in each scanner file."""

import re
from pathlib import Path

from linmed.read.formats.free_text import dye, reference_place
from linmed.read.tables.cells import find_column, key, require_column
from linmed.read.tables.source import Source
from linmed.read.tables.table import read_table

_HEADER = re.compile(r"(?i)(?=.*\bsource[ _.]name\b).*\b(hybridi[sz]ation|assay)[ _.]name\b")
_EMPTY = "->"


def is_sdrf(source: Source) -> bool:
    """Tell whether the file is an SDRF."""
    return any(map(_HEADER.match, source.head[:50]))


def read_test_dyes(path: Path) -> dict[str, str]:
    """Return `cy5` or `cy3` for each data file whose rows show which source is the reference."""
    table = read_table(path, ("source name", "label", "array data file"))
    source = require_column(table.columns, path, "Source Name")
    label, file = (find_column(table.columns, name) for name in ("Label", "Array Data File"))
    if not (label and file):
        return {}
    details = [
        name for name in table.columns if key(name).startswith(("characteristics", "factor"))
    ]
    channels: dict[str, dict[str | None, tuple[str, str]]] = {}
    for row in table.fill_null("").iter_rows(named=True):
        if row[file] not in ("", _EMPTY):
            described = " ".join(row[name] for name in details)
            channels.setdefault(row[file], {})[dye(row[label])] = (row[source], described)
    dyes = {name: _test_dye(sources) for name, sources in channels.items()}
    return {name: found for name, found in dyes.items() if found}


def _test_dye(sources: dict[str | None, tuple[str, str]]) -> str | None:
    """Take the dye that the reference does not have. A lone row is the test, unless it says so."""
    if None in sources:
        return None
    if len(sources) == 1:
        ((label, (name, details)),) = sources.items()
        return label if reference_place([name], [details]) is None else None
    place = reference_place(*zip(sources["cy3"], sources["cy5"], strict=True))
    return None if place is None else ("cy5", "cy3")[place]
