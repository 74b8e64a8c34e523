import numpy as np
import polars as pl
import pytest
from scipy import stats

from linmed.core.cohort import Cohort
from linmed.core.genome import CHROM
from linmed.evaluate.phenotype import phenotype_scan, two_sided_p
from linmed.prepare.cohort import cohort_from_matrix
from linmed.read.annotation.genes import read_genes
from linmed.roc.mann_whitney import mann_whitney


def loci(column, rows):
    schema = {column: pl.String, "chrom": CHROM, "start": pl.Int64, "end": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row")


def cohort_of(spans, log2):
    probes = loci("probe", [(f"p{row}", *span) for row, span in enumerate(spans)])
    samples = pl.DataFrame({"sample": [f"s{row:02}" for row in range(len(log2))]})
    segments = probes.clear().with_columns(sample=0, mean=0.0)
    samples = samples.with_columns(segmented=False)
    return Cohort(probes, samples, segments, np.asarray(log2, np.float32))


def classes(*labels):
    return {"class": {f"s{row:02}": label for row, label in enumerate(labels)}}


@pytest.mark.parametrize(
    ("sizes", "digits", "method"),
    [((4, 7), 12, "exact"), ((50, 150), 12, "exact"), ((9, 30), 0, "asymptotic")],
)
def test_p_values_are_those_of_scipy(sizes, digits, method):
    rng, shifts = np.random.default_rng(1), np.linspace(-3, 3, 13)[:, None]
    negatives = rng.normal(size=(13, sizes[0])).round(digits)
    positives = rng.normal(shifts, size=(13, sizes[1])).round(digits)
    expected = stats.mannwhitneyu(negatives, positives, axis=1, method=method).pvalue
    assert two_sided_p(mann_whitney(negatives, positives)) == pytest.approx(expected, 1e-6, 0)


def test_without_genes_probes_are_ranked_with_their_direction():
    log2 = np.random.default_rng(2).normal(0, 0.2, (40, 300))
    log2[:15, 100] -= 2
    log2[:15, 200] += 0.3
    log2[:, 0], log2[1:15, 1] = 0, np.nan
    cohort = cohort_of([("chr1", place, place) for place in range(1, 301)], log2)
    found = phenotype_scan(cohort, classes(*["case"] * 15, *["control"] * 24))

    assert found.filter(pl.col("q") < 0.05)["gene", "direction"].rows() == [
        ("p100", "loss"),
        ("p200", "gain"),
    ]
    assert found["auc", "positive", "positives", "negatives"].row(0) == (1, "case", 15, 24)
    assert found["q"].to_numpy() == pytest.approx(stats.false_discovery_control(found["p"]))
    assert found.filter(gene="p0")["auc", "p"].row(0) == (0.5, 1)
    assert "p1" not in found["gene"]


def test_a_gene_takes_its_own_probes_by_overlap_or_else_the_nearest():
    spans = [("chr1", 1, 1000), ("chr1", 1001, 2000), ("chr1", 9000, 9100), ("chr2", 1, 9)]
    log2 = [[0, 0, 0, 0], [0, 0, 0, 0], [1, -1, 1, 0], [1, -1, np.nan, 0]]
    genes = [
        ("mostly first", "chr1", 1, 1100),
        ("mostly second", "chr1", 900, 2000),
        ("near second", "chr1", 3000, 3100),
        ("near third", "chr1", 8000, 8100),
        ("far", "chr1", 9_000_000, 9_000_100),
        ("flat", "chr2", 5, 6),
        ("elsewhere", "chr3", 1, 100),
    ]
    found = phenotype_scan(cohort_of(spans, log2), classes(*"0011"), loci("gene", genes))
    assert found["gene", "direction", "auc", "distance_bp"].rows() == [
        ("mostly first", "gain", 1, 0),
        ("mostly second", "loss", 1, 0),
        ("near second", "loss", 1, 1000),
        ("flat", "gain", 0.5, 0),
        ("near third", "gain", 0.5, 900),
    ]


def test_a_class_of_one_sample_is_not_tested():
    cohort = cohort_of([("chr1", 1, 1)], [[0], [1], [2], [3]])
    assert phenotype_scan(cohort, classes(*"aaab")).is_empty()
    assert phenotype_scan(cohort, classes(*"aabb"))["positive"].to_list() == ["b"]


def test_her2_lines_differ_at_the_erbb2_amplicon_and_shuffled_ones_nowhere(data):
    matrix, sheet = (
        pl.read_csv(data / "neve2006_breast_lines" / name, separator="\t", null_values="NA")
        for name in ("log2ratio.tsv.gz", "samples.tsv")
    )
    probes = matrix[:, :4].cast({"chrom": CHROM})
    cohort = cohort_from_matrix(probes, matrix[:, 4:].to_numpy().T, matrix.columns[4:])
    status = sheet["her2_positive"].cast(pl.String).to_numpy()
    columns = {"her2": status, "shuffled": np.random.default_rng(3).permutation(status)}
    phenotypes = {name: dict(zip(sheet["sample"], v, strict=True)) for name, v in columns.items()}
    genes = read_genes(data / "annotation" / "hg16" / "genes.bed.gz")
    found = phenotype_scan(cohort, phenotypes, genes)

    best = found.row(0, named=True)
    assert (best["chrom"], best["direction"]) == ("chr17", "gain")
    assert best["start"] < 38_260_000 and best["end"] > 38_040_000
    assert found.filter(phenotype="her2", gene="ERBB2")["auc"].item() > 0.9
    assert found.filter(phenotype="shuffled")["q"].min() > 0.05
    assert found.equals(phenotype_scan(cohort, phenotypes, genes, threads=2))
