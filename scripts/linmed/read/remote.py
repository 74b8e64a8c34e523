"""Turn a URL or a GEO accession into local files that the readers take."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from linmed.core.errors import InputError
from linmed.fetch.archives import is_archive, may_hold_ratios, unpack
from linmed.fetch.download import Download
from linmed.fetch.geo import Geo
from linmed.fetch.sources import geo_accession, mirrored, named_by_source, plain_name, url_name
from linmed.read.arrays import READERS, ArrayFile, array_files
from linmed.read.formats.geo_samples import dye_of_test, why_unusable
from linmed.read.geo_accessions import Holdings, download_accession
from linmed.read.tables.cells import listed
from linmed.read.tables.source import Source


class Fetched(NamedTuple):
    """The files of arrays, the address behind every file and probe map, and notes for the user."""

    arrays: list[ArrayFile]
    urls: dict[Path, str]
    notes: list[str]


def fetch_source(
    source: str, folder: Path, geo: Geo, may_be_array: Callable[[str], bool] = lambda name: True
) -> Fetched:
    """Put a remote source's files into `folder`. `may_be_array` picks among an archive's names."""
    with named_by_source({folder: source}):
        if accession := geo_accession(source):
            return _place_holdings(download_accession(geo, accession), folder, accession)
        url = mirrored(source, geo.files_url)
        paths = _place(geo.cache.get(url), folder / url_name(url), may_be_array)
        if not paths:
            raise InputError(f"The archive {url} holds no array files. Check the address.")
        return Fetched(array_files(paths), dict.fromkeys(paths, url), [])


def _place(download: Download, path: Path, wanted: Callable[[str], bool]) -> list[Path]:
    if is_archive(download.path):
        return unpack(download.path, path.parent, wanted, download.url)
    return [download.place(path)]


def _place_holdings(holdings: Holdings, folder: Path, accession: str) -> Fetched:
    urls, arrays = {}, []

    def probe_map(platform: str | None) -> Path | None:
        if platform not in holdings.platforms:
            return None
        download, record = holdings.platforms[platform]
        if (path := folder / plain_name(f"{platform}.soft")) not in urls:
            if record:
                path.write_bytes(record.as_soft())
            else:
                download.place(path)
            urls[path] = download.url
        return path

    for name, (download, platform) in holdings.tables.items():
        urls[path := download.place(folder / name)] = download.url
        arrays.append(ArrayFile(path, probe_map(platform)))
    scanned = _scanner_files(holdings, folder)
    swaps = {"cy3", "cy5"} <= set(map(dye_of_test, holdings.usable))
    for sample in holdings.usable:
        if sample.accession in scanned:
            path, urls[path] = scanned[sample.accession]
            platform = sample.text("platform_id")
            arrays.append(ArrayFile(path, probe_map(platform), dye_of_test(sample), swaps))
    if not arrays:
        raise InputError(
            f"{accession} has no values in its tables, and its supplementary files hold no "
            "scanner files of ratios. Give another series, or ask its submitters for the data."
        )
    return Fetched(arrays, urls, _notes(holdings, set(scanned), accession))


def _scanner_files(holdings: Holdings, folder: Path) -> dict[str, tuple[Path, str]]:
    """Return one file for each usable sample, renamed after it, and its address."""
    usable = {sample.accession for sample in holdings.usable}

    def wanted(name: str) -> bool:
        return _owner(name) in usable and may_hold_ratios(name)

    candidates = defaultdict[str, dict[Path, str]](dict)
    for name, download in holdings.supplements.items():
        for path in _place(download, folder / name, wanted):
            candidates[_owner(path.name)][path] = download.url
    files = {}
    for sample, urls in candidates.items():
        best = _best_file(sample, list(urls))
        extensions = best.name.removeprefix(Source(best).stem)
        files[sample] = best.rename(folder / f"{sample}{extensions}"), urls[best]
    return files


def _owner(name: str) -> str:
    return re.split(r"[^A-Za-z0-9]", name)[0].upper()


def _best_file(sample: str, paths: list[Path]) -> Path:
    """Prefer a scanner's own table to what was derived from it."""

    def rank(path: Path) -> tuple[int, bool]:
        source = Source(path)
        known = (place for place, reader in enumerate(READERS) if reader.recognises(source))
        return next(known, len(READERS)), ".gff" in path.suffixes

    best, *others = sorted(paths, key=rank)
    if others and rank(others[0]) == rank(best):
        raise InputError(
            f"{sample} has several files of ratios ({listed(path.name for path in paths)}). "
            "Give the URLs of those you want as the sources of a sample sheet."
        )
    return best


def _notes(holdings: Holdings, scanned: set[str], accession: str) -> list[str]:
    if not scanned:
        return [
            f"The server has no family file of {accession}, so its series matrix was read, which "
            "lacks the definition of the values."
        ] * holdings.from_matrices
    left_out = defaultdict(list)
    for sample in holdings.samples:
        if sample.accession not in scanned:
            why = why_unusable(sample, holdings.series) or "without a file of ratios"
            left_out[why].append(sample.accession)
    return [
        f"{accession} has no values in its tables, so its supplementary files were read.",
        *(f"GEO samples left out ({why}): {listed(who)}." for why, who in left_out.items()),
    ]
