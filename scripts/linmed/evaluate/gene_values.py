"""Each sample's log2 ratio at each gene, from the probes as measured.

Segment means would be quieter, but they can smooth away an amplicon of a few probes.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import REACH, Integers


def gene_values(
    log2: NDArray[np.float32],
    probes: pl.DataFrame,
    genes: pl.DataFrame,
    pairs: tuple[Integers, Integers],
) -> tuple[NDArray[np.float32], Integers]:
    """Return samples × genes for one chromosome, and each gene's distance from a probe.

    `pairs` are the gene and probe rows that overlap. A gene has the mean of the sample's probes
    that overlap it, weighted by the overlap, or else the value of the sample's nearest probe.
    """
    gene_spans, spans = (table.select("start", "end").to_numpy() for table in (genes, probes))
    gene, probe = pairs
    overlap_bp = 1.0 - _gap(gene_spans[gene], spans[probe])
    values = np.full((len(log2), genes.height), np.nan, np.float32)
    for ratios, found in zip(log2, values, strict=True):
        measured = np.flatnonzero(~np.isnan(ratios))
        if not measured.size:
            continue
        weights = overlap_bp * ~np.isnan(ratios[probe])
        total = np.bincount(gene, weights, genes.height)
        sums = np.bincount(gene, weights * np.nan_to_num(ratios[probe]), genes.height)
        np.divide(sums, total, out=found, where=total > 0, casting="same_kind")

        bare = np.flatnonzero(total == 0)
        nearest, gap = _nearest(gene_spans.take(bare, axis=0), spans.take(measured, axis=0))
        found[bare] = np.where(gap <= REACH, ratios[measured[nearest]], np.nan)

    distance_bp = _nearest(gene_spans, spans)[1]
    distance_bp[gene] = 0
    return values, distance_bp


def _nearest(genes: Integers, probes: Integers) -> tuple[Integers, Integers]:
    """Return the nearer of the probes that start on either side of each gene, and the gap to it."""
    after = np.searchsorted(probes[:, 0], genes[:, 0])
    left, right = np.maximum(after - 1, 0), np.minimum(after, len(probes) - 1)
    left_gap, right_gap = (_gap(genes, probes.take(side, axis=0)) for side in (left, right))
    return np.where(left_gap <= right_gap, left, right), np.minimum(left_gap, right_gap)


def _gap(one: Integers, other: Integers) -> Integers:
    """Return the distance between rows of (start, end), which is 0 or less where they overlap."""
    return np.maximum(one[:, 0], other[:, 0]) - np.minimum(one[:, 1], other[:, 1])
