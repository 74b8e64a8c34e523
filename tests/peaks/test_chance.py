from itertools import product

import numpy as np
import pytest
from scipy import stats

from linmed.estimate.summits import Events
from linmed.peaks.chance import benjamini_hochberg, chance_peaks


def test_expected_peaks_equal_the_mean_over_every_rotation():
    size = 12
    rows = [(0, 0, 4, 1), (0, 1, 2, 2), (0, 9, 11, 1), (1, 3, 5, 2), (1, 5, 6, 1), (2, 2, 9, 3)]
    profiles = np.zeros((3, size))
    for sample, first, stop, weight in rows:
        profiles[sample, first:stop] += weight
    # Turning by thirds of a probe, each sample at its own third, keeps steps from coinciding.
    fine, levels = np.repeat(profiles, 3, axis=1), np.arange(10)[:, None]
    rises = []
    for one, two in product(range(size), repeat=2):
        for phases in ((1, 2), (2, 1)):
            turns = (0, 3 * one + phases[0], 3 * two + phases[1])
            total = sum(np.roll(profile, turn) for profile, turn in zip(fine, turns, strict=True))
            rises.append(((total >= levels) & (np.roll(total, 1) < levels)).sum(axis=1))
    expected = np.maximum.accumulate(np.mean(rises, axis=0)[::-1])[::-1]
    assert chance_peaks(Events(*np.array(rows).T), np.arange(size + 1)) == pytest.approx(expected)


def test_q_values_equal_scipys():
    p_values = np.random.default_rng(1).random(50) ** 3
    assert benjamini_hochberg(p_values) == pytest.approx(stats.false_discovery_control(p_values))
