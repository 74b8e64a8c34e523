"""What the Snakefile works with: the checked config, the paths of its files, and `settings`.

Snakemake's own rerun triggers miss new content with an old time, swapped parameters, changed
library code, damaged files and lost metadata. So each rule takes its settings as an input file,
which counts as new unless the receipt of the rule's last job still holds.
"""

import fcntl
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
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
from linmed.pipeline.cluster import MOST_THREADS
from linmed.pipeline.config import CONFIG_FILE, DEMO_CONFIG, check_config, read_config, resolve
from linmed.pipeline.inputs import find_arrays, named_files
from linmed.pipeline.publish import RECEIPTS, RECORDS, STEPS, WORK, published_paths, refuse_foreign

LARGE_MB = 50  # a failed run keeps no larger file
_TABLE = re.compile(r"\.tsv(\.gz)?$")
_UNDECODED = re.compile("[\ud800-\udfff]")  # how Python holds bytes that are not UTF-8


class Workspace:
    """One run's view of its inputs, and the files that its rules declare.

    Opening it changes nothing in the results folder, so a dry run is harmless. Only the main
    process looks at the user's files: jobs on other nodes take its word.
    """

    def __init__(self, given: Mapping[str, Any], is_main: bool) -> None:
        self._started, self._is_main = time.time(), is_main
        # Kept relative, since targets must be spelled as the rules spell them.
        typed = os.path.expanduser(str(given.get("out") or "results"))  # noqa: PTH111
        self.out = Path(os.path.normpath(typed))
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
        """Return where a result waits to be published. A table waits as `table` of its stem.

        A name that ends in / stands for all the files of a folder.
        """
        self._public[name] = _TABLE.sub(".arrow", name)
        return self.path(self._public[name])

    def export(self, name: str, path: str) -> None:
        """Add a result that is only another format of an intermediate, and so needs no rule."""
        self._public[name] = os.path.relpath(path, self._folder / STEPS)

    def made(self) -> list[str]:
        """Return every intermediate that the rules have named so far."""
        return list(self._made)

    def record(self) -> str:
        """Return the output by which the publishing rule says that it has finished."""
        return str(self._folder / STEPS / RECORDS[self._product])

    def published(self) -> list[str]:
        """Return the paths in the results folder of the results so far, and of their record."""
        return [str(self.out / name) for name in self._names()]

    def log(self, name: str) -> str:
        """Return where a job's time, or its traceback, goes."""
        return str(self.out / WORK / "logs" / f"{name}.log")

    def settings(self, step: str, *names: str, batches: Sequence[str] = (), **extra: Any) -> str:
        """Return the input that gives `linmed.steps.<step>` these settings, and no others.

        `batches` are the values of the rule's wildcard, if it has one.
        """
        path = self._state / f"{self._product}-{step}.json"
        if not self._is_main:
            return str(path)
        values = {name: self.config[name] for name in names} | extra
        files: dict[str, Any] = {}
        key = digest([self._placeless(values, files), code_checksum(f"steps.{step}")])
        request = {"step": step, "folder": str(self._folder), "settings": values, "files": files}
        with recording_failure(path.with_suffix(".failed")):
            write_json({**request, "key": key, "time": time.time()}, path)
            jobs = [f"{step}-{batch}" for batch in batches] or [step]
            return ancient(str(path)) if all(self._holds(job, key) for job in jobs) else str(path)

    def publication(self) -> dict[str, Any]:
        """Return the inputs of the rule that publishes the product."""
        product, names = self._product, self._names()

        def obstacles(wildcards: Any) -> list[str]:  # asked for only if the rule is needed
            with recording_failure(self._state / "start.failed"):
                refuse_foreign(self.out.resolve(), product, names)
            return []

        settings = self.settings(
            "publish",
            product=product,
            results=self._public,
            config=self.config,
            arrays=sorted(path for _, path in self.files),
            checksums=self.checksums,  # by path, so that run.json follows a study that moves
        )
        return {"made": self.made(), "obstacles": obstacles, "settings": settings}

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

    def lock(self) -> None:
        """Keep other runs out of the results folder."""
        claim(self.out / WORK)

    def discard_large_files(self) -> None:
        """Remove the large intermediates that this run made, which are made again when needed."""
        for path in (self.out / WORK).glob("*/**/*.*"):
            status = path.lstat()
            if status.st_size > LARGE_MB * 1e6 and status.st_mtime > self._started:
                path.unlink()

    def _names(self) -> list[str]:
        return [*(name for name in self._public if not name.endswith("/")), RECORDS[self._product]]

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

    def _holds(self, job: str, key: str) -> bool:
        """Tell whether the job last ran with this key, and its outputs are as it left them."""
        receipt = read_json(self._folder / RECEIPTS / f"{job}.json") or {"key": None}
        holds = receipt["key"] == key and all(
            (path := self._folder / name).is_file() and self._checksums.of(path) == checksum
            for name, checksum in receipt["checksums"].items()
        )
        self._checksums.save()
        return holds


def state_folder(out: Path) -> Path:
    """Return where a run keeps what it tells its jobs: beside Snakemake's own state."""
    return Path(".snakemake", "linmed", digest(str(out)))


def claim(folder: Path) -> None:
    """Lock a folder until this process ends, however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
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
