"""Kills, full disks, damage and awkward paths, with real processes."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from running import LINMED, REPOSITORY, can_unshare, linmed, refusal, tables, visible_files

RUN = ("run", "arrays", "--out", "out")
needs_mounts = pytest.mark.skipif(not can_unshare("-rm"), reason="needs a mount namespace")


def started(*words, until):
    """Return a live run, as soon as it reports the step `until`."""
    run = subprocess.Popen([*LINMED, *words], stderr=subprocess.PIPE, text=True)
    assert any(until in line for line in run.stderr)
    return run


def assert_whole_if_recorded(out):
    if (out / "run.json").exists():
        for name, checksum in json.loads((out / "run.json").read_text())["outputs"].items():
            assert hashlib.sha256((out / name).read_bytes()).hexdigest() == checksum


def test_the_same_command_finishes_a_run_that_was_killed_again_and_again(project, finished):
    shutil.rmtree(project / "out")
    for step in ("Reading", "Centring", "Calling", "Building", "Publishing"):
        with started(*RUN, until=step) as run:
            run.kill()
        assert_whole_if_recorded(project / "out")
    linmed(*RUN)
    assert tables(project / "out") == tables(finished / "out")


def test_a_second_live_run_is_refused_and_does_the_first_no_harm(project):
    with started(*RUN, "--fdr", "0.01", until="Calling") as first:
        first.send_signal(signal.SIGSTOP)
        try:
            assert "Another linmed run" in refusal(*RUN)
        finally:
            first.send_signal(signal.SIGCONT)
        first.communicate()
    assert first.returncode == 0
    assert json.loads((project / "out/run.json").read_text())["config"]["fdr"] == 0.01


def test_an_input_that_changes_during_a_run_is_not_kept_under_its_old_checksum(project):
    (project / "genes.bed").write_text("chr2\t120000000\t121000000\tOLD\n")
    with started(*RUN, "--genes", "genes.bed", "--normalise", "none", until="Centring") as run:
        run.send_signal(signal.SIGSTOP)
        (project / "genes.bed").write_text("chr2\t120000000\t121000000\tNEW\n")
        run.send_signal(signal.SIGCONT)
        assert "genes.bed changed during the run" in run.stderr.read()


def test_a_failed_rerun_leaves_the_previous_results(project):
    before = visible_files(project / "out")
    (project / "arrays/bad.tsv").write_text("probe\tchrom\tstart\tend\tbad\np1\tchr1\t5\t9\toops\n")
    assert "bad.tsv" in refusal(*RUN)
    assert visible_files(project / "out") == before


def test_a_failed_publication_does_not_bring_back_the_record_that_a_killed_one_removed(project):
    def publish_but(ending):
        fault = f"import os, linmed.pipeline.publish as p; p.publish = lambda out, *_: {ending}"
        command = [sys.executable, "-c", f"{fault}; import linmed.cli.main as m; m.main()"]
        assert b"Publishing" in subprocess.run([*command, *RUN], capture_output=True).stderr

    publish_but("((out / 'run.json').unlink(), os._exit(9))")
    before = visible_files(project / "out")
    publish_but("1 / 0")
    assert visible_files(project / "out") == before and "run.json" not in before


@pytest.mark.parametrize(
    "pattern", ["**/*.npy", "**/*.arrow", "**/*.json", ".snakemake/metadata/*"]
)
def test_damaged_intermediates_are_made_again(project, finished, pattern):
    damaged = [path for path in (project / "out/.linmed").glob(pattern) if path.is_file()]
    assert damaged
    for path in damaged:
        old, half = path.stat(), path.stat().st_size // 2
        path.write_bytes(path.read_bytes()[:half] + bytes(old.st_size - half))
        os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    (project / "out/calls.tsv").unlink()
    linmed(*RUN)
    assert tables(project / "out") == tables(finished / "out")


@needs_mounts
@pytest.mark.parametrize("kilobytes", [100, 1500])
def test_a_full_disk_is_named_and_the_run_resumes_once_there_is_room(project, kilobytes):
    (project / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size={kilobytes}k tmpfs disk
        "$@" 2>full.txt && exit 1
        test -e disk/out/run.json && exit 1
        mount -o remount,size=200m disk && "$@" && cp -r disk/out resumed
    """
    linmed("run", "arrays", "--out", "disk/out", prefix=["unshare", "-rm", "sh", "-c", script, "-"])
    message = (project / "full.txt").read_text()
    assert "No space left" in message and "Traceback" not in message
    assert tables(project / "resumed") == tables(project / "out")


@needs_mounts
def test_the_installation_and_the_inputs_may_be_read_only(project):
    for part in ("scripts", "workflow", "resources"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(REPOSITORY / part, project / "clone" / part, ignore=ignore)
    script = 'for d in clone arrays; do mount --bind -o ro $d $d || exit 1; done; exec "$@"'
    places = {"PYTHONPATH": project / "clone/scripts", "XDG_CACHE_HOME": project / "cache"}
    linmed(
        *("run", "arrays", "--out", "again"),
        prefix=["unshare", "-rm", "sh", "-c", script, "-"],
        env=os.environ | places,
    )
    assert tables(project / "again") == tables(project / "out")


def test_paths_may_hold_spaces_quotes_braces_and_accents(project):
    odd = project / 'Zoë\'s {raw} "data" [1] $HOME; *'
    shutil.copytree(project / "arrays", odd)
    before = visible_files(odd)
    linmed("run", odd, "--out", odd / "résumé {x}")
    assert tables(odd / "résumé {x}") == tables(project / "out")
    assert before.items() <= visible_files(odd).items()
    assert "up to date" in linmed("run", odd, "--out", odd / "résumé {x}").stderr


def test_a_file_that_linmed_did_not_write_is_never_replaced(project):
    (project / "mine").mkdir()
    (project / "mine/calls.tsv").write_text("my own")
    assert "calls.tsv was not written by linmed" in refusal("run", "arrays", "--out", "mine")
    assert visible_files(project / "mine") == {"calls.tsv": b"my own"}


def test_an_edited_result_is_set_aside_and_other_files_stay(project):
    before = visible_files(project / "out")
    (project / "out/regions.tsv").write_text("my notes")
    (project / "out/roc/mine.txt").write_text("mine")
    assert "regions.edited-" in linmed(*RUN).stdout
    (edited,) = project.glob("out/regions.edited-*.tsv")
    assert edited.read_text() == "my notes"
    assert (project / "out/regions.tsv").read_bytes() == before["regions.tsv"]
    assert (project / "out/roc/mine.txt").read_text() == "mine"


def test_a_result_is_never_both_input_and_output(project):
    assert "would replace" in refusal("run", "out/segments.seg", "--out", "out")


def test_a_failed_run_leaves_no_large_files(project):
    (project / "known.bed").write_text("not a BED file")
    small = "import linmed.pipeline.workspace as w, linmed.cli.main as m; w.LARGE_MB = 0.03"
    command = [sys.executable, "-c", f"{small}; m.main()", "run", "arrays", "--out", "new"]
    done = subprocess.run([*command, "--labels", "known.bed"], capture_output=True, text=True)
    assert "known.bed" in done.stderr
    sizes = [path.stat().st_size for path in project.glob("new/.linmed/results/**/*.*")]
    assert sizes and max(sizes) <= 30_000
