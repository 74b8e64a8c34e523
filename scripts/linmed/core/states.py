"""Each sample's copy-number states: the one rule behind every count of carriers."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROMOSOMES
from linmed.core.intervals import REACH, Integers

SIGNS = {"gain": 1, "loss": -1}
UNMEASURED = -128  # NA in a matrix of states
# For NA and the states from -2 to 2: whether each is measured, and reaches -2, -1, 1 and 2.
_REACHES = np.array([[s > -3, s == -2, -3 < s < 0, s > 0, s == 2] for s in range(-3, 3)])
_SIGNS = np.array([-1, -1, 1, 1])


def bridged_segments(cohort: Cohort) -> pl.DataFrame:
    """Return the segments without `start` and `end`, stretched over short gaps.

    Without this, one missing probe at a breakpoint would cut a sample's change in two, and at a
    chromosome's end the few samples that have its last probe would speak for the cohort.
    """
    segments = cohort.segments.filter(pl.col("mean").is_not_nan(), pl.col("first") < pl.col("stop"))
    segments = segments.drop("start", "end").with_columns(
        pl.col("sample", "first", "stop").cast(pl.Int64), pl.col("mean").cast(pl.Float64)
    )
    sample, first, stop = (
        segments[name].to_numpy(writable=True) for name in ("sample", "first", "stop")
    )
    chrom, edges = segments["chrom"].to_physical().to_numpy(), cohort.edges
    follows = (sample[1:] == sample[:-1]) & (chrom[1:] == chrom[:-1])
    gaps = follows & (first[1:] > stop[:-1]) & (edges[first[1:]] - edges[stop[:-1]] <= 2 * REACH)
    halfway = (edges[stop[:-1][gaps]] + edges[first[1:][gaps]]) // 2
    stop[:-1][gaps] = first[1:][gaps] = np.searchsorted(edges, halfway)

    bounds = (
        cohort.probes["chrom"].to_physical().to_numpy().searchsorted(range(len(CHROMOSOMES) + 1))
    )
    for ends, inner, limit in (
        (first, np.append(False, follows), bounds[chrom]),
        (stop, np.append(follows, False), bounds[chrom + 1]),
    ):
        np.copyto(ends, limit, where=~inner & (np.abs(edges[ends] - edges[limit]) <= 2 * REACH))
    return segments.with_columns(first=first, stop=stop)


def prevailing_states(cohort: Cohort, states: pl.DataFrame, loci: pl.DataFrame) -> NDArray[np.int8]:
    """Return loci × samples: the state furthest from 0 that over half of a locus reaches.

    `states` has `sample first stop state` by sample and position, and `loci` has `first stop`.
    Only the bases at which a sample has a state count. Without any, it is `UNMEASURED`.
    """
    edges = cohort.edges
    ends = edges[loci["first", "stop"].to_numpy()].ravel()
    found = np.empty((cohort.samples.height, loci.height), np.int8)
    for row, (firsts, state) in zip(found, _profiles(cohort, states), strict=True):
        bounds, run = edges[firsts], edges[firsts].searchsorted(ends, "right") - 1
        reaches = _REACHES[state.clip(-3) + 3]
        before = np.cumsum(reaches * np.diff(bounds, append=edges[-1])[:, None], axis=0)
        beyond = np.append(bounds[1:], edges[-1])[run] - ends
        upto = before[run] - reaches[run] * beyond[:, None]
        bases = upto[1::2] - upto[::2]
        row[:] = np.where(bases[:, 0], (2 * bases[:, 1:] > bases[:, :1]) @ _SIGNS, UNMEASURED)
    return found.T


def extreme_states(
    cohort: Cohort, states: pl.DataFrame, loci: pl.DataFrame
) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """Return loci × samples twice: the state furthest from 0 on any part, and if it is partial.

    The arguments are those of `prevailing_states`. A tie is a loss: a broken gene does not work.
    """
    first, stop = loci["first"].to_numpy(), loci["stop"].to_numpy()
    found = np.empty((cohort.samples.height, loci.height), np.int8)
    partial = np.zeros(found.shape, bool)
    for row, broken, (firsts, state) in zip(found, partial, _profiles(cohort, states), strict=True):
        begin, end = firsts.searchsorted(first, "right") - 1, firsts.searchsorted(stop)
        row[:] = state[begin]
        split = np.flatnonzero(end - begin > 1)
        bounds = np.column_stack([begin[split], end[split]]).ravel()
        measured = np.append(np.where(state == UNMEASURED, np.nan, state), np.nan)
        low, high = np.fmin.reduceat(measured, bounds)[::2], np.fmax.reduceat(measured, bounds)[::2]
        row[split], broken[split] = np.where(high > -low, high, low), low < high
    return found.T, partial.T


def sample_columns(loci: pl.DataFrame, values: NDArray[np.generic], cohort: Cohort) -> pl.DataFrame:
    """Return `loci` with a column of `values` per sample, null where `UNMEASURED` or NaN.

    A sample named as one of the columns, such as `gene`, gets a trailing underscore.
    """
    samples = cohort.samples["sample"].to_list()
    names = []
    for name in samples:
        if name in loci.columns:
            while name in loci.columns or name in samples:
                name += "_"
        names.append(name)
    flat = pl.Series(values.T.ravel(), nan_to_null=True).replace(UNMEASURED, None)
    size = loci.height
    columns = [flat.slice(row * size, size).alias(name) for row, name in enumerate(names)]
    return pl.DataFrame([*loci, *columns])


def _profiles(cohort: Cohort, states: pl.DataFrame) -> Iterator[tuple[Integers, NDArray[np.int8]]]:
    """Yield, for each sample, the rows on which its state changes, from 0, and the new states."""
    states = states.drop_nulls("state")
    rows = np.searchsorted(states["sample"].to_numpy(), np.arange(cohort.samples.height + 1))
    ends = states["first", "stop"].to_numpy()
    after = np.column_stack([states["state"], np.full(states.height, UNMEASURED, np.int8)])
    for begin, end in pairwise(rows):
        firsts = np.append(0, ends[begin:end])
        has_rows = np.append(firsts[1:] > firsts[:-1], True)
        yield firsts[has_rows], np.append(np.int8(UNMEASURED), after[begin:end])[has_rows]
