"""How well each gene's copy number separates two classes of samples."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import ndtr

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.intervals import overlaps
from linmed.core.parallel import thread_map
from linmed.evaluate.gene_values import gene_values
from linmed.peaks.chance import ranked_q_values
from linmed.read.tables.cells import listed
from linmed.roc.classes import settled_positive
from linmed.roc.empirical import delong_interval
from linmed.roc.esn import Floats
from linmed.roc.mann_whitney import RankSums, mann_whitney
from linmed.roc.scores import LEVEL

FEWEST_SAMPLES = 2  # in each class
_EXACT_SAMPLES, _EXACT_PAIRS = 50, 10_000  # past these, exact p-values lose digits or take long
_LOCI_AT_ONCE = 2000


class _Classes(NamedTuple):
    positive: str
    negatives: NDArray[np.intp]
    positives: NDArray[np.intp]


def phenotype_scan(
    cohort: Cohort,
    phenotypes: Mapping[str, Mapping[str, str]],
    genes: pl.DataFrame | None = None,
    *,
    threads: int = 1,
) -> pl.DataFrame:
    """Test every gene, or without genes every probe, against each phenotype. The best come first.

    `phenotypes` has, for each name, the class of each sample that has one. `direction` is `gain`
    where the class named in `positive` has the higher copy number, and `auc` is taken in that
    direction. `p` is the two-sided Mann–Whitney test's, which pays for that choice, and `q` its
    Benjamini–Hochberg adjustment within the phenotype.
    """
    names = cohort.samples["sample"].to_list()
    classes = {name: _classes(name, phenotypes[name], names) for name in sorted(phenotypes)}
    by_probe = genes is None or genes.is_empty()
    loci = cohort.probes.rename({"probe": "gene"}) if genes is None or by_probe else genes
    loci = loci.select("gene", "chrom", "start", "end", distance_bp=pl.lit(0, pl.Int64))
    gene, probe = overlaps(loci.clear() if by_probe else loci, cohort.probes)

    def scan(chrom: str) -> list[pl.DataFrame]:
        rows, here = cohort.chromosomes[chrom], (loci["chrom"] == chrom).to_numpy()
        values, local = cohort.log2[:, rows], loci.filter(here)
        if not by_probe:
            pairs = (here.cumsum() - 1)[gene[here[gene]]], probe[here[gene]] - rows.start
            values, distance_bp = gene_values(values, cohort.probes[rows], local, pairs)
            local = local.with_columns(distance_bp=distance_bp)
        return [local.hstack(_rank_sums(values, split)) for split in classes.values()]

    scans = thread_map(scan, cohort.chromosomes, threads)
    return pl.concat(
        _tested(pl.concat(parts), name, split.positive)
        for (name, split), *parts in zip(classes.items(), *scans, strict=True)
    )


def _classes(name: str, values: Mapping[str, str], samples: list[str]) -> _Classes:
    """Unless their meaning settles it, the positive class is the later one in the alphabet."""
    labels = {sample: str(value) for sample, value in values.items()}
    both = sorted(set(labels.values()))
    if len(both) != 2:
        raise InputError(
            f"The phenotype {name!r} needs exactly two values, but has {listed(both)}."
        )
    positive = settled_positive(both) or both[1]
    both.remove(positive)
    column = np.array([labels.get(sample) for sample in samples])
    return _Classes(positive, np.flatnonzero(column == both[0]), np.flatnonzero(column == positive))


def _rank_sums(values: NDArray[np.float32], split: _Classes) -> pl.DataFrame:
    pieces = np.array_split(values.T, values.shape[1] // _LOCI_AT_ONCE + 1)
    sums = [mann_whitney(p.take(split.negatives, 1), p.take(split.positives, 1)) for p in pieces]
    return pl.DataFrame(dict(zip(RankSums._fields, np.hstack(sums), strict=True)))


def _tested(table: pl.DataFrame, phenotype: str, positive: str) -> pl.DataFrame:
    table = table.filter(pl.min_horizontal("negatives", "positives") >= FEWEST_SAMPLES)
    sums = RankSums(*(table[name].to_numpy() for name in RankSums._fields))
    auc = np.maximum(sums.auc, 1 - sums.auc).round(12)
    smaller = np.minimum(sums.negatives, sums.positives)
    low, high = delong_interval(auc, np.sqrt(sums.variance), smaller, LEVEL)
    ranked = table.select(
        pl.lit(phenotype).alias("phenotype"),
        *("gene", "chrom", "start", "end"),
        direction=pl.when(pl.col("auc") >= 0.5).then(pl.lit("gain")).otherwise(pl.lit("loss")),
        auc=auc,
        auc_low=low,
        auc_high=high,
        p=two_sided_p(sums),
        q=1.0,
        positive=pl.lit(positive),
        positives=pl.col("positives").cast(pl.Int64),
        negatives=pl.col("negatives").cast(pl.Int64),
        distance_bp="distance_bp",
    ).sort("p", -pl.col("auc"), "distance_bp", "chrom", "start", "end", "gene", maintain_order=True)
    return ranked.with_columns(q=ranked_q_values(ranked["p"].to_numpy() * ranked.height))


def two_sided_p(sums: RankSums) -> Floats:
    """Return the p-values of the Mann–Whitney test.

    They are exact for a small class without ties: there the normal approximation is many times
    too large in the far tail, which is the only part that survives thousands of tests.
    """
    small, large = np.sort([sums.negatives, sums.positives], axis=0)
    pairs, total = small * large, small + large
    losses = np.rint(2 * pairs * np.minimum(sums.auc, 1 - sums.auc)) / 2
    variance = pairs / 12 * (total + 1 - sums.ties / (total * (total - 1)))
    p = 2 * ndtr(np.minimum(losses + 0.5 - pairs / 2, 0) / np.sqrt(np.maximum(variance, 1e-12)))
    exact = np.flatnonzero((small <= _EXACT_SAMPLES) & (pairs <= _EXACT_PAIRS) & (sums.ties == 0))
    cases = pl.DataFrame({"m": small[exact], "n": large[exact], "row": exact}).cast(pl.Int64)
    for m, n, rows in cases.group_by("m", "n").agg("row").iter_rows():
        p[rows] = 2 * _null_cdf(m, n)[losses[rows].astype(int)]
    return np.minimum(p, 1)


def _null_cdf(small: int, large: int) -> Floats:
    """Return P(U ≤ u) up to the middle, from the product of (1 − x^(large + i)) / (1 − x^i)."""
    length = small * large // 2 + 1
    chances = np.append(1.0, np.zeros(length - 1))
    for i in range(1, small + 1):
        chances[large + i :] -= chances[: -large - i].copy()
        padded = np.append(chances, np.zeros(-length % i)).reshape(-1, i)
        chances = padded.cumsum(axis=0).ravel()[:length] * i / (large + i)
    return chances.cumsum()
