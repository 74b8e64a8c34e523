"""Compare each sample's landscape with the cohort's, to find arrays whose sign is reversed."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.intervals import Floats, probe_edges
from linmed.core.words import listing

BINS = 256
LARGEST_MEAN = 1.0  # log2; one amplicon must not decide a correlation
MIN_BINS = 100  # fewer correlate by chance
CLEAR_R, FAINT_R = 0.3, 0.2  # to belong to a group, and to stay in it without one chromosome
LEAST_GROUP, LEAST_SHARE = 3, 0.1  # of the samples that belong to either group
SHUFFLES, SHUFFLED_SAMPLES, SHUFFLED_SDS = 20, 500, 4.0
LEAST_SD = 0.02  # of the fit; shuffling a single changed chromosome hardly moves it


def landscapes(segments: pl.DataFrame, samples: int, probes: pl.DataFrame) -> tuple[Floats, Floats]:
    """Return samples × bins of the gains and losses on the autosomes, and the bins' chromosomes."""
    if not (autosomes := probes.filter(pl.col("chrom") < "chrX")).height:
        autosomes = probes
    edges = probe_edges(autosomes)
    bounds = np.linspace(0, edges[-1], min(BINS, autosomes.height) + 1)
    chromosomes = (
        autosomes["chrom"].to_physical().gather(edges.searchsorted(bounds[1:] - 1).clip(1) - 1)
    )
    segments = segments.filter(pl.col("stop") < edges.size, pl.col("state") != 0)
    sample, mean = (
        segments["sample"].to_numpy(),
        segments["mean"].clip(-LARGEST_MEAN, LARGEST_MEAN).to_numpy(),
    )
    steps = np.zeros(samples * (bounds.size + 1))
    for column, sign in (("first", 1), ("stop", -1)):
        # A breakpoint moves its own bin by the part that lies beyond it, and later bins in full.
        part, whole = np.modf(edges[segments[column].to_numpy()] / bounds[1])
        cell = sample * (bounds.size + 1) + whole.astype(int)
        steps += sign * np.bincount(cell, mean * (1 - part), steps.size)
        steps += sign * np.bincount(cell + 1, mean * part, steps.size)
    return steps.reshape(samples, -1).cumsum(axis=1)[:, :-2].round(6), chromosomes.to_numpy()


def cohort_agreement(means: Floats) -> Floats:
    """Return each sample's correlation with the rest.

    The rest are first turned to face the way of the majority, so that reversed samples do not
    cancel the others, however many they are.
    """
    centred = means - means.mean(axis=1, keepdims=True)
    units = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    first_component = np.linalg.eigh(units.T @ units).eigenvectors[:, -1:]
    turned = units * np.sign(units @ first_component)
    r = correlations(units, turned.sum(axis=0) - turned)
    return r * (np.sign(np.sign(r[np.abs(r) >= CLEAR_R]).sum()) or np.sign(np.nansum(r)))


def opposed_widely(means: Floats, chromosomes: Floats, r: Floats) -> NDArray[np.bool_]:
    """Mark the samples that oppose the majority even without their most telling chromosome.

    One proves nothing: leukaemias lose the chromosome 7 that glioblastomas gain.
    """
    majority, opposed = means[r >= CLEAR_R].sum(axis=0), r <= -CLEAR_R
    firsts = np.flatnonzero(np.diff(chromosomes, prepend=-1))
    parts = np.add.reduceat(means[opposed] * majority, firsts, axis=1)
    kept = chromosomes != chromosomes[firsts[parts.argmin(axis=1)], None]
    kept[:, firsts] = False  # these bins hold the end of another chromosome too
    opposed[opposed] = correlations(means[opposed] * kept, majority * kept) <= -FAINT_R
    return opposed


def require_one_sign(samples: pl.DataFrame, means: Floats, chromosomes: Floats) -> None:
    """Refuse two groups of samples that mirror each other, unless the sheet states their signs.

    Tumours do gain and lose the same arm. So the groups must be clearer than any that arise when
    each chromosome is dealt out among the samples anew.
    """
    r = samples["cohort_r"].to_numpy()
    fewer, more = (samples["sample"].filter(group) for group in (samples["mirrored"], r >= CLEAR_R))
    stated = samples["sign_stated"].filter(np.abs(r) >= CLEAR_R).all()
    if stated or len(fewer) < max(LEAST_GROUP, LEAST_SHARE * (len(fewer) + len(more))):
        return
    rng = np.random.default_rng(0)
    some = means[:: len(means) // SHUFFLED_SAMPLES + 1]
    parts = np.split(some, np.flatnonzero(np.diff(chromosomes)) + 1, axis=1)
    shuffled = (np.hstack([rng.permutation(part) for part in parts]) for _ in range(SHUFFLES))
    fit, *fits = (np.mean(np.nan_to_num(cohort_agreement(each)) ** 2) for each in (some, *shuffled))
    if fit > np.mean(fits) + SHUFFLED_SDS * max(np.std(fits), LEAST_SD * np.mean(fits)):
        raise InputError(
            f"Two groups of samples mirror each other, as if the sign of one were reversed: "
            f"{listing(fewer, 40)} gain what {listing(more, 40)} lose. Samples with few changes "
            "may be reversed too, so look up every array's dyes. Then give a sample sheet "
            "(--samples) a column dye_swap, with yes for each reversed array and no for the rest. "
            "Strong waves can look the same; --genome lets them be removed."
        )


def correlations(left: NDArray[np.floating], right: NDArray[np.floating]) -> Floats:
    """Return the correlation of each row with its counterpart, or NaN if it says nothing."""
    one, other = (rows - rows.mean(axis=1, keepdims=True) for rows in (left, right))
    spread = np.sqrt((one * one).sum(axis=1) * (other * other).sum(axis=1))
    telling = (spread > 1e-9) & (left.shape[1] >= MIN_BINS)
    return (one * other).sum(axis=1) / np.where(telling, spread, np.nan)


def replicate_agreement(rows: list[NDArray[np.float32]]) -> float:
    """Return the lowest correlation of a replicate with the rest, over runs of probes."""
    centred = np.nan_to_num([row - np.nanmedian(row) for row in rows])
    firsts = np.linspace(0, rows[0].size, min(BINS, rows[0].size), endpoint=False).astype(int)
    means = np.add.reduceat(centred, firsts, axis=1) / np.diff(firsts, append=rows[0].size)
    means = means.clip(-LARGEST_MEAN, LARGEST_MEAN)
    return float(correlations(means, means.sum(axis=0) - means).min())
