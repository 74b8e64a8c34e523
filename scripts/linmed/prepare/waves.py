"""Take out of each array its waves, and the biases of its probes that the normals show.

Waves follow GC content, for which gene density stands in. They are fitted to
the differences between nearby stretches, in which a real change shows only at its ends, as an
outlier. The arrays of a source share the shape of their wave, but each has its own amplitude.
"""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from linmed.core.intervals import CHROMOSOME_SPAN, Floats, along_genome
from linmed.core.parallel import thread_map
from linmed.prepare.arrays import Load, Values
from linmed.prepare.grid import X_START, Y_START, Grid
from linmed.prepare.noise import MAD_TO_SD, is_flat, median, probe_noise

MIN_GENES = 5000  # a shorter list was picked by hand, perhaps for its changes
RADII = np.geomspace(125_000, 8_000_000, 13).astype(int)  # bases within which genes are counted
BLOCK_BASES, LAG_BASES = 125_000, 3_000_000
MIN_BLOCKS = 200
NORMAL_BLOCKS = 5  # over which the normals' mean is their wave; the rest is the probes' bias
OUTLIER_SDS, ROUNDS = 3.0, 3
SHAPING_BLOCKS = 500_000  # over as many of a source's arrays as that allows
MOVES, LEAST_EXCESS = (0.29, 0.53, 0.77), 2.0  # shares of the genome; ratio of explained variances


class Blocks:
    """Short runs of a grid's probes, and what is known of the GC content of each."""

    def __init__(self, grid: Grid, genes: pl.DataFrame) -> None:
        blocks = grid.start // BLOCK_BASES
        self.firsts = np.flatnonzero(np.append(True, blocks[1:] != blocks[:-1]))
        self.sizes = np.diff(self.firsts, append=grid.start.size)
        self.places = grid.start[self.firsts + self.sizes // 2]
        later = np.searchsorted(self.places, self.places + LAG_BASES).clip(max=self.firsts.size - 1)
        near = np.abs(self.places[later] - self.places - 2 * LAG_BASES) <= LAG_BASES
        self.earlier = np.flatnonzero(near & (self.places < X_START))
        self.later = later[self.earlier]
        self.proxies = _gc_proxies(self.places, genes)

    def means(self, row: Values) -> Floats:
        """Return the mean of each block, or NaN."""
        missing = np.isnan(row)
        sums = np.add.reduceat(np.where(missing, 0, row), self.firsts).astype(float)
        counts = self.sizes - np.add.reduceat(missing, self.firsts, dtype=np.int32)
        return sums / np.where(counts, counts, np.nan)

    def at_probes(self, means: Floats) -> Values:
        return means.astype(np.float32).repeat(self.sizes)

    def differences(self, means: Floats) -> Floats:
        """Return how each autosomal block differs from one a little further on."""
        return means[..., self.later] - means[..., self.earlier]


def normal_profile(normals: Iterable[Values], grid: Grid) -> Values:
    """Return the mean of centred normals, in which their own variants count for little."""
    first_x, first_y = np.searchsorted(grid.start, [X_START, Y_START])
    sums, counts = np.zeros((2, grid.start.size), np.float32)
    for row in normals:
        limit = OUTLIER_SDS * probe_noise(row[np.isfinite(row)])
        for part in (slice(first_x), slice(first_x, first_y)):  # X is shifted by sex
            if (measured := np.isfinite(row[part])).any():
                centred = row[part] - median(row[part][measured])
                sums[part] += np.where(measured, centred.clip(-limit, limit), 0)
                counts[part] += measured
    return sums / counts.clip(1)


def without_artefacts(
    arrays: Sequence[Load], blocks: Blocks, normal: Values | None, threads: int
) -> list[tuple[Load, float]]:
    """Return how to load each of one source's arrays clean, and the s.d. of the wave that it had.

    `normal` is the `normal_profile`, if there is one.
    """
    proxies, bias = blocks.proxies, None
    if normal is not None:
        smooth = uniform_filter1d(blocks.means(normal), NORMAL_BLOCKS, mode="constant")
        proxies, bias = [*proxies, smooth], normal - blocks.at_probes(smooth)
    wave = _wave(arrays, blocks, proxies)
    if wave is None and bias is None:
        return [(load, 0.0) for load in arrays]
    at_probes = None if wave is None else blocks.at_probes(wave)

    def fit(load: Load) -> tuple[Load, float]:
        row, amplitude = load(), 0.0
        if is_flat(row[np.isfinite(row)]):  # segment means stay as they are
            return load, amplitude
        if at_probes is not None:
            amplitude = _slope(*blocks.differences(np.array([blocks.means(row), wave])))
            load = partial(_minus, load, amplitude, at_probes)
        if bias is not None:
            load = partial(_minus, load, max(_slope(np.diff(row), np.diff(bias)), 0.0), bias)
        return load, abs(amplitude)

    return thread_map(fit, arrays, threads)


def _minus(load: Load, amount: float, pattern: Values) -> Values:
    return load() - np.float32(amount) * pattern


def _wave(arrays: Sequence[Load], blocks: Blocks, proxies: list[Floats]) -> Floats | None:
    """Return the mixture of the proxies that the arrays follow most, with an s.d. of 1.

    Shared changes follow any track a little. So the arrays must follow the proxies much better
    than they follow the same proxies moved to another part of the genome.
    """
    if not proxies or blocks.earlier.size < MIN_BLOCKS:
        return None
    shapes = _uncorrelated(np.array(proxies), blocks)
    if not len(shapes):
        return None
    expected = blocks.differences(shapes)
    if (step := len(arrays) * blocks.sizes.size // SHAPING_BLOCKS + 1) > 1:
        # By their values, so that the samples' names do not matter.
        arrays = sorted(arrays, key=lambda load: np.nansum(load()[blocks.firsts[::50]]))[::step]
    observed = np.array([blocks.differences(blocks.means(load())) for load in arrays])

    def strongest(targets: Floats, moved: float = 0) -> tuple[float, Floats]:
        placed = np.roll(targets, int(moved * blocks.earlier.size), axis=1)
        z = placed @ expected.T
        strengths, mixtures = np.linalg.eigh(z.T @ z)
        return strengths[-1], mixtures[:, -1]

    def pulled_in(row: Floats, fitted: Floats) -> Floats:
        """Return the row in s.d. of its residuals, with the fit in place of outliers and gaps."""
        spread = _spread(residuals := row - fitted)
        return np.where(np.abs(residuals) < OUTLIER_SDS * spread, row, fitted) / spread

    targets = np.array([pulled_in(row, 0 * expected[0]) for row in observed])
    strength, mixture = strongest(targets)
    if not all(strength > LEAST_EXCESS * strongest(targets, moved)[0] for moved in MOVES):
        return None
    for _ in range(ROUNDS):
        wave = np.einsum("k,kb", mixture, expected)
        targets = np.array([pulled_in(row, _slope(row, wave) * wave) for row in observed])
        mixture = strongest(targets)[1]
    shape = np.einsum("k,kb", mixture, shapes)
    return (shape - shape.mean()) / shape.std()


def _uncorrelated(proxies: Floats, blocks: Blocks) -> Floats:
    """Return mixtures of the proxies whose differences are uncorrelated and of variance 1."""
    proxies = proxies / proxies.std(axis=1, keepdims=True).clip(1e-12)
    differences = blocks.differences(proxies)
    variances, mixtures = np.linalg.eigh(differences @ differences.T)
    kept = variances > 1e-6 * variances[-1]
    return (mixtures[:, kept] * np.sqrt(differences.shape[1] / variances[kept])).T @ proxies


def _slope(values: NDArray[np.floating], shape: NDArray[np.floating]) -> float:
    """Return how much of a shape the values hold, outliers aside."""
    measured = np.isfinite(values)
    values, shape, slope = values[measured], shape[measured], 0.0
    for _ in range(ROUNDS if values.size >= MIN_BLOCKS else 0):
        residuals = values - slope * shape
        inliers = shape * (np.abs(residuals) < OUTLIER_SDS * _spread(residuals))
        slope = float(np.sum(inliers * values) / max(np.sum(inliers * shape), 1e-12))
    return slope


def _spread(residuals: NDArray[np.floating]) -> float:
    sizes = np.abs(residuals[np.isfinite(residuals)])
    return max(median(sizes) * MAD_TO_SD, 1e-6) if sizes.size else 1.0


def _gc_proxies(places: NDArray[np.int64], genes: pl.DataFrame) -> list[Floats]:
    if genes.height < MIN_GENES:
        return []
    starts = np.sort(along_genome(genes, "start"))
    chrom = places // CHROMOSOME_SPAN
    first, last = places[chrom.searchsorted(chrom)], places[chrom.searchsorted(chrom, "right") - 1]
    proxies = []
    for radius in RADII:
        count = starts.searchsorted(places + radius) - starts.searchsorted(places - radius)
        # GC stays high up to a chromosome's end, where the window is cut off.
        bases = np.minimum(places + radius, last) - np.maximum(places - radius, first) + BLOCK_BASES
        # Where there is no gene at all, as in heterochromatin, the count says nothing about GC.
        proxies += [count, count / bases, np.log1p(count), np.sign(count)]
    return proxies
