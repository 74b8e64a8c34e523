"""Numbers and places as the report writes them."""

from collections.abc import Mapping
from typing import Any

Row = Mapping[str, Any]
PLURALS = {"gain": "gains", "loss": "losses"}


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Return a number with its noun.

    >>> count(1, "probe"), count(2500, "loss", "losses")
    ('1 probe', '2,500 losses')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float | None) -> str:
    """Return a measured share in whole per cent."""
    return "–" if share is None else f"{int(100 * share + 0.5)}%"


def extent(share: float) -> str:
    """Return a share of the genome, of which even 0.1% is megabases."""
    return "under 1%" if 0 < share < 0.005 else percent(share)


def setting_percent(share: float) -> str:
    """Return a share that the user chose, with all its digits."""
    return f"{100 * share:g}%"


def decimal(value: float | None, digits: int = 2) -> str:
    """Return a number with a fixed count of decimals, or a dash if it is missing."""
    return "–" if value is None else f"{value:.{digits}f}"


def probability(value: float | None) -> str:
    """Return a p or q value in two significant digits. None is truly 0, however small."""
    if not value:
        return "–" if value is None else "≈ 0"
    return f"{value:.2g}".replace("e-0", "e-")


def q_value(q: float | None) -> str:
    """Return a q value with its name.

    >>> q_value(0.0312), q_value(0.0), q_value(None)
    ('q = 0.031', 'q ≈ 0', 'no q')
    """
    return "no q" if q is None else f"q {'= ' if q else ''}{probability(q)}"


def rate(fdr: float) -> str:
    """Return the threshold of a sentence that reports what was, or was not, found."""
    return f"a false-discovery rate of {setting_percent(fdr)}"


def nearest(what: str, q: float | None) -> str:
    """Return the end of a sentence that reports nothing found."""
    return f"; the nearest is {what} ({q_value(q)})"


def span(bases: float) -> str:
    """Return a length in the unit that suits it.

    >>> span(61), span(48_200), span(146_300_000)
    ('61 bp', '48.2 kb', '146 Mb')
    """
    for unit, size in (("Gb", 1e9), ("Mb", 1e6), ("kb", 1e3)):
        if bases >= 0.9995 * size:
            return f"{bases / size:.3g} {unit}"
    return f"{bases:.0f} bp"


def locus(row: Row) -> str:
    """Return a place as genome browsers take it."""
    return f"{row['chrom']}:{row['start']:,}-{row['end']:,}"


def split(names: str | None) -> list[str]:
    """Return the names in a table's comma-separated cell."""
    return names.split(",") if names else []


def place(row: Row) -> str:
    """Return the cytoband of a region or peak or, without one, where it starts."""
    return row.get("cytoband") or f"{row['chrom']}:{row['start'] / 1e6:.1f} Mb"
