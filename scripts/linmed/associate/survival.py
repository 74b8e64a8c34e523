"""Kaplan–Meier curves of the features that go most with survival."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import ndtri

from linmed.associate.features import PLACE, TESTS, burden_columns, level_features, stacked
from linmed.associate.phenotypes import read_outcomes
from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats
from linmed.core.tables import as_polars

CURVES_PER_LEVEL = 3
KEYS = ("phenotype", "level", "feature", "call")
SCHEMA = pl.Schema(
    {
        **dict.fromkeys((*KEYS, "stratum"), pl.String()),
        "time": pl.Float64(),
        **dict.fromkeys(("at_risk", "events"), pl.Int64()),
        **dict.fromkeys(("survival", "survival_low", "survival_high"), pl.Float64()),
    }
)


def survival_curves(
    cohort: Cohort,
    associations: pl.DataFrame,
    burden: pl.DataFrame,
    arm_states: pl.DataFrame,
    peak_states: pl.DataFrame,
    gene_states: pl.DataFrame | None = None,
    *,
    survival: str | Sequence[str],
) -> pl.DataFrame:
    """Return the table of `survival_curves.tsv`, for the leading rows of `associations`.

    Carriers are set against the others, and so are the samples with a burden above the median.
    """
    tables = {"arm": arm_states, "peak": peak_states, "gene": gene_states}
    # Neighbouring genes tell one story, so only a chromosome's best gain and loss of a gene count.
    best = pl.struct("phenotype", "level", "chrom", "call").is_first_distinct()
    leading = (
        as_polars(associations)
        .filter(TESTS)
        .filter(best | (pl.col("level") != "gene"), pl.struct(KEYS).is_first_distinct())
        .group_by("phenotype", "level", maintain_order=True)
        .head(CURVES_PER_LEVEL)
    )
    pairs, curves = [survival] if isinstance(survival, str) else survival, []
    for outcome in read_outcomes(cohort.sheet, (), pairs):
        assert outcome.event is not None
        timed = ~np.isnan(outcome.values)
        for row in leading.filter(phenotype=outcome.name).to_dicts():
            if row["level"] == "burden":
                values = burden_columns(cohort, burden)[row["feature"]]
                median = np.nanmedian(values[timed])
                strata = {"above median": values > median, "others": values <= median}
            else:
                locus = as_polars(tables[row["level"]]).filter(**{key: row[key] for key in PLACE})
                table, states = level_features(cohort, row["level"], locus)
                own = states[table["feature", "call"].rows().index((row["feature"], row["call"]))]
                strata = {"carriers": own > 0, "others": own == 0}
            for stratum, side in strata.items():
                if (members := side & timed).any():
                    curve = kaplan_meier(outcome.values[members], outcome.event[members])
                    labels = {key: pl.lit(row[key]) for key in KEYS}
                    curves.append(curve.with_columns(**labels, stratum=pl.lit(stratum)))
    return stacked(curves, SCHEMA)


def kaplan_meier(time: Floats, event: Floats) -> pl.DataFrame:
    """Return the curve from time 0, with Greenwood's 95% limits on the log-log scale.

    >>> kaplan_meier(np.array([1.0, 2, 3, 4]), np.array([1.0, 0, 1, 0]))["survival"].to_list()
    [1.0, 0.75, 0.75, 0.375, 0.375]
    """
    times, index = np.unique(np.append(time, 0), return_inverse=True)
    leaving, events = np.bincount(index[:-1]), np.bincount(index[:-1], event).astype(np.int64)
    at_risk = leaving[::-1].cumsum()[::-1]
    survival = np.cumprod(1 - events / at_risk)
    with np.errstate(divide="ignore", invalid="ignore"):
        se = np.sqrt(np.cumsum(events / at_risk / (at_risk - events))) / -np.log(survival)
        low, high = survival ** np.exp(np.outer([1, -1], ndtri(0.975) * se))
    columns = {"time": times, "at_risk": at_risk, "events": events, "survival": survival}
    return pl.DataFrame(columns | {"survival_low": low, "survival_high": high}, nan_to_null=True)
