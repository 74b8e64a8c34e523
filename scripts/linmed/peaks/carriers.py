"""Which samples carry a peak, and whether its evidence deserves a flag."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.intervals import genome_positions
from linmed.core.states import SIGNS, UNMEASURED, extreme_states, sample_columns
from linmed.core.tables import as_polars, joined
from linmed.estimate.carriers import sample_states, single_source


def peak_states(cohort: Cohort, peaks: Any, states: Any = None) -> pl.DataFrame:
    """Return `chrom start end call target` and each sample's state, from -2 to 2 or null.

    A peak has the state of its target, as in `gene_states`, or else that of its summit.
    `states` come from `sample_states`; without them, the segments' own are taken.
    """
    peaks = as_polars(peaks)
    states = sample_states(cohort) if states is None else as_polars(states)
    found, _ = extreme_states(cohort, states, _loci(peaks, cohort))
    return sample_columns(peaks.select("chrom", "start", "end", "call", "target"), found, cohort)


def with_peak_carriers(peaks: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Add the number and names of the samples whose `peak_states` have the peak's direction."""
    row, sample = np.nonzero(_carries(_loci(peaks, cohort), cohort, states))
    return peaks.with_columns(
        carriers=np.bincount(row, minlength=peaks.height),
        samples=joined(cohort.samples["sample"][sample], row, peaks.height),
    )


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
    rows, sample = np.nonzero(focal & _carries(loci, cohort, states))
    return peaks.with_columns(
        focal_carriers=np.bincount(rows, minlength=peaks.height),
        focal_samples=joined(cohort.samples["sample"][sample], rows, peaks.height),
        flag=pl.when("germline")
        .then(pl.lit("germline"))
        .when("single")
        .then(pl.lit("single probe"))
        .when(pl.Series(single_source(peaks, cohort, states)))
        .then(pl.lit("single source")),
    )


def _carries(loci: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.bool_]:
    """Return peaks × samples."""
    sign = loci["call"].replace_strict(SIGNS, return_dtype=pl.Int8).to_numpy()[:, None]
    found, _ = extreme_states(cohort, states, loci)
    return (np.sign(found) == sign) & (found != UNMEASURED)


def _loci(peaks: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """Return `call first stop`: the probes of each target, or of the summit if it has none."""
    targets = (
        peaks.select("chrom", gene=pl.col("target").cast(pl.String), low="start", high="end")
        .with_row_index()
        .join(cohort.genes, on=["gene", "chrom"])
        .filter(pl.col("start") <= pl.col("high"), pl.col("end") >= pl.col("low"))
        .sort("index", "start")
        .unique("index", keep="first")
    )
    begins, stops = genome_positions(cohort.probes)
    reached = np.maximum.accumulate(stops)

    def rows(places: pl.DataFrame) -> NDArray[np.int64]:
        low, high = genome_positions(places)
        return np.column_stack([reached.searchsorted(low, "right"), begins.searchsorted(high)])

    found = rows(peaks.select("chrom", start="summit_start", end="summit_end"))
    own = rows(targets)
    probed = own[:, 0] < own[:, 1]
    found[targets["index"].to_numpy()[probed]] = own[probed]
    return peaks.select("call").with_columns(
        first=found[:, 0], stop=found[:, 1].clip(found[:, 0] + 1)
    )
