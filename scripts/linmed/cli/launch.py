"""Start the Snakemake workflow in this process, showing progress and logging the rest."""

import gc
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from os.path import lexists
from pathlib import Path

import yaml

from linmed.core.bundle import SNAKEFILE, WORKFLOW
from linmed.core.errors import InputError
from linmed.pipeline.cluster import MOST_THREADS
from linmed.pipeline.config import CONFIG_FILE, Config
from linmed.pipeline.publish import WORK
from linmed.pipeline.workspace import claim, state_folder
from snakemake_logger_plugin_linmed import LogHandler as Progress

PROFILES = WORKFLOW / "profiles"
LOG = Path("logs", "snakemake.log")
MORE_MEMORY = "Use fewer --cores, or ask for more, as in `-- --set-resources RULE:mem_mb=64000`."


def snakemake_options(cores: str | None, profile: str | None, extra: Sequence[str]) -> list[str]:
    """Turn linmed's execution options into Snakemake's."""
    if cores not in (None, "all") and not (str(cores).isdecimal() and int(str(cores)) > 0):
        raise InputError(f"--cores: {cores!r} is not a number of cores. Give 1 or more, or `all`.")
    options = ["--workflow-profile", str(PROFILES / "default"), "--logger", "linmed"]
    if profile:
        homes = [Path(profile).absolute(), PROFILES / profile]
        options += ["--profile", next((str(h) for h in homes if _is_profile(h)), profile)]
    if cores or not profile:
        count = _usable_cores() if cores in (None, "all") else int(str(cores))
        options += ["--cores", str(count)]
        os.environ.setdefault("POLARS_MAX_THREADS", str(min(count, MOST_THREADS)))
    # Snakemake starts in the working folder, where the user's relative paths would be lost.
    return options + [str(Path(w).absolute()) if "/" in w and lexists(w) else w for w in extra]


def launch(config: Config, target: str, options: Sequence[str], dry_run: bool) -> list[str]:
    """Make a target of the workflow, and return the rule of each job that this took.

    Snakemake runs where a plain relative path leads to the results, whatever their real name.
    """
    out = Path(config["out"])
    words = [target, "--snakefile", str(SNAKEFILE), *options]
    if dry_run:  # elsewhere, so that it changes nothing
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            Path("results").symlink_to(out)
            with suppress(FileNotFoundError):  # the checksums that spare reading the inputs
                shutil.copytree(
                    out / WORK / state_folder(Path("..")), state_folder(Path("results"))
                )
            return _snakemake({**config, "out": "results"}, [*words, "--dry-run"])

    if not {"--profile", "--executor", "-e"} & {word.split("=")[0] for word in words}:
        # Threads cannot be interrupted, and stopping dead loses nothing.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    elif odd := set('"$`\\') & set(str(out)):
        raise InputError(
            f"{out} has {min(odd)} in its path, which a cluster's shell would take for code. "
            "Choose another --out, or run without a cluster."
        )
    claim(out / WORK)
    with chdir(out / WORK):
        return _snakemake({**config, "out": ".."}, words)


def _snakemake(config: Config, words: list[str]) -> list[str]:
    # The libraries make a million lasting objects, which the collector would search in vain.
    gc.set_threshold(100_000)
    from snakemake.cli import main

    for folder in (Path(CONFIG_FILE).parent, LOG.parent):
        folder.mkdir(exist_ok=True)
    Path(CONFIG_FILE).write_text(yaml.safe_dump(config), encoding="utf-8")
    state = state_folder(Path(config["out"]))
    for failure in state.glob("*.failed"):
        failure.unlink()
    with LOG.open("w", buffering=1, errors="backslashreplace") as log, redirect_stderr(log):
        try:
            with redirect_stdout(log if words[-1] == "--dry-run" else sys.stdout):
                main(words)
        except SystemExit as stop:
            gc.freeze()
            if not stop.code:
                return Progress.jobs

    if reasons := [text for file in sorted(state.glob("*.failed")) if (text := file.read_text())]:
        raise InputError(reasons[0])
    first = [*Progress.errors, *LOG.read_text().splitlines()[-1:], ""][0]
    if any("OUT_OF_MEMORY" in error for error in Progress.errors):
        first = f"A job ran out of memory. {MORE_MEMORY}"
    elif "'FAILED'" in first:  # only a job that was killed leaves no reason
        first = f"A job was killed, most likely for want of memory. {MORE_MEMORY}"
    raise InputError(f"The run was stopped. {first} See {LOG.absolute()}.")


def _is_profile(path: Path) -> bool:
    return path.is_file() or any(path.glob("*.yaml"))


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a cluster may grant only part of a node
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
