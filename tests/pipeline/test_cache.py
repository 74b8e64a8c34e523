"""The `read` and `prepare` steps, and what they keep from run to run."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from linmed.core.checksum import sha256
from linmed.core.settings import DEFAULTS
from linmed.pipeline import array_files
from linmed.pipeline.cache import WorkCache
from linmed.pipeline.job import Job
from linmed.read.arrays import ArrayFile
from linmed.steps import prepare, read
from prepare.made_up import layout

PROBES = layout(chr1=200, chr2=100, chrX=50)
RUNS = count()


def write(folder, name, seed):
    log2 = np.random.default_rng(seed).normal(0.2, 0.1, PROBES.height).round(3)
    PROBES.with_columns(pl.Series(name, log2)).write_csv(folder / f"{name}.tsv", separator="\t")


def run(folder, store, batches=1):
    """Return the content of each file that `prepare` makes."""
    checksums = {str(path): sha256(path) for path in sorted(folder.glob("*.tsv"))}
    settings = DEFAULTS | {"files": [[Path(path).name, path] for path in checksums]}
    steps = store / str(next(RUNS))
    job = partial(Job, steps, threads=2, checksums=checksums)
    for number in range(1, batches + 1):
        batch = {"batch": f"{number}-of-{batches}"}
        read.run(job(settings | batch, cache=WorkCache(store / "kept")))
    prepare.run(job(settings, cache=WorkCache(store / "kept")))
    made = [steps / "cohort/log2.npy", steps / "qc.arrow", steps / "cohort/segments.arrow"]
    return {path.name: path.read_bytes() for path in made}


@pytest.fixture
def work(monkeypatch):
    """The names of the costly functions, as they are called."""
    calls = []

    def watch(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: calls.append(name) or function(*args))

    watch(ArrayFile, "load")
    watch(array_files, "segment")
    monkeypatch.setattr(array_files, "KEPT_FROM", 1)
    return calls


def test_a_change_redoes_only_that_samples_work(tmp_path, work):
    def rerun():
        work.clear()
        results, done = run(tmp_path, tmp_path / "store"), list(work)
        assert results == run(tmp_path, tmp_path / f"fresh{next(RUNS)}")
        return done

    for seed, name in enumerate("bcd"):
        write(tmp_path, name, seed)
    assert len(rerun()) == 6
    write(tmp_path, "a", seed=7)
    assert rerun() == ["load", "segment"]
    write(tmp_path, "c", seed=8)
    assert rerun() == ["load", "segment"]
    (tmp_path / "a.tsv").unlink()
    write(tmp_path, "renamed", seed=7)
    assert rerun() == ["load"]
    (tmp_path / "b.tsv").unlink()
    assert rerun() == []


def test_a_design_is_kept_once_and_made_again_if_lost(tmp_path):
    for seed, name in enumerate("ab"):
        write(tmp_path, name, seed)
    before = run(tmp_path, tmp_path / "store")
    (design,) = tmp_path.glob("store/kept/*/loci.arrow")
    shutil.rmtree(design.parent)
    assert run(tmp_path, tmp_path / "store") == before


def test_batches_parse_and_segment_all_that_the_cohort_needs(tmp_path, work, monkeypatch):
    for seed, name in enumerate("abcde"):
        write(tmp_path, name, seed)
    whole, joined = run(tmp_path, tmp_path / "one"), prepare.run
    work.clear()
    monkeypatch.setattr(prepare, "run", lambda job: work.append("join") or joined(job))
    assert run(tmp_path, tmp_path / "several", batches=3) == whole
    assert sorted(work[:-1]) == ["load"] * 5 + ["segment"] * 5 and work[-1] == "join"


def test_damaged_values_are_parsed_again(tmp_path):
    for seed, name in enumerate("ab"):
        write(tmp_path, name, seed)
    before = run(tmp_path, tmp_path / "store")
    for values in tmp_path.glob("store/kept/*/log2.f32"):
        values.write_bytes(bytes(values.stat().st_size))
    assert run(tmp_path, tmp_path / "store") == before
