"""What a user can say about files that do not say it themselves."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """The settings of the same names. A file that settles one of them keeps its own."""

    scale: str | None = None
    position_unit: str | None = None
    test_channel: str | None = None
    probe_map: Path | str | None = None
    value_column: str | None = None
    unlisted: str | None = None
    dyes_in_sheet: bool = False  # a sample sheet says which scans are dye swaps
