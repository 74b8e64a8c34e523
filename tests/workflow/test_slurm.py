import os
import shutil
import tempfile
from pathlib import Path

import pytest

from linmed.core.errors import InputError
from linmed.pipeline.cluster import status_command
from running import can_unshare, linmed, refusal, tables

CLUSTER = Path(__file__).with_name("slurm_cluster.sh")
OUT = "Zoë's {cluster} run"
BATCHES = ("--", "--set-scatter", "linmed_batches=2")


@pytest.mark.skipif(
    not (shutil.which("slurmctld") and os.geteuid() == 0 and can_unshare("-numpf")),
    reason="needs root, and Debian's slurm-wlm, munge and iproute2",
)
def test_a_real_slurm_gives_the_tables_of_a_local_run_in_batches(project):
    with tempfile.TemporaryDirectory() as state:  # a short path, for the sockets
        prefix = ["unshare", "-numpf", "sh", CLUSTER, state]
        linmed("run", "arrays", "--out", OUT, "--profile", "slurm", *BATCHES, prefix=prefix)
        jobs = Path(state, "jobs.txt").read_text().splitlines()
    assert [job.split()[0] for job in jobs] == ["COMPLETED"] * 3  # and one for the cohort
    assert tables(project / OUT) == tables(project / "out")


def test_a_path_that_the_clusters_shell_would_expand_is_refused(project):
    assert "has $ in its path" in refusal("run", "arrays", "--out", "a$b", "--profile", "slurm")


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """Put shell scripts in the place of SLURM's commands."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def mock(**scripts):
        for name, script in scripts.items():
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    mock(
        **dict.fromkeys(["sbatch", "srun", "scancel", "sinfo", "squeue", "sacctmgr", "sshare"], "")
    )
    return mock


def test_squeue_is_trusted_only_where_it_remembers_jobs_for_long(mock):
    mock(sacct="", scontrol="echo 'MinJobAge  = 2 sec'")
    assert status_command() == "sacct"
    mock(sacct="exit 1")
    with pytest.raises(InputError, match="forgets jobs after 2 s"):
        status_command()
    mock(scontrol="echo 'MinJobAge  = 300 sec'")
    assert status_command() == "squeue"


def test_a_job_that_ran_out_of_memory_and_left_the_queue_says_so(project, mock):
    mock(sbatch="echo 7", sacct="echo '7|OUT_OF_MEMORY'", scontrol="echo 'MinJobAge = 2 sec'")
    words = ("--profile", "slurm", "--", "--retries", 0, "--default-resources", "slurm_account=lab")
    mock(sacctmgr="echo lab")
    assert "ran out of memory" in refusal("run", "arrays", "--out", "new", *words)
