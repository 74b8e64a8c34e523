"""Compare each sample's landscape with the cohort's, to find arrays whose sign is reversed."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BINS = 256
CLIP = 1.0  # log2; one amplicon must not decide a correlation
MIN_BINS = 100  # fewer correlate by chance


def landscapes(segments: pl.DataFrame, samples: int, edges: NDArray[np.int64]) -> Floats:
    """Return samples × bins: the segments' mean in equal parts of the autosomes, 0 without any.

    `edges` are the running bases of the autosomal probes.
    """
    bounds = np.linspace(0, edges[-1], min(BINS, edges.size - 1) + 1)
    segments = segments.filter(pl.col("stop") < edges.size)
    sample, mean = segments["sample"].to_numpy(), segments["mean"].clip(-CLIP, CLIP).to_numpy()
    steps = np.zeros(samples * (bounds.size + 1))
    for column, sign in (("first", 1), ("stop", -1)):
        # A breakpoint moves its own bin by the part that lies beyond it, and later bins in full.
        part, whole = np.modf(edges[segments[column].to_numpy()] / bounds[1])
        cell = sample * (bounds.size + 1) + whole.astype(int)
        steps += sign * np.bincount(cell, mean * (1 - part), steps.size)
        steps += sign * np.bincount(cell + 1, mean * part, steps.size)
    return steps.reshape(samples, -1).cumsum(axis=1)[:, :-2].round(6)


def correlations(left: NDArray[np.floating], right: NDArray[np.floating]) -> Floats:
    """Return the correlation of each row with its counterpart, or NaN if it says nothing."""
    one, other = (rows - rows.mean(axis=1, keepdims=True) for rows in (left, right))
    spread = np.sqrt((one * one).sum(axis=1) * (other * other).sum(axis=1))
    telling = (spread > 1e-9) & (left.shape[1] >= MIN_BINS)
    return (one * other).sum(axis=1) / np.where(telling, spread, np.nan)


def with_the_rest(rows: Floats) -> Floats:
    """Return each row's correlation with the mean of the others."""
    return correlations(rows, rows.sum(axis=0) - rows)


def replicate_agreement(rows: list[NDArray[np.float32]]) -> float:
    """Return the lowest correlation of a replicate with the rest, over runs of probes."""
    if len(rows) == 1:
        return np.nan
    centred = np.nan_to_num([row - np.nanmedian(row) for row in rows])
    firsts = np.linspace(0, rows[0].size, min(BINS, rows[0].size), endpoint=False).astype(int)
    means = np.add.reduceat(centred, firsts, axis=1) / np.diff(firsts, append=rows[0].size)
    return float(with_the_rest(means.clip(-CLIP, CLIP)).min())
