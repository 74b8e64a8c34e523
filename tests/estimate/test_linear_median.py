import math
import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import linmed
from benchmarks.scenarios import Scenario, simulate
from linmed.estimate.linear_median import copy_numbers, median_ratio
from segment_cohorts import cohort_of

GRID = [0.2, 0.4, 0.6, 0.8, 1.0]
matrices = arrays(
    float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(0, 8) | st.just(np.nan)
)


@given(matrices, st.floats(0.01, 1))
def test_it_equals_the_formula_and_leaves_its_input_alone(ratios, pi):
    before = ratios.copy()
    expected = []
    for row in ratios:
        present = [ratio for ratio in row if not math.isnan(ratio)]
        median = statistics.median(present) if present else None
        expected.append(
            np.nan if median is None else max(math.floor(2 * (median - 1 + pi) / pi + 0.5), 0)
        )
    np.testing.assert_array_equal(linmed.linear_median(ratios, pi), expected)
    np.testing.assert_array_equal(ratios, before)


def test_many_blocks_and_any_memory_layout_agree_with_numpy():
    rng = np.random.default_rng(0)
    ratios = np.where(rng.random((5000, 37)) < 0.1, np.nan, rng.lognormal(size=(5000, 37)))
    for layout in (ratios, np.asfortranarray(ratios), pd.DataFrame(ratios), ratios.tolist()):
        np.testing.assert_array_equal(median_ratio(layout), np.nanmedian(ratios, axis=1))


@pytest.mark.parametrize(("copies", "estimate"), [(0, 0), (1, 1), (2, 2), (4, 5), (8, 11)])
def test_it_overshoots_above_one_half_as_the_method_does(copies, estimate):
    rng = np.random.default_rng(1)
    test = np.where(rng.random(200_000) < 0.6, copies, 2) + rng.uniform(-0.2, 0.2, 200_000)
    found = linmed.linear_median([test / (2 + rng.uniform(-0.2, 0.2, 200_000))], 0.6)
    assert found.tolist() == [estimate]


@given(arrays(float, (1, 20), elements=st.floats(-5, 3)))
def test_the_adjusted_result_keeps_every_call_at_its_mildest(levels):
    table = linmed.linear_median_table(cohort_of(levels), GRID)
    median, adjusted = table["median"].to_numpy(), table["cn_adjusted"]
    for probe, copies in enumerate(np.array([copy_numbers(median, pi) for pi in GRID]).T):
        assert adjusted[probe] == min(copies[copies != 2], key=lambda t: abs(t - 2), default=2)


@pytest.mark.parametrize(
    ("ratios", "pi", "message"),
    [
        ([1.0, 2.0], 0.5, "probes × samples"),
        ([[1.0]], 0, "above 0"),
        ([[1.0]], 20, "at most 1"),
        (np.random.default_rng(0).normal(0, 0.2, (50, 9)), 0.5, "look like log ratios"),
    ],
)
def test_a_wrong_argument_is_named(ratios, pi, message):
    with pytest.raises(ValueError, match=message):
        linmed.linear_median(ratios, pi)


def test_masked_values_and_none_are_missing():
    for ratios in (np.ma.masked_equal([[1.5, 0, 0]], 0), [[1.5, None, None]]):
        assert linmed.linear_median(ratios, 1).tolist() == [3]


@pytest.mark.parametrize("samples", [70_000, 70_001])
def test_very_long_rows_agree_with_numpy(samples):
    ratios = np.random.default_rng(0).lognormal(size=(4, samples))
    ratios[1, ::3] = ratios[2, 1:] = ratios[3, 2:] = np.nan
    np.testing.assert_array_equal(median_ratio(ratios), np.nanmedian(ratios, axis=1))


def test_a_cohorts_matrix_is_refused_the_wrong_way_round():
    cohort = simulate(Scenario(samples=8, chromosomes=2), seed=1).cohort
    ratios = 2 ** cohort.log2[:, :]
    with pytest.raises(linmed.InputError, match="axis=0"):
        linmed.linear_median(ratios, 1)
    expected = np.nanmedian(ratios, axis=0)
    for found in (median_ratio(cohort), median_ratio(ratios.T), median_ratio(ratios, axis=0)):
        assert found == pytest.approx(expected, rel=1e-6)
    assert median_ratio(ratios, axis=1).size == 8


@given(arrays(float, (5, 12), elements=st.sampled_from([-1, -0.25, 0, 0.5, 2, np.nan])))
def test_the_sweep_over_segments_equals_the_median_of_their_matrix(levels):
    table = linmed.linear_median_table(cohort_of(levels, chromosomes=2))
    np.testing.assert_allclose(table["median"].to_numpy(), median_ratio(2**levels.T))
    assert table["n"].to_list() == (~np.isnan(levels)).sum(axis=0).tolist()
