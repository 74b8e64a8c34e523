"""What this cohort could and could not have found, in words."""

import polars as pl

from linmed.report import words

RELIABLE = 0.8  # the sensitivity from which a kind of change counts as found
KIND_NAMES = {0: "deep losses", 1: "one-copy losses", 3: "one-copy gains"}


def kind_of_change(copy_number: float) -> str:
    """Name the changes that were planted with a copy number."""
    return KIND_NAMES.get(int(copy_number), f"gains to {copy_number:g} copies")


def power_sentences(power: pl.DataFrame, segmented: bool) -> list[str]:
    """Return, for each planted copy number, the share of carriers that each width needs."""
    if power.is_empty():
        return []
    return [
        _sentence(kind_of_change(rows["copy_number"][0]), rows, segmented)
        for rows in power.sort("copy_number").partition_by("copy_number")
    ]


def power_in_brief(power: pl.DataFrame, segmented: bool) -> str:
    """Describe the hardest case, a change of one copy in either direction."""
    if power.is_empty():
        return ""
    rows = power.filter(pl.col("copy_number").is_in([1, 3]))
    sentence = _sentence("in this cohort's noise, one-copy changes", rows, segmented)
    return f"{sentence} Narrower or rarer ones can be missed." if _limits(rows) else sentence


def _sentence(kind: str, rows: pl.DataFrame, segmented: bool) -> str:
    def width(probes: int, bases: int) -> str:
        return words.span(bases) if segmented else words.count(probes, "probe")

    limits = _limits(rows)
    if not limits:
        best = rows.sort("sensitivity", "probes", "share").row(-1, named=True)
        return (
            f"{kind.capitalize()} never had {words.percent(RELIABLE)} of their probes called; the "
            f"best was {words.percent(best['sensitivity'])}, for "
            f"{width(best['probes'], best['width_bp'])} in {words.percent(best['share'])} of "
            "samples."
        )
    clauses = [
        f"{width(probes, bases)} in {words.percent(share)}{'' if index else ' of samples'}"
        for index, (probes, bases, share) in enumerate(limits)
    ]
    return f"{kind.capitalize()} are found if they span at least {', or '.join(clauses)}."


def _limits(rows: pl.DataFrame) -> list[tuple[int, int, float]]:
    """Return `probes width_bp share` of the limits beyond which all is found, narrowest first.

    A limit holds for every wider and commoner change too, so one lucky cell promises nothing.
    """
    missed = rows.filter(pl.col("sensitivity").fill_null(0) < RELIABLE)["probes", "share"].rows()
    limits: list[tuple[int, int, float]] = []
    for probes, bases, share in rows.sort("probes", "share")["probes", "width_bp", "share"].rows():
        safe = not any(wider >= probes and commoner >= share for wider, commoner in missed)
        if safe and (not limits or share < limits[-1][2]):
            limits.append((probes, bases, share))
    return limits
