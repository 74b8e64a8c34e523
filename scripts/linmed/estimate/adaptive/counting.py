"""Count the carriers along the genome: those of the segments, and those of the chain's events."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtr

from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats, Integers
from linmed.core.states import SIGNS
from linmed.estimate.adaptive.background import background_segments
from linmed.estimate.adaptive.model import Model
from linmed.estimate.adaptive.noise import log_copies
from linmed.estimate.adaptive.priors import LOG_COPIES
from linmed.estimate.adaptive.scan import scan
from linmed.estimate.carriers import denominators

WITNESSES = 2  # one sample's short outlier is never a shared change, however small the cohort


class Counts(NamedTuple):
    """Arrays of directions × pieces. A piece is a run of probes along which no count changes."""

    probability: Floats  # that at least `min_share` of the samples carry a change
    carriers: Floats  # whose segments show it
    added: NDArray[np.float32]  # carriers that the probes show beside those
    log_copies: NDArray[np.float32]  # the sum of log(1 + copies) over all these carriers
    mean: NDArray[np.float32]  # of the number of carriers, given the certainty of each state
    variance: NDArray[np.float32]
    samples: Floats  # of each piece: the denominator of a share
    piece: Integers  # of each probe
    shift: Floats  # of each probe: the samples' mean log2 ratio


def count_carriers(
    cohort: Cohort, model: Model | None, min_share: float, threads: int = 1
) -> Counts:
    """Count along the whole genome."""
    segments = background_segments(cohort)
    if model is None:
        return _count_segments(cohort, segments, np.empty(0, np.int64), min_share)
    if not model.persistent:
        segments = segments.with_columns(sign=0, level=0.0, altered=0.0)
    events, shift = scan(cohort, segments, model, min_share, threads)
    counts = _count_segments(cohort, segments, events["probe"], min_share)
    counts.shift[:] += shift
    _count_events(counts, events, model, min_share)
    return counts


def carriers_needed(min_share: float, samples: int | Floats) -> Floats:
    """Return the fewest carriers that make up a share of the samples.

    >>> carriers_needed(0.2, np.array([5, 6, 15])).tolist()
    [1.0, 2.0, 3.0]
    """
    return np.maximum(np.ceil(min_share * samples - 1e-9), 1)


def _at_least(needed: float | NDArray, mean: NDArray, variance: NDArray) -> Floats:
    """Return the probability that a sum of independent yes-or-no outcomes reaches `needed`."""
    return ndtr((mean - needed + 0.5) / np.sqrt(variance.clip(0) + 1e-3))


def _count_segments(
    cohort: Cohort, segments: pl.DataFrame, alone: Integers, min_share: float
) -> Counts:
    """Count on pieces that end where segments and chromosomes do, and at the probes `alone`."""
    segments = segments.select("sample", "first", "stop", "mean", "sign", "level", "altered")
    segments, begins = segments.drop_nulls("sign"), np.zeros(cohort.probes.height + 1, bool)
    ends = segments["first", "stop"].to_numpy().T
    chromosomes = [rows.stop for rows in cohort.chromosomes.values()]
    begins[ends] = begins[alone] = begins[alone + 1] = begins[[0, *chromosomes]] = True
    piece = begins.cumsum() - 1
    ends = piece[ends]

    def total(weights: NDArray) -> Floats:
        opened, closed = (np.bincount(each, weights, piece[-1] + 1) for each in ends)
        return np.cumsum(opened[:-1] - closed[:-1], dtype=float)

    samples = denominators(total(np.ones(segments.height)), cohort)
    shift = (total(segments["level"].to_numpy().clip(-1, 1)) / samples)[piece[:-1]]
    probability, carriers = np.zeros((2, 2, samples.size))
    added, log_sum, mean, variance = np.zeros((4, 2, samples.size), np.float32)
    needed, steps = carriers_needed(min_share, samples), cohort.samples["step"].to_numpy()
    copies = log_copies(segments["mean"].to_numpy(), steps[segments["sample"]])
    for way, sign in enumerate(SIGNS.values()):
        carries = segments["sign"].to_numpy() == sign
        carriers[way], log_sum[way] = total(carries), total(carries * copies)
        altered = (sign * segments["altered"].to_numpy()).clip(0)
        # Uncertain neutral samples can only add carriers, which the normal approximation forgets.
        for each in (altered * carries, altered):
            mean[way], variance[way] = total(each), total(each * (1 - each))
            probability[way] = _at_least(needed, mean[way], variance[way]).clip(probability[way])
    probability[carriers < needed] = 0
    return Counts(probability, carriers, added, log_sum, mean, variance, samples, piece[:-1], shift)


def _count_events(counts: Counts, events: NDArray[np.void], model: Model, min_share: float) -> None:
    piece = counts.piece[events["probe"]]
    at, samples = (events["way"], piece), counts.samples[piece]
    if model.persistent:
        mean, variance, added, copies = events["adds"].T
        needed = np.maximum(carriers_needed(min_share, samples), WITNESSES)
        enough = _at_least(needed, counts.mean[at] + mean, counts.variance[at] + variance)
    else:
        enough, added = (events["share"] >= min_share).astype(float), events["share"] * samples
        copies = added * LOG_COPIES[events["kind"]]
    probability, any_event = events["probability"], np.zeros(counts.added.shape)
    np.add.at(any_event, at, probability)
    # Where there probably is an event, the estimates describe it and do not hedge.
    weight = probability / any_event[at].clip(0.5)
    np.add.at(counts.probability, at, probability * (enough - counts.probability[at]).clip(0))
    np.add.at(counts.added, at, weight * added)
    np.add.at(counts.log_copies, at, weight * copies)
