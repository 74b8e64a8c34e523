"""Find the chain's events along the genome, and ask each sample whether it carries them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.intervals import Floats
from linmed.core.parallel import thread_map
from linmed.estimate.adaptive.background import painted, probed_log2
from linmed.estimate.adaptive.chain import Posterior, posterior
from linmed.estimate.adaptive.likelihood import PROMISING, Likelihood, Windows
from linmed.estimate.adaptive.model import Model
from linmed.estimate.adaptive.noise import Densities, grid_bin, log_copies
from linmed.estimate.adaptive.priors import KIND_PARTS, MAX_WIDTH, PART_KINDS

STRETCH_VALUES = 1_000_000
STRETCH_PROBES = (2_000, 50_000)
MARGIN = 60  # probes that a stretch shares with its neighbours, so that no cut shows
NEGLIGIBLE = 0.002  # the probability below which an event's carriers are not counted

# A row for each probe of each state of the chain that is not negligible.
EVENT = np.dtype(
    [
        ("probe", np.int64),
        ("way", np.int64),  # 0 for a gain and 1 for a loss
        ("kind", np.int64),
        ("share", float),
        ("probability", float),
        ("first", np.int64),  # with `stop`, the probes over which the same samples carry it
        ("stop", np.int64),
        ("adds", float, 4),  # to the `mean`, `variance`, `added` and `log_copies` of `Counts`
    ]
)


def scan(
    cohort: Cohort, segments: pl.DataFrame, model: Model, min_share: float, threads: int
) -> tuple[NDArray[np.void], NDArray[np.float32]]:
    """Return the events, and each probe's mean distance from the samples' segments."""
    step = int(np.clip(STRETCH_VALUES // model.step.size, *STRETCH_PROBES))

    def read(task: tuple[slice, int]) -> tuple[NDArray[np.void], NDArray[np.float32]]:
        chromosome, first = task
        stop = min(first + step, chromosome.stop)
        rows = slice(max(first - MARGIN, chromosome.start), min(stop + MARGIN, chromosome.stop))
        own = segments.filter(pl.col("stop") > rows.start, pl.col("first") < rows.stop)
        values = probed_log2(cohort, rows), painted(cohort, own, "level", rows)
        likelihood = Likelihood.of(model.densities, *model.batches.removed(*values, model.scale))
        events = _events(cohort, own, rows.start, likelihood, model, min_share)
        kept = (events["probe"] >= first) & (events["probe"] < stop)
        return events[kept], model.scale * likelihood.mean[first - rows.start : stop - rows.start]

    chromosomes = cohort.chromosomes.values()
    tasks = [(rows, first) for rows in chromosomes for first in range(rows.start, rows.stop, step)]
    events, shifts = zip(*thread_map(read, tasks, threads), strict=True)
    return np.concatenate(events), np.concatenate(shifts)


def _events(
    cohort: Cohort,
    segments: pl.DataFrame,
    start: int,
    everywhere: Likelihood,
    model: Model,
    min_share: float,
) -> NDArray[np.void]:
    # The rarer events are, the more evidence they need.
    bar = max(-np.log(model.rates.windows.sum() + model.rates.runs.sum()) - PROMISING, PROMISING)
    probes = everywhere.promising(min_share, bar)
    if not probes.size:
        return np.empty(0, EVENT)
    likelihood, linked = everywhere.take(probes), np.diff(probes, prepend=-2) == 1
    evidence = likelihood.evidence(model.shares, linked, model.persistent)
    events = _likely_events(evidence.windows, posterior(evidence, model.rates), model.shares)
    if model.persistent:
        events = _widened(events, linked, min_share)
        steps = cohort.samples["step"].filter(~cohort.samples["segmented"]).to_numpy()
        copies = log_copies(model.scale * likelihood.log2, steps[:, None])
        signs, altered = (painted(cohort, segments, c, start + probes) for c in ("sign", "altered"))
        values = likelihood.log2, likelihood.residuals
        _add_carriers(events, *values, copies, signs, altered, model.densities)
    events["probe"] = start + probes[events["probe"]]
    return events


def _likely_events(windows: Windows, found: Posterior, shares: Floats) -> NDArray[np.void]:
    window, state = np.nonzero(found.windows.T > NEGLIGIBLE)
    row = np.repeat(np.arange(window.size), windows.width[window])
    window, state = window[row], state[row]
    first, width, kind = (column[window] for column in windows)
    probe = first + np.arange(row.size) - np.searchsorted(row, row)
    in_windows = probe, kind, shares[state], found.windows[state, window], first, first + width
    kind, state, probe = np.nonzero(found.runs > NEGLIGIBLE)
    in_runs = probe, kind, shares[state], found.runs[kind, state, probe], probe, probe + 1

    both: list[NDArray] = [*map(np.append, in_windows, in_runs)]
    probe, kind, share, *rest = both
    way, row = np.nonzero(KIND_PARTS[:, kind])
    columns = probe[row], way, PART_KINDS[way, kind[row]], share[row] * KIND_PARTS[way, kind[row]]
    adds = np.zeros((row.size, 4))
    return np.asarray(np.rec.fromarrays([*columns, *(each[row] for each in rest), adds], EVENT))


def _widened(
    events: NDArray[np.void], linked: NDArray[np.bool_], min_share: float
) -> NDArray[np.void]:
    """Let the same samples carry a run, or a row of windows, as far as it is likely shared."""
    place = events["way"] * linked.size + events["probe"]
    shared = events["probability"] * (events["share"] >= min_share)
    likely = np.bincount(place, shared, 2 * linked.size) > 0.5
    ends = np.flatnonzero(~np.append(np.tile(linked, 2) & likely & np.roll(likely, 1), False))
    whole = ends[ends.searchsorted(place, "right") - [[1], [0]]] - events["way"] * linked.size
    long = whole[1] - whole[0] > MAX_WIDTH
    events["first"][long], events["stop"][long] = whole[:, long]
    return events[np.lexsort([events[name] for name in ("first", "stop", "kind")])]


@kernel
def _add_carriers(
    events: NDArray[np.void],
    log2: NDArray[np.float32],
    residuals: NDArray[np.float32],
    copies: NDArray[np.float32],
    signs: NDArray[np.float32],
    altered: NDArray[np.float32],
    densities: Densities,
) -> None:
    """Add each sample to each event's `adds`, by the probability that it is a carrier."""
    for sample, own in enumerate(densities.table):
        span, ratio = (-1, -1, -1), 0.0
        for event in events:
            direction = 1 - 2 * event["way"]
            if span != (event["first"], event["stop"], event["kind"]):
                span, ratio, seen = (event["first"], event["stop"], event["kind"]), 1.0, False
                for probe in range(event["first"], event["stop"]):
                    ratio *= densities.carrier[own, event["kind"], grid_bin(log2[sample, probe])]
                    ratio /= densities.plain[own, 0, grid_bin(residuals[sample, probe])]
                    ratio = min(max(ratio, 1e-200), 1e200)
                    seen |= direction * log2[sample, probe] > 0
                ratio *= seen  # values that are missing, or wild the other way, carry nothing
            probe, share = event["probe"], min(event["share"], 0.99)
            agreement = direction * signs[sample, probe]
            if agreement >= 0:
                joins = share * ratio / (1 - share + share * ratio)
                before = max(direction * altered[sample, probe], 0)
                after, adds = before + (1 - before) * joins, event["adds"]
                adds[0] += after - before
                adds[1] += after * (1 - after) - before * (1 - before)
                adds[2] += joins * (agreement == 0)
                adds[3] += joins * (agreement == 0) * copies[sample, probe]
