"""What a file leaves out, and the numbers that stand for nothing."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linmed.core.errors import InputError
from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.read.arrays import ArrayFile
from linmed.read.options import ReadOptions
from linmed.read.profiles.gaps import with_neutral_gaps
from reading import read, save, table, tabs

HEADER = "sample|chrom|start|end|markers|log2"
SHARED = [f"T{n}|8|47000001|146000000|990|0.5" for n in range(6)]
PRIVATE = [f"T{n}|{n + 1}|10000001|90000000|200|-0.5" for n in range(6)]


def load(path, **options):
    return ArrayFile(path).load(ReadOptions(**options))[0]


def at(segments, chrom, base):
    return segments.filter(pl.col("start") <= base, pl.col("end") >= base, chrom=chrom)[
        "log2"
    ].to_list()


def test_a_list_of_changes_is_neutral_elsewhere(tmp_path):
    found = load(path := save(tmp_path, tabs(HEADER, *SHARED, *PRIVATE)))
    assert found.centred
    assert at(found.table, "chr8", 10**8) == [0.5] * 6
    assert at(found.table, "chr2", 5 * 10**7) == [0, -0.5, 0, 0, 0, 0]
    assert at(found.table, "chr22", 3 * 10**7) == [0] * 6
    told = load(path, unlisted="missing")
    assert (told.centred, told.table.height) == (False, 12)


ARMS = [f"T{n}|{chrom}|1|90000000|200|-0.5" for n in range(6) for chrom in (3, 7, 10)]


@pytest.mark.parametrize("rare", [1, 3, 5])
def test_changes_that_most_samples_share_are_still_a_list(tmp_path, rare):
    small = (f"T{n}|17|1|8000000|20|-0.6" for n in range(rare))
    assert load(save(tmp_path, tabs(HEADER, *SHARED, *ARMS, *small))).centred


def test_segments_that_abut_in_the_same_places_are_a_part_of_a_genome(tmp_path):
    short_arms = (f"T{n}|8|1|47000000|400|-0.5" for n in range(6))
    assert not load(save(tmp_path, tabs(HEADER, *SHARED, *short_arms))).centred


@pytest.mark.parametrize(
    "lines",
    [SHARED, SHARED + ARMS, [SHARED[0], PRIVATE[0]], [SHARED[0], "T0|8|1|9000000|9|-0.5"]],
    ids=["alike", "alike in four places", "one sample", "one chromosome"],
)
def test_changes_that_a_panel_could_also_give_need_the_option_or_a_column_of_calls(tmp_path, lines):
    path = save(tmp_path, tabs(HEADER, *lines))
    with pytest.raises(InputError, match=r"array\.txt.*--unlisted neutral.*--unlisted missing"):
        load(path)
    assert load(path, unlisted="neutral").centred
    called = (f"{line}|{'CN Gain' if '-' not in line else 'DEL'}" for line in lines)
    assert load(save(tmp_path, tabs(f"{HEADER}|event", *called))).centred


@pytest.fixture
def glioblastomas(data):
    segments = pl.read_csv(
        data / "tcga_gbm/segments.seg.gz", separator="\t", infer_schema_length=None
    )
    segments.columns = HEADER.split("|")
    return segments.filter(pl.col("sample").rank("dense") <= 40)


@pytest.mark.parametrize(
    ("kept", "offset", "only_changes"),
    [
        (pl.col("log2").abs() > 0.2, 0, True),
        (pl.col("log2") < -0.3, 0, True),
        (True, 0, False),
        (True, 0.4, False),
        (pl.col("chrom").cast(pl.String).is_in(["7", "10", "chr7", "chr10"]), 0, False),
        (pl.col("chrom").cast(pl.String).is_in(["7", "chr7"]), 0.4, False),
    ],
)
def test_real_changes_are_told_from_parts_of_a_genome(
    glioblastomas, tmp_path, kept, offset, only_changes
):
    glioblastomas.filter(kept).with_columns(pl.col("log2") + offset).write_csv(tmp_path / "a.csv")
    assert load(tmp_path / "a.csv", scale="log2").centred == only_changes


@given(
    st.sets(
        st.tuples(st.sampled_from("ab"), st.sampled_from(["chr1", "chrY"]), st.integers(0, 9)),
        min_size=1,
    )
)
def test_filled_samples_tile_the_same_genome(changes):
    rows = [
        (name, chrom, n * 10**7 + 1, (n + 1) * 10**7, 5, 1.0) for name, chrom, n in sorted(changes)
    ]
    listed = pl.DataFrame(rows, HEADER.split("|"), orient="row").cast({"chrom": CHROM})
    filled = with_neutral_gaps(listed)
    assert filled.filter(pl.col("log2") != 0).equals(listed)
    assert with_neutral_gaps(filled).equals(filled)
    follows = (pl.col("start") == pl.col("end").shift(fill_value=0) + 1).all()
    tiles = filled.group_by("sample", "chrom").agg(follows, pl.col("end").max())
    assert tiles["start"].all() and tiles.n_unique(["chrom", "end"]) == len(CHROMOSOMES)


RNG = np.random.default_rng(5)
NOISY = (RNG.normal(0, 0.15, 2000) + np.repeat([0, 0.5, 0, -0.6, 0], 400)).round(3) + 0.0001
HOLES = RNG.random(2000) < 0.5


def matrix(folder, values):
    places = {"chrom": 1 + np.arange(2000) // 200, "start": 10**6 + 10**4 * np.arange(2000)}
    pl.DataFrame(places | {"T1": values, "T2": values[::-1]}).write_csv(folder / "m.csv")
    return folder / "m.csv"


@pytest.mark.parametrize(
    ("code", "scale"),
    [
        *((code, None) for code in (-999, -99, 999, -9.99, -1022, 1000, 0)),
        (-1, "ratio"),
        (0, "ratio"),
    ],
)
def test_a_code_is_missing(tmp_path, code, scale):
    values = np.where(HOLES, code, 2**NOISY if scale else NOISY)
    (profiles,) = read(matrix(tmp_path, values), scale=scale)
    np.testing.assert_allclose(
        profiles.log2.collect()["T1"], np.where(HOLES, np.nan, NOISY), atol=1e-5
    )
    assert profiles.samples == ["T1", "T2"] and f"such as {code} " in profiles.notes[0]


@pytest.mark.parametrize(
    "values",
    [
        NOISY.round(1),
        np.where(np.abs(NOISY) < 0.3, 0, NOISY),
        NOISY[::50].repeat(50) * ~HOLES[::50].repeat(50),
        np.where(HOLES, -8, NOISY),
    ],
    ids=["rounded", "zeroed near 0", "segment means", "floored"],
)
def test_real_zeros_and_floors_stay(tmp_path, values):
    (profiles,) = read(matrix(tmp_path, values), scale="log2")
    np.testing.assert_allclose(table(profiles)["T1"], values, atol=1e-6)


def test_a_code_does_not_hide_that_ratios_are_linear(tmp_path):
    with pytest.raises(InputError, match="--scale ratio"):
        read(matrix(tmp_path, np.where(HOLES, -1, 2**NOISY)))


def test_a_code_among_segments_is_missing(tmp_path):
    path = save(tmp_path, tabs(HEADER, "a|1|1|900|5|-1022", "a|1|901|9000|50|0", "a|2|1|90|5|-20"))
    assert load(path).table["log2"].fill_nan(None).to_list() == [None, 0, -20]


def test_allele_fractions_are_no_ratios(tmp_path):
    lines = (f"a|{chrom}|1|90000000|50|{0.5 - chrom / 100}" for chrom in range(1, 23))
    with pytest.raises(InputError, match="allele fractions"):
        load(save(tmp_path, tabs(HEADER, *lines)))
