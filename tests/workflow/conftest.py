import shutil

import pytest

from running import linmed, write_arrays


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A folder with `arrays` and their results in `out`. Tests must not change it."""
    folder = tmp_path_factory.mktemp("finished")
    linmed("run", write_arrays(folder / "arrays"), "--out", folder / "out")
    return folder


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A copy of `finished` to change, as the current folder."""
    folder = shutil.copytree(finished, tmp_path / "project")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = linmed("demo", cwd=folder)
    assert "linmed-demo/report.html" in done.stdout
    assert "Calling shared changes" in done.stderr and "rule" not in done.stderr
    return folder / "linmed-demo"
