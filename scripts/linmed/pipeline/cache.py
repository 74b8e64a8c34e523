"""Work on one file or one sample, kept from run to run under the checksum of its content."""

import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from linmed.core.checksum import sha256
from linmed.pipeline.checksums import (
    code_checksum,
    digest,
    is_unchanged,
    read_json,
    signature,
    write_json,
)

CONTENTS = "contents.json"


@dataclass
class WorkCache:
    """A folder of folders, each of which appears whole or not at all."""

    root: Path
    used: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)

    def folder(self, key: Any, fill: Callable[[Path], None]) -> Path:
        """Return a folder made by `fill`, which runs only if no earlier run had the same key.

        The key is any JSON value that holds all that the content depends on, apart from the code.
        """
        folder = self.root / digest([key, code_checksum("pipeline.array_files", "read.arrays")])
        if folder not in self.used and folder.exists() and not _is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            _build(folder, fill)
        self.used.add(folder)
        return folder

    def discard_unused(self) -> None:
        """Remove every folder that was not asked for."""
        for folder in set(self.root.glob("*")) - self.used:
            shutil.rmtree(folder, ignore_errors=True)


def _build(folder: Path, fill: Callable[[Path], None]) -> None:
    draft = folder.with_name(f"draft-{uuid.uuid4().hex}")
    draft.mkdir(parents=True)
    try:
        fill(draft)
        write_json({p.name: [signature(p), sha256(p)] for p in draft.iterdir()}, draft / CONTENTS)
        try:
            draft.rename(folder)
        except OSError:
            if not (folder / CONTENTS).exists():  # otherwise another job got there first
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    contents = read_json(folder / CONTENTS)
    return bool(contents) and all(is_unchanged(folder / n, *then) for n, then in contents.items())
