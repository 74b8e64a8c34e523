"""Count each probe's carriers: first those of the segments, then those of the chain's events."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtr

from linmed.core.cohort import Cohort
from linmed.core.intervals import Integers
from linmed.core.parallel import thread_map
from linmed.core.states import SIGNS
from linmed.estimate.adaptive.background import Stretch, background_segments
from linmed.estimate.adaptive.chain import Posterior, posterior
from linmed.estimate.adaptive.likelihood import Evidence, Likelihood, Windows
from linmed.estimate.adaptive.model import NEARLY_ALL, Model
from linmed.estimate.adaptive.priors import KIND_LOG_COPIES, KIND_PARTS, KIND_SPLITS, PURE_STEP
from linmed.estimate.carriers import samples_counted

STRETCH_VALUES = 1_000_000
STRETCH_PROBES = (2_000, 50_000)
MARGIN = 60  # probes that a stretch shares with its neighbours, so that no cut shows
NEGLIGIBLE = 0.002  # the probability below which an event's carriers are not counted
QUORUM = 15  # carriers; with fewer, a short change in one or two moves the mean as much
OVERRULING = 3.5  # standard errors by which two neighbours must both differ from the segments
WITNESSES = 2  # one sample's short outlier is never a shared change, however small the cohort


class Counts(NamedTuple):
    """Arrays of directions × probes, and then of probes."""

    probability: NDArray[np.float64]  # that at least `min_share` of the samples carry a change
    carriers: NDArray[np.float64]  # whose segments show it
    added: NDArray[np.float64]  # carriers that the probes show beside those
    log_copies: NDArray[np.float64]  # the sum of log(1 + copies) over all these carriers
    mean: NDArray[np.float64]  # of the number of carriers, given the certainty of each state
    variance: NDArray[np.float64]
    samples: NDArray[np.float64]  # the denominator of a share
    shift: NDArray[np.float64]  # the samples' mean log2 ratio


def count_carriers(
    cohort: Cohort, model: Model | None, min_share: float, threads: int = 1
) -> Counts:
    """Count along the whole genome. Probes are read a stretch at a time."""
    segments = background_segments(cohort)
    if model is not None and not model.persistent:
        segments = segments.with_columns(sign=0, level=0.0, chance=0.0)
    counts = _count_segments(cohort, segments.drop_nulls("sign"), min_share)
    if model is None:
        return counts
    step = int(np.clip(STRETCH_VALUES // model.step.size, *STRETCH_PROBES))

    def count_from(task: tuple[slice, int]) -> None:
        chromosome, first = task
        kept = range(first, min(first + step, chromosome.stop))
        rows = slice(
            max(first - MARGIN, chromosome.start), min(kept.stop + MARGIN, chromosome.stop)
        )
        _count_events(Stretch(cohort, segments, rows), kept, model, min_share, counts)

    chromosomes = cohort.chromosomes.values()
    tasks = [(rows, first) for rows in chromosomes for first in range(rows.start, rows.stop, step)]
    thread_map(count_from, tasks, threads)
    return counts


def carriers_needed(min_share: float, samples: int | NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the fewest carriers that make up a share of the samples.

    >>> carriers_needed(0.2, np.array([5, 6, 15])).tolist()
    [1.0, 2.0, 3.0]
    """
    return np.maximum(np.ceil(min_share * samples - 1e-9), 1)


def _at_least(needed: float | NDArray, mean: NDArray, variance: NDArray) -> NDArray[np.float64]:
    """Return the chance that a sum of independent yes-or-no outcomes reaches `needed`."""
    return ndtr((mean - needed + 0.5) / np.sqrt(variance.clip(0) + 1e-3))


def _log_copies(log2: NDArray, step: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return log(1 + copies), whose mean no one amplicon can sway."""
    return np.log1p(
        np.maximum(2 + (np.exp2(np.minimum(log2, 10)) - 1) / step.clip(max=PURE_STEP), 0)
    )


def _moments(segments: pl.DataFrame) -> list[NDArray[np.float64]]:
    """Return the mean and the variance that each segment adds to a count of carriers."""
    chance = segments["chance"].abs().to_numpy().astype(float)
    return [chance, chance * (1 - chance)]


def _count_segments(cohort: Cohort, segments: pl.DataFrame, min_share: float) -> Counts:
    size, steps = cohort.probes.height, cohort.samples["step"].to_numpy()

    def add_up(rows: pl.DataFrame, weights: list[NDArray], totals: NDArray[np.float64]) -> None:
        ends = np.concatenate([rows["first"], rows["stop"]])
        for weight, total in zip(weights, totals, strict=True):
            np.bincount(ends, np.append(weight, -weight), size + 1)[:-1].cumsum(out=total)

    totals, shift = np.empty((6, 2, size)), np.empty((1, size))
    for way, sign in enumerate(SIGNS.values()):
        rows = segments.filter(sign=sign)
        copies = _log_copies(rows["mean"].to_numpy(), steps[rows["sample"]])
        add_up(rows, [np.ones(rows.height), copies, *_moments(rows)], totals[:4, way])
        rows = segments.filter(sign * pl.col("chance") > 0)
        add_up(rows, _moments(rows), totals[4:, way])
    add_up(segments, [segments["level"].to_numpy().clip(-1, 1)], shift)
    carriers, log_copies, carriers_mean, carriers_variance, mean, variance = totals
    samples = samples_counted(cohort, segments)
    needed = carriers_needed(min_share, samples)
    # Doubtful neutral samples can only add carriers, which the normal approximation forgets.
    probability = _at_least(needed, mean, variance)
    np.maximum(probability, _at_least(needed, carriers_mean, carriers_variance), out=probability)
    probability[carriers < needed] = 0
    added = np.zeros(carriers.shape)
    return Counts(
        probability, carriers, added, log_copies, mean, variance, samples, shift[0] / samples
    )


class _Events(NamedTuple):
    """A row for each probe of each event, in each state that is not negligible."""

    probe: Integers
    kind: Integers
    share: NDArray[np.float64]
    chance: NDArray[np.float64]
    first: Integers  # with `width`, the probes over which the same samples carry the event
    width: Integers


def _count_events(
    stretch: Stretch, kept: range, model: Model, min_share: float, counts: Counts
) -> None:
    """Add the events of a stretch to the `kept` rows of `counts`."""
    start, levels = stretch.rows.start, stretch.painted("level")
    log2, levels = model.batches.removed(stretch.log2, levels) / model.scale, levels / model.scale
    everywhere = Likelihood(log2, levels, model.densities)
    shift = model.scale * everywhere.mean[kept.start - start : kept.stop - start]
    counts.shift[kept.start : kept.stop] += shift
    _overrule_segments(everywhere, start, kept, model, counts)
    probes = everywhere.promising(min_share)
    if not probes.size:
        return
    likelihood = Likelihood(log2[:, probes], levels[:, probes], model.densities)
    evidence = likelihood.evidence(model.shares, np.diff(probes, prepend=-2) == 1, model.persistent)
    events = _likely_events(evidence, posterior(evidence, model.rates), model.shares)
    row = start + probes[events.probe]
    inside = (row >= kept.start) & (row < kept.stop)
    events, row = _Events(*(column[inside] for column in events)), row[inside]

    if model.persistent:
        signs, chances = (stretch.painted(name, np.nan)[:, probes] for name in ("sign", "chance"))
        mean, variance, added, log_copies = _joining(events, likelihood, signs, chances, model)
        needed = np.maximum(carriers_needed(min_share, counts.samples[row]), WITNESSES)
        enough = _at_least(needed, counts.mean[:, row] + mean, counts.variance[:, row] + variance)
    else:
        share = events.share * KIND_PARTS[:, events.kind]
        enough, added = share >= min_share, share * counts.samples[row]
        log_copies = events.share * counts.samples[row] * KIND_LOG_COPIES[:, events.kind]

    rows, index = np.unique(row, return_inverse=True)
    raised = (enough - counts.probability[:, row]).clip(0)
    for way, chance in enumerate(events.chance * (KIND_PARTS[:, events.kind] > 0)):
        # Where there probably is an event, the estimates describe it and do not hedge.
        weight = chance / np.maximum(np.bincount(index, chance), 0.5)[index]
        counts.probability[way, rows] += np.bincount(index, chance * raised[way])
        counts.added[way, rows] += np.bincount(index, weight * added[way])
        counts.log_copies[way, rows] += np.bincount(index, weight * log_copies[way])


def _overrule_segments(
    found: Likelihood, start: int, kept: range, model: Model, counts: Counts
) -> None:
    """Mend the few probes that nearly all samples' segments smooth over, inside a shared change.

    There the cohort's median is the carriers' own. One probe alone may be faulty, so it takes two.
    """
    reach = OVERRULING * np.sqrt(found.variance + found.bias_sd**2)
    off = np.sign(found.mean) * (np.abs(found.mean) > reach)
    first = np.flatnonzero((off[1:] == off[:-1]) & (off[1:] != 0))
    rows = start + np.union1d(first, first + 1)
    common = counts.carriers[:, rows].sum(axis=0) > np.fmax(
        NEARLY_ALL * counts.samples[rows], QUORUM
    )
    rows = rows[common & (rows >= kept.start) & (rows < kept.stop)]
    if rows.size:
        median = np.nanmedian(found.log2[:, rows - start], axis=0)
        shown = np.outer([1, -1], median) > reach[rows - start]
        for totals in counts.probability, counts.mean, counts.variance:
            totals[:, rows] *= shown
        copies = _log_copies(model.scale * median, np.median(model.raw_step, keepdims=True))
        counts.log_copies[:, rows] = counts.carriers[:, rows] * copies


def _likely_events(evidence: Evidence, found: Posterior, shares: NDArray[np.float64]) -> _Events:
    windows = evidence.windows
    kind, share, window = np.nonzero(found.windows > NEGLIGIBLE)
    row = np.repeat(np.arange(window.size), windows.width[window])
    kind, share, window = kind[row], share[row], window[row]
    probe = windows.first[window] + np.arange(row.size) - np.searchsorted(row, row)
    chance = found.windows[kind, share, window]
    in_windows = probe, kind, shares[share], chance, windows.first[window], windows.width[window]

    # A run reaches as far as it is likely in the same direction.
    likely = KIND_PARTS @ found.runs.sum(axis=1) > 0.25
    goes_on = evidence.linked & likely.any(axis=0) & ~np.diff(likely, prepend=False).any(axis=0)
    firsts = np.flatnonzero(~goes_on)
    kind, share, probe = np.nonzero(found.runs > NEGLIGIBLE)
    run, widths = firsts.searchsorted(probe, "right") - 1, np.diff(firsts, append=goes_on.size)
    in_runs = probe, kind, shares[share], found.runs[kind, share, probe], firsts[run], widths[run]
    return _Events(*map(np.concatenate, zip(in_windows, in_runs, strict=True)))


def _joining(
    events: _Events,
    likelihood: Likelihood,
    signs: NDArray[np.float32],
    chances: NDArray[np.float32],
    model: Model,
) -> NDArray[np.float64]:
    """Ask each sample's values whether it carries each event.

    Returns what that adds to `mean`, `variance`, `added` and `log_copies`, as directions × events.
    """
    spans, span = np.unique(np.array([events.first, events.width]), axis=1, return_inverse=True)
    windows, log2 = Windows(*spans), likelihood.log2
    log_ratios = windows.sums(likelihood.carrier_log_ratios(likelihood.each.first))
    ratios = np.exp(log_ratios.clip(-30, 30), dtype=np.float32) * (
        windows.sums(~np.isnan(log2)) > 0
    )
    directed = np.tensordot(KIND_SPLITS.astype(np.float32), ratios.swapaxes(1, 2), 1)
    share = events.share.clip(max=0.99).astype(np.float32)[:, None]
    odds = share * directed[:, events.kind, span]
    joins = odds / (1 - share + odds.sum(axis=0))

    direction = np.array([*SIGNS.values()], np.float32)[:, None, None]
    agreement = direction * signs.T[events.probe]
    before = np.fmax(direction * chances.T[events.probe], 0)
    after = before + (1 - before) * joins * (agreement >= 0)
    added = joins * (agreement == 0)
    copies = _log_copies(model.scale * np.nan_to_num(log2.T), model.raw_step)
    shown = copies.astype(np.float32)[events.probe]
    changes = after - before, after * (1 - after) - before * (1 - before), added, added * shown
    return np.array([change.sum(axis=-1, dtype=float) for change in changes])
