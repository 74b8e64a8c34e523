"""Plant changes of known width, copy number and share in a cohort's own errors."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
from linmed.core.intervals import Integers, with_positions
from linmed.estimate.adaptive.background import Stretch, background_segments
from linmed.estimate.adaptive.model import Model, rescaled, training_rows
from linmed.estimate.adaptive.noise import MIN_RATIO, carrier_ratios
from linmed.estimate.adaptive.priors import NARROW, RUN_PROBES
from linmed.prepare.ploidy import segment_states

FLANK = 3  # unchanged probes on either side of a change


class Change(NamedTuple):
    """A sort of change."""

    copy_number: int
    probes: int
    share: float


def own_errors(
    cohort: Cohort, regions: pl.DataFrame, model: Model | None, samples: NDArray[np.intp]
) -> NDArray[np.float32]:
    """Return some `samples` × probes without their changes, but with their waves and gaps.

    A sample that came as segments has the levels of its neutral segments, over and over.
    """
    segmented, pieces = cohort.samples["segmented"].to_numpy(), training_rows(cohort)
    errors = np.zeros((samples.size, sum(rows.stop - rows.start for rows in pieces)), np.float32)
    neutral = cohort.segments.filter(pl.col("sample").is_in(samples[segmented[samples]]), state=0)
    for (sample,), own in neutral.group_by("sample"):
        errors[samples == sample] = np.resize(own["mean"], errors.shape[1])
    if model is None:
        return errors

    changed = pl.col("sign").fill_null(1).abs() * model.persistent
    segments = background_segments(cohort).with_columns(pl.col("level") * changed)
    stretches = [Stretch(cohort, segments, rows) for rows in pieces]
    log2 = np.hstack([stretch.log2 for stretch in stretches])
    levels = np.hstack([stretch.painted("level") for stretch in stretches])
    probed = np.isin(np.flatnonzero(~segmented), samples)
    errors[~segmented[samples]] = model.batches.removed(log2, levels)[1][probed]
    # The segments miss carriers of short regions.
    usable = np.ones(cohort.probes.height, bool)
    for first, stop in regions.select("first", "stop").iter_rows():
        usable[first:stop] = model.persistent and stop - first > RUN_PROBES
    usable = np.concatenate([usable[rows] for rows in pieces])
    return errors[:, usable] if usable.sum() >= RUN_PROBES else errors


def plant(
    changes: list[Change],
    repeats: int,
    errors: NDArray[np.float32],
    samples: pl.DataFrame,
    model: Model | None,
    spacing: float,
    seed: int,
) -> tuple[Cohort, Integers]:
    """Return a cohort with the changes in a row, and their first probes as repeats × changes.

    Within a repeat all changes get the same errors and order of carriers, so that they differ by
    their sort and not by luck. Probes lie `spacing` bases apart, since waves average out by length.
    """
    rng, count = np.random.default_rng(seed), samples.height
    places = rng.integers(errors.shape[1], size=(repeats, 1))
    rank = rng.permuted(np.tile(np.arange(count), (repeats, 1)), axis=1).T[..., None]
    segmented, step = samples["segmented"].to_numpy(), samples["step"].to_numpy().copy()
    scale, additive, redrawn, blocks = 1.0, 0.0, False, []
    if model is not None:
        scale, step = model.scale, rescaled(step, model.scale)
        step[~segmented], additive, redrawn = model.step, model.additive, not model.persistent
    for copies, width, share in changes:
        block = errors.take(places + np.arange(-FLANK, width + FLANK), axis=1, mode="wrap")
        block[segmented] = block[segmented, :, FLANK, None]
        values = block[..., FLANK:-FLANK]
        mean, factor = (
            column[..., None]
            for column in carrier_ratios(
                copies, step, samples["noise"].to_numpy() / scale, additive
            )
        )
        ratios = mean + factor * (np.exp2((values / scale).clip(max=10)) - 1)
        carries = rng.random(values.shape) < share if redrawn else rank < round(share * count, 6)
        np.copyto(values, scale * np.log2(ratios.clip(MIN_RATIO / 2)), where=carries)
        blocks.append(block)
    log2 = np.concatenate(blocks, axis=2).reshape(count, -1)

    widths = np.tile([change.probes for change in changes], repeats)
    firsts = np.cumsum(widths + 2 * FLANK) - FLANK - widths
    rows = pl.int_range(log2.shape[1]) * round(spacing)
    probes = pl.select(start=rows, end=rows).with_columns(chrom=pl.lit("chr1", CHROM))
    segments = _segments(log2, firsts, widths, segmented[:, None] | (widths > NARROW))
    cohort = Cohort(
        probes, samples, segment_states(samples, with_positions(segments, probes)), log2
    )
    return cohort, firsts.reshape(repeats, -1)


def _segments(
    log2: NDArray[np.float32], firsts: Integers, widths: Integers, cut: NDArray[np.bool_]
) -> pl.DataFrame:
    """Return a segment for the samples × changes that are `cut` out, and neutral ones between."""
    size = log2.shape[1]
    sample, change = np.nonzero(cut)
    cuts = sample * size + firsts[change]
    starts = np.sort(np.r_[np.arange(len(log2)) * size, cuts, cuts + widths[change]])
    present = ~np.isnan(log2.ravel())
    counts = np.add.reduceat(present, starts, dtype=np.int64)
    sums = np.add.reduceat(np.where(present, log2.ravel(), 0), starts, dtype=float)
    planted, first = np.isin(starts, cuts), starts % size
    return pl.DataFrame(
        {
            "sample": starts // size,
            "first": first,
            "stop": first + np.diff(starts, append=log2.size),
            "probes": np.where(planted, counts, size),  # what lies between stands for the genome
            "mean": planted * sums / counts.clip(1),
        }
    ).with_columns(chrom=pl.lit("chr1", CHROM))
