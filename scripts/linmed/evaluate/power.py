"""What a cohort could and could not have found, judged by changes planted in its own noise."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.settings import DEFAULTS
from linmed.estimate.adaptive.background import BatchEffects
from linmed.estimate.adaptive.counting import count_carriers
from linmed.estimate.adaptive.model import Model, fit_model
from linmed.estimate.caller import EVEN, OPTIMISM, log_odds
from linmed.estimate.regions import shared_regions
from linmed.evaluate.planting import own_errors, plant
from linmed.roc.empirical import empirical_roc

COPY_NUMBERS = (1, 3, 4)
WIDTHS = (1, 3, 10, 30)  # samples that came as segments can show only the last two
SHARE_STEPS = (0, 1 / 8, 3 / 8, 3 / 4)  # of the way from `min_share` to 1
PLANTED = 40  # changes of each sort
MOST_SAMPLES = 200
FPF = np.array([0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *np.linspace(0.1, 1, 10)])


class Power(NamedTuple):
    """A row for each sort of change, and the points of its ROC curve."""

    summary: pl.DataFrame
    curves: pl.DataFrame


def power_analysis(
    cohort: Cohort,
    calls: pl.DataFrame,
    *,
    min_share: float = DEFAULTS["min_share"],
    fdr: float = DEFAULTS["fdr"],
    seed: int = DEFAULTS["seed"],
    threads: int = 1,
    model: Model | None = None,
) -> Power:
    """Plant changes in the cohort's errors, and call them with the model learned from the cohort.

    `calls` are those of `call_shared` at the same settings, and `model` saves fitting theirs again.
    docs/power.md explains the columns.
    """
    regions, model = shared_regions(calls), model or fit_model(cohort, min_share)
    some = np.sort(np.random.default_rng(seed).permutation(cohort.samples.height)[:MOST_SAMPLES])
    probed = np.isin(np.flatnonzero(~cohort.samples["segmented"].to_numpy()), some).nonzero()[0]
    model = model if probed.size else None
    errors, samples = own_errors(cohort, regions, model, some), cohort.samples[some]
    if model is not None:
        noise, step = model.noise.take(probed), model.step[probed]
        model = replace(model, batches=BatchEffects.none(), noise=noise, step=step)
    tolerated, spacing = _tolerated_local_fdr(regions, fdr), _bases_per_probe(cohort)
    changes = [*product(COPY_NUMBERS, WIDTHS if model else WIDTHS[2:])]
    rows: list[dict[str, object]] = []
    for share in sorted({round(min_share + step * (1 - min_share), 6) for step in SHARE_STEPS}):
        # At the first share, luck matters most. Small cohorts can afford more changes.
        repeats = PLANTED * (1 if rows else min(MOST_SAMPLES // some.size, 3))
        planted, firsts = plant(changes, share, repeats, errors, samples, model, spacing, seed)
        counts = count_carriers(planted, model, min_share, threads)
        scores = log_odds(counts, min_share)
        for (copies, width), first in zip(changes, firsts.T, strict=True):
            loss, probes = int(copies < 2), first[:, None] + np.arange(width)
            found = (1 - counts.probability[loss, counts.piece[probes]] < tolerated).mean(axis=1)
            roc = empirical_roc(scores[loss][firsts.ravel() - 2], scores[loss][probes.ravel()])
            rows.append(
                {
                    "direction": "loss" if loss else "gain",
                    "probes": width,
                    "width_bp": max(round(width * spacing), 1),
                    "copy_number": copies,
                    "share": float(share),
                    "planted": repeats,
                    "samples": some.size,
                    "sensitivity": float(found.mean()),
                    "sensitivity_se": float(found.std() / repeats**0.5),
                    "auc": roc.auc,
                    "fpf": FPF.tolist(),
                    "tpf": np.asarray(roc.tpf(FPF)).tolist(),
                }
            )
    table = pl.DataFrame(rows).sort("copy_number", "probes", "share")
    curves = table.select("direction", "probes", "copy_number", "share", "fpf", "tpf")
    return Power(table.drop("fpf", "tpf"), curves.explode("fpf", "tpf"))


def _tolerated_local_fdr(regions: pl.DataFrame, fdr: float) -> float:
    """Return the rate up to which one more region would have been called beside the cohort's."""
    q = regions["q"].to_numpy()
    return min(fdr + q.size * (fdr - q.max(initial=0)) / OPTIMISM, EVEN)


def _bases_per_probe(cohort: Cohort) -> float:
    starts, ends = cohort.probes["start"], cohort.probes["end"]
    spans = (ends[rows.stop - 1] - starts[rows.start] for rows in cohort.chromosomes.values())
    return sum(spans) / cohort.probes.height
