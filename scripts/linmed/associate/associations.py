"""Burden, arms, peaks and genes against the columns of the sample sheet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linmed.associate.comparisons import bh_adjusted, compare_burden, compare_carriers
from linmed.associate.discrimination import with_roc
from linmed.associate.features import Features, burden_columns, level_features, stacked
from linmed.associate.phenotypes import (
    BURDEN,
    Mask,
    Phenotype,
    check_columns,
    complete_cases,
)
from linmed.associate.regression import distinct_rows
from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
from linmed.core.intervals import Floats
from linmed.core.settings import DEFAULTS
from linmed.core.tables import SIGNIFICANT_DIGITS

# With as many others. Fewer would only add to the tests, and Cox's approximations would fail.
FEWEST_CARRIERS, FEWEST_FOR_SURVIVAL = 3, 5
SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("phenotype", "level", "feature", "call", "test"), pl.String()),
        "n": pl.Int64(),
        **dict.fromkeys(("effect", "effect_low", "effect_high", "p", "q"), pl.Float64()),
        **dict.fromkeys(("measure", "class"), pl.String()),
        "carriers": pl.Int64(),
        "by_class": pl.String(),
        **dict.fromkeys(("p_strict", "q_burden"), pl.Float64()),
        "group": pl.String(),
        "group_size": pl.Int64(),
        **dict.fromkeys(("auc", "auc_low", "auc_high"), pl.Float64()),
        "roc_model": pl.String(),
        "chrom": CHROM,
        **dict.fromkeys(("start", "end"), pl.Int64()),
    }
)


def find_associations(
    cohort: Cohort,
    burden: pl.DataFrame,
    arm_states: pl.DataFrame,
    peak_states: pl.DataFrame,
    gene_states: pl.DataFrame | None = None,
    *,
    phenotype: str | Sequence[str] = (),
    survival: str | Sequence[str] = (),
    adjust: str | Sequence[str] = (),
    fdr: float = DEFAULTS["fdr"],
) -> pl.DataFrame:
    """Return the table of `associations.tsv`: by phenotype and level, the best first.

    Every row of `peak_states` is tested; a run gives those of the peaks without a `flag`.

    Parameters
    ----------
    phenotype
        Columns of `cohort.sheet` that hold classes or numbers.
    survival
        Pairs of its columns, each as `"TIME,EVENT"`.
    adjust
        Covariates: columns of the sheet, or `"burden"`.
    fdr
        Features with a q this low are tested again with burden as a covariate, for `q_burden`.
    """
    phenotype, survival, adjust = (
        [names] if isinstance(names, str) else names for names in (phenotype, survival, adjust)
    )
    outcomes, covariates = check_columns(cohort.sheet, phenotype, survival, adjust)
    tables = {"arm": arm_states, "peak": peak_states, "gene": gene_states}
    levels = {name: level_features(cohort, name, t) for name, t in tables.items() if t is not None}
    burdens = burden_columns(cohort, burden)
    altered = Phenotype(BURDEN, burdens["fraction_altered"])
    by_burden = BURDEN in map(str.casefold, adjust)

    found = []
    for outcome in outcomes:
        values = np.where(np.isnan(altered.values), np.nan, outcome.values)
        used, terms = complete_cases(replace(outcome, values=values), covariates)
        with_burden = np.vstack([terms, altered[used].terms])
        rows = [_burden_rows({k: v[used] for k, v in burdens.items()}, outcome[used], terms)]
        for table, states in levels.values():
            features = Features(table, states.compress(used, axis=1))
            groups = _groups(features, levels["peak"].table)
            first = with_burden if by_burden else terms
            rows.append(_level_rows(features, groups, outcome[used], first, with_burden, fdr))
        table = stacked(rows, SCHEMA).with_columns(phenotype=pl.lit(outcome.name))
        found.append(with_roc(table, cohort, burdens, outcome))
    return stacked(found, SCHEMA)


def _burden_rows(
    burdens: dict[str, Floats], outcome: Phenotype, covariates: Floats
) -> pl.DataFrame:
    matrix = np.array([*burdens.values()])
    classes = [pair for pair in zip(outcome.classes, outcome.members, strict=True) if pair[1].any()]
    medians = ("; ".join(f"{c}: {np.median(row[own]):.3g}" for c, own in classes) for row in matrix)
    table = pl.DataFrame({"feature": [*burdens], "by_class": [text or None for text in medians]})
    if (varies := np.ptp(matrix, axis=1) > 0).any():
        tested = table.filter(varies).hstack(compare_burden(matrix[varies], outcome, covariates))
        tested = tested.sort("p_strict", nulls_last=True, maintain_order=True)
        table = pl.concat([tested, table.filter(~varies)], how="diagonal")
    return table.with_columns(
        level=pl.lit("burden"), n=matrix.shape[1], group="feature", group_size=1
    )


def _groups(features: Features, peaks: pl.DataFrame) -> pl.DataFrame:
    """Add `lead`, the row that names each feature's test, and `rank`, which is 0 for that row.

    Genes of one chromosome with the same carriers are one test. A peak's target names it, or else
    the gene that is most often amplified or deeply lost, or else the middle one.
    """
    pattern = pl.Series(distinct_rows(features.carriers, features.known)[1])
    row, same = pl.col("row"), ("chrom", "call", "pattern")
    return (
        features.table.with_row_index("row")
        .with_columns(
            pattern=pl.when(level="gene").then(pattern).otherwise(row),
            strong=np.count_nonzero(features.states == 2, axis=1),
            target=pl.struct("feature", "call").is_in(
                peaks["feature", "call"].to_struct().implode()
            ),
        )
        .sort(~pl.col("target"), -pl.col("strong"), (row - row.median().over(same)).abs(), row)
        .unique([*same, "feature"], keep="first", maintain_order=True)  # a gene's several loci
        .with_columns(
            lead=row.first().over(same),
            group=pl.col("feature").first().over(same),
            group_size=pl.len().over(same),
            rank=pl.int_range(pl.len()).over(same),
        )
    )


def _level_rows(
    features: Features,
    groups: pl.DataFrame,
    outcome: Phenotype,
    covariates: Floats,
    with_burden: Floats,
    fdr: float,
) -> pl.DataFrame:
    def tested(rows: pl.DataFrame, terms: Floats) -> pl.DataFrame:
        some = features.take(rows["lead"].to_numpy())
        return compare_carriers(some.carriers, some.known, outcome, terms).hstack(rows[["lead"]])

    table = groups.filter(rank=0).select("lead").sort("lead")
    leads = features.take(table["lead"].to_numpy())
    table = table.with_columns(
        n=leads.known.sum(axis=1),
        carriers=leads.carriers.sum(axis=1),
        by_class=_by_class(leads.carriers, leads.known, outcome),
    )
    fewest = FEWEST_CARRIERS if outcome.event is None else FEWEST_FOR_SURVIVAL
    testable = table.filter(pl.col("carriers").is_between(fewest, pl.col("n") - fewest))
    table = groups.join(table, on="lead")
    if testable.is_empty():
        return table.sort("lead", "rank")
    tests = tested(testable, covariates)
    if (hits := tests.filter(pl.col("q") <= fdr)).height:
        again = hits if covariates is with_burden else tested(hits, with_burden)
        # What was no finding counts as a test that failed again.
        q = bh_adjusted(again["p_strict"].to_numpy()) * tests["q"].count() / hits.height
        again = again.select("lead", q_burden=pl.Series(q.clip(0, 1), nan_to_null=True))
        tests = tests.join(again, on="lead", how="left")
    return table.join(tests, on="lead", how="left").sort(
        pl.col("p_strict").round_sig_figs(SIGNIFICANT_DIGITS),
        ~pl.col("target").any().over("lead"),
        *("lead", "rank"),
        nulls_last=True,
    )


def _by_class(carriers: Mask, known: Mask, outcome: Phenotype) -> pl.Series:
    """Describe each row: carriers by class, or the events or the mean of carriers and others."""
    cells = []
    for name, own in zip(outcome.classes, outcome.members, strict=True):
        count, size = (pl.Series(m.compress(own, axis=1).sum(axis=1)) for m in (carriers, known))
        cells.append(pl.format("{}: {}/{}", pl.lit(name), count, size))
    for name, own in () if cells else (("carriers", carriers), ("others", known & ~carriers)):
        weights = outcome.values if outcome.event is None else outcome.event
        total, size = pl.Series(np.einsum("rs,s->r", own, weights)), pl.Series(own.sum(axis=1))
        if outcome.event is None:
            cells.append(
                pl.format(name + ": mean {}", (total / size).fill_nan(None).round_sig_figs(4))
            )
        else:
            cells.append(pl.format(name + ": {}/{} events", total.cast(pl.Int64), size))
    return pl.select(pl.concat_str(cells, separator="; ", ignore_nulls=True)).to_series()
