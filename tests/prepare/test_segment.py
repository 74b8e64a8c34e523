import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.segments import accuracy, coriell, own_firsts, simulated
from linmed.prepare.noise import probe_noise
from linmed.prepare.segment import segment


def firsts(log2):
    return segment(log2.astype(np.float32), [0], probe_noise(log2)).tolist()


def noise(size, sd=0.1):
    return np.random.default_rng(1).normal(0, sd, size)


@given(
    st.lists(st.floats(-8, 8, width=32), min_size=1, max_size=80),
    st.sets(st.integers(1, 79), max_size=4),
)
def test_segments_never_cross_a_chromosome(values, cuts):
    log2 = np.array(values, np.float32)
    chromosomes = [0, *sorted(cut for cut in cuts if cut < log2.size)]
    found = segment(log2, chromosomes, probe_noise(log2)).tolist()
    assert found == sorted(set(found)) and set(chromosomes) <= set(found) <= set(range(log2.size))


@pytest.mark.parametrize("offset", [0, -3, 7.5])
def test_nested_changes_are_found_exactly_at_any_offset(offset):
    levels = np.repeat([0, 0.6, 2, 0.6, 0, -1], [900, 300, 10, 200, 1500, 90])
    assert firsts(levels + noise(levels.size) + offset) == [0, 900, 1200, 1210, 1410, 2910]


@pytest.mark.parametrize(("width", "level"), [(1, 2.5), (2, 1.2), (3, 0.8), (2, -1.2), (1, -3)])
def test_narrow_high_changes_are_kept(width, level):
    log2 = noise(2_500)
    log2[700 : 700 + width] += level
    assert firsts(log2) == [0, 700, 700 + width]


def test_heavy_tails_and_waves_make_almost_no_segments():
    rng = np.random.default_rng(1)
    waves = 0.05 * np.sin(np.arange(50_000) / 30)
    counts = [len(firsts(0.15 * rng.standard_t(5, 50_000) + waves)) for _ in range(10)]
    assert np.mean(counts) < 5  # two false stretches in 50,000 probes would make five


def test_values_without_noise_are_cut_at_every_step():
    assert firsts(np.repeat([0, 0.01, 1, 0], [50, 20, 1, 40])) == [0, 50, 70, 71]


def test_simulated_breakpoints_beat_dnacopy():
    samples = simulated(50, 2_400, 20, rough=True)
    assert accuracy(samples, own_firsts(samples))[-1] > 0.776  # DNAcopy's F1 on these samples


def test_coriell_karyotypes_beat_dnacopy(data):
    samples = coriell(data / "snijders2001_coriell")
    found, _, false, _ = accuracy(samples, own_firsts(samples))
    assert found >= 17 and false < 183  # DNAcopy's counts
