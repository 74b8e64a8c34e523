"""What jobs ask of a machine or a cluster, and how the SLURM profile learns of their end."""

import math
import re
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from linmed.core.errors import InputError

MOST_THREADS = 8  # each thread holds a chromosome, and more of them gain little
BATCH_FILES, BATCH_MB = 200, 2000  # a few minutes of reading, worth a place in a queue
BASE_MB = 1500  # Python, the libraries and the tables of a small cohort
MB_PER_MB_AND_THREAD = 0.2  # a few copies of the largest chromosome, a twelfth of the matrix
BASE_MINUTES = 10
MB_PER_MINUTE = 200  # a tenth of the measured speed, for slow nodes and file systems
GZIP_RATIO = 3
LONGEST_PAUSE = 200  # seconds between two of the executor's checks, with a margin


def batch_count(files: Sequence[Sequence[str]], remote: Sequence[str]) -> int:
    """Return into how many jobs the reading is split."""
    by_size = min(_text_mb([Path(path) for _, path in files]) / BATCH_MB, len(files))
    return math.ceil(max((len(files) + len(remote)) / BATCH_FILES, by_size, 1))


def request(files: Sequence[Sequence[str]], downloads: list[str]) -> dict[str, Callable[..., int]]:
    """Return a rule's `resources`. They count downloads once these exist; retries double them."""
    local_mb = _text_mb([Path(path) for _, path in files])

    def input_mb(wildcards: Any) -> float:
        fetched = [path for folder in downloads for path in Path(folder).glob("*/*")]
        return (local_mb + _text_mb(fetched)) / int(
            wildcards.get("scatteritem", "1").split("-")[-1]
        )

    def mem_mb(wildcards: Any, threads: int, attempt: int) -> int:
        per_thread = MB_PER_MB_AND_THREAD * input_mb(wildcards)
        return int(BASE_MB + per_thread * (threads + 1)) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, attempt: int) -> int:
        return int(BASE_MINUTES + input_mb(wildcards) / MB_PER_MINUTE) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _text_mb(paths: list[Path]) -> float:
    sizes = (path.stat().st_size * (GZIP_RATIO if path.suffix == ".gz" else 1) for path in paths)
    return sum(sizes) / 1e6


def status_command() -> str:
    """Return `sacct` where it works, and otherwise `squeue` if that remembers jobs long enough.

    The executor takes a job that has left `squeue` for a running one, and would wait for ever.
    """
    if _output("sacct -X --parsable2 --clusters all --noheader --name linmed") is not None:
        return "sacct"
    age = re.search(r"^MinJobAge\s*=\s*(\d+)", _output("scontrol show config") or "", re.MULTILINE)
    if age and 0 < int(age[1]) < LONGEST_PAUSE:
        raise InputError(
            f"sacct does not work here and squeue forgets jobs after {age[1]} s, so their end "
            f"could go unseen. Ask for a MinJobAge of {LONGEST_PAUSE} or more, or submit linmed "
            "as one job, without --profile."
        )
    return "squeue"


def _output(command: str) -> str | None:
    try:
        return subprocess.run(
            command.split(), capture_output=True, text=True, timeout=60, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
