"""From files to a cohort. The rules and `read_cohort` both come this way."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.genome import NO_CYTOBANDS, NO_GENES
from linmed.core.parallel import thread_map
from linmed.core.settings import READING
from linmed.fetch.sources import named_by_source, shown_name
from linmed.pipeline.array_files import cached_arrays, cached_segment
from linmed.pipeline.cache import WorkCache
from linmed.pipeline.checksums import read_json
from linmed.pipeline.cohort_files import new_matrix
from linmed.pipeline.config import Config, Source, resolve
from linmed.pipeline.inputs import (
    LISTING,
    find_arrays,
    missing_annotation,
    sample_sheet,
    short_names,
)
from linmed.prepare.arrays import Array, arrays_in_memory
from linmed.prepare.builds import Annotation, source_builds
from linmed.prepare.cohort import prepare_cohort
from linmed.prepare.lift import chain_in
from linmed.prepare.samples import gather_samples
from linmed.read.annotation.cytobands import read_cytobands
from linmed.read.annotation.genes import read_gene_build, read_genes
from linmed.read.arrays import ArrayFile, array_files
from linmed.read.options import ReadOptions
from linmed.read.sheet import SheetRow


def read_cohort(*inputs: Source | Iterable[Source], threads: int = 1, **settings: Any) -> Cohort:
    """Read, join, centre and segment arrays, in memory, exactly as `linmed run` does.

    `inputs` are files, folders, URLs or GEO accessions. `settings` are the config's keys, such as
    `samples`, `genome`, `genes`, `cytobands` and `normalise`; those of later steps do nothing.
    """
    config = resolve({"inputs": inputs[0] if len(inputs) == 1 else inputs} | settings)
    if not (config["inputs"] or config["samples"]):
        raise InputError("Nothing to read. Give an INPUT, or --samples with a `source` column.")
    with loading(config, threads) as loader:
        return loader.cohort()


@contextmanager
def loading(config: Config, threads: int = 1) -> Iterator["Loader"]:
    """Yield a loader outside the workflow, with all that it needs downloaded."""
    from linmed.pipeline.downloads import download, download_chains  # slow, and only needed here

    files, remote = find_arrays(config)
    with tempfile.TemporaryDirectory() as scratch:
        download(config, remote, Path(scratch))
        chains = Path(config["chains"] or f"{scratch}/chains")
        loader = Loader(config, files, Path(scratch), chains, threads)
        if config["lift_to"] and not config["chains"]:
            download_chains(config, loader.builds(), chains)
        yield loader


class FoundFile(NamedTuple):
    """A file of arrays, and the input that it came from."""

    source: str
    label: str  # names the file without saying where the study lies
    file: ArrayFile


@dataclass
class Loader:
    """Reads the local `files` of `find_arrays`, and what `download` left in `downloads`.

    With a `cache`, values wait on disk. With the files' `checksums` too, it may outlive the run.
    """

    config: Config
    files: Sequence[Sequence[str]]
    downloads: Path | None
    chains: Path
    threads: int = 1
    cache: WorkCache | None = None
    checksums: Mapping[str, str] = field(default_factory=dict)

    def arrays(self, batch: slice = slice(None)) -> tuple[list[Array], list[str]]:
        """Return the arrays of a batch of the files, and the notes on reading them."""
        with named_by_source(
            {folder / each["folder"]: each["source"] for folder, each in self._fetched}
        ):
            results = thread_map(self._read, [*self._local(), *self._remote()][batch], self.threads)
        notes = [note for _, listing in self._fetched for note in listing["notes"]]
        notes += sorted({note for _, some in results for note in some})
        return [array for some, _ in results for array in some], notes

    def cohort(self, folder: Path | None = None) -> Cohort:
        """Return the cohort, with its matrix in `folder` or else in memory."""
        annotation = self._annotation()
        arrays, notes = self.arrays()
        on_disk: dict[str, Any] = {}
        if self.cache and folder:
            on_disk["segment"] = partial(cached_segment, self.cache)
            on_disk["new_matrix"] = partial(new_matrix, folder)
        cohort = prepare_cohort(
            arrays,
            self._rows,
            annotation,
            normalise=self.config["normalise"],
            threads=self.threads,
            **on_disk,
        )
        return replace(cohort, notes=(*notes, *cohort.notes))

    def builds(self) -> set[str]:
        """Return the builds of the arrays that are in use."""
        samples, _ = gather_samples(self.arrays()[0], self._rows)
        arrays = [array for sample in samples if not sample.left_out for array in sample.arrays]
        return set(source_builds(arrays, self.config["genome"]))

    def _read(self, found: FoundFile) -> tuple[list[Array], list[str]]:
        source, label, file = found
        with tempfile.TemporaryDirectory(dir=self.cache.root if self.cache else None) as scratch:
            parse = partial(file.load, self.options, Path(scratch))
            if not self.cache:
                parts = parse()
                arrays = [
                    array for part in parts for array in arrays_in_memory(part, label, source)
                ]
                return arrays, [note for part in parts for note in part.notes]
            own = file.options(self.options)
            stated = vars(own) | {"probe_map": self._checksums.get(str(own.probe_map))}
            content = self._checksums.get(str(file.path), str(file.path))
            # A lone sample may be named after its file.
            key = [file.path.name, content, file[2:], stated]
            return cached_arrays(self.cache, key, parse, source, label)

    @cached_property
    def _checksums(self) -> dict[str, str]:
        return dict(self.checksums) | {
            str(folder / name): checksum
            for folder, listing in self._fetched
            for name, (_, checksum) in listing["files"].items()
        }

    @cached_property
    def options(self) -> ReadOptions:
        """What the settings and the sheet say about the files."""
        return ReadOptions(
            **{name: self.config[name] for name in READING},
            dyes_in_sheet=any(row.dye_swap is not None for row in self._rows),
        )

    @cached_property
    def _rows(self) -> list[SheetRow]:
        rows = sample_sheet(self.config)
        names = short_names({row.source for row in rows if row.source})
        named = (replace(row, source=names.get(row.source or "", row.source)) for row in rows)
        return sorted(named, key=str)

    @cached_property
    def _fetched(self) -> list[tuple[Path, dict[str, Any]]]:
        if not self.downloads:
            return []
        listings = read_json(self.downloads / LISTING) or []
        return [(self.downloads, listing) for listing in listings if "source" in listing]

    def _local(self) -> Iterator[FoundFile]:
        """A folder is one study, and so are the files that are named from one folder."""
        studies = defaultdict[Path, dict[Path, tuple[str, str]]](dict)
        for source, path in self.files:
            above, in_folder, below = path.rpartition(f"/{source}/")
            if in_folder:
                studies[Path(above, source)][Path(path)] = source, f"{source}/{below}"
            else:
                studies[Path(path).parent][Path(path)] = source, source
        for study in studies.values():
            yield from (FoundFile(*study[file.path], file) for file in array_files(list(study)))

    def _remote(self) -> Iterator[FoundFile]:
        for folder, listing in self._fetched:
            for name, probe_map, *rest in listing["arrays"]:
                file = ArrayFile(folder / name, probe_map and folder / probe_map, *rest)
                source = listing["source"]
                yield FoundFile(source, shown_name(source, file.path.name), file)

    def _annotation(self) -> Annotation:
        paths = {table: self.config[table] for table in ("genes", "cytobands")}
        for table in missing_annotation(self.config):
            paths[table] = f"{self.downloads}/{table}.txt.gz"
        genes, cytobands = paths.values()
        return Annotation(
            read_genes(Path(genes)) if genes else NO_GENES,
            read_cytobands(Path(cytobands)) if cytobands else NO_CYTOBANDS,
            self.config["genome"],
            read_gene_build(Path(genes)) if genes else None,
            self.config["lift_to"],
            partial(chain_in, self.chains),
        )
