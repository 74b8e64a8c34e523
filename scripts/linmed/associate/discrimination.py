"""How well the leading features' log2 ratios tell two classes apart."""

import numpy as np
import polars as pl

from linmed.annotate.by_sample import gene_ratios
from linmed.associate.features import PLACE, burden_matrix, leading_rows
from linmed.associate.phenotypes import Floats, Phenotype
from linmed.core.cohort import Cohort
from linmed.roc.analysis import Analysis
from linmed.roc.scores import Scores

ROC_ROWS = 5  # of each level
_COLUMNS = {
    "auc": pl.Float64,
    "auc_low": pl.Float64,
    "auc_high": pl.Float64,
    "roc_model": pl.String,
}


def with_roc(
    table: pl.DataFrame, cohort: Cohort, burden: pl.DataFrame, outcome: Phenotype
) -> pl.DataFrame:
    """Add the ESBN curve's area, or the empirical one's where ESBN does not fit.

    The area is above a half if the positive class has more of the gain, loss or burden.
    """
    table = table.with_row_index("line")
    leading = leading_rows(table, ROC_ROWS)
    loci = leading.filter(pl.col("level") != "burden").sort(PLACE)
    log2 = gene_ratios(cohort, loci).T
    signed = np.where((loci["call"] == "gain").to_numpy()[:, None], log2, -log2)
    scores = dict(zip(loci["line"], signed, strict=True))
    burdens = dict(zip(*burden_matrix(cohort, burden), strict=True))
    for line, name in leading.filter(level="burden")["line", "feature"].rows():
        scores[line] = burdens[name]
    areas = [(line, *_area(values, outcome)) for line, values in scores.items()]
    found = pl.DataFrame(areas, {"line": pl.UInt32, **_COLUMNS}, orient="row")
    return table.update(found.fill_nan(None), on="line")


def _area(values: Floats, outcome: Phenotype) -> tuple[float | str | None, ...]:
    negatives, positives = (values[members & ~np.isnan(values)] for members in outcome.members)
    if min(negatives.size, positives.size) < 2:
        return (None,) * len(_COLUMNS)
    analysis = Analysis("", "", negatives.size, positives.size, Scores(negatives, positives))
    curve = analysis.curves[analysis.lead]
    return curve.auc, *curve.auc_interval, analysis.lead
