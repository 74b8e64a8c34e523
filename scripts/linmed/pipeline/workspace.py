"""What the Snakefile works with: the checked config, the paths of its files, and `settings`.

Snakemake's own rerun triggers miss new content with an old time, swapped parameters, changed
library code, damaged files and lost metadata. So each rule takes its settings as an input file,
which counts as new unless the receipt of the rule's last job still holds.
"""

import fcntl
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake_interface_common.exceptions import WorkflowError

from linmed.core.errors import InputError, explain
from linmed.core.parallel import thread_map
from linmed.pipeline.checksums import (
    Checksums,
    code_checksum,
    digest,
    read_json,
    signature,
    write_json,
)
from linmed.pipeline.config import CONFIG_FILE, DEMO_CONFIG, check_config, read_config, resolve
from linmed.pipeline.inputs import find_arrays, named_files
from linmed.pipeline.publish import RECEIPTS, RECORDS, STEPS, WORK, published_paths, refuse_foreign

MOST_THREADS = 8  # each thread holds a chromosome, and more of them gain little
BATCH_FILES, BATCH_MB = 200, 2000  # a few minutes of reading, worth a place in a queue
LARGE_MB = 50  # a failed run keeps no larger file
BASE_MB = 1500  # Python, the libraries and the tables of a small cohort
MB_PER_MB_AND_THREAD = 0.2  # a few copies of the largest chromosome, a twelfth of the matrix
BASE_MINUTES = 10
MB_PER_MINUTE = 200  # a tenth of the measured speed, for slow nodes and file systems
GZIP_RATIO = 3
_TABLE = re.compile(r"\.tsv(\.gz)?$")
_UNDECODED = re.compile("[\ud800-\udfff]")  # how Python holds bytes that are not UTF-8


class Workspace:
    """One run's view of its inputs, and the files that its rules declare.

    Opening it changes nothing in the results folder, so a dry run is harmless. Only the main
    process looks at the user's files: jobs on other nodes take its word.
    """

    def __init__(self, given: Mapping[str, Any], is_main: bool) -> None:
        self._started, self._is_main = time.time(), is_main
        self.out = _as_typed(str(given.get("out") or "results"))
        self._state = state_folder(self.out)
        if is_main:
            with recording_failure(self._state / "start.failed"):
                claim(self._state)
                for failure in self._state.glob("*.failed"):
                    failure.unlink()
                self._checksums = Checksums(self._state / "checksums.json")
                write_json(self._inspect(given), self._state / "inputs.json")
        view = read_json(self._state / "inputs.json")
        self.config, self.files, self.remote, self._inputs = view
        self.checksums = {path: checksum for path, (_, checksum) in self._inputs.items()}
        self.begin("results")

    def begin(self, product: str) -> None:
        """Begin the rules of a product, `results` or `papers`, which is published as one."""
        self._product, self._folder = product, self.out / WORK / product
        self._made: dict[str, None] = {}
        self._public: dict[str, str] = {}

    def path(self, name: str) -> str:
        """Return the path of an intermediate file or folder."""
        path = str(self._folder / STEPS / name)
        if "{" not in name:
            self._made[path] = None
        return path

    def table(self, name: str) -> str:
        """Return the path of an intermediate table."""
        return self.path(f"{name}.arrow")

    def result(self, name: str) -> str:
        """Return where a result waits to be published. A table waits as `table` of its stem."""
        self._public[name] = _TABLE.sub(".arrow", name)
        return self.path(self._public[name])

    def export(self, name: str, path: str) -> None:
        """Add a result that is only another format of an intermediate, and so needs no rule."""
        self._public[name] = os.path.relpath(path, self._folder / STEPS)

    def made(self) -> list[str]:
        """Return every intermediate that the rules have named so far."""
        return list(self._made)

    def published(self) -> list[str]:
        """Return the paths in the results folder of the results so far, and of their record."""
        names = [name for name in self._public if not name.endswith("/")]
        return [str(self.out / name) for name in [*names, RECORDS[self._product]]]

    def log(self, name: str) -> str:
        """Return where a job's time, or its traceback, goes."""
        return str(self.out / WORK / "logs" / f"{name}.log")

    def settings(self, step: str, *names: str, **extra: Any) -> Callable[[Any], str]:
        """Return the input that gives `linmed.steps.<step>` these settings, and no others."""
        values = {name: self.config[name] for name in names} | extra
        product, folder = self._product, self._folder

        def settings_file(wildcards: Any) -> str:
            job = "-".join([step, *wildcards])
            path = self._state / f"{product}-{job}.json"
            if not self._is_main:
                return str(path)
            with recording_failure(path.with_suffix(".failed")):
                if step == "publish":
                    names = [name for name in values["results"] if not name.endswith("/")]
                    refuse_foreign(self.out.resolve(), product, [*names, RECORDS[product]])
                files: dict[str, Any] = {}
                placeless, code = self._placeless(values, files), code_checksum(f"steps.{step}")
                key = digest([values if step == "publish" else placeless, code])
                request = {"step": step, "job": job, "folder": str(folder), "key": key}
                request |= {"settings": values | dict(wildcards.items()), "files": files}
                write_json(request | {"time": time.time()}, path)
                is_current = self._holds(folder, job, key)
            return ancient(str(path)) if is_current else str(path)

        return settings_file

    def publication(self) -> Callable[[Any], str]:
        """Return the `settings` of the rule that publishes the product."""
        return self.settings(
            "publish",
            product=self._product,
            results=dict(self._public),
            config=self.config,
            arrays=sorted(path for _, path in self.files),
            checksums=self.checksums,
        )

    def shareable_config(self) -> dict[str, Any]:
        """Return the settings for a report that others will read: file names, but no folders."""
        local = {*self.checksums, *self.config["inputs"], self.config["chains"] or ""}
        local -= {*self.remote}
        return {
            name: [Path(v).name if v in local else v for v in value]
            if isinstance(value, list)
            else (Path(value).name if value in local else value)
            for name, value in self.config.items()
            if name not in ("out", "cache")
        }

    def batches(self) -> int:
        """Return into how many jobs the reading is split."""
        by_size = min(self._text_mb([]) / BATCH_MB, len(self.files))
        return math.ceil(max((len(self.files) + len(self.remote)) / BATCH_FILES, by_size, 1))

    def request(self) -> dict[str, Callable[..., int]]:
        """Return the `resources` of a job, from the size of the input. Each retry doubles them."""
        downloads = self._folder / STEPS / "downloads"

        def input_mb(wildcards: Any) -> float:
            batches = int(wildcards.get("scatteritem", "1").split("-")[-1])
            return self._text_mb(list(downloads.glob("*/*"))) / batches

        def mem_mb(wildcards: Any, threads: int, attempt: int) -> int:
            per_thread = MB_PER_MB_AND_THREAD * input_mb(wildcards)
            return int(BASE_MB + per_thread * (threads + 1)) * 2 ** (attempt - 1)

        def runtime(wildcards: Any, attempt: int) -> int:
            return int(BASE_MINUTES + input_mb(wildcards) / MB_PER_MINUTE) * 2 ** (attempt - 1)

        return {"mem_mb": mem_mb, "runtime": runtime}

    def lock(self) -> None:
        """Keep other runs out of the results folder."""
        claim(self.out / WORK)

    def discard_large_files(self) -> None:
        """Remove the large intermediates that this run made, which are made again when needed."""
        for path in (self.out / WORK).glob("*/**/*.*"):
            status = path.lstat()
            if status.st_size > LARGE_MB * 1e6 and status.st_mtime > self._started:
                path.unlink()

    def _inspect(self, given: Mapping[str, Any]) -> list[Any]:
        if not {"inputs", "samples"} & given.keys():
            print("linmed: the config names no inputs, so this is the demo.", file=sys.stderr)
            given = check_config(read_config(DEMO_CONFIG), DEMO_CONFIG.parent) | dict(given)
        config = resolve(given, CONFIG_FILE) | {"out": str(self.out.resolve())}
        if set("{}<>") & set(str(self.out)):
            raise InputError(f"Snakemake reads the brackets in {self.out}. Choose another `out`.")
        results = published_paths(self.out)
        files, remote = find_arrays(config, skip=results)
        paths = sorted({*named_files(config), *(Path(path) for _, path in files)})
        if clash := next((path for path in paths if path.resolve() in results), None):
            raise InputError(
                f"{clash} is an input that this run would replace. Choose another --out."
            )
        if odd := next((path for path in paths if _UNDECODED.search(str(path))), None):
            raise InputError(f"{str(odd)!r} is not a UTF-8 name. Rename it.")
        states = thread_map(lambda p: [signature(p), self._checksums.of(p)], paths, MOST_THREADS)
        return [config, files, remote, dict(zip(map(str, paths), states, strict=True))]

    def _placeless(self, value: Any, files: dict[str, Any]) -> Any:
        """Know each of the user's files by name and checksum, so that folders may move.

        Those that `value` mentions are added to `files`.
        """
        if isinstance(value, dict):
            return {key: self._placeless(item, files) for key, item in value.items()}
        if isinstance(value, list):
            return [self._placeless(item, files) for item in value]
        if value in self._inputs:
            files[value] = self._inputs[value]
            return [Path(value).name, self.checksums[value]]
        return value.removeprefix(f"{self.out}/") if isinstance(value, str) else value

    def _holds(self, folder: Path, job: str, key: str) -> bool:
        """Tell whether the job last ran with this key, and its outputs are as it left them."""
        receipt = read_json(folder / RECEIPTS / f"{job}.json") or {"key": None}
        holds = receipt["key"] == key and all(
            (path := folder / name).is_file() and self._checksums.of(path) == checksum
            for name, checksum in receipt["checksums"].items()
        )
        self._checksums.save()
        return holds

    def _text_mb(self, downloads: list[Path]) -> float:
        sizes = {path: self._inputs[path][0][0] for _, path in self.files}
        sizes |= {path.name: path.stat().st_size for path in downloads}
        return (
            sum(n * (GZIP_RATIO if name.endswith(".gz") else 1) for name, n in sizes.items()) / 1e6
        )


def state_folder(out: Path) -> Path:
    """Return where a run keeps what it tells its jobs: beside Snakemake's own state."""
    return Path(".snakemake", "linmed", digest(str(out)))


def claim(folder: Path) -> None:
    """Lock a folder until this process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.lockf(
            os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB
        )
    except BlockingIOError:
        raise InputError(
            "Another linmed run is working on these results. Wait for it, or choose another --out."
        ) from None


@contextmanager
def recording_failure(file: Path) -> Iterator[None]:
    """Leave the reason for a failure where the command line finds it, even from another node."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):  # the disk may be full
            file.write_text(explain(error), errors="backslashreplace")
        if isinstance(error, InputError | OSError):
            raise WorkflowError(explain(error)) from None  # which Snakemake prints plainly
        raise


def _as_typed(out: str) -> Path:
    """Keep a relative `out` relative, since targets must be spelled as the rules spell them."""
    path = os.path.normpath(os.path.expanduser(out))  # noqa: PTH111, as Path's raises on `~name`
    # Snakemake would put the backups of so distant results outside its own folder.
    return Path(path).resolve() if path.startswith("../..") else Path(path)
