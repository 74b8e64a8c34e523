from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.stats.contingency import odds_ratio

from benchmarks.associations import bare_cohort, wide
from linmed.associate.associations import (
    FEWEST_CARRIERS,
    FEWEST_FOR_SURVIVAL,
    SCHEMA,
    find_associations,
)
from linmed.associate.burden import sample_burden
from linmed.associate.comparisons import compare_carriers
from linmed.associate.exact import fisher_p, fisher_q, odds_ratios
from linmed.associate.phenotypes import check_columns, complete_cases, read_phenotype
from linmed.associate.survival import survival_curves
from linmed.core.genome import CHROM
from linmed.core.states import UNMEASURED
from linmed.report.associations import association_sentence

EFFECT = ("effect", "effect_low", "effect_high")


def study(arms, genes=None, burden=None, targets=(), **columns):
    arms = np.array(arms, ndmin=2)
    cohort = bare_cohort(arms.shape[1], **columns)
    burden = np.random.default_rng(0).random(arms.shape[1]) if burden is None else burden
    genes = wide(
        cohort,
        "gene",
        arms[:0] if genes is None else genes,
        [0] * len(() if genes is None else genes),
    )
    peaks = genes.filter(pl.col("gene").is_in(list(targets))).rename({"gene": "target"})
    return (
        cohort,
        cohort.samples.select("sample", fraction_altered=burden),
        wide(cohort, "arm", arms),
        peaks.with_columns(call=pl.lit("gain")),
        genes,
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 12) | st.integers(0, 900), min_size=4, max_size=4))
def test_exact_answers_are_those_of_scipy(cells):
    table = np.reshape(cells, (2, 2)) + np.eye(2, dtype=int)[:: 1 if cells[0] % 2 else -1]
    carriers, sizes = table[None, ::-1, 0], table.sum(axis=1)[None, ::-1]
    assert fisher_p(carriers, sizes) == pytest.approx(
        stats.fisher_exact(table).pvalue, 1e-6, 1e-300
    )
    expected = odds_ratio(table)
    assert odds_ratios(carriers, sizes)[0] == pytest.approx(
        [expected.statistic, *expected.confidence_interval()], rel=1e-5
    )


def test_q_values_count_the_p_values_that_each_table_could_have_given():
    carriers = np.array([[25, 1], [4, 0], [12, 6], [9, 1], [2, 2], [25, 1]])
    sizes = np.array([[31, 7]] * 5 + [[30, 7]])
    p = fisher_p(carriers, sizes)
    by_chance = np.zeros(len(p))
    for total, (large, small) in zip(carriers.sum(axis=1), sizes, strict=True):
        for k in range(max(total - large, 0), min(total, small) + 1):
            own = stats.fisher_exact([[k, small - k], [total - k, large - total + k]]).pvalue
            by_chance += (own <= p + 1e-9) * stats.hypergeom.pmf(k, large + small, total, small)
    rates = by_chance / stats.rankdata(p, "max")
    expected = np.maximum([rates[p >= own].min() for own in p], p)
    assert fisher_q(carriers, sizes, p) == pytest.approx(expected)
    assert expected[0] < stats.false_discovery_control(p)[0]


def test_too_many_tables_to_list_fall_back_on_the_g_test():
    rng = np.random.default_rng(1)
    classes, gains = np.arange(400) % 8, 1 * (rng.random(400) < 0.4)
    found = find_associations(*study(gains, kind=[f"k{c}" for c in classes]), phenotype="kind")
    table = stats.contingency.crosstab(classes, gains).count
    g, pearson = (stats.chi2_contingency(table, lambda_=power).statistic for power in (0, 1))
    expected = stats.chi2.sf([g, min(g, pearson) * 399 / 400], 7)
    assert found.filter(level="arm")["p", "p_strict"].row(0) == pytest.approx(expected)


def test_a_change_that_one_class_lacks_has_an_open_interval():
    gains = [0] * 7 + [1] * 22 + [0] * 9
    tables = study(gains, unstable=["yes"] * 7 + ["no"] * 31, stable=["no"] * 7 + ["yes"] * 31)
    found = find_associations(*tables, phenotype=["unstable", "stable"]).filter(level="arm")
    assert found["by_class"].to_list() == ["no: 0/7; yes: 22/31", "no: 22/31; yes: 0/7"]
    assert found["p"].round(4).to_list() == [0.0009] * 2
    assert found.select(pl.col(EFFECT).round(2)).rows() == [(None, 2.71, None), (0, 0, 0.37)]


@pytest.mark.filterwarnings("error")
def test_separation_gives_a_p_value_and_no_ratio():
    gains = np.arange(40) < 10
    tables = study(
        gains, time=np.arange(40), event=1 - gains, kind=1 * gains, age=np.arange(40) % 7
    )
    found = find_associations(*tables, phenotype="kind", survival="time,event", adjust="age")
    kind, time = found.filter(level="arm").select(*EFFECT, "p").rows()
    assert kind[:3] == time[:3] == (None, None, None)
    assert kind[3] < 1e-9 and time[3] == pytest.approx(1)  # no carrier was at risk at any event


@pytest.mark.filterwarnings("error")
def test_a_class_that_the_covariates_separate_leaves_nothing_for_the_changes():
    rng = np.random.default_rng(6)
    age = np.r_[20, 20.1, rng.uniform(21, 80, 38)]
    tables = study(rng.random((20, 40)) < 0.4, usual=np.arange(40) > 0, age=age)
    found = find_associations(*tables, phenotype="usual", adjust="age").filter(level="arm")
    assert found["p"].min() > 0.99 and found["effect"].is_null().all()


def test_a_stage_that_lacks_one_class_changes_no_odds_ratio():
    rng = np.random.default_rng(8)
    gains, poor, stage = rng.random((3, 90)) < 0.4, rng.random(90) < 0.4, [*"abc"] * 30
    poor[2::3] = False
    whole, part = (
        find_associations(
            *study(gains[:, own], poor=poor[own], stage=np.array(stage)[own]),
            phenotype="poor",
            adjust="stage",
        ).filter(level="arm")
        for own in (np.arange(90), np.arange(90) % 3 < 2)
    )
    assert whole[[*EFFECT, "p"]].to_numpy() == pytest.approx(part[[*EFFECT, "p"]].to_numpy())


def test_a_class_of_one_sample_is_no_surer_than_its_chance_of_being_a_carrier():
    tables = study(np.arange(300) < 6, odd=np.arange(300) == 0)
    found = find_associations(*tables, phenotype="odd", adjust="burden").filter(level="arm")
    assert found["p"].item() < 0.01 and found["q"].item() == pytest.approx(6 / 300)


def test_the_summary_quotes_classes_that_hold_its_own_separators():
    gains = np.arange(20) < 10
    cohort, *tables = study(gains, site=np.where(gains, "North: a; b", "South: c"))
    found = find_associations(cohort, *tables, phenotype="site")
    findings = SimpleNamespace(associations=found, config={"fdr": 0.05, "adjust": []})
    findings.hedged = lambda tests: tests  # there are no peaks
    sentence = association_sentence(findings, read_phenotype(cohort.sheet, "site"))
    assert "gain of arm0 (10/10 in North: a; b, 0/10 in South: c, q = " in sentence


def test_q_can_be_rebuilt_from_the_rows_that_name_their_group():
    rng = np.random.default_rng(7)
    genes = (rng.random((6, 60)) < 0.4).repeat(3, axis=0)
    *tables, genes = study(genes[:2], genes, time=rng.random(60), event=np.arange(60) % 2)
    genes = genes.with_columns(pl.col("gene").replace("gene0", "gene1"))  # two loci of one gene
    found = find_associations(*tables, genes, survival="time,event")
    tests = found.filter(pl.col("feature") == pl.col("group"), level="gene")
    assert sorted(tests["group_size"]) == [2, 3, 3, 3, 3, 3]
    assert tests["q"].to_list() == pytest.approx(stats.false_discovery_control(tests["p_strict"]))
    assert (found["p"] <= found["p_strict"]).all()


def test_genes_with_the_same_carriers_are_one_test_that_a_target_names():
    kind = np.arange(30) % 2
    genes = np.array([kind, kind, kind, 2 * kind, *(np.arange(30) % n == 0 for n in (3, 3, 3, 29))])
    for targets, leads in ((), "gene3"), (["gene0"], "gene0"):
        found = find_associations(*study(kind, genes, targets=targets, kind=kind), phenotype="kind")
        found = found.filter(level="gene")
        assert found["group"].to_list() == [leads] * 4 + ["gene5"] * 3 + ["gene7"]
        assert (found["feature"][0], found["group_size"][0]) == (leads, 4)
        assert found["q"][0] == pytest.approx(found["p"][0], abs=0)  # the other could not reach it
        assert found["carriers", "p"].row(-1) == (2, None)


def test_a_change_that_only_follows_burden_goes_once_burden_is_allowed_for():
    rng = np.random.default_rng(2)
    burden, driver = rng.random(300), rng.random(300) < 0.3
    passenger, poor = rng.random(300) < burden, rng.random(300) < 0.7 * burden + 0.3 * driver
    tables = study([driver, passenger], burden=burden, poor=1 * poor)
    plain, adjusted = (
        find_associations(*tables, phenotype="poor", adjust=adjust)
        .filter(level="arm")
        .sort("feature")
        for adjust in ([], ["Burden"])
    )
    assert (plain["q"] < 0.01).all()
    assert (plain["q_burden"] < 0.05).to_list() == [True, False]
    assert plain["q_burden"].to_list() == pytest.approx(adjusted["q"].to_list())


@pytest.mark.parametrize(
    ("phenotype", "survival", "adjust"),
    [
        ([], ["time,event"], []),
        (["skewed"], [], []),
        (["three"], [], []),
        (["three"], [], ["burden"]),
        (["event"], [], ["burden", "three", "time", "skewed"]),
    ],
)
def test_shuffled_phenotypes_seldom_have_a_hit_among_rare_changes(phenotype, survival, adjust):
    rng = np.random.default_rng(3)
    burden = rng.beta(1, 2, 50)
    arms = rng.random((40, 50)) < burden * rng.uniform(0.15, 1, (40, 1))
    columns = {"time": rng.exponential(size=50), "event": 1 * (np.arange(50) < 20)}
    columns |= {"skewed": rng.lognormal(0, 2, 50), "three": [*"abc" * 17][:50]}
    sheet = bare_cohort(50, **columns).sheet
    (outcome,), covariates = check_columns(sheet, phenotype, survival, adjust)
    terms, extra = complete_cases(outcome, covariates)[1], [stats.zscore(burden)] * bool(adjust)
    fewest = FEWEST_FOR_SURVIVAL if survival else FEWEST_CARRIERS
    arms, hits = arms[arms.sum(axis=1) >= fewest], 0
    for _ in range(100):
        order = rng.permutation(50)
        shuffled = outcome[order], np.vstack([terms[:, order], *extra])
        hits += (compare_carriers(arms, np.ones_like(arms), *shuffled)["q"] <= 0.05).any()
    assert hits <= 8


def test_pandas_tables_give_the_same_rows_and_no_question_gives_none():
    arms = np.random.default_rng(5).choice([-1, 0, 1, UNMEASURED], (5, 60))
    cohort, *tables = study(arms, arms, time=np.arange(60), event=np.arange(60) % 2)
    found = find_associations(cohort, *tables, survival="time,event")
    in_pandas = [table.to_pandas() for table in tables]
    assert found.equals(find_associations(cohort, *in_pandas, survival="time,event"))
    assert find_associations(cohort, *tables).schema == found.schema == SCHEMA

    curves = survival_curves(cohort, found.to_pandas(), *in_pandas, survival="time,event")
    best = found.filter(level="arm").row(0, named=True)
    start = curves.filter(feature=best["feature"], call=best["call"], time=0)
    assert start["at_risk"].to_list() == [best["carriers"], best["n"] - best["carriers"]]


def test_burden_counts_only_the_bases_that_have_a_state():
    chrom = pl.Series(["chr1"] * 4 + ["chr2"] * 2, dtype=CHROM)
    start = pl.Series([1, 101, 201, 301, 1, 101])
    probes = pl.DataFrame({"chrom": chrom, "start": start, "end": start + 99})
    cohort = replace(bare_cohort(3), probes=probes)
    runs = [(0, 0, 1, 2), (0, 1, 2, 1), (0, 2, 4, 2), (0, 4, 5, -2), (1, 0, 3, 0), (1, 3, 4, -1)]
    states = pl.DataFrame(runs, ["sample", "first", "stop", "state"], orient="row")
    states = states.with_columns(chrom=chrom[states["first"]])
    arms = wide(cohort, "arm", np.array([[1, 0, UNMEASURED], [-1, UNMEASURED, UNMEASURED]]))
    assert sample_burden(cohort, states, arms).rows() == [
        ("s00000", 1, 0.8, 0.2, 2, 2, 2, 1),
        ("s00001", 0.25, 0, 0.25, 0, 1, 0, 0),
        ("s00002", *[None] * 7),
    ]
