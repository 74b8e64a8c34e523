"""Take sex out of X and Y, and with it the parts of X that do not follow the dose of X.

Once a mismatched sample's X is shifted back to 0, a probe that never moved would look changed.
Such probes are set to missing, in the mismatched samples only.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.prepare.grid import X_START, Y_START, Grid

# The parts of X that Y has too, drawn to hold in every build: the pseudoautosomal ends, of which
# the second is counted back from the last probe, and the X-transposed region.
PAR1_END, PAR2_BASES, TRANSPOSED = 3_000_000, 400_000, (87_000_000, 93_300_000)
HUMAN_X_BASES = 150_000_000  # X is at least this long
STRAY = 0.1  # log2, from the rest of X
LOWEST_X, HIGHEST_X = -0.5, 1.5  # log2; twice the X cannot move a probe further
STRAY_SHARE = 0.8  # of the mismatched samples


def stray_probes(
    mismatched: Iterable[tuple[NDArray[np.float32], float]], grid: Grid
) -> NDArray[np.intp]:
    """Return the probes that Y has too, if they fall short of the dose of X.

    Each mismatched sample gives its centred values and its shift of X, both signed so that X is up.
    """
    parts = [
        np.arange(*grid.start.searchsorted(X_START + np.array(ends) + [0, 1]))
        for ends in _shared_with_y(grid)
    ]
    if not parts:
        return np.empty(0, np.intp)
    probes = np.concatenate(parts)
    levels, excess = np.array(
        [(row[probes], row[probes] - shift) for row, shift in mismatched]
    ).swapaxes(0, 1)
    seen = np.isfinite(levels).sum(axis=0)
    part = np.repeat(np.arange(len(parts)), [each.size for each in parts])
    all_short = np.bincount(part, np.nansum(excess + STRAY, axis=0))[part] < 0
    short = (excess < -STRAY).sum(axis=0) >= STRAY_SHARE * seen
    level = np.nansum(levels, axis=0) / seen.clip(1)
    return probes[(all_short | short) & (level > LOWEST_X) & (level < HIGHEST_X)]


def segments_without_sex(segments: pl.DataFrame, sexes: pl.DataFrame, grid: Grid) -> pl.DataFrame:
    """Return centred segments with X and Y at 0, less those that show nothing but sex."""
    direction, x_removed, y_removed, changes_only = (
        pl.lit(sexes[name]).gather(pl.col("sample"))
        for name in ("direction", "x_removed", "y_removed", "centred")
    )
    on_x, on_y = pl.col("chrom") == "chrX", pl.col("chrom") == "chrY"
    shift = pl.when(on_x).then(x_removed).when(on_y).then(y_removed).otherwise(0)
    unlisted = changes_only & (pl.col("mean") == 0) & shift.is_not_nan()  # and so neutral
    shift = pl.when(unlisted).then(0).otherwise(shift)
    shared = pl.any_horizontal(
        False, *((pl.col("start") >= a) & (pl.col("end") <= b) for a, b in _shared_with_y(grid))
    )
    short = (pl.col("mean") * direction).is_between(LOWEST_X - x_removed.abs(), -STRAY)
    shifted = segments.with_columns(pl.col("mean") - shift)
    return shifted.filter(pl.col("mean").is_not_nan() & ~(on_x & shared & short))


def _shared_with_y(grid: Grid) -> list[tuple[int, int]]:
    row = max(int(grid.start.searchsorted(Y_START)) - 1, 0)
    _, chrom, _, last = grid.probes.row(row)
    human = chrom == "chrX" and last >= HUMAN_X_BASES
    return [(0, PAR1_END), TRANSPOSED, (last - PAR2_BASES, last)] if human else []
