"""The order of the samples in a heat map."""

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import leaves_list, linkage

from linmed.report.axis import GenomeAxis

BINS = 200
MOST_CLUSTERED = 600


def similarity_order(states: pl.DataFrame, axis: GenomeAxis, samples: int) -> list[int]:
    """Return the samples in the order of Ward's clustering of their broad gains and losses.

    In a large cohort only some are clustered, and each of the others joins the nearest of those.
    """
    if samples < 3:
        return list(range(samples))
    probes = np.searchsorted(axis.right, (np.arange(BINS) + 0.5) * axis.length / BINS)
    sample, first, stop, state = states["sample", "first", "stop", "state"].to_numpy().T
    steps = np.zeros((samples, BINS + 1), np.float32)
    np.add.at(steps, (sample, probes.searchsorted(first)), np.sign(state))
    np.add.at(steps, (sample, probes.searchsorted(stop)), -np.sign(state))
    signs = steps.cumsum(axis=1)
    some = signs[np.random.default_rng(0).permutation(samples)[:MOST_CLUSTERED]]
    some = some[leaves_list(linkage(some, "ward"))]
    # These are small integers, so the distances are exact and the order is reproducible.
    nearest = (np.square(some).sum(axis=1) - 2 * signs @ some.T).argmin(axis=1)
    return np.argsort(nearest, kind="stable").tolist()
