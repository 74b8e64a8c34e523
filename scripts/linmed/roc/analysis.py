"""One score under all three models, and which of them to believe."""

from dataclasses import dataclass
from functools import cached_property

from linmed.roc.curve import Roc
from linmed.roc.empirical import EmpiricalRoc
from linmed.roc.esbn import BinormalRoc, EsbnRoc
from linmed.roc.scores import Scores

FEWEST_TO_FIT = 5  # scores in a group; three parameters fit any fewer


@dataclass
class Analysis:
    """A named score. `scores` is None when a group is empty, and `caveat` then says so.

    `scores` holds the user's values times `sign`, which is −1 where low values speak for a
    positive. Tables give thresholds and fits on the user's own scale.
    """

    score: str
    direction: str
    negatives: int
    positives: int
    scores: Scores | None
    sign: int = 1
    caveat: str = ""

    @cached_property
    def curves(self) -> dict[str, Roc]:
        """The curve of each model that the scores allow."""
        if self.scores is None:
            return {}
        models = (EmpiricalRoc,) if self.unfittable else (EsbnRoc, BinormalRoc, EmpiricalRoc)
        return {model.model: model(self.scores) for model in models}

    @cached_property
    def unfittable(self) -> str:
        """Why no distribution can be fitted, or nothing if one can."""
        for group in self.scores.groups if self.scores else ():
            if group.size < FEWEST_TO_FIT:
                return f"a fit needs {FEWEST_TO_FIT} {group.name}, and there are only {group.size}"
            if group.constant:
                return f"all {group.name} have the same score"
            if group.too_close:
                return group.too_close
        return ""

    @cached_property
    def objection(self) -> str:
        """Why the empirical curve leads, or nothing if ESBN does."""
        esbn = self.curves.get("esbn")
        if self.curves and self.curves["empirical"].auc in (0, 1):
            return "the groups do not overlap, so any overlap of the fits is a guess"
        return (esbn.misfit or "") if isinstance(esbn, EsbnRoc) else self.unfittable

    @property
    def lead(self) -> str:
        """The model to quote."""
        return "esbn" if self.curves and not self.objection else "empirical"

    @property
    def has_intervals(self) -> bool:
        """Whether both groups repeat, so that their variation can be seen."""
        return self.scores is not None and self.scores.units > 1
