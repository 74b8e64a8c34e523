import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmed.prepare.cohort import cohort_from_matrix, prepare_cohort
from linmed.prepare.ploidy.genomes import Genomes
from prepare.made_up import arrays, layout, real

PROBES = layout(**{f"chr{number}": 200 for number in range(1, 11)})


def offset(log2, **settings):
    return cohort_from_matrix(PROBES, [log2], ["s"], **settings).samples["offset"][0]


@given(st.floats(-2, 2), st.floats(0.4, 1), st.floats(0.05, 0.25), st.integers(0, 100))
def test_the_mode_is_an_aneuploid_tumours_most_common_level(shift, purity, noise, seed):
    copies = np.repeat([2, 3, 2, 4, 3, 2, 4, 2, 3, 5], 200)  # the median is 3
    log2 = np.log2(1 + purity * (copies / 2 - 1)) + shift
    log2 += np.random.default_rng(seed).normal(0, noise, log2.size)
    assert offset(log2, normalise="mode") == pytest.approx(shift, abs=0.04)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-9, 9), st.integers(0, 8)), min_size=1))
def test_every_samples_weighted_median_is_numpys(rows):
    sample, log2, weights = np.array(sorted(rows, key=lambda row: row[0])).T
    found = Genomes(4, sample, sample, log2 / 4, weights / 8).quantile(weights / 8)
    for row, median in enumerate(found):
        values = np.repeat(log2 / 4, weights * (sample == row))
        assert median == (np.quantile(values, 0.5, method="inverted_cdf") if values.size else 0)


def test_skewed_noise_is_centred_on_its_median():
    noise = np.random.default_rng(1).exponential(0.3, 2000)
    assert offset(0.5 - noise) == pytest.approx(0.5 - 0.3 * np.log(2), abs=0.02)


def test_the_papers_noisiest_model_stays_at_zero():
    rng, shape = np.random.default_rng(1), (20, 2000)
    copies = np.where((np.arange(2000) < 300) & (rng.random(shape) < 0.6), 1, 2)
    ratios = (copies + rng.uniform(-0.95, 0.95, shape)) / (2 + rng.uniform(-0.95, 0.95, shape))
    cohort = cohort_from_matrix(PROBES, np.log2(ratios), [f"s{i}" for i in range(20)])
    assert abs(cohort.samples["offset"].mean()) < 0.015


def test_a_matrix_of_segment_means_keeps_its_segments_and_has_no_noise():
    log2 = np.repeat([0.25, 0.26, 1.25, 0.25], [500, 1, 299, 1200])
    cohort = prepare_cohort(arrays(PROBES, s=log2))
    assert cohort.qc.select("offset", "noise", "segmented").row(0) == (0.25, None, True)
    third = cohort.segments.filter(chrom="chr3")
    assert third["probes"].to_list() == [100, 1, 99]
    assert third["mean"].to_list() == pytest.approx([0, 0.01, 1], abs=1e-6)


def test_without_normalising_every_value_stays_as_it_is():
    probes = layout(chr1=100, chrX=50, chrY=20)
    log2 = np.random.default_rng(1).normal(np.repeat([0.3, 1.2, -3], [100, 50, 20]), 0.1, (4, 170))
    cohort = cohort_from_matrix(probes, log2, list("abcd"), normalise="none")
    assert np.array_equal(cohort.log2, log2.astype(np.float32))
    assert cohort.samples["sex"].to_list() == ["female"] * 4


def test_three_chromosomes_of_breast_tumours_show_8q_gained(data):
    cohort = prepare_cohort(real(data, "sircoulomb"))
    arm = (pl.col("chrom") == "chr8") & (pl.col("start") > 50_000_000)
    levels = np.median(cohort.log2[:, cohort.probes.select(arm).to_series()], 1)
    assert (levels > 0.2).sum() >= 4 and levels.min() > -0.1
    assert any("few chromosomes" in note for note in cohort.notes)
