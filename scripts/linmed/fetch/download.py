"""Download a URL once, and keep it only if it is whole.

A download lives at `CACHE/<digest of the URL>/<its own SHA-256>`. One rename publishes
the content together with its checksum, so runs can share a cache without locks.
"""

import hashlib
import math
import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import sleep

import platformdirs
import requests
import tenacity

from linmed.core.checksum import sha256
from linmed.core.errors import InputError
from linmed.fetch.failures import (
    DownloadError,
    NotFoundError,
    UnreachableError,
    check_content,
    check_size,
    check_status,
)

LONGEST_WAIT_SECONDS = 120.0
TIMEOUT_SECONDS = (15.0, 120.0)  # to connect, and between two blocks
# With a transfer encoding, the stated length would no longer tell a cut stream from a whole one.
HEADERS = {"User-Agent": "linmed", "Accept-Encoding": "identity"}

Check = Callable[[Path, str], None]


@dataclass(frozen=True)
class Download:
    """A verified file in the cache."""

    url: str
    path: Path
    sha256: str

    def place(self, target: Path) -> Path:
        """Make the file appear at `target`, without a copy where the file system allows it."""
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            target.hardlink_to(self.path)
        except OSError:
            shutil.copyfile(self.path, target)
        return target


@dataclass(frozen=True)
class Cache:
    """A folder of downloads. An `offline` cache answers only from what it already holds."""

    folder: Path
    offline: bool = False

    @classmethod
    def at(cls, folder: str | Path | None) -> "Cache":
        """Return the cache in `folder`, or in the user's cache folder."""
        return cls(Path(folder or platformdirs.user_cache_dir("linmed")))

    def get(self, url: str, check: Check = check_content) -> Download:
        """Return the content of `url`. `check` raises `DownloadError` to reject a new download."""
        entry = self.folder / hashlib.sha256(url.encode()).hexdigest()[:24]
        for path in sorted(entry.glob("?" * 64)):
            if sha256(path) == path.name:
                return Download(url, path, path.name)
        if self.offline:
            raise NotFoundError(f"{url} is not in the cache")
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(DownloadError),
            stop=lambda state: state.upcoming_sleep > LONGEST_WAIT_SECONDS,
            wait=_seconds_to_wait,
            sleep=sleep,
            reraise=True,
        )
        try:
            path = retrying(_download, url, entry, check)
        except DownloadError as error:
            raise type(error)(f"Cannot download {url}: {error}") from None
        except OSError as error:
            raise InputError(
                f"Cannot write to the download cache {self.folder}: {error.strerror}. "
                "Choose another folder with --cache."
            ) from None
        return Download(url, path, path.name)


def _download(url: str, entry: Path, check: Check) -> Path:
    entry.parent.mkdir(parents=True, exist_ok=True)
    draft = entry.with_name(f"{uuid.uuid4().hex}.part")
    try:
        _stream(url, draft)
        check(draft, url)
        entry.mkdir(exist_ok=True)
        return draft.replace(entry / sha256(draft))
    finally:
        draft.unlink(missing_ok=True)


def _stream(url: str, path: Path) -> None:
    try:
        with (
            path.open("wb") as file,
            requests.get(url, headers=HEADERS, stream=True, timeout=TIMEOUT_SECONDS) as response,
        ):
            check_status(response)
            stated = response.headers.get("Content-Length", "")
            check_size(float(stated) if stated.isdecimal() else 0, url)
            for block in response.iter_content(1 << 20):
                file.write(block)
                check_size(file.tell(), url)
    except requests.exceptions.SSLError:
        raise DownloadError(
            "the secure connection failed. If your site has its own certificates, name them in "
            "the variable REQUESTS_CA_BUNDLE."
        ) from None
    except requests.exceptions.ChunkedEncodingError:
        raise DownloadError("the transfer broke off. Try again later.") from None
    except (requests.ConnectionError, requests.Timeout):
        raise UnreachableError(
            "the server does not answer. Check the address and the network, or download the "
            "file elsewhere and give its path."
        ) from None
    except requests.RequestException as error:
        raise InputError(
            f"Cannot download {url}: {error}. Give an http:// or https:// address of a file."
        ) from None


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    """Back off, or obey the server. A failure that is not worth another attempt waits for ever."""
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, DownloadError)
    is_last = state.attempt_number >= error.attempts
    return math.inf if is_last else max(tenacity.wait_exponential()(state), error.wait)
