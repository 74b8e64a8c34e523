"""Plant changes of known width, copy number and share in a cohort's own errors."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
from linmed.core.intervals import Integers, with_positions
from linmed.estimate.adaptive.background import Stretch, background_segments
from linmed.estimate.adaptive.model import Model, training_rows
from linmed.estimate.adaptive.noise import MIN_RATIO, carrier_ratios
from linmed.estimate.adaptive.priors import RUN_PROBES, SHORT
from linmed.prepare.segment import segment
from linmed.prepare.segment_states import segment_states


class Change(NamedTuple):
    """A sort of change."""

    copy_number: int
    probes: int
    share: float

    @property
    def flank(self) -> int:
        """The unchanged probes on either side. The segmenter needs more of them."""
        return 2 if self.probes <= SHORT else 3 + self.probes // 4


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
    errors[~segmented[samples]] = (model.batches.removed(log2, levels) - levels)[probed]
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
    seed: int,
) -> tuple[Cohort, Integers]:
    """Return a cohort with the changes in a row, and their first probes as repeats × changes.

    Within a repeat all changes get the same errors and order of carriers, so that they differ by
    their sort and not by luck. They are all short or all long: short ones need no segments.
    """
    rng, count = np.random.default_rng(seed), samples.height
    places = rng.integers(errors.shape[1], size=(repeats, 1))
    rank = rng.permuted(np.tile(np.arange(count), (repeats, 1)), axis=1).T[..., None]
    segmented, step = samples["segmented"].to_numpy(), samples["step"].to_numpy().copy()
    if model is not None:
        step[~segmented] = model.step
    redrawn, blocks = model is not None and not model.persistent, []
    for copies, width, share in changes:
        flank = Change(copies, width, share).flank
        block = errors.take(places + np.arange(-flank, width + flank), axis=1, mode="wrap")
        block[segmented] = block[segmented, :, flank, None]
        values = block[..., flank:-flank]
        mean, scale = (
            each[..., None] for each in carrier_ratios(copies, step, model.additive if model else 0)
        )
        ratios = np.maximum(mean + scale * (np.exp2(values.clip(max=10)) - 1), MIN_RATIO / 2)
        carries = rng.random(values.shape) < share if redrawn else rank < round(share * count, 6)
        np.copyto(values, np.log2(ratios), where=carries)
        blocks.append(block)
    log2 = np.concatenate(blocks, axis=2).reshape(count, -1)

    widths, flanks = np.tile([[c.probes for c in changes], [c.flank for c in changes]], repeats)
    firsts, size = np.cumsum(widths + 2 * flanks) - flanks - widths, log2.shape[1]
    cuts = [np.zeros(1, np.int64)] * count
    for row in range(count):
        if segmented[row]:
            cuts[row] = np.sort(np.r_[0, firsts, firsts + widths])
        elif widths.max() > SHORT and not redrawn:
            cuts[row] = segment(log2[row], {"chr1": slice(0, size)})[:, 0]
    probes = pl.select(
        chrom=pl.repeat("chr1", size, dtype=CHROM), start=pl.int_range(size), end=pl.int_range(size)
    )
    segments = segment_states(samples, with_positions(_segments(log2, cuts), probes))
    return Cohort(probes, samples, segments, log2), firsts.reshape(repeats, -1)


def _segments(log2: NDArray[np.float32], cuts: list[Integers]) -> pl.DataFrame:
    """Return the segments that begin at each sample's cuts. A sample left whole lies at 0."""
    sample = np.repeat(np.arange(len(cuts)), [own.size for own in cuts])
    first = np.concatenate(cuts)
    stop = np.concatenate([np.append(own, log2.shape[1])[1:] for own in cuts])
    starts, present = sample * log2.shape[1] + first, ~np.isnan(log2.ravel())
    counts = np.add.reduceat(present, starts, dtype=np.int64)
    sums = np.add.reduceat(np.where(present, log2.ravel(), 0), starts, dtype=float)
    mean = np.where(stop - first < log2.shape[1], sums / counts.clip(1), 0)
    table = {"sample": sample, "first": first, "stop": stop, "probes": counts, "mean": mean}
    return (
        pl.DataFrame(table).with_columns(chrom=pl.lit("chr1", CHROM)).filter(pl.col("probes") > 0)
    )
