from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from linmed.core.errors import InputError
from linmed.prepare.cohort import prepare_cohort
from linmed.read.sheet import SheetRow
from prepare.made_up import arrays, layout, named, read, real

PROBES = layout(**{f"chr{number}": 500 for number in range(1, 7)})


@pytest.fixture
def tumours():
    """Twelve tumours that share two changes and have many changes of their own."""
    rng = np.random.default_rng(1)
    own = np.repeat(rng.choice([-0.5, 0, 0, 0, 0, 0.4], (12, 30)), 100, axis=1)
    return own + np.repeat([0.6, -0.6, 0, 0, 0, 0], 500) + rng.normal(0, 0.1, own.shape)


def flags(given, sheet=()):
    return dict(prepare_cohort(given, sheet).qc.select("sample", "flag").drop_nulls().rows())


def test_noise_missing_share_offset_and_waviness_are_measured():
    rng = np.random.default_rng(1)
    log2 = rng.normal(0.3, 0.2, (2, 3000))
    log2[0, ::10] = np.nan
    log2[1] += np.repeat(rng.normal(0, 0.1, 300), 10)
    qc = prepare_cohort(arrays(PROBES, **named(log2))).qc
    assert qc.select("probes", "missing").rows() == [(2700, pytest.approx(0.1)), (3000, 0)]
    assert qc["noise"].to_list() == pytest.approx([0.2, 0.2], abs=0.015)
    assert qc["offset"].to_list() == pytest.approx([0.3, 0.3], abs=0.02)
    assert qc["waviness"].to_list() == pytest.approx([0, 0.1], abs=0.04)


def test_each_fault_is_flagged_and_no_other_sample(tumours):
    rng = np.random.default_rng(2)
    tumours[0] += rng.normal(0, 0.3, 3000)
    tumours[1, rng.random(3000) < 0.4] = np.nan
    tumours[2] += np.repeat(rng.normal(0, 0.2, 300), 10)
    tumours[3] *= -1
    tumours[4] = tumours[5] + rng.normal(0.2, 0.05, 3000)
    tumours[6] = 0
    found = flags(arrays(PROBES, **named(tumours)))
    expected = [
        *(
            "outlier: noise 0.3",
            "outlier: missing 0.4",
            "outlier: waviness",
            "likely sign reversal",
        ),
        *("likely duplicate of s05", "likely duplicate of s04", "constant"),
    ]
    assert list(found) == [f"s{row:02}" for row in range(7)]
    assert [
        flag[: len(start)] for flag, start in zip(found.values(), expected, strict=True)
    ] == expected


def test_samples_that_share_everything_are_not_duplicates(tumours):
    log2 = tumours[0].round(0) + np.random.default_rng(2).normal(0, 0.1, (10, 3000))
    assert flags(arrays(PROBES, **named(log2))) == {}


def test_a_cohort_that_shares_nothing_has_no_sign_to_reverse():
    rng = np.random.default_rng(1)
    wave = np.repeat(rng.normal(0, 1, 100), 30) * rng.normal(0.005, 0.02, (40, 1))
    assert flags(arrays(PROBES, **named(wave + rng.normal(0, 0.2, wave.shape)))) == {}


@pytest.mark.parametrize("declared", [True, False])
def test_an_undeclared_dye_swap_among_replicates_is_flagged(tumours, declared):
    sheet = [SheetRow("s", array="a"), SheetRow("s", array="b", dye_swap=declared)]
    found = flags(arrays(PROBES, a=tumours[0], b=0.1 * tumours[1] - tumours[0]), sheet)
    assert ("check dye_swap" in found.get("s", "")) != declared


def test_the_neve_lines_that_come_from_one_patient(data):
    found = flags(real(data, "neve"))
    assert list(found) == ["AU565", "SKBR3", "ZR751", "ZR75B"]
    assert found["AU565"].startswith("likely duplicate of SKBR3")


@pytest.mark.parametrize("cohort", ["snijders", "nakao"])
def test_sound_cohorts_have_no_flags(data, cohort):
    assert flags(real(data, cohort)) == {}


def test_reversed_colorectal_tumours_are_found(data):
    given = real(data, "nakao")
    found = [flags(given, [SheetRow(array.name, dye_swap=True)]) for array in given[::4]]
    right = [list(each) == [array.name] for each, array in zip(found, given[::4], strict=True)]
    assert sum(right) >= 8  # a tumour with hardly any change has no sign to tell


@pytest.mark.parametrize("count", [8, 16, 20, 32])
def test_mirrored_groups_stop_the_run_until_the_sheet_states_the_signs(data, count):
    given = real(data, "nakao")
    turned = [replace(a, load=lambda a=a: -a.load()) for a in given[:count]] + given[count:]
    with pytest.raises(InputError, match=r"mirror each other.*dye_swap"):
        prepare_cohort(turned)
    sheet = [SheetRow(array.name, dye_swap=row < count) for row, array in enumerate(given)]
    assert prepare_cohort(turned, sheet).segments.equals(prepare_cohort(given).segments)
    assert (
        prepare_cohort(turned, [replace(row, dye_swap=False) for row in sheet]).qc["flag"].count()
    )


def test_one_chromosome_gained_in_some_and_lost_in_others_is_no_mirror():
    log2 = np.random.default_rng(1).normal(0, 0.1, (20, 3000))
    log2[:, :500] += np.repeat([0.5, -0.5], 10)[:, None]
    assert flags(arrays(PROBES, **named(log2))) == {}


def test_studies_that_differ_on_one_chromosome_are_pooled_without_a_stop_or_a_flag():
    log2 = np.random.default_rng(1).normal(0, 0.1, (50, 3000))
    log2[:20, :1000] += np.repeat([0.5, -0.5], 500)  # as glioblastomas gain 7 and lose 10
    log2[20:28, :500] -= 0.5  # as some leukaemias lose 7
    log2[28:, 2000:2100] += 0.5
    items = list(named(log2).items())
    given = arrays(PROBES, "one", **dict(items[:20])) + arrays(PROBES, "other", **dict(items[20:]))
    assert flags(given) == {}


def test_a_second_hybridisation_is_told_by_its_breakpoints_and_a_copy_by_its_noise():
    rng = np.random.default_rng(1)
    steps = rng.choice([-0.6, 0.6], (12, 3000)) * (rng.random((12, 3000)) < 0.008)
    log2 = (steps.cumsum(axis=1) + 0.6) % 1.8 - 0.6
    log2[1], log2[2:6] = log2[0], 0
    log2 += rng.normal(0, 0.1, log2.shape)
    log2[3] = (log2[2] + 0.1).round(2)
    found = flags(arrays(PROBES, **named(log2)))
    twins = {name: flag for name, flag in found.items() if "duplicate" in flag}
    assert list(twins) == ["s00", "s01", "s02", "s03"]
    assert "of s01" in twins["s00"] and "private breakpoints" in twins["s00"]
    assert "of s03" in twins["s02"] and "noise" in twins["s02"]


def test_liver_tumours_with_one_landscape_are_no_duplicates(data):
    found = flags(read(data / "tcga" / "lihc" / "segments.seg.gz"))
    twins = [name[:12] for name, flag in found.items() if "duplicate" in flag]
    assert twins and all(twins.count(patient) == 2 for patient in twins)


def test_duplicate_glioblastomas_share_a_patient(data):
    twins = prepare_cohort(real(data, "tcga")).qc.filter(pl.col("flag").str.contains("duplicate"))
    same_patient = twins["sample"].str.head(12) == twins["closest"].str.head(12)
    assert same_patient.sum() >= 25 and same_patient.mean() > 0.9
