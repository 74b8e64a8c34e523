"""How well the leading features' log2 ratios tell two classes apart."""

import numpy as np
import polars as pl

from linmed.annotate.by_sample import gene_ratios
from linmed.associate.features import PLACE, TESTS
from linmed.associate.phenotypes import Phenotype
from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats
from linmed.core.states import SIGNS
from linmed.roc.analysis import Analysis

ROC_ROWS = 20  # of each level; the intervals of all genes would take minutes


def with_roc(
    table: pl.DataFrame, cohort: Cohort, burdens: dict[str, Floats], outcome: Phenotype
) -> pl.DataFrame:
    """For two classes, add the ESBN curve's area, or the empirical one's where ESBN does not fit.

    The area is above a half if the positive class has more of the gain, loss or burden.
    """
    if len(outcome.classes) != 2:
        return table
    table, areas = table.with_row_index(), []
    leading = table.filter(TESTS).group_by("level").head(ROC_ROWS)
    loci = leading.drop_nulls("call").sort(PLACE)
    log2 = dict(zip(loci["index"], gene_ratios(cohort, loci).T, strict=True))
    for index, feature, call in leading["index", "feature", "call"].rows():
        values = SIGNS[call] * log2[index] if call else burdens[feature]
        negatives, positives = (values[own & ~np.isnan(values)] for own in outcome.members)
        if min(negatives.size, positives.size) > 1:
            analysis = Analysis("", "", negatives, positives)
            roc = analysis.curves[analysis.lead]
            areas.append((index, roc.auc, *roc.auc_interval, roc.model))
    columns = table["index", "auc", "auc_low", "auc_high", "roc_model"].schema
    return table.update(pl.DataFrame(areas, columns, orient="row").fill_nan(None), on="index")
