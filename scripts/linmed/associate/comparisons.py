"""The test and the effect that suit each kind of feature and phenotype."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import stats
from scipy.special import kl_div, rgamma

from linmed.associate.exact import fisher_p, fisher_q, odds_ratios
from linmed.associate.phenotypes import Mask, Phenotype
from linmed.associate.regression import Fit, Observations, cox, linear, logistic, ratio_p
from linmed.core.intervals import Floats, Integers

LARGEST_RATIO = 1e6  # any more is as good as infinite
LONG_TAIL = 1  # excess kurtosis past which a few extreme samples would decide a t test
EXACT_RANKS = 50  # for smaller classes without ties, as in R's wilcox.test


def compare_carriers(
    carriers: Mask, known: Mask, outcome: Phenotype, covariates: Floats
) -> pl.DataFrame:
    """Test each row against an outcome. All samples have it and the covariates."""
    model = carriers[:, None], covariates, known
    if outcome.event is not None:
        fit = cox(outcome.values, outcome.event, *model)
        return _table(fit, "cox likelihood ratio", "hazard ratio")
    if outcome.classes:
        return _compare_classes(carriers, known, outcome, covariates)
    fit = linear(outcome.values[None], *model)
    if stats.kurtosis(outcome.values) < LONG_TAIL:
        return _table(fit, "linear", "difference")
    p = _rank_p(outcome.values[None], *model)
    return _table(Fit(*fit[:3], p, p), "linear on ranks", "difference")


def compare_burden(burden: Floats, outcome: Phenotype, covariates: Floats) -> pl.DataFrame:
    """Test rows of numbers against an outcome. They are skewed, so tests go by rank."""
    spread, ranks, known = burden.std(axis=1), _ranks(burden), np.ones(burden.shape, bool)
    model = stats.zscore(burden, axis=1)[:, None], covariates, known
    if outcome.event is not None:
        fit = cox(outcome.values, outcome.event, *model)
        with np.errstate(over="ignore"):
            effect, low, high = np.array(fit[:3]) ** (1 / spread)
        return _table(Fit(effect, low, high, *fit[3:]), "cox likelihood ratio", "hazard ratio")
    if not outcome.classes:
        effect, low, high = linear(outcome.values[None], *model)[:3] / spread
        p = _rank_p(outcome.values[None], ranks[:, None], covariates, known)
        return _table(Fit(effect, low, high, p, p), "linear on ranks", "slope")

    members = outcome.members
    chosen = _outstanding(ranks @ members.T, _class_counts(known, outcome))
    fit = linear(burden, members[chosen, None], covariates, known)
    if len(covariates):
        test, p = "anova on ranks", _rank_p(burden, outcome.terms[None], covariates, known)
    elif len(members) == 2:
        test, p = "mann-whitney", np.array([_mann_whitney_p(row, members[1]) for row in burden])
    else:
        classes = (burden[:, own] for own in members if own.any())
        test, p = "kruskal-wallis", stats.kruskal(*classes, axis=1).pvalue
    return _table(Fit(*fit[:3], p, p), test, "difference", pl.Series(outcome.classes)[chosen])


def _class_counts(samples: Mask, outcome: Phenotype) -> Integers:
    """Count each row's samples in each class."""
    return np.column_stack([samples.compress(own, axis=1).sum(axis=1) for own in outcome.members])


def bh_adjusted(p: Floats) -> Floats:
    """Return Benjamini and Hochberg's q-values. A test that failed keeps its NaN."""
    q = p.copy()
    q[~np.isnan(p)] = stats.false_discovery_control(p[~np.isnan(p)])
    return q


def _compare_classes(
    carriers: Mask, known: Mask, outcome: Phenotype, covariates: Floats
) -> pl.DataFrame:
    counts, sizes = _class_counts(carriers, outcome), _class_counts(known, outcome)
    chosen = _outstanding(counts, sizes)
    names = pl.Series(outcome.classes)[chosen]
    if len(covariates):
        fit = logistic(outcome.members[chosen], carriers[:, None], covariates, known)
        if len(outcome.classes) == 2:
            # A class of one or two samples cannot be as sure as the large-sample test makes it.
            n, total, size = sizes.sum(axis=1), counts.sum(axis=1), sizes[:, 1]
            extremes = [np.minimum(total, size), np.maximum(total + size - n, 0)]
            least = stats.hypergeom.pmf(extremes, n, total, size).min(axis=0)
            fit = fit._replace(p_strict=np.maximum(fit.p_strict, least))
            return _table(fit, "logistic likelihood ratio", "odds ratio", names)
        by_class = logistic(carriers, outcome.terms[None], covariates, known)
        return _table(Fit(*fit[:3], *by_class[3:]), "logistic on classes", "odds ratio", names)

    def against_rest(table: Integers) -> Integers:
        own = table[np.arange(len(table)), chosen]
        return np.c_[table.sum(axis=1) - own, own]

    exact = fisher_p(counts, sizes)
    p = np.where(np.isnan(exact), _asymptotic_p(counts, sizes), exact)
    test = pl.Series(np.where(np.isnan(exact), "logistic on classes", "fisher exact"))
    fit = Fit(*odds_ratios(against_rest(counts), against_rest(sizes)).T, *p)
    q = fisher_q(counts, sizes, np.nan_to_num(fit.p_strict, nan=1))
    return _table(fit, test, "odds ratio", names).with_columns(q=q)


def _asymptotic_p(counts: Integers, sizes: Integers) -> Floats:
    """Return both p-values of a logistic model of carriers by class, from G and Pearson's χ²."""
    observed = np.array([counts, sizes - counts])
    expected = sizes * observed.sum(axis=2, keepdims=True) / sizes.sum(axis=1, keepdims=True)
    cells = [2 * kl_div(observed, expected), (observed - expected) ** 2 / expected.clip(1e-9)]
    g, pearson = np.sum(cells, axis=(1, 3))
    return ratio_p(g, pearson, np.count_nonzero(sizes, axis=1) - 1, 1 - 1 / sizes.sum(axis=1))


def _outstanding(sums: NDArray[np.number], sizes: Integers) -> NDArray[np.intp]:
    """Return the positive one of two classes, or the class that differs most from the rest."""
    if sizes.shape[1] == 2:
        return np.ones(len(sizes), np.intp)
    total = sizes.sum(axis=1, keepdims=True)
    excess = sums * total - sizes * sums.sum(axis=1, keepdims=True)
    return (np.abs(excess) / np.sqrt((sizes * (total - sizes)).clip(1))).round(6).argmax(axis=1)


def _mann_whitney_p(values: Floats, positive: Mask) -> float:
    sides = values[positive], values[~positive]
    exact = max(map(len, sides)) < EXACT_RANKS and len(set(values)) == len(values)
    return stats.mannwhitneyu(*sides, method="exact" if exact else "asymptotic").pvalue


def _rank_p(response: Floats, terms: Observations, covariates: Floats, known: Mask) -> Floats:
    """Return the F test's p-value for ranks, but not below the chance of a perfect order."""
    perfect = 2 * rgamma(response.shape[1] + 1)
    return linear(_ranks(response), terms, covariates, known).p.clip(perfect, 1)


def _ranks(rows: Floats) -> Floats:
    return stats.rankdata(rows, axis=1) / rows.shape[1]


def _table(
    fit: Fit, test: str | pl.Series, measure: str, classes: pl.Series | None = None
) -> pl.DataFrame:
    numbers = np.where(np.isfinite(fit), fit, np.nan)
    if measure.endswith("ratio"):
        numbers[:3][numbers[:3] > LARGEST_RATIO] = np.nan
    columns = Fit(*numbers)._asdict() | {"q": bh_adjusted(numbers[-1])}
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        pl.lit(classes, pl.String).alias("class"),
        test=pl.lit(test, pl.String),
        measure=pl.lit(measure),
    )
