import gzip

import pytest

from linmed.core.errors import InputError
from linmed.pipeline import convert as module
from linmed.pipeline.config import resolve
from linmed.pipeline.load import loading

HEADER = "probe\tchrom\tstart\tend"
ONE = f"{HEADER}\tB\np2\tchrX\t5000000\t5000060\t0.75\n=p1\tchr2\t1000000\t1000060\t-0.1234\n"
OTHER = f"{HEADER}\tA\tempty\np2\tchrX\t5000000\t5000060\t-0.5\tNA\n"
JOINED = (
    f"{HEADER}\tA\tB\tempty\n"
    "'=p1\tchr2\t1000000\t1000060\tNA\t-0.1234\tNA\n"
    "p2\tchrX\t5000000\t5000060\t-0.5\t0.75\tNA\n"
)


def convert(paths, out):
    with loading(resolve({"inputs": paths})) as loader:
        module.convert(loader, out)


@pytest.fixture
def files(tmp_path):
    (tmp_path / "one.tsv").write_text(ONE)
    (tmp_path / "other.tsv").write_text(OTHER)
    return [tmp_path / "one.tsv", tmp_path / "other.tsv"]


def test_files_join_into_a_matrix_that_reads_back_unchanged(files, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "BATCH_VALUES", 1)
    convert(files, tmp_path / "new" / "matrix.tsv")
    assert (tmp_path / "new" / "matrix.tsv").read_text() == JOINED
    convert([tmp_path / "new" / "matrix.tsv"], tmp_path / "again.csv.gz")
    assert gzip.decompress((tmp_path / "again.csv.gz").read_bytes()).decode() == JOINED.replace(
        "\t", ","
    )


def test_one_sample_is_a_matrix_too(files, tmp_path):
    convert(files[:1], tmp_path / "matrix.tsv")
    assert (tmp_path / "matrix.tsv").read_text().splitlines()[2] == ONE.splitlines()[1]


def test_an_input_is_never_replaced_even_through_a_link(files, tmp_path):
    (tmp_path / "link").symlink_to(files[0])
    for out in (files[0], tmp_path / "link"):
        with pytest.raises(InputError, match="is an input"):
            convert(files, out)
    assert files[0].read_text() == ONE


def test_a_failure_leaves_the_earlier_matrix_and_nothing_else(files, tmp_path):
    (out := tmp_path / "matrix.tsv").write_text("earlier")
    files[1].write_text(OTHER + "p3\tchr1")
    with pytest.raises(InputError):
        convert(files, out)
    assert out.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [out, *files]


def test_the_name_of_a_folder_is_no_pattern(files, tmp_path):
    (seg := tmp_path / "c.seg").write_text(
        "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\nC\t2\t1\t9000000\t50\t0.05\n"
    )
    convert([files[0], seg], out := tmp_path / "study [1]" / "matrix.tsv")
    assert out.read_text().splitlines()[1] == "'=p1\tchr2\t1000000\t1000060\t-0.1234\t0.05"
