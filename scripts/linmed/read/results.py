"""Load a results folder as pandas DataFrames and as pyranges."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
import polars.selectors as cs

from linmed.core.errors import InputError
from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.core.tables import unguard

if TYPE_CHECKING:
    import pandas as pd

# These hold users' text, which may look like a number. Names are never missing, even if "NA".
NAME_COLUMNS = {"sample", "gene", "probe", "list", "phenotype", "positive", "name", "feature"}
TEXT_COLUMNS = NAME_COLUMNS | {
    *("genes", "gain_genes", "loss_genes", "target", "peak", "group", "first", "second"),
    *("samples", "focal_samples", "closest", "source", "class", "by_class", "flag"),
    *("cytoband", "arm"),
}
# These tables end in a column for each sample, which may have any name, after so many others.
WIDE_TABLES = {"arm_states": 4, "peak_states": 5, "gene_states": 5, "gene_log2": 4}
_PLACE = {"chrom": CHROM, "start": pl.Int64, "end": pl.Int64}
_SEG_COLUMNS = ["sample", "chrom", "start", "end", "probes", "mean"]


class Results(Mapping[str, "pd.DataFrame"]):
    """The tables of one run by name, such as `peaks` or `roc/summary`, each read when first used.

    `run` holds the content of `run.json`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.run: dict[str, Any] = json.loads((folder / "run.json").read_bytes())
        kinds = ("*.tsv", "*.tsv.gz", "*.seg", "roc/*.tsv")
        paths = sorted(path for kind in kinds for path in folder.glob(kind))
        self._paths = {
            path.relative_to(folder).as_posix().removesuffix(".gz")[:-4]: path for path in paths
        }
        self._tables: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self:
            raise KeyError(f"{self.folder} has no table {name!r}, only {', '.join(self)}")
        if name not in self._tables:
            self._tables[name] = read_result(self._paths[name]).to_pandas()
            if "chrom" in (table := self._tables[name]):
                table["chrom"] = (
                    table["chrom"].astype("category").cat.set_categories(CHROMOSOMES, ordered=True)
                )
        return self._tables[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"Results in {self.folder}: {', '.join(self)}"

    def ranges(self, name: str) -> Any:
        """Return a table as `PyRanges`, whose `Start` is 0-based and whose `End` is excluded."""
        table = self[name]
        if not {"chrom", "start", "end"} <= set(table.columns):
            raise InputError(f"The table {name} has no positions; use results[{name!r}].")
        if sys.version_info >= (3, 12):
            from pyranges1 import PyRanges
        else:
            from pyranges import PyRanges
        table = table.dropna(subset="chrom")  # such as the rows of burden among associations
        loci = table["chrom"].cat.remove_unused_categories().to_frame("Chromosome")
        loci["Start"] = (table["start"].astype("int64") - 1).clip(lower=0)
        loci["End"] = table["end"].astype("int64")
        return PyRanges(loci.join(table.drop(columns=["chrom", "start", "end"])))


def load_results(folder: str | PathLike[str]) -> Results:
    """Open the results of a finished run.

    `results["peaks"]` is then a DataFrame with the columns and the 1-based positions of
    `peaks.tsv`, and `results.ranges("peaks")` holds the same rows as `PyRanges`.
    """
    if not (Path(folder) / "run.json").is_file():
        raise InputError(
            f"{folder} has no run.json, so it does not hold a finished run. "
            "Give the folder that was named by --out, or let `linmed run` finish."
        )
    return Results(Path(folder))


def read_result(path: Path) -> pl.DataFrame:
    """Return a published table as it was before it was written."""
    read = partial(pl.read_csv, path.read_bytes(), separator="\t")
    header = pl.Series(read(has_header=False, n_rows=1, infer_schema=False).row(0))
    names = pl.select(unguard(pl.lit(header))).to_series().to_list()
    names = _SEG_COLUMNS if path.suffix == ".seg" else names
    stem = path.name.split(".")[0]
    fixed = names[: WIDE_TABLES.get(stem)]
    texts = set(fixed) if stem in WIDE_TABLES else TEXT_COLUMNS
    if "chrom" not in fixed:
        texts = texts - {"genes", "samples"}  # counts here, and names only beside a locus
    types: dict[str, Any] = dict.fromkeys(names, pl.Float64 if stem == "gene_log2" else pl.Int64)
    types |= {name: _PLACE.get(name, pl.String) for name in fixed}
    table = read(has_header=False, skip_rows=1, schema=types, null_values="NA")
    return table.with_columns(
        *(_typed(table[name]) for name in set(fixed) - texts - _PLACE.keys()),
        pl.col(NAME_COLUMNS.intersection(fixed)).fill_null("NA"),
    ).with_columns(unguard(cs.string()))


def _typed(cells: pl.Series) -> pl.Series:
    """Return text as the numbers or truths that it spells; `read_csv` takes ten times as long."""
    for kind in [pl.Int64, pl.Float64] if cells.count() else [pl.Float64]:
        with suppress(pl.exceptions.InvalidOperationError):
            return cells.cast(kind)
    return cells == "true" if cells.is_in(["true", "false"]).all() else cells
