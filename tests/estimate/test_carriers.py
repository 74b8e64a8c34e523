import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linmed.estimate.carriers import carrier_calls, carrier_frequency, sample_states, with_carriers
from segment_cohorts import cohort_of

LEVELS = arrays(float, (4, 12), elements=st.sampled_from([0, 0.1, 0.4, 0.5, 2, -0.5, -3]))


def region(first, stop, call="gain", pi=0.4):
    return pl.DataFrame({"chrom": "chr1", "first": first, "stop": stop, "call": call, "pi": pi})


@given(LEVELS)
def test_calls_and_frequency_follow_the_levels(levels):
    cohort = cohort_of(levels, chromosomes=2)
    states = sample_states(cohort)
    painted = np.zeros((4, 2, 6))
    for name, chrom, start, end, state in carrier_calls(cohort, states).rows():
        painted[int(name[1:]), int(chrom[3:]) - 1, start // 100_000 - 1 : end // 100_000] += state
    assert (painted.reshape(4, 12) == np.digitize(levels, [-1.3, -0.15, 0.15, 0.9]) - 2).all()
    frequency = carrier_frequency(cohort, states)
    assert frequency["gain_share"].to_numpy() == pytest.approx((levels > 0.15).mean(axis=0))
    assert frequency["loss_share"].to_numpy() == pytest.approx((levels < -0.15).mean(axis=0))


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
    assert carrier_calls(cohort, states).rows()[0] == ("s000", "chr1", 100_000, 400_000, 1)
    assert carrier_frequency(cohort, states)["gain_share"].to_list() == [0.5] * 4 + [1, 1, 0, 0]


@pytest.mark.parametrize(("call", "sign"), [("gain", 1), ("loss", -1)])
def test_carriers_of_a_region_too_narrow_for_segments_are_found(call, sign):
    levels = np.zeros((100, 50))
    levels[0] = -sign * 0.4  # its call is split by the narrow change
    noise = np.random.default_rng(1).normal(0, 0.12, levels.shape)
    noise[:40, 20:22] += sign * 0.5 - levels[:40, 20:22]
    cohort, regions = cohort_of(levels, noise=noise), region(20, 22, call)
    states = sample_states(cohort, regions)
    names = set(with_carriers(regions, cohort, states)["samples"][0].split(","))
    assert len(names ^ {f"s{sample:03d}" for sample in range(40)}) <= 1
    assert states.filter(sample=0)["first", "stop", "state"].rows() == [
        (0, 20, -sign),
        (20, 22, sign),
        (22, 50, -sign),
    ]
