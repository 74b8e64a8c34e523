"""The adaptive caller: which probes do enough samples gain or lose, and how sure is that?"""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import logit

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.genome import CHROMOSOMES, SEX_CHROMOSOMES
from linmed.core.intervals import Floats, Integers
from linmed.core.settings import DEFAULTS
from linmed.estimate.adaptive.counting import Counts, carriers_needed, count_carriers
from linmed.estimate.adaptive.model import Model, fit_model

EVEN = 0.5
LONGEST_ODDS = 1e-3  # no model deserves longer ones
OPTIMISM = 2  # real arrays give about so many false regions for each that the model expects
SHARE_WEIGHT = 3  # log odds per unit of share
AMPLIFIED_COPIES = 6
ROUNDING = np.array([[1 / 3], [1 / 2]])  # of gains and losses; each further gained copy is rarer
FEW_SAMPLES = 5
FIRST_SEX = CHROMOSOMES.index(SEX_CHROMOSOMES[0])


def call_shared(
    cohort: Cohort,
    *,
    min_share: float = DEFAULTS["min_share"],
    fdr: float = DEFAULTS["fdr"],
    threads: int = 1,
    model: Model | None = None,
) -> pl.DataFrame:
    """Call the gains and losses that at least `min_share` of the samples carry.

    Returns `probe chrom start end call copy_number pi gain_pi loss_pi gain_score loss_score q`,
    with a row for each of the cohort's probes. docs/caller.md explains the columns.
    """
    if not 0 < fdr < 1:
        raise InputError(f"--fdr is {fdr}. Give a rate between 0 and 1.")
    counts = count_carriers(cohort, model or fit_model(cohort, min_share), min_share, threads)
    probes, scores = np.bincount(counts.piece), log_odds(counts, min_share)
    carriers = _whole_carriers(counts, min_share)
    chrom = cohort.probes["chrom"].to_physical().to_numpy()[probes.cumsum() - 1].astype(np.int64)
    copies = np.expm1(counts.log_copies / (counts.carriers + counts.added).clip(0.1))
    copies = np.floor(copies + ROUNDING)
    amplified = (copies[0] >= AMPLIFIED_COPIES) & (copies[1] > 0)  # unless the losses are deep too
    loss = _rather_lost(counts, carriers, amplified, chrom)
    local_fdr = (1 - np.where(loss, counts.probability[1], counts.probability[0])).clip(0, 1)
    if cohort.samples.height > 1:
        # One carrier is too few against one the other way, and where sex could have shifted it.
        alone = (carriers.max(axis=0) == 1) & ((carriers.min(axis=0) == 1) | (chrom >= FIRST_SEX))
        local_fdr[alone] = local_fdr[alone].clip(EVEN)
    q = q_values(local_fdr, 2 * chrom + loss, probes)
    called = (q <= fdr) & (local_fdr < EVEN)
    gain_pi, loss_pi = np.where(called, carriers, counts.carriers) / counts.samples
    copy_number = np.where(called, np.where(loss, copies[1].clip(0, 1), copies[0].clip(3)), 2)
    pieces = pl.select(
        call=pl.Series(["gain", "loss", "neutral"]).gather(np.where(called, loss, 2)),
        copy_number=copy_number.astype(np.int64),
        pi=np.where(called, np.where(loss, loss_pi, gain_pi), np.maximum(gain_pi, loss_pi)),
        gain_pi=gain_pi,
        loss_pi=loss_pi,
    )
    return cohort.probes.select("probe", "chrom", "start", "end").with_columns(
        *pieces[counts.piece], gain_score=scores[0], loss_score=scores[1], q=q[counts.piece]
    )


def caveats(samples: int, min_share: float) -> list[str]:
    """Return sentences on what a cohort of this size cannot support."""
    sentences = []
    if samples < FEW_SAMPLES:
        sentences.append(
            f"With {samples} sample{'s' * (samples > 1)}, the calls describe these samples alone. "
            "They cannot show that a change recurs, nor tell a short change from a faulty probe: "
            f"that takes at least {FEW_SAMPLES} samples."
        )
    if samples > 1 and carriers_needed(min_share, samples) == 1:
        sentences.append(
            f"One of {samples} samples is already a share of {min_share:g}, so one sample's own "
            f"change can be called. For two carriers, use --min-share {1.5 / samples:.2g}."
        )
    return sentences


def log_odds(counts: Counts, min_share: float) -> tuple[Floats, Floats]:
    """Return the probes' scores for a gain and for a loss.

    Where the model is as sure as it may be, the share of carriers and the size of the change go
    on ranking the probes.
    """
    odds = logit(LONGEST_ODDS + (1 - 2 * LONGEST_ODDS) * counts.probability.clip(0, 1))
    share = (counts.mean + counts.added) / counts.samples
    gain, loss = (odds + SHARE_WEIGHT * (share - min_share)).take(counts.piece, axis=1)
    size = np.tanh(counts.shift)
    return np.add(gain, size, out=gain), np.subtract(loss, size, out=loss)


def q_values(local_fdr: Floats, group: Integers, probes: Integers) -> Floats:
    """Return the lowest false-discovery rate, of probes and of regions, that admits each piece.

    A region is a run of pieces of one `group` that are more likely right than wrong. All others
    keep their local rate, so that thousands of certain `probes` cannot pay for them.

    >>> q_values(np.array([0.0, 0.0, 0.3, 0.9, 0.2]), np.zeros(5), np.ones(5)).round(3).tolist()
    [0.0, 0.0, 0.125, 0.9, 0.2]
    """
    likely = np.flatnonzero(local_fdr < EVEN)
    if not likely.size:
        return local_fdr
    opens = np.append(True, (np.diff(likely) > 1) | (np.diff(group[likely]) != 0))
    regions = np.minimum.reduceat(local_fdr[likely], np.flatnonzero(opens))
    by_region = np.fmin(OPTIMISM * _mean_of_no_greater(regions, None), regions)[opens.cumsum() - 1]
    q = local_fdr.copy()
    q[likely] = np.maximum(_mean_of_no_greater(local_fdr[likely], probes[likely]), by_region)
    return q


def _mean_of_no_greater(values: Floats, weights: Integers | None) -> Floats:
    distinct, row = np.unique(values, return_inverse=True)
    counts = np.bincount(row, weights)
    return ((distinct * counts).cumsum() / counts.cumsum())[row]


def _whole_carriers(counts: Counts, min_share: float) -> Floats:
    """Return the segments' carriers, and those of events wherever a change is probably shared."""
    at_least = carriers_needed(min_share, counts.samples)
    wanted = np.maximum(counts.carriers + np.rint(counts.added), at_least)
    gains, losses = np.where(counts.probability > EVEN, wanted, counts.carriers)
    gains = np.minimum(gains, counts.samples - counts.carriers[1])
    return np.array([gains, np.minimum(losses, counts.samples - gains)])


def _rather_lost(
    counts: Counts,
    carriers: Floats,
    amplified: NDArray[np.bool_],
    chrom: Integers,
) -> NDArray[np.bool_]:
    """Choose each piece's direction. If both are shared, amplification wins, then the more common.

    A tie is settled once for its whole length, by the mean ratio, so that it does not flicker.
    """
    (gains, losses), both = carriers, (counts.probability > EVEN).all(axis=0)
    tied = both & (gains == losses)
    run = np.append(0, np.cumsum((tied[1:] != tied[:-1]) | (chrom[1:] != chrom[:-1])))
    more = np.where(
        tied, np.bincount(run, np.bincount(counts.piece, counts.shift))[run] < 0, losses > gains
    )
    return np.where(both, more & ~amplified, counts.probability[1] > counts.probability[0])
