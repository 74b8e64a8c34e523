"""Where GEO keeps its records and files, and how it says that it will not give them."""

import html
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlencode

from linmed.core.errors import InputError
from linmed.fetch.download import Cache, Download
from linmed.fetch.failures import DownloadError, check_content

_REFUSALS = {
    "is currently private": "is private. Until its release, download its files with the "
    "reviewer's token and give their paths",
    "was deleted by": "was deleted from GEO. Its page there may name a replacement",
    "could not find a public or private": "is not in GEO. Check its digits",
}


@dataclass(frozen=True)
class Geo:
    """GEO's file server and its service for single records, behind a cache."""

    cache: Cache
    files_url: str
    query_url: str

    def family(self, series: str) -> Download:
        """Return the SOFT file that holds a series with all its platforms and samples."""
        return self._file(series, "soft", f"{series}_family.soft.gz")

    def matrix(self, series: str, platform: str | None = None) -> Download:
        """Return a series matrix. Name the platform only if the series has several."""
        part = f"{series}-{platform}" if platform else series
        return self._file(series, "matrix", f"{part}_series_matrix.txt.gz")

    def supplement(self, accession: str, name: str) -> Download:
        """Return a supplementary file of a series or a sample."""
        return self._file(accession, "suppl", name)

    def record(self, accession: str, *, table: bool = True) -> Download:
        """Return one series, sample or platform as SOFT."""
        view = "full" if table else "brief"
        query = urlencode({"targ": "self", "acc": accession, "form": "text", "view": view})
        return self.cache.get(
            f"{self.query_url}?{query}", lambda path, url: _check_record(path, url, accession)
        )

    def _file(self, accession: str, kind: str, name: str) -> Download:
        branch = "series" if accession.startswith("GSE") else "samples"
        thousand = re.sub(r"\d{1,3}$", "nnn", accession)  # GSE2221 is in GSE2nnn
        path = "/".join(quote(part, safe="") for part in (branch, thousand, accession, kind, name))
        return self.cache.get(f"{self.files_url.rstrip('/')}/{path}")


def _check_record(path: Path, url: str, accession: str) -> None:
    with path.open("rb") as file:
        head = file.read(1 << 20).decode(errors="replace").lstrip()
    if head.startswith("^"):
        return check_content(path, url)
    page = " ".join(html.unescape(head).lower().split())
    if refusal := next((why for words, why in _REFUSALS.items() if words in page), None):
        raise InputError(f"{accession} {refusal}.")
    check_content(path, url)
    raise DownloadError(f"the answer is not a GEO record. Check that {accession} is public.")
