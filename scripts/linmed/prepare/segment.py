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
from linmed.prepare.noise import noise_by_width

PENALTY = 14.0  # the z² that a stretch needs, beyond the price of its many possible places
CLIP = 3.0  # s.d. from the running median
NARROW = 16  # probes; narrower stretches cost most to scan, so they wait until no wide one is left
MIN_NOISE = 1e-4  # log2; keeps rounding errors in noise-free values from becoming segments


def segment(log2: NDArray[np.float32], firsts: ArrayLike, noise: float) -> NDArray[np.intp]:
    """Return the first probe of each segment, given those of the chromosomes and `probe_noise`.

    The values are in genome order, and none is missing.

    >>> segment(np.array([0, 0, 0, 1, 1, 1, 1, 1], dtype=np.float32), [0, 6], 0).tolist()
    [0, 3, 6]
    """
    noise = max(noise, MIN_NOISE)
    values = _clip_outliers(log2, noise)
    sums, stops = np.zeros(log2.size + 1), np.zeros(log2.size, np.int64)
    np.cumsum(values, dtype=np.float64, out=sums[1:])
    _cut(sums, noise_by_width(values, noise) ** 2, np.append(firsts, log2.size), stops)
    return np.flatnonzero(stops)


@kernel
def _clip_outliers(values: NDArray[np.float32], noise: float) -> NDArray[np.float32]:
    """Pull values towards the median of five, unless they are too extreme to be noise.

    Errors are taken to have the tails of Student's t with five degrees of freedom, so the more
    probes there are, the further one probe, or two neighbours, must stand out.
    """
    size, clipped = values.size, values.copy()
    alone, paired = noise * (20 * size) ** (1 / 5), noise * (200 * size) ** (1 / 10)
    residuals = np.zeros(size + 2, np.float32)  # with a 0 at either end
    for at in range(size if size > 2 else 0):
        # Ends are reflected. Of the four neighbours, the least and greatest cannot be the median.
        a, b = values[abs(at - 2)], values[abs(at - 1)]
        c, d = values[size - 1 - abs(size - 2 - at)], values[size - 1 - abs(size - 3 - at)]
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
                clipped[at] -= residual - sign * CLIP * noise
    return clipped


@kernel
def _cut(
    sums: NDArray[np.float64],
    variances: NDArray[np.float64],
    edges: NDArray[np.int64],
    stops: NDArray[np.int64],
) -> None:
    """Set `stops[first]` for every segment, and leave the rest 0."""
    for chromosome in range(len(edges) - 1):
        begin, end = edges[chromosome], edges[chromosome + 1]
        first, stops[begin] = begin, end
        while first < end:
            stop = stops[first]
            left, right = _best_stretch(sums, variances, first, stop, end - begin)
            if left == right:
                first = stop
                continue
            stops[first] = left
            stops[left] = right
            if right < stop:
                stops[right] = stop

        # Early cuts were placed among changes not yet found: move each, or drop it.
        first = begin
        while stops[first] < end:
            middle = stops[first]
            stop = stops[middle]
            stops[middle] = 0
            middle = _best_end(sums, first, stop, first, first + 1, stop - 1)
            if _excess(sums, variances, first, stop, first, middle, stop - first) > 0:
                stops[first], stops[middle] = middle, stop
                first = middle
            else:
                stops[first] = stop


@kernel
def _best_stretch(
    sums: NDArray[np.float64], variances: NDArray[np.float64], first: int, stop: int, places: int
) -> tuple[int, int]:
    """Return the stretch to cut out of a segment, or an empty one."""
    size = stop - first
    mean = (sums[stop] - sums[first]) / size
    best, left, right = -math.inf, first, first
    width = size * 2 // 3
    while width:
        largest, at = -1.0, first
        stride, expected = max(width // 3, 1), mean * width
        for start in range(first, stop - width + stride, stride):
            inside = np.uint64(min(start, stop - width))  # unsigned indices need no wrap-around
            deviation = abs(sums[inside + np.uint64(width)] - sums[inside] - expected)
            if deviation > largest:
                largest, at = deviation, min(start, stop - width)
        excess = _excess(sums, variances, first, stop, at, at + width, places)
        if excess > best:
            best, left, right = excess, at, at + width
        width = max(width * 2 // 3, min(width - 1, 4))
        if width < NARROW and best > 0:
            break
    if best < -PENALTY / 2:
        return first, first
    for _ in range(2):
        slack = right - left
        right = _best_end(sums, first, stop, left, left + 1, min(right + slack, stop))
        left = _best_end(sums, first, stop, right, max(left - slack, first), right - 1)
    if max(best, _excess(sums, variances, first, stop, left, right, places)) <= 0:
        return first, first
    return left, right


@kernel
def _best_end(
    sums: NDArray[np.float64], first: int, stop: int, fixed: int, lowest: int, highest: int
) -> int:
    """Return the other end of the stretch from `fixed` that differs most from its segment."""
    size = stop - first
    mean = (sums[stop] - sums[first]) / size
    largest, best = -1.0, lowest
    for end in range(lowest, highest + 1):
        width = abs(end - fixed)
        squared = (sums[np.uint64(end)] - sums[fixed] - mean * (end - fixed)) ** 2
        if squared > largest * (width * (size - width)) and width < size:
            largest, best = squared / (width * (size - width)), end
    return best


@kernel
def _excess(
    sums: NDArray[np.float64],
    variances: NDArray[np.float64],
    first: int,
    stop: int,
    left: int,
    right: int,
    places: int,
) -> float:
    """Return by how much the z² of a stretch against the rest of its segment passes the bar."""
    size, width = stop - first, right - left
    smaller = min(width, size - width)
    deviation = sums[right] - sums[left] - (sums[stop] - sums[first]) * width / size
    variance = variances[min(int(math.log2(smaller) + 0.5), len(variances) - 1)]
    squared_z = deviation**2 * size / (width * (size - width) * variance)
    return squared_z - 2 * math.log(places / smaller) - PENALTY
