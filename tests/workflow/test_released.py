"""A study as commit 1f5fd52 left it, less its page, figures and most of its working files."""

import tarfile
from pathlib import Path

import pytest

from linmed import load_results
from running import linmed, read, tables


@pytest.fixture
def study(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("released.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_its_tables_load_whole_and_a_sample_can_be_drawn(study):
    results = load_results("out")
    assert len(results) == sum(name.endswith((".tsv", ".seg")) for name in results.run["outputs"])
    for name in set(results) - {"segments"}:
        written = read(study / f"out/{name}.tsv")
        assert results[name].shape == written.shape
        for column in set(written.select_dtypes("number").dropna(axis=1)) - {"arm"}:
            assert results[name][column].to_list() == pytest.approx(written[column].to_list())
    linmed("plot", "out", "--sample", "s0", "--out", "s0.png")


def test_it_repeats_from_its_record_and_reruns_in_place(study):
    regions = read(study / "out/regions.tsv")[["chrom", "start", "end", "call"]]
    linmed("run", "--config", "out/run.json", "--out", "again")
    assert read(study / "again/regions.tsv")[regions.columns].equals(regions)
    linmed("run", "arrays", "--out", "out", "--normalise", "mode")
    assert tables(study / "out") == tables(study / "again")
    assert not list(study.glob("out/**/*.edited-*"))
    assert not list(study.glob("out/.linmed/results/steps/*-*"))
