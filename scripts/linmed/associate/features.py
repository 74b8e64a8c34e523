"""Arms, peaks and genes as features that a sample carries or does not."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.core.states import SIGNS, UNMEASURED
from linmed.core.tables import as_polars

PLACE = ("chrom", "start", "end")
# The rows of the associations that stand for a test; the others repeat one, or have none.
TESTS = pl.col("p").is_not_null() & (pl.col("feature") == pl.col("group"))


class Features(NamedTuple):
    """`level feature call chrom start end`, and features × samples of states towards the call.

    A state is 1 or 2 in a carrier, 0 in any other sample, and -1 where it is unknown.
    """

    table: pl.DataFrame
    states: NDArray[np.int8]

    def take(self, rows: NDArray[np.integer]) -> "Features":
        """Return some of the features."""
        return Features(self.table[rows], self.states[rows])

    @property
    def carriers(self) -> NDArray[np.bool_]:
        """Which samples have each change."""
        return self.states > 0

    @property
    def known(self) -> NDArray[np.bool_]:
        """Which samples have a state."""
        return self.states >= 0


def state_matrix(cohort: Cohort, table: pl.DataFrame) -> NDArray[np.int8]:
    """Return loci × samples of a wide table of states, with `UNMEASURED` for null."""
    names, columns = cohort.samples["sample"].to_list(), {c.name: c for c in table.get_columns()}
    # A sample named like one of the table's own columns has a trailing underscore.
    others = columns.keys() - set(names)
    names = [f"{name}_" if f"{name}_" in others else name for name in names]
    if absent := [name for name in names if name not in columns]:
        raise InputError(f"A table has no column for the sample {absent[0]!r}. Use this cohort's.")
    flat = pl.concat([columns[name].cast(pl.Int8, strict=False) for name in names])
    return flat.fill_null(UNMEASURED).to_numpy().reshape(len(names), table.height).T


def burden_columns(cohort: Cohort, burden: pl.DataFrame) -> dict[str, Floats]:
    """Return each measure of burden, in the order of the cohort's samples."""
    table = cohort.samples.select("sample").join(
        as_polars(burden), on="sample", how="left", maintain_order="left"
    )
    return {column.name: column.cast(pl.Float64).to_numpy() for column in table.drop("sample")}


def level_features(cohort: Cohort, level: str, table: pl.DataFrame) -> Features:
    """Return the gains and losses that a table of states shows. A peak has only its own call."""
    table = as_polars(table)
    states = np.ascontiguousarray(state_matrix(cohort, table))
    name = pl.col("target" if level == "peak" else level).cast(pl.String)
    loci = table.select(
        *PLACE, feature=name.fill_null(pl.format("{}:{}-{}", *PLACE)), level=pl.lit(level)
    )
    tables, matrices = [], []
    for call, sign in SIGNS.items():
        towards = (sign * states).clip(0) - (states == UNMEASURED)
        wanted = (towards > 0).any(axis=1)
        if level == "peak":
            wanted &= (table["call"] == call).to_numpy()
        tables.append(loci.filter(wanted).with_columns(call=pl.lit(call)))
        matrices.append(towards[wanted])
    found = pl.concat(tables).select("level", "feature", "call", *PLACE)
    return Features(found.cast({"start": pl.Int64, "end": pl.Int64}), np.vstack(matrices))


def stacked(parts: list[pl.DataFrame], schema: pl.Schema) -> pl.DataFrame:
    """Return the parts as one table of this schema, with null where a part lacks a column."""
    whole = pl.concat([schema.to_frame(), *parts], how="diagonal_relaxed")
    return whole.select(*schema).cast(schema)
