"""Run a step as a Snakemake job, and leave its receipt."""

import ctypes
import os
import shutil
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from linmed.core.checksum import sha256
from linmed.core.errors import InputError
from linmed.pipeline.cache import WorkCache
from linmed.pipeline.checksums import is_unchanged, read_json, write_json
from linmed.pipeline.publish import KEPT, RECEIPTS, STEPS
from linmed.pipeline.workspace import recording_failure

# Local jobs are threads, and large libraries are not safe to import from two at once.
_IMPORTING = threading.Lock()


def run_step(
    inputs: Any, outputs: Sequence[str], threads: int, logs: Sequence[str], batch: str = ""
) -> None:
    """Run the step that the rule's `settings` input names."""
    started, request = time.perf_counter(), read_json(Path(inputs.settings))
    request["job"] = f"{request['step']}-{batch}" if batch else request["step"]
    request["settings"]["batch"] = batch
    failure = Path(inputs.settings).with_name(f"{request['job']}.failed")
    failure.unlink(missing_ok=True)  # an earlier attempt's
    with recording_failure(failure), Path(logs[0]).open("w", encoding="utf-8") as log:
        try:
            _run(request, inputs, outputs, threads)
        except BaseException:
            traceback.print_exc(file=log)
            raise
        with suppress(AttributeError):  # glibc would hold what a step freed: 0.4 GB at the peak
            ctypes.CDLL(None).malloc_trim(0)
        print(f"Took {time.perf_counter() - started:.2f} s", file=log)


def _run(request: Any, inputs: Sequence[str], outputs: Sequence[str], threads: int) -> None:
    folder = Path(request["folder"])
    reads, writes = ([os.path.relpath(p, folder / STEPS) for p in ps] for ps in (inputs, outputs))
    makers = _update_receipts(folder / RECEIPTS, reads, writes)
    with _IMPORTING:
        step = import_module(f"linmed.steps.{request['step']}")
        from linmed.pipeline.job import Job
    threadpool_limits(1, "blas")  # steps spread their own work, and one thread sums in one order

    cache = WorkCache(folder / KEPT)
    job = Job(
        folder / STEPS,
        request["settings"],
        threads,
        declared=[*reads, *writes],
        checksums={path: checksum for path, (_, checksum) in request["files"].items()},
        cache=cache,
        earlier_notes=list(dict.fromkeys(note for made in makers for note in made["notes"])),
        earlier_summary=[sentence for made in makers for sentence in made["summary"]],
    )
    try:
        step.run(job)
    finally:
        _refuse_changed_files(request["files"], cache)

    files = (file for path in map(Path, outputs) for file in (path, *path.glob("**/*")))
    checksums = {file: sha256(file) for file in files if file.is_file()} | job.written
    receipt = {"key": request["key"], "reads": reads, "writes": writes}
    receipt["checksums"] = {os.path.relpath(file, folder): each for file, each in checksums.items()}
    receipt |= {"notes": job.notes, "summary": job.summary}
    write_json(receipt, folder / RECEIPTS / f"{request['job']}.json")


def _update_receipts(folder: Path, reads: list[str], writes: list[str]) -> list[Any]:
    """Void the receipts that rest on what a job will write, and return those of its inputs."""
    folder.mkdir(parents=True, exist_ok=True)
    makers: dict[str, tuple[Path, Any]] = {}
    for path in folder.glob("*.json"):
        receipt = read_json(path)
        if receipt and {*receipt["reads"], *receipt["writes"]} & {*writes}:
            path.unlink(missing_ok=True)
        elif receipt:
            makers |= dict.fromkeys(receipt["writes"], (path, receipt))
    return list(dict(makers[name] for name in reads if name in makers).values())


def _refuse_changed_files(files: dict[str, Any], cache: WorkCache) -> None:
    """New content must not be stored under the checksum of the old."""
    for name, then in files.items():
        if not is_unchanged(Path(name), *then):
            for folder in cache.used:
                shutil.rmtree(folder, ignore_errors=True)
            raise InputError(f"{name} changed during the run. Run the same command again.")
