"""Known drivers of real cohorts, which nothing in the method knows of."""

import numpy as np
import polars as pl

from linmed.annotate.names import with_names
from linmed.core.genome import builds
from linmed.estimate.arms import shared_arms
from linmed.peaks.search import focal_peaks
from linmed.prepare.arrays import arrays_in_memory
from linmed.prepare.cohort import prepare_cohort
from linmed.read.annotation.cytobands import read_cytobands
from linmed.read.annotation.genes import read_genes
from linmed.read.arrays import read_arrays
from linmed.read.options import ReadOptions


def results(data, file, build):
    profiles = read_arrays(data / file, ReadOptions())
    cohort = prepare_cohort([array for each in profiles for array in arrays_in_memory(each)])
    centromeres = dict(builds().filter(build=build)["chrom", "centromere"].rows())
    genes = read_genes(data / "annotation" / build / "genes.bed.gz")
    bands = read_cytobands(data / "annotation" / build / "cytoBand.txt.gz")
    peaks = with_names(focal_peaks(cohort, centromeres), genes, bands).with_columns(
        pl.col("genes").str.split(","), rank=pl.row_index().over("call") + 1
    )
    return peaks, shared_arms(cohort, centromeres)


def peak_of(peaks, gene, call):
    return peaks.filter(pl.col("genes").list.contains(gene), call=call).row(0, named=True)


def test_glioblastoma(data):
    peaks, arms = results(data, "tcga_gbm/segments.seg.gz", "hg18")
    found = {gene: peak_of(peaks, gene, "gain") for gene in ("EGFR", "CDK4", "MDM2", "PDGFRA")}
    found |= {gene: peak_of(peaks, gene, "loss") for gene in ("CDKN2A", "PTEN")}
    assert all(peak["rank"] <= 10 for peak in found.values())
    assert found["EGFR"]["rank"] == found["CDKN2A"]["rank"] == 1
    assert np.median([len(peak["genes"]) for peak in found.values()]) <= 5
    assert peak_of(peaks, "HLA-DRB5", "loss")["germline"]
    assert peak_of(peaks, "PRIM2", "gain")["germline"]  # a variant with blurred ends
    leading = {("7p", "gain"), ("7q", "gain"), ("10p", "loss"), ("10q", "loss")}
    assert set(arms["arm", "call"].head(4).rows()) == leading


def test_breast_lines(data):
    peaks, _ = results(data, "neve2006_breast_lines/log2ratio.tsv.gz", "hg16")
    assert peak_of(peaks, "ERBB2", "gain")["rank"] <= 5
    for gene in ("ERBB2", "CCND1", "MYC"):
        assert not peak_of(peaks, gene, "gain")["germline"]
