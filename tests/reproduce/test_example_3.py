import numpy as np
import pytest

from linmed.reproduce.example_3 import (
    COPIES,
    STRETCHES,
    cbs_means,
    found,
    short_changes,
)
from linmed.reproduce.published import beside_example_3
from linmed.reproduce.simulation import Simulation


@pytest.fixture(scope="module")
def example():
    return short_changes(Simulation(cap=12))


@pytest.fixture
def dnacopy(example):
    if example.without_cbs:
        pytest.skip(example.without_cbs)


def test_one_long_loss_does_not_find_the_short_one_at_its_start():
    merged = np.repeat([2.0, 3.0, 1.0], 100)
    verdicts = np.array([found(stretch, np.array([COPIES, merged])) for stretch in STRETCHES])
    assert verdicts[:, 0].all()
    assert verdicts[:, 1].tolist() == [True, True, False, True, False, False, True]


@pytest.mark.parametrize("method", ["linear_median", "adaptive"])
def test_every_stretch_is_usually_found(example, method):
    assert (example.recovery.filter(method=method)["mean"] > 0.5).to_list() == [True] * 7


def test_cbs_usually_misses_just_what_the_paper_says(example, dnacopy):
    cbs = beside_example_3(example.recovery).filter(method="cbs")
    assert cbs.filter(published="missed")["first"].to_list() == [151, 201, 203]
    assert (cbs["mean"] > 0.5).to_list() == (cbs["published"] == "found").to_list()


def test_cbs_keeps_each_profile_in_its_row(dnacopy):
    rng = np.random.default_rng(0)
    levels = np.array([np.repeat([0, row + 1], [20 + row, 30 - row]) for row in range(12)])
    means = cbs_means(levels + rng.uniform(-0.05, 0.05, levels.shape), rng)
    assert means == pytest.approx(levels, abs=0.05)


def test_a_failing_r_gives_its_own_reason(tmp_path, monkeypatch):
    rscript = tmp_path / "Rscript"
    rscript.write_text("#!/bin/sh\necho 'R has no DNAcopy package' >&2\nexit 1\n")
    rscript.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ChildProcessError, match=r"^R has no DNAcopy package$"):
        cbs_means(np.zeros((1, 10)), np.random.default_rng(0))
