"""Which samples carry which change. Every table and plot counts these same calls."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats, Integers, coverage, with_positions
from linmed.core.states import SIGNS, UNMEASURED, bridged_segments, prevailing_states
from linmed.core.tables import joined, on_probes, row_for_row
from linmed.estimate.adaptive.background import probed_log2

CLEAR_LEAD, CLEAR_P = 4, 0.01  # times the share of the other sources, and in Fisher's test


def sample_states(cohort: Cohort, calls: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return `sample chrom first stop state` wherever a sample has a state, neutral or not.

    The state is that of the sample's segment. One sample's evidence for a short change is often
    too weak to make a segment, so where `calls` count more carriers, the likeliest are added.
    """
    segments = bridged_segments(cohort)
    runs = segments.select("sample", "chrom", "first", "stop", "state").drop_nulls("state")
    if calls is not None and not cohort.samples["segmented"].all():
        runs = _with_short_changes(runs, cohort, row_for_row(calls, cohort.probes))
    continues = pl.all_horizontal(
        pl.col("first") == pl.col("stop").shift(),
        *(pl.col(name) == pl.col(name).shift() for name in ("sample", "chrom", "state")),
    )
    begins = ~continues.fill_null(False)
    return runs.select(
        pl.col("sample", "chrom", "first").filter(begins),
        pl.col("stop", "state").filter(begins.shift(-1, fill_value=True)),
    )


def state_intervals(cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `sample_states` as `sample chrom start end state`, by name."""
    names = cohort.samples["sample"][states["sample"]]
    return with_positions(states, cohort.probes).select(names, "chrom", "start", "end", "state")


def denominators(measured: NDArray, cohort: Cohort) -> Floats:
    """Return those of shares: the samples that have a state, but a few cannot speak for all."""
    return np.maximum(measured, np.ceil(cohort.samples.height / 2))


def with_region_carriers(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Add the number and names of the samples that carry each row's `call` at `first:stop`."""
    table, states = on_probes(table, cohort), on_probes(states, cohort)
    row, sample = np.nonzero(_carriers(table, cohort, states))
    return table.with_columns(
        carriers=np.bincount(row, minlength=table.height),
        samples=joined(cohort.samples["sample"][sample], row, table.height),
    )


def region_states(regions: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.int8]:
    """Return regions × samples of states, in which exactly the carriers have a region's call."""
    sign = regions["call"].replace_strict(SIGNS, return_dtype=pl.Int8).to_numpy()[:, None]
    found = prevailing_states(cohort, states, regions)
    agrees = (np.sign(found) == sign) & (found != UNMEASURED)
    carries = _carriers(regions, cohort, states)
    return np.where(agrees == carries, found, carries * sign)


def single_source(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.bool_]:
    """Tell which rows, with `call first stop`, only one source supports though others cover them.

    That source has most of the carriers, and a share of them that is several times that of the
    other samples, by more than luck would give.
    """
    if "source" not in cohort.samples.columns or cohort.samples["source"].n_unique() < 2:
        return np.zeros(table.height, bool)
    sources = cohort.samples["source"].to_dummies().to_numpy().astype(float)
    carriers = _carriers(table, cohort, states) @ sources
    covering = (_covered(table, cohort, states) > 0) @ sources
    leading = np.arange(table.height), carriers.argmax(axis=1)
    own, size = carriers[leading], covering[leading]
    others, rest = carriers.sum(axis=1) - own, covering.sum(axis=1) - size
    from scipy.stats import hypergeom  # slow to import

    p = hypergeom.cdf(others, size + rest, own + others, rest)
    return (own > others) & (own * rest > CLEAR_LEAD * others * size) & (p < CLEAR_P)


def _covered(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.float32]:
    """Return rows × samples: the part of each `first:stop` that a sample's `states` cover."""
    edges = cohort.edges
    # With the samples end to end, the bases that are covered so far rise along one line.
    offsets = np.arange(cohort.samples.height)[:, None] * float(edges[-1])
    runs = edges[states["first", "stop"].to_numpy()] + offsets[states["sample"]]
    upto = np.diff(runs).cumsum()[:, None] - runs[:, 1:] + runs
    begins, ends = edges[table["first", "stop"].to_numpy().T]
    line = np.append(0, runs), np.append(0, upto)
    bases = np.interp(offsets + ends, *line) - np.interp(offsets + begins, *line)
    return np.divide(bases, ends - begins, dtype=np.float32).T


def _carriers(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.bool_]:
    """Tell which of rows × samples are carriers: those with the change on half of the row.

    Along a long region the carriers may take turns, so if too few do to make up its `pi`, those
    that have the most of it count.
    """
    part = np.zeros((table.height, cohort.samples.height), np.float32)
    for call, sign in SIGNS.items():
        rows = (table["call"] == call).arg_true()
        part[rows] = _covered(table[rows], cohort, states.filter(pl.col("state") * sign > 0))
    least = np.full(table.height, 0.5)
    if "pi" in table.columns:
        middle = (table["first"] + table["stop"]) // 2
        wanted = np.rint(table["pi"].to_numpy() * _samples_counted(cohort, states)[middle])
        least = np.sort(part)[np.arange(table.height), -wanted.astype(int).clip(1)].clip(max=0.5)
    return (part > 0) & (part >= least[:, None])


def _samples_counted(cohort: Cohort, states: pl.DataFrame) -> Floats:
    first, stop = states["first", "stop"].to_numpy().T
    return denominators(coverage(first, stop, cohort.probes.height), cohort)


def _with_short_changes(runs: pl.DataFrame, cohort: Cohort, calls: pl.DataFrame) -> pl.DataFrame:
    """Make neutral samples carriers until each probe has the shares that `calls` give it."""
    sample, first, stop, state = runs["sample", "first", "stop", "state"].to_numpy().T
    counted = _samples_counted(cohort, runs)
    lacking = [
        np.rint(calls[f"{call}_pi"].to_numpy() * counted)
        - coverage(first, stop, calls.height, sign * state > 0)
        for call, sign in SIGNS.items()
    ]
    probes = np.flatnonzero(np.maximum(*lacking) > 0)
    if not probes.size or runs.is_empty():
        return runs
    found = prevailing_states(cohort, runs, pl.DataFrame({"first": probes, "stop": probes + 1}))
    probed = np.flatnonzero(~cohort.samples["segmented"].to_numpy())
    added = _likeliest(cohort, probes, found.T[probed] == 0, [each[probes] for each in lacking])

    # With the samples end to end, cut the runs around each added state.
    stride = cohort.probes.height + 1
    begins, ends = first + stride * sample, stop + stride * sample
    patched = (stride * probed[:, None] + probes)[added != 0]
    cuts = np.unique(np.concatenate([begins, ends, patched, patched + 1]))
    run = begins.searchsorted(cuts, "right") - 1
    pieces, state = np.flatnonzero(cuts < ends[run]), state[run].astype(np.int8)
    state[cuts.searchsorted(patched)] = added[added != 0]
    return runs[run[pieces]].with_columns(
        first=cuts[pieces] % stride, stop=cuts[pieces + 1] % stride, state=state[pieces]
    )


def _likeliest(
    cohort: Cohort, probes: Integers, neutral: NDArray[np.bool_], lacking: list[Floats]
) -> NDArray[np.int8]:
    """Return samples × `probes` with the signs that make up the `lacking` gains and losses."""
    starts = probes.searchsorted([rows.start for rows in cohort.chromosomes.values()])
    log2 = np.hstack([probed_log2(cohort, part) for part in np.split(probes, starts) if part.size])
    noise, step = cohort.samples.filter(segmented=False)["noise", "step"].to_numpy().T[..., None]
    added = np.zeros(log2.shape, np.int8)
    for sign, wanted in zip(SIGNS.values(), lacking, strict=True):
        opens = np.append(True, (np.diff(probes) > 1) | np.diff(wanted > 0))
        level = np.log2(np.maximum(1 + sign * step, 0.25))
        total, seen = (
            np.add.reduceat(each, opens.nonzero()[0], axis=1)
            for each in (np.nan_to_num(log2.clip(-2, 2)), ~np.isnan(log2))
        )
        evidence = (total - seen * level / 2) * level / noise.clip(0.01) ** 2
        # A sample without a value along the change is its last resort.
        order = np.lexsort((-evidence, seen == 0), axis=0)[:, opens.cumsum() - 1]
        free = np.take_along_axis(neutral & (added == 0), order, axis=0)
        rank, column = np.nonzero(free & (free.cumsum(axis=0) <= wanted))
        added[order[rank, column], column] = sign
    return added
