"""Plant changes of known width, copy number and share in a cohort's own errors."""

from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
from linmed.core.intervals import Floats, Integers, coverage, with_positions
from linmed.estimate.adaptive.background import background_segments, painted, probed_log2
from linmed.estimate.adaptive.model import Model, training_probes
from linmed.estimate.adaptive.noise import MIN_RATIO, carrier_ratios
from linmed.estimate.adaptive.priors import RUN_PROBES
from linmed.prepare.ploidy import segment_states

FLANK = 3  # unchanged probes on either side of a change
SEGMENTED_Z = 5  # standard errors, at which segmentation cuts out a carrier's change


def own_errors(
    cohort: Cohort, regions: pl.DataFrame, model: Model | None, samples: NDArray[np.intp]
) -> NDArray[np.float32]:
    """Return some `samples` × probes without their changes, but with their waves and gaps.

    A sample that came as segments has the levels of its neutral segments, over and over.
    """
    segmented, probes = cohort.samples["segmented"].to_numpy(), training_probes(cohort)
    errors = np.zeros((samples.size, probes.size), np.float32)
    neutral = cohort.segments.filter(pl.col("sample").is_in(samples[segmented[samples]]), state=0)
    for (sample,), own in neutral.group_by("sample"):
        errors[samples == sample] = np.resize(own["mean"], errors.shape[1])
    if model is None:
        return errors

    changed = pl.col("sign").fill_null(1).abs() * model.persistent
    segments = background_segments(cohort).with_columns(pl.col("level") * changed)
    log2, levels = probed_log2(cohort, probes), painted(cohort, segments, "level", probes)
    probed = np.isin(np.flatnonzero(~segmented), samples)
    errors[~segmented[samples]] = model.batches.removed(log2, levels)[1][probed]
    # The segments miss carriers of short regions.
    short = regions.filter(pl.col("probes") <= (RUN_PROBES if model.persistent else np.inf))
    first, stop = short["first", "stop"].to_numpy().T
    usable = coverage(first, stop, cohort.probes.height)[probes] == 0
    return errors[:, usable] if usable.sum() >= RUN_PROBES else errors


def plant(
    changes: list[tuple[int, int]],
    share: float,
    repeats: int,
    errors: NDArray[np.float32],
    samples: pl.DataFrame,
    model: Model | None,
    spacing: float,
    seed: int,
) -> tuple[Cohort, Integers]:
    """Return a cohort with the changes in a row, and their first probes as repeats × changes.

    A change is a copy number and a width. Within a repeat all get the same errors and carriers, so
    that they do not differ by luck. Probes lie `spacing` bases apart, as waves need a length.
    """
    rng, (count, size) = np.random.default_rng(seed), errors.shape
    widths = np.array([width for _, width in changes])
    places = rng.integers(size, size=(repeats, 1)) + np.arange(widths.max() + 2 * FLANK)
    rank = rng.permuted(np.tile(np.arange(count), (repeats, 1)), axis=1).T[..., None]
    segmented, plain = samples["segmented"].to_numpy(), errors.take(places, axis=1, mode="wrap")
    plain[segmented] = plain[segmented, :, :1]
    noise, step = samples["noise", "step"].to_numpy(writable=True).T
    scale, additive, redrawn = 1.0, 0.0, False
    if model is not None:
        scale, additive, redrawn = model.scale, model.additive, not model.persistent
        step = np.expm1(np.log1p(step) / scale)
        step[~segmented] = model.step

    @cache
    def changed(copies: int) -> NDArray[np.float32]:
        mean, factor = carrier_ratios(copies, step, noise / scale, additive)
        ratios = mean[..., None] + factor[..., None] * (np.exp2((plain / scale).clip(max=10)) - 1)
        return scale * np.log2(ratios.clip(MIN_RATIO / 2))

    blocks, means = [], np.empty((count, repeats, len(changes)))
    for (copies, width), mean in zip(changes, means.T, strict=True):
        blocks.append(plain[..., : width + 2 * FLANK].copy())
        values = blocks[-1][..., FLANK:-FLANK]
        carries = rng.random(values.shape) < share if redrawn else rank < round(share * count, 6)
        np.copyto(values, changed(copies)[..., FLANK : FLANK + width], where=carries)
        total, measured = np.nansum(values, axis=2), (~np.isnan(values)).sum(axis=2).clip(1)
        clear = carries[..., 0] & (np.abs(total) > SEGMENTED_Z * noise[:, None] * measured**0.5)
        mean[:] = np.where(clear | segmented[:, None], total / measured, np.nan).T
    log2 = np.concatenate(blocks, axis=2).reshape(count, -1)

    widths = np.tile(widths, repeats)
    firsts = np.cumsum(widths + 2 * FLANK) - FLANK - widths
    rows = pl.int_range(log2.shape[1]) * round(spacing)
    probes = pl.select(start=rows, end=rows).with_columns(chrom=pl.lit("chr1", CHROM))
    segments = with_positions(_segments(means.reshape(count, -1), firsts, widths), probes)
    cohort = Cohort(probes, samples, segment_states(samples, segments), log2)
    return cohort, firsts.reshape(repeats, -1)


def _segments(means: Floats, firsts: Integers, widths: Integers) -> pl.DataFrame:
    """Return a segment for the samples × changes that have `means`, and neutral ones between."""
    size, cut = firsts[-1] + widths[-1] + FLANK, ~np.isnan(means).repeat(2, axis=1)
    sample, column = np.nonzero(np.insert(cut, 0, True, axis=1))
    first = np.append(0, np.column_stack([firsts, firsts + widths]))[column]
    stop, planted = np.where(np.roll(column, -1), np.roll(first, -1), size), column % 2 == 1
    return pl.DataFrame({"sample": sample, "first": first, "stop": stop}).with_columns(
        probes=np.where(planted, stop - first, size),  # what lies between stands for the genome
        mean=np.where(planted, means[sample, (column - 1) // 2], 0),
        chrom=pl.lit("chr1", CHROM),
    )
