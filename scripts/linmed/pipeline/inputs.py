"""Find the files behind a config. Nothing heavy is imported unless there is a sample sheet."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from linmed.core.errors import InputError
from linmed.core.settings import SETTINGS
from linmed.fetch.sources import is_remote
from linmed.pipeline.config import Config, as_list
from linmed.pipeline.publish import SET_ASIDE, published_paths

if TYPE_CHECKING:
    from linmed.read.sheet import SheetRow

# What lies beside arrays in a real folder. Any other file must be readable, or the run stops:
# a damaged array is never passed over.
NOT_ARRAYS = (
    *(".md", ".pdf", ".html", ".doc", ".docx", ".log", ".json", ".yaml", ".yml", ".xml"),
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".shp", ".md5", ".sha256"),
    *(".r", ".py", ".sh", ".ini", ".db", "readme", "readme.txt"),
)
BED = (".bed", ".bed.gz")  # annotation, unless a folder holds nothing else
HIDDEN = (".", "~$", "__MACOSX")
LISTING = "downloads.json"


def find_arrays(config: Config, skip: Collection[Path] = ()) -> tuple[list[list[str]], list[str]]:
    """Return the source and path of each local file of arrays, and the sources to download."""
    rows = sample_sheet(config)
    if config["phenotype"] or config["survival"] or config["adjust"]:
        import polars as pl

        from linmed.associate.phenotypes import check_columns

        cells = [row.cells | {"sample": row.sample} for row in rows if not row.exclude]
        table = pl.DataFrame(cells, dict.fromkeys(cells[0] if cells else ["sample"], pl.String))
        try:
            check_columns(table, config["phenotype"], config["survival"], config["adjust"])
        except InputError as error:
            raise InputError(f"{config['samples']}: {error}" if rows else str(error)) from None
    sources = {*config["inputs"], *(row.source for row in rows if row.source)}
    skip = {*skip, *(path.resolve() for path in named_files(config))}
    files = [
        [name, str(path)]
        for source, name in short_names(sources).items()
        for path in files_of(Path(source), skip)
    ]
    return files, sorted(filter(is_remote, sources))


def sample_sheet(config: Config) -> "list[SheetRow]":
    """Read the sample sheet, if there is one."""
    if not config["samples"]:
        return []
    from linmed.read.sheet import read_sheet

    return read_sheet(Path(config["samples"]), sources=not config["inputs"])


def missing_annotation(config: Config) -> list[str]:
    """Return which of the genes and the cytobands are to be downloaded."""
    is_known = config["lift_to"] or config["genome"]
    return [table for table in ("genes", "cytobands") if is_known and not config[table]]


def named_files(config: Config) -> list[Path]:
    """Return the files that settings name, apart from the arrays."""
    names = [name for name, setting in SETTINGS.items() if setting.get("format") == "file"]
    paths = [path for name in names for path in as_list(config[name])]
    return [*map(Path, paths), *map(Path, chain_files(config))]


def chain_files(config: Config) -> list[str]:
    """Return the files of the folder `chains`, if they are needed."""
    if not (config["lift_to"] and config["chains"]):
        return []
    return sorted(map(str, Path(config["chains"]).glob("*.over.chain*")))


def may_be_array(name: str, others: tuple[str, ...] = NOT_ARRAYS + BED) -> bool:
    """Tell whether a file in a folder or an archive is to be read."""
    return not (name.startswith(HIDDEN) or name.lower().endswith(others) or SET_ASIDE.search(name))


def files_of(source: Path, skip: Collection[Path] = ()) -> list[Path]:
    """Return a file itself, or the array files below a folder but for results and `skip`."""
    if not source.exists():
        raise InputError(f"{source} does not exist. Check the path.")
    if not source.is_dir():
        return [source]
    if files := sorted(_below(source, set(skip))):
        return [path for path in files if may_be_array(path.name)] or files
    raise InputError(f"{source} holds no array files. Check the path.")


def short_names(sources: Collection[str]) -> dict[str, str]:
    """Name each local source by its part below their common folder, which survives a move."""
    local = sorted(source for source in sources if not is_remote(source))
    common = os.path.commonpath([Path(source).parent for source in local]) if local else ""
    return {source: os.path.relpath(source, common) for source in local}


def _below(folder: Path, skip: set[Path]) -> Iterator[Path]:
    skip = skip | published_paths(folder)
    for path in folder.iterdir():
        if not path.is_dir():
            if may_be_array(path.name, NOT_ARRAYS) and path.resolve() not in skip:
                yield path
        elif not path.name.startswith(HIDDEN):
            leads_in_a_circle = folder.resolve().is_relative_to(path.resolve())
            yield from [] if leads_in_a_circle else _below(path, skip)
