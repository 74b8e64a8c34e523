"""The known answers for real files."""

# ruff: noqa: E501  (one answer to a line)

import numpy as np
import polars as pl
import pytest

from linmed.core.errors import InputError
from linmed.read.annotation.labels import read_labels
from reading import read, rows, save, table

MAPS = {
    "generic_tables/acgh_log2_ratios.txt": "generic_tables/acgh_clones_info.txt",
    "genepix/10Mbslide28.gpr": "genepix/10Mbslide_cloneinfo.txt",
}
STEM = None  # the sample is named after its file


@pytest.mark.parametrize(
    ("file", "samples", "measured", "probe", "sample", "place", "log2"),
    [
        ("agilent_fe/fe9.5_44k_hg18.txt", 1, 4229, "A_14_P103951", STEM, ("chr22", 28966424, 28966483), 0.08074),
        ("agilent_fe/fe9.5_44k_hg18.txt", 1, 4229, "A_14_P115063", STEM, (), (0.04047 + 0.02121) / 2),
        ("agilent_fe/fe10.7_180k_hg19_r_quoted.txt", 1, 1670, "A_16_P00119510", STEM, ("chr1", 90739421, 90739480), -0.46),
        ("cnvkit/amplicon.cnr", 1, 1433 - 4, "LY9", STEM, ("chr1", 160786624, 160786747), -1.87949),
        ("cnvkit/p2-20_1.cnr", 1, 2000, "Background", STEM, ("chr1", 464424, 664483), -1.1692),
        ("igv_cn/linear_copies_hg16.cn", 4, 2279, "SNP_A-1718890", "MCF7_Hind", (), 1.15316),
        # Of 998 values, 7 are on XY and 10 on chromosome 0.
        ("igv_cn/log_ratio_unsorted.cn", 1, 998 - 17, "rs2661837", STEM, (), 0.0674),
        ("generic_tables/adacgh2_inputEx.txt", 6, 485, "Hs.212680", "L.2", (), 0.038),
        ("generic_tables/adacgh_web_small_example.txt", 5, 2000, "Hs.369624", "Subject1", ("chr12", 119369095, 119369602), 0.714),
        ("generic_tables/gm03563_kb_chr23.txt", 1, 2271, "RP11-82d16", STEM, ("chr1", 468000), 0.045282),
        ("generic_tables/acgh_log2_ratios.txt", 2, 2102, "RP11-82D16", "sprocCR40.txt", ("chr1", 2009000), -0.077698),
        ("generic_tables/acgh_log2_ratios.txt", 2, 2102, "RP11-82D16", "sprocCR43.txt", ("chr1", 2009000), 0.007389),
        ("generic_tables/affy_cytoscan_cnchp.txt", 1, 793, "S-3WRNV", STEM, ("chr1", 882803), 0.050394),
        ("genepix/10Mbslide28.gpr", 1, 439, "RP11-20J10", STEM, ("chr8", 35229787), 0.565),
        ("ucsf_spot_sproc/sprocCR40.txt", 1, 2140, "RP11-82D16", STEM, ("chr1", 1008000), -0.077698),
        ("ucsf_spot_sproc/sprocCR43.txt", 1, 2188, "RP11-82D16", STEM, ("chr1", 1008000), 0.007389),
    ],
)  # fmt: skip
def test_probes(formats, file, samples, measured, probe, sample, place, log2):
    probe_map = (file in MAPS and formats / MAPS[file]) or None
    dye = "cy3" if "genepix" in file else "cy5"
    (profiles,) = read(formats / file, probe_map=probe_map, test_channel=dye)
    sample = sample or (formats / file).stem
    row = table(profiles).filter(probe=probe).select("chrom", "start", "end", sample).row(0)
    assert len(profiles.samples) == samples
    assert table(profiles)[sample].count() == measured
    assert row[: len(place)] == place
    assert row[-1] == pytest.approx(log2, abs=1e-5)


@pytest.mark.parametrize(
    ("file", "build", "probes", "unplaced"),
    [
        ("agilent_fe/fe9.5_44k_hg18.txt", "hg18", 4229, 10),
        ("agilent_fe/fe10.7_180k_hg19_r_quoted.txt", "hg19", 1676, 0),
        ("generic_tables/affy_cytoscan_cnchp.txt", "hg19", 793, 0),
        ("generic_tables/adacgh2_inputEx.txt", None, 500, 0),
        ("cnvkit/amplicon.cnr", None, 1433, 0),
        ("igv_cn/log_ratio_unsorted.cn", None, 1000 - 18, 18),
    ],
)
def test_builds_and_rows(formats, file, build, probes, unplaced):
    (profiles,) = read(formats / file, test_channel="cy5")
    assert (profiles.build, profiles.loci.height) == (build, probes)
    assert any(note.endswith(f"left out: {unplaced}.") for note in profiles.notes) == (unplaced > 0)


def test_bins_that_share_a_label_stay_apart(formats):
    assert read(formats / "cnvkit/p2-20_1.cnr")[0].loci.filter(probe="Background").height == 1351


def test_known_changes_lie_where_the_kb_table_says(formats):
    path = formats / "generic_tables/gm03563_kb_chr23.txt"
    frame = table(read(path)[0]).with_columns(pl.read_csv(path, separator="\t")["Statut"])
    for state, chrom, probes, mean in [
        ("Trisomy", "chr3", 50, 0.441),
        ("Monosomy", "chr9", 2, -0.916),
    ]:
        log2 = frame.filter(Statut=state, chrom=chrom)[path.stem]
        assert (len(log2), round(log2.mean(), 3)) == (probes, mean)


@pytest.mark.parametrize(
    ("file", "scale", "samples", "segments", "sample", "first"),
    [
        ("seg/gistic_no_header.txt", None, 30, 2366, "secondary_GBM_6", (328296, 79786669, -0.5836395)),
        ("seg/dnacopy_acgh_log10.seg", "log10", 8, 1796, "TR_28_T", (88986, 9886572, 0.00532)),
        ("seg/tcga_hg19.seg.txt", None, 1, 818, "TCGA-AB-3009", (61735, 86341, -0.683)),
        ("seg/igv_comment_lines.seg", "copies", 5, 224, "0123-A", None),
        ("seg/absolute_segtab.txt", None, 1, 201, "metastatic_tumor", (3218610, 31883475, np.log2(0.47355))),
        # 8 of the 88 segments have no probes, and end before they start.
        ("cnvkit/amplicon.cns", None, 1, 88 - 8, "amplicon", (160786624, 160786747, -1.87949)),
        ("cnvkit/tr95t.segmetrics.cns", None, 1, 124, "tr95t.segmetrics", (10501, 2421341, 0.134253)),
    ],
)  # fmt: skip
def test_segments(formats, file, scale, samples, segments, sample, first):
    unlisted = "missing" if scale == "copies" else None  # it lists only changes
    parts = {
        part.samples[0]: table(part)
        for part in read(formats / file, scale=scale, unlisted=unlisted)
    }
    assert (len(parts), sum(map(len, parts.values()))) == (samples, segments)
    if first:
        assert parts[sample].select("start", "end", sample).row(0) == pytest.approx(first, abs=1e-5)
    else:
        assert set(parts[sample][sample].round(2).cast(pl.String)) <= {
            "-8.0",
            "-1.0",
            "0.58",
            "1.0",
        }


def test_the_cut_seg_file_reads_once_its_last_line_is_gone(formats, tmp_path):
    lines = (formats / "seg/broad_chr23_24_cut_last_line.seg").read_text().splitlines(True)
    chroms = [row[1] for row in rows(save(tmp_path, "".join(lines[:-1])))]
    assert (len(chroms), chroms.count("chrX"), chroms.count("chrY")) == (773, 15, 18)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("agilent_fe/fe9.5_244k_full_layout_controls_only.txt", "no usable probes"),
        ("agilent_fe/fe9.5_44k_hg18.txt", "--test-channel cy5 or --test-channel cy3"),
        ("seg/broad_chr23_24_cut_last_line.seg", "line 775.*cut short"),
        ("seg/dnacopy_acgh_log10.seg", "--scale log10"),
        ("seg/igv_comment_lines.seg", "--scale copies"),
        ("generic_tables/acgh_log2_ratios.txt", "--probe-map"),
        ("generic_tables/acgh_clones_info.txt", "no column of ratios"),
        ("genepix/10Mbslide28.gpr", "--probe-map"),
        ("genepix/manor_not_atf.gpr", "intensities"),
        ("ucsf_spot_sproc/manor_spot_level.txt", "a chromosome and a position"),
        ("nimblegen/expression_532_pair.txt", "holds no ratios"),
        ("genes/refFlat_hg19.txt", "no format that linmed knows"),
    ],
)
def test_refusals(formats, file, message):
    with pytest.raises(InputError, match=message):
        read(formats / file)


def test_real_cohorts_equal_a_plain_parse(data):
    for path in sorted(data.glob("*/log2ratio.tsv.gz")):
        (profiles,) = read(path)
        plain = pl.read_csv(path, separator="\t", null_values="NA", infer_schema_length=None)
        assert profiles.loci.rows() == plain[:, :4].rows()
        assert profiles.samples == plain.columns[4:] and profiles.notes == ()
        assert np.allclose(profiles.log2.collect(), plain[:, 4:], atol=1e-6, equal_nan=True)


def test_the_glioblastoma_cohort(data):
    parts = read(data / "tcga_gbm/segments.seg.gz")
    assert (len(parts), sum(part.loci.height for part in parts)) == (277, 54825)
    assert read_labels(data / "tcga_gbm/published_regions.bed").row(1) == (
        "chr7",
        1,
        158821424,
        "gain",
    )


def test_absolute_gives_linear_ratios_and_not_its_last_column(formats):
    log2 = read(formats / "seg/absolute_segtab.txt")[0].log2.collect().to_series()
    assert 2 ** log2.median() == pytest.approx(0.516, abs=1e-3)
