"""Score a cohort's probes against regions that are known to be gained, lost or neutral."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import Floats, overlaps
from linmed.core.settings import DEFAULTS
from linmed.core.states import SIGNS
from linmed.roc.analysis import Analysis
from linmed.roc.scores import effective_blocks
from linmed.roc.tables import Row, table_of

Mask = NDArray[np.bool_]

REPLICATES = 1000
FEWEST_CHROMOSOMES = 2.5  # effective ones; with fewer, an interval would span nearly 0 to 1
PIECES = 6


def label_probes(probes: pl.DataFrame, labels: pl.DataFrame) -> dict[str, Mask]:
    """Return which probes are `gain`, `loss` and `neutral`. The others are not scored.

    A probe takes the label of any region that it touches, and a gain or a loss wins over neutral.
    Without neutral regions, every probe outside the labels is neutral.
    """
    probe_rows, label_rows = overlaps(probes, labels)
    truth = {}
    for name in (*SIGNS, "neutral"):
        named = (labels["label"] == name).to_numpy()
        truth[name] = np.bincount(probe_rows[named[label_rows]], minlength=probes.height) > 0
    candidates = truth["neutral"] if "neutral" in labels["label"] else True
    truth["neutral"] = candidates & ~truth["gain"] & ~truth["loss"]
    return truth


def probe_analysis(
    name: str,
    direction: str,
    values: Floats,
    chromosomes: NDArray[np.integer],
    truth: dict[str, Mask],
    *,
    sign: int = 1,
    seed: int = DEFAULTS["seed"],
) -> Analysis:
    """Set the probes of one direction against the neutral ones. Probes are in genome order."""
    groups = {label: truth[label] for label in ("neutral", direction)}
    blocks, caveat = [], ""
    for label, rows in groups.items():
        blocks.append(chromosomes[rows])
        if rows.any() and effective_blocks(blocks[-1]) < FEWEST_CHROMOSOMES:
            blocks[-1] = np.arange(rows.sum()) * PIECES // rows.sum()
            caveat = (
                f"Most {label} probes lie on one or two chromosomes, so the intervals hold for "
                "these regions only."
            )
    negatives, positives = (values[rows] for rows in groups.values())
    caveat = next(_unlabelled(direction, truth), caveat)
    options = {"blocks": blocks, "replicates": REPLICATES, "seed": seed}
    return Analysis(name, direction, negatives, positives, sign, caveat, **options)


def analyse_probes(
    medians: pl.DataFrame, calls: pl.DataFrame, truth: dict[str, Mask], seed: int
) -> tuple[list[Analysis], list[Analysis]]:
    """Return the analyses of gains and losses by the median, and by the adaptive score."""
    chromosomes = medians["chrom"].to_physical().to_numpy()
    analyse = partial(probe_analysis, chromosomes=chromosomes, truth=truth, seed=seed)
    median = medians["median"].cast(pl.Float64).to_numpy()
    # A probe that the caller could not score is one that it would never call.
    scores = calls["gain_score", "loss_score"].fill_null(strategy="min").fill_null(0)
    return (
        [analyse("median", call, median, sign=sign) for call, sign in SIGNS.items()],
        [analyse("adaptive", call, scores[f"{call}_score"].to_numpy()) for call in SIGNS],
    )


def operating_points(
    medians: pl.DataFrame, calls: pl.DataFrame, truth: dict[str, Mask], grid: Sequence[float]
) -> pl.DataFrame:
    """Return how each caller does at each π.

    The median calls where its copy number at π is not 2. The adaptive caller's point is that of
    its calls with a carrier share of π or more; a last row, without π, has all of them.
    """

    def point(score: str, pi: float | None, direction: str, called: pl.Series) -> Row:
        flags, sides = called.fill_null(False).to_numpy(), (truth[direction], truth["neutral"])
        tpf, fpf = (flags[side].mean() if side.any() else None for side in sides)
        scored = truth[direction][flags & (truth[direction] | truth["neutral"])]
        notes = [] if pi else ["All calls, whatever their share."]
        notes += _unlabelled(direction, truth)
        notes += [] if scored.size else ["No scored probe is called."]
        row = {"score": score, "pi": pi, "direction": direction, "tpf": tpf, "fpf": fpf}
        return row | {"precision": scored.mean() if scored.size else None, "note": " ".join(notes)}

    rows, shares = [], sorted(set(grid))
    for pi, (direction, sign) in product(shares, SIGNS.items()):
        called = sign * (medians[f"cn_{float(pi)}"].cast(pl.Float64) - 2) > 0
        rows.append(point("median", pi, direction, called))
    for share, direction in product([*shares, None], SIGNS):
        called = (calls["call"] == direction) & (calls["pi"] >= share if share else True)
        rows.append(point("adaptive", share, direction, called))
    return table_of(rows, "score pi direction tpf fpf precision note")


def _unlabelled(direction: str, truth: dict[str, Mask]) -> Iterator[str]:
    for label in direction, "neutral":
        if not truth[label].any():
            yield f"No measured probe is labelled {label}."
