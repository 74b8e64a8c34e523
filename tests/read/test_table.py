import bz2
import gzip
import lzma
import zipfile

import openpyxl
import polars as pl
import pytest

from linmed.core.errors import InputError
from linmed.read.arrays import read_arrays
from linmed.read.profiles import probes
from linmed.read.tables.cells import as_numbers, numbers
from linmed.read.tables.source import LIMITS, Source
from linmed.read.tables.table import read_table
from reading import MATRIX, read, rows, save, table, tabs

EXPECTED = [
    ("p1", "chr1", 1000, 1059, 0.5, -0.25),
    ("p2", "chr2", 2000, 2059, None, 0.125),
    ("p3", "chrX", 3000, 3059, -1.5, 0.75),
]
CELLS = [line.split("\t") for line in MATRIX.splitlines()]


def joined(cells, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in cells)


QUOTED = [[f'"{cell}"' for cell in row] for row in CELLS]
SAVED_AS = {
    "gzip": gzip.compress(MATRIX.encode()),
    "two gzip members": gzip.compress(MATRIX[:40].encode()) + gzip.compress(MATRIX[40:].encode()),
    "bzip2": bz2.compress(MATRIX.encode(), 5),
    "xz": lzma.compress(MATRIX.encode()),
    "byte-order mark": "\ufeff" + MATRIX,
    "CR LF": MATRIX.replace("\n", "\r\n"),
    "CR CR LF": MATRIX.replace("\n", "\r\r\n"),
    "CR": MATRIX.replace("\n", "\r"),
    "no last line end": MATRIX.rstrip(),
    "commas": joined(CELLS, ","),
    "commas, spaces and quotes": joined(QUOTED, ", "),
    "decimal commas": joined(CELLS, ";").replace(".", ","),
    "quoted decimal commas": joined(QUOTED, ",").replace(".", ","),
    "aligned with spaces": joined([[cell.rjust(8) for cell in row] for row in CELLS], ""),
    "padded cells": joined(CELLS, " \t "),
    "titles": "Study 7, batch 2\n\n# exported today\nWhere\t\t\t\tValues\t\n" + MATRIX,
    "header as a comment": "#" + MATRIX,
    "empty rows and comments": MATRIX.replace("p2", "\n  \n\t\t\t\t\t\n# batch 2\np2") + "\n\n",
    "trailing separators": MATRIX.replace("\n", "\t\n"),
    "R's row names": joined([QUOTED[0], *([f'"{n}"', *QUOTED[n]] for n in (1, 2, 3))], " "),
    "probes as R's row names": MATRIX.removeprefix("probe\t"),
    "pandas' index": joined([[str(n or ""), *row] for n, row in enumerate(CELLS)], ","),
    "columns in another order": joined([[row[n] for n in (4, 3, 2, 5, 1, 0)] for row in CELLS]),
    "other names": MATRIX.replace("probe\tchrom\tstart\tend", "Probe ID\tCHR\tStart (bp)\tStop"),
    "numbered chromosomes": MATRIX.replace("chrX", "23").replace("chr1", "1.0"),
    "typographic minus": MATRIX.replace("-", "−"),
    "spreadsheet error": MATRIX.replace("NA", "#DIV/0!"),
    "infinity": MATRIX.replace("NA", "-Inf"),
    "grouped digits": MATRIX.replace("000\t", ",000\t").replace("059", "\u00a0059"),
    "totals": MATRIX + "Total\t\t6000\t6177\t-1\t0.625\n",
    "notes": joined([[*row, "Remarks" if row is CELLS[0] else '5" slide'] for row in CELLS]),
    "reverse strand": MATRIX.replace("2000\t2059", "2059\t2000"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    path = save(tmp_path, SAVED_AS[form])
    assert rows(path) == EXPECTED
    assert read(path)[0].samples == ["a", "b"]


def test_a_workbook_is_read_past_its_notes_and_margins(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "Exported today"])
    sheet = book.create_sheet("Ratios")
    for row in [[], ["Study 7"], CELLS[0], *EXPECTED]:
        sheet.append([None, *row])
    book.save(tmp_path / "study.xlsx")
    assert rows(tmp_path / "study.xlsx") == EXPECTED

    book.copy_worksheet(sheet)
    book.save(tmp_path / "study.xlsx")
    with pytest.raises(InputError, match="'Ratios' and 'Ratios Copy'"):
        read(tmp_path / "study.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (MATRIX.splitlines()[0], "no usable probes"),
        (MATRIX.replace("0.125", "about 3"), "line 3, column 'b': 'about 3' is not a number"),
        ("Title\n\n" + MATRIX.replace("2000", "2k"), "line 5, column 'start': '2k'"),
        (MATRIX[:-10], "line 4: the table has 6 columns, but this line has 5"),
        (MATRIX.replace("0.125", "0\t125"), "line 3: the table has 6 columns, but this line has 7"),
        (MATRIX.replace("p2", '"p2'), "line 3: a quote is not closed"),
        (MATRIX.replace("\tb", "\ta"), "several columns are called 'a'"),
        (MATRIX.replace("\tb", "\t"), "column 6 holds values but has no heading"),
        (MATRIX.split("\n", 1)[1], "no header"),
        (gzip.compress(MATRIX.encode(), mtime=0)[:-12], "cut short or damaged"),
        (MATRIX.encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        ("<html>\n<body>Sign in</body>\n</html>\n", "no format that linmed knows"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=f"array.txt.*{message}"):
        rows(save(tmp_path, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv cannot be read"):
        read(tmp_path / "absent.tsv")


@pytest.mark.parametrize(
    ("cells", "whole", "expected"),
    [
        (["1,234", "0,5"], False, [1.234, 0.5]),
        (["1,234", "567"], False, [1.234, 567]),
        (["1,234", "567"], True, [1234, 567]),
        (["1.234", "567"], True, [1234, 567]),
        (["1.234", "567.5"], True, [1.234, 567.5]),
        (["1,234.5", "2,000"], False, [1234.5, 2000]),
        (["1.234.567", "2.000"], False, [1234567, 2000]),
        (["1 234,5", "１２", "-.623", "1e+05"], False, [1234.5, 12, -0.623, 100000]),
    ],
)
def test_a_column_shows_what_its_commas_and_points_mean(cells, whole, expected):
    assert as_numbers(pl.Series(cells), whole).to_list() == expected


def test_small_tables_keep_their_text_and_may_have_short_rows(tmp_path):
    text = 'Cohort 2\nsample,sex,note\n007,F,"two\nlines"\n#8,NA,\nZoe\u0308\n'
    assert read_table(save(tmp_path, text), known=["sample"]).rows() == [
        ("007", "F", "two\nlines"),
        ("#8", None, None),
        ("Zoë", None, None),
    ]


def test_a_single_column_is_not_split_at_spaces(tmp_path):
    sheet = read_table(save(tmp_path, "Sample name\nTumour 1\nTumour 2\n"))
    assert sheet.to_dict(as_series=False) == {"Sample name": ["Tumour 1", "Tumour 2"]}


def test_numbers_name_the_line_of_a_small_table(tmp_path):
    path = save(tmp_path, "# scores\nscore;label\n1,5;a\n\nhigh;b\n")
    with pytest.raises(InputError, match="line 5, column 'score': 'high'"):
        numbers(read_table(path, lines=True), "score", path)


def long_matrix(count):
    lines = (
        f"p{n}|chr{1 + n % 22}|{n * 100}|{n * 100}|{n % 7 / 8}|-{n % 5 / 4}" for n in range(count)
    )
    return tabs("probe|chrom|start|end|a|b", *lines)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_blocks_never_split_or_add_a_line(tmp_path, line_end, pack):
    text = long_matrix(60)
    source = Source(save(tmp_path, pack(text.replace("\n", line_end).encode())))
    for size in range(20, 60):
        blocks = list(source.blocks(skip_lines=3, size=size))
        assert b"".join(blocks).decode().splitlines() == text.splitlines()[3:]


def test_a_large_table_waits_on_disk_and_keeps_its_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "_HELD_BYTES", 10_000)
    text = long_matrix(30_000).replace("\np9000\t", "\n\n# half\np9000\t")
    text = text.replace("\np20000\tchr3\t", "\np20000\tchrM\t")
    (profiles,) = read_arrays(save(tmp_path, text), scratch=tmp_path)
    kept = [n for n in range(30_000) if n != 20_000]
    assert list(tmp_path.glob("*.arrow"))
    assert table(profiles).select("probe", "a").rows() == [(f"p{n}", n % 7 / 8) for n in kept]
    with pytest.raises(InputError, match="line 30004, column 'a'"):
        read(save(tmp_path, text + "p\tchr1\t1\t1\tx\t0\n"))


@pytest.mark.parametrize(
    ("what", "most"),
    [("rows", 50), ("samples", 1), ("columns", 5), ("bytes when unpacked", 1000)],
)
def test_each_limit_refuses(tmp_path, monkeypatch, what, most):
    monkeypatch.setitem(LIMITS, what, most)
    with pytest.raises(InputError, match=f"more than {most:,} {what}"):
        read(save(tmp_path, gzip.compress(long_matrix(100).encode())))


def test_an_endless_line_is_refused_without_unpacking_it(tmp_path):
    gigabytes = gzip.compress(b"x" * 10_000_000) * 500
    with pytest.raises(InputError, match="bytes in one line"):
        read(save(tmp_path, gzip.compress(MATRIX.encode()) + gigabytes))


def test_a_sheet_with_a_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="cells in a sheet"):
        read(tmp_path / "far.xlsx")


def test_a_workbook_is_measured_before_it_is_opened(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes in a workbook when unpacked", 1000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2000)
    with pytest.raises(InputError, match="bytes in a workbook"):
        read(tmp_path / "big.xlsx")
