import time

import fastexcel
import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from linmed.core.genome import CHROM
from linmed.report import workbook
from linmed.report.workbook import write_workbook


@pytest.fixture
def path(tmp_path):
    return tmp_path / "results.xlsx"


def rows(path, sheet):
    return list(openpyxl.load_workbook(path)[sheet].values)


def test_names_that_look_like_dates_numbers_or_formulas_stay_text(path):
    names = ["SEPT9", "=1+1", "001", "1E5", "@SUM(A1)", "-", "NA", " a<b&c ", "https://example.org"]
    names += ["<r><t>x</t></r>", "{=1+1}"]
    write_workbook({"qc": pl.DataFrame({"=sample": names})}, path)
    header, *cells = openpyxl.load_workbook(path)["qc"]["A"]
    assert (header.value, header.data_type) == ("=sample", "s")
    assert [cell.value for cell in cells] == names
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}


def test_every_kind_of_column_keeps_its_values_and_its_place(path):
    table = pl.DataFrame(
        {
            "chrom": pl.Series(["chrX", None, "chr2"], dtype=CHROM),
            "start": [248_956_422, None, 1],
            "q": [1.23456789e-300, float("nan"), float("-inf")],
            "nothing": [None, None, None],
            "germline": [True, None, False],
        }
    )
    write_workbook({"empty": table.clear(), "peaks": table}, path)
    assert rows(path, "empty") == [tuple(table.columns)]
    assert rows(path, "peaks")[1:] == [
        ("chrX", 248_956_422, pytest.approx(1.234568e-300, rel=1e-9, abs=0), None, True),
        (None, None, None, None, None),
        ("chr2", 1, "-inf", None, False),
    ]
    assert openpyxl.load_workbook(path, read_only=True)["peaks"].calculate_dimension() == "A1:E4"


@pytest.mark.parametrize("unit", ["EGFR,", "&", "😀a"])
def test_a_cell_past_the_limit_of_excel_is_cut_and_says_so(path, unit):
    write_workbook({"regions": pl.DataFrame({"genes": [unit * 33_000, "a" * 32_767]})}, path)
    (cut,), (whole,) = rows(path, "regions")[1:]
    assert cut.endswith(workbook.CUT_MARK)
    assert len(cut.encode("utf-16-le")) <= 2 * 32_767
    assert whole == "a" * 32_767


def test_rows_past_the_limit_are_left_out(path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 2)
    write_workbook({"genes": pl.DataFrame({"n": [1, 2, 3]})}, path)
    assert rows(path, "genes") == [("n",), (1,), (2,)]


def test_the_bytes_do_not_depend_on_the_clock(path, monkeypatch):
    tables = {"genes": pl.DataFrame({"gene": ["EGFR"]})}
    write_workbook(tables, path)
    first = path.read_bytes()
    monkeypatch.setattr(time, "time", lambda: 2e9)
    write_workbook(tables, path)
    assert path.read_bytes() == first
    assert openpyxl.load_workbook(path).properties.modified.year == 1980


def test_text_that_looks_like_an_escape_of_excel_is_kept(path):
    write_workbook({"qc": pl.DataFrame({"sample": ["a_x000D_b"]})}, path)
    assert fastexcel.read_excel(path).load_sheet(0).to_polars().item() == "a_x000D_b"


@given(st.text(min_size=1))
def test_any_text_gives_a_valid_workbook(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.xlsx"
    write_workbook({"qc": pl.DataFrame({"sample": [text]})}, path)
    assert unescape(rows(path, "qc")[1][0]) == text
