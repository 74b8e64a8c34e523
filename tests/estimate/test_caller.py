import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.accuracy import judged, peer_cohort
from benchmarks.scenarios import SCENARIOS, Scenario, as_cohort, simulate
from linmed.core.errors import InputError
from linmed.core.tables import rounded
from linmed.estimate.adaptive import scan
from linmed.estimate.caller import call_shared, caveats
from linmed.estimate.regions import shared_regions
from linmed.prepare.cohort import cohort_from_matrix
from linmed.reproduce.example_2 import COPIES
from linmed.reproduce.model_4 import adaptive_calls, draw_ratios

GAIN, LOSS = np.log2(1.5), -1.0


def noise(samples=30, probes=1200, sd=0.15, seed=0):
    """Probes × samples."""
    return np.random.default_rng(seed).normal(0, sd, (probes, samples))


def found(log2, chromosomes=2, **settings):
    calls = call_shared(as_cohort(log2, chromosomes), **settings)
    return shared_regions(calls).select("call", "first", "stop", "copy_number").rows()


def test_changes_of_every_width_and_size_get_their_place_copy_number_and_share():
    log2 = noise()
    log2[50, :12] += LOSS
    log2[150:153, 10:22] += 1
    log2[300:310, 5:15] += np.log2(20 / 2)
    log2[400:402, 20:] -= 4
    log2[800:1200, :18] += GAIN
    regions = shared_regions(call_shared(as_cohort(log2, 2)))
    assert regions.select("call", "first", "stop", "copy_number").rows() == [
        ("loss", 50, 51, 1),
        ("gain", 150, 153, 4),
        ("gain", 300, 310, pytest.approx(20, abs=1)),
        ("loss", 400, 402, 0),
        ("gain", 800, 1200, 3),
    ]
    assert regions["pi"].to_numpy() == pytest.approx([0.4, 0.4, 1 / 3, 1 / 3, 0.6], abs=0.04)


@pytest.mark.parametrize("width", [2, 10, 80])
@pytest.mark.parametrize("min_share", [0.05, 0.2, 0.45, 0.8])
def test_a_locus_is_shared_only_if_enough_samples_carry_it(min_share, width):
    log2 = noise(samples=60)
    carriers = {100: 1, 300: 6, 500: 18, 700: 36, 900: 54}
    for first, count in carriers.items():
        log2[first : first + width, :count] += GAIN
    calls = call_shared(as_cohort(log2, 2), min_share=min_share)
    expected = ["gain" if count >= 60 * min_share else "neutral" for count in carriers.values()]
    assert calls["call"].gather([first + width // 2 for first in carriers]).to_list() == expected


@pytest.mark.parametrize("width", [1, 3, 100])
def test_a_locus_gained_in_some_and_lost_in_others_shows_both_shares(width):
    log2 = noise(samples=40)
    log2[200 : 200 + width, :20] += GAIN
    log2[200 : 200 + width, 28:] += LOSS
    middle = call_shared(as_cohort(log2, 2)).row(200 + width // 2, named=True)
    assert middle["call"] == "gain"
    assert (middle["gain_pi"], middle["loss_pi"]) == pytest.approx((0.5, 0.3), abs=0.06)
    assert min(middle["gain_score"], middle["loss_score"]) > 0


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_clear_carriers_that_just_reach_the_share_leave_no_doubt(width):
    log2 = noise(samples=15, sd=0.05)
    log2[200 : 200 + width, :3] += LOSS
    calls = call_shared(as_cohort(log2, 2), fdr=0.01).filter(call="loss")
    assert calls["pi"].to_list() == pytest.approx([0.2] * width, abs=0.005)


def test_a_tie_between_gain_and_loss_does_not_flicker():
    log2 = noise(samples=10)
    log2[200:400, :3] += GAIN
    log2[200:400, 7:] -= GAIN
    assert sum(stop - first > 2 for _, first, stop, _ in found(log2)) == 1


@pytest.mark.parametrize("shift", [0.3, GAIN, -0.4])
def test_a_long_shift_in_every_sample_is_a_change(shift):
    log2 = noise(samples=100, probes=600, sd=0.1)
    log2[100:200] += shift
    assert [row[:3] for row in found(log2)] == [("gain" if shift > 0 else "loss", 100, 200)]


@pytest.mark.parametrize("samples", [1, 8, 20])
def test_a_short_gain_in_every_sample_is_not_taken_for_the_papers_model(samples):
    log2 = noise(samples, probes=120)
    log2[60:80] += 0.8
    assert [row[:3] for row in found(log2)] == [("gain", 60, 80)]


def test_faint_short_changes_are_found_in_genomes_that_have_no_wide_one():
    quiet = Scenario(widths=(2, 3, 6), passengers=0, purity=(0.25, 0.45), noise=(0.08, 0.15))
    assert judged(simulate(quiet, seed=101))["missed_focal"] < 0.2


def test_the_noisiest_cohorts_of_the_papers_example_2_are_mostly_found():
    rng = np.random.default_rng(0)
    cohorts = (draw_ratios(COPIES, 100, 1.5, 0.2, rng) for _ in range(12))
    called = np.array([adaptive_calls(ratios)["call"] != "neutral" for ratios in cohorts])
    assert called[:, COPIES != 2].mean() > 0.7
    assert called[:, COPIES == 2].mean() < 0.01


def test_probes_that_are_biased_or_noisy_in_every_sample_are_not_changes():
    log2 = noise(probes=3000)
    log2[10::100] += np.linspace(-2, 2, 30)[:, None]
    log2[60::100] *= 3.5
    assert found(log2) == []


def test_probe_biases_that_one_of_five_arrays_lacks_are_not_changes():
    log2 = noise(samples=5, probes=4000, sd=0.12)
    log2[:, 1:] += np.random.default_rng(1).laplace(0, 0.15, (4000, 1))
    log2[1000:1200, :3] += GAIN
    calls = call_shared(as_cohort(log2, 2))["call"].to_numpy()
    assert (calls[1000:1200] == "gain").mean() > 0.98
    assert (np.delete(calls, slice(1000, 1200)) != "neutral").sum() <= 0.05 * 200


@pytest.mark.parametrize(
    "seed",
    [19, pytest.param(27, marks=pytest.mark.xfail(reason="two crests pass for changes")), 28, 29],
)
def test_crests_that_some_samples_segments_follow_are_not_changes(seed):
    assert judged(simulate(SCENARIOS["null, all artefacts"], seed))["regions"] == 0


def test_one_wild_array_neither_makes_nor_hides_a_change():
    log2 = noise(samples=10)
    log2[:, 0] *= 20
    log2[300:340, 5:] += GAIN
    assert found(log2) == [("gain", 300, 340, 3)]


def test_a_faint_change_of_ten_probes_is_counted_in_carriers_whose_segments_miss_it():
    log2 = noise(samples=50, probes=3000, sd=0.25)
    log2[700:710, :12] += 0.45
    cohort = as_cohort(log2, 2)
    cut = cohort.segments.filter(pl.col("first").is_between(695, 705))
    assert 0 < cut.height < 10
    assert call_shared(cohort)["pi"][705] == pytest.approx(0.24, abs=0.04)


@pytest.mark.parametrize(
    ("design", "limit"),
    [
        (("tumour", 20), 0.035),
        (("tumour", 50), 0.01),
        (("paper", 50, 0.2, 0.3), 0.005),
        (("paper", 50, 0.95, 0.6), 0.02),
    ],
)
def test_one_model_serves_tumours_and_the_papers_cohorts(design, limit):
    rates = judged(peer_cohort(*design, seed=101))
    assert rates["error"] <= limit
    assert rates["pi_error"] <= 0.07


@pytest.mark.parametrize("name", SCENARIOS)
def test_artefacts_keep_false_discoveries_under_the_rate(name):
    rates = judged(simulate(SCENARIOS[name], seed=101))
    assert max(rates["false_probes"], rates["false_regions"]) <= 0.05
    assert rates["missed_broad"] <= 0.03
    assert rates["missed_focal"] <= 0.25


def test_scores_are_free_of_ties_and_calls_follow_q():
    known = peer_cohort("tumour", 20, seed=101)
    calls = rounded(call_shared(known.cohort, fdr=0.01))
    deep = calls.filter(known.state == 1)
    assert deep["gain_score"].n_unique() > 0.995 * deep.height
    assert ((calls["q"] <= 0.01) == (calls["call"] != "neutral")).all()


def test_threads_and_the_cuts_between_stretches_change_nothing(monkeypatch):
    cohort = simulate(SCENARIOS["plain"], seed=101).cohort
    whole = call_shared(cohort)
    assert call_shared(cohort, threads=3).equals(whole)
    monkeypatch.setattr(scan, "STRETCH_PROBES", (170, 170))
    cut = call_shared(cohort)
    assert cut["call"].equals(whole["call"])
    assert cut["pi"].to_numpy() == pytest.approx(whole["pi"].to_numpy(), abs=0.03)


@pytest.mark.parametrize("segmented", [10, 4])
def test_samples_that_came_as_segments_count_once_each(segmented):
    log2 = noise(samples=10)
    log2[:, :segmented] = 0
    log2[100:200, 2:6] += GAIN
    log2[300:400, 0] += GAIN
    log2[700:702, :3] += LOSS
    regions = shared_regions(call_shared(as_cohort(log2, 2)))
    assert regions.select("call", "first", "stop").rows() == [
        ("gain", 100, 200),
        ("loss", 700, 702),
    ]
    assert regions["pi"].to_numpy() == pytest.approx([0.4, 0.3], abs=0.01)


def test_a_few_samples_with_data_cannot_speak_for_the_cohort():
    log2 = noise(probes=1800)
    log2[:600, 2:] = np.nan
    log2[600:1200, 20:] = np.nan
    log2[100:200, :2] += GAIN
    log2[700:800, :5] += GAIN
    calls = call_shared(as_cohort(log2, 3))
    assert calls["call"].gather([150, 750]).to_list() == ["neutral", "gain"]
    assert calls["pi"][750] == pytest.approx(5 / 20, abs=0.01)


def test_one_of_five_samples_is_a_share_of_a_fifth_except_on_x():
    log2 = noise(samples=5)
    log2[100:200, 0] += LOSS
    log2[700:800, 1] += LOSS
    cohort = as_cohort(log2, 2)
    probes = cohort.probes.with_columns(pl.col("chrom").cast(pl.String).replace("chr2", "chrX"))
    calls = call_shared(cohort_from_matrix(probes, log2.T, list("abcde")))
    assert calls["call"].gather([150, 750]).to_list() == ["loss", "neutral"]


def test_small_cohorts_are_told_what_they_can_support():
    assert "at least 5 samples" in caveats(3, 0.2)[0]
    assert "--min-share 0.3" in caveats(5, 0.2)[0]
    assert caveats(6, 0.2) == []


@pytest.mark.parametrize("settings", [{"min_share": 0}, {"min_share": 20}, {"fdr": 1}])
def test_settings_out_of_range_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings)).replace("_", "-")):
        call_shared(as_cohort(noise(probes=20), 1), **settings)


@pytest.mark.filterwarnings("error")
@given(
    samples=st.integers(1, 12),
    probes=st.sampled_from([1, 2, 7, 30, 250]),
    sd=st.sampled_from([0, 0.001, 0.2, 3]),
    missing=st.sampled_from([0, 0.2, 0.8]),
    min_share=st.sampled_from([0.01, 0.2, 1]),
)
def test_odd_cohorts_give_finite_and_consistent_calls(samples, probes, sd, missing, min_share):
    log2 = noise(samples, probes, sd)
    log2[probes // 2 :, : samples // 2] += GAIN
    log2[1:][np.random.default_rng(1).random((probes - 1, samples)) < missing] = np.nan
    calls = call_shared(as_cohort(log2, 1), min_share=min_share)
    assert np.isfinite(calls.select(pl.selectors.float()).to_numpy()).all()
    assert all(calls[name].is_between(0, 1).all() for name in ("pi", "gain_pi", "loss_pi", "q"))
    signs = calls["call"].replace_strict({"gain": 1, "neutral": 0, "loss": -1})
    assert ((calls["copy_number"] - 2).sign() == signs).all()


def test_regions_stop_at_chromosomes_and_at_changes_of_call():
    calls = as_cohort(noise(probes=6), 2).probes.with_columns(
        call=pl.Series(["neutral", "gain", "gain", "gain", "loss", "loss"]),
        copy_number=pl.Series([2, 3, 3, 4, 1, 1]),
        pi=pl.Series([0.0, 0.3, 0.5, 0.2, 0.6, 0.6]),
        q=pl.Series([1.0, 0.01, 0.02, 0.0, 0.04, 0.03]),
    )
    assert shared_regions(calls).rows() == [
        ("chr1", 100_000, 150_059, "gain", 2, 3, 0.4, 0.01, 1, 3),
        ("chr2", 50_000, 50_059, "gain", 1, 4, 0.2, 0.0, 3, 4),
        ("chr2", 100_000, 150_059, "loss", 2, 1, 0.6, 0.03, 4, 6),
    ]
    assert shared_regions(calls.head(1)).schema == shared_regions(calls).schema


def test_a_region_of_one_probe_is_flagged():
    log2 = noise(sd=0.08)
    log2[300, :15] += LOSS
    log2[700:760, :15] += LOSS
    cohort = as_cohort(log2, 2)
    assert shared_regions(call_shared(cohort), cohort)["flag"].to_list() == ["single probe", None]


def test_a_compressed_cohort_gets_the_same_calls():
    log2 = noise(samples=20, probes=3000)
    log2[100:900] += GAIN
    for first in range(1000, 2900, 100):
        log2[first : first + 2, :6] += 2 * LOSS
    plain, compressed = (found(factor * log2) for factor in (1, 0.6))
    assert len(plain) >= 20
    assert [row[:3] for row in compressed] == [row[:3] for row in plain]
