"""Recognise a failed or oversized download, also when the server calls it a success."""

import gzip
import re
import tarfile
import zipfile
from collections.abc import Callable, Collection
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import requests
from isal import igzip, isal_zlib
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from linmed.core.errors import InputError

# Real cohorts stay far below each limit.
MAX_BYTES = 200 * 10**9
MAX_MEMBERS = 100_000
MAX_EXPANSION = 200  # tables of numbers pack about 4 to 1
ALWAYS_UNPACKED_BYTES = 10**8
_WEB_PAGE = re.compile(rb"\W{0,100}?<(\?xml|!--|!doctype|html|head|body)", re.IGNORECASE)
_GEO_TABLE = re.compile(rb"!(?:[Ss]ample|[Pp]latform|series_matrix)_table_(begin|end)")
_BLOCK_BYTES = 1 << 22
_Item = TypeVar("_Item")
_Arrived = TypeVar("_Arrived")


class DownloadError(InputError):
    """A failure that may pass, so it is worth a few attempts."""

    attempts = 5

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait  # the seconds that the server asks for


class NotFoundError(DownloadError):
    """The server denies having the file. GEO does that now and then for files that exist."""

    attempts = 3


class ForbiddenError(DownloadError):
    """The server withholds a file that it may well have, so no other file stands in for it."""

    attempts = 3


class UnreachableError(DownloadError):
    """There is no answer at all, as on a machine without a network."""


def try_all(fetch: Callable[[_Item], _Arrived], items: Collection[_Item]) -> list[_Arrived]:
    """Fetch every item, whatever happens to the others, and then name all that are missing."""
    arrived, errors = [], []
    for item in items:
        try:
            arrived.append(fetch(item))
        except InputError as error:
            errors.append(str(error))
    if errors and len(items) > 1:
        errors.append(
            f"{len(errors)} of {len(items)} downloads are missing. The others are in the cache, "
            "so the same command fetches only these."
        )
    if errors:
        raise InputError("\n".join(errors))
    return arrived


def check_status(response: requests.Response) -> None:
    """Reject any answer but a whole file."""
    status = response.status_code
    answer = f"the server answers with status {status}."
    if status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        seconds = 0.0
        with suppress(InvalidHeader):
            seconds = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        cause = "It has had too many requests" if status < 500 else "It is out of order"
        raise DownloadError(f"{answer} {cause}; try again later.", seconds)
    if status != HTTPStatus.OK:
        error = ForbiddenError if status == HTTPStatus.FORBIDDEN else NotFoundError
        raise error(
            f"{answer} Try again later, and check that the address is right and needs no login."
        )


def check_size(size_bytes: float, url: str) -> None:
    """Refuse a download that is, or says that it will be, too large."""
    if size_bytes > MAX_BYTES:
        raise InputError(f"{url} passes the limit of {MAX_BYTES / 1e9:g} GB. Check the address.")


def check_unpacked_size(unpacked_bytes: int, packed_bytes: int, name: str) -> None:
    """Refuse a file that has grown too much, so far, in being unpacked."""
    limit = min(MAX_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes))
    if unpacked_bytes > limit:
        raise InputError(
            f"{name} unpacks to more than {limit / 1e9:.3g} GB, the limit for a download of its "
            "size. If it is the right file, unpack it yourself and give the folder."
        )


def check_content(path: Path, url: str) -> None:
    """Reject an empty answer, a web page, and a file whose format shows that it was cut."""
    with path.open("rb") as file:
        head = file.read(512)
    if not head:
        raise DownloadError("the answer is empty. Try again later.")
    if _WEB_PAGE.match(head):
        raise DownloadError(
            "the answer is a web page, such as a CAPTCHA, a login or a preview, and not data. "
            "Try again later, or download the file in a browser and give its path."
        )
    with suppress(EOFError, gzip.BadGzipFile, isal_zlib.error, tarfile.TarError):  # type: ignore[arg-type]
        if _is_whole(path, head, url):
            return
    raise DownloadError("the file arrives cut short or damaged. Try again later.")


def _is_whole(path: Path, head: bytes, url: str) -> bool:
    """Read to the end, where gzip checks its own sum and no GEO table may still be open."""
    if head.startswith(b"PK\x03\x04"):
        return zipfile.is_zipfile(path)  # the index is at the very end
    if head[257:262] == b"ustar":
        with tarfile.open(path, "r:") as archive:
            archive.getmembers()
            return archive.offset + tarfile.BLOCKSIZE <= path.stat().st_size  # the end marker
    in_table, tail = False, b""
    with igzip.open(path) if head.startswith(b"\x1f\x8b") else path.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            check_unpacked_size(stream.tell(), path.stat().st_size, url)
            if markers := _GEO_TABLE.findall(tail + block):
                in_table = markers[-1] == b"begin"
            tail = block[-32:]
    return not in_table
