import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linmed
from benchmarks.arm_error import Scored, kept_states
from linmed.estimate.arms import arm_states
from linmed.prepare.cohort import cohort_from_matrix, prepare_cohort
from linmed.prepare.ploidy import segment_states
from linmed.read.sheet import SheetRow
from prepare.made_up import arrays, layout, named

WIDTH = 100
PROBES = layout(1_000_000, **{f"chr{number}": WIDTH for number in range(1, 23)})
DIPLOID = np.array([2] * 15 + [1, 1, 1, 3, 3, 3, 3])
TRIPLOID = np.array([2] * 9 + [3] * 7 + [4] * 4 + [5, 6])  # the most common level is 2


def measured(copies, purity=0.8, noise=0.08, seed=0):
    """Return log2 ratios of samples × chromosomes of copies, each array normalised to its mean."""
    mixed = np.reshape(purity, (-1, 1)) * (np.atleast_2d(copies) - 2) + 2
    log2 = np.repeat(np.log2(mixed / mixed.mean(axis=1, keepdims=True)), WIDTH, axis=1)
    return log2 + np.random.default_rng(seed).normal(0, noise, log2.shape)


def cohort_of(log2, **settings):
    return cohort_from_matrix(PROBES, log2, list(named(log2)), **settings)


def states(cohort):
    return arm_states(cohort)[:, 4:].to_numpy().T


def shuffled(copies, samples):
    return np.random.default_rng(0).permuted(np.tile(copies, (samples, 1)), axis=1)


@settings(max_examples=20)
@given(st.booleans(), st.floats(0.3, 1), st.floats(-2, 2), st.sampled_from([1, 0.693, 0.301]))
def test_changes_are_relative_to_the_ploidy_at_any_purity_and_scale(triploid, purity, shift, scale):
    copies, ploidy = (TRIPLOID, 3) if triploid else (DIPLOID, 2)
    cohort = cohort_of(scale * measured(copies, purity, noise=0.05) + shift)
    assert np.sign(states(cohort)[0]).tolist() == np.sign(copies - ploidy).tolist()


@pytest.mark.parametrize("purity", [0.15, 0.5, 0.9])
def test_the_step_is_what_one_copy_adds(purity):
    copies = shuffled(DIPLOID, 10)
    cohort = cohort_of(measured(copies, purity, noise=0.06))
    assert cohort.samples["step"].median() == pytest.approx(purity / 2, rel=0.15)
    assert (states(cohort) == copies - 2).mean() > 0.98


def test_an_impure_sample_among_pure_ones_has_its_own_step():
    copies = shuffled(DIPLOID, 10)
    cohort = cohort_of(measured(copies, [0.25] + [0.9] * 9))
    assert np.array_equal(states(cohort), copies - 2)


@pytest.mark.parametrize("noise", [0.03, 0.3])
@pytest.mark.parametrize("samples", [1, 20])
def test_noise_and_waves_are_not_blown_up_into_changes(samples, noise):
    waves = np.random.default_rng(1).normal(0, 0.025, (samples, 22)).repeat(WIDTH, axis=1)
    assert not states(cohort_of(measured(np.full((samples, 22), 2), noise=noise) + waves)).any()


def test_quiet_segments_among_tumours_are_not_blown_up():
    copies = np.vstack([shuffled(DIPLOID, 12), np.full((8, 22), 2)])
    waves = np.random.default_rng(1).normal(0, 0.02, copies.shape).repeat(WIDTH, axis=1)
    cohort = cohort_of(measured(copies, noise=0) + waves)
    assert cohort.samples["segmented"].all()
    assert np.array_equal(states(cohort), copies - 2)


def test_the_crest_of_a_wave_needs_more_than_a_change_on_a_smooth_array():
    cohort = cohort_of(measured(shuffled(DIPLOID, 2)))
    samples = cohort.samples.with_columns(waviness=pl.Series([0.0, 0.08]))
    crests = pl.DataFrame({"sample": [0, 1], "first": [0, 50], "stop": [5, 55]}).with_columns(
        start=1, end=5_000_000, probes=100, mean=1.3 * samples["gain_above"]
    )
    assert segment_states(samples, crests)["state"].to_list() == [1, 0]


def test_each_source_has_its_own_scale():
    copies = shuffled(DIPLOID, 20)
    log2 = named(measured(copies, np.repeat([0.9, 0.15], 10), noise=0.06))
    files = [arrays(PROBES, f"{n}.tsv", **dict([*log2.items()][n : n + 10])) for n in (0, 10)]
    assert (states(prepare_cohort(files[0] + files[1])) == copies - 2).mean() > 0.98


def test_one_copy_is_no_extreme_in_a_quiet_genome():
    log2 = measured(np.full((4, 22), 2))
    for row, level in enumerate([0.58, -1, 2, -3]):
        log2[row, 130:160] += level
    changed = cohort_of(log2).segments.filter(pl.col("state") != 0)
    assert changed["state"].to_list() == [1, -1, 2, -2]


@pytest.mark.parametrize("scale", [1, 0.301])
@pytest.mark.parametrize("purity", [0.45, 0.9])
def test_only_the_loss_of_every_copy_is_deep(purity, scale):
    log2 = measured(shuffled(DIPLOID, 6), [purity] + [0.7] * 5, noise=0.04)
    level = np.median(log2[0])
    log2[0, 30:38] += level + np.log2(1 - purity) - log2[0, :WIDTH].mean()
    found = cohort_of(scale * log2).segments.filter(state=-2)
    assert found["sample", "first", "stop"].rows() == [(0, 30, 38)]


def test_faint_log10_ratios_stand_out_from_their_own_noise():
    copies = shuffled(DIPLOID, 5)
    waves = np.random.default_rng(1).normal(0, 0.04, copies.shape).repeat(WIDTH, axis=1)
    log2 = measured(copies, 0.38, noise=0.15) + waves
    assert (states(cohort_of(0.301 * log2)) == copies - 2).mean() > 0.95


def test_a_subclonal_change_counts_only_where_others_have_it():
    copies = np.tile(DIPLOID.astype(float), (20, 1))
    copies[:10, 0] = copies[0, 1] = 1.7
    found = states(cohort_of(measured(copies)))
    assert found[:, 0].tolist() == [-1] * 10 + [0] * 10
    assert not found[:, 1].any()


def test_certainty_falls_with_noise_and_near_a_limit():
    copies = np.tile(DIPLOID.astype(float), (2, 1))
    copies[0, 0] = 2.55
    log2 = measured(copies, noise=np.array([[0.05], [0.8]]))
    clean, noisy = cohort_of(log2).segments.partition_by("sample")
    assert clean["certainty"][0] < 0.8 < 0.95 < clean["certainty"][1:].min()
    assert noisy["certainty"].mean() < clean["certainty"][1:].mean() - 0.02


def test_two_baselines_are_both_given_and_the_sheet_chooses():
    copies = np.array([2] * 10 + [3] * 12)
    log2 = np.vstack([measured(copies, 1), measured(DIPLOID, 1)])
    levels = np.log2(np.array([2, 3]) / copies.mean())
    cohort = cohort_of(log2)
    assert sorted(cohort.qc["offset", "other_offset"].row(0)) == pytest.approx(levels, abs=0.02)
    assert cohort.qc["other_offset"][1] is None
    assert cohort.segments.filter(sample=0)["certainty"].max() <= 0.75
    for ploidy, level in zip((2, 3), levels, strict=True):
        sheet = [SheetRow("s00", offset=level), SheetRow("s01")]
        chosen = prepare_cohort(arrays(PROBES, **named(log2)), sheet)
        assert chosen.qc["offset", "other_offset"].row(0) == (level, None)
        assert states(chosen)[0].tolist() == (copies - ploidy).tolist()


def test_a_hyperdiploid_genome_names_the_level_of_its_disomies():
    cohort = cohort_of(measured(shuffled([2] * 8 + [3] * 14, 5), 1))
    apart = cohort.qc["offset"] - cohort.qc["other_offset"]
    assert apart.to_list() == pytest.approx([np.log2(3 / 2)] * 5, abs=0.03)


@pytest.mark.parametrize(("normalise", "neutral"), [("mode", 2), ("median", 3), ("none", 4)])
def test_other_ways_to_normalise_fix_the_baseline(normalise, neutral):
    log2 = measured(TRIPLOID, 1) + np.log2(TRIPLOID.mean() / 4)
    found = states(cohort_of(log2, normalise=normalise))[0]
    assert np.sign(found).tolist() == np.sign(TRIPLOID - neutral).tolist()


def test_a_constant_sample_has_a_step_and_no_change():
    cohort = cohort_of(np.full((2, PROBES.height), 0.25))
    assert cohort.samples["offset"].to_list() == [0.25, 0.25]
    assert cohort.samples["step"].is_between(0.2, 0.5).all() and not states(cohort).any()


def test_colorectal_arms_agree_with_allele_based_calls(data):
    tumours = Scored(data / "tcga" / "coadread")
    assert tumours.error(tumours.states()) < tumours.threshold_error(0.1, centred=True) / 2
    assert min(kept_states(tumours.cohort)) >= 0.97
    assert (tumours.states() == -2).sum() <= 3  # no cell lives without a whole arm


def test_blood_has_no_changed_arm(data):
    found = arm_states(linmed.read_cohort(data / "tcga" / "normals" / "segments.seg.gz"))
    assert np.count_nonzero(found.filter(pl.col("chrom") < "chrX")[:, 4:].to_numpy()) <= 5


@pytest.mark.parametrize("name", ["nakao2004_colorectal", "neve2006_breast_lines"])
def test_scale_does_not_decide_a_call(data, name):
    assert min(kept_states(linmed.read_cohort(data / name / "log2ratio.tsv.gz"))) >= 0.97


def test_compressed_arrays_as_log10_keep_their_arms(data):
    roma = linmed.read_cohort(data / "hicks2006_breast_roma" / "log2ratio.tsv.gz")
    assert min(kept_states(roma)[:2]) >= 0.97


def test_two_lines_of_one_patient_mostly_agree(data):
    cohort = linmed.read_cohort(data / "neve2006_breast_lines" / "log2ratio.tsv.gz")
    painted = np.full((2, cohort.probes.height), np.nan)
    for row, name in zip(painted, ("AU565", "SKBR3"), strict=True):
        own = cohort.segments.filter(sample=cohort.samples["sample"].index_of(name))
        for first, stop, state in own.filter(pl.col("chrom") < "chrX")[
            "first", "stop", "state"
        ].rows():
            row[first:stop] = np.sign(state)
    bases = np.diff(cohort.edges) * ~np.isnan(painted.sum(axis=0))
    assert np.average(painted[0] != painted[1], weights=bases) <= 0.2
