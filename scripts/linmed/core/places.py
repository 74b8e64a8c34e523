"""A set of places in the genome, such as germline variants or those that the user excludes."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.core.intervals import CHROMOSOME_SPAN, Integers, genome_positions


@dataclass(frozen=True)
class Places:
    """Merged half-open intervals on `genome_positions`, after an empty one at the very start."""

    begins: Integers
    stops: Integers

    @classmethod
    def of(cls, regions: pl.DataFrame | None) -> "Places":
        """Merge the `chrom start end` rows of a table, if there is one."""
        begins = stops = np.array([-1])
        if regions is not None:
            starts, ends = genome_positions(regions.sort("chrom", "start"))
            begins, stops = np.append(begins, starts), np.append(stops, ends)
        stops = np.maximum.accumulate(stops)
        apart = begins[1:] > stops[:-1]
        return cls(begins[np.append(True, apart)], stops[np.append(apart, True)])

    def table(self) -> pl.DataFrame:
        """Return `chrom start end`, disjoint and in order."""
        codes, starts = np.divmod(self.begins[1:], CHROMOSOME_SPAN)
        chrom = pl.Series(CHROMOSOMES, dtype=CHROM)[codes]
        ends = self.stops[1:] % CHROMOSOME_SPAN - 1
        return pl.DataFrame({"chrom": chrom, "start": starts, "end": ends})

    def holds(self, table: pl.DataFrame) -> NDArray[np.bool_]:
        """Tell which rows of a table lie there for at least half of their length."""
        begins, stops = genome_positions(table)
        return 2 * (self._bases_before(stops) - self._bases_before(begins)) >= stops - begins

    def trim(self, table: pl.DataFrame) -> pl.DataFrame:
        """Drop the rows that it holds, and move the others' ends out of these places."""
        table = table.filter(~self.holds(table))
        begins, stops = genome_positions(table)
        at_begin, at_end = self._latest(begins), self._latest(stops - 1)
        head = (self.stops[at_begin] - begins).clip(0)
        tail = np.where(stops <= self.stops[at_end], stops - self.begins[at_end], 0)
        return table.with_columns(
            start=table["start"].to_numpy() + head,
            end=table["end"].to_numpy() - tail,
        )

    def _latest(self, positions: Integers) -> Integers:
        return np.searchsorted(self.begins, positions, side="right") - 1

    def _bases_before(self, positions: Integers) -> Integers:
        latest = self._latest(positions)
        still_ahead = (self.stops[latest] - positions).clip(0)
        return (self.stops - self.begins).cumsum()[latest] - still_ahead
