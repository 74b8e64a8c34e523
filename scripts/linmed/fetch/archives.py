"""Unpack tar and zip archives. A member's name never decides which folder it lands in."""

import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

from linmed.core.errors import InputError
from linmed.fetch.failures import MAX_MEMBERS, check_unpacked_size
from linmed.fetch.sources import plain_name

# Not images, and not the single channels of NimbleGen or Affymetrix.
_TABLES = re.compile(
    r"(?i)^(?!\.|readme).*(?<!pair)\.(txt|gpr|tsv|csv|seg|cnr|cns|cn|sproc|xlsx?|gff|adf|sdrf)(\.gz)?$"
)


def may_hold_ratios(name: str) -> bool:
    """Tell from its name whether a study's file may hold ratios, or describe them."""
    return bool(_TABLES.search(name))


def is_archive(path: Path) -> bool:
    """Tell whether a file is a tar or zip archive. A workbook is a zip file, but not an archive."""
    if tarfile.is_tarfile(path):
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    except zipfile.BadZipFile:
        return False


def unpack(path: Path, folder: Path, wanted: Callable[[str], bool], url: str) -> list[Path]:
    """Write the regular files whose names are `wanted` side by side into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    written, unpacked_bytes = [], 0
    try:
        for count, (name, size, opened) in enumerate(_members(path), 1):
            if count > MAX_MEMBERS:
                raise InputError(f"{url} passes the limit of {MAX_MEMBERS:,} files an archive.")
            unpacked_bytes += size
            check_unpacked_size(unpacked_bytes, path.stat().st_size, url)
            target = folder / plain_name(name)
            if wanted(target.name):
                with opened() as content, target.open("xb") as file:
                    shutil.copyfileobj(content, file)
                written.append(target)
    except FileExistsError:
        raise InputError(
            f"{url} holds two files named {target.name}. Unpack it yourself, and give each file "
            "its own sample name in a sample sheet."
        ) from None
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"Cannot unpack {url}: {error}. Unpack it yourself and give the folder."
        ) from None
    return sorted(written)


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], Any]]]:
    """Yield the name and the size of each regular file, and how to open it."""
    # Tar comes first: a tar archive whose last member is a workbook also passes for a zip file.
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            for item in filter(tarfile.TarInfo.isfile, tar):
                yield item.name, item.size, partial(tar.extractfile, item)
    else:
        with zipfile.ZipFile(path) as archive:
            for entry in filterfalse(zipfile.ZipInfo.is_dir, archive.infolist()):
                yield entry.filename, entry.file_size, partial(archive.open, entry)
