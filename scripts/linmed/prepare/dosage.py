"""Take sex out of X and Y, and with it the parts of X that do not follow the dose of X.

Once a mismatched sample's X is shifted back to 0, a probe that never moved would look changed.
Such probes are set to missing, in the mismatched samples only.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.prepare.grid import X_START, Y_START, Grid
from linmed.prepare.noise import probe_noise

# The parts of X that Y has too, drawn to hold in every build: the pseudoautosomal ends, of which
# the second is counted back from the last probe, and the X-transposed region.
PAR1_END, PAR2_BASES, TRANSPOSED = 3_000_000, 400_000, (87_000_000, 93_300_000)
HUMAN_X_BASES = 150_000_000  # X is at least this long
STRAY = 0.1  # log2, from the rest of X
STRAY_SDS = 3.0  # of the autosomal probes' means over the same samples
LEAST_DOSE, MOST_DOSE = -0.5, 1.5  # log2; twice the X cannot move a probe further
STRAY_SHARE = 0.8  # of the mismatched samples
STRAY_RUN = 2  # probes; a longer run is a real change
MIN_SAMPLES = 3


def stray_probes(
    mismatched: Iterable[tuple[NDArray[np.float32], float]], grid: Grid
) -> NDArray[np.intp]:
    """Return the probes of X that do not follow its dose.

    Each mismatched sample gives its centred values and its shift of X, both signed so that X is
    up. A lone probe must stray one way in nearly all, further than autosomal probes do but no
    further than the dose of X can explain. Where Y has the same sequence, falling short is enough.
    """
    first_x, first_y = np.searchsorted(grid.start, [X_START, Y_START])
    x = slice(first_x, first_y)
    seen, doses = np.zeros((2, first_y), np.float32)
    over, short, shifts = np.zeros((3, first_y - first_x))
    for row, shift in mismatched:
        seen += (measured := np.isfinite(row[:first_y]))
        doses += np.where(measured, row[:first_y], 0)
        shifts += measured[x] * shift
        over += row[x] > shift + STRAY
        short += row[x] < shift - STRAY

    counted = np.where(seen > 0, seen, np.nan)
    means, judged = doses / counted, seen[x] >= MIN_SAMPLES
    excess = means[x] - shifts / counted[x]
    far = np.abs(excess) > STRAY_SDS * probe_noise(means[:first_x])
    stray = np.zeros(excess.size, bool)
    for count in (over, short):
        share = (count / counted[x])[judged]
        # Runs are drawn more loosely, so that noise does not cut a real change into short ones.
        runs = np.cumsum(share <= 0.5)
        lengths = np.bincount(runs, weights=share > 0.5)[runs]
        stray[judged] |= far[judged] & (share >= STRAY_SHARE) & (lengths <= STRAY_RUN)
    for first, last in _shared_with_y(grid):
        inside = (
            (grid.start[x] >= X_START + first) & (grid.end[x] <= X_START + last) & (seen[x] > 0)
        )
        if inside.any():
            stray |= inside & ((excess[inside].mean() < -STRAY) | (short >= STRAY_SHARE * seen[x]))
    return first_x + np.flatnonzero(stray & (means[x] > LEAST_DOSE) & (means[x] < MOST_DOSE))


def segments_without_sex(segments: pl.DataFrame, sexes: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    """Return centred segments with X and Y at 0, less those that show nothing but sex."""
    direction, x_removed, y_removed = (
        pl.lit(sexes[name]).gather(pl.col("sample"))
        for name in ("direction", "x_removed", "y_removed")
    )
    on_x, on_y = pl.col("chrom") == "chrX", pl.col("chrom") == "chrY"
    shift = pl.when(on_x).then(x_removed).when(on_y).then(y_removed).otherwise(0)
    shared = pl.any_horizontal(
        False, *((pl.col("start") >= a) & (pl.col("end") <= b) for a, b in _shared_with_y(grid))
    )
    short = (pl.col("mean") * direction).is_between(LEAST_DOSE - x_removed.abs(), -STRAY)
    shifted = segments.with_columns(pl.col("mean") - shift)
    return shifted.filter(pl.col("mean").is_not_nan() & ~(on_x & shared & short))


def _shared_with_y(grid: Grid) -> list[tuple[int, int]]:
    last = int(grid.end[max(int(grid.start.searchsorted(Y_START)) - 1, 0)]) - X_START
    return [(0, PAR1_END), TRANSPOSED, (last - PAR2_BASES, last)] if last >= HUMAN_X_BASES else []
