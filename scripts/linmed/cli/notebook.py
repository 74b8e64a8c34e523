"""The whole workflow as one Python call."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from linmed.cli.main import ERROR
from linmed.core.errors import InputError
from linmed.pipeline.config import Source, resolve
from linmed.read.results import Results, load_results


def run(
    inputs: Source | Iterable[Source] | None,
    out: Source,
    *,
    cores: int | None = None,
    profile: str | None = None,
    **settings: Any,
) -> Results:
    """Do what `linmed run` does, and return `load_results(out)`.

    `settings` are the config's keys. `inputs` may be None if the sample sheet has the sources.
    """
    config = resolve({"inputs": inputs, "out": out} | settings)
    options = [f"--{name}={v}" for name, v in [("cores", cores), ("profile", profile)] if v]
    # Snakemake wants a process to itself: its folder, its signals and its event loop.
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.safe_dump(config, file)
        command = [sys.executable, "-Pm", "linmed", "run", "--config", file.name, *options]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            for line in process.stderr or ():
                if line.startswith(ERROR):
                    message = "".join([line.removeprefix(ERROR), *(process.stderr or ())])
                    raise InputError(message.strip())
                print(line, end="", file=sys.stderr)
    if process.returncode:
        raise RuntimeError(f"The run ended with status {process.returncode}. Run it again.")
    return load_results(Path(config["out"]))
