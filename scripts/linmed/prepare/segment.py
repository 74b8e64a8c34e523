"""Cut one sample into segments of constant copy number.

As in circular binary segmentation, the stretch that differs most from the rest of its segment is
cut out, until none differs enough. Two things make it fast: stretches are tried on a geometric
grid and only the best is fitted exactly, and a threshold takes the place of permutations. The
threshold holds on real arrays because outliers are clipped and waves are measured first.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linmed.core.compiled import kernel
from linmed.core.intervals import Integers
from linmed.prepare.noise import noise_by_width

PENALTY = 14.0  # the z² that a stretch needs, beyond the price of its many possible places
CLIP = 3.0  # s.d. from the running median
NARROW = 16  # probes; narrower stretches cost most to scan, so they wait until no wide one is left
MIN_NOISE = 1e-4  # log2; keeps rounding errors in noise-free values from becoming segments
UNITS = 4096  # per s.d.; the processor compares whole numbers many at a time


def segment(log2: NDArray[np.float32], firsts: ArrayLike, noise: float) -> Integers:
    """Return the first probe of each segment, given those of the chromosomes and `probe_noise`.

    The values are in genome order, and none is missing.

    >>> segment(np.array([0, 0, 0, 1, 1, 1, 1, 1], dtype=np.float32), [0, 6], 0).tolist()
    [0, 3, 6]
    """
    noise = max(noise, MIN_NOISE)
    reflected = np.concatenate([log2[2:0:-1], log2, log2[-2:-4:-1]])
    values = _clip_outliers(reflected, noise) if log2.size > 2 else log2.copy()
    variances = (noise_by_width(values, noise) * UNITS / noise) ** 2
    return _cut(values, UNITS / noise, variances, np.append(firsts, log2.size))


@kernel
def _clip_outliers(padded: NDArray[np.float32], noise: float) -> NDArray[np.float32]:
    """Pull values towards the median of five, unless they are too extreme to be noise.

    Errors are taken to have the tails of Student's t with five degrees of freedom, so the more
    probes there are, the further one probe, or two neighbours, must stand out. `padded` has two
    more values at either end, and is overwritten.
    """
    size, values = padded.size - 4, padded[2:-2]
    alone, paired = noise * (20 * size) ** (1 / 5), noise * (200 * size) ** (1 / 10)
    residuals = np.zeros(size + 2, np.float32)  # with a 0 at either end
    for at in range(size):
        # Of the four neighbours, the least and greatest cannot be the median.
        a, b, c, d = padded[at], padded[at + 1], padded[at + 3], padded[at + 4]
        one, other = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
        residuals[at + 1] = values[at] - min(max(values[at], min(one, other)), max(one, other))
    for at in range(size):
        residual = residuals[at + 1]
        if abs(residual) > CLIP * noise:
            sign = 1 if residual > 0 else -1
            beside = max(sign * residuals[at], sign * residuals[at + 2])
            paired_up = min(abs(residual), beside) > paired
            # A failed spot reads low, so a lone loss must be twice as extreme as a lone gain.
            if -2 * alone <= residual <= alone and not paired_up:
                values[at] -= residual - sign * CLIP * noise
    return values


@kernel
def _cut(
    values: NDArray[np.float32], scale: float, variances: NDArray[np.float64], edges: Integers
) -> Integers:
    """Return the first value of each segment, given the edges of the chromosomes."""
    cuts = [edges[0]]
    for chromosome in range(len(edges) - 1):
        begin, size = edges[chromosome], edges[chromosome + 1] - edges[chromosome]
        sums, total = np.zeros(size + 1, np.int64), 0
        for at, value in enumerate(values[begin : begin + size]):
            sums[at + 1] = total = total + int(value * scale)

        first, waiting, stops = 0, [size], [0]
        while waiting:
            stop = waiting[-1]
            left, right = _best_stretch(sums[first : stop + 1], variances, size)
            if left == right:
                first = waiting.pop()
                stops.append(first)
            if left < right < stop - first:
                waiting.append(first + right)
            if left > 0:
                waiting.append(first + left)

        # Early cuts were placed among changes not yet found: move each, or drop it.
        for at in range(2, len(stops)):
            both = sums[cuts[-1] - begin : stops[at] + 1]
            middle = _best_end(both, 0, 1, both.size - 2)
            if _excess(both, _deviation(both, 0, middle), middle, variances, both.size - 1) > 0:
                cuts.append(cuts[-1] + middle)
        cuts.append(begin + size)
    return np.array(cuts)[:-1]


@kernel
def _best_stretch(sums: Integers, variances: NDArray[np.float64], places: int) -> tuple[int, int]:
    """Return the stretch to cut out of a segment, given its running sums, or an empty one."""
    size = sums.size - 1
    best, chosen, width = -PENALTY / 2, 0, size * 2 // 3
    while width and (width >= NARROW or best <= 0):
        excess = _excess(sums, _largest_deviation(sums, width), width, variances, places)
        if excess > best:
            best, chosen = excess, width
        width = max(width * 2 // 3, min(width - 1, 4))
    if not chosen:
        return 0, 0
    left, largest = 0, _largest_deviation(sums, chosen)
    while _deviation(sums, left, chosen) < largest:
        left = min(left + _stride(chosen), size - chosen)
    right = left + chosen
    for _ in range(2):
        slack = right - left
        right = _best_end(sums, left, left + 1, min(right + slack, size))
        left = _best_end(sums, right, max(left - slack, 0), right - 1)
    fitted = _excess(sums, _deviation(sums, left, right - left), right - left, variances, places)
    return (left, right) if max(best, fitted) > 0 else (0, 0)


@kernel
def _stride(width: int) -> int:
    return 1 if width < NARROW else width // 3


@kernel
def _deviation(sums: Integers, left: int, width: int) -> int:
    """Return how far the sum of a stretch lies from its share of the segment's."""
    expected = int((sums[-1] - sums[0]) / (sums.size - 1) * width)
    # Unsigned indices need no check for wrap-around, which would slow the scan.
    return abs(sums[np.uint64(left + width)] - sums[np.uint64(left)] - expected)


@kernel
def _largest_deviation(sums: Integers, width: int) -> int:
    last, stride = sums.size - 1 - width, _stride(width)
    largest = _deviation(sums, last, width)
    for step in range(last // stride + 1):
        largest = max(largest, _deviation(sums, step * stride, width))
    return largest


@kernel
def _best_end(sums: Integers, fixed: int, lowest: int, highest: int) -> int:
    """Return the other end of the stretch from `fixed` that differs most from its segment."""
    size = sums.size - 1
    mean = (sums[-1] - sums[0]) / size
    largest, best = -1.0, lowest
    for end in range(lowest, highest + 1):
        width = abs(end - fixed)
        deviation = sums[np.uint64(end)] - sums[fixed] - mean * (end - fixed)
        score = deviation**2 / max(width * (size - width), 1)
        if score > largest:
            largest, best = score, end
    return best


@kernel
def _excess(
    sums: Integers, deviation: int, width: int, variances: NDArray[np.float64], places: int
) -> float:
    """Return by how much the z² of a stretch against the rest of its segment passes the bar."""
    size = sums.size - 1
    smaller = min(width, size - width)
    variance = variances[min(int(math.log2(smaller) + 0.5), len(variances) - 1)]
    squared_z = float(deviation) ** 2 * size / (width * (size - width) * variance)
    return squared_z - 2 * math.log(places / smaller) - PENALTY
