"""Join the designs of a cohort's arrays into one grid of probes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.genome import CHROM, CHROMOSOMES, PROBE_SCHEMA
from linmed.core.intervals import CHROMOSOME_SPAN, along_genome, genome_positions
from linmed.core.profiles import name_by_place
from linmed.prepare.arrays import Array, Design, tied

CHROMOSOME_STARTS = np.arange(len(CHROMOSOMES)) * CHROMOSOME_SPAN
X_START, Y_START = CHROMOSOME_STARTS[-2:]
MAX_VALUES = 10_000_000_000  # samples × probes, or 40 GB
_SPOT = ["position", "end", "probe", "repeat"]


@dataclass(frozen=True)
class Grid:
    """The cohort's probes, and where the rows of each design fall among them.

    Attributes
    ----------
    probes
        `probe chrom start end`, in genome order.
    columns
        By digest, the grid's row for each row of a design, unless those are the grid's own.
    notes
        Sentences for the user on how the arrays were joined.
    """

    probes: pl.DataFrame
    columns: dict[str, NDArray[np.int32]]
    notes: tuple[str, ...] = ()

    @cached_property
    def start(self) -> NDArray[np.int64]:
        return along_genome(self.probes, "start")

    def spread(self, array: Array) -> NDArray[np.float32]:
        """Return the value of an array of probes, or NaN, at each probe of the grid."""
        if array.design.digest not in self.columns:
            return array.load()
        row = np.full(self.probes.height, np.nan, np.float32)
        row[self.columns[array.design.digest]] = array.load()
        return row

    def spans(
        self, start: NDArray[np.int64], end: NDArray[np.int64]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return `first` and `stop`, the probes whose first base each segment covers."""
        ends = np.concatenate([start, end + 1])
        order, rows = np.argsort(ends), np.empty(ends.size, np.intp)
        rows[order] = self.start.searchsorted(ends[order])  # in order, which is many times faster
        return rows[: start.size], rows[start.size :]


def join_designs(arrays: Sequence[Array]) -> Grid:
    """Return the grid of these arrays. Segments shape it only if no array has probes."""
    designs = list({array.design.digest: array.design for array in arrays}.values())
    with_probes = [design for design in designs if not design.segments]
    if not with_probes:
        return interval_grid(pl.concat([design.load() for design in designs], rechunk=True))
    if len(with_probes) == 1:
        grid = Grid(with_probes[0].load(), {})
        require_room(len(arrays), grid.probes.height)
    else:
        grid = _probe_grid(with_probes, len(arrays))
    if len(with_probes) < len(designs):
        grid = replace(grid, notes=("Segmented samples are read at the other samples' probes.",))
    return _order_repeats(grid, [array for array in arrays if not array.design.segments])


def interval_grid(segments: pl.DataFrame) -> Grid:
    """Cut the genome at every segment's ends, and keep the intervals that a segment covers."""
    opens, closes = map(np.sort, genome_positions(segments))
    cuts = np.sort(np.concatenate([opens, closes]), kind="stable")
    cuts = cuts[np.diff(cuts, prepend=-1) > 0]
    covered = (opens.searchsorted(cuts, "right") > closes.searchsorted(cuts, "right"))[:-1]
    loci = as_loci(cuts[:-1][covered], cuts[1:][covered] - 1)
    return Grid(loci.select(name_by_place().alias("probe"), pl.all()), {})


def as_loci(start: NDArray[np.int64], end: NDArray[np.int64]) -> pl.DataFrame:
    """Return `chrom start end` for intervals along the genome."""
    chrom = pl.Series(CHROMOSOMES, dtype=CHROM).gather(start // CHROMOSOME_SPAN)
    return pl.DataFrame(
        {"chrom": chrom, "start": start % CHROMOSOME_SPAN, "end": end % CHROMOSOME_SPAN}
    )


def require_room(arrays: int, probes: int) -> None:
    """Refuse a matrix that is far larger than any study's."""
    if arrays * probes > MAX_VALUES:
        raise InputError(
            f"{arrays:,} arrays on {probes:,} probes or more pass the limit of {MAX_VALUES:,} "
            "values. Run each design apart, and then pool the runs' segments.seg files."
        )


def _probe_grid(designs: list[Design], arrays: int) -> Grid:
    """Join on position or, where some design has several probes at one, on their names too."""
    spots, crowded = _spots(designs[0]).clear(), np.empty(0, np.int64)
    for own in map(_spots, designs):
        spots = pl.concat([spots, own.join(spots, on=_SPOT, how="anti")])
        require_room(arrays, spots["position"].n_unique())
        positions = own["position"].to_numpy()
        crowded = np.union1d(crowded, positions[tied(positions)])
    new_row = pl.col("position").is_first_distinct() | pl.col("position").is_in(crowded)
    spots = spots.sort(_SPOT).with_columns(column=new_row.cum_sum().cast(pl.Int32) - 1)
    joined = (_spots(design).join(spots, on=_SPOT, maintain_order="left") for design in designs)
    columns = {d.digest: own["column"].to_numpy() for d, own in zip(designs, joined, strict=True)}
    return Grid(spots.filter(new_row).select(*PROBE_SCHEMA), columns)


def _spots(design: Design) -> pl.DataFrame:
    """Return a design's rows, each made unique by counting its exact repeats."""
    rows = design.load()
    spots = rows.with_columns(position=along_genome(rows, "start"), row=pl.row_index())
    same = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in _SPOT[:3])
    first = pl.when(same).then(0).otherwise("row").cum_max()
    return spots.with_columns(repeat=pl.col("row") - first).drop("row")


def _order_repeats(grid: Grid, arrays: list[Array]) -> Grid:
    """Order exact repeats by their values, so that the order of a file's rows leaves no trace."""
    crowded = np.flatnonzero(tied(grid.start))
    groups = grid.probes[crowded].select(pl.struct(pl.all()).rle_id()).to_series().to_numpy()
    repeated = tied(groups)
    repeats, ranks = crowded[repeated], groups[repeated].astype(np.int64)
    if not repeats.size:
        return grid
    for array in arrays:
        by_value = np.unique(grid.spread(array)[repeats], return_inverse=True)[1]
        distinct, ranks = np.unique(ranks * repeats.size + by_value, return_inverse=True)
        if distinct.size == repeats.size:
            break
    moved = np.arange(grid.probes.height, dtype=np.int32)
    moved[repeats[np.argsort(ranks, kind="stable")]] = repeats
    digests = {array.design.digest for array in arrays}
    return replace(grid, columns={d: moved[grid.columns.get(d, slice(None))] for d in digests})
