import json
from pathlib import Path

import polars as pl
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from linmed.cli.templates import config_template
from linmed.core.errors import InputError
from linmed.core.settings import DEFAULTS, SETTINGS
from linmed.core.tables import guard, unguard, write_tsv
from linmed.pipeline.config import check_config, resolve
from linmed.pipeline.inputs import files_of

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=300),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=1),
    max_leaves=3,
)


def test_settings_as_people_type_them_mean_the_same():
    typed = yaml.safe_load("pi: 1, 0.5,0.5\nfdr: 1e-2\ngenome: HG19\nphenotype: er\ngenes:\n")
    clean = {"pi": [0.5, 1.0], "fdr": 0.01, "genome": "hg19", "phenotype": ["er"]}
    assert (
        resolve(typed) == resolve(clean) == DEFAULTS | clean | {"out": str(Path.cwd() / "results")}
    )


@pytest.mark.parametrize("name", SETTINGS)
@given(value=values)
def test_any_value_is_taken_or_refused_by_name(name, value):
    try:
        checked = check_config({name: value}, Path.cwd(), "my.yaml")
    except InputError as error:
        assert f"my.yaml, `{name}`" in str(error)
    else:
        assert check_config(checked, Path.cwd()) == checked


def test_the_template_shows_every_default():
    lines = [line.removeprefix("# ") for line in config_template().splitlines()]
    shown = yaml.safe_load("\n".join(line for line in lines if line.split(":")[0] in SETTINGS))
    assert shown == DEFAULTS | {"samples": "samples.tsv"}


def test_a_folder_gives_its_arrays_but_not_its_clutter_or_results(tmp_path):
    clutter = ["scan.JPG", "~$a.xlsx", ".DS_Store", "sheet.tsv"]
    results = ["deep/.linmed/lock", "deep/qc.tsv", "deep/qc.edited-0123abcd.tsv"]
    for name in ["a.txt", "deep/b.gpr", *clutter, *results]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    record = {"format": "linmed", "format_version": 1, "outputs": {"qc.tsv": ""}}
    (tmp_path / "deep/run.json").write_text(json.dumps(record))
    (tmp_path / "deep/circle").symlink_to(tmp_path)
    found = files_of(tmp_path, skip={tmp_path / "sheet.tsv"})
    assert found == [tmp_path / "a.txt", tmp_path / "deep/b.gpr"]


@given(st.text("'=+-@ \ta1", max_size=5))
def test_text_in_a_table_never_starts_a_formula_and_reads_back(text):
    guarded = pl.select(guard(pl.lit(text))).item()
    assert not guarded.lstrip().startswith(("=", "+", "-", "@"))
    assert pl.select(unguard(pl.lit(guarded))).item() == text


def test_numbers_are_written_with_seven_digits_at_any_size(tmp_path):
    write_tsv(pl.DataFrame({"q": [1 / 3, 1e-100, 2e-300 / 3, -0.0, float("nan")]}), tmp_path / "t")
    written = (tmp_path / "t").read_text().split()
    assert written == ["q", "0.3333333", "1e-100", "6.666667e-301", "0.0", "NA"]


@pytest.mark.parametrize("rows", [0, 100_000, 200_001])
def test_a_table_of_any_length_has_one_header_and_every_row(tmp_path, rows):
    numbers = pl.int_range(rows)
    write_tsv(pl.select(name=pl.format("={}", numbers), half=numbers / 2), tmp_path / "t")
    expected = ["name\thalf", *(f"'={row}\t{row / 2}" for row in range(rows))]
    assert (tmp_path / "t").read_text().splitlines() == expected
