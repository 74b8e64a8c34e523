"""Each sample's state and log2 ratio at each gene."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.intervals import REACH, Integers, coverage, genome_positions
from linmed.core.states import extreme_states, sample_columns
from linmed.core.tables import joined, on_probes

LOCUS = ("gene", "chrom", "start", "end")
_VALUES_AT_ONCE = 2_000_000
DECIMALS = 4  # of a log2 ratio; no array resolves more
Ratios = NDArray[np.float32]


def gene_states(cohort: Cohort, states: Any) -> pl.DataFrame:
    """Return `gene chrom start end partial` and each sample's state, from -2 to 2 or null.

    `states` come from `sample_states`. A gene has the state furthest from 0 on any of its probes,
    or that of the nearest probe. `partial` names the samples that have another state there too.
    """
    first, stop = cohort.segments["first", "stop"].to_numpy().T
    covered = coverage(first, stop, cohort.probes.height) > 0
    spans = gene_spans(cohort.genes, cohort.probes, covered)
    loci = np.zeros((cohort.genes.height, 2), np.int64)  # empty, and so unmeasured
    loci[spans["gene"]] = spans["first", "stop"].to_numpy()
    loci_table = pl.DataFrame(loci, ["first", "stop"], orient="row")
    found, broken = extreme_states(cohort, on_probes(states, cohort), loci_table)
    sample, gene = np.divmod(np.flatnonzero(broken.T), max(len(loci), 1))
    partial = joined(cohort.samples["sample"][sample], gene, len(loci))
    return sample_columns(cohort.genes.select(LOCUS).with_columns(partial=partial), found, cohort)


def gene_log2(cohort: Cohort) -> pl.DataFrame:
    """Return `gene chrom start end` and each sample's centred log2 ratio, or null.

    That is the mean of the sample's probes or segments, weighted by their overlap with the gene,
    or else the nearest one. Probes are not smoothed, since that could erase a narrow amplicon.
    """
    values = gene_ratios(cohort, cohort.genes)
    for row in values:  # in place, since the matrix can be large; adding 0 leaves no -0
        np.add(row.round(DECIMALS), 0, out=row)
    return sample_columns(cohort.genes.select(LOCUS), values.T, cohort)


def gene_ratios(cohort: Cohort, genes: pl.DataFrame) -> Ratios:
    """Return the values of `gene_log2` as samples × genes, with NaN where missing."""
    values = np.full((cohort.samples.height, genes.height), np.nan, np.float32)
    if genes.height:
        places = genome_positions(genes)
        for row, (begins, stops, log2) in zip(values, _measurements(cohort), strict=True):
            _overlap_means(*places, begins, stops, log2, row)
    return values


def gene_spans(
    genes: pl.DataFrame, probes: pl.DataFrame, usable: NDArray[np.bool_]
) -> pl.DataFrame:
    """Return `gene first stop distance`: the rows of `probes` that speak for a row of `genes`.

    These are the usable probes that overlap the gene, or else the nearest within `REACH`.
    """
    rows = np.flatnonzero(usable)
    begins, stops = genome_positions(probes)
    first, stop, distance = _spans(*genome_positions(genes), begins[rows], stops[rows])
    gene = np.flatnonzero(stop > first)
    return pl.DataFrame({"gene": gene}).with_columns(
        first=rows[first[gene]], stop=rows[stop[gene] - 1] + 1, distance=distance[gene]
    )


def _measurements(cohort: Cohort) -> Iterator[tuple[Integers, Integers, Ratios]]:
    """Yield the half-open places and the values of each sample's probes, or of its segments."""
    probe_begins, probe_stops = genome_positions(cohort.probes)
    begins, stops = genome_positions(cohort.segments)
    means = cohort.segments["mean"].cast(pl.Float32).to_numpy(writable=True)
    bounds = cohort.segments["sample"].to_numpy().searchsorted(range(cohort.samples.height + 1))
    rows = _VALUES_AT_ONCE // (cohort.probes.height + 1) + 1  # each reading opens the matrix anew
    block = lru_cache(1)(lambda at: np.array(cohort.log2[at * rows : (at + 1) * rows], np.float32))
    for sample, (low, high) in enumerate(pairwise(bounds)):
        if cohort.samples["segmented"][sample]:
            own = begins[low:high], stops[low:high], means[low:high]
        else:
            own = probe_begins, probe_stops, block(sample // rows)[sample % rows]
        measured = ~np.isnan(own[2])
        yield own if measured.all() else (own[0][measured], own[1][measured], own[2][measured])


@kernel
def _spans(
    gene_begins: Integers, gene_stops: Integers, begins: Integers, stops: Integers
) -> Integers:
    """Return the rows `first`, `stop` and `distance`, by one walk along both sorted lists."""
    found = np.zeros((3, gene_begins.size), np.int64)
    first, furthest, previous = 0, -1, -1  # of the probes that end before the gene
    for gene in range(gene_begins.size):
        begin, end = gene_begins[gene], gene_stops[gene]
        if begin < previous:
            first, furthest = 0, -1
        previous = begin
        while first < begins.size and stops[first] <= begin:
            if furthest < 0 or stops[first] >= stops[furthest]:
                furthest = first
            first += 1
        stop = first
        while stop < begins.size and begins[stop] < end:
            stop += 1
        before = begin - stops[furthest] + 1 if furthest >= 0 else REACH + 1
        after = begins[first] - end + 1 if first < begins.size else REACH + 1
        if stop > first:
            found[0, gene], found[1, gene] = first, stop
        elif min(before, after) <= REACH:
            row = furthest if before <= after else first
            found[0, gene], found[1, gene], found[2, gene] = row, row + 1, min(before, after)
    return found


@kernel
def _overlap_means(
    gene_begins: Integers,
    gene_stops: Integers,
    begins: Integers,
    stops: Integers,
    log2: Ratios,
    means: Ratios,
) -> None:
    spans = _spans(gene_begins, gene_stops, begins, stops)
    for gene in range(means.size):
        first, stop = spans[0, gene], spans[1, gene]
        if stop == first + 1:
            means[gene] = log2[first]
        elif stop > first:
            total = bases = 0.0
            for row in range(first, stop):
                shared = min(stops[row], gene_stops[gene]) - max(begins[row], gene_begins[gene])
                total += max(shared, 0) * np.float64(log2[row])
                bases += max(shared, 0)
            means[gene] = total / bases
