import numpy as np
import polars as pl
import pytest

from linmed.prepare.cohort import prepare_cohort
from linmed.read.sheet import SheetRow
from prepare.made_up import arrays, layout, named, real

PROBES = layout(**{f"chr{number}": 500 for number in range(1, 7)})


@pytest.fixture
def tumours():
    """Twelve tumours that share one gain and have many changes of their own."""
    rng = np.random.default_rng(1)
    own = np.repeat(rng.choice([-0.5, 0, 0, 0, 0, 0.4], (12, 30)), 100, axis=1)
    return own + 0.6 * (np.arange(3000) < 500) + rng.normal(0, 0.1, own.shape)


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


def test_two_neve_lines_come_from_one_patient(data):
    found = flags(real(data, "neve"))
    assert list(found) == ["AU565", "SKBR3"]
    assert found["AU565"].startswith("likely duplicate of SKBR3")


@pytest.mark.parametrize("cohort", ["snijders", "nakao"])
def test_sound_cohorts_have_no_flags(data, cohort):
    assert flags(real(data, cohort)) == {}


def test_reversed_colorectal_tumours_are_found(data):
    given = real(data, "nakao")
    found = [flags(given, [SheetRow(array.name, dye_swap=True)]) for array in given[::4]]
    right = [list(each) == [array.name] for each, array in zip(found, given[::4], strict=True)]
    assert sum(right) >= 8  # a tumour with hardly any change has no sign to tell


def test_duplicate_glioblastomas_share_a_patient(data):
    twins = prepare_cohort(real(data, "tcga")).qc.filter(pl.col("flag").str.contains("duplicate"))
    same_patient = twins["sample"].str.head(12) == twins["closest"].str.head(12)
    assert same_patient.sum() >= 25 and same_patient.mean() > 0.9
