"""Move intervals from one genome build to another, by a UCSC chain file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from liftover import ChainFile

from linmed.core.errors import InputError
from linmed.core.genome import CHROMOSOMES
from linmed.core.intervals import CHROMOSOME_SPAN, Integers, along_genome
from linmed.prepare.grid import as_loci

STRIDE = 2000  # bases between the first questions to a chain; a smaller move may go unseen
SLIP = 100_000  # bases by which two builds may differ without a rearrangement
LONG_RUN = 1_000_000  # a shorter run that moves is mostly a repeat, which arrays do not measure
Place = tuple[int, int] | None  # strand and shift: a base x goes to strand * x + shift


@dataclass(frozen=True)
class Alignment:
    """Gapless pieces of an alignment along the genome, by `start` on the old build.

    Neighbours that stay neighbours on the new build share their `run`.
    """

    start: Integers
    end: Integers
    strand: Integers
    shift: Integers
    run: Integers

    def moved(self, block: Integers, base: Integers) -> Integers:
        """Return the new place of each base, or of the nearest one in its block."""
        return (
            self.strand[block] * base.clip(self.start[block], self.end[block]) + self.shift[block]
        )


def read_blocks(path: Path, lengths: dict[str, int]) -> Alignment:
    """Find where a chain's answer changes, since the library moves only single bases."""
    try:
        chain = ChainFile(path, one_based=True)
    except ValueError as error:
        raise InputError(f"{path} is not a chain file ({error}). Download it again.") from None
    origins = {name: code * CHROMOSOME_SPAN for code, name in enumerate(CHROMOSOMES)}
    found = []
    for chrom, length in lengths.items():
        if chrom in chain:
            found += _chromosome_blocks(chain, chrom, length, origins)
    if not found:
        raise InputError(f"{path} moves no human chromosome. Download it again.")
    start, end, strand, shift = np.array(found).T
    gap = strand[1:] * ((strand * start + shift)[1:] - (strand * end + shift)[:-1])
    skipped = start[1:] - end[:-1]
    follows = (strand[1:] == strand[:-1]) & (gap > 0) & (np.maximum(gap, skipped) <= SLIP)
    return Alignment(start, end, strand, shift, np.append(0, np.cumsum(~follows)))


def _chromosome_blocks(
    chain: ChainFile, chrom: str, length: int, origins: dict[str, int]
) -> list[tuple[int, int, int, int]]:
    target, origin = chain[chrom], origins[chrom]

    def place(base: int) -> Place:
        hits = target[base]
        if len(hits) != 1 or hits[0][0] not in origins:
            return None
        name, position, strand = hits[0]
        sign = 1 if strand == "+" else -1
        return sign, origins[name] + position - sign * (origin + base)

    blocks, first, known, current = [], 1, 1, place(1)
    while first <= length:
        beyond = min(known + STRIDE, length + 1)
        if beyond <= length and place(beyond) == current:
            known = beyond
            continue
        while beyond - known > 1:
            middle = (known + beyond) // 2
            known, beyond = (middle, beyond) if place(middle) == current else (known, middle)
        if current:
            blocks.append((origin + first, origin + known, *current))
        first, known, current = beyond, beyond, place(beyond)
    return blocks


def lifted_pieces(intervals: pl.DataFrame, blocks: Alignment) -> pl.DataFrame:
    """Return `row chrom start end bases`: each row of `chrom start end`, cut at rearrangements.

    Ends that do not map are trimmed. `bases` is a piece's length on the old build.
    """
    start, end = along_genome(intervals, "start"), along_genome(intervals, "end")
    first, last = blocks.end.searchsorted(start), blocks.start.searchsorted(end, "right") - 1
    rows = np.flatnonzero(first <= last)
    run_of = pl.Series(blocks.run)
    runs = pl.int_ranges(run_of[first[rows]], run_of[last[rows]] + 1, eager=True)
    row, run = np.repeat(rows, runs.list.len()), runs.explode().drop_nulls().to_numpy()
    run_first, run_last = blocks.run.searchsorted(run), blocks.run.searchsorted(run, "right") - 1
    first, last = np.maximum(first[row], run_first), np.minimum(last[row], run_last)
    ends = blocks.moved(first, start[row]), blocks.moved(last, end[row])
    bases = np.minimum(end[row], blocks.end[last]) - np.maximum(start[row], blocks.start[first]) + 1
    long_run = blocks.end[run_last] - blocks.start[run_first] >= LONG_RUN
    pieces = as_loci(np.minimum(*ends), np.maximum(*ends)).with_columns(row=row, bases=bases)
    return pieces.filter(long_run | (2 * bases > (end - start)[row]))


def lift_probes(probes: pl.DataFrame, blocks: Alignment) -> pl.DataFrame:
    """Return the probes that map, each at its largest piece, with their former `row`."""
    pieces = lifted_pieces(probes, blocks).sort("row", -pl.col("bases"), "chrom", "start")
    pieces = pieces.filter(pl.col("row").is_first_distinct())
    return probes[pieces["row"]].with_columns(pieces["chrom", "start", "end", "row"])


def lift_segments(segments: pl.DataFrame, blocks: Alignment) -> pl.DataFrame:
    """Return `sample chrom start end markers log2` on the new build, by sample and position.

    Pieces of a segment that are still neighbours join again, and share its markers by length.
    """
    pieces = lifted_pieces(segments, blocks)
    whole = segments.select("sample", "markers", "log2", length=pl.col("end") - pl.col("start") + 1)
    place = ("sample", "chrom")
    reached = pl.col("end").cum_max().shift(fill_value=0).over(place)
    gap = pl.col("start") - pl.col("end").shift()
    joins = (pl.struct("row", "chrom").rle_id().diff() == 0) & (
        gap <= (SLIP + pl.col("length") // 10).clip(0, LONG_RUN)
    )
    share = (pl.col("markers") * pl.col("bases") / pl.sum("bases").over("row")).ceil()
    return (
        pieces.hstack(whole[pieces["row"]])
        .sort(*place, "start", "row")
        # Two places of the old build may be one on the new.
        .with_columns(start=pl.max_horizontal("start", reached + 1))
        .filter(pl.col("start") <= pl.col("end"))
        .group_by((~joins.fill_null(False)).cum_sum().alias("piece"), maintain_order=True)
        .agg(pl.exclude("end", "bases").first(), pl.col("end").last(), pl.col("bases").sum())
        .select(*place, "start", "end", share.cast(pl.Int64), "log2")
    )
