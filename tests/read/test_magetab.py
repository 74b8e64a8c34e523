import pytest

import geo_files
from linmed.core.errors import InputError
from linmed.read.arrays import ArrayFile, array_files, read_arrays
from linmed.read.formats.magetab import read_test_dyes
from linmed.read.options import ReadOptions

SDRF = """Source Name\tProtocol REF\tLabel\tProtocol REF\tHybridization Name\tArray Data File
tumour 1\tP1\tCy5\tP2\tH1\ta.txt
pooled reference\tP1\tCy3\tP2\tH1\ta.txt
tumour 1\tP1\tCy3\tP2\tH2\tb.txt
pooled reference\tP1\tCy5\tP2\tH2\tb.txt
DNA 1\tP1\tCy3\tP2\tH3\tc.txt
DNA 2\tP1\tCy5\tP2\tH3\tc.txt
"""
ADF = """Array Design Name\tSome CGH array
Provider\tSome maker

[main]
Reporter Name\tReporter Database Entry[chromosome_coordinate:hg19]
p1\tchr2:5000001-5000060
"""


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def test_the_tcga_matrix(formats):
    (part,) = read_arrays(formats / "magetab/tcga_level2_matrix.txt")
    log2 = part.log2.collect()
    assert log2.shape == (7, 87)
    assert part.loci.row(1) == ("A_16_P15000916", "chr1", 554_287, 554_287)
    assert log2["TCGA-09-0364-01A-02D-0357-04"][1] == pytest.approx(0.5166)


def test_the_caarray_matrix_has_one_missing_row(formats):
    (part,) = read_arrays(formats / "magetab/caarray_copy_number_matrix.txt")
    assert part.samples == ["my_hybridization_1", "my_hybridization_2", "ahybridization"]
    assert [column.is_nan().to_list() for column in part.log2.collect()] == [[0, 0, 0, 1]] * 3


def test_the_tcga_adf_gives_positions_and_the_build(formats, tmp_path):
    path = write(tmp_path, "m.txt", "Scan REF\tA\nReporter REF\tlog2\nA_16_P20527812\t0.5\n")
    (part,) = read_arrays(path, ReadOptions(probe_map=formats / "magetab/tcga_244a.adf"))
    assert part.loci.rows() == [("A_16_P20527812", "chr16", 76_331_867, 76_331_926)]
    assert part.build == "hg18"


def test_the_tcga_sdrf_has_four_tumours_in_cy5_though_one_lacks_its_reference(formats):
    dyes = read_test_dyes(formats / "magetab/agilent_acgh.sdrf")
    assert list(dyes.values()) == ["cy5"] * 4
    assert "MSK_00001_251469322729_S01_CGH-v4_91.txt" in dyes


@pytest.mark.parametrize("name", ["agilent_acgh.idf", "agilent_acgh.sdrf", "tcga_244a.adf"])
def test_descriptions_of_a_study_are_not_arrays(formats, name):
    with pytest.raises(InputError, match="holds no values"):
        read_arrays(formats / "magetab" / name)


def test_the_ratio_is_picked_among_quantities_and_placed_by_an_adf(tmp_path):
    text = (
        "Hybridization REF\tA\tA\tA\tB\tB\tB\n"
        "Reporter REF" + "\tgSignal\tLogRatioError\tLogRatio" * 2 + "\n"
        "p1\t900\t0.05\t0.30103\t800\t0.06\t-0.30103\n"
    )
    path, design = write(tmp_path, "m.txt", text), write(tmp_path, "A-1.adf.txt", ADF)
    with pytest.raises(InputError, match="--scale log10"):
        read_arrays(path, ReadOptions(probe_map=design))
    (part,) = read_arrays(path, ReadOptions(scale="log10", probe_map=design))
    assert part.log2.collect().row(0, named=True) == pytest.approx({"A": 1, "B": -1})
    assert (part.loci.rows(), part.build) == ([("p1", "chr2", 5_000_001, 5_000_060)], "hg19")


def test_two_ratios_of_one_sample_are_not_chosen_between(tmp_path):
    text = "Hybridization REF\t\t\tA\tA\nID\tChr\tPos\tlog2\tlog2\np\t1\t5000000\t0.1\t0.2\n"
    with pytest.raises(InputError, match="'A' has the quantities"):
        read_arrays(write(tmp_path, "m.txt", text))


def test_a_study_gives_its_arrays_their_design_and_dyes(tmp_path):
    scans = [write(tmp_path, name, "") for name in ("a.txt", "b.txt.gz", "c.txt")]
    design = write(tmp_path, "A-1.adf.txt", ADF)
    sdrf = write(tmp_path, "E-1.sdrf.txt", SDRF)
    idf = write(tmp_path, "E-1.idf.txt", "Investigation Title\tTumours\n")
    assert array_files([*scans, design, sdrf, idf]) == [
        ArrayFile(path, design, dye, swaps=True)
        for path, dye in zip(scans, ["cy5", "cy3", None], strict=True)
    ]


def test_a_geo_platform_beside_a_matrix_is_its_probe_map(tmp_path):
    matrix = write(tmp_path, "GSE1_series_matrix.txt", geo_files.matrix(["GSM1"]))
    platform = write(tmp_path, "GPL1-123.txt", geo_files.platform())
    assert array_files([platform, matrix]) == [ArrayFile(matrix, platform)]
