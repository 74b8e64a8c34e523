from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from linmed.estimate.arms import arm_states, shared_arms
from segment_cohorts import cohort_of

CENTROMERES = {"chr1": 10_050_000, "chr2": 10_050_000}


def test_shares_and_q_of_arms():
    levels = np.zeros((20, 1000))
    levels[:16, 100:170] = 0.5  # most of 1q
    levels[16:, 100:140] = 0.5  # less than half of it
    levels[16:, 200:300] = -0.6
    arms = shared_arms(cohort_of(levels, chromosomes=5), CENTROMERES)
    assert sorted(arms["arm"]) == ["1p", "1q", "2p", "2q", "3", "4", "5"]
    assert arms["arm", "call", "gain_share", "loss_share"].rows()[:3] == [
        ("1q", "gain", 0.8, 0.0),
        ("2p", "loss", 0.0, 0.2),
        ("1p", "neutral", 0.0, 0.0),
    ]
    assert arms["q"][0] == pytest.approx(14 * stats.binom.sf(15, 16, 1 / 7))


def test_unstable_genomes_share_no_arm():
    levels = np.repeat(np.random.default_rng(1).choice([-0.5, 0, 0.5], (60, 20)), 50, axis=1)
    assert set(shared_arms(cohort_of(levels, chromosomes=20))["call"]) == {"neutral"}


def test_shares_are_of_the_measured_samples_and_stubs_are_no_arms():
    levels = np.zeros((4, 400))
    levels[0, :200], levels[1:3, :200] = 0.5, np.nan
    arms = shared_arms(cohort_of(levels, chromosomes=2), {"chr1": 350_000}).sort("arm")
    assert arms["arm", "gain_share", "measured"].rows() == [("1q", 0.5, 2), ("2", 0.0, 4)]


def test_an_arm_has_the_state_that_over_half_of_it_reaches():
    levels = np.zeros((4, 400))
    levels[0, :110], levels[1, :90], levels[2, 200:] = 0.5, 2, np.nan
    levels[3, :70], levels[3, 70:140], levels[3, 200:] = 2, 0.5, -2
    found = arm_states(cohort_of(levels, chromosomes=2))
    assert found.columns == ["arm", "chrom", "start", "end", "s000", "s001", "s002", "s003"]
    assert found[:, 4:].rows() == [(1, 0, 0, 1), (0, 0, None, -2)]


def test_an_amplicon_does_not_speak_for_an_arm_whose_state_is_unknown():
    levels = np.zeros((2, 400))
    levels[:, 200:210] = 2
    cohort = cohort_of(levels, chromosomes=2)
    hidden = (pl.col("sample") == 0) & (pl.col("first") == 210)
    cohort = replace(cohort, segments=cohort.segments.with_columns(pl.when(~hidden).then("state")))
    assert arm_states(cohort)[:, 4:].rows() == [(0, 0), (None, 0)]
