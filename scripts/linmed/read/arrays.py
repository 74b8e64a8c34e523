"""Read files of arrays in whichever format their content shows."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from linmed.core.errors import InputError
from linmed.core.profiles import Parts, Profiles
from linmed.fetch.archives import is_archive, may_hold_ratios, unpack
from linmed.fetch.sources import named_by_source
from linmed.read.formats import dialects, generic, geo_series, magetab, scanners
from linmed.read.formats.soft import is_platform
from linmed.read.options import Reading, ReadOptions
from linmed.read.tables.source import Source

# Each module has `recognises(source)` and `read(source)`.
READERS = (geo_series, magetab, scanners, dialects)
_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip")
_COMPANION = re.compile(r"(?i)(?<![a-z])(idf|sdrf|adf)(?![a-z])|^GPL\d+(?!\d|_family)")


def read_arrays(
    path: Path | str, options: ReadOptions | None = None, scratch: Path | None = None
) -> list[Profiles]:
    """Return a file's samples as log2 ratios, not normalised.

    Large tables wait in the folder `scratch`, if given, which must then outlive the result.
    """
    parts = ArrayFile(Path(path)).load(options or ReadOptions(), scratch)
    return [one for p in parts for one in ([p] if isinstance(p, Profiles) else p.split())]


class ArrayFile(NamedTuple):
    """A file of arrays, with what its study says about it and whether that `swaps` the dyes."""

    path: Path
    probe_map: Path | None = None
    test_channel: str | None = None
    swaps: bool = False

    def options(self, given: ReadOptions) -> ReadOptions:
        """Return how to read the file. The user's word wins, unless no one dye fits the study."""
        dye = self.test_channel if self.swaps or given.test_channel not in scanners.DYES else None
        probe_map = given.probe_map or self.probe_map
        return replace(given, probe_map=probe_map, test_channel=dye or given.test_channel)

    def load(self, given: ReadOptions, scratch: Path | None = None) -> Parts:
        """Return the file's samples, as `read_arrays` does, but with its segments in one table."""
        if self.path.name.lower().endswith(_ARCHIVES) and is_archive(self.path):
            return self._load_archive(self.options(given), scratch)
        source = Reading(self.path, self.options(given), scratch)
        reader = next((reader for reader in READERS if reader.recognises(source)), generic)
        parts = reader.read(source)
        if reader is scanners and self.test_channel == source.options.test_channel is not None:
            parts = [replace(part, swapped=self.test_channel == "cy3") for part in parts]
        notes = tuple(dict.fromkeys(source.notes))
        return [replace(part, notes=notes) for part in parts]

    def _load_archive(self, options: ReadOptions, scratch: Path | None) -> Parts:
        with tempfile.TemporaryDirectory(dir=scratch) as name:
            folder = Path(name)
            paths = unpack(self.path, folder, may_hold_ratios, str(self.path))
            # GEO's archives also hold the platform's design files.
            paths = [path for path in paths if path.name.startswith("GSM")] or paths
            if not paths:
                raise InputError(f"The archive {self.path} holds no tables of ratios. Check it.")
            with named_by_source({folder: str(self.path)}):
                return [part for file in array_files(paths) for part in file.load(options, scratch)]


def array_files(paths: Sequence[Path]) -> list[ArrayFile]:
    """Return the files of one study that hold values, each with its design and its test dye.

    An IDF, an SDRF, an ADF or a GEO platform only describes the files beside it.
    """
    named = [Source(path) for path in paths if _COMPANION.search(path.name)]
    designs = [file.path for file in named if magetab.is_design(file) or is_platform(file)]
    companions = {*designs, *(file.path for file in named if magetab.is_companion(file))}
    if companions == set(paths):
        return [ArrayFile(path) for path in paths]  # their reader says what is missing
    dyes = {
        Source(Path(name)).stem: dye
        for sdrf in filter(magetab.is_sdrf, named)
        for name, dye in magetab.read_test_dyes(sdrf.path).items()
    }
    design = designs[0] if len(designs) == 1 else None
    return [
        ArrayFile(path, design, dyes.get(Source(path).stem), len(set(dyes.values())) > 1)
        for path in paths
        if path not in companions
    ]
