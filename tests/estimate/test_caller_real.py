import numpy as np
import polars as pl
import pytest
from scipy.stats import mannwhitneyu

import linmed
from linmed import read_cohort
from linmed.estimate.adaptive.model import fit_model
from linmed.estimate.caller import call_shared
from linmed.estimate.regions import shared_regions

SEX = pl.col("chrom").is_in(["chrX", "chrY"])


def called(path):
    cohort = read_cohort(path)
    return cohort, call_shared(cohort)


def inside(chrom, start, end):
    return (pl.col("chrom") == chrom) & (pl.col("end") > start) & (pl.col("start") <= end)


def share_called(calls, chrom, start, end, call):
    return (calls.filter(inside(chrom, start, end))["call"] == call).mean()


def published(folder):
    return pl.read_csv(folder / "published_regions.bed", separator="\t", has_header=False).rows()


def test_the_coriell_lines_share_nothing(data):
    calls = called(data / "snijders2001_coriell/log2ratio.tsv.gz")[1]
    assert (calls["call"] != "neutral").sum() <= 10


def test_colorectal_arms_are_called_and_the_loss_of_4_is_rare(data):
    folder = data / "nakao2004_colorectal"
    calls = called(folder / "log2ratio.tsv.gz")[1]
    for region in published(folder):
        assert share_called(calls, *region) > 0.7 or region[0] == "chr4"
    assert calls.filter(chrom="chr4")["loss_pi"].median() < 0.25


def test_erbb2_is_amplified_and_myc_gained_in_the_breast_lines(data):
    calls = called(data / "neve2006_breast_lines/log2ratio.tsv.gz")[1]
    erbb2 = calls.filter(inside("chr17", 38_050_000, 38_260_000))
    assert (erbb2["call"] == "gain").all()
    assert erbb2["copy_number"].max() >= 6
    assert share_called(calls, "chr8", 127_500_000, 130_000_000, "gain") == 1


@pytest.mark.parametrize("name", ["nakao2004_colorectal", "neve2006_breast_lines"])
def test_scores_rank_the_published_regions_at_least_as_well_as_the_median(data, name):
    cohort, calls = called(data / name / "log2ratio.tsv.gz")
    median = np.ma.median(np.ma.masked_invalid(cohort.log2[:, :]), axis=0).filled(0)
    for call, sign in [("gain", 1), ("loss", -1)]:
        regions = [inside(*row[:3]) for row in published(data / name) if row[3] == call]
        known = calls.select(pl.any_horizontal(regions)).to_series().to_numpy()
        adaptive, plain = (
            mannwhitneyu(score[known], score[~known]).statistic
            for score in (calls[f"{call}_score"].to_numpy(), sign * median)
        )
        assert adaptive >= plain


def test_8q_on_dense_arrays_is_gained_in_a_few_regions(data):
    calls = called(data / "sircoulomb2010_breast_244k/log2ratio.tsv.gz")[1]
    arm = "chr8", 48_000_000, 147_000_000
    assert share_called(calls, *arm, "gain") > 0.95
    assert shared_regions(calls).filter(inside(*arm), call="gain").height <= 6


def test_power_grows_with_width_in_the_breast_lines(data):
    summary = linmed.power_analysis(
        *called(data / "neve2006_breast_lines/log2ratio.tsv.gz")
    ).summary
    steps = summary.select(pl.col("sensitivity").diff().over("copy_number", "share"))
    assert steps["sensitivity"].min() > -0.05


def test_single_arrays_keep_their_segments(data, tmp_path):
    table = pl.read_csv(
        data / "hicks2006_breast_roma/log2ratio.tsv.gz", separator="\t", infer_schema=False
    )
    for name in table.columns[-2:]:
        table["probe", "chrom", "start", "end", name].write_csv(tmp_path / "a.tsv", separator="\t")
        assert fit_model(read_cohort(tmp_path / "a.tsv"), 0.2).persistent


def test_glioblastoma_segments_give_the_known_shares(data):
    calls = called(data / "tcga_gbm/segments.seg.gz")[1]
    for chrom, call, share in [("chr7", "gain", 0.78), ("chr10", "loss", 0.8)]:
        assert share_called(calls, chrom, 0, 200_000_000, call) > 0.99
        assert calls.filter(chrom=chrom)["pi"].median() == pytest.approx(share, abs=0.05)
    assert share_called(calls, "chr12", 67_488_237, 67_525_478, "neutral") == 1  # MDM2: 13%


def test_every_colorectal_region_lists_a_fifth_of_the_samples(data):
    cohort, calls = called(data / "nakao2004_colorectal/log2ratio.tsv.gz")
    states = linmed.sample_states(cohort, calls)
    assert linmed.with_carriers(shared_regions(calls), cohort, states)["carriers"].min() >= 8
    assert np.isfinite(calls["gain_score", "loss_score"].to_numpy()).all()


@pytest.mark.parametrize("factor", [0.693, 1.443])
def test_the_base_of_the_logarithm_changes_no_call(data, tmp_path, factor):
    path = data / "nakao2004_colorectal/log2ratio.tsv.gz"
    table = pl.read_csv(path, separator="\t", null_values="NA", infer_schema_length=None)
    scaled = table.with_columns(pl.exclude("probe", "chrom", "start", "end") * factor)
    scaled.write_csv(tmp_path / "scaled.tsv", separator="\t")
    assert (called(path)[1]["call"] == called(tmp_path / "scaled.tsv")[1]["call"]).mean() > 0.99
