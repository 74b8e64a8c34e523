"""Tell remote sources from local ones, and name their files. This module imports nothing heavy."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from linmed.core.errors import InputError

_LONGEST_NAME_BYTES = 200
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_GEO_PAGE = r"https?://www\.ncbi\.nlm\.nih\.gov/geo/query/acc\.cgi\?acc="
_ACCESSION = re.compile(f"(?:{_GEO_PAGE})?(G(?:SE|SM|PL|DS)[0-9]{{1,12}})", re.IGNORECASE)
_GEO_FILES = re.compile(r"(?:ftp|https?)://ftp\.ncbi\.(?:nlm\.)?nih\.gov/geo(/.*)", re.IGNORECASE)


def geo_accession(source: str) -> str | None:
    """Return the GEO accession that `source` is, or whose web page it is, in capitals.

    >>> geo_accession("gse16"), geo_accession("GSE16.txt")
    ('GSE16', None)
    >>> geo_accession("https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GSM804")
    'GSM804'
    """
    match = _ACCESSION.fullmatch(source)
    return match[1].upper() if match else None


def mirrored(url: str, geo_url: str) -> str:
    """Return the address of a GEO file on the chosen server, and any other address unchanged.

    >>> mirrored("ftp://ftp.ncbi.nlm.nih.gov/geo/series/a.tar", "https://example.org/geo/")
    'https://example.org/geo/series/a.tar'
    """
    match = _GEO_FILES.fullmatch(url)
    return geo_url.rstrip("/") + match[1] if match else url


def is_remote(source: str) -> bool:
    """Tell whether `source` is a URL or a GEO accession.

    >>> [is_remote(source) for source in ("GSE16", "https://example.org/a.seg", "./GSE16")]
    [True, True, False]
    """
    return bool(_URL.match(source) or geo_accession(source))


def plain_name(name: str) -> str:
    r"""Return the last part of a path, as a name that is safe on any file system.

    >>> plain_name("../../etc/passwd"), plain_name("C:\\data\\a?.txt"), plain_name("data/..")
    ('passwd', 'a_.txt', 'download')
    """
    last = re.sub(r'[\x00-\x1f:*?"<>|]', "_", re.split(r"[/\\]", name)[-1])
    short = last.encode(errors="replace")[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return short if short.strip(". ") else "download"


def url_name(url: str) -> str:
    """Return the name under which the file at an address is kept."""
    return plain_name(unquote(re.split("[?#]", url)[0]))


def shown_name(source: str, name: str) -> str:
    """Return what the user calls one of a source's files.

    >>> shown_name("https://example.org/a.txt", "a.txt"), shown_name("GSE1", "GSM2.txt")
    ('https://example.org/a.txt', 'GSE1/GSM2.txt')
    """
    return source if name == url_name(source) else f"{source}/{name}"


@contextmanager
def named_by_source(sources: Mapping[Path, str]) -> Iterator[None]:
    """Reword errors so that they name the source of each of these folders or files instead."""
    try:
        yield
    except InputError as error:
        message = str(error)
        for path, source in sorted(sources.items(), reverse=True):  # `10` before `1`
            own_file = rf"(?:/{re.escape(url_name(source))}(?!\.?[\w-]))?"
            message = source.join(re.split(re.escape(str(path)) + own_file, message))
        raise InputError(message) from error
