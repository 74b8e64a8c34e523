"""The workflow as a Snakemake user meets it, without linmed's command line."""

import subprocess
import sys

import pytest

import linmed
from running import due, examples, read, tables, visible_files


def snakemake(*words):
    command = [sys.executable, "-m", "snakemake", *map(str, words), "--cores", "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def workflow(project):
    (project / "config").mkdir()
    (project / "config/config.yaml").write_text("inputs: [arrays]\nout: out\n")
    return lambda *words: snakemake(*words, "--snakefile", linmed.SNAKEFILE)


def test_a_result_is_a_target_that_follows_its_settings(project, workflow, finished):
    (project / "out/calls.tsv").unlink()
    assert "Calling shared" not in workflow("out/calls.tsv")
    assert tables(project / "out") == tables(finished / "out")
    assert "Nothing to be done" in workflow("out/calls.tsv")
    shown = workflow("out/linear_median.tsv", "--config", "pi=0.5")
    assert "Estimating" in shown and "Centring" not in shown
    assert "cn_0.5" in read(project / "out/linear_median.tsv")
    assert "Estimating" in due("run", "arrays", "--out", "out")  # the command line sees it too


def test_a_forced_rule_takes_the_later_ones_with_it_and_a_dry_run_changes_nothing(
    project, workflow
):
    before = {path: path.lstat().st_ctime_ns for path in (project / "out").rglob("*")}
    shown = workflow("--dry-run", "-R", "find_peaks", "--config", "seed=5")
    assert "Finding peaks" in shown and "Building" in shown and "Calling shared" not in shown
    assert {path: path.lstat().st_ctime_ns for path in (project / "out").rglob("*")} == before


def test_the_summary_lists_the_results_and_deleting_takes_only_those(project, workflow):
    rows = [line.split("\t") for line in workflow("--summary").splitlines()]
    listed = {row[0].removeprefix("out/") for row in rows if "list_results" in row}
    assert listed == visible_files(project / "out").keys()
    (project / "out/figures/mine.txt").write_text("mine")
    workflow("--delete-all-output")
    assert visible_files(project / "out") == {"figures/mine.txt": b"mine"}
    assert not (project / "out/.linmed/results/steps/cohort").exists()


def test_another_workflow_imports_the_rules_and_builds_on_a_result(project):
    (project / "Snakefile").write_text(examples("clusters.md", "snakemake"))
    (project / "out/regions.tsv").unlink()
    snakemake("-R", "linmed_build_report")
    assert (project / "gains.txt").read_text() == "1\n"
    assert "Nothing to be done" in snakemake()
