"""Bring every sample to one scale, whatever its logarithm and however compressed its array."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import Floats
from linmed.prepare.ploidy.genomes import Genomes

TYPICAL_CHANGE = 0.65  # log2, in tumours on SNP arrays
LARGEST_CHANGE = 1.0  # log2; one copy makes no larger one, on any array
FAINT_CHANGE, CLEAR_CHANGE = 0.04, 0.12  # log2; normal genomes waver by less than the first
LONG_CHANGE = 1 / 300  # of the genome; shorter ones, often of many copies, say less of the scale
# A sample's amplitude is its scale. Within this factor of its source's, a part is put down to
# the tumour instead.
USUAL, TUMOUR_PART = 1.5, 0.4
HIGHEST = 3.0  # ratio; an amplicon counts towards the mean as if it were no higher


class Scale(NamedTuple):
    """Converts between each sample's log2 ratios and the linear ratios of `lattice`."""

    centre: Floats
    size: Floats

    def linear(self, log2: Floats, sample: NDArray[np.int64]) -> Floats:
        return np.exp2(((log2 - self.centre[sample]) / self.size[sample]).clip(max=10)) - 1

    def log2(self, linear: Floats) -> Floats:
        return self.centre + self.size * np.log2((1 + linear).clip(0.01))


def common_scale(genomes: Genomes, samples: pl.DataFrame, offsets: Floats) -> Scale:
    """Return the scale on which changes have a typical size, and each sample's mean is 0.

    Where `offsets` is not NaN, that level is 0 instead. `samples` has `noise waviness source`.
    """
    median = genomes.quantile(genomes.share)
    distances = replace(genomes, log2=np.abs(genomes.log2 - median[genomes.sample]))
    scale = Scale(median, _change_sizes(distances, samples) / TYPICAL_CHANGE)
    ratios = scale.linear(genomes.log2, genomes.sample).clip(max=HIGHEST - 1)
    mean = scale.log2(genomes.total(genomes.share * ratios))
    return Scale(np.where(np.isnan(offsets), mean, offsets), scale.size)


def _change_sizes(distances: Genomes, samples: pl.DataFrame) -> Floats:
    """Return the log2 size that a typical change would have in each sample."""
    sample, share, sizes = distances.sample, distances.share, distances.log2
    noise, source = samples["noise"].to_numpy(), samples["source"].rank("dense").to_numpy() - 1
    broad = share * (share / LONG_CHANGE).clip(max=1)
    # A change stands out from the other segments or, on a smooth array, from its noise and waves.
    smooth = np.fmax(noise, 4 * samples["waviness"].to_numpy()).clip(1.5 * FAINT_CHANGE)
    beyond = np.minimum(9 * distances.quantile(share), np.where(noise > 0, smooth, np.inf))
    beyond = beyond.clip(FAINT_CHANGE, CLEAR_CHANGE)
    changed = distances.total(broad * (sizes > beyond[sample]))

    # A quiet genome is not a compressed array. Its noise tells so, or that nothing stands out.
    squares = distances.total(sizes.clip(max=8) ** 2) / distances.total(share**0).clip(1)
    amplitude = np.maximum(np.sqrt(squares), 3.5 * noise).clip(1e-6)
    usual = np.array([np.median(amplitude[source == each]) for each in range(source.max() + 1)])
    lowest = np.where(noise > 0, 0.15, np.interp(changed, [0.005, 0.02], [0.7, 0.15]))
    own = (amplitude / usual[source]).clip(lowest, 5)
    own /= own.clip(1 / USUAL, USUAL) ** TUMOUR_PART

    # Half of a source's variance lies in changes below the typical one. Unless a twentieth of
    # its genomes stands out, that may be only noise or a wave.
    sizes = sizes.clip(max=8) / own[sample]
    pooled = replace(distances, sample=source[sample].astype(int), log2=sizes)
    typical = pooled.quantile(broad * sizes**2)[source]
    changed = (np.bincount(source, changed) / np.bincount(source))[source]
    least = np.exp(np.interp(changed, [0.02, 0.05], np.log([TYPICAL_CHANGE, FAINT_CHANGE])))
    return (own * np.maximum(typical, least)).clip(max=LARGEST_CHANGE)
