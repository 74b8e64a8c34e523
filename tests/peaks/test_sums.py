"""Events, sums over them and their null distribution, against brute force."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linmed.estimate.events import USUAL_STEP, focal_events
from linmed.peaks.null import Null, _mean_scores
from segment_cohorts import cohort_of

INTERVALS = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 12)), min_size=1, max_size=8)


def events_of(levels, **options):
    cohort = cohort_of(levels, **options)
    cohort = replace(cohort, samples=cohort.samples.with_columns(step=USUAL_STEP))
    return focal_events(cohort, cohort.segments, cohort.arms)


@given(arrays(float, (3, 9), elements=st.sampled_from([-2, -1, 0, 1, 2, 3])))
def test_events_add_up_to_the_profile(inner):
    levels = np.pad(inner, [(0, 0), (3, 3)])
    copies = np.zeros(levels.shape)
    for event in events_of(levels).to_dicts():
        thickness = event["sign"] * (event["high"] - event["low"])
        copies[event["sample"], event["first"] : event["stop"]] += thickness
    assert copies == pytest.approx((2**levels - 1) / USUAL_STEP)


def test_a_gained_arm_is_no_event_even_with_a_hole_or_a_short_end():
    levels = np.ones((1, 100))
    levels[0, 30:60] = levels[0, 96:] = 0
    levels[0, 70:75] = 2
    assert events_of(levels)["first", "stop", "low", "high"].rows() == [(70, 75, 0, 2 / USUAL_STEP)]


def test_a_loss_of_most_of_an_arm_that_spares_an_end_is_an_event():
    levels = np.zeros((1, 100))
    levels[0, 25:] = -1
    assert events_of(levels)["first", "stop", "sign"].rows() == [(25, 100, -1)]


@given(INTERVALS)
def test_mean_scores_agree_with_counting_bases(intervals):
    left, right = np.cumsum(intervals, axis=1).T
    weights, bases = np.arange(1.0, left.size + 1), np.arange(45)[:, None]
    expected = (((left <= bases) & (bases < right)) @ weights).reshape(-1, 5).mean(axis=1)
    assert _mean_scores(left, right, weights, np.arange(0.0, 46, 5)) == pytest.approx(expected)


def test_the_expected_number_of_peaks_is_that_of_turning_each_sample_at_random():
    rng, samples, size, turns = np.random.default_rng(1), 150, 3_000, 400
    first = rng.integers(size - 60, size=samples * 3)
    events = pl.DataFrame({"sample": np.arange(first.size) // 3, "first": first}).with_columns(
        stop=first + rng.integers(10, 60, first.size), weight=rng.uniform(8, 30, first.size)
    )
    profiles = np.zeros((samples, 2 * size))
    for sample, first, stop, weight in events.rows():
        profiles[sample, first:stop] += weight
    profiles[:, size:] = profiles[:, :size]
    levels, rises = np.array([220, 260, 300]), np.zeros(3)
    for shifts in rng.integers(size, size=(turns, samples)):
        score = sum(row[shift : shift + size] for row, shift in zip(profiles, shifts, strict=True))
        above = score >= levels[:, None]
        rises += (above[:, 1:] > above[:, :-1]).sum(axis=1)
    # Without the event that each sample is granted; a Poisson sum errs on the safe side.
    curve = Null(events, 0, np.arange(size + 1)).curve(1)
    ratios = np.exp(np.interp(levels, *curve)) / (rises / turns)
    assert ((ratios > 0.9) & (ratios < 2)).all()
