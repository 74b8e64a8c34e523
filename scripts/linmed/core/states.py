"""Each sample's copy-number states: the one rule behind every count of carriers."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.genome import CHROMOSOMES
from linmed.core.intervals import REACH, Integers

SIGNS = {"gain": 1, "loss": -1}
UNMEASURED = -128  # NA in a matrix of states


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
    return _states_on(cohort, states, loci, 0.5)[0]


def extreme_states(
    cohort: Cohort, states: pl.DataFrame, loci: pl.DataFrame
) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    """Return loci × samples twice: the state furthest from 0 on any part, and if it is partial.

    The arguments are those of `prevailing_states`. A tie is a loss: a broken gene does not work.
    """
    return _states_on(cohort, states, loci, 0.0)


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


def _states_on(
    cohort: Cohort, states: pl.DataFrame, loci: pl.DataFrame, part: float
) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
    states, samples = states.drop_nulls("state"), cohort.samples.height
    rows = states["sample"].to_numpy().searchsorted(np.arange(samples + 1))
    runs, places = (cohort.edges[each["first", "stop"].to_numpy()] for each in (states, loci))
    found = np.full((samples, loci.height), UNMEASURED, np.int8)
    partial, state = np.zeros(found.shape, bool), states["state"].cast(pl.Int64).to_numpy()
    _summarise(rows, runs, state, places, part, found, partial)
    return found.T, partial.T


@kernel
def _summarise(
    rows: Integers,
    runs: Integers,
    state: Integers,
    loci: Integers,
    part: float,
    found: NDArray[np.int8],
    partial: NDArray[np.bool_],
) -> None:
    """Fill in the state that over a `part` of each locus reaches, and whether it has several."""
    begins, ends, bases = runs[:, 0], runs[:, 1], np.empty(5)  # in the states from -2 to 2
    for sample in range(len(found)):
        run, last = rows[sample], rows[sample + 1]
        for locus in range(len(loci)):
            first, stop = loci[locus, 0], loci[locus, 1]
            while run > rows[sample] and ends[run - 1] > first:
                run -= 1
            while run < last and ends[run] <= first:
                run += 1
            if run == last or begins[run] >= stop:
                continue
            if ends[run] >= stop:  # as for nearly all genes
                found[sample, locus] = state[run]
                continue
            bases.fill(0)
            while run < last and begins[run] < stop:
                bases[state[run] + 2] += min(ends[run], stop) - max(begins[run], first)
                run += 1
            enough = part * bases.sum()
            gained = (bases[3] + bases[4] > enough) + (bases[4] > enough)
            lost = (bases[1] + bases[0] > enough) + (bases[0] > enough)
            found[sample, locus] = gained if gained > lost else -lost
            partial[sample, locus] = bases.max() < bases.sum()
