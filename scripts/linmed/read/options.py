"""What a user can say about files that do not say it themselves."""

from dataclasses import InitVar, dataclass
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    """The settings of the same names. A file that settles one of them keeps its own."""

    scale: str | None = None
    position_unit: str | None = None
    test_channel: str | None = None
    probe_map: Path | str | None = None
    dyes_in_sheet: InitVar[bool] = False
    value_column: InitVar[str | None] = None
    unlisted: InitVar[str | None] = None

    def __post_init__(
        self, dyes_in_sheet: bool, value_column: str | None, unlisted: str | None
    ) -> None:
        vars(self).update(dyes_in_sheet=dyes_in_sheet, value_column=value_column, unlisted=unlisted)
