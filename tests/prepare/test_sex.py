from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from linmed.estimate.arms import arm_states
from linmed.prepare.cohort import prepare_cohort
from linmed.prepare.sex import sex_notes
from linmed.read.sheet import SheetRow
from prepare.made_up import arrays, layout, named, read, real

PROBES = layout(500_000, chr1=400, chrX=308, chrY=40)
X, Y = slice(400, 708), slice(708, 748)
XP, XQ = slice(410, 520), slice(520, 700)
FEMALE_ON_MALE, MALE_ON_FEMALE, MATCHED = (0.8, -3), (-0.8, 2), (0, 0)


def samples(*shifts):
    log2 = np.random.default_rng(1).normal(0, 0.1, (len(shifts), PROBES.height))
    for row, (x, y) in enumerate(shifts):
        log2[row, X] += x
        log2[row, Y] += y
    return log2


def prepared(log2, has_y=True, **stated):
    given = named(log2 if has_y else log2[:, : Y.start])
    sheet = [SheetRow(name, **stated) for name in given]
    return prepare_cohort(arrays(PROBES if has_y else PROBES[: Y.start], **given), sheet)


def states(cohort, chrom):
    """Return the state of each sample's longest segment."""
    on = cohort.segments.filter(chrom=chrom).sort("sample", pl.col("end") - pl.col("start"))
    return on.unique("sample", keep="last", maintain_order=True)["state"].to_list()


def levels(cohort, probes):
    return np.nanmedian(cohort.log2[:, probes], axis=1)


@pytest.mark.parametrize("has_y", [True, False])
@pytest.mark.parametrize(
    ("shifts", "sexes"),
    [
        ([FEMALE_ON_MALE] * 6, ["female"] * 6),
        ([MALE_ON_FEMALE] * 6, ["male"] * 6),
        ([FEMALE_ON_MALE, MATCHED] * 3, ["female", "male"] * 3),
        ([MALE_ON_FEMALE, MATCHED] * 3, ["male", "female"] * 3),
        ([MALE_ON_FEMALE, FEMALE_ON_MALE, MATCHED] * 2, ["male", "female", None] * 2),
        ([MATCHED] * 6, [None] * 6),
    ],
)
def test_sex_is_inferred_and_leaves_no_trace(shifts, sexes, has_y):
    cohort = prepared(samples(*shifts), has_y)
    assert cohort.samples["sex"].to_list() == sexes
    assert np.abs(levels(cohort, X)).max() < 0.03
    assert cohort.segments.filter(pl.col("chrom") != "chr1")["mean"].abs().max() < 0.1


@pytest.mark.parametrize("has_y", [True, False])
@pytest.mark.parametrize("shift", [FEMALE_ON_MALE, MALE_ON_FEMALE, MATCHED])
@pytest.mark.parametrize("change", [0.5, -0.8])
@pytest.mark.parametrize(("arm", "other_arm"), [(XP, XQ), (XQ, XP)])
def test_a_changed_arm_of_x_survives(shift, change, arm, other_arm, has_y):
    log2 = samples(*[shift] * 8)
    log2[:4, arm] += change
    # X alone cannot tell a female who lost Xq from a male who gained Xp.
    stated = {"sex": "female", "reference_sex": "male"} if shift[0] > 0 and not has_y else {}
    cohort = prepared(log2, has_y, **stated)
    assert levels(cohort, arm) == pytest.approx([change] * 4 + [0] * 4, abs=0.05)
    assert levels(cohort, other_arm) == pytest.approx([0] * 8, abs=0.05)


@pytest.mark.parametrize(
    ("has_y", "stated"),
    [(False, {"sex": "female"}), (False, {"reference_sex": "male"}), (True, {})],
)
def test_the_loss_of_a_whole_x_survives_where_sex_cannot_explain_it(has_y, stated):
    cohort = prepared(samples(*[(-0.7, 0), MATCHED] * 3), has_y, **stated)
    assert levels(cohort, X) == pytest.approx([-0.7, 0] * 3, abs=0.04)


def test_a_female_tumour_that_lost_an_x_is_told_from_the_other_females():
    log2 = samples(*[FEMALE_ON_MALE] * 4, (0, -3))
    cohort = prepared(log2, sex="female", reference_sex="male")
    assert levels(cohort, X) == pytest.approx([0, 0, 0, 0, -0.8], abs=0.04)


def test_a_faint_change_of_x_survives_in_a_stated_male_among_mismatched_females():
    log2 = samples(*[FEMALE_ON_MALE, MATCHED] * 6, (0.17, 0))
    log2[:, :80] += 0.25
    sheet = [SheetRow(name, sex="male", reference_sex="male") for name in named(log2)]
    sheet[:12:2] = [replace(row, sex="female") for row in sheet[:12:2]]
    assert states(prepare_cohort(arrays(PROBES, **named(log2)), sheet), "chrX") == [0] * 12 + [1]


@pytest.mark.parametrize(("sexes", "state"), [(["female", "male"], 1), ([None, None], None)])
def test_a_gain_of_x_in_an_impure_male_among_mismatched_females_is_never_neutral(sexes, state):
    log2 = samples(*[FEMALE_ON_MALE, MATCHED] * 10)
    log2[:, :80] += 0.5
    log2[:, 80:160] -= 0.7
    log2[:, X] += np.linspace(-0.16, 0.16, 20)[:, None]
    log2[9, :160] *= 0.35
    log2[9, X] += 0.17
    sheet = [SheetRow(name, sex=sex) for name, sex in zip(named(log2), sexes * 10, strict=True)]
    found = states(prepare_cohort(arrays(PROBES, **named(log2)), sheet), "chrX")
    assert found == [0] * 9 + [state] + [0] * 10


def test_the_loss_of_y_survives_in_stated_males():
    cohort = prepared(samples(*[(0, -2), MATCHED] * 3), sex="male")
    assert levels(cohort, Y) == pytest.approx([-2, 0] * 3, abs=0.06)


def test_clear_values_overrule_the_sheet_and_are_flagged():
    cohort = prepared(samples(FEMALE_ON_MALE, MATCHED), sex="male", reference_sex="male")
    assert np.abs(levels(cohort, X)).max() < 0.03
    assert np.isnan(cohort.log2[0, Y]).all()
    flags = cohort.samples["flag"]
    assert flags[0].startswith("sex: male in the sheet, but looks female") and flags[1] is None


def test_probes_that_ignore_the_dose_of_x_do_not_become_a_loss():
    log2 = samples(*[FEMALE_ON_MALE] * 10)
    deaf = [*range(400, 405), 707]  # both pseudoautosomal ends
    log2[:, deaf] -= 0.8
    log2[:6, 600] -= 0.8  # a real deletion of one probe
    log2[:, 620:630] += 0.5  # a real gain in everyone
    cohort = prepared(log2)
    assert np.flatnonzero(np.isnan(cohort.log2[:, : Y.start]).all(axis=0)).tolist() == deaf
    assert cohort.log2[:6, 600].mean() == pytest.approx(-0.8, abs=0.1)
    assert cohort.log2[:, 620:630].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("shift", [FEMALE_ON_MALE, MALE_ON_FEMALE])
@pytest.mark.parametrize("change", [-3, 3])
def test_a_narrow_change_survives_if_no_dose_of_x_can_explain_it(shift, change):
    log2 = samples(*[shift] * 6)
    log2[:, 401:403] += change
    assert prepared(log2).log2[:, 401:403].mean() == pytest.approx(change, abs=0.1)


def test_a_deaf_part_of_the_transposed_region_does_not_become_a_loss():
    log2 = samples(*[FEMALE_ON_MALE] * 10)
    log2[:, 578:581] -= 0.3  # 89.5 to 90.5 Mb
    assert np.isnan(prepared(log2).log2[:, 578:581]).all()


@pytest.mark.parametrize("shift", [FEMALE_ON_MALE, MALE_ON_FEMALE])
def test_two_probes_of_y_show_no_sex_either(shift):
    log2 = samples(*[shift] * 6)
    log2[:, Y.start + 2 :] = np.nan
    assert np.isnan(prepared(log2).log2[:, Y]).all()


def test_females_that_lost_an_x_keep_the_loss_and_show_that_y_is_background():
    cohort = prepared(samples(*[(-0.5, 0.3), (0, 0.25)] * 4))
    assert levels(cohort, X) == pytest.approx([-0.5, 0] * 4, abs=0.04)
    assert np.isnan(cohort.log2[:, Y]).all()


def test_a_weak_y_does_not_turn_females_into_gains_of_x():
    cohort = prepared(samples(*[(0.8, -0.2)] * 8, MATCHED, MATCHED))
    assert levels(cohort, X) == pytest.approx([0] * 10, abs=0.04)


def test_males_on_a_female_reference_do_not_lose_x_with_their_y():
    cohort = prepared(samples(*[MALE_ON_FEMALE] * 2, *[(-0.8, 0)] * 4, MATCHED))
    assert np.abs(levels(cohort, X)).max() < 0.03


def test_the_neve_lines_are_female_and_often_lose_an_x(data):
    cohort = prepare_cohort(real(data, "neve"))
    assert np.isnan(cohort.log2[:, cohort.chromosomes["chrY"]]).all()
    assert np.sum(levels(cohort, cohort.chromosomes["chrX"]) < -0.3) >= 12


def test_the_coriell_lines_that_differ_from_their_reference(data):
    cohort = prepare_cohort(real(data, "snijders"))
    females = cohort.samples.filter(sex="female")["sample"].to_list()
    assert females == ["GM00143", "GM01535", "GM05296", "GM07408", "GM10315"]
    assert np.abs(levels(cohort, cohort.chromosomes["chrX"])).max() < 0.1


def test_sex_is_no_gain_in_log10_either(data):
    given = [replace(a, load=lambda a=a: a.load() * 0.301) for a in real(data, "snijders")]
    found = states(prepare_cohort(given), "chrX")
    assert (found.count(None), found.count(0)) == (5, 10)


def test_compressed_female_arrays_have_not_lost_a_y():
    log2 = samples(*[FEMALE_ON_MALE, MATCHED] * 9)
    log2[:, :80] += 0.5
    log2[:, 80:160] -= 0.7
    log2[::3] *= 0.3
    cohort = prepared(log2)
    assert cohort.samples["sex"].to_list() == ["female", "male"] * 9
    assert states(cohort, "chrX") == [0] * 18 and states(cohort, "chrY") == [0] * 9


def test_the_sheet_settles_every_x_of_the_hicks_tumours(data):
    given = real(data, "hicks")
    sheet = [SheetRow(array.name, sex="female", reference_sex="male") for array in given]
    found = states(prepare_cohort(given, sheet), "chrX")
    assert np.sign(found).tolist() == [-1, 0, 0, 0, 0]  # WZ1 has 0.18, and the others about 0.5


def test_the_hicks_tumours_all_differ_from_their_reference(data):
    cohort = prepare_cohort(real(data, "hicks"))
    assert cohort.samples["sex"].to_list() == ["female"] * 5
    assert np.isnan(cohort.log2[:, cohort.chromosomes["chrX"]]).mean() < 0.05
    assert set(states(cohort, "chrX")) <= {0, None}
    assert np.isnan(cohort.log2[:, cohort.chromosomes["chrY"]]).all()


def test_x_alone_cannot_tell_males_from_a_loss_so_its_state_is_missing():
    cohort = prepared(samples(*[(-0.6, 0), MATCHED] * 10), has_y=False)
    assert states(cohort, "chrX") == [None, 0] * 10
    assert any("Nothing tells sex" in note for note in cohort.notes)


def test_one_shifted_x_is_a_change_only_in_a_tumour_whose_autosomes_move_as_far():
    log2 = samples(*[(-0.6, 0)] * 2, *[MATCHED] * 28)
    log2[1:, :60] -= 0.6
    assert states(prepared(log2, has_y=False), "chrX")[:3] == [None, -1, 0]


def test_y_is_lost_in_males_without_a_sheet_and_left_out_where_nothing_shows_it():
    assert (
        np.sign(states(prepared(samples(*[(0, -1.3), MATCHED] * 5)), "chrY")).tolist()
        == [-1, 0] * 5
    )
    cohort = prepared(samples(*[MATCHED] * 10))
    assert states(cohort, "chrY") == [] and any("Y is left out" in n for n in cohort.notes)


@pytest.mark.parametrize("codes", [{"0": "0", "1": "1"}, {"0": "2", "1": "1"}])
def test_coded_sexes_show_the_faint_mismatch_of_the_colorectal_tumours(data, codes):
    table = pl.read_csv(data / "nakao2004_colorectal/samples.tsv", separator="\t")
    rows = table["sample", "sex"].rows()
    sheet = [SheetRow(name, sex=codes.get(sex)) for name, sex in rows]
    qc = prepare_cohort(real(data, "nakao"), sheet).qc
    females = {name for name, sex in rows if sex == "0"}  # as the study's authors explain
    assert set(qc.filter(sex="female")["sample"]) == females


def test_each_source_has_its_own_reference():
    one = arrays(PROBES, "one", **named(samples(*[FEMALE_ON_MALE, MATCHED] * 3)))
    other = samples(*[(-0.2, 0), (-0.4, 0), (-0.7, 0), *[MATCHED] * 3])
    cohort = prepare_cohort(
        one + arrays(PROBES, "other", **dict(zip("uvwxyz", other, strict=True)))
    )
    assert levels(cohort, X) == pytest.approx([0] * 6 + [-0.2, -0.4, -0.7, 0, 0, 0], abs=0.04)


def test_an_x_on_the_other_baseline_is_no_sign_of_a_male():
    probes = layout(500_000, **{f"chr{number}": 60 for number in [*range(1, 23), "X"]})
    log2 = np.random.default_rng(1).normal(0, 0.1, (10, probes.height))
    log2[:, : 13 * 60] += 0.5
    cohort = prepare_cohort(arrays(probes, **named(log2)))
    assert cohort.samples["sex"].is_null().all()
    assert states(cohort, "chrX") == states(cohort, "chr22")


def test_a_flat_genome_has_no_other_baseline():
    assert prepared(samples(*[MATCHED] * 10)).samples["other_offset"].is_null().all()


def test_glioblastomas_keep_their_arms_with_a_third_in_log10(data):
    given = real(data, "tcga")[:40]
    mixed = [replace(a, load=lambda a=a: a.load() * 0.301) for a in given[::3]]
    mixed += [*given[1::3], *given[2::3]]
    before, after = (
        arm_states(prepare_cohort(each))[:, 4:].fill_null(9) for each in (given, mixed)
    )
    assert (before.to_numpy() == after.to_numpy()).mean() >= 0.97


def test_sarcomas_keep_their_loss_of_xq(data):
    given = read(data / "tcga" / "sarc" / "segments.seg.gz")
    cohort = prepare_cohort(given)
    found = arm_states(cohort).filter(arm="Xq").select(cohort.samples["sample"].to_list()).row(0)
    xq = cohort.arms.filter(arm="Xq").row(0, named=True)
    as_given = prepare_cohort(given, normalise="none").log2[:, xq["first"] : xq["stop"]]
    assert None not in found
    lost = np.nanmedian(as_given, axis=1) < -0.15
    assert np.mean(np.less(found, 0)) == pytest.approx(lost.mean(), abs=0.05)


def test_glioblastomas_show_their_sex_and_no_change_of_x(data):
    cohort = prepare_cohort(real(data, "tcga"))
    assert 95 <= (cohort.samples["sex"] == "female").sum() <= 110
    found = states(cohort, "chrX")
    assert found.count(0) > 220 and found.count(0) + found.count(None) > 265


def test_sex_is_no_change_in_a_list_of_the_glioblastomas_changes(data, tmp_path):
    whole = pl.read_csv(data / "tcga_gbm" / "segments.seg.gz", separator="\t", infer_schema=False)
    listed = whole.filter(pl.nth(-1).cast(float).abs() > 0.2)
    listed.write_csv(tmp_path / "changes.seg", separator="\t")
    cohort = prepare_cohort(read(tmp_path / "changes.seg"))
    sexes = prepare_cohort(real(data, "tcga")).samples["sex"]
    assert (cohort.samples["sex"] != sexes).mean() < 0.05  # a faint X is not listed at all
    found = states(cohort, "chrX")
    assert found.count(0) + found.count(None) > 0.9 * len(found)
    with_y = cohort.segments.filter(chrom="chrY")["sample"].unique()
    assert (sexes[with_y] == "female").sum() < 0.15 * (sexes == "female").sum()


def test_one_sample_of_unknown_sex_does_not_leave_out_the_others_y():
    stated = pl.DataFrame({"sample": ["a", "b"], "stated_sex": ["male", None]})
    sexes = pl.DataFrame(
        {"y": [0.0, -0.5], "sex": ["male", None], "y_removed": [0, np.nan]}, strict=False
    )
    sexes = sexes.with_columns(direction=0, x_unknown=False)
    assert not list(sex_notes(stated, sexes, True))
