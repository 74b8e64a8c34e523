"""What a user can say about files that do not say it themselves, and one file read that way."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from linmed.read.profiles.columns import KNOWN
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table


@dataclass(frozen=True)
class ReadOptions:
    """The settings of the same names. A file that settles one of them keeps its own."""

    scale: str | None = None
    position_unit: str | None = None
    test_channel: str | None = None
    probe_map: Path | str | None = None
    value_column: str | None = None
    sample_column: str | None = None
    unlisted: str | None = None
    dyes_in_sheet: bool = False  # a sample sheet says which scans are dye swaps


class Reading(Source):
    """A file of arrays. Large tables wait in `scratch`, and `notes` gather for the user."""

    def __init__(self, path: Path, options: ReadOptions, scratch: Path | None = None) -> None:
        super().__init__(path, known=KNOWN)
        self.options, self.scratch = options, scratch
        self.notes: list[str] = []

    @cached_property
    def table(self) -> Table:
        """The file's table, unless its format has its own way to find that."""
        return Table.find(self, KNOWN, header_optional=True)

    @property
    def preamble(self) -> str:
        """The lines above `table`."""
        return "\n".join(self.head[: self.table.top])
