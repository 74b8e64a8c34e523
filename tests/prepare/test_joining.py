from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from polars.testing import assert_frame_equal

from linmed.core.errors import InputError
from linmed.core.genome import CHROM
from linmed.prepare.arrays import Design
from linmed.prepare.cohort import cohort_from_matrix, prepare_cohort, seg_file
from linmed.prepare.grid import join_designs
from prepare.made_up import arrays, layout, segmented

NA = np.nan
FEW = settings(max_examples=20)
ROW = st.tuples(
    st.sampled_from("abc"), st.sampled_from(["chr2", "chr10", "chrX"]), st.integers(1, 4)
).map(lambda row: (*row, row[2]))
VALUES = st.lists(st.sampled_from([-1.0, 0.25, 0.5, 2.0, NA]), min_size=3, max_size=3)
MATRIX = st.lists(st.tuples(ROW, VALUES), max_size=12).map(
    lambda rows: [*rows, (("z", "chr1", 1, 1), [0.0, 0.0, 0.0])]
)


def as_is(given_arrays):
    return prepare_cohort(given_arrays, normalise="none")


def of_rows(rows, names="pqr"):
    columns = {name: [values["pqr".index(name)] for _, values in rows] for name in names}
    return arrays([locus for locus, _ in rows], file=names, **columns)


def assert_same(one, other):
    assert_array_equal(one.log2, other.log2)
    for table in ("probes", "samples", "segments"):
        assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)


@FEW
@given(MATRIX)
def test_every_row_of_a_matrix_stays_its_own_probe(rows):
    cohort = as_is(of_rows(rows))
    joined = zip(cohort.probes.rows(), cohort.log2.T.tolist(), strict=True)
    assert sorted(map(str, joined)) == sorted(map(str, rows))


@FEW
@given(MATRIX, st.randoms())
def test_the_order_of_rows_and_columns_is_no_matter(rows, random):
    shuffled = random.sample(rows, len(rows))
    assert_same(prepare_cohort(of_rows(shuffled, "rpq")), prepare_cohort(of_rows(rows)))


@FEW
@given(MATRIX)
def test_one_file_per_sample_equals_the_matrix(rows):
    files = [array for name in "qrp" for array in of_rows(rows, name)]
    assert_same(as_is(files), as_is(of_rows(rows)))


@FEW
@given(st.lists(st.sets(ROW, min_size=1), min_size=2, max_size=4))
def test_designs_join_without_losing_or_moving_a_value(designs):
    files = [
        array
        for number, rows in enumerate(map(sorted, designs))
        for array in arrays(rows, f"file{number}", **{f"s{number}": range(len(rows))})
    ]
    cohort = as_is(files)
    assert_same(as_is(files[::-1]), cohort)
    places = cohort.probes.select("chrom", "start").rows()
    for rows, log2 in zip(map(sorted, designs), cohort.log2, strict=True):
        found = {int(value): place for value, place in zip(log2, places, strict=True) if value >= 0}
        assert found == {row: locus[1:3] for row, locus in enumerate(rows)}


def test_a_position_joins_whatever_it_is_called():
    one = arrays([("a", "chr1", 10, 70), ("b", "chr1", 90, 150)], "one", p=[1, 2])
    other = arrays([("x1", "chr1", 90, 90), ("x2", "chr1", 500, 500)], "other", q=[3, 4])
    cohort = as_is(one + other)
    assert cohort.probes["start"].to_list() == [10, 90, 500]
    assert_array_equal(cohort.log2, [[1, 2, NA], [NA, 3, 4]])


def test_names_tell_apart_the_probes_of_one_position():
    a, b = ("a", "chr1", 10, 10), ("b", "chr1", 10, 10)
    files = arrays([a], "1", p=[1]) + arrays([b], "2", q=[2]) + arrays([b, a], "3", r=[4, 3])
    assert_array_equal(as_is(files).log2, [[1, NA], [NA, 2], [3, 4]])


def test_a_matrix_may_be_split_by_chromosome():
    probes = layout(chr1=60, chr2=40)
    log2 = np.random.default_rng(1).normal(0.3, 0.1, 100) + np.repeat([0, 0.6], [60, 40])
    parts = arrays(probes[:60], "1", s=log2[:60]) + arrays(probes[60:], "2", s=log2[60:])
    assert_array_equal(prepare_cohort(parts).log2, cohort_from_matrix(probes, [log2], "s").log2)


def test_segments_are_read_on_the_intervals_between_their_ends():
    one = segmented("p", [("chr1", 1, 100, 5, 0.5), ("chr1", 151, 200, 3, -1)])
    other = segmented("q", [("chr1", 51, 120, None, 2), ("chr2", 1, 9, None, 1)])
    cohort = as_is(one + other)
    assert cohort.probes["probe"].to_list() == [
        *("chr1:1-50", "chr1:51-100", "chr1:101-120", "chr1:151-200", "chr2:1-9")
    ]
    assert_array_equal(cohort.log2, [[0.5, 0.5, NA, -1, NA], [NA, 2, 2, NA, 1]])
    spans = cohort.segments.select("first", "stop", "probes").rows()
    assert spans == [(0, 2, 5), (3, 4, 3), (1, 3, None), (4, 5, None)]
    assert cohort.samples["segmented"].all()


def test_segments_are_read_at_the_probes_of_other_samples():
    probed = arrays([(f"a{at}", "chr1", at, at) for at in (10, 20, 30)], p=[0.1, 0.2, 0.3])
    cohort = as_is(probed + segmented("q", [("chr1", 15, 30, 9, 1.0), ("chr2", 1, 5, 2, -1.0)]))
    assert seg_file(cohort).filter(ID="q")["seg.mean"].to_list() == [1, -1]
    assert_array_equal(cohort.log2[1], [NA, 1, 1])
    assert cohort.samples["segmented"].to_list() == [False, True]


def test_only_samples_with_probes_are_stored():
    log2, shapes = np.float32([[1, 2, NA], [7, 7, 7], [4, NA, 6]]), []
    given_arrays = arrays(layout(chr1=3), a=log2[0], c=log2[2])
    given_arrays += segmented("b", [("chr1", 1, 400_000, 9, 7.0)])

    def new_matrix(shape):
        shapes.append(shape)
        return np.empty(shape, np.float32)

    cohort = prepare_cohort(given_arrays, normalise="none", new_matrix=new_matrix)
    assert shapes == [(2, 3)]
    for key in np.s_[:, 2, 1, [2, 1]]:
        for columns in np.s_[:, 1, [2, 0], 0:0]:
            assert_array_equal(cohort.log2[key, columns], log2[key][..., columns])


@FEW
@given(st.integers(0, 1000))
def test_any_part_of_a_segmented_cohort_is_painted_with_every_breakpoint(seed):
    rng, given_arrays, bases = np.random.default_rng(seed), [], np.full((5, 200), NA, np.float32)
    for number, row in enumerate(bases):
        ends = np.sort(rng.choice(200, 9, replace=False))
        rows = [("chr1", a + 1, b, None, rng.normal()) for a, b in pairwise(ends)][
            :: 1 + number % 2
        ]
        given_arrays += segmented(f"s{number}", rows)
        for _, start, end, _, mean in rows:
            row[start - 1 : end] = mean
    cohort = prepare_cohort(given_arrays, normalise="none", new_matrix=None)
    whole = bases[:, cohort.probes["start"] - 1]
    assert_array_equal(whole, bases[:, cohort.probes["end"] - 1])
    columns = rng.integers(whole.shape[1], size=7)
    for key in np.s_[:, 2, -1, [3, 0]]:
        for column_key in np.s_[:, 3:9, ::-2, 4, 0:0, columns, whole[0] > 0]:
            assert_array_equal(cohort.log2[key, column_key], whole[key][..., column_key])


def test_segments_pooled_with_probes_compute_as_one_array():
    given_arrays = arrays(layout(chr1=2), a=[0, 1], c=[2, NA])
    given_arrays += segmented("b", [("chr1", 1, 900_000, 9, -1)])
    log2 = prepare_cohort(given_arrays, normalise="none").log2
    assert_array_equal(2**log2, [[1, 2], [0.5, 0.5], [4, NA]])
    assert_array_equal((log2 > 0).sum(axis=1), [1, 0, 1])
    assert_array_equal(log2.T, [[0, -1, 2], [1, -1, NA]])
    assert log2.mean(axis=1)[:2].tolist() == [0.5, -1]


@FEW
@given(st.integers(0, 1000))
def test_segments_never_overlap_and_hold_the_means_of_the_matrix(seed):
    rng = np.random.default_rng(seed)
    start = np.sort(rng.integers(1, 60, 120))  # long probes, many at one position
    probes = layout(chr1=120).with_columns(start=start, end=start + rng.integers(0, 30, 120))
    log2 = np.repeat(rng.integers(-2, 3, 12), 10) + rng.normal(0, 0.05, 120)
    log2[rng.random(120) < 0.1] = NA
    cohort = cohort_from_matrix(probes, [log2], ["s"])
    segments = cohort.segments
    assert (segments["start"] <= segments["end"]).all()
    assert (segments["end"][:-1] < segments["start"][1:]).all()
    assert segments["probes"].sum() == np.isfinite(log2).sum()
    for first, stop, mean in segments.select("first", "stop", "mean").rows():
        assert mean == pytest.approx(np.nanmean(cohort.log2[0, first:stop]), abs=1e-5)


def test_more_values_than_any_study_has_are_refused_before_one_is_read():
    (array,) = arrays(layout(chr1=3), s=[1, 2, 3])
    probes = pl.select(probe=pl.lit("p"), chrom=pl.lit("chr1", CHROM), start=pl.int_range(10**6))
    design = Design("large", False, lambda: probes.with_columns(end="start"))
    with pytest.raises(InputError, match="pass the limit"):
        join_designs([replace(array, design=design, load=None)] * 10_001)


def test_the_log_of_zero_is_missing_and_leaves_the_other_values():
    log2 = np.random.default_rng(1).normal(0, 0.1, (2, 300))
    both = (np.where(log2 < -0.2, value, log2) for value in (-np.inf, NA))
    assert_same(*(cohort_from_matrix(layout(chr1=300), each, "ab") for each in both))


def test_threads_change_nothing():
    log2 = np.random.default_rng(1).normal(0, 0.2, (8, 400))
    probes, names = layout(chr1=300, chrX=100), list("abcdefgh")
    assert_same(*(cohort_from_matrix(probes, log2, names, threads=n) for n in (1, 3)))


def test_a_matrix_the_wrong_way_round_is_refused():
    with pytest.raises(InputError, match="a row for each name"):
        cohort_from_matrix(layout(chr1=5), np.zeros((5, 2)), ["a", "b"])
