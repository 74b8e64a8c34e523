"""How well each gene's copy number separates two classes of samples."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy.special import ndtr
from scipy.stats import false_discovery_control, mannwhitneyu

from linmed.annotate.by_sample import LOCUS, gene_ratios, gene_spans
from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.intervals import Floats, Integers
from linmed.core.parallel import thread_map
from linmed.core.tables import as_polars
from linmed.read.tables.cells import listed
from linmed.roc.classes import in_order
from linmed.roc.empirical import delong_interval
from linmed.roc.mann_whitney import RankSums, mann_whitney
from linmed.roc.scores import LEVEL

FEWEST_SAMPLES = 2  # in each class
_EXACT_SAMPLES, _EXACT_PAIRS = 50, 10_000  # past these, exact p-values take long
_LOCI_AT_ONCE, _CELLS_AT_ONCE = 2000, 20_000_000
_MOST_PAINTED = 100_000_000  # samples × intervals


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
    genes = cohort.genes if genes is None else as_polars(genes)
    if by_probe := genes.is_empty():
        loci = cohort.probes.rename({"probe": "gene"}).select(*LOCUS, distance_bp=0)
        loci = loci.gather_every(stride := interval_stride(cohort))
    else:
        spans = gene_spans(genes, cohort.probes, np.ones(cohort.probes.height, bool))
        loci = genes.select(LOCUS)[spans["gene"]].with_columns(distance_bp=spans["distance"])
    if not classes:
        return _tested(loci.clear(), np.empty((len(RankSums._fields), 0)), "", "")

    def scan(rows: slice) -> Floats:
        direct = by_probe and stride == 1
        values = cohort.log2[:, rows] if direct else gene_ratios(cohort, loci[rows])
        pieces = np.array_split(values.T, values.shape[1] // _LOCI_AT_ONCE + 1)
        return np.dstack(
            [
                [mann_whitney(*(p.take(own, 1) for own in c.values())) for c in classes.values()]
                for p in pieces
            ]
        )

    count = _CELLS_AT_ONCE // len(names)
    parts = [slice(first, first + count) for first in range(0, loci.height or 1, count)]
    sums = np.dstack(thread_map(scan, parts, threads))
    return pl.concat(
        _tested(loci, own, name, positive)
        for (name, (_, positive)), own in zip(classes.items(), sums, strict=True)
    )


def interval_stride(cohort: Cohort) -> int:
    """Return n, where each nth probe is tested: a large SEG cohort has millions of intervals."""
    cells = cohort.samples.height * cohort.probes.height
    return cells // _MOST_PAINTED + 1 if cohort.samples["segmented"].all() else 1


def _classes(name: str, labels: Mapping[str, str], samples: list[str]) -> dict[str, Integers]:
    """Return each class's samples. Unless meaning settles it, the later one is positive."""
    both = in_order(set(map(str, labels.values())))
    if len(both) != 2:
        raise InputError(
            f"The phenotype {name!r} needs exactly two values, but has {listed(both)}."
        )
    column = np.array([str(labels[sample]) if sample in labels else None for sample in samples])
    return {label: np.flatnonzero(column == label) for label in both}


def _tested(loci: pl.DataFrame, found: Floats, phenotype: str, positive: str) -> pl.DataFrame:
    enough = np.minimum(*found[-2:]) >= FEWEST_SAMPLES
    sums = RankSums(*found[:, enough])
    auc = np.maximum(sums.auc, 1 - sums.auc).round(12)
    smaller = np.minimum(sums.negatives, sums.positives)
    low, high = delong_interval(auc, np.sqrt(sums.variance), smaller, LEVEL)
    table = loci.filter(enough).select(
        pl.lit(phenotype).alias("phenotype"),
        *LOCUS,
        direction=pl.Series(["loss", "gain"])[1 * (sums.auc >= 0.5)],
        auc=auc,
        auc_low=low,
        auc_high=high,
        p=(p := two_sided_p(sums)),
        q=false_discovery_control(p),
        positive=pl.lit(positive),
        positives=sums.positives.astype(np.int64),
        negatives=sums.negatives.astype(np.int64),
        distance_bp=pl.col("distance_bp").cast(pl.Int64),
    )
    return table.sort("p", -pl.col("auc"), "distance_bp", *LOCUS[1:], "gene", maintain_order=True)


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
        # The null depends on U alone, so each U is tested on made-up scores that give it.
        counts, index = np.unique(losses[rows], return_inverse=True)
        scores = (counts[:, None] - n * np.arange(m)).clip(0, n) - 0.5
        p[rows] = mannwhitneyu(scores, np.arange(n), axis=-1, method="exact").pvalue[index]
    return np.minimum(p, 1)
