import gzip
import re

import numpy as np
import polars as pl
import pytest

import geo_files as geo
from linmed.core.errors import InputError
from linmed.read.arrays import read_arrays
from linmed.read.formats import geo_series as geo_reader
from linmed.read.formats.free_text import reference_place, stated_scale
from linmed.read.formats.geo_platforms import read_platform
from linmed.read.formats.geo_samples import read_sign
from linmed.read.formats.soft import matrix_records, soft_records
from linmed.read.options import ReadOptions
from linmed.read.tables.source import Source

SWAPPED = {"label_ch1": "Cy3", "label_ch2": "Cy5"}
CALLS = "Changes needed a minimum log2 ratio of 0.25"
UNNAMED = {"source_name_ch1": "DNA 17", "source_name_ch2": "DNA 18"}


@pytest.fixture
def read(tmp_path):
    def read(text, probe_map=None, **options):
        (tmp_path / "record.txt").write_text(text)
        if probe_map:
            (tmp_path / "map.txt").write_text(probe_map)
            options["probe_map"] = tmp_path / "map.txt"
        return read_arrays(tmp_path / "record.txt", ReadOptions(**options), tmp_path)

    return read


def samples(parts):
    return {column.name: column for part in parts for column in part.log2.collect()}


def assert_true_ratios(parts, *accessions):
    found = samples(parts)
    assert sorted(found) == list(accessions)
    for accession, log2 in found.items():
        np.testing.assert_allclose(log2, geo.true_log2(accession), atol=1e-5)


def numbered_map(count):
    rows = (f"{n}\t1\t{n * 10**6}\t{n * 10**6}\n" for n in range(1, count + 1))
    return "probe\tchrom\tstart\tend\n" + "".join(rows)


def test_gse2221_has_four_genomic_samples_and_no_positions(formats, read):
    text = (formats / "geo/GSE2221_family.soft").read_text()
    with pytest.raises(InputError, match=r"GPL1831 gives no chromosome positions.*--probe-map"):
        read(text)
    parts = read(text, numbered_map(100))
    found = samples(parts)
    counts = {name: column.is_not_nan().sum() for name, column in found.items()}
    assert counts == {"GSM40621": 93, "GSM40624": 94, "GSM40629": 95, "GSM40630": 96}
    assert found["GSM40624"][0] == pytest.approx(-0.623)
    notes = " ".join(parts[0].notes)
    assert "(expression data): 'GSM40619' and 'GSM40620'" in notes
    assert "fewer rows than their records state" in notes


def test_a_map_by_clone_name_places_rows_through_the_platform(formats, read):
    text = (formats / "geo/GSE2221_family.soft").read_text()
    parts = read(text, "clone\tchrom\tstart\nIMAGE:342721\t21\t45130000\n")
    assert parts[0].loci.rows() == [("IMAGE:342721", "chr21", 45_130_000, 45_130_000)]
    assert samples(parts)["GSM40624"].item() == pytest.approx(-0.623)


def test_gse4047_is_fish_whose_dyes_swap(formats):
    path = formats / "geo/GSE4047_family.soft"
    with pytest.raises(InputError, match="4 × expression data; 4 × Danio rerio"):
        read_arrays(path)
    genomic = [record for record in soft_records(Source(path)) if record.text("type") == "genomic"]
    assert {record.accession: read_sign(record, "ch2")[1] for record in genomic} == {
        "GSM104737": False,
        "GSM104739": True,
        "GSM104741": True,
        "GSM104742": False,
    }


def test_gsm804_has_the_layout_of_2002_and_no_labels(formats, read):
    text = (formats / "geo/GSM804_2002_layout.txt").read_text()
    with pytest.raises(InputError, match=r"GPL28.*--probe-map"):
        read(text)
    with pytest.raises(InputError, match="--test-channel cy3 if they are test over reference"):
        read(text, numbered_map(20))
    log2 = samples(read(text, numbered_map(20), test_channel="cy3"))["GSM804"]
    assert (len(log2), log2.is_not_nan().sum()) == (20, 17)
    assert np.isnan(log2[0])
    assert log2[2] == pytest.approx(0.008824)


def test_the_agilent_platform_places_23_of_30_rows_on_hg17(formats):
    path = formats / "geo/GPL_agilent_44k_cgh_table.txt"
    (record,) = soft_records(Source(path))
    platform = read_platform(record, path, None)
    assert (platform.loci.height, platform.loci["chrom"].count()) == (30, 23)
    assert platform.loci.row(2) == ("A_14_P122148", "chr3", 175_483_690, 175_483_749, "3")
    assert platform.build == "hg17"
    with pytest.raises(InputError, match="--probe-map"):
        read_arrays(path)


@pytest.mark.parametrize(
    ("name", "rows", "words"),
    [("GSE41169", 37, "5 × methylation"), ("GSE99709", 0, "12 × sequencing")],
)
def test_matrices_of_other_assays_are_refused(formats, name, rows, words):
    path = formats / f"geo/{name}_series_matrix.txt"
    *_, table = matrix_records(Source(path))
    assert table.read(["ID_REF"]).height == rows
    with pytest.raises(InputError, match=words):
        read_arrays(path)


def log10(log2):
    return log2 * np.log10(2)


@pytest.mark.parametrize(
    ("described", "convert", "changes"),
    [
        (geo.CY5_OVER_CY3, log10, {}),
        (geo.CY5_OVER_CY3, lambda x: -log10(x), SWAPPED),
        ("log2(Cy3/Cy5)", np.negative, {}),
        ("base-2 log of R/G", np.positive, {}),
        ("Ratio of red to green", np.exp2, {}),
        ("Normalized ratio (ch2/ch1)", lambda x: np.exp2(-x), {}),
        ("natural log of tumor/normal", lambda x: x * np.log(2), UNNAMED),
        ("log2 ratio (Cy5/Cy3) representing reference/test", np.negative, SWAPPED),
        ("Log2 ratio (test/reference)", np.positive, SWAPPED),
        ("normalized log2 ratio", np.positive, {}),
        ("LogRatio", log10, {"data_processing": "Log10 of rProcessedSignal/gProcessedSignal"}),
        ("normalized ratio Cy5/Cy3", np.positive, {"data_processing": "log2-transformed"}),
        ("-log2(Cy5/Cy3)", np.positive, SWAPPED),
        ("-log2 (Cy5/Cy3) representing test/reference", np.positive, SWAPPED),
        ("-[INV_VALUE]\n#INV_VALUE = log2 ratio (Cy5/Cy3)", np.positive, SWAPPED),
        ("-[INV_VALUE]\n#INV_VALUE = log2 ratio (reference/test)", np.positive, UNNAMED),
        ("log2 (Cy5/Cy3)", np.positive, {"data_processing": "Log ratios of reference/test"}),
        (
            geo.CY5_OVER_CY3,
            log10,
            {"source_name_ch1": "tumor 2 vs reference", "source_name_ch2": "pool"},
        ),
        ("LogRatio (Cy5/Cy3)", log10, {"data_processing": f"Base 10 logarithms. {CALLS}"}),
        ("Log R Ratio", np.positive, {"channel_count": "1", "source_name_ch2": None}),
    ],
)
def test_the_record_settles_scale_and_sign(read, described, convert, changes):
    parts = read(geo.family(geo.sample("GSM1", described, convert, **changes)))
    assert_true_ratios(parts, "GSM1")
    assert parts[0].loci.row(0) == ("A_14_P0", "chr1", 1_000_000, 1_000_059)
    assert parts[0].build == "hg18"


@pytest.mark.parametrize(
    ("described", "convert", "changes", "option", "answer"),
    [
        ("normalized log ratio (Cy5/Cy3)", log10, {}, "scale", "log10"),
        ("", np.positive, {"data_processing": "log10, shown as log2"}, "scale", "log2"),
        ("log2 ratio (Cy5/Cy3)", np.exp2, {}, "scale", "ratio"),
        ("ratio (Cy5/Cy3)", np.positive, {}, "scale", "log2"),
        (geo.CY5_OVER_CY3, lambda x: -log10(x), UNNAMED, "test_channel", "cy3"),
        (geo.CY5_OVER_CY3, log10, UNNAMED, "test_channel", "ch1"),
        ("log2 ratio. Tumor versus normal DNA", np.negative, UNNAMED, "test_channel", "cy3"),
        ("LogRatio (Cy5/Cy3)", log10, {"data_processing": CALLS}, "scale", "log10"),
        (
            geo.CY5_OVER_CY3,
            log10,
            UNNAMED | {"source_name_ch1": "T2 vs reference"},
            "test_channel",
            "cy5",
        ),
        ("inverted log2 ratio (Cy5/Cy3)", np.positive, SWAPPED, "test_channel", "cy5"),
        ("log2 ratio", np.negative, SWAPPED, "test_channel", "cy3"),
        ("log2 (Cy5/Cy3) representing test/reference", np.positive, SWAPPED, "test_channel", "cy5"),
    ],
)
def test_what_the_record_leaves_open_is_asked_for(
    read, described, convert, changes, option, answer
):
    text = geo.family(geo.sample("GSM1", described, convert, **changes))
    with pytest.raises(InputError, match=f"sample GSM1: .*--{option.replace('_', '-')}"):
        read(text)
    assert_true_ratios(read(text, **{option: answer}), "GSM1")


def test_a_given_scale_overrules_a_wrong_description_and_says_so(read):
    parts = read(geo.family(geo.sample("GSM1", convert=np.positive)), scale="log2")
    assert_true_ratios(parts, "GSM1")
    assert "their records state another" in " ".join(parts[0].notes)


def test_dye_swaps_are_undone_sample_by_sample_whatever_the_setting(read):
    swapped = geo.sample("GSM2", convert=lambda x: -log10(x), **SWAPPED)
    parts = read(geo.family(geo.sample("GSM1"), swapped, geo.sample("GSM3")), test_channel="cy5")
    assert_true_ratios(parts, "GSM1", "GSM2", "GSM3")
    assert "'GSM2' are reference over test" in " ".join(parts[0].notes)


@pytest.mark.parametrize(
    "misleading",
    [
        {"source_name_ch1": "control of the tumour series", "source_name_ch2": "cancer-free pool"},
        {"source_name_ch1": "reference", "source_name_ch2": "DNA 2"},
        UNNAMED | {"data_processing": "Log2 ratios of reference/test"},
    ],
)
def test_the_users_channel_overrules_free_text(read, misleading):
    text = geo.family(geo.sample("GSM1", "log2 ratio", np.positive, **misleading))
    assert_true_ratios(read(text, test_channel="cy5"), "GSM1")


def test_the_users_channel_does_not_overrule_the_definition_of_the_values(read):
    text = geo.family(geo.sample("GSM1", "log2 ratio (test/reference)", np.positive, **SWAPPED))
    assert_true_ratios(read(text, test_channel="cy3"), "GSM1")


def test_a_kit_that_also_serves_other_assays_does_not_make_one(read):
    sample = geo.sample("GSM1", hyb_protocol="Agilent Oligo aCGH/ChIP-on-Chip Hybridization Kit")
    assert_true_ratios(read(geo.platform() + sample), "GSM1")


@pytest.mark.parametrize("described", ["Genotype call: AA, AB, BB or NC", "Result"])
def test_genotypes_are_left_out(read, described):
    calls = re.sub(r"(?m)^(\d+\t).*", r"\1AB", geo.sample("GSM2", described))
    parts = read(geo.family(geo.sample("GSM1"), calls))
    assert_true_ratios(parts, "GSM1")
    assert "(genotypes): 'GSM2'" in parts[0].notes[0]


def test_a_mixed_series_keeps_only_its_copy_numbers_and_says_so(read):
    types = geo.series("GSE1", "!Series_type = Methylation profiling by genome tiling array")
    others = [
        geo.sample("GSM2", hyb_protocol="MeDIP against input"),
        geo.sample("GSM3", organism_ch1="Mus musculus"),
        geo.sample("GSM4", convert=None),
    ]
    parts = read(types + geo.platform() + geo.sample("GSM1") + "".join(others))
    assert_true_ratios(parts, "GSM1")
    assert re.findall(r"GSM\d", " ".join(parts[0].notes)) == ["GSM2", "GSM3", "GSM4"]


def test_samples_may_list_other_rows_in_another_order(read):
    head, rows = geo.sample("GSM2").split("ID_REF\tVALUE\n")
    _, *kept, end = rows.splitlines(keepends=True)
    shuffled = "".join([head, "ID_REF\tVALUE\n", *reversed(kept), end])
    log2 = samples(read(geo.family(geo.sample("GSM1"), shuffled)))["GSM2"]
    np.testing.assert_allclose(log2, [np.nan, *geo.true_log2("GSM2")[1:]], atol=1e-5)


def test_spots_of_one_probe_give_their_median(read):
    spot = "A_14_P0\tFALSE\tchr1:001000000-001000059"
    text = re.sub(r"A_14_P[12]\t.*", spot, geo.family(geo.sample("GSM1")))
    true = geo.true_log2("GSM1")
    np.testing.assert_allclose(
        samples(read(text))["GSM1"], [np.median(true[:3]), *true[3:]], atol=1e-5
    )


@pytest.mark.parametrize(
    ("header", "cells", "build"),
    [
        ("RANGE_GB\tRANGE_START\tRANGE_END", "NC_000001.10\t5000001\t5000060", "hg19"),
        ("GB_RANGE", "NC_000001.8[005000001..005000060]", "hg17"),
        ("CHROMOSOME\tSTART\tSTOP", "1\t5000001\t5000060", None),
    ],
)
def test_platforms_spell_positions_in_many_ways(read, header, cells, build):
    table = f"!platform_table_begin\nID\t{header}\n1\t{cells}\n!platform_table_end\n"
    (part,) = read(f"^PLATFORM = GPL1\n{table}" + geo.sample("GSM1"))
    assert (part.loci.rows(), part.build) == ([("1", "chr1", 5_000_001, 5_000_060)], build)


def test_a_matrix_needs_its_own_platform(read):
    text = geo.matrix(["GSM1", "GSM2"])
    with pytest.raises(InputError, match=r"platform GPL1.*--probe-map"):
        read(text)
    with pytest.raises(InputError, match="table of GPL2, but the samples are on GPL1"):
        read(text, geo.platform("GPL2"))
    assert_true_ratios(read(text, geo.platform()), "GSM1", "GSM2")


def test_a_matrix_with_a_long_header_is_read_in_batches(read, monkeypatch):
    monkeypatch.setattr(geo_reader, "_BATCH_VALUES", 3 * geo.PROBES)
    names = [f"GSM{n}" for n in range(1, 9)]
    protocols = {f"protocol_{n}": "Washed. " * 400 for n in range(30)}
    assert_true_ratios(read(geo.matrix(names, **protocols), geo.platform()), *names)


def test_a_matrix_without_rows_points_to_the_supplements(read):
    with pytest.raises(InputError, match="supplementary"):
        read(geo.matrix(["GSM1"], rows=0), geo.platform())


@pytest.mark.parametrize("text", [geo.family(geo.sample("GSM1")), geo.matrix(["GSM1", "GSM2"])])
def test_a_cut_file_is_refused(read, tmp_path, text):
    with pytest.raises(InputError, match="cut short"):
        read(text[: text.rindex("\n", 0, -100) + 1], geo.platform())
    (tmp_path / "cut.gz").write_bytes(gzip.compress(text.encode())[:-100])
    with pytest.raises(InputError, match="cut short"):
        read_arrays(tmp_path / "cut.gz")


@pytest.mark.parametrize("missing", ["", "null", "NULL", "NA"])
def test_missing_values(read, missing):
    text = re.sub(r"(ID_REF\tVALUE\n1\t).*", rf"\g<1>{missing}", geo.family(geo.sample("GSM1")))
    assert samples(read(text))["GSM1"].is_nan().equals(pl.Series([True] + [False] * 119))


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("log10Ratio", "log10"),
        ("Scale: log_base_2", "log2"),
        ("log ratio (base 10)", "log10"),
        ("log(2) ratio", "log2"),
        ("LogRatio", None),
        ("log ratio 2 replicates", None),
        ("catalog 2007 ratio", "ratio"),
        ("Agilent catalog 2 signal", None),
        ("concentration", None),
    ],
)
def test_stated_scale(text, scale):
    assert stated_scale(text) == scale


@pytest.mark.parametrize(
    ("names", "place"),
    [
        (["Promega female", "MCF7"], 0),
        (["male breast cancer", "MCF7"], None),
        (["male breast cancer", "pooled lymphocytes"], 1),
        (["normal blood of patient 1", "tumour of patient 1"], 0),
        (["normal mucosa", "female genomic DNA"], None),
        (["refractory myeloma", "DNA 2"], None),
    ],
)
def test_reference_place(names, place):
    assert reference_place(names) == place


def test_a_probe_map_replaces_the_positions_of_the_platform_that_it_fits(read):
    family = geo.family(geo.sample("GSM1"))
    (own,) = read(family)
    moved = own.loci.with_columns(pl.col("start", "end") + 500)
    (part,) = read(family, moved.write_csv())
    assert (part.loci.rows(), part.build, part.notes) == (moved.rows(), None, own.notes)

    (part,) = read(family, numbered_map(own.loci.height).replace("\t1\t", "\t21\t"))
    assert (part.loci.rows(), part.build) == (own.loci.rows(), own.build)
    assert "does not fit GPL1" in part.notes[0]
