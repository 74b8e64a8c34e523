"""What a cohort could and could not have found, judged by changes planted in its own noise."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.parallel import thread_map
from linmed.core.settings import DEFAULTS
from linmed.estimate.adaptive.fdr import EVEN
from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.adaptive.segments import SHORT
from linmed.estimate.adaptive.sharing import Sharing
from linmed.estimate.caller import cohort_sharing, log_odds
from linmed.estimate.regions import shared_regions
from linmed.evaluate.planting import Change, own_errors, plant
from linmed.roc.empirical import empirical_roc

COPY_NUMBERS = (1, 3, 4)
PER_ROUND = {1: 16, 3: 12, 10: 5, 30: 3}  # width: changes of each sort planted in a round
SHARE_STEPS = (0, 1 / 8, 3 / 8, 3 / 4)  # of the way from `min_share` to 1
ROUNDS = (1, 1, 2, 3)  # each plants so many times `PER_ROUND` of the unsettled sorts
MAX_REUSE = 4  # once the errors have been used so often, another round would teach little
CHEAP_VALUES = 500_000
WANTED_SE = 0.04
FEW = 20  # changes
SURE = 6.0  # log odds
FPF = np.array([0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *np.linspace(0.1, 1, 10)])


class Power(NamedTuple):
    """A row for each sort of change, and the points of its ROC curve."""

    summary: pl.DataFrame
    curves: pl.DataFrame


@dataclass
class _Outcomes:
    """For each change of one sort, the share of its probes that were called, and their scores."""

    found: list[float] = field(default_factory=list)
    scores: list[NDArray[np.float64]] = field(default_factory=list)

    @property
    def se(self) -> float:
        """The standard error of the sensitivity."""
        return float(np.std(self.found) / len(self.found) ** 0.5)

    @property
    def settled(self) -> bool:
        """Whether enough changes were planted. A few will do only if none was a close call."""
        if len(self.found) < FEW:
            return bool(self.scores and min(map(np.median, self.scores)) > SURE)
        return self.se <= WANTED_SE


def power_analysis(
    cohort: Cohort,
    calls: pl.DataFrame,
    *,
    min_share: float = DEFAULTS["min_share"],
    fdr: float = DEFAULTS["fdr"],
    seed: int = DEFAULTS["seed"],
    threads: int = 1,
) -> Power:
    """Plant changes in the cohort's errors, and call them with the model learned from the cohort.

    `calls` are those of `call_shared` at the same settings. docs/power.md explains the columns.
    """
    model = fit_model(cohort, min_share)
    errors, tolerated = own_errors(cohort, calls, model), _tolerated_doubt(calls, fdr)
    shares = sorted({round(min_share + step * (1 - min_share), 6) for step in SHARE_STEPS})
    widths = [w for w in PER_ROUND if w > SHORT or not model.segmented.all()]
    outcomes = {Change(c, w, s): _Outcomes() for c in COPY_NUMBERS for w in widths for s in shares}
    unchanged, planted_probes = [], 0

    def trial(
        task: tuple[list[Change], np.random.Generator],
    ) -> tuple[list[Change], NDArray, Sharing]:
        changes, rng = task
        changes = [changes[row] for row in rng.permutation(len(changes))]
        planted, firsts = plant(changes, errors, model, rng)
        return changes, firsts, cohort_sharing(model, planted)

    rng = np.random.default_rng(seed)
    for times in ROUNDS:
        if planted_probes > max(MAX_REUSE * errors.shape[1], CHEAP_VALUES / len(errors)):
            break
        unsure = [change for change, so_far in outcomes.items() if not so_far.settled]
        wanted = [change for change in unsure for _ in range(times * PER_ROUND[change.probes])]
        batches = [[c for c in wanted if (c.probes > SHORT) == long] for long in (False, True)]
        tasks = [task for task in zip(batches, rng.spawn(2), strict=True) if task[0]]
        for changes, firsts, sharing in thread_map(trial, tasks, threads):
            scores = log_odds(sharing, min_share)
            planted_probes += scores.shape[1]
            unchanged.append(scores[:, np.concatenate([firsts - 3, firsts - 2])])
            for change, first in zip(changes, firsts, strict=True):
                probes = int(change.copy_number < 2), slice(first, first + change.probes)
                called = 1 - sharing.probability[probes] < tolerated
                outcomes[change].found.append(float(called.mean()))
                outcomes[change].scores.append(scores[probes])
    return _tables(outcomes, np.hstack(unchanged), _bases_per_probe(cohort))


def _tolerated_doubt(calls: pl.DataFrame, fdr: float) -> float:
    """Return the doubt up to which one more region would have been called beside the cohort's."""
    q = shared_regions(calls)["q"].to_numpy()
    return min(fdr + q.size * (fdr - q.max(initial=0)), EVEN)


def _bases_per_probe(cohort: Cohort) -> float:
    spans = cohort.probes.group_by("chrom").agg(span=pl.col("end").max() - pl.col("start").min())
    return int(spans["span"].sum()) / cohort.probes.height


def _tables(
    outcomes: dict[Change, _Outcomes], unchanged: NDArray[np.float64], bases_per_probe: float
) -> Power:
    rows = []
    for change, outcome in outcomes.items():
        loss = change.copy_number < 2
        roc = empirical_roc(unchanged[int(loss)], np.concatenate(outcome.scores))
        rows.append(
            {
                "direction": "loss" if loss else "gain",
                "probes": change.probes,
                "width_bp": max(round(change.probes * bases_per_probe), 1),
                "copy_number": change.copy_number,
                "share": float(change.share),
                "planted": len(outcome.found),
                "sensitivity": float(np.mean(outcome.found)),
                "sensitivity_se": outcome.se,
                "auc": roc.auc,
                "fpf": FPF.tolist(),
                "tpf": np.asarray(roc.tpf(FPF)).tolist(),
            }
        )
    table = pl.DataFrame(rows)
    curves = table.select("direction", "probes", "copy_number", "share", "fpf", "tpf")
    return Power(table.drop("fpf", "tpf"), curves.explode("fpf", "tpf"))
