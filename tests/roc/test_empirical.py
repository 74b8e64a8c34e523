import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmed.roc.compare import compare_aucs
from linmed.roc.empirical import empirical_roc

tied_scores = st.lists(st.integers(0, 6), min_size=2, max_size=25)


def wins(negatives, positives):
    return (np.sign(np.subtract.outer(positives, negatives)) + 1) / 2


def delong_se(pairs):
    return np.sqrt(sum(pairs.mean(axis).var(ddof=1) / pairs.shape[1 - axis] for axis in (0, 1)))


@pytest.fixture(scope="module")
def asah(data):
    patients = pl.read_csv(data / "roc" / "asah.tsv", separator="\t")
    groups = [patients.filter(outcome=outcome) for outcome in ("Good", "Poor")]
    return lambda column: empirical_roc(*(group[column] for group in groups))


@given(tied_scores, tied_scores)
def test_area_and_error_match_all_pairs(negatives, positives):
    roc, pairs = empirical_roc(negatives, positives, replicates=100), wins(negatives, positives)
    assert (roc.auc, roc.partial_auc(1)) == pytest.approx((pairs.mean(),) * 2)
    assert roc.auc_se == pytest.approx(delong_se(pairs), abs=1e-7)
    assert roc.partial_auc(0.3) + roc.partial_auc(1, 0.3) == pytest.approx(roc.auc)
    for (low, high), value in (roc.auc_interval, roc.auc), (roc.tpf_interval(0.1), roc.tpf(0.1)):
        assert 0 <= low <= value <= high <= 1


@given(tied_scores, tied_scores)
def test_the_best_threshold_does_what_it_says(negatives, positives):
    def rates(cutoff):
        return np.mean(np.greater(positives, cutoff)), np.mean(np.less_equal(negatives, cutoff))

    best = empirical_roc(negatives, positives).best_threshold()
    assert rates(best.threshold) == pytest.approx(best[1:])
    assert sum(best[1:]) == pytest.approx(max(sum(rates(cutoff)) for cutoff in range(-1, 7)))


def test_a_step_is_read_at_its_top():
    roc = empirical_roc(np.arange(100), np.arange(100) + 0.5)
    assert roc.tpf([0, 0.285, 0.29, 0.57, 1]).tolist() == [0.01, 0.29, 0.3, 0.58, 1]


@pytest.mark.parametrize(
    ("column", "by_proc"),
    [
        ("s100b", (0.7314, 0.6301, 0.8326)),
        ("ndka", (0.6120, 0.5012, 0.7227)),
        ("wfns", (0.8237, 0.7485, 0.8988)),
    ],
)
def test_asah_intervals_are_those_of_proc(asah, column, by_proc):
    assert (asah(column).auc, *asah(column).auc_interval) == pytest.approx(by_proc, abs=5e-5)


def test_asah_threshold_partial_area_and_paired_test_are_those_of_proc(asah):
    roc = asah("s100b")
    assert roc.best_threshold() == pytest.approx((0.205, 0.6341463, 0.8055556))
    assert roc.partial_auc(0.1) == pytest.approx(0.03275745)
    assert roc.partial_auc(0.1, rescale=True) == pytest.approx(0.6460919)
    assert compare_aucs(roc, asah("wfns")).p == pytest.approx(0.02717578)


def test_the_paired_error_matches_all_pairs():
    negatives, positives = np.random.default_rng(1).integers([[[0]], [[1]]], 6, size=(2, 2, 30))
    found = compare_aucs(*map(empirical_roc, negatives, positives))
    pairs = wins(negatives[0], positives[0]) - wins(negatives[1], positives[1])
    assert (found.difference, found.se) == pytest.approx((pairs.mean(), delong_se(pairs)))


def test_a_score_does_not_differ_from_itself():
    roc = empirical_roc([1, 2, 3], [2, 4, 5])
    assert compare_aucs(roc, roc) == (0, 0, 0, 0, 1)


def test_separated_groups_are_not_certain():
    roc = empirical_roc(np.arange(30), np.arange(20) + 100)
    assert roc.auc_interval == pytest.approx((0.025 ** (1 / 20), 1))
    assert roc.tpf_interval(0.1) == pytest.approx((0.025 ** (1 / 20), 1))


def test_copies_of_a_score_in_one_block_add_no_certainty():
    groups = np.random.default_rng(2).normal([[0], [1]], size=(2, 400))
    other, blocks = groups[:, ::-1], (np.repeat(np.arange(400), 20),) * 2
    once, copied = empirical_roc(*groups), empirical_roc(*groups.repeat(20, 1), blocks=blocks)
    assert copied.auc_se == pytest.approx(once.auc_se, rel=0.05)
    assert copied.auc_interval == pytest.approx(once.auc_interval, abs=0.004)
    paired = compare_aucs(copied, empirical_roc(*other.repeat(20, 1), blocks=blocks))
    assert paired.se == pytest.approx(compare_aucs(once, empirical_roc(*other)).se)


def test_intervals_do_not_depend_on_the_order_of_the_scores():
    groups = np.random.default_rng(3).normal([[0], [1]], size=(2, 50))
    forward, backward = empirical_roc(*groups), empirical_roc(*groups[:, ::-1])
    assert forward.tpf_interval(0.1) == backward.tpf_interval(0.1)
