"""Burden, arms, peaks and genes against the columns of the sample sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import false_discovery_control

from linmed.associate.comparisons import class_counts, compare_burden, compare_carriers
from linmed.associate.discrimination import with_roc
from linmed.associate.exact import fisher_q
from linmed.associate.features import LEVELS, Features, burden_matrix, cohort_features
from linmed.associate.phenotypes import (
    BURDEN,
    Floats,
    Phenotype,
    check_columns,
    complete_cases,
    read_covariates,
    read_outcomes,
)
from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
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
_CELLS_AT_ONCE = 20_000_000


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
    check_columns(cohort.sheet, phenotype, survival, adjust)
    features = cohort_features(cohort, arm=arm_states, peak=peak_states, gene=gene_states)
    names, burdens = burden_matrix(cohort, burden)
    altered = Phenotype(BURDEN, burdens[names.index("fraction_altered")])
    by_burden = BURDEN in map(str.casefold, adjust)

    covariates, tables = read_covariates(cohort.sheet, adjust), []
    for outcome in read_outcomes(cohort.sheet, phenotype, survival):
        values = np.where(np.isnan(altered.values), np.nan, outcome.values)
        used, terms = complete_cases(replace(outcome, values=values), covariates)
        with_burden = np.vstack([terms, altered[used].terms])
        rows = [_burden_rows(names, burdens[:, used], outcome[used], terms)]
        for level in LEVELS[1:]:
            own = np.flatnonzero(features.table["level"] == level)
            found = Features(features.table[own], features.states[own].compress(used, axis=1))
            first = with_burden if by_burden else terms
            groups = _groups(found, features.table.filter(level="peak"))
            rows.append(_level_rows(found, groups, outcome[used], first, with_burden, fdr))
        table = _stacked(rows).with_columns(phenotype=pl.lit(outcome.name))
        if len(outcome.classes) == 2:
            table = with_roc(table, cohort, burden, outcome)
        tables.append(table)
    return _stacked(tables)


def _stacked(tables: list[pl.DataFrame]) -> pl.DataFrame:
    stacked = pl.concat([SCHEMA.to_frame(), *tables], how="diagonal_relaxed")
    return stacked.select(*SCHEMA).cast(SCHEMA)


def _burden_rows(
    names: list[str], burdens: Floats, outcome: Phenotype, covariates: Floats
) -> pl.DataFrame:
    varies = np.ptp(burdens, axis=1) > 0
    table = pl.DataFrame({"feature": names}).with_columns(
        level=pl.lit("burden"), n=burdens.shape[1], group="feature", group_size=1
    )
    if outcome.classes:
        medians = [
            [f"{name}: {median:.3g}" for median in np.median(burdens[:, members], axis=1)]
            for name, members in zip(outcome.classes, outcome.members, strict=True)
            if members.any()
        ]
        table = table.with_columns(by_class=pl.Series(map("; ".join, zip(*medians, strict=True))))
    if not varies.any():
        return table
    tests = compare_burden(burdens[varies], outcome, covariates)
    tested = table.filter(varies).hstack(tests).with_columns(q=_q_values(tests))
    return pl.concat(
        [tested.sort("p_strict", nulls_last=True, maintain_order=True), table.filter(~varies)],
        how="diagonal",
    )


def _groups(features: Features, peaks: pl.DataFrame) -> pl.DataFrame:
    """Add `lead`, the row that names each feature's test, and `rank`, which is 0 for that row.

    Genes of one chromosome with the same carriers are one test. A peak's target names it, or else
    the gene that is most often amplified or deeply lost, or else the middle one.
    """
    patterns: dict[bytes, int] = {}
    pattern = [patterns.setdefault(r.tobytes(), len(patterns)) for r in features.states.clip(-1, 1)]
    row, same = pl.col("row"), ("chrom", "call", "pattern")
    return (
        features.table.with_row_index("row")
        .with_columns(
            pattern=pl.when(level="gene").then(pl.Series(pattern, dtype=pl.Int64)).otherwise(row),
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
    leads = groups.filter(rank=0)["row"].sort().to_numpy()
    states = features.states[leads]
    carriers, known = np.count_nonzero(states > 0, axis=1), np.count_nonzero(states >= 0, axis=1)
    table = pl.DataFrame({"lead": leads, "n": known, "carriers": carriers})
    fewest = FEWEST_CARRIERS if outcome.event is None else FEWEST_FOR_SURVIVAL
    testable = np.minimum(carriers, known - carriers) >= fewest

    def pieces(rows: NDArray[np.uint32]) -> Iterator[Floats]:
        parts = np.array_split(rows, len(rows) * states.shape[1] // _CELLS_AT_ONCE + 1)
        return (features.take(part).carriers for part in parts)

    def tested(rows: NDArray[np.uint32], terms: Floats) -> pl.DataFrame:
        tests = pl.concat(compare_carriers(part, outcome, terms) for part in pieces(rows))
        return tests.with_columns(lead=rows)

    table = table.with_columns(by_class=pl.concat(_by_class(p, outcome) for p in pieces(leads)))
    if not testable.any():
        return groups.join(table, on="lead").sort("lead", "rank")
    tests = tested(leads[testable], covariates)
    if outcome.classes and not len(covariates):
        counts = np.hstack([class_counts(p, outcome.members) for p in pieces(leads[testable])])
        p = tests["p_strict"].fill_null(1).to_numpy()
        tests = tests.with_columns(q=fisher_q(counts[0], counts[1], p))
    else:
        tests = tests.with_columns(q=_q_values(tests))
    if (hits := tests.filter(pl.col("q") <= fdr)).height:
        again = hits if covariates is with_burden else tested(hits["lead"].to_numpy(), with_burden)
        # What was no finding counts as a test that failed again.
        q = _q_values(again) * tests["q"].count() / hits.height
        tests = tests.join(again.select("lead", q_burden=q.clip(0, 1)), on="lead", how="left")
    return (
        groups.join(table, on="lead")
        .join(tests, on="lead", how="left")
        .sort(
            pl.col("p_strict").round_sig_figs(SIGNIFICANT_DIGITS),
            ~pl.col("target").any().over("lead"),
            *("lead", "rank"),
            nulls_last=True,
        )
    )


def _by_class(carriers: Floats, outcome: Phenotype) -> pl.Series:
    """Describe each row: carriers by class, or the events or the mean of carriers and others."""
    names, sides = outcome.classes or ("carriers", "others"), (carriers == 1, carriers == 0)
    if outcome.classes:
        counts, sizes = class_counts(carriers, outcome.members)
    else:
        weights = outcome.values if outcome.event is None else outcome.event
        counts = np.column_stack([np.einsum("rs,s->r", side, weights) for side in sides])
        sizes = np.column_stack([np.count_nonzero(side, axis=1) for side in sides])
    cells = []
    for name, count, size in zip(
        names, map(pl.Series, counts.T), map(pl.Series, sizes.T), strict=True
    ):
        if outcome.classes or outcome.event is not None:
            unit = pl.lit("" if outcome.classes else " events")
            cells.append(pl.format("{}: {}/{}{}", pl.lit(name), count.cast(pl.Int64), size, unit))
        else:
            mean = (count / size).fill_nan(None).round_sig_figs(4)
            cells.append(pl.format("{}: mean {}", pl.lit(name), mean))
    return pl.select(pl.concat_str(cells, separator="; ", ignore_nulls=True)).to_series()


def _q_values(tests: pl.DataFrame) -> pl.Series:
    p = tests["p_strict"].clone()
    return p.scatter(p.is_not_null().arg_true(), false_discovery_control(p.drop_nulls()))
