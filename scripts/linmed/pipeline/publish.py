"""Move finished results into the user's folder, without harming anything that is there.

The record (`run.json`) lists the checksum of every result. It is removed first and written last,
so a folder that has one is complete, and from one run.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from linmed.core.checksum import sha256
from linmed.core.errors import InputError
from linmed.pipeline.checksums import read_json, write_json

WORK = ".linmed"
STEPS, KEPT, RECEIPTS = "steps", "kept", "receipts"  # the working folders of each product
RECORDS = {"results": "run.json", "papers": "reproduce.json"}
FORMAT_VERSION = 1
SET_ASIDE = re.compile(r"\.edited-[0-9a-f]{8}\.")


def read_record(path: Path) -> dict[str, Any] | None:
    """Return a record that linmed wrote, or None for any other file."""
    record = read_json(path)
    if not (isinstance(record, dict) and record.get("format") == "linmed"):
        return None
    if record.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path} was written by a newer linmed. Upgrade linmed to use it.")
    return record


def published_paths(out: Path) -> set[Path]:
    """Return the files that linmed has written in `out`."""
    return {(out / name).resolve() for product in RECORDS for name in _written(out, product)}


def published_tables(out: Path, names: list[str]) -> dict[str, Path]:
    """Return the named tables of the last complete run, but for those that are gone or edited."""
    outputs = (read_record(out / RECORDS["results"]) or {}).get("outputs", {})
    paths = {name: out / f"{name}.tsv" for name in names}
    return {
        name: path
        for name, path in paths.items()
        if path.is_file() and sha256(path) == outputs.get(path.name)
    }


def refuse_foreign(out: Path, product: str, names: Iterable[str]) -> None:
    """Stop if something that linmed did not write has the name of a result, or of its folder."""
    written = _written(out, product)
    for name in names:
        path = out / name
        for obstacle, blocks in [
            (path, os.path.lexists(path) and not (name in written and path.is_file())),
            (path.parent, os.path.lexists(path.parent) and not path.parent.is_dir()),
        ]:
            if blocks:
                raise InputError(
                    f"{obstacle} was not written by linmed, which needs its name. Move it away "
                    "and run the same command again, or choose another --out."
                )


def publish(out: Path, product: str, drafts: Path) -> list[Path]:
    """Move the results that the record in `drafts` lists into `out`, and then that record.

    Returns where results that the user had edited were set aside.
    """
    last = RECORDS[product]
    files = read_json(drafts / last)["outputs"] | {last: sha256(drafts / last)}
    refuse_foreign(out, product, files)
    written = _written(out, product)
    found = {name: sha256(out / name) for name in {*files, *written} if (out / name).is_file()}
    due = [name for name, checksum in files.items() if found.get(name) != checksum]
    for name in due:
        with (drafts / name).open("rb") as draft:
            os.fsync(draft.fileno())
    new = {name: [checksum] for name, checksum in files.items()}
    either = {name: written.get(name, []) + new.get(name, []) for name in {*written, *new}}
    write_json(either, _ledger(out, product))  # lets the next run finish if this one is killed

    edited = []
    for name in sorted(found, key=lambda name: name != last):
        path = out / name
        if found[name] not in either[name]:
            if name in files:
                edited.append(path.rename(path.with_stem(f"{path.stem}.edited-{found[name][:8]}")))
        elif name in due or name not in files:
            path.unlink()
    for name in due:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (drafts / name).replace(out / name)
    write_json(new, _ledger(out, product))
    for folder in {(out / name).parent for name in written} - {out}:
        with suppress(OSError):  # only an empty folder goes
            folder.rmdir()
    return edited


def _ledger(out: Path, product: str) -> Path:
    return out / WORK / product / "published.json"


def _written(out: Path, product: str) -> dict[str, list[str]]:
    """Return the checksums with which linmed may have left each file in `out`."""
    written = read_json(_ledger(out, product)) or {}
    path = out / RECORDS[product]
    if record := read_record(path):  # it outlives the working folder
        for name, checksum in (record["outputs"] | {path.name: sha256(path)}).items():
            written.setdefault(name, []).append(checksum)
    return {
        name: sums
        for name, sums in written.items()
        if not Path(name).is_absolute() and ".." not in Path(name).parts
    }
