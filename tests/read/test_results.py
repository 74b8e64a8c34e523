"""`load_results`, and the snippets of docs/exports.md run as they stand."""

import re
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

from linmed import InputError, load_results
from linmed.core.tables import write_tsv

DOC = Path(__file__).parents[2] / "docs" / "exports.md"
GENES = ["NA", "001", "=1+1", "'-quoted", 'a "b"', "SEPT9"]


def snippet(language):
    return re.search(f"```{language}\n(.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "results").mkdir()
    (folder / "roc").mkdir()
    starts = [101, 201, 301, 401, 501, 601]
    place = {"chrom": ["chr2"] * 5 + ["chr10"], "start": starts, "end": [s + 99 for s in starts]}
    peak = {"chrom": ["chr2"], "start": [200], "end": [301], "genes": [None], "samples": ["007"]}
    tables = {
        "genes.tsv": {"gene": GENES, **place, "pi": [0.1, None, -0.5, 1, 1, 1], "=1+1": [1] * 6},
        "peaks.tsv": peak | {"germline": [False], "focal_samples": ["007"]},
        "regions.tsv": pl.DataFrame(peak).clear().to_dict(),
        "qc.tsv": {"sample": ["001", "002"], "used": [True, None]},
        "roc/summary.tsv": {"auc": [0.9]},
        "segments.seg": {"ID": ["NA"], "chrom": ["chrX"], "a": [1], "b": [9], "c": [3], "d": [0.5]},
    }
    for name, columns in tables.items():
        write_tsv(pl.DataFrame(columns, strict=False), folder / name)
    (folder / "run.json").write_text('{"seed": 1}')
    return folder


def test_tables_come_back_as_they_were_written(folder):
    results = load_results(str(folder))
    assert list(results) == ["genes", "peaks", "qc", "regions", "roc/summary", "segments"]
    assert results.run == {"seed": 1}
    genes = results["genes"]
    assert genes["gene"].to_list() == GENES
    assert genes.columns[-1] == "=1+1"
    assert genes["pi"].fillna(9).to_list() == [0.1, 9, -0.5, 1, 1, 1]
    assert genes["chrom"].max() == "chr10"
    assert results["qc"]["sample"].to_list() == ["001", "002"]
    assert results["peaks"][["samples", "focal_samples"]].to_numpy().tolist() == [["007"] * 2]
    assert results["peaks"]["genes"].isna().all()
    assert results["segments"].to_dict("records") == [
        {"sample": "NA", "chrom": "chrX", "start": 1, "end": 9, "probes": 3, "mean": 0.5}
    ]


def test_ranges_are_zero_based_and_may_be_empty(folder):
    results = load_results(folder)
    peaks = results.ranges("peaks")
    assert (list(peaks.Start), list(peaks.End), list(peaks.samples)) == ([199], [301], ["007"])
    assert len(results.ranges("regions")) == 0


def test_mistakes_are_named(folder):
    with pytest.raises(KeyError, match="only genes, peaks"):
        load_results(folder)["peak"]
    with pytest.raises(InputError, match="no positions"):
        load_results(folder).ranges("qc")
    (folder / "run.json").unlink()
    with pytest.raises(InputError, match=r"no run\.json"):
        load_results(folder)


def test_the_python_snippet(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    exec(snippet("python"), names := {})
    assert list(names["in_peaks"].gene) == GENES[:3]


def test_the_r_snippet(folder):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    script = folder.with_name("load.R")
    script.write_text(
        'if (!requireNamespace("GenomicRanges")) quit(status = 77)\n'
        + snippet("r")
        + "stopifnot(!anyNA(genes$gene), is.na(peaks$genes), is.numeric(genes$pi))\n"
        + "writeLines(c(genes$gene, as.character(in_peaks), peaks$samples, names(mcols(genes))[3],"
        + 'length(read_linmed("results", "regions"))))\n'
    )
    done = subprocess.run(["Rscript", script], cwd=folder.parent, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("needs GenomicRanges")
    in_peaks = ["chr2:101-200", "chr2:201-300", "chr2:301-400"]
    assert done.stdout.splitlines() == [*GENES, *in_peaks, "007", "=1+1", "0"], done.stderr
