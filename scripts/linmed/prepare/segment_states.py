"""Give each segment its state, from its sample's model and from what the cohort has there."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import coverage
from linmed.prepare.centre import Floats

SUBCLONAL_SD = 0.1  # of the distance to a limit
FAINT = 0.4  # of the distance to a limit: one copy in a fifth of the tumour's cells
SHARED = 0.25
SIDES = ((1, "gain_above", "amplified_above"), (-1, "loss_below", "deep_below"))


def segment_states(
    samples: pl.DataFrame, segments: pl.DataFrame, arms: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Add `state` and `certainty` to centred segments, given their samples' models."""
    sample, mean = segments["sample"].to_numpy(), segments["mean"].cast(float).to_numpy()
    first, stop = (segments[name].cast(pl.Int64).to_numpy() for name in ("first", "stop"))

    def own(name: str) -> Floats:
        return samples[name].to_numpy()[sample]

    def others(chosen: NDArray[np.bool_]) -> Floats:
        """Count the other samples that have a chosen segment, on average along each segment."""
        running = np.append(0, coverage(first, stop, stop.max(initial=0), chosen).cumsum())
        return ((running[stop] - running[first]) / (stop - first).clip(1) - chosen).clip(0)

    probes = segments["probes"].fill_null(1).clip(1).to_numpy()
    sampling = own("noise") / np.sqrt(probes)
    error = np.hypot(sampling, np.minimum(own("scatter"), own("noise") / 2))
    measured = others(np.ones(mean.size, bool))
    neutral = others((mean > own("loss_below")) & (mean < own("gain_above")))
    state, certainty = np.zeros(mean.size, np.int8), np.ones(mean.size)
    for sign, limit, extreme in SIDES:
        half = np.abs(own(limit)).clip(1e-3)
        reach, sd = sign * mean / half, np.hypot(sampling, own("scatter")) / half
        least = np.maximum(FAINT, 3 * sd).clip(max=1)
        shared = others((reach > least) & (reach < 1)) > SHARED * (neutral + 4)
        changed = (others(reach >= 1) + 0.2) / (measured + 2)
        needed = (
            np.where(shared, least, 1) - np.log(changed / (1 - changed)) * (error / half) ** 2 / 2
        )
        odds = 2 * (reach - needed) / (sd**2 + SUBCLONAL_SD**2)
        chance = 0.5 + np.tanh(odds / 2) / 2
        state += sign * (chance > 0.5) * (1 + (sign * mean > sign * own(extreme))).astype(np.int8)
        certainty = np.minimum(certainty, np.maximum(chance, 1 - chance))
    return segments.with_columns(state=state, certainty=certainty)
