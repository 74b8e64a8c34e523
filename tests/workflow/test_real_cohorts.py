"""The real cohorts, against a plain float64 implementation and what is known of their biology."""

import numpy as np
import pandas as pd
import pytest

from running import linmed, read


@pytest.mark.parametrize(
    "cohort",
    [
        "hicks2006_breast_roma",
        "nakao2004_colorectal",
        "neve2006_breast_lines",
        "sircoulomb2010_breast_244k",
        "snijders2001_coriell",
    ],
)
def test_the_linear_median_equals_a_plain_implementation(data, tmp_path, cohort):
    source = data / cohort / "log2ratio.tsv.gz"
    linmed("run", source, "--out", tmp_path, "--normalise", "none")
    matrix = read(source)
    ratios = 2 ** matrix.iloc[:, 4:]
    key = ["chrom", "start", "end", "probe", "n", "median"]
    expected = matrix.assign(n=ratios.count(axis=1), median=ratios.median(axis=1)).sort_values(key)
    found = read(tmp_path / "linear_median.tsv").sort_values(key)
    assert found[key[:5]].to_numpy().tolist() == expected[key[:5]].to_numpy().tolist()
    np.testing.assert_allclose(found["median"], expected["median"], rtol=1e-6)
    for pi in (0.2, 0.4, 0.6, 0.8, 1.0):
        exact = 2 * (expected["median"].to_numpy() - 1 + pi) / pi + 0.5
        clear = ~(abs(exact - exact.round()) < 1e-5)
        copies = np.floor(exact).clip(0)
        np.testing.assert_array_equal(found[f"cn_{pi}"].to_numpy()[clear], copies[clear])


def annotation(data, build):
    folder = data / "annotation" / build
    return "--genes", folder / "genes.bed.gz", "--cytobands", folder / "cytoBand.txt.gz"


def test_the_breast_lines(data, tmp_path):
    neve = data / "neve2006_breast_lines"
    linmed(
        *("run", neve / "log2ratio.tsv.gz", "--out", tmp_path, *annotation(data, "hg16")),
        *("--labels", neve / "published_regions.bed"),
        *("--samples", neve / "samples.tsv", "--phenotype", "her2_positive"),
    )
    summary = read(tmp_path / "roc/summary.tsv")
    auc = summary.pivot(index=["model", "direction"], columns="score", values="auc")
    assert auc.loc["esbn", "median"].tolist() == pytest.approx([0.86, 0.74], abs=0.015)
    assert (auc.loc["empirical", "adaptive"] >= auc.loc["empirical", "median"]).all()
    assert set(read(tmp_path / "genes.tsv").query("gene in ['MYC', 'ERBB2']")["call"]) == {"gain"}
    assert "ERBB2" in genes_of(read(tmp_path / "peaks.tsv").query("call == 'gain'").head(5))
    best = read(tmp_path / "roc/phenotype.tsv").iloc[0]
    assert best["chrom"] == "chr17" and 37.5e6 < best["start"] < 38.5e6 and best["auc"] > 0.9


def test_the_glioblastomas(data, tmp_path):
    linmed("run", data / "tcga_gbm/segments.seg.gz", "--out", tmp_path, *annotation(data, "hg18"))
    peaks = read(tmp_path / "peaks.tsv")
    gains, losses = peaks.query("call == 'gain'"), peaks.query("call == 'loss'")
    assert {"EGFR", "CDK4", "MDM2", "PDGFRA"} <= genes_of(gains.head(10))
    assert {"CDKN2A", "PTEN"} <= genes_of(losses.head(10))
    assert "EGFR" in genes_of(gains.head(1)) and "CDKN2A" in genes_of(losses.head(1))
    arms = read(tmp_path / "arms.tsv").head(4)
    assert set(arms["chrom"] + " " + arms["call"]) == {"chr7 gain", "chr10 loss"}


def genes_of(peaks: pd.DataFrame):
    return set(",".join(peaks["genes"].dropna()).split(","))
