"""What a step sees of its rule: the files that the rule names, its settings and its threads."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.genome import PROBE_SCHEMA
from linmed.pipeline.cache import WorkCache
from linmed.pipeline.cohort_files import load_cohort, open_table, save_table

ON_PROBES = "(probes)"  # an empty column that stands for the cohort's probes, which are saved once


@dataclass
class Job:
    """One run of one step, among the intermediate files in `folder`.

    `declared` holds the names of the rule's inputs and outputs, and the step can reach no others.
    `earlier_notes` and `earlier_summary` come from the jobs that made its inputs.
    """

    folder: Path
    settings: Mapping[str, Any] = field(default_factory=dict)
    threads: int = 1
    declared: Collection[str] | None = None
    checksums: Mapping[str, str] = field(default_factory=dict)  # of the user's files
    cache: WorkCache | None = None
    earlier_notes: list[str] = field(default_factory=list)
    earlier_summary: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)  # what the command line prints at the end
    written: dict[Path, str] = field(default_factory=dict)  # checksums of files outside the rule

    def has(self, name: str) -> bool:
        """Tell whether the rule names this file, or a folder that holds it."""
        if self.declared is None:
            return (self.folder / name).exists()
        return any(str(part) in self.declared for part in (Path(name), *Path(name).parents))

    def path(self, name: str) -> Path:
        """Return the path of one of the rule's files, such as `report.html`."""
        if self.declared is not None and not self.has(name):
            raise LookupError(f"the rule does not name {name} among its inputs or outputs")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def cohort(self) -> Cohort:
        """Load the cohort."""
        return load_cohort(self.path("cohort"))

    def scan(self, name: str) -> pl.LazyFrame:
        """Open a table that an earlier step saved, to load some of its columns."""
        table = open_table(self.path(f"{name}.arrow"))
        if ON_PROBES not in table.collect_schema().names()[:1]:
            return table
        probes = load_cohort(self.folder / "cohort").probes.lazy()
        return pl.concat([probes, table.drop(ON_PROBES)], how="horizontal")

    def table(self, name: str) -> pl.DataFrame:
        """Load a table that an earlier step saved."""
        return self.scan(name).collect()

    def has_table(self, name: str) -> bool:
        """Tell whether the rule names this table."""
        return self.has(f"{name}.arrow")

    def save(self, name: str, table: pl.DataFrame) -> None:
        """Save a table for later steps, with all its digits."""
        cohort, loci = self.folder / "cohort", table[:, : len(PROBE_SCHEMA)]
        if (
            loci.schema == PROBE_SCHEMA
            and cohort.exists()
            and loci.equals(load_cohort(cohort).probes)
        ):
            table = table.select(pl.lit(None).alias(ON_PROBES), pl.exclude(loci.columns))
        save_table(table, self.path(f"{name}.arrow"), cohort)

    def note(self, sentence: str) -> None:
        """Tell the user, at the end of the run and in the report, how to read the results."""
        self.notes.append(sentence)
