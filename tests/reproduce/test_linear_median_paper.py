import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import binom

from linmed.reproduce import example_2, median_study
from linmed.reproduce.model_4 import adaptive_calls, draw_ratios, floored_log2
from linmed.reproduce.published import beside_example_2
from linmed.reproduce.simulation import Simulation


def median_rates(simulation):
    return pl.concat(
        example_2.scenario_rates("linear_median", simulation, scenario)
        for scenario in example_2.SCENARIOS
    )


def exact_cdf(x, t, a, pi=1.0):
    """P(X ≤ x) under Model 4, by integrating over η."""
    eta = a * (np.arange(2000) + 0.5 - 1000) / 1000

    def given_copies(copies):
        return np.clip((x * (2 + eta) - copies + a) / (2 * a), 0, 1).mean()

    return pi * given_copies(t) + (1 - pi) * given_copies(2)


@given(t=st.integers(0, 9), a=st.floats(0.1, 1.9), pi=st.floats(0.1, 1))
def test_ratios_have_the_papers_expected_value(t, a, pi):
    x = draw_ratios(np.array([t]), 20_000, a, pi, np.random.default_rng(0))
    expected = (pi * t + 2 * (1 - pi)) * np.log((2 + a) / (2 - a)) / (2 * a)
    assert x.mean() == pytest.approx(expected, abs=5 * x.std() / x.size**0.5)


def test_figure_1_is_the_exact_distribution_where_the_logarithm_exists():
    histogram = median_study.log_ratio_histogram(Simulation())
    exact = [
        exact_cdf(2**high, 1, 1.8) - exact_cdf(2**low, 1, 1.8)
        for low, high in histogram.select("low", "high").rows()
    ]
    shares = histogram["draws"].to_numpy() / median_study.HISTOGRAM_DRAWS
    assert shares == pytest.approx(exact, abs=0.002)
    assert shares.sum() == pytest.approx(1 - 0.8 / 3.6, abs=0.004)


def test_example_1_lies_between_the_exact_rates_of_the_two_middle_values():
    for row in median_study.error_rates(Simulation(cap=200)).to_dicts():
        a, n = row["a"], row["n"]
        low = np.array([exact_cdf((t - 0.5) / 2, t, a) for t in median_study.COPIES])
        high = np.array([1 - exact_cdf((t + 0.5) / 2, t, a) for t in median_study.COPIES])
        both, either = (
            np.mean(binom.sf(k, n, low) + binom.sf(k, n, high)) for k in (n / 2, n / 2 - 1)
        )
        slack = 4 * np.sqrt(either / 100 / 200)
        assert both - slack <= row["mean"] <= either + slack


def test_example_2_meets_the_published_rates_at_the_papers_counts():
    table = beside_example_2(median_rates(Simulation()))
    ours = table.filter(method="linear_median")
    assert set(ours.select("n", "replicates").rows()) == {(20, 250), (50, 100), (100, 50)}
    assert ours["agrees"].drop_nulls().to_list() == [True] * 30
    assert (ours["mean"] - ours["published"]).abs().max() < 0.02

    quoted = table.filter(method="cghmcr")
    assert quoted.height == quoted["mean"].null_count() == quoted["agrees"].null_count() == 30
    assert quoted.filter(a=1, pi=0.6, rate="tp")["published"].item() == 0.2804


def test_rates_that_are_off_do_not_agree():
    shifted = median_rates(Simulation()).with_columns(pl.col("mean") + 0.05)
    assert not beside_example_2(shifted)["agrees"].any()


def test_a_cap_runs_the_same_first_cohorts_and_a_seed_changes_them():
    full, capped, other = (
        median_rates(simulation).filter(n=100)
        for simulation in (Simulation(), Simulation(cap=50), Simulation(seed=2, cap=50))
    )
    assert capped.equals(full)
    assert not other.equals(full)


def test_appendix_a_gives_the_exact_ratio():
    table = median_study.mean_to_median_ratios(Simulation(cap=2))
    assert table.height == 90
    for pi, t in [(0.2, 1), (0.3, 9), (0.4, 5), (0.6, 8), (1.0, 4)]:
        medians = [
            brentq(lambda x, *model: exact_cdf(x, *model) - 0.5, 0, 10, (t, a, pi))
            for a in median_study.APPENDIX_NOISES
        ]
        exact = np.mean((pi * t + 2 * (1 - pi)) / 2 / np.array(medians))
        assert table.filter(pi=pi, t=t)["mean"].item() == pytest.approx(exact, rel=0.01)


@given(st.lists(st.floats(-2, 20), min_size=2))
def test_the_floor_keeps_every_ratio_and_their_order(ratios):
    log2 = floored_log2(np.sort(ratios))
    assert np.isfinite(log2).all()
    assert (np.diff(log2) >= 0).all()


def test_the_caller_finds_losses_whose_ratios_fall_below_zero():
    copies = example_2.COPIES
    ratios = draw_ratios(copies, 100, 1.5, 1, np.random.default_rng(0))
    assert np.mean(ratios[copies == 1] <= 0) == pytest.approx(1 / 6, abs=0.02)
    truth = np.array(["", "loss", "neutral", "gain"])[copies]
    assert np.mean(adaptive_calls(ratios)["call"].to_numpy() == truth) > 0.97
