import numpy as np
import polars as pl
import pytest

from linmed.reproduce.chest_depth import chest_depths, depth_estimates
from linmed.reproduce.esbn_study import draw_scores, scenario_estimates, typical_curves
from linmed.reproduce.published import beside_chest_depth, beside_table_1
from linmed.reproduce.simulation import Simulation
from linmed.roc.mann_whitney import mann_whitney


@pytest.fixture(scope="module")
def scenarios():
    return scenario_estimates(Simulation())


def test_only_the_binormal_model_is_biased_at_a_point_of_the_curve(scenarios):
    assert scenarios.n_unique(["mu1", "epsilon0", "epsilon1"]) == 98
    assert set(scenarios["replicates"]) == {1000}
    points = scenarios.filter(pl.col("quantity") != "auc")
    assert points.filter(model="esbn")["bias"].abs().max() < 0.02
    assert points.filter(model="binormal")["bias"].abs().max() > 0.1


def test_the_unbiased_empirical_auc_scatters_by_its_monte_carlo_error(scenarios):
    empirical = scenarios.filter(model="empirical")
    assert (empirical["bias"] / empirical["mc_error"]).std() == pytest.approx(1, abs=0.25)


def test_table_1_is_met_in_all_cells_but_one(scenarios):
    table = beside_table_1(scenarios)
    expected = [0.679, 0.779, 0.866, 0.603, 0.710, 0.809, 0.522, 0.634, 0.741]
    assert table.filter(model="esbn")["true"].round(3).to_list() == expected
    assert table.height == 27
    differing = table.filter(agrees=False).select("epsilon0", "epsilon1", "model")
    assert differing.rows() == [(0.25, -0.25, "empirical")]


def test_that_cell_is_met_when_the_data_choose_the_direction():
    negatives, positives = draw_scores((1.0, 0.25, -0.25), Simulation())
    auc = mann_whitney(negatives, positives).auc
    turned = np.where(positives.mean(axis=1) > negatives.mean(axis=1), auc, 1 - auc)
    assert (turned.mean(), turned.std()) == pytest.approx((0.531, 0.035), abs=0.002)


def test_the_true_curves_have_the_true_areas(scenarios):
    curves = typical_curves(Simulation(cap=10))
    for (epsilon0, epsilon1), curve in curves.group_by("epsilon0", "epsilon1"):
        auc = scenarios.filter(mu1=1, epsilon0=epsilon0, epsilon1=epsilon1, quantity="auc")["true"]
        assert np.trapezoid(curve["true"], curve["fpf"]) == pytest.approx(auc[0], abs=0.001)


def test_chest_depth_meets_every_published_value():
    depths = chest_depths()
    assert {group: len(values) for group, values in depths.items()} == {"women": 260, "men": 247}
    estimates = depth_estimates(depths)
    assert beside_chest_depth(estimates)["agrees"].drop_nulls().to_list() == [True] * 18
    assert not beside_chest_depth(estimates.with_columns(pl.col("estimate") * 1.5 + 1e-4))[
        "agrees"
    ].any()
