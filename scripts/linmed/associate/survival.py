"""Kaplan–Meier curves of the features that go most with survival."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.special import ndtri

from linmed.associate.features import burden_matrix, cohort_features, leading_rows
from linmed.associate.phenotypes import Floats, read_outcomes
from linmed.core.cohort import Cohort
from linmed.core.tables import as_polars

CURVES_PER_LEVEL = 3
KEYS = ("phenotype", "level", "feature", "call")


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
    features = cohort_features(cohort, arm=arm_states, peak=peak_states, gene=gene_states)
    burdens = dict(zip(*burden_matrix(cohort, burden), strict=True))
    leading = leading_rows(as_polars(associations), CURVES_PER_LEVEL)
    leading = leading.unique(KEYS, keep="first", maintain_order=True)
    labels = dict.fromkeys((*KEYS, "stratum"), pl.String)
    curves = [pl.DataFrame(schema=labels).hstack(kaplan_meier(np.ones(1), np.ones(1)).clear())]
    for outcome in read_outcomes(
        cohort.sheet, (), [survival] if isinstance(survival, str) else survival
    ):
        assert outcome.event is not None
        known = ~np.isnan(outcome.values)
        for row in leading.filter(phenotype=outcome.name).iter_slices(1):
            if row["level"].item() == "burden":
                values = burdens[row["feature"].item()]
                name, cut = "above median", np.nanmedian(values[known])
            else:
                name, cut, values = "carriers", 0, features.matching(row).carriers[0]
            for stratum, side in ((name, values > cut), ("others", values <= cut)):
                if (members := side & known).any():
                    curve = kaplan_meier(outcome.values[members], outcome.event[members])
                    label = row.select(*KEYS, stratum=pl.lit(stratum)).cast(pl.String)
                    curves.append(label.join(curve, how="cross", maintain_order="right"))
    return pl.concat(curves)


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
