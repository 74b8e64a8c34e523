"""Known drivers of real cohorts, which nothing in the method knows of."""

import polars as pl
import pytest

import linmed
from benchmarks.drivers import counts, read_tcga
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
    assert not inherited & {"CDK4", "MDM2", "PDGFRA", "CDKN2A", "MDM4"}


def test_repeats_beside_centromeres_give_no_somatic_peak(data):
    cohort = read(data, "tcga_gbm/segments.seg.gz", "hg18")
    peaks = focal_peaks(cohort).filter(germline=False)
    assert not {"ANKRD20B", "TEKT4", "FRG1B", "HSD17B7P2"} & genes_in(peaks, cohort)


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


@pytest.mark.parametrize("name", ["laml", "prad"])
def test_drivers_are_targets_as_often_as_in_gistic2(data, name):
    drivers = pl.read_csv(data / "tcga" / "drivers.tsv", separator="\t").filter(cohort=name)
    held, _, targets, _ = counts(read_tcga(data, name), drivers, {})
    assert held >= drivers.height - 2
    assert targets >= drivers["gistic2_target"].sum()
