"""What lies under the short shared changes: each sample's long segments, and batch effects."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit, logit

from linmed.core.cohort import Cohort, PaintedSegments
from linmed.core.genome import CHROMOSOMES
from linmed.core.intervals import Floats, Integers
from linmed.core.states import bridged_segments
from linmed.estimate.adaptive.noise import standardised
from linmed.estimate.adaptive.priors import NARROW, SHORT, TYPICAL_SHARE
from linmed.prepare.ploidy.states import WAVE

MOST_COMPONENTS, SAMPLES_PER_COMPONENT = 4, 5
CLEAR = 1.3  # how far a component's variance must pass the largest that independent noise gives


def background_segments(cohort: Cohort) -> pl.DataFrame:
    """Return the bridged segments, with the `sign` of their state, a `level` and `altered`.

    `altered` is the probability of a change, and negative for a loss.

    A narrow segment takes the nearest of 0 and its wide neighbours' levels, so that the chain sees
    all the carriers of a narrow change together. The shortest may be faulty probes, which only the
    cohort can tell, so they are not altered unless such a neighbour accounts for them.
    """
    state, certainty = pl.col("state"), pl.col("certainty")
    segments = bridged_segments(cohort)
    sample, mean = segments["sample"].to_numpy(), segments["mean"].to_numpy()
    probes = np.where(cohort.samples["segmented"].to_numpy()[sample], np.inf, segments["probes"])
    rows, wide = np.arange(segments.height), probes > NARROW
    changed = pl.max_horizontal(certainty, pl.Series(wide * _one_copy(segments, cohort)))
    altered = pl.when(state == 0).then(1 - certainty).otherwise(changed) * pl.col("mean").sign()
    segments = segments.with_columns(altered=altered, sign=state.sign(), level="mean")
    if cohort.samples["segmented"].all():
        return segments
    piece = sample * len(CHROMOSOMES) + segments["chrom"].to_physical().to_numpy()
    sides = np.array(
        [
            np.maximum.accumulate(np.where(wide, rows, 0)),
            np.minimum.accumulate(np.where(wide, rows, rows.size - 1)[::-1])[::-1],
        ]
    )
    levels = np.vstack([mean[sides] * (wide[sides] & (piece[sides] == piece)), 0 * mean])
    level = levels[np.abs(levels - mean).argmin(axis=0), rows]
    believed = (probes > SHORT) | (np.abs(level) > np.abs(mean) / 2)
    return segments.with_columns(level=level, altered=pl.col("altered") * believed)


def _one_copy(segments: pl.DataFrame, cohort: Cohort) -> Floats:
    """Return the probability that each segment has a shared change of one copy, and not none.

    The chain asks the same of each sample in a short event. Without it, the uncertainties of many
    clear carriers would add up, and a wide change would be harder to call than a narrow one.
    """
    sample, mean = segments["sample"].to_numpy(), segments["mean"].to_numpy()
    columns = cohort.samples.select("noise", "waviness", "scatter", "gain_above", "loss_below")
    noise, waviness, scatter, gain, loss = np.nan_to_num(columns.to_numpy().astype(float)).T
    probes = segments["probes"].fill_null(1).clip(1).to_numpy()
    waves = ((cohort.edges[segments["stop"]] - cohort.edges[segments["first"]]) / WAVE).clip(1)
    variance = (
        noise[sample] ** 2 / probes + 4 * waviness[sample] ** 2 / waves + scatter[sample] ** 2
    )
    limit = np.where(mean > 0, gain[sample], loss[sample])  # half of the way to one copy
    return expit(logit(TYPICAL_SHARE) + 2 * limit * (mean - limit) / variance.clip(1e-12))


def probed_log2(cohort: Cohort, probes: slice | Integers) -> NDArray[np.float32]:
    """Return samples × `probes` of log2 ratios, without the samples that came as segments."""
    probed = ~cohort.samples["segmented"].to_numpy()
    return cohort.log2[:, probes] if probed.all() else cohort.log2[np.ix_(probed, np.r_[probes])]


def painted(
    cohort: Cohort, segments: pl.DataFrame, column: str, probes: slice | Integers
) -> NDArray[np.float32]:
    """Return a column of the segments under the `probed_log2`."""
    values = segments.select("sample", "first", "stop", mean=column)
    matrix = PaintedSegments(values, cohort.samples.height, cohort.probes.height)
    return matrix[~cohort.samples["segmented"].to_numpy(), probes]


@dataclass(frozen=True)
class BatchEffects:
    """Waves and probe biases that each array shows to its own degree: principal components.

    Only differences between arrays are read, since a shift in all of them may be a change.
    """

    sd: Floats
    readers: NDArray[np.float32]  # components × samples: from standardised errors to heights
    loadings: NDArray[np.float32]  # samples × components: from heights to log2 ratios

    @classmethod
    def fit(cls, residuals: NDArray[np.float32], sd: Floats) -> Self:
        """Learn from samples × probes of distances from the segments."""
        z, (samples, probes) = standardised(residuals, sd), residuals.shape
        common = (1 / sd / np.linalg.norm(1 / sd)).astype(np.float32)
        contrasts = z - np.outer(common, common @ z)
        spread = np.sqrt(np.maximum((contrasts**2).mean(axis=1, keepdims=True), 0.1))
        contrasts /= spread
        count = min(MOST_COMPONENTS, samples // SAMPLES_PER_COMPONENT, probes)
        axes = np.random.default_rng(0).standard_normal((samples, count), np.float32)
        for _ in range(12):  # subspace iteration
            axes = np.linalg.qr(contrasts @ (contrasts.T @ axes)).Q
        heights = axes.T @ contrasts
        variances = (heights**2).mean(axis=1)
        # Marchenko and Pastur's edge, raised because the cleanest arrays weigh most in the mean.
        edge = (1 + (samples / probes) ** 0.5) ** 2 / (1 - np.sort(np.append(common, 0))[-2] ** 2)
        kept = variances > CLEAR * edge
        # A sample's own noise is part of the heights, and must not pass for its loading.
        shared = z @ heights[kept].T / probes - spread * axes[:, kept]
        readers = (axes[:, kept] / spread).T
        readers -= np.outer(readers @ common, common)
        return cls(sd, readers, (sd[:, None] * shared / variances[kept]).astype(np.float32))

    @classmethod
    def none(cls) -> Self:
        """Return those of values that are already free of them."""
        return cls(np.ones(0), *np.zeros((2, 0, 0), np.float32))

    def removed(
        self, log2: NDArray[np.float32], levels: NDArray[np.float32], scale: float = 1
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the cleaned values and their distances from `levels`, divided by `scale`."""
        residuals = log2 - levels
        if self.readers.size:
            effects = self.loadings @ (self.readers @ standardised(residuals, self.sd))
            log2, residuals = log2 - effects, np.subtract(residuals, effects, out=effects)
        return log2 / scale, np.divide(residuals, scale, out=residuals)
