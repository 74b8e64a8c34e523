"""The model of a sample: its baseline, the step of one copy, and the limits of its states."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from linmed.core.words import listing
from linmed.prepare import lattice
from linmed.prepare.centre import Floats, Karyotypes, karyotypes, median_levels, modal_levels
from linmed.prepare.lattice import BASELINE, PLOIDIES, STEP, Prior, Singles

TYPICAL_CHANGE = 0.65  # log2
FAINTEST = 0.04  # log2; normal genomes waver by less
HIGHEST = 3.0  # ratio; an amplicon counts towards the ploidy as if it were no higher
GAINED, LOST = 0.48, -0.54  # steps
OWN_SCALE = 0.6
BATCH = 256  # samples
PRIOR = Prior()


def fit_ploidy(
    samples: pl.DataFrame,
    segments: pl.DataFrame,
    normalise: str,
    prior: Prior = PRIOR,
) -> pl.DataFrame:
    """Add each sample's model, given its uncentred segments.

    An `offset` that is not null stays. `other_offset` is a second baseline that fits about as
    well. `step` is what one more copy adds to the linear ratio. `scatter` is the s.d. of the
    neutral segments. It and the four limits are centred log2 ratios.
    """
    genomes = karyotypes(segments, samples.height)
    sample, log2, share = genomes.sample, genomes.log2, genomes.share
    given = samples["offset"].cast(float).to_numpy()
    if normalise != "ploidy":
        rule = {"mode": modal_levels, "median": median_levels}.get(normalise)
        given = np.where(np.isnan(given), rule(genomes) if rule else 0, given)
    fixed = ~np.isnan(given)

    median = np.where(fixed, given, median_levels(genomes))
    scale = _scales(genomes, log2 - median[sample], samples["noise"].to_numpy())
    ratios = np.exp2(((log2 - median[sample]) / scale[sample]).clip(max=10))
    mean = np.where(fixed, 1, genomes.total(share * ratios.clip(max=HIGHEST)).clip(0.01))
    counts = lattice.evidence(genomes, ratios / mean[sample] - 1)
    batches = (slice(row, row + BATCH) for row in range(0, len(counts), BATCH))
    fits = [_summary(lattice.posterior(counts[rows], fixed[rows], prior)) for rows in batches]
    low, high, step, depth, other = np.hstack(fits)

    def as_log2(ratios: Floats) -> Floats:
        return median + scale * np.log2(mean * (1 + ratios).clip(0.01))

    neutral = share * (log2 > as_log2(low)[sample]) * (log2 < as_log2(high)[sample])
    offset = np.where(
        genomes.total(neutral), genomes.quantile(log2, neutral), as_log2((low + high) / 2)
    )
    offset = np.where(fixed, given, offset)
    baseline = np.exp2((offset - median) / scale) / mean - 1
    return samples.with_columns(
        offset=offset,
        other_offset=pl.Series(np.where(fixed, np.nan, as_log2(other)), nan_to_null=True),
        step=np.exp2(as_log2(baseline + step) - offset) - 1,
        scatter=1.48 * genomes.quantile(np.abs(log2 - offset[sample]), neutral),
        deep_below=as_log2(baseline - 0.75 * depth.clip(max=1 + baseline)) - offset,
        loss_below=as_log2(low) - offset,
        gain_above=as_log2(high) - offset,
        amplified_above=as_log2(baseline + 0.875 * depth.clip(max=1 + baseline)) - offset,
    )


def ploidy_notes(samples: pl.DataFrame) -> Iterator[str]:
    """Name the samples whose baseline is in doubt."""
    names = samples.filter(pl.col("other_offset").is_not_null())["sample"]
    if len(names):
        yield (
            f"Two baselines fit about equally in {len(names):,} of {samples.height:,} samples "
            f"({listing(names)}). qc.tsv has both, as offset and other_offset. To choose, give "
            "offset in a sample sheet."
        )


def _scales(genomes: Karyotypes, deviations: Floats, noise: Floats) -> Floats:
    """Return what to divide each sample's log2 ratios by, to make its changes of typical size."""
    sample, share, sizes = genomes.sample, genomes.share, np.abs(deviations)
    squares = genomes.total(sizes.clip(max=8) ** 2) / np.bincount(sample, None, len(noise)).clip(1)
    amplitude = np.sqrt(squares + (2 * noise) ** 2).clip(1e-6)
    own = (amplitude / np.median(amplitude)).clip(0.2, 5) ** OWN_SCALE
    beyond = (9 * genomes.quantile(sizes, share)).clip(FAINTEST, 0.12)
    changed = share @ (sizes > beyond[sample]) / len(noise)
    least = TYPICAL_CHANGE * np.exp(np.interp(changed, [0.02, 0.05], [0, -2.5]))
    broad = share > 1 / 600
    sizes = np.append(sizes[broad] / own[sample[broad]], 1e-9)
    weights = np.append(share[broad], 1) * sizes**2
    typical = np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf")
    return own * np.clip(typical, least, 0.9) / TYPICAL_CHANGE


def _summary(posterior: Singles) -> Floats:
    """Return, for each sample, the limits of neutral, step, depth of a full loss, other level."""
    weights = posterior.sum(axis=1)
    low, high = (lattice.quantile(BASELINE + limit * STEP, weights) for limit in (LOST, GAINED))
    depths = np.outer(PLOIDIES, STEP).ravel()
    depth = lattice.quantile(depths, posterior.reshape(len(weights), -1), 0.9)
    below, above = weights * (low[:, None] > BASELINE), weights * (high[:, None] < BASELINE)
    rival = np.where((below.sum(axis=1) > above.sum(axis=1))[:, None], below, above)
    other = np.where(rival.sum(axis=1) > 0.2, lattice.quantile(BASELINE, rival), np.nan)
    return np.array([low, high, lattice.quantile(STEP, weights), depth, other])
