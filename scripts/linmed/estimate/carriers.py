"""Which samples carry which change. Every table and plot counts these same calls."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.intervals import Integers, coverage, with_positions
from linmed.core.states import SIGNS, UNMEASURED, bridged_segments, prevailing_states
from linmed.core.tables import as_polars, joined, on_probes

CLEAR_LEAD, CLEAR_P = 4, 0.01  # times the share of the other sources, and in Fisher's test


def sample_states(cohort: Cohort, calls: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return `sample chrom first stop state` wherever a sample has a state, neutral or not.

    The state is that of the sample's segment. One sample's evidence for a short change is often
    too weak to make a segment, so where `calls` count more carriers, the likeliest are added.
    """
    segments = bridged_segments(cohort)
    runs = segments.select("sample", "chrom", "first", "stop", "state").drop_nulls("state")
    if calls is not None and not cohort.samples["segmented"].all():
        runs = _with_short_changes(runs, cohort, as_polars(calls))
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


def denominators(measured: NDArray, cohort: Cohort) -> NDArray[np.float64]:
    """Return those of shares: the samples that have a state, but a few cannot speak for all."""
    return np.maximum(measured, np.ceil(cohort.samples.height / 2))


def samples_counted(cohort: Cohort, states: pl.DataFrame) -> NDArray[np.float64]:
    first, stop = states["first", "stop"].to_numpy().T
    return denominators(coverage(first, stop, cohort.probes.height), cohort)


def with_carriers(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Add the number and names of the samples that carry each row's `call` at `first:stop`."""
    table, states = on_probes(table, cohort), on_probes(states, cohort)
    row, sample = _carriers(table, cohort, states)
    return table.with_columns(
        carriers=np.bincount(row, minlength=table.height),
        samples=joined(cohort.samples["sample"][sample], row, table.height),
    )


def region_states(regions: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.int8]:
    """Return regions × samples of states, in which exactly the carriers have a region's call."""
    sign = regions["call"].replace_strict(SIGNS, return_dtype=pl.Int8).to_numpy()[:, None]
    found = prevailing_states(cohort, states, regions)
    agrees, carries = (np.sign(found) == sign) & (found != UNMEASURED), np.zeros(found.shape, bool)
    carries[tuple(_carriers(regions, cohort, states))] = True
    return np.where(agrees == carries, found, carries * sign)


def single_source(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> NDArray[np.bool_]:
    """Tell which rows, with `call first stop`, only one source supports though others cover them.

    That source has most of the carriers, and a share of them that is several times that of the
    other samples, by more than luck would give.
    """
    if "source" not in cohort.samples.columns or cohort.samples["source"].n_unique() < 2:
        return np.zeros(table.height, bool)
    source = cohort.samples["source"].rank("dense").fill_null(0).to_numpy()
    measured = _covered(table, cohort, states).select("row", "sample").to_numpy().T
    carriers, covering = np.zeros((2, table.height, source.max() + 1))
    for counts, (row, sample) in (
        (carriers, _carriers(table, cohort, states)),
        (covering, measured),
    ):
        np.add.at(counts, (row, source[sample]), 1)
    leading = np.arange(table.height), carriers.argmax(axis=1)
    own, size = carriers[leading], covering[leading]
    others, rest = carriers.sum(axis=1) - own, covering.sum(axis=1) - size
    from scipy.stats import hypergeom  # slow to import

    p = hypergeom.cdf(others, size + rest, own + others, rest)
    return (own > others) & (own * rest > CLEAR_LEAD * others * size) & (p < CLEAR_P)


def _covered(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> pl.DataFrame:
    """Return `row sample part`: the part of each `first:stop` that a sample's states cover."""
    loci = table.select("first", "stop").with_row_index("row").sort("first")
    starts, stops = loci["first"].to_numpy(), loci["stop"].to_numpy()
    first, stop = states["first"].to_numpy(), states["stop"].to_numpy()
    lowest = np.maximum.accumulate(stops).searchsorted(first, "right")
    counts = (starts.searchsorted(stop) - lowest).clip(0)
    run = np.repeat(np.arange(first.size), counts)
    locus = np.arange(run.size) + (lowest + counts - counts.cumsum())[run]
    edges = cohort.edges
    bases = (
        edges[np.minimum(stop[run], stops[locus])] - edges[np.maximum(first[run], starts[locus])]
    )
    width = edges[stops[locus]] - edges[starts[locus]]
    pairs = {
        "row": loci["row"][locus],
        "sample": states["sample"][run],
        "bases": bases,
        "width": width,
    }
    return (
        pl.DataFrame(pairs)
        .filter(pl.col("bases") > 0)
        .group_by("row", "sample")
        .agg(part=pl.sum("bases") / pl.first("width"))
    )


def _carriers(table: pl.DataFrame, cohort: Cohort, states: pl.DataFrame) -> Integers:
    """Return the row and the sample of each carrier, in that order.

    A carrier has the change on half of the row. Along a long region the carriers may take turns,
    so if too few do to make up its `pi`, those that have the most of it count.
    """
    wanted = np.zeros(table.height)
    if "pi" in table.columns:
        middle = (table["first"] + table["stop"]) // 2
        wanted = np.rint(table["pi"].to_numpy() * samples_counted(cohort, states)[middle])
    pairs = []
    for call, sign in SIGNS.items():
        rows = (table["call"] == call).arg_true()
        covered = _covered(table[rows], cohort, states.filter(pl.col("state") * sign > 0))
        pairs.append(covered.with_columns(row=rows[covered["row"]]))
    found = pl.concat(pairs)
    ahead = pl.col("part").rank("min", descending=True).over("row") - 1
    carries = (pl.col("part") >= 0.5) | (ahead < wanted[found["row"]])
    return found.filter(carries).select("row", "sample").sort("row", "sample").to_numpy().T


def _with_short_changes(runs: pl.DataFrame, cohort: Cohort, calls: pl.DataFrame) -> pl.DataFrame:
    """Make neutral samples carriers until each probe has the shares that `calls` give it."""
    first, stop, state = (runs[name].to_numpy() for name in ("first", "stop", "state"))
    carriers = [coverage(first, stop, calls.height, sign * state > 0) for sign in SIGNS.values()]
    shares = calls["gain_pi", "loss_pi"].to_numpy().T
    lacking = np.rint(shares * samples_counted(cohort, runs)) - carriers
    probes = np.flatnonzero((lacking > 0).any(axis=0))
    if not probes.size or runs.is_empty():
        return runs
    probed = np.flatnonzero(~cohort.samples["segmented"].to_numpy())
    stride = cohort.probes.height + 1
    begins, ends = runs["first", "stop"].to_numpy().T + stride * runs["sample"].to_numpy()

    def states_at(places: Integers) -> NDArray[np.int8]:
        run = begins.searchsorted(places, "right") - 1
        return np.where(
            (run >= 0) & (places < ends[run]), runs["state"].to_numpy()[run], UNMEASURED
        )

    places = stride * probed[:, None] + probes
    neutral, added = states_at(places) == 0, np.zeros(places.shape, np.int8)
    parts = np.split(
        probes, probes.searchsorted([rows.start for rows in cohort.chromosomes.values()])
    )
    log2 = np.hstack([cohort.log2[:, part][probed] for part in parts if part.size])
    noise, step = cohort.samples["noise", "step"][probed].to_numpy().T[..., None]
    for sign, wanted in zip(SIGNS.values(), lacking[:, probes], strict=True):
        opens = np.append(True, (np.diff(probes) > 1) | np.diff(wanted > 0))
        level = np.log2(np.maximum(1 + sign * step, 0.25))
        evidence = (log2.clip(-2, 2) - level / 2) * level / noise.clip(0.01) ** 2
        # A sample without a value along the change is its last resort.
        seen = np.add.reduceat(~np.isnan(log2), opens.nonzero()[0], axis=1)
        summed = np.add.reduceat(np.nan_to_num(evidence), opens.nonzero()[0], axis=1)
        order = np.lexsort((-summed, seen == 0), axis=0)[:, opens.cumsum() - 1]
        free = np.take_along_axis(neutral & (added == 0), order, axis=0)
        rank, column = np.nonzero(free & (free.cumsum(axis=0) <= wanted))
        added[order[rank, column], column] = sign

    patched = places[added != 0]
    cuts = np.unique(np.concatenate([begins, ends, patched, patched + 1]))
    state = states_at(cuts).astype(np.int8)
    state[cuts.searchsorted(patched)] = added[added != 0]
    pieces = np.flatnonzero(state != UNMEASURED)
    sample, first = np.divmod(cuts[pieces], stride)
    return pl.DataFrame({"sample": sample, "chrom": cohort.probes["chrom"][first]}).with_columns(
        first=first, stop=cuts[pieces + 1] % stride, state=state[pieces]
    )
