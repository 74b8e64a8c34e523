"""What the page's plots draw: numbers per probe, and each sample's states as runs, in integers."""

import io

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.states import UNMEASURED
from linmed.report.findings import Findings
from linmed.report.packing import Arrays, runs

MOST_INTERVALS = 250_000  # between the breakpoints of a segmented cohort
VALUE_BUDGET = 3_000_000  # single values of samples at probes, a byte each
VALUE_STEPS_PER_LOG2 = 20
MISSING_VALUE = -128
CONTEXT_PROBES = 15
SAMPLES_AT_ONCE = 64

Rows = NDArray[np.int64]


def drawn_probes(findings: Findings) -> NDArray[np.bool_]:
    """Choose the probes that the plots draw; each stands for those up to the next.

    That is all of them, except that the intervals of thousands of segmented samples are far
    finer than their arrays were. Chromosomes, calls and peaks keep their exact ends.
    """
    probes, axis = findings.cohort.probes, findings.axis
    if not findings.segmented or probes.height <= MOST_INTERVALS:
        return np.ones(probes.height, bool)
    drawn = np.append(np.diff(findings.call_signs, prepend=0) != 0, True)
    drawn[:: -(-probes.height // MOST_INTERVALS)] = True
    drawn[axis.chromosomes["first"]] = True
    for end, side in (("start", 0), ("end", 1)):
        drawn[np.searchsorted(axis.left, axis.at(findings.peaks, end) - 1 + side)] = True
    return drawn[:-1]


def page_arrays(
    findings: Findings, drawn: NDArray[np.bool_], copy_numbers: Rows
) -> dict[str, Arrays]:
    """Return the groups of arrays. All but `probes` and `values` are runs."""
    samples, segments = len(findings.samples), findings.cohort.segments
    drawn_before = np.append(0, drawn.cumsum())

    def along_probes(table: pl.DataFrame, **values: pl.Expr) -> Arrays:
        ends = {end: drawn_before[table[end].to_numpy()] for end in ("first", "stop")}
        table = (
            table.select("sample", **values)
            .with_columns(**ends)
            .filter(pl.col("first") < pl.col("stop"))
        )
        return {
            **runs(table["sample"], table["first"], table["stop"], samples),
            **table[list(values)].to_dict(),
        }

    state = pl.col("state")
    return {
        "probes": {**_probe_arrays(findings, drawn), "copyNumbers": copy_numbers},
        "values": _value_arrays(findings),
        "states": along_probes(findings.states.drop_nulls("state"), state=state),
        "segments": along_probes(
            segments.filter(pl.col("mean").is_not_nan()),
            state=state.fill_null(0),
            mean=_thousandths(pl.col("mean")),
        ),
        "genes": table_runs(findings.gene_states, samples),
        "arms": table_runs(findings.arm_states, samples),
        "peaks": table_runs(findings.peak_states, samples),
        "regions": table_runs(findings.region_states, samples),
    }


def _probe_arrays(findings: Findings, first: NDArray[np.bool_]) -> Arrays:
    axis, probes = findings.axis, findings.cohort.probes
    last = np.append(first[1:], True)
    start, end = axis.at(probes, "start")[first], axis.at(probes, "end")[last]
    left, right = axis.left[first], axis.right[last]
    median = findings.linear_median.select(_thousandths(pl.col("median")).fill_null(-1))
    names = io.BytesIO()
    if not findings.segmented:
        probes.select("probe").write_csv(
            names, include_header=False, line_terminator="\0", quote_style="never"
        )
    return {
        "step": np.diff(start, prepend=0),
        "width": end - start,
        # Cells mostly touch, and their borders mostly lie halfway: both differences are then 0.
        "gap": left - np.append(0, right[:-1]),
        "shift": right - (end + np.append(start[1:], start[-1])) // 2,
        "median": median.to_series().to_numpy()[first],
        "call": findings.call_signs[first],
        "names": np.frombuffer(names.getbuffer(), np.int8),
    }


def table_runs(table: pl.DataFrame, samples: int) -> Arrays:
    """Return a table's last columns, a state per sample, as runs along its rows."""
    columns = table.get_columns()[-samples:] if table.height else []
    places, states = [np.zeros(0, np.int64)], [np.zeros(0, np.int8)]
    for sample in range(0, len(columns), SAMPLES_AT_ONCE):
        flat = pl.concat(columns[sample : sample + SAMPLES_AT_ONCE]).cast(pl.Int8)
        state = flat.fill_null(UNMEASURED).to_numpy()
        begins = np.append(True, state[1:] != state[:-1])
        begins[:: table.height] = True
        at = np.flatnonzero(begins)
        places.append(at + sample * table.height)
        states.append(state[at])
    place, state = np.concatenate(places), np.concatenate(states)
    length, known = np.diff(place, append=samples * table.height), state != UNMEASURED
    owner, first = np.divmod(place[known], max(table.height, 1))
    return {**runs(owner, first, first + length[known], samples), "state": state[known]}


def _value_arrays(findings: Findings) -> Arrays:
    kept = probes_with_values(findings)
    values = np.full((len(findings.samples), len(kept)), MISSING_VALUE, np.int8)
    for sample in range(0, len(values) if kept.size else 0, SAMPLES_AT_ONCE):
        some = slice(sample, sample + SAMPLES_AT_ONCE)
        steps = np.rint(findings.cohort.log2[some, kept] * VALUE_STEPS_PER_LOG2)
        np.copyto(values[some], steps.clip(-127, 127), "unsafe", where=~np.isnan(steps))
    values[findings.cohort.samples["segmented"].to_numpy()] = MISSING_VALUE
    return {"probes": kept, "steps": values}


def probes_with_values(findings: Findings) -> Rows:
    """Choose the probes whose single values fit in the page: all, or those around short calls."""
    probes, room = findings.cohort.probes, VALUE_BUDGET // len(findings.samples)
    if findings.segmented:
        return np.arange(0)
    if probes.height <= room:
        return np.arange(probes.height)
    axis, columns = findings.axis, ["chrom", "start", "end"]
    wanted = pl.concat([findings.peaks[columns], findings.regions[columns]])
    starts = axis.at(probes, "start")
    first = (np.searchsorted(starts, axis.at(wanted, "start")) - CONTEXT_PROBES).clip(min=0)
    stop = np.searchsorted(starts, axis.at(wanted, "end"), side="right") + CONTEXT_PROBES
    kept = np.zeros(probes.height, bool)
    for row in np.argsort(stop - first, kind="stable"):
        window = kept[first[row] : stop[row]]
        room -= int(np.count_nonzero(~window))
        if room < 0:
            break
        window[:] = True
    return np.flatnonzero(kept)


def _thousandths(values: pl.Expr) -> pl.Expr:
    return (1000 * values.fill_nan(None)).round().clip(-1e9, 1e9).cast(pl.Int32)
