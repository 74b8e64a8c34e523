"""Fetch all that a config leaves to be downloaded."""

from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from linmed.core.checksum import sha256
from linmed.core.errors import InputError
from linmed.fetch.download import Cache, Download
from linmed.fetch.failures import DownloadError, NotFoundError, try_all
from linmed.fetch.geo import Geo
from linmed.fetch.ucsc import ucsc_table
from linmed.pipeline.checksums import write_json
from linmed.pipeline.config import Config
from linmed.pipeline.inputs import LISTING, may_be_array, missing_annotation
from linmed.prepare.lift import chain_name, chain_route
from linmed.read.remote import fetch_source

Listing = dict[str, Any]
AT_ONCE = 3  # more would be impolite to a public server


def download(config: Config, remote: Sequence[str], folder: Path) -> None:
    """Put the remote sources and the missing annotation into `folder`, and list them there.

    One failure stops no other download, and the error names every one.
    """
    cache = Cache.at(config["cache"])
    geo = Geo(cache, config["geo_url"], config["geo_query_url"])

    def arrays(number: int, source: str) -> Listing:
        def name(path: Path | None) -> str | None:
            return path.relative_to(folder).as_posix() if path else None

        files, urls, notes = fetch_source(source, folder / str(number), geo, may_be_array)
        return {
            "source": source,
            "folder": str(number),
            "arrays": [[name(f.path), name(f.probe_map), *f[2:]] for f in files],
            "files": {name(path): [url, sha256(path)] for path, url in urls.items()},
            "notes": notes,
        }

    def annotation(table: str) -> Listing:
        found = ucsc_table(cache, config["ucsc_url"], config["lift_to"] or config["genome"], table)
        return {"files": {found.place(folder / f"{table}.txt.gz").name: [found.url, found.sha256]}}

    folder.mkdir(parents=True, exist_ok=True)
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        tasks = [pool.submit(arrays, *each) for each in enumerate(remote)]
        tasks += [pool.submit(annotation, table) for table in missing_annotation(config)]
        write_json(try_all(Future.result, tasks), folder / LISTING)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # so that an interrupt is prompt


def download_chains(config: Config, builds: Collection[str], folder: Path) -> None:
    """Put the chains that lead from these builds to `lift_to` into `folder`, and list them."""
    files: dict[str, Download] = {}

    def find(source: str, target: str) -> Path | None:
        name = chain_name(source, target)
        url = f"{config['ucsc_url'].rstrip('/')}/{source}/liftOver/{name}"
        try:
            found = files[name] = files.get(name) or Cache.at(config["cache"]).get(url)
        except NotFoundError:
            return None
        except DownloadError as error:
            raise InputError(f"{error} You can also name a folder with --chains.") from None
        return found.path

    folder.mkdir(parents=True, exist_ok=True)
    target = config["lift_to"]
    try_all(lambda build: chain_route(build, target, find), sorted({*builds} - {target}))
    placed = {
        file.place(folder / name).name: [file.url, file.sha256] for name, file in files.items()
    }
    write_json([{"files": placed}], folder / LISTING)
