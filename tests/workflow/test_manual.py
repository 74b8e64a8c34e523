"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from running import REPOSITORY, examples, read

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), REPOSITORY / "config/README.md"]


def test_the_tutorial(tmp_path):
    shutil.copytree(REPOSITORY / "resources", tmp_path / "resources")
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    script = ["bash", "-e", "-c", examples("tutorial.md", "sh")]
    shown = subprocess.check_output(script, cwd=tmp_path, env=os.environ | path, text=True)
    assert shown.count("sample\tadded") == 10
    assert read(tmp_path / "study/results/roc/phenotype.tsv")["gene"][0] == "ERBB2"


def test_the_python_examples(tmp_path, monkeypatch):
    (tmp_path / "resources").symlink_to(REPOSITORY / "resources")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(examples("python.md", "python"), names)
    assert "MYC" in ",".join(names["regions"]["genes"].drop_nulls())
    for page in sorted(REPOSITORY.glob("docs/*.md")):
        if page.name != "python.md":
            code = examples(page.name, "python")
            assert "from linmed" not in code
            exec(code, names.copy())
    for name in names["linmed"].__all__:
        assert getattr(names["linmed"], name).__doc__, name


def test_the_manual_is_short():
    assert sum(len(page.read_text().split()) for page in PAGES) <= 15_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
