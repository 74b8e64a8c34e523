"""Score a cohort's probes against regions that are known to be gained, lost or neutral."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import overlaps
from linmed.core.settings import DEFAULTS
from linmed.core.states import SIGNS
from linmed.roc.analysis import Analysis
from linmed.roc.esn import Floats
from linmed.roc.scores import Scores, effective_blocks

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
    negative, positive = truth["neutral"], truth[direction]
    sizes = int(negative.sum()), int(positive.sum())
    if not all(sizes):
        lacking = "neutral" if sizes[1] else direction
        caveat = f"No measured probe is labelled {lacking}."
        return Analysis(name, direction, *sizes, None, sign, caveat)

    blocks, caveat = [], ""
    for label, rows in ("neutral", negative), (direction, positive):
        blocks.append(chromosomes[rows])
        if effective_blocks(blocks[-1]) < FEWEST_CHROMOSOMES:
            blocks[-1] = np.arange(rows.sum()) * PIECES // rows.sum()
            caveat = (
                f"Most {label} probes lie on one or two chromosomes, so the intervals hold for "
                "these regions only."
            )
    scores = Scores(
        sign * values[negative],
        sign * values[positive],
        blocks=(blocks[0], blocks[1]),
        replicates=REPLICATES,
        seed=seed,
    )
    return Analysis(name, direction, *sizes, scores, sign, caveat)


def analyse_probes(
    medians: pl.DataFrame, calls: pl.DataFrame, truth: dict[str, Mask], seed: int
) -> tuple[list[Analysis], list[Analysis]]:
    """Return the analyses of gains and losses by the median, and by the adaptive score."""
    chromosomes = medians["chrom"].to_physical().to_numpy()
    median = medians["median"].cast(pl.Float64).to_numpy()
    by_median, by_caller = [], []
    for direction, sign in SIGNS.items():
        by_median.append(
            probe_analysis("median", direction, median, chromosomes, truth, sign=sign, seed=seed)
        )
        # A probe that the caller could not score is one that it would never call.
        score = calls[f"{direction}_score"].fill_null(strategy="min").fill_null(0).to_numpy()
        by_caller.append(
            probe_analysis("adaptive", direction, score, chromosomes, truth, seed=seed)
        )
    return by_median, by_caller


def operating_points(
    medians: pl.DataFrame, calls: pl.DataFrame, truth: dict[str, Mask], grid: Sequence[float]
) -> pl.DataFrame:
    """Return how each caller does at each π.

    The median calls where its copy number at π is not 2. The adaptive caller's point is that of
    its calls with a carrier share of π or more; a last row, without π, has all of them.
    """
    rows: list[tuple[object, ...]] = []
    shares = sorted(set(grid))
    for pi, (direction, sign) in product(shares, SIGNS.items()):
        called = sign * (medians[f"cn_{float(pi)}"].cast(pl.Float64) - 2) > 0
        rows.append(("median", pi, direction, *_rates(called, direction, truth)))
    for share, direction in product([*shares, None], SIGNS):
        called = (calls["call"] == direction) & (calls["pi"] >= share if share else True)
        *rates, note = _rates(called, direction, truth)
        note = note if share else f"All calls, whatever their share. {note or ''}".strip()
        rows.append(("adaptive", share, direction, *rates, note))
    schema = {"score": pl.String, "pi": pl.Float64, "direction": pl.String}
    schema |= dict.fromkeys(("tpf", "fpf", "precision"), pl.Float64) | {"note": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def _rates(
    called: pl.Series, direction: str, truth: dict[str, Mask]
) -> tuple[float | None, float | None, float | None, str | None]:
    """Return tpf, fpf, precision, and why any of them is missing."""
    flags = called.fill_null(False).to_numpy()
    positives, negatives = int(truth[direction].sum()), int(truth["neutral"].sum())
    hits, alarms = int((flags & truth[direction]).sum()), int((flags & truth["neutral"]).sum())
    lacking = {
        f"No measured probe is labelled {direction}.": not positives,
        "No measured probe is labelled neutral.": not negatives,
        "No scored probe is called.": not hits + alarms,
    }
    return (
        hits / positives if positives else None,
        alarms / negatives if negatives else None,
        hits / (hits + alarms) if hits + alarms else None,
        " ".join(reason for reason, holds in lacking.items() if holds) or None,
    )
