"""Cohorts from Model 4 of the linear-median paper, X = (T + ε) / (2 + η), and their calls."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from linmed.core.intervals import Floats, Integers
from linmed.estimate.caller import call_shared
from linmed.prepare.cohort import cohort_from_matrix

NEUTRAL = 2
LOWEST_RATIO = 2**-5  # below every neutral ratio of the experiments, the lowest being 1/7
PROBE_SPACING = 100_000  # the paper's probes have no positions


class ProbeRange(NamedTuple):
    """The probes `first` to `last`, counted from 1, and the copy number that they share."""

    first: int
    last: int
    copies: int

    @property
    def probes(self) -> slice:
        """The stretch's place in an array of probes."""
        return slice(self.first - 1, self.last)


def true_copies(probes: int, stretches: Iterable[ProbeRange]) -> Integers:
    """Return each probe's shared copy number.

    >>> true_copies(5, [ProbeRange(2, 3, copies=1)]).tolist()
    [2, 1, 1, 2, 2]
    """
    copies = np.full(probes, NEUTRAL, dtype=np.int64)
    for stretch in stretches:
        copies[stretch.probes] = stretch.copies
    return copies


def draw_ratios(
    copies: Integers, samples: int, a: float, pi: float, rng: np.random.Generator
) -> Floats:
    """Return linear ratios, probes × samples, with errors from U(−a, a).

    As in the paper, a sample carries the change with probability `pi` at each probe anew, so its
    changes do not come in segments. Where `a` exceeds the copy number, ratios can be negative.
    """
    shape = (len(copies), samples)
    carried = np.where(rng.random(shape) < pi, copies[:, None], NEUTRAL)
    return (carried + rng.uniform(-a, a, shape)) / (NEUTRAL + rng.uniform(-a, a, shape))


def floored_log2(ratios: Floats) -> Floats:
    """Return log2 ratios, with those that are too low to have one raised to a floor.

    They are the strongest evidence of a loss: leaving them out would push losses towards neutral.

    >>> floored_log2(np.array([-0.2, 0.0, 0.5])).tolist()
    [-5.0, -5.0, -1.0]
    """
    return np.log2(np.maximum(ratios, LOWEST_RATIO))


def adaptive_calls(ratios: Floats) -> pl.DataFrame:
    """Return the calls for linear ratios, probes × samples. The caller is told neither π nor a."""
    count, samples = ratios.shape
    position = pl.int_range(1, count + 1) * PROBE_SPACING
    probes = pl.select(
        probe=position.cast(pl.String), chrom=pl.lit("chr1"), start=position, end=position
    )
    # Model 4 has no offsets, and the paper's estimator gets the values uncentred too.
    cohort = cohort_from_matrix(
        probes, floored_log2(ratios).T, list(map(str, range(samples))), normalise="none"
    )
    return call_shared(cohort)
