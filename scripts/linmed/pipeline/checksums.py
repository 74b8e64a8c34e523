"""Checksums of files and of code, by which a run knows what has changed."""

import hashlib
import json
import re
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from linmed.core.bundle import PACKAGE, RESOURCES
from linmed.core.checksum import sha256

# A file this young could change again within one tick of a coarse file-system clock.
SETTLING_NS = 2 * 10**9
LIBRARIES = ("linmed", "snakemake", "numpy", "scipy", "numba", "polars", "pandas", "matplotlib")
_IMPORT = re.compile(r"^ *from linmed\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def signature(path: Path) -> list[int]:
    """Return what any write alters. Unlike the modification time, ctime cannot be set back."""
    status = path.stat()
    return [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]


def is_unchanged(path: Path, then: list[int], checksum: str) -> bool:
    """Tell whether a file has the content that it had, reading it only if it was touched."""
    return path.is_file() and (signature(path) == then or sha256(path) == checksum)


def read_json(path: Path) -> Any:
    """Return a file's JSON, or None if it is absent or damaged."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def write_json(value: Any, path: Path) -> None:
    """Replace a JSON file in one move."""
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")
    draft.replace(path)


def digest(value: Any) -> str:
    """Return a short name for a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


@cache
def versions() -> dict[str, str]:
    """Return the versions of linmed and of the libraries that shape its results."""
    return {library: version(library) for library in LIBRARIES}


@cache
def code_checksum(*modules: str) -> str:
    """Return a checksum of modules of linmed, all that they import, and the libraries' versions."""
    found: dict[str, str] = {}
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        found[module], imported = _source(module)
        waiting |= imported - found.keys()
    shared = [sha256(path) for path in sorted(RESOURCES.glob("*.*"))]
    text = json.dumps([found, shared, versions()], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def _source(module: str) -> tuple[str, set[str]]:
    """Return the checksum of a module with its package's data files, and what it imports."""
    path = PACKAGE / f"{module.replace('.', '/')}.py"
    text = path.read_text(encoding="utf-8")
    imported = set()
    for home, names in _IMPORT.findall(text):
        if (folder := PACKAGE / home.replace(".", "/")).is_dir():
            candidates = ["__init__", *re.findall(r"\w+", names)]
            imported |= {f"{home}.{n}" for n in candidates if (folder / f"{n}.py").exists()}
        else:
            imported.add(home)
    return digest([text, _data_checksums(path.parent)]), imported


@cache
def _data_checksums(package: Path) -> list[str]:
    files = (path for path in sorted(package.rglob("*.*")) if path.is_file())
    return [sha256(path) for path in files if path.suffix != ".py" and path.parent.name[0] != "_"]


class Checksums:
    """Checksums that are remembered between runs, so that an idle run reads no large file."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._known = read_json(file) or {}
        self._is_saved = True

    def of(self, path: Path) -> str:
        """Return the checksum of a file."""
        now, key = signature(path), str(path.resolve())
        before, checksum = self._known.get(key, (None, None))
        if before != now:
            checksum = sha256(path)
            if time.time_ns() - now[-1] > SETTLING_NS:
                self._known[key], self._is_saved = [now, checksum], False
        return checksum

    def save(self) -> None:
        """Remember the checksums of the files that still exist."""
        if not self._is_saved:
            write_json({k: v for k, v in self._known.items() if Path(k).exists()}, self._file)
            self._is_saved = True
