"""One score under all three models, and which of them to believe."""

from typing import Any

from linmed.core.intervals import Floats
from linmed.roc.curve import Roc
from linmed.roc.empirical import EmpiricalRoc
from linmed.roc.esbn import BinormalRoc, EsbnRoc
from linmed.roc.scores import Group, Scores

FEWEST_TO_FIT = 5  # scores in a group; three parameters fit any fewer


class Analysis:
    """The `curves` that a score allows, by model, and the one to quote as `lead`.

    `sign` is −1 where low values speak for a positive. An empty group allows no curve, and `caveat`
    then says so. `unfittable` says why no distribution was fitted, and `objection` why the
    empirical curve leads. `options` are those of `Scores`.
    """

    def __init__(
        self,
        score: str,
        direction: str,
        negatives: Floats,
        positives: Floats,
        sign: int = 1,
        caveat: str = "",
        **options: Any,
    ) -> None:
        self.score, self.direction, self.sign, self.caveat = score, direction, sign, caveat
        self.negatives, self.positives = len(negatives), len(positives)
        self.curves: dict[str, Roc] = {}
        self.lead, self.unfittable, self.objection, self.has_intervals = "empirical", "", "", False
        if not (self.negatives and self.positives):
            return
        scores = Scores(sign * negatives, sign * positives, **options)
        self.has_intervals = scores.units > 1
        self.unfittable = self.objection = next(filter(None, map(_unfittable, scores.groups)), "")
        if not self.unfittable:
            esbn = EsbnRoc(scores)
            self.curves = {"esbn": esbn, "binormal": BinormalRoc(scores)}
            self.objection = esbn.misfit or ""
        self.curves["empirical"] = empirical = EmpiricalRoc(scores)
        if empirical.auc in (0, 1):
            self.objection = "the groups do not overlap, so any overlap of the fits is a guess"
        if not self.objection:
            self.lead = "esbn"


def _unfittable(group: Group) -> str:
    if group.size < FEWEST_TO_FIT:
        return f"a fit needs {FEWEST_TO_FIT} {group.name}, and there are only {group.size}"
    return f"all {group.name} have the same score" if group.constant else group.too_close
