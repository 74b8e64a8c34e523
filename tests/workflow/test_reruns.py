"""A rerun does all the work that a change calls for, and no more."""

import json
import os
import shutil

import pytest

from running import REPOSITORY, due, linmed, read, refusal, tables, visible_files, write_array

RUN = ("run", "arrays", "--out", "out")
PRESENTING = {"Exporting", "Building", "Publishing"}
AFTER_CALLS = {"Calling", "Finding", "Naming", "Measuring"}


def kept(project):
    return {(path, path.stat().st_mtime_ns) for path in project.glob("out/.linmed/*/kept/*")}


def test_moved_touched_or_without_metadata_nothing_is_computed_again(project):
    assert due(*RUN) == {"Publishing"}  # run.json names the new place
    linmed(*RUN)
    before = visible_files(project / "out")
    for path in project.glob("arrays/*"):
        path.touch()
    shutil.rmtree(project / "out/.linmed/.snakemake")
    assert "up to date" in linmed(*RUN).stderr
    assert visible_files(project / "out") == before
    assert "Calling" in due(*RUN, "--fdr", "0.01")


def test_new_content_with_the_same_size_and_an_older_time_is_noticed(project):
    linmed(*RUN)
    path = project / "arrays/s1.tsv"
    old = path.stat()
    write_array(path, seed=99)
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns - 10**12))
    assert path.stat().st_size == old.st_size
    linmed(*RUN)
    changes = read(project / "out/changes.tsv").query("kind == 'sample'")
    assert changes[["change", "name"]].to_numpy().tolist() == [["changed", "s1"]]


def test_a_changed_cohort_costs_only_the_new_samples_and_equals_a_fresh_run(project):
    before = kept(project)
    write_array(project / "arrays/new.tsv", seed=50)
    (project / "arrays/s3.tsv").unlink()
    (project / "out/peaks.tsv").unlink()
    assert "previous peaks.tsv was edited or gone" in linmed(*RUN).stdout
    after = kept(project)
    assert len(after - before) == len(before - after) == 1  # one parsed file
    changes = read(project / "out/changes.tsv").query("kind == 'sample'")
    assert changes[["change", "name"]].to_numpy().tolist() == [["added", "new"], ["removed", "s3"]]
    backwards = sorted(project.glob("arrays/*"), reverse=True)
    linmed("run", *backwards, "--out", "fresh", "--cores", 1)
    assert tables(project / "out") == tables(project / "fresh")


def test_a_region_vanishes_with_its_carriers(project):
    for number in (0, 2, 4, 6):
        write_array(project / f"arrays/s{number}.tsv", number, gained=False)
    linmed(*RUN)
    regions = read(project / "out/changes.tsv").query("kind == 'region'")
    assert regions[["change", "name", "call"]].to_numpy().tolist() == [
        ["vanished", "chr2:101250000-159750059", "gain"]
    ]


@pytest.mark.parametrize(
    ("setting", "steps"),
    [
        (["--pi", "0.5"], {"Estimating", "Naming"}),
        (["--min-share", "0.3"], AFTER_CALLS),
        (["--seed", "2"], {"Measuring"}),
        (["--min-share", "0.05", "--fdr", "0.2"], AFTER_CALLS),
    ],
    ids=["pi", "min_share", "seed", "two values swapped"],
)
def test_a_setting_redoes_only_what_depends_on_it(project, setting, steps):
    assert due(*RUN, *setting) == steps | PRESENTING


def test_results_that_a_run_no_longer_makes_are_removed(project):
    before = tables(project / "out")
    linmed(*RUN, "--no-power")
    assert "roc/power.tsv" in before
    assert not (project / "out/roc").exists()
    linmed(*RUN)
    assert tables(project / "out") == before


def test_changed_library_code_reruns_only_the_steps_that_use_it(project):
    for part in ("scripts", "workflow", "resources"):
        shutil.copytree(REPOSITORY / part, project / "clone" / part)
    environment = os.environ | {"PYTHONPATH": str(project / "clone/scripts")}
    assert due(*RUN, env=environment) == {"Publishing"}
    with next(project.glob("clone/scripts/linmed/report/**/*.css")).open("a") as style:
        style.write("p { color: red; }\n")
    assert {"Building"} <= due(*RUN, env=environment) <= PRESENTING
    with (project / "clone/scripts/linmed/estimate/linear_median.py").open("a") as source:
        source.write("BLOCK_VALUES = 1000\n")
    assert "Estimating" in due(*RUN, env=environment)


def test_run_json_repeats_a_run_but_not_on_changed_inputs(project):
    linmed(*RUN, "--pi", "0.3,0.9", "--seed", 7)
    record = json.loads((project / "out/run.json").read_text())
    assert (record["format_version"], record["seed"], len(record["inputs"])) == (1, 7, 8)
    write_array(project / "arrays/later.tsv", seed=60)
    moved = project.rename(project.with_name("moved"))
    linmed("run", "--config", "out/run.json", "--out", "again")
    assert tables(moved / "again") == tables(moved / "out")
    write_array(moved / "arrays/s1.tsv", seed=61)
    (moved / "known.bed").touch()
    again = ("run", "--config", "out/run.json", "--out", "third", "--labels", "known.bed")
    assert "s1.tsv has changed" in refusal(*again)
