from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks.scenarios import SCENARIOS, simulate
from linmed.estimate.caller import call_shared
from linmed.estimate.carriers import region_states, sample_states, state_intervals
from linmed.estimate.regions import shared_regions
from linmed.peaks.carriers import with_carriers
from segment_cohorts import cohort_of

LEVELS = arrays(float, (4, 12), elements=st.sampled_from([0, 0.1, 0.4, 0.5, 2, -0.5, -3]))


def region(first, stop, call="gain"):
    return pl.DataFrame({"chrom": "chr1", "first": first, "stop": stop, "call": call})


@given(LEVELS)
def test_states_and_shares_follow_the_levels(levels):
    cohort = cohort_of(levels, chromosomes=2)
    states = sample_states(cohort)
    painted = np.zeros((4, 2, 6))
    for name, chrom, start, end, state in state_intervals(cohort, states).rows():
        painted[int(name[1:]), int(chrom[3:]) - 1, start // 100_000 - 1 : end // 100_000] += state
    assert (painted.reshape(4, 12) == np.digitize(levels, [-1.3, -0.15, 0.15, 0.9]) - 2).all()
    calls = call_shared(cohort)
    assert calls["gain_pi"].to_numpy() == pytest.approx((levels > 0.15).mean(axis=0))
    assert calls["loss_pi"].to_numpy() == pytest.approx((levels < -0.15).mean(axis=0))


@given(LEVELS, st.integers(1, 5), st.integers(6, 11), st.sampled_from([1, -1]))
def test_a_carrier_has_the_change_on_half_of_the_region(levels, first, stop, sign):
    cohort = cohort_of(levels, spacing=100_001)
    table = region(first, stop, "gain" if sign > 0 else "loss")
    expected = np.flatnonzero((sign * levels[:, first:stop] > 0.15).mean(axis=1) >= 0.5)
    assert with_carriers(table, cohort, sample_states(cohort))["carriers", "samples"].row(0) == (
        expected.size,
        ",".join(f"s{sample:03d}" for sample in expected) or None,
    )


def test_a_missing_probe_does_not_break_a_call_but_a_missing_chromosome_is_not_counted():
    levels = [[0.4, 0.4, np.nan, 0.6, 0.5, 0.5, 0, 0], [0, 0, 0, 0, *[np.nan] * 4]]
    cohort = cohort_of(levels, chromosomes=2)
    states = sample_states(cohort)
    assert state_intervals(cohort, states).rows()[0] == ("s000", "chr1", 100_000, 400_000, 1)
    assert call_shared(cohort)["gain_pi"].to_list() == [0.5] * 4 + [1, 1, 0, 0]


def test_a_long_region_lists_its_share_of_carriers_even_if_they_take_turns():
    levels = np.zeros((10, 40))
    for sample, (first, stop) in enumerate([(0, 40), (0, 15), (15, 28), (28, 40)]):
        levels[sample, first:stop] = 0.5
    cohort = cohort_of(levels)
    regions = with_carriers(shared_regions(call_shared(cohort)), cohort, sample_states(cohort))
    assert regions["first", "stop", "pi", "samples"].rows() == [(0, 40, 0.2, "s000,s001")]


@pytest.mark.parametrize("sign", [1, -1])
def test_carriers_of_a_change_too_short_for_segments_are_found(sign):
    noise = np.random.default_rng(1).normal(0, 0.12, (100, 500))
    noise[:40, 20:22] += sign * 0.6
    cohort = cohort_of(0 * noise, noise=noise)
    samples = cohort.samples.with_columns(gain_above=0.15)
    cohort = replace(cohort, samples=samples, segments=cohort.segments.with_columns(probes=500))
    calls = call_shared(cohort)
    regions = with_carriers(shared_regions(calls), cohort, sample_states(cohort, calls))
    assert regions["first", "stop"].rows() == [(20, 22)]
    assert set(regions["samples"][0].split(",")) == {f"s{sample:03d}" for sample in range(40)}


@pytest.mark.parametrize("name", ["gained in some, lost in others", "30% missing", "8 samples"])
def test_calls_regions_and_states_count_the_same_carriers(name):
    cohort = simulate(replace(SCENARIOS[name], chromosomes=3), seed=7).cohort
    calls = call_shared(cohort)
    states = sample_states(cohort, calls)
    painted = np.zeros((cohort.samples.height, calls.height))
    for sample, _, first, stop, state in states.rows():
        painted[sample, first:stop] = state
    shares = np.column_stack([(painted > 0).mean(axis=0), (painted < 0).mean(axis=0)])
    assert shares == pytest.approx(calls["gain_pi", "loss_pi"].to_numpy())
    assert shares.sum(axis=1).max() <= 1
    regions = with_carriers(shared_regions(calls), cohort, states)
    assert regions["pi"].min() >= 0.2
    assert (regions["carriers"] >= regions["pi"] * cohort.samples.height - 0.51).all()
    sign = np.where(regions["call"] == "gain", 1, -1)[:, None]
    listed = np.isin(sign * region_states(regions, cohort, states), [1, 2]).sum(axis=1)
    assert listed.tolist() == regions["carriers"].to_list()


def test_regions_of_one_source_are_flagged_only_if_another_covers_them():
    levels = np.zeros((20, 120))
    levels[:6, 10:20] = levels[4:16, 30:40] = levels[:6, 90:100] = 0.5
    levels[10:, 60:] = np.nan
    cohort = cohort_of(levels, chromosomes=2)
    calls = call_shared(cohort)
    for sources, flag in [(np.repeat(["a", "b"], 10), "single source"), (range(20), None)]:
        samples = cohort.samples.with_columns(source=pl.Series(sources).cast(str))
        regions = shared_regions(calls, replace(cohort, samples=samples))
        assert regions["first", "flag"].rows() == [(10, flag), (30, None), (90, None)]
