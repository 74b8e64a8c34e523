"""Which samples carry which change. Every table and plot counts these same calls."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.intervals import coverage, probe_edges, with_positions
from linmed.core.states import (
    ALTERED,
    SIGNS,
    UNMEASURED,
    bridged_segments,
    prevailing_states,
    states_of,
)
from linmed.core.tables import joined

NARROW_REGION = 50  # probes; a change that is any wider shows in a sample's own segments


def sample_states(cohort: Cohort, regions: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return `sample chrom first stop state` wherever a sample is measured, neutral or not.

    The state is that of the sample's segment. One sample's evidence for a narrow change is often
    too weak to make a segment, so in narrow shared `regions` its probes are asked directly.
    """
    segments = bridged_segments(cohort, probe_edges(cohort.probes))
    runs = segments.drop("mean").drop_nulls("state")
    if regions is not None and not cohort.samples["segmented"].all():
        runs = _overlaid(runs, _narrow_carriers(cohort, regions, runs), cohort.probes)
    continues = pl.all_horizontal(
        pl.col("first") == pl.col("stop").shift(),
        *(pl.col(name) == pl.col(name).shift() for name in ("sample", "chrom", "state")),
    )
    begins = ~continues.fill_null(False)
    return runs.select(
        pl.col("sample", "chrom", "first").filter(begins),
        pl.col("stop", "state").filter(begins.shift(-1, fill_value=True)),
    )


def carrier_calls(cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Return the altered rows of `sample_states` as `sample chrom start end state`, by name."""
    calls = with_positions(states.filter(pl.col("state") != 0), cohort.probes)
    names = cohort.samples["sample"][calls["sample"]]
    return calls.select(names, "chrom", "start", "end", "state")


def carrier_frequency(cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Return, for each probe, the shares of the samples measured there that gained and lost it."""
    first, stop, state = (states[name].to_numpy() for name in ("first", "stop", "state"))
    measured, gains, losses = (
        coverage(first, stop, cohort.probes.height, counted)
        for counted in (None, state > 0, state < 0)
    )
    return cohort.probes.select("chrom", "start", "end").with_columns(
        gain_share=gains / measured.clip(1), loss_share=losses / measured.clip(1)
    )


def with_carriers(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Add the number and names of the samples that have a row's `call` on half its `first:stop`."""
    row, sample = np.nonzero(_carries(table, cohort, states))
    return table.with_columns(
        carriers=np.bincount(row, minlength=table.height),
        samples=joined(cohort.samples["sample"][sample], row, table.height),
    )


def _carries(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.bool_]:
    """Return rows × samples."""
    sign = table["call"].replace_strict(SIGNS, return_dtype=pl.Int8).to_numpy()[:, None]
    found = prevailing_states(cohort, states, table)
    return (np.sign(found) == sign) & (found != UNMEASURED)


def _narrow_carriers(cohort: Cohort, regions: pl.DataFrame, runs: pl.DataFrame) -> pl.DataFrame:
    """Return `sample first stop state` of the narrow regions' carriers that segments missed."""
    narrow = regions.filter(pl.col("stop") - pl.col("first") <= NARROW_REGION).with_row_index()
    askable = ~_carries(narrow, cohort, runs) & ~cohort.samples["segmented"].to_numpy()
    noise = cohort.samples["noise"].to_numpy()
    found = np.zeros(askable.shape, np.int8)
    for part in narrow.partition_by("chrom"):
        columns = np.concatenate([np.arange(*rows) for rows in part["first", "stop"].rows()])
        widths = (part["stop"] - part["first"]).to_numpy()
        blocks = np.split(cohort.log2[:, columns], widths.cumsum()[:-1], axis=1)
        for (row, call, pi), log2 in zip(part["index", "call", "pi"].rows(), blocks, strict=True):
            found[row] = _likely_states(log2, noise, SIGNS[call], pi)
    row, sample = np.nonzero(found * askable)
    patches = narrow[row].select("first", "stop")
    return patches.with_columns(sample=sample, state=found[row, sample]).sort("sample", "first")


def _likely_states(
    log2: NDArray[np.float32], noise: NDArray[np.float64], sign: int, pi: float
) -> NDArray[np.int8]:
    """Return the state of each sample that more likely than not is among the share π, else 0."""
    counts = np.count_nonzero(~np.isnan(log2), axis=1)
    raised = sign * np.nansum(log2, axis=1) / counts.clip(1)
    highest = np.sort(raised)[::-1][: max(round(pi * np.count_nonzero(counts)), 1)]
    level = max(float(np.median(highest)), ALTERED)
    log_odds = math.log(max(pi, 0.01) / max(1 - pi, 0.01))
    likely = counts * level * (raised - level / 2) + log_odds * noise**2 > 0
    return states_of(sign * raised.clip(0)) * likely


def _overlaid(runs: pl.DataFrame, patches: pl.DataFrame, probes: pl.DataFrame) -> pl.DataFrame:
    """Return the runs with the patches laid over them, in pieces."""
    stride = probes.height + 1
    layers = [
        (table["first", "stop"].to_numpy() + stride * table["sample"].to_numpy()[:, None], table)
        for table in (runs, patches)
        if table.height
    ]
    if len(layers) < 2:
        return runs
    cuts = np.unique(np.concatenate([ends for ends, _ in layers]))
    state = np.full(cuts.size, UNMEASURED, np.int8)
    for ends, table in layers:
        latest = np.searchsorted(ends[:, 0], cuts, side="right") - 1
        inside = (latest >= 0) & (cuts < ends[latest, 1])
        state[inside] = table["state"].to_numpy()[latest[inside]]
    pieces = np.flatnonzero(state != UNMEASURED)
    sample, first = np.divmod(cuts[pieces], stride)
    return pl.DataFrame({"sample": sample, "chrom": probes["chrom"][first]}).with_columns(
        first=first, stop=cuts[pieces + 1] % stride, state=state[pieces]
    )
