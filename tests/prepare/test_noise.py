import numpy as np
import pytest

from linmed.prepare.noise import noise_by_width, probe_noise


def test_noise_ignores_changes_and_outliers():
    rng = np.random.default_rng(1)
    log2 = rng.normal(0, 0.2, 20_000) + np.repeat(rng.normal(0, 1, 50), 400)
    log2[::500] = 5
    assert probe_noise(log2) == pytest.approx(0.2, rel=0.03)


def test_repeated_or_rounded_values_keep_their_noise():
    rng = np.random.default_rng(1)
    log2 = rng.normal(0, 0.2, 20_000)
    assert probe_noise(log2.repeat(rng.integers(1, 5, log2.size))) == pytest.approx(0.2, rel=0.03)
    assert 0.05 <= probe_noise((log2 / 4).round(1)) <= 0.11


@pytest.mark.parametrize("log2", [[], [1.0], [2.0, 2.0, 2.0], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]])
def test_without_variation_there_is_no_noise(log2):
    assert probe_noise(np.array(log2)) == 0


def test_only_waves_make_wide_means_noisier():
    log2 = np.random.default_rng(1).normal(0, 0.2, 50_000)
    assert noise_by_width(log2, 0.2) == pytest.approx(0.2, rel=0.15)
    assert noise_by_width(log2 + 0.08 * np.sin(np.arange(log2.size) / 40), 0.2)[-1] > 0.4
