from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linmed.core.errors import InputError
from linmed.prepare.cohort import prepare_cohort, seg_file
from linmed.read.sheet import SheetRow
from prepare.made_up import arrays, layout, segmented

PROBES = layout(chr1=3)


def from_source(source, probes=PROBES, **samples):
    return [replace(array, source=source) for array in arrays(probes, source, **samples)]


def as_is(given, *sheet):
    return prepare_cohort(given, sheet, normalise="none")


def test_a_source_with_one_array_takes_the_sheets_name_and_sign():
    cohort = as_is(from_source("a.txt", x=[1, 2, 3]), SheetRow("T1", "a.txt", dye_swap=True))
    assert cohort.samples["sample"].to_list() == ["T1"]
    assert_array_equal(cohort.log2, [[-1, -2, -3]])


def test_replicates_are_averaged_after_dye_swaps():
    given = from_source("a", s=[1, 2, np.nan]) + from_source("b", s=[-3, np.nan, -5])
    cohort = as_is(given, SheetRow("s", "a"), SheetRow("s", "b", dye_swap=True))
    assert_array_equal(cohort.log2, [[2, 2, 5]])
    assert cohort.qc.select("arrays", "probes").row(0) == (2, 3)


@pytest.mark.parametrize(
    ("records", "marked", "turned", "note"),
    [
        ([True, False], "a", "", "undone only once"),
        ([True, True], "ab", "", "undone only once"),
        ([True, None], "ab", "b", "undone only once"),
        ([False, True], "a", "", "undone only once"),  # a study that usually has the test in Cy3
        ([True, True], "a", "a", "the sheet turned them around"),
        ([False, False], "a", "a", None),
        ([None, True], "a", "a", None),
    ],
)
def test_a_dye_swap_is_undone_once(records, marked, turned, note):
    both = arrays(PROBES, a=[1, 2, 3], b=[1, 2, 3])
    given = [replace(array, swapped=swapped) for array, swapped in zip(both, records, strict=True)]
    cohort = as_is(given, *(SheetRow(name, dye_swap=name in marked) for name in "ab"))
    assert cohort.log2[:, 0].tolist() == [-1 if name in turned else 1 for name in "ab"]
    assert [note in each for each in cohort.notes] == ([True] if note else [])


def test_a_replicates_offset_makes_no_step_where_the_other_is_missing():
    one, other = np.random.default_rng(1).normal([[0.5], [-0.5]], 0.05, (2, 300))
    other[100:150] = np.nan
    sheet = [SheetRow("s", array="one"), SheetRow("s", array="other")]
    cohort = prepare_cohort(arrays(layout(chr1=300), one=one, other=other), sheet)
    assert_allclose(cohort.log2, 0, atol=0.2)


def test_segmented_replicates_are_averaged_between_their_ends():
    one = segmented("a", [("chr1", 1, 100, 9, 1)])
    other = segmented("b", [("chr1", 1, 50, 4, 0), ("chr1", 51, 100, 5, 2)])
    seg = seg_file(as_is(one + other, SheetRow("s", array="a"), SheetRow("s", array="b")))
    assert seg.select("loc.start", "loc.end", "seg.mean").rows() == [(1, 50, 0.5), (51, 100, 1.5)]


def test_different_arrays_with_one_name_are_an_error_but_copies_are_not():
    first = from_source("a", s=[1, 2, 3])
    assert as_is(first + from_source("b", s=[1, 2, 3])).qc["arrays"].to_list() == [1]
    for sheet in ([], [SheetRow("s")], [SheetRow("s", "a")]):
        with pytest.raises(InputError, match="a and b hold different arrays for one sample, 's'"):
            as_is(first + from_source("b", s=[1, 2, 4]), *sheet)


def test_a_row_without_an_array_is_an_error_that_suggests_a_name():
    with pytest.raises(InputError, match=r"lists 'MCF-7'.*There are: MCF7\."):
        as_is(arrays(PROBES, MCF7=[1, 2, 3], other=[1, 2, 4]), SheetRow("MCF-7"))


def test_rows_of_patients_without_an_array_are_counted():
    given = arrays(PROBES, a=[1, 2, 3], b=[3, 1, 2], c=[2, 1, 3])
    cohort = as_is(given, *map(SheetRow, "abcpqrs"))
    assert cohort.qc["sample"].to_list() == list("abc")
    assert cohort.notes == ("The sample sheet lists 4 without an array: p, q, r and s.",)
    for sheet in (map(SheetRow, "apq"), [SheetRow("a"), SheetRow("b"), SheetRow("p", normal=True)]):
        with pytest.raises(InputError, match="lists 'p', but no array"):
            as_is(given, *sheet)


def test_a_tcga_patient_stands_for_each_of_their_samples():
    names = ["TCGA-AA-0001-01", "TCGA-AA-0001-06", "TCGA-AA-0002-01"]
    given = arrays(PROBES, **dict.fromkeys(names, (1, 2, 3)))
    sheet = [SheetRow(f"TCGA-AA-000{n}", cells={"age": f"6{n}"}) for n in (1, 2, 3)]
    assert as_is(given, *sheet).sheet.rows() == list(zip(names, ["61", "61", "62"], strict=True))


def test_a_source_is_a_study_or_else_a_design():
    def several(file, names, probes=PROBES):
        return arrays(probes, file, **dict.fromkeys(names, range(probes.height)))

    dense = layout(7000, chr1=20)
    given = several("x/data.tsv", "abc") + several("y/data.tsv", "defg") + several("late.tsv", "h")
    for row, name in enumerate("ijk"):  # each file has dropped a probe of its own
        given += several(f"{name}.txt", name, dense.filter(pl.row_index() != row))
    assert as_is(given).qc["source"].to_list() == [
        *["x/data.tsv"] * 3,
        *["y/data.tsv"] * 5,
        *["design 1"] * 3,
    ]
    assert as_is(given[:3]).qc["source"].to_list() == ["cohort"] * 3


def test_the_sheets_offset_and_a_list_of_changes_are_not_centred_again():
    rows = [("chr1", 1, 9000, 90, 0.5), ("chr2", 1, 1000, 10, 0.0)]
    listed = [replace(array, centred=True) for array in segmented("listed", rows)]
    given = listed + segmented("fitted", rows) + segmented("stated", rows)
    cohort = prepare_cohort(given, [SheetRow("stated", offset=0.25)], normalise="mode")
    assert cohort.samples["offset"].to_list() == pytest.approx([0.5, 0, 0.25], abs=1e-3)


def test_one_array_cannot_be_two_samples():
    with pytest.raises(InputError, match="for both 'p' and 'q'"):
        as_is(from_source("a", x=[1, 2, 3]), SheetRow("p", "a"), SheetRow("q", "a"))


def test_an_array_without_a_row_is_kept_and_noted():
    cohort = as_is(arrays(PROBES, a=[1, 2, 3], b=[3, 1, 2]), SheetRow("a"))
    assert cohort.samples["sample"].to_list() == ["a", "b"]
    assert list(cohort.notes) == ["Kept, although the sample sheet does not list them: b."]


def test_samples_left_out_stay_in_the_table_and_leave_no_probes():
    given = arrays(PROBES, a=[1, 2, 3], empty=[np.nan] * 3) + arrays(layout(chr2=1), "b", bad=[1])
    sheet = [SheetRow("bad", exclude="excluded: bubble"), SheetRow("gone", exclude="excluded")]
    cohort = as_is(given, *sheet)
    assert cohort.log2.shape == (1, 3)
    assert cohort.qc.select("sample", "used", "flag").rows() == [
        ("a", True, None),
        ("bad", False, "excluded: bubble"),
        ("empty", False, "every value is missing"),
        ("gone", False, "excluded"),
    ]


def test_an_excluded_replicate_leaves_the_other():
    sheet = [SheetRow("s", exclude="excluded"), SheetRow("s", "a")]
    assert_array_equal(as_is(from_source("a", s=[1, 2, 3]), *sheet).log2, [[1, 2, 3]])


def test_a_cohort_needs_a_sample():
    with pytest.raises(InputError, match=r"No sample is left.*every value is missing"):
        as_is(arrays(PROBES, a=[np.nan] * 3))


def test_sex_as_a_number_settles_nothing():
    cohort = as_is(arrays(PROBES, a=[1, 2, 3]), SheetRow("a", sex="1"))
    assert cohort.qc["stated_sex"][0] is None
    assert "gives sex as 1" in cohort.notes[0]
