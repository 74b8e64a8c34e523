"""Where the UCSC Genome Browser keeps genes and cytobands."""

from dataclasses import replace
from itertools import product

from linmed.core.errors import InputError
from linmed.fetch.download import Cache, Download
from linmed.fetch.failures import DownloadError, ForbiddenError, NotFoundError

# refFlat is the smaller of the two RefSeq tables, but not every build or mirror has it.
TABLES = {"genes": ("refFlat", "refGene"), "cytobands": ("cytoBand",)}


def ucsc_table(cache: Cache, server: str, build: str, table: str) -> Download:
    """Return the `genes` or the `cytobands` of a build, from the cache if either table is there."""
    urls = [f"{server.rstrip('/')}/{build}/database/{name}.txt.gz" for name in TABLES[table]]
    for each, url in product((replace(cache, offline=True), cache), urls):
        try:
            return each.get(url)
        except DownloadError as error:
            failure = error
            if not isinstance(error, NotFoundError | ForbiddenError):
                break
    cure = f"You can also name a mirror with --ucsc-url, or a file with --{table}."
    raise InputError(f"{failure} {cure}")
