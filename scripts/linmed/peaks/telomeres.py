"""Events that run to the end of a chromosome.

One break is enough to make them, so they pile up at every end with no target there. They can only
be compared with the other chromosomes' ends.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import bdtrc

from linmed.core.intervals import Integers

SHORT_OF_END = 0.1  # of an event's width; the last probes are often missing or noisy
SIGNIFICANCE = 0.01  # over all ends and both directions


def ordinary_terminal(
    events: pl.DataFrame, chromosomes: Mapping[str, slice], edges: Integers
) -> NDArray[np.bool_]:
    """Tell which events reach a chromosome end that has no more of them than its like."""
    ordinary = np.zeros(events.height, bool)
    if len(chromosomes) < 2:
        return ordinary
    bounds = edges[[0, *(rows.stop for rows in chromosomes.values())]]
    begin, end = edges[events["first"]], edges[events["stop"]]
    chromosome = np.searchsorted(bounds, begin, side="right") - 1
    sample, gained = events["sample"].to_numpy(), (events["call"] == "gain").to_numpy()
    for distance in (begin - bounds[chromosome], bounds[chromosome + 1] - end):
        for direction in (gained, ~gained):
            terminal = direction & (distance <= SHORT_OF_END * (end - begin))
            carriers = np.unique(np.stack([chromosome[terminal], sample[terminal]]), axis=1)
            counts = np.bincount(carriers[0], minlength=len(chromosomes))
            p_values = bdtrc(counts - 1, counts.sum(), 1 / counts.size)
            ordinary |= terminal & (4 * counts.size * p_values > SIGNIFICANCE)[chromosome]
    return ordinary
