"""Known drivers of real cohorts, which nothing in the method knows of."""

import numpy as np
import polars as pl

import linmed
from benchmarks.drivers import counts, gistic2_counts, read_tcga
from linmed.annotate.names import with_names
from linmed.estimate.germline import germline_variants
from linmed.peaks.search import focal_peaks


def read(data, file, build):
    return linmed.read_cohort(data / file, genes=data / "annotation" / build / "genes.bed.gz")


def genes_in(table, cohort):
    return set(with_names(table, cohort.genes, cohort.cytobands)["genes"].str.split(",").explode())


def test_glioblastoma(data):
    cohort = read(data, "tcga_gbm/segments.seg.gz", "hg18")
    leading = focal_peaks(cohort).head(12)
    assert {"EGFR", "MDM2", "PDGFRA"} <= set(leading.filter(call="gain")["target"])
    assert {"CDKN2A", "PTEN"} <= set(leading.filter(call="loss")["target"])
    assert "CDK4" in genes_in(leading, cohort)
    inherited = genes_in(germline_variants(cohort), cohort)
    assert {"HLA-DRB5", "GSTT1", "UGT2B17", "RHD", "CFHR1", "PRIM2", "POTEB"} <= inherited
    assert {"UGT2B28", "DEFB130"} <= inherited
    assert not inherited & {"CDK4", "MDM2", "PDGFRA", "CDKN2A", "MDM4"}


def test_repeats_beside_centromeres_give_no_somatic_peak(data):
    cohort = read(data, "tcga_gbm/segments.seg.gz", "hg18")
    peaks = focal_peaks(cohort).filter(germline=False)
    assert not {"ANKRD20B", "TEKT4", "FRG1B", "HSD17B7P2"} & genes_in(peaks, cohort)


def test_a_variant_that_goes_both_ways_in_ten_tumours_is_flagged(data):
    cohort = read(data, "sircoulomb2010_breast_244k/log2ratio.tsv.gz", "hg17")
    adam3a = focal_peaks(cohort).filter(
        pl.col("summit_end").is_between(39.3e6, 39.6e6), chrom="chr8"
    )
    assert set(adam3a["flag"]) == {"germline"}


def test_breast_lines(data):
    cohort = read(data, "neve2006_breast_lines/log2ratio.tsv.gz", "hg16")
    peaks = focal_peaks(cohort).filter(pl.col("flag").is_null())
    assert {"ERBB2", "CCND1", "MYC"} <= genes_in(peaks.filter(call="gain"), cohort)
    assert "ERBB2" in peaks["target"].head(3)


def test_a_faulty_clone_in_two_tumours_is_flagged(data):
    peaks = focal_peaks(read(data, "nakao2004_colorectal/log2ratio.tsv.gz", "hg16"), fdr=1)
    clone = peaks.filter(pl.col("summit_start").is_between(63e6, 64e6), chrom="chr12", call="loss")
    assert clone["flag"].to_list() == ["single probe"]


def test_normals_give_at_most_one_unflagged_peak(data):
    assert focal_peaks(read_tcga(data, "normals"))["flag"].null_count() <= 1


def test_drivers_are_held_and_named_as_often_as_by_gistic2(data):
    drivers = pl.read_csv(data / "tcga" / "drivers.tsv", separator="\t", null_values="NA")
    ours, theirs = np.zeros((2, 4), int)
    for name in ("laml", "lihc", "prad"):
        ours += counts(read_tcga(data, name), drivers.filter(cohort=name), {})
        theirs += gistic2_counts(data, name, drivers.filter(cohort=name))
    assert (ours[:3] >= theirs[:3]).all()
    assert ours[3] <= theirs[3]
