"""What jobs ask of a machine or a cluster, from the size of what they read."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

MOST_THREADS = 8  # each thread holds a chromosome, and more of them gain little
BATCH_FILES, BATCH_MB = 200, 2000  # a few minutes of reading, worth a place in a queue
BASE_MB = 1500  # Python, the libraries and the tables of a small cohort
MB_PER_MB_AND_THREAD = 0.2  # a few copies of the largest chromosome, a twelfth of the matrix
BASE_MINUTES = 10
MB_PER_MINUTE = 200  # a tenth of the measured speed, for slow nodes and file systems
GZIP_RATIO = 3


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
