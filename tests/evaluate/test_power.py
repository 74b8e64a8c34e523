import numpy as np
import polars as pl
import pytest

from benchmarks.power import SORT, trial
from benchmarks.scenarios import Scenario, as_cohort
from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.caller import call_shared
from linmed.estimate.regions import shared_regions
from linmed.evaluate.planting import own_errors, plant
from linmed.evaluate.power import power_analysis


def flat_cohort(samples=20, probes=2000, sd=0.2):
    return as_cohort(np.random.default_rng(0).normal(0, sd, (probes, samples)), 1)


def power_of(cohort, **settings):
    return power_analysis(cohort, call_shared(cohort), **settings)


def test_predicted_sensitivity_is_near_that_in_simulated_cohorts():
    table = pl.concat(trial(Scenario(samples=20), seed)[0] for seed in range(101, 104))
    means = table.group_by(SORT).agg(pl.mean("true", "sensitivity"))
    gaps = (means["true"] - means["sensitivity"]).abs()
    assert means["true"].min() < 0.3
    assert gaps.mean() < 0.03
    assert (gaps <= 0.1).mean() > 0.9


def test_noisier_arrays_have_less_power():
    clean, noisy = (power_of(flat_cohort(sd=sd)).summary for sd in (0.08, 0.5))
    single = (pl.col("probes") == 1) & (pl.col("share") == 0.5) & (pl.col("copy_number") == 3)
    assert clean.filter(single)["sensitivity"].item() > 0.9
    assert noisy.filter(single)["sensitivity"].item() < 0.1
    assert noisy["auc"].mean() < clean["auc"].mean()


def test_curves_rise_to_one_and_enclose_the_auc():
    summary, curves = power_of(flat_cohort(sd=0.4))
    for row in summary.iter_rows(named=True):
        curve = curves.filter(**{name: row[name] for name in SORT})
        assert curve["tpf"].is_sorted()
        assert curve["tpf"][-1] == 1
        assert np.trapezoid(curve["tpf"], curve["fpf"]) == pytest.approx(row["auc"], abs=0.02)


def test_the_seed_alone_decides_the_result():
    cohort = flat_cohort(samples=40, probes=600)
    first = power_of(cohort).summary
    assert power_of(cohort, threads=2).summary.equals(first)
    assert not power_of(cohort, seed=2).summary.equals(first)


def test_shares_start_at_the_one_asked_for():
    summary = power_of(flat_cohort(probes=300), min_share=0.6).summary
    assert summary["share"].unique().sort().to_list() == [0.6, 0.65, 0.75, 0.9]


def test_the_cohorts_own_changes_are_not_left_in_its_errors():
    log2 = np.random.default_rng(1).normal(0, 0.1, (2000, 20))
    log2[200:600, :10] += 0.58
    log2[1000:1002, 5:15] -= 1
    cohort = as_cohort(log2, 1)
    errors = own_errors(
        cohort, shared_regions(call_shared(cohort)), fit_model(cohort, 0.2), np.arange(20)
    )
    assert errors.std() == pytest.approx(0.1, rel=0.03)
    assert np.abs(errors.mean(axis=0)).max() < 0.12


def test_a_planted_change_has_its_place_level_and_carriers():
    cohort, errors = flat_cohort(), np.zeros((20, 50), np.float32)
    model = fit_model(cohort, 0.2)
    planted, ((first,),) = plant([(1, 3)], 0.3, 1, errors, cohort.samples, model, 1, seed=1)
    carriers, probes = np.nonzero(planted.log2[:, :])
    assert (len(set(carriers)), set(probes - first)) == (6, {0, 1, 2})
    assert planted.log2[carriers, probes] == pytest.approx(
        model.scale * np.log2(1 - model.step[carriers])
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("samples", "probes", "sd"), [(1, 1, 0.2), (3, 30, 0.2), (8, 100, 0)])
def test_odd_cohorts_get_a_full_table(samples, probes, sd):
    summary = power_of(flat_cohort(samples, probes, sd)).summary
    assert summary["sensitivity"].is_between(0, 1).all()
    assert summary["auc"].is_between(0, 1).all()
    assert summary.height >= 24


def test_every_sort_is_planted_often_and_power_grows_with_width():
    summary = power_of(flat_cohort(samples=30, sd=0.3)).summary
    assert summary["planted"].min() >= 40
    steps = summary.select(pl.col("sensitivity").diff().over("copy_number", "share"))
    assert steps["sensitivity"].min() > -0.05


def test_samples_that_came_as_segments_are_planted_beside_those_with_probes():
    log2 = np.random.default_rng(2).normal(0, 0.1, (1000, 20))
    log2[:, :8] = 0
    log2[100:300, ::2] += 0.58
    summary = power_of(as_cohort(log2, 1)).summary
    assert summary.filter(probes=30)["sensitivity"].min() > 0.9


def test_a_large_cohort_is_judged_by_some_of_its_samples():
    summary = power_of(flat_cohort(samples=250, probes=100, sd=0)).summary
    assert summary["samples"].unique().to_list() == [200]
