"""Give each segment its state, from its sample's model and from what the cohort has there."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import logit, ndtr

from linmed.core.intervals import Floats, coverage

SIDES = ((1, "gain_above", "amplified_above"), (-1, "loss_below", "deep_below"))
# In units of the sample's limit for a gain or loss, which is about half a step:
SUBCLONAL = 0.4  # one copy in a fifth of the tumour's cells
LIMIT_SD = 0.4  # how far the limit itself may be off
SHARED = 0.15  # of the samples without a clonal change, which must have a subclonal one
WAVE = 10_000_000  # bases; over longer segments, waves average out
FIRST_BASELINE = 0.75  # the probability of the chosen baseline, where there are two


def segment_states(samples: pl.DataFrame, segments: pl.DataFrame) -> pl.DataFrame:
    """Add `state` and `certainty` to centred segments, given the results of `fit_ploidy`.

    `segments` has `sample start end first stop probes mean`. The cohort's share of carriers is
    the prior, which moves the limit the further, the noisier a segment is.
    """
    sample, mean = segments["sample"].to_numpy(), segments["mean"].cast(float).to_numpy()
    first, stop = (segments[name].cast(pl.Int64).to_numpy() for name in ("first", "stop"))

    def own(name: str) -> Floats:
        return samples[name].cast(float).to_numpy()[sample]

    def others(chosen: NDArray[np.bool_]) -> Floats:
        """Count the other samples that have a chosen segment, on average along each segment."""
        running = np.append(0, coverage(first, stop, stop.max(initial=0), chosen).cumsum())
        return ((running[stop] - running[first]) / (stop - first).clip(1) - chosen).clip(0)

    # Segmentation picks out the crests of waves, which are about twice their s.d. high.
    waves = ((segments["end"] - segments["start"]).to_numpy() / WAVE).clip(1)
    probes = segments["probes"].fill_null(1).clip(1).to_numpy()
    sampling = np.sqrt(own("noise") ** 2 / probes + 4 * np.nan_to_num(own("waviness")) ** 2 / waves)
    # Arrays waver by up to half of their noise; any further scatter is the tumour's own. Both the
    # segment and those that set the baseline waver.
    error = np.sqrt(sampling**2 + 2 * np.minimum(own("scatter"), own("noise") / 2) ** 2)
    spread = np.hypot(sampling, own("scatter"))
    shift = own("other_offset") - own("offset")
    measured = others(np.isfinite(mean))
    neutral = others((mean > own("loss_below")) & (mean < own("gain_above")))
    state, certainty = np.zeros(mean.size, np.int8), np.ones(mean.size)
    for sign, limit, extreme in SIDES:
        unit = np.abs(own(limit)).clip(1e-3)
        height = sign * mean / unit
        faintest = (3 * spread / unit).clip(SUBCLONAL, 1)
        shared = others((height > faintest) & (height < 1)) > SHARED * (neutral + 4)
        prior = logit((others(height >= 1) + 0.2) / (measured + 2))
        usual = np.where(shared, faintest, 1)
        needed = usual - prior * (error / unit) ** 2 / 2
        changed = height > needed.clip(SUBCLONAL)
        state += sign * changed * (1 + (sign * mean > sign * own(extreme)))
        sure = ndtr(np.abs(height - needed) / np.hypot(error / unit, LIMIT_SD * usual))
        disputed = ~np.isnan(shift) & (changed != (height - sign * shift / unit > 1))
        certainty = np.minimum(certainty, np.where(disputed, sure.clip(max=FIRST_BASELINE), sure))
    return segments.with_columns(state=state, certainty=certainty)
