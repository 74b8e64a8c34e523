"""Arms and peaks that come together, or exclude each other, beyond what burden explains."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import chdtrc, expit, kl_div
from scipy.stats import false_discovery_control

from linmed.associate.features import Features, level_features
from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats
from linmed.core.tables import SIGNIFICANT_DIGITS

FEWEST_FOR_PAIRS = 5  # and as many others
_MARGIN = 1.2  # of variance, for what the null's curves miss; thousands of samples would show it


def find_cooccurrence(
    cohort: Cohort, arm_states: pl.DataFrame, peak_states: pl.DataFrame
) -> pl.DataFrame:
    """Return the table of `cooccurrence.tsv`: pairs on different chromosomes, the best first.

    `expected` is how many samples would carry both, if each sample kept its number of changes and
    each change its number of carriers. `p` is two-sided. A run gives the `peak_states` of the
    peaks without a `flag`.
    """
    arms = level_features(cohort, "arm", arm_states)
    peaks = level_features(cohort, "peak", peak_states)
    features = Features(arms.table.vstack(peaks.table), np.vstack([arms.states, peaks.states]))
    chrom = features.table["chrom"].to_physical().to_numpy()
    carriers, known = features.carriers.astype(float), features.known.astype(float)
    both, own, n = carriers @ carriers.T, carriers @ known.T, known @ known.T
    enough = np.minimum(own, n - own) >= FEWEST_FOR_PAIRS
    first, second = pairs = np.nonzero(np.triu(enough & enough.T & (chrom[:, None] != chrom)))
    excess, variance = (
        _null(carriers, known, chrom)[:, first, second] if first.size else np.empty((2, 0))
    )

    both, a, b, n = both[pairs], own[pairs], own.T[pairs], n[pairs]
    expected = (both - excess).clip((a + b - n).clip(0) + 1e-3, np.minimum(a, b) - 1e-3)
    # The G test of the pair's 2 × 2 table, with a continuity correction. Samples with hardly any
    # change, or very many, vary less than the table's own margins suggest.
    corrected = both - (both - expected).clip(-0.5, 0.5)
    seen, null = (np.array([x, a - x, b - x, n - a - b + x]) for x in (corrected, expected))
    dispersion = (_MARGIN * variance * (1 / null).sum(axis=0)).clip(0.5)
    p = chdtrc(1, 2 * kl_div(seen, null).sum(axis=0).clip(0) / dispersion)

    names = features.table["feature"] + " " + features.table["call"]
    levels = features.table["level"]
    return pl.DataFrame(
        {
            "first": names[first],
            "second": names[second],
            "both": both.astype(int),
            "expected": expected,
            "p": p,
            "q": false_discovery_control(p),
            "relation": pl.Series(["exclusive", "co-occurring"])[1 * (both > expected)],
            "first_level": levels[first],
            "second_level": levels[second],
            "first_carriers": a.astype(int),
            "second_carriers": b.astype(int),
            "n": n.astype(int),
        }
    ).sort(pl.col("p").round_sig_figs(SIGNIFICANT_DIGITS), maintain_order=True)


def _null(carriers: Floats, known: Floats, chrom: NDArray[np.integer]) -> Floats:
    """Return features × features twice: the excess of samples with both, and its variance."""
    rates = _rates(carriers, known)
    residuals, variances = carriers - rates, rates * (1 - rates)
    # Once a sample's number of changes is fixed, each change leaves less room for the others. For
    # A and B that costs cov(A, total) cov(B, total) / var(total), and under the null a change
    # varies only with those of its own chromosome.
    together = ((residuals @ residuals.T) * (chrom[:, None] == chrom)).sum(axis=1)
    with_total = variances * (together / variances.sum(axis=1).clip(1e-9)).clip(0)[:, None]
    room = (with_total / with_total.sum(axis=0).clip(1e-9)) @ with_total.T
    # That holds for a total of many parts, and errs as the pair's chromosomes make up more of it.
    share = (chrom[:, None] == chrom) @ with_total.sum(axis=1) / with_total.sum().clip(1e-9)
    variance = variances @ variances.T + np.square(room * (share[:, None] + share))
    return np.array([residuals @ residuals.T + room, variance])


def _rates(carriers: Floats, known: Floats) -> Floats:
    """Return the chance of each change in each sample: a logistic curve of the sample's burden."""
    changes, measured = carriers.sum(axis=0), known.sum(axis=0)
    burden = np.log((changes + 0.5) / (measured - changes + 0.5))
    burden = (burden - burden.mean()) / (burden.std() or 1)
    design = np.vander(burden, 3)
    products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)
    beta = np.zeros((len(carriers), design.shape[1]))
    penalty = np.array([1, 0.1, 1e-6])  # keeps a rare change's curve from following its carriers
    for _ in range(50):
        rates = expit(beta @ design.T) * known
        information = ((rates * (1 - rates)) @ products).reshape(-1, 3, 3) + np.diag(penalty)
        gradient = (carriers - rates) @ design - penalty * beta
        step = np.linalg.solve(information, gradient[:, :, None])[:, :, 0]
        if np.abs(step).max() < 1e-7:
            break
        beta += step / np.abs(step).max(axis=1, initial=2, keepdims=True) * 2
    return rates
