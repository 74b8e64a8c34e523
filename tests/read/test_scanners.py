import tarfile

import pytest

from linmed.core.errors import InputError
from reading import (
    AGILENT,
    CNVKIT,
    GENEPIX,
    NIMBLEGEN,
    PROBE_MAP,
    SPROC,
    log10_to_log2,
    read,
    rows,
    save,
    tabs,
)


@pytest.mark.parametrize(("channel", "sign"), [("cy5", 1), ("cy3", -1)])
def test_agilent_keeps_weak_signals_and_takes_the_median_of_good_repeats(tmp_path, channel, sign):
    path = save(tmp_path, AGILENT)
    assert rows(path, test_channel=channel) == [
        ("A1", "chr2", 100, 159, sign * log10_to_log2(0.2)),
        ("A2", "chr1", 500, 559, sign * log10_to_log2(-1)),
    ]
    (profiles,) = read(path, test_channel=channel, scale="ratio")
    assert (profiles.samples, profiles.build) == (["array"], "hg19")


@pytest.mark.parametrize("content", [AGILENT, GENEPIX])
def test_a_scan_needs_its_dye_from_the_user_or_the_sheet(tmp_path, content):
    path, probe_map = save(tmp_path, content), save(tmp_path, PROBE_MAP, "map")
    for channel in (None, "ch1"):
        with pytest.raises(InputError, match=r"array\.txt does not say which dye.*dye_swap"):
            read(path, probe_map=probe_map, test_channel=channel)
    as_cy5 = rows(path, probe_map=probe_map, test_channel="cy5")
    assert rows(path, probe_map=probe_map, dyes_in_sheet=True) == as_cy5


def test_agilents_genotyping_probes_are_left_out(tmp_path):
    path = save(tmp_path, AGILENT + tabs("DATA|0|A_20_P00100012|chr1:700-759|-0.9|0|1"))
    assert [row[0] for row in rows(path, test_channel="cy5")] == ["A1", "A2"]


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.targetcoverage.cnn", "depth|log2", "3|1.585"),
        ("a.txt", "depth|log2", "3|1.585"),
        ("reference.txt", "log2|depth|gc|spread", "-0.1|80|0.4|0.1"),
    ],
)
def test_cnvkits_coverage_is_refused(tmp_path, name, header, row):
    text = tabs(f"chromosome|start|end|gene|{header}", f"chr1|0|100|TP73|{row}")
    with pytest.raises(InputError, match=r"coverage, and holds no ratios.*\.cnr"):
        read(save(tmp_path, text, name))


@pytest.mark.parametrize("suffix", ["tar", "tar.gz"])
def test_a_local_archive_of_geo_is_read_without_its_designs_and_images(tmp_path, suffix):
    members = {
        "GPL1_design.txt": "no array",
        "GSM1.tif": "",
        "GSM1.txt": AGILENT,
        "GSM2.txt": AGILENT,
    }
    path = tmp_path / f"GSE1_RAW.{suffix}"
    with tarfile.open(path, "w:gz" if suffix.endswith("gz") else "w") as archive:
        for name, content in members.items():
            archive.add(save(tmp_path, content, name), name)
    assert [part.samples for part in read(path, test_channel="cy5")] == [["GSM1"], ["GSM2"]]
    with pytest.raises(InputError, match=rf"GSE1_RAW\.{suffix}/GSM1\.txt does not say"):
        read(path)


def test_designs_of_one_size_keep_their_own_positions(tmp_path):
    for start in (500, 501):
        assert (
            rows(save(tmp_path, AGILENT.replace(":500", f":{start}")), test_channel="cy5")[1][2]
            == start
        )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (AGILENT.replace("CGH_107", "GE2_107"), "expression data"),
        (AGILENT.replace("LogRatio", "gSignal"), "no column 'LogRatio'"),
        (AGILENT[:70], "ends before its FEATURES"),
        (AGILENT[:-3], "line 12"),
        (GENEPIX, "--probe-map"),
        (tabs("SEQ_ID|PROBE_ID|POSITION|PM", "chr1|p|5|300"), "holds no ratios"),
    ],
)
def test_scanner_files_without_placed_ratios_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path, content))


@pytest.mark.parametrize(
    ("ratio", "channel", "sign"),
    [("635/532", "cy5", 1), ("635/532", "cy3", -1), ("532/635", "cy3", 1), ("532/635", "cy5", -1)],
)
def test_genepix_follows_the_direction_of_its_ratio(tmp_path, ratio, channel, sign):
    path = save(tmp_path, GENEPIX.replace("635/532", ratio))
    assert rows(path, probe_map=save(tmp_path, PROBE_MAP, "map"), test_channel=channel) == [
        ("c1", "chr1", 1500000, 1500000, sign * 0.5),
        ("c2", "chrX", 2500500, 2500500, sign * -0.25),
    ]


def test_sproc_is_in_kb(tmp_path):
    assert rows(save(tmp_path, SPROC)) == [
        ("c1", "chr1", 1500000, 1500000, 0.5),
        ("c2", "chrX", 2500000, 2500000, None),
    ]


def test_nimblegen_takes_the_corrected_ratio(tmp_path):
    path = save(tmp_path, NIMBLEGEN)
    assert rows(path) == [
        ("CHR01FS1", "chr1", 5000, 5000, 0.5),
        ("CHRXFS2", "chrX", 7000, 7000, -0.25),
    ]
    assert read(path)[0].build == "hg18"


@pytest.mark.parametrize("ending", ["", "|"])
def test_a_nimblegen_gff_of_segments_alone_gives_every_tracks_segments(tmp_path, ending):
    places = {"a": [(1, 240, 0.0)], "b": [(1, 9, 0.5), (10, 99, 0.0), (100, 240, -0.5)]}
    expected = [(name, a * 10**6, b * 10**6, c) for name in places for a, b, c in places[name]]
    lines = (f"chr1|NimbleScan|{n}|{a}|{b}|{c}|.|.|n=3{ending}" for n, a, b, c in expected)
    path = save(tmp_path, tabs("##gff-version 3", *lines))
    assert [(each.samples, each.segments) for each in read(path)] == [(["a"], True), (["b"], True)]
    assert [row[2:] for row in rows(path)] == [row[1:] for row in expected]


@pytest.mark.parametrize(("heading", "asked"), [("Tumor_ID", None), ("who", "who")])
def test_joined_cnvkit_tables_keep_their_samples_apart(tmp_path, heading, asked):
    lines = (f"{name}|chr1|0|240000000|-|{log2}|90" for name, log2 in [("a", 0.0), ("b", 0.0625)])
    text = tabs(f"{heading}|chromosome|start|end|gene|log2|probes", *lines)
    found = [each.log2.collect() for each in read(save(tmp_path, text), sample_column=asked)]
    assert [each.to_dicts() for each in found] == [[{"a": 0}], [{"b": 0.0625}]]


def test_nimblegen_gff_gives_its_probes_and_not_its_segments(tmp_path):
    probes = (f"chr1|NimbleScan|a:ratio|{n}00|{n}49|0.{n}|.|.|seq_id=chr1;" for n in (1, 2, 3))
    text = tabs("##gff-version 3", *probes, "chr1|NimbleScan|a:segments|100|349|0.2|.|.|n=3;")
    assert [row[2:] for row in rows(save(tmp_path, text))] == [
        (100, 149, 0.1),
        (200, 249, 0.2),
        (300, 349, 0.3),
    ]


def test_cnvkit_counts_from_0_and_empty_bins_are_missing(tmp_path):
    assert rows(save(tmp_path, CNVKIT)) == [
        ("TP73", "chr1", 1, 100, 0.5),
        ("TP73", "chr1", 101, 200, None),
    ]


@pytest.mark.parametrize("genome", ["mm9:NCBI37:Jul2007", "rn4", "canFam2:May2005"])
def test_agilent_arrays_of_other_species_are_refused(tmp_path, genome):
    with pytest.raises(InputError, match=genome):
        read(save(tmp_path, AGILENT.replace("hg19:GRCh37:Feb2009", genome)))


@pytest.mark.parametrize(
    ("heading", "log2"), [("Log Ratio (Cy3/Cy5)", -0.5), ("Ratio of Medians (635/532)", -1)]
)
def test_genepix_under_other_headings(tmp_path, heading, log2):
    path = save(tmp_path, GENEPIX.replace("Log Ratio (635/532)", heading))
    probe_map = save(tmp_path, PROBE_MAP, "map")
    assert rows(path, probe_map=probe_map, test_channel="cy5")[0][-1] == log2


@pytest.mark.parametrize("position", [100, 5_000_100])
def test_nimblegen_positions_may_count_from_their_region(tmp_path, position):
    text = tabs("SEQ_ID|PROBE_ID|POSITION|RATIO", f"chr1:5000001-6000000|P|{position}|0.5")
    assert rows(save(tmp_path, text)) == [("P", "chr1", 5_000_100, 5_000_100, 0.5)]
