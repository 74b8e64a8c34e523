"""How noisy one sample is, measured so that its real changes hardly count."""

import numpy as np
from numpy.typing import NDArray

MAD_TO_SD = 1.4826
MIN_MEANS = 256  # with fewer, too many neighbouring blocks differ by a real breakpoint
MAX_WAVE = 0.5  # in probe s.d.; blocks that differ by more reflect a shattered genome
WAVE_BASES = 1_000_000
MIN_WAVE_BLOCKS = 30
MANY_REPEATS = 0.15  # of neighbours with equal values; two decimals give fewer
MIN_STEPS = 256  # fewer, among many repeats, may all be breakpoints
FLAT_SHARE = 0.8  # of neighbours with equal values; rounding alone does not give so many


def is_flat(log2: NDArray[np.float32]) -> bool:
    """Return whether the values are segment means instead of single measurements."""
    return int(np.count_nonzero(log2[1:] == log2[:-1])) >= FLAT_SHARE * (log2.size - 1)


def probe_noise(log2: NDArray[np.floating]) -> float:
    """Return the robust s.d. of one probe, from the steps between neighbours in genome order.

    None may be missing. With fewer than two values the noise is 0.

    >>> round(probe_noise(np.array([0.0, 0.1, 0.0, 0.1, 3.0, 3.1])), 3)
    0.105
    """
    steps = np.abs(log2[1:] - log2[:-1])
    if not steps.size:
        return 0.0
    # Coarse rounding, or genes that share a probe, would pull the median step to 0.
    if MIN_STEPS <= np.count_nonzero(steps > 0) < (1 - MANY_REPEATS) * steps.size:
        steps = steps[steps > 0]
    middle = steps.size // 2
    steps.partition(middle)
    return float(steps[middle]) * MAD_TO_SD / 2**0.5


def noise_by_width(log2: NDArray[np.floating], noise: float) -> NDArray[np.float64]:
    """Return √width × the s.d. of a mean of 1, 2, 4, … probes, for values without gaps.

    Independent errors would give `noise` at every width. Waves make it grow.
    """
    spreads = [noise]
    means, width = log2, 1
    while means.size >= 2 * MIN_MEANS:
        means, width = (means[:-1:2] + means[1::2]) / 2, 2 * width
        limit = noise * (1 + width * MAX_WAVE**2) ** 0.5
        spreads.append(min(max(probe_noise(means) * width**0.5, spreads[-1]), limit))
    return np.array(spreads)


def waviness(log2: NDArray[np.float32], spacing: float) -> float:
    """Return the robust s.d. of the means of about a megabase, less what probe noise explains."""
    pairs = max(min(int(WAVE_BASES / max(spacing, 1)), log2.size // MIN_WAVE_BLOCKS) // 2, 2)
    blocks = log2.size // (2 * pairs)
    if blocks < MIN_WAVE_BLOCKS:
        return np.nan
    values = log2[: blocks * 2 * pairs].reshape(blocks, 2 * pairs)
    odd, even = (np.einsum("bp->b", values[:, half::2]) / pairs for half in (0, 1))
    # Interleaved halves of a block share its wave, so they differ by noise alone.
    noise = median(np.abs(odd - even)) * MAD_TO_SD / 2
    return max(probe_noise((odd + even) / 2) ** 2 - noise**2, 0) ** 0.5


def median(values: NDArray[np.number]) -> float:
    """Like `numpy.median`, whose partition at several places is many times slower."""
    middle = values.size // 2
    parted = np.partition(values, middle)
    return (float(parted[middle]) + float(parted[: values.size - middle].max())) / 2
