"""Which samples carry a peak, and whether its evidence deserves a flag."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.annotate.by_sample import gene_spans
from linmed.core.cohort import Cohort
from linmed.core.intervals import coverage, genome_positions
from linmed.core.states import SIGNS, extreme_states, sample_columns
from linmed.core.tables import as_polars, joined, on_probes
from linmed.estimate.carriers import sample_states, single_source, with_region_carriers


def peak_states(cohort: Cohort, peaks: Any, states: Any = None) -> pl.DataFrame:
    """Return `chrom start end call target` and each sample's state, from -2 to 2 or null.

    A peak has the state of its target, as in `gene_states`, or else that of its summit.
    `states` come from `sample_states`; without them, the segments' own are taken.
    """
    peaks = as_polars(peaks)
    states = sample_states(cohort) if states is None else on_probes(states, cohort)
    found, _ = extreme_states(cohort, states, _loci(peaks, cohort))
    return sample_columns(peaks.select("chrom", "start", "end", "call", "target"), found, cohort)


def with_carriers(table: Any, cohort: Cohort, states: Any) -> pl.DataFrame:
    """Add the number and names of the samples that carry each row's `call`.

    A region's carriers have it on half of its length, and a peak's in its `peak_states`.
    """
    if "summit_start" not in (table := as_polars(table)):
        return with_region_carriers(table, cohort, states)
    return with_peak_carriers(table, peak_states(cohort, table, states), cohort)


def with_peak_carriers(peaks: pl.DataFrame, table: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """Add the number and names of the samples that have a peak's direction in its `peak_states`."""
    found = table[:, -cohort.samples.height :].to_numpy()
    return peaks.with_columns(_named(found * _signs(peaks) > 0, cohort, "carriers", "samples"))


def with_focal_carriers(peaks: pl.DataFrame, events: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """Add the number and names of the carriers that have a focal event there, and the `flag`."""
    loci, states = _loci(peaks, cohort), sample_states(cohort)
    focal = np.zeros((peaks.height, cohort.samples.height), bool)
    families = events.partition_by("chrom", "sign", "germline", as_dict=True)
    for row, (chrom, call, germline), (first, stop) in zip(
        focal, peaks["chrom", "call", "germline"].rows(), loci["first", "stop"].rows(), strict=True
    ):
        family = families[chrom, SIGNS[call], germline]
        there = (family["first"].to_numpy() < stop) & (family["stop"].to_numpy() > first)
        row[family["sample"].to_numpy()[there]] = True
    found, _ = extreme_states(cohort, states, loci)
    focal &= np.sign(found) == _signs(peaks)
    return peaks.with_columns(
        *_named(focal, cohort, "focal_carriers", "focal_samples"),
        flag=pl.when("germline")
        .then(pl.lit("germline"))
        .when("single")
        .then(pl.lit("single probe"))
        .when(pl.Series(single_source(peaks, cohort, states)))
        .then(pl.lit("single source")),
    )


def _signs(peaks: pl.DataFrame) -> NDArray[np.int8]:
    return peaks["call"].replace_strict(SIGNS, return_dtype=pl.Int8).to_numpy()[:, None]


def _named(carries: NDArray[np.bool_], cohort: Cohort, count: str, names: str) -> list[pl.Series]:
    """Return the number and the names of each row's samples, as columns."""
    rows, samples = np.nonzero(carries)
    listed = joined(cohort.samples["sample"][samples], rows, len(carries))
    return [pl.Series(count, carries.sum(axis=1)), listed.alias(names)]


def _loci(peaks: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """Return `first stop`: the probes that speak for each target, or else those of the summit.

    A target that lies in a gap may have its nearest probe outside the change. It cannot stand for
    its peak if it has under half of the summit's carriers.
    """
    targets = (
        peaks.select("chrom", gene=pl.col("target").cast(pl.String), low="start", high="end")
        .with_row_index()
        .join(cohort.genes, on=["gene", "chrom"])
        .filter(pl.col("start") <= pl.col("high"), pl.col("end") >= pl.col("low"))
        .sort("chrom", "start", "index")
        .unique("index", keep="first", maintain_order=True)
    )
    begins, stops = genome_positions(cohort.probes)
    low, high = genome_positions(peaks.select("chrom", start="summit_start", end="summit_end"))
    first = np.maximum.accumulate(stops).searchsorted(low, "right")
    loci = np.column_stack([first, begins.searchsorted(high).clip(first + 1)])

    state = cohort.segments["state"].fill_null(0).to_numpy()
    first, stop = cohort.segments["first", "stop"].to_numpy().T
    carriers = {
        call: coverage(first, stop, begins.size, sign * state > 0) for call, sign in SIGNS.items()
    }
    spans = gene_spans(targets, cohort.probes, coverage(first, stop, begins.size) > 0)
    for gene, *own in spans["gene", "first", "stop"].rows():
        peak = targets["index"][gene]
        counts = carriers[peaks["call"][peak]]
        if 2 * counts[slice(*own)].max() >= counts[slice(*loci[peak])].max():
            loci[peak] = own
    return pl.DataFrame(loci, ["first", "stop"], orient="row")
