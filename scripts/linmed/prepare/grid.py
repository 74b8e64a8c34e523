"""Join the designs of a cohort's arrays into one grid of probes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.genome import CHROM, CHROMOSOMES, PROBE_SCHEMA
from linmed.core.intervals import CHROMOSOME_SPAN, along_genome, genome_positions
from linmed.core.profiles import name_by_place
from linmed.prepare.arrays import Array, Design, tied

X_START, Y_START = (CHROMOSOMES.index(name) * CHROMOSOME_SPAN for name in ("chrX", "chrY"))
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
        For each design of probes, by digest, the grid's row for each of its rows.
    intervals
        Whether every array came as segments, so that the probes are intervals between their ends.
    notes
        Sentences for the user on how the arrays were joined.
    """

    probes: pl.DataFrame
    columns: dict[str, NDArray[np.int32]]
    intervals: bool = False
    notes: tuple[str, ...] = ()

    @cached_property
    def start(self) -> NDArray[np.int64]:
        return along_genome(self.probes, "start")

    @cached_property
    def end(self) -> NDArray[np.int64]:
        return along_genome(self.probes, "end")

    @cached_property
    def rows(self) -> NDArray[np.intp]:
        return np.arange(self.probes.height)

    @cached_property
    def whole(self) -> set[str]:
        """The digests of the designs whose rows are the grid's own."""
        return {digest for digest, own in self.columns.items() if np.array_equal(own, self.rows)}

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
    probed = [array for array in arrays if not array.design.segments]
    if len(with_probes) == 1:
        probes = with_probes[0].load()
        require_room(len(arrays), probes.height)
        grid = Grid(probes, {with_probes[0].digest: np.arange(probes.height, dtype=np.int32)})
    else:
        grid = _probe_grid(with_probes, len(arrays))
    if len(probed) < len(arrays):
        grid = replace(grid, notes=("Segmented samples are read at the other samples' probes.",))
    return _order_repeats(grid, probed)


def interval_grid(segments: pl.DataFrame) -> Grid:
    """Cut the genome at every segment's ends, and keep the intervals that a segment covers."""
    opens, closes = map(np.sort, genome_positions(segments))
    cuts = np.sort(np.concatenate([opens, closes]), kind="stable")
    cuts = cuts[np.diff(cuts, prepend=-1) > 0]
    covered = (opens.searchsorted(cuts, "right") > closes.searchsorted(cuts, "right"))[:-1]
    loci = as_loci(cuts[:-1][covered], cuts[1:][covered] - 1)
    return Grid(loci.select(name_by_place().alias("probe"), pl.all()), {}, True)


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
    """Join on position. Probes that some design tells apart at one position get a slot each."""
    names, crowds = _spots(designs[0]).clear(), []
    for number, design in enumerate(designs):
        spots = _spots(design)
        names = pl.concat([names, spots.join(names, on=_SPOT, how="anti")])
        require_room(arrays, names["position"].n_unique())
        crowded = spots.filter(tied(spots["position"].to_numpy()))
        crowds.append(crowded.with_columns(design=number))
    names = names.sort(_SPOT)
    slots = _slots(names, pl.concat(crowds))

    def with_slots(spots: pl.DataFrame) -> pl.DataFrame:
        slotted = spots.join(slots, on=_SPOT, how="left", maintain_order="left")
        return slotted.with_columns(pl.col("slot").fill_null(0))

    probes = with_slots(names).unique(["position", "slot"], keep="first").sort("position", "slot")
    positions = probes["position"].to_numpy()
    columns = {}
    for design in designs:
        spots = with_slots(_spots(design))
        rows = np.searchsorted(positions, spots["position"].to_numpy()) + spots["slot"].to_numpy()
        columns[design.digest] = rows.astype(np.int32)
    return Grid(probes.select(*PROBE_SCHEMA), columns)


def _spots(design: Design) -> pl.DataFrame:
    """Return a design's rows, each made unique by counting its exact repeats."""
    rows = design.load()
    spots = rows.with_columns(position=along_genome(rows, "start"), row=pl.row_index())
    same = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in _SPOT[:3])
    first = pl.when(same).then(0).otherwise("row").cum_max()
    return spots.with_columns(repeat=pl.col("row") - first).drop("row")


def _slots(names: pl.DataFrame, crowds: pl.DataFrame) -> pl.DataFrame:
    """Give each name the first slot at its position that none of its designs has filled."""
    owners = crowds.group_by(_SPOT).agg("design")
    spots = names.join(owners, on=_SPOT, maintain_order="left")
    slots = []
    for _, here in groupby(spots.select("position", "design").iter_rows(), key=lambda row: row[0]):
        filled: list[set[int]] = []
        for _, designs in here:
            free = (slot for slot, others in enumerate(filled) if others.isdisjoint(designs))
            slot = next(free, len(filled))
            if slot == len(filled):
                filled.append(set())
            filled[slot].update(designs)
            slots.append(slot)
    return spots.select(*_SPOT, slot=pl.Series(slots, dtype=pl.Int64))


def _order_repeats(grid: Grid, arrays: list[Array]) -> Grid:
    """Order exact repeats by their values, so that the order of a file's rows leaves no trace."""
    crowded = np.flatnonzero(tied(grid.start))
    groups = grid.probes[crowded].select(pl.struct(pl.all()).rle_id()).to_series().to_numpy()
    repeated = tied(groups)
    repeats, ranks = crowded[repeated], groups[repeated].astype(np.int64)
    if not repeats.size:
        return grid
    for array in arrays:
        row = np.full(grid.probes.height, np.inf, np.float32)
        row[grid.columns[array.design.digest]] = np.nan_to_num(array.load(), nan=np.inf)
        by_value = np.unique(row[repeats], return_inverse=True)[1]
        distinct, ranks = np.unique(ranks * repeats.size + by_value, return_inverse=True)
        if distinct.size == repeats.size:
            break
    moved = np.arange(grid.probes.height, dtype=np.int32)
    moved[repeats[np.argsort(ranks, kind="stable")]] = repeats
    return replace(grid, columns={digest: moved[rows] for digest, rows in grid.columns.items()})
