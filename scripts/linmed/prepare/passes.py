"""The passes over the samples, which find their waves, segment them and write them centred.

Probes are held one sample at a time. Samples that came as segments are taken all at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Matrix
from linmed.core.intervals import along_genome
from linmed.core.parallel import thread_map
from linmed.prepare.arrays import Load, Values, segment_rows
from linmed.prepare.dosage import stray_probes
from linmed.prepare.duplicates import NOISE_PROBES, noise_sample
from linmed.prepare.grid import X_START, Y_START, Grid
from linmed.prepare.measure import (
    Measures,
    SegmentColumns,
    Segmenter,
    Track,
    measure,
    segment_table,
)
from linmed.prepare.replicates import array_rows, mean_row, one_segmented_array
from linmed.prepare.samples import Sample
from linmed.prepare.signs import replicate_agreement
from linmed.prepare.waves import Blocks, normal_profile, without_artefacts

Loaders = dict[int, Load]  # by row, for the samples that have probes


class WritableMatrix(Matrix, Protocol):
    """A matrix that is filled one row at a time, from any thread."""

    def __setitem__(self, row: int, values: NDArray[np.float32], /) -> None: ...


def probe_values(
    samples: Sequence[Sample],
    sources: Sequence[str],
    grid: Grid,
    genes: pl.DataFrame | None,
    threads: int,
) -> tuple[Loaders, pl.Series]:
    """Return how to load each sample that has probes, and the s.d. of the wave taken from each.

    If `genes` is None, the values stay as they are.
    """

    def raw(sample: Sample) -> Values:
        return mean_row(array_rows(sample, grid), levelled=genes is not None)

    loads: Loaders = {row: partial(raw, s) for row, s in enumerate(samples) if not s.segmented}
    waves = np.zeros(len(samples))
    if loads and genes is not None:
        blocks, groups = Blocks(grid, genes), defaultdict(list)
        normals = [load for row, load in loads.items() if samples[row].stated.normal]
        profile = normal_profile((load() for load in normals), grid) if normals else None
        for row in loads:
            groups[sources[row], samples[row].stated.normal].append(row)
        for (_, normal), rows in groups.items():  # a normal keeps its variants, to show them
            own = [loads[row] for row in rows]
            cleaned = without_artefacts(own, blocks, None if normal else profile, threads)
            for row, (load, wave) in zip(rows, cleaned, strict=True):
                loads[row], waves[row] = load, wave
    return loads, pl.Series("wave_removed", waves)


def segment_samples(
    samples: Sequence[Sample],
    values: Loaders,
    grid: Grid,
    centring: bool,
    segment: Segmenter,
    threads: int,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the samples' measures and their segments."""
    measures, found = [Measures()] * len(samples), {}

    def segment_one(row: int) -> None:
        measures[row], found[row] = measure(Track(values[row](), grid), segment)

    thread_map(segment_one, values, threads)
    tables = [segment_table(found, grid)] if found else []
    if len(found) < len(samples):
        tables.append(_given_segments(samples, grid, centring))
    segments = pl.concat(tables, how="vertical_relaxed").sort("sample", maintain_order=True)

    has_probes = pl.col("sample").is_in(list(values)).first()
    counted = segments.group_by("sample", maintain_order=True).agg(
        probes=pl.when(has_probes).then(pl.sum("probes")).otherwise(pl.len()),
        probed=has_probes,
        constant=pl.min("mean") == pl.max("mean"),
    )
    agreement = [
        replicate_agreement(array_rows(each, grid)) if len(each.arrays) > 1 else np.nan
        for each in samples
    ]
    constant = counted["constant"] & (pl.col("noise") == 0)
    table = pl.DataFrame(measures).with_columns(*counted["probes", "probed"], constant=constant)
    return table.with_columns(replicate_r=pl.Series(agreement)), segments


def write_samples(
    samples: pl.DataFrame,
    segments: pl.DataFrame,
    values: Loaders,
    grid: Grid,
    matrix: WritableMatrix | None,
    threads: int,
) -> tuple[pl.DataFrame, NDArray[np.float32]]:
    """Fill the matrix with the centred values, free of sex, of the samples that have probes.

    Return the centred `segments` less the probes that only show sex, and a sample of the noise.
    """
    noise = np.zeros((samples.height, NOISE_PROBES), np.float32)
    if matrix is None:
        return segments, noise
    offset, direction, x_removed, y_removed = (
        samples[name].to_numpy() for name in ("offset", "direction", "x_removed", "y_removed")
    )
    first_x, first_y = np.searchsorted(grid.start, [X_START, Y_START])
    probed = np.flatnonzero(samples["probed"]).tolist()
    edges = np.searchsorted(segments["sample"].to_numpy(), np.arange(samples.height + 1))
    firsts = segments["first"].to_numpy()

    def centred(row: int) -> Values:
        return values[row]() - np.float32(offset[row])

    mismatched = [row for row in probed if direction[row]]
    signed = ((centred(row) * int(direction[row]), abs(x_removed[row])) for row in mismatched)
    stray = stray_probes(signed, grid) if mismatched else np.empty(0, np.intp)

    def write(place: int) -> SegmentColumns | None:
        log2 = centred(row := probed[place])
        log2[first_x:first_y] -= x_removed[row]
        log2[first_y:] -= y_removed[row]
        if direction[row]:
            log2[stray] = np.nan
        matrix[place], noise[row] = log2, noise_sample(log2)
        if not direction[row]:
            return None
        track, own = Track(log2, grid), grid.start[firsts[edges[row] : edges[row + 1]]]
        return track.segments(track.cuts_at(np.append(own, [0, X_START])))

    written = zip(probed, thread_map(write, range(len(probed)), threads), strict=True)
    if redone := {row: own for row, own in written if own}:
        kept = segments.filter(~pl.col("sample").is_in(list(redone)))
        tables = [kept, segment_table(redone, grid)]
        segments = pl.concat(tables, how="vertical_relaxed").sort("sample", maintain_order=True)
    return segments, noise


def _given_segments(samples: Sequence[Sample], grid: Grid, centring: bool) -> pl.DataFrame:
    """Return the segments of all the samples that came as segments."""
    rows = [row for row, each in enumerate(samples) if each.segmented]
    single = [one_segmented_array(samples[row], levelled=centring) for row in rows]
    table = segment_rows([each.arrays[0] for each in single]).filter(pl.col("log2").is_finite())
    first, stop = grid.spans(along_genome(table, "start"), along_genome(table, "end"))
    return table.select(
        pl.Series("sample", rows).gather(table["sample"]),
        *("chrom", "start", "end"),
        first=first,
        stop=stop,
        probes=pl.col("markers").cast(pl.Int64).replace(0, None),
        mean=pl.col("log2").cast(pl.Float64),
    )
