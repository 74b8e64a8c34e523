"""Count the carriers along the genome: those of the segments, and those of the chain's events."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtr

from linmed.core.cohort import Cohort
from linmed.core.intervals import Integers
from linmed.core.states import SIGNS
from linmed.estimate.adaptive.background import background_segments
from linmed.estimate.adaptive.events import Findings, read_probes
from linmed.estimate.adaptive.model import NEARLY_ALL, Model
from linmed.estimate.adaptive.noise import log_copies
from linmed.estimate.adaptive.priors import LOG_COPIES
from linmed.estimate.carriers import denominators

QUORUM = 15  # carriers; with fewer, a short change in one or two moves the mean as much
WITNESSES = 2  # one sample's short outlier is never a shared change, however small the cohort


class Counts(NamedTuple):
    """Arrays of directions × pieces. A piece is a run of probes along which no count changes."""

    probability: NDArray[np.float64]  # that at least `min_share` of the samples carry a change
    carriers: NDArray[np.float64]  # whose segments show it
    added: NDArray[np.float64]  # carriers that the probes show beside those
    log_copies: NDArray[np.float64]  # the sum of log(1 + copies) over all these carriers
    mean: NDArray[np.float64]  # of the number of carriers, given the certainty of each state
    variance: NDArray[np.float64]
    samples: NDArray[np.float64]  # of each piece: the denominator of a share
    piece: Integers  # of each probe
    shift: NDArray[np.float64]  # of each probe: the samples' mean log2 ratio


def count_carriers(
    cohort: Cohort, model: Model | None, min_share: float, threads: int = 1
) -> Counts:
    """Count along the whole genome."""
    segments = background_segments(cohort)
    if model is None:
        return _count_segments(cohort, segments, np.empty(0, np.int64), min_share)
    if not model.persistent:
        segments = segments.with_columns(sign=0, level=0.0, chance=0.0)
    found = read_probes(cohort, segments, model, min_share, threads)
    alone = np.append(found.events["probe"], found.astray)
    counts = _count_segments(cohort, segments, alone, min_share)
    counts.shift[:] += found.shift
    _overrule_segments(counts, found, np.median(cohort.samples["step"].to_numpy()))
    _count_events(counts, found.events, model, min_share)
    return counts


def carriers_needed(min_share: float, samples: int | NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the fewest carriers that make up a share of the samples.

    >>> carriers_needed(0.2, np.array([5, 6, 15])).tolist()
    [1.0, 2.0, 3.0]
    """
    return np.maximum(np.ceil(min_share * samples - 1e-9), 1)


def _at_least(needed: float | NDArray, mean: NDArray, variance: NDArray) -> NDArray[np.float64]:
    """Return the probability that a sum of independent yes-or-no outcomes reaches `needed`."""
    return ndtr((mean - needed + 0.5) / np.sqrt(variance.clip(0) + 1e-3))


def _count_segments(
    cohort: Cohort, segments: pl.DataFrame, alone: Integers, min_share: float
) -> Counts:
    """Count on pieces that end where segments and chromosomes do, and at the probes `alone`."""
    segments, begins = segments.drop_nulls("sign"), np.zeros(cohort.probes.height + 1, bool)
    ends = segments["first", "stop"].to_numpy().T
    chromosomes = [rows.stop for rows in cohort.chromosomes.values()]
    begins[ends] = begins[alone] = begins[alone + 1] = begins[[0, *chromosomes]] = True
    piece = begins.cumsum() - 1
    first, stop = piece[ends]

    def total(weights: NDArray) -> NDArray[np.float64]:
        opened, closed = (np.bincount(end, weights, piece[-1] + 1) for end in (first, stop))
        return (opened - closed)[:-1].cumsum(dtype=float)

    def totals(weights: NDArray) -> NDArray[np.float64]:
        return np.array([total(each) for each in weights])

    def moments(chance: NDArray) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return totals(chance), totals(chance * (1 - chance))

    carries = np.outer([*SIGNS.values()], segments["sign"]) > 0
    chance = np.outer([*SIGNS.values()], segments["chance"]).clip(0)
    samples = denominators(total(np.ones(segments.height)), cohort)
    carriers, (mean, variance) = totals(carries), moments(chance)
    needed = carriers_needed(min_share, samples)
    # Doubtful neutral samples can only add carriers, which the normal approximation forgets.
    probability = (carriers >= needed) * np.maximum(
        _at_least(needed, mean, variance), _at_least(needed, *moments(chance * carries))
    )
    steps = cohort.samples["step"].to_numpy()[segments["sample"]]
    copies = totals(carries * log_copies(segments["mean"].to_numpy(), steps))
    shift = (total(segments["level"].to_numpy().clip(-1, 1)) / samples)[piece[:-1]]
    return Counts(
        probability, carriers, 0 * carriers, copies, mean, variance, samples, piece[:-1], shift
    )


def _overrule_segments(counts: Counts, found: Findings, step: np.floating) -> None:
    """Mend the few probes that nearly all samples' segments smooth over, inside a shared change.

    There the cohort's median is the carriers' own.
    """
    pieces = counts.piece[found.astray]
    most = np.fmax(NEARLY_ALL * counts.samples[pieces], QUORUM)
    common = counts.carriers[:, pieces].sum(axis=0) > most
    pieces, median = pieces[common], found.median[common]
    for totals in counts.probability, counts.mean, counts.variance:
        totals[:, pieces] *= np.outer([*SIGNS.values()], median) > 0
    copies = log_copies(median, np.array(step))
    counts.log_copies[:, pieces] = counts.carriers[:, pieces] * copies


def _count_events(counts: Counts, events: NDArray[np.void], model: Model, min_share: float) -> None:
    piece = counts.piece[events["probe"]]
    at, samples = (events["way"], piece), counts.samples[piece]
    if model.persistent:
        mean, variance, added, copies = events["adds"].T
        needed = np.maximum(carriers_needed(min_share, samples), WITNESSES)
        enough = _at_least(needed, counts.mean[at] + mean, counts.variance[at] + variance)
    else:
        enough, added = events["share"] >= min_share, events["share"] * samples
        copies = added * LOG_COPIES[events["kind"]]
    probability, any_event = events["probability"], np.zeros(counts.added.shape)
    np.add.at(any_event, at, probability)
    # Where there probably is an event, the estimates describe it and do not hedge.
    weight = probability / any_event[at].clip(0.5)
    np.add.at(counts.probability, at, probability * (enough - counts.probability[at]).clip(0))
    np.add.at(counts.added, at, weight * added)
    np.add.at(counts.log_copies, at, weight * copies)
