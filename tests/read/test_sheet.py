import pytest

from linmed.core.errors import InputError
from linmed.read.sheet import SheetRow, read_sheet


@pytest.fixture
def sheet(tmp_path):
    def read(text, sources=False):
        (tmp_path / "sheet.csv").write_text(text)
        return read_sheet(tmp_path / "sheet.csv", sources)

    return read


def test_every_column_in_the_spellings_people_use(sheet, tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "a.txt").touch()
    rows = sheet(
        "Study 7\n\nSample ID;File;Gender;Ref. sex;Dye-swap;Excluded\n"
        "007;raw\\a.txt;F;Male;TRUE;no\n"
        "b;GSM447252;?;;;\n"
        "c;lost.txt;1;XX;0;bubble\n",
        sources=True,
    )
    assert rows == [
        SheetRow("007", str(tmp_path / "raw" / "a.txt"), None, True, "female", "male"),
        SheetRow("b", "GSM447252", dye_swap=False),
        SheetRow("c", dye_swap=False, sex="1", reference_sex="female", exclude="excluded: bubble"),
    ]


def test_a_word_for_keeping_is_no_reason_to_exclude(sheet):
    words = ["keep", "OK", "none", "PASS", "passed QC", "good", "wavy", "not ok"]
    rows = sheet("sample,exclude\n" + "".join(f"{word},{word}\n" for word in words))
    assert [row.exclude for row in rows] == [None] * 6 + ["excluded: wavy", "excluded: not ok"]


def test_replicates_share_a_sample_or_name_it(sheet):
    expected = [SheetRow("T"), SheetRow("T", array="T2")]
    assert sheet("sample,array\nT,\nT,T2\n") == expected
    assert sheet("sample,replicate_of\nT,\nT2,T\n") == expected


@pytest.mark.parametrize(
    ("text", "sources", "message"),
    [
        ("age,sex\n5,F\n", False, "no column 'sample'"),
        ("sample,sex\na,F\n", True, "no column 'source'"),
        ("sample,source\n", True, "lists no samples"),
        ("sample,source\na,\n", True, "line 2: the source is empty"),
        ("sample,source\na,absent.txt\n", True, "line 2: .*absent.txt does not exist"),
        ("sample,sex\na,F\n,M\n", False, "line 3: the sample has no name"),
        ("sample,dye_swap\na,maybe\n", False, "line 2: dye_swap is 'maybe'"),
        ("sample,sex\na,F\nb,F\na,F\n", False, "lines 2 and 4: 'a' is listed twice"),
        ("sample,exclude\na,no\na,yes\n", False, "lines 2 and 3: 'a' is listed twice"),
        ("sample,offset\na,high\nb,\n", False, "line 2, column 'offset': 'high' is not a log2"),
        ("sample,normal\na,yes\nb,no\nc,maybe\n", False, "line 4, column 'normal'"),
        ("sample,genome\na,mm10\nb,mm10\n", False, "'mm10' is not a build"),
        ("sample,array,normal\na,1,yes\na,2,no\n", False, "both normal and not"),
        ("sample,array,sex\na,1,F\na,2,M\n", False, "both female and male"),
    ],
)
def test_mistakes_are_named(sheet, text, sources, message):
    with pytest.raises(InputError, match=message):
        sheet(text, sources)


def test_cbioportal_and_tcga_spell_missing_in_their_own_ways(sheet):
    text = (
        "#Patient,Sample,Type\n#STRING,STRING,STRING\nPATIENT_ID,SAMPLE_ID,TYPE\n"
        "p,a,[Not Available]\np,b,[Discrepancy]\np,c,'--\np,d,Not Reported\np,e,-\np,f,Primary\n"
    )
    rows = sheet(text)
    assert [(row.sample, row.cells["TYPE"]) for row in rows[3:]] == [
        ("d", None),
        ("e", "-"),
        ("f", "Primary"),
    ]
    assert {row.cells["TYPE"] for row in rows[:3]} == {None}


@pytest.mark.parametrize("heading", ["icgc_sample_id", "ModelID", "Case ID", "Tumour no.", ""])
def test_samples_may_be_named_as_in_a_table_of_segments(sheet, heading):
    assert sheet(f"{heading},sex,offset\nT1,F,#DIV/0!\n") == [SheetRow("T1", sex="female")]


def test_tcgas_header_has_three_rows(sheet):
    text = "bcr_patient_barcode,gender\nbcr_patient_barcode,gender\nCDE_ID:2003301,CDE_ID:2200604\n"
    assert sheet(text + "TCGA-1,MALE\n") == [SheetRow("TCGA-1", sex="male")]


def test_offset_normal_and_genome(sheet):
    rows = sheet("Sample;Offset;NORMAL;Genome\na;-0,2;no;GRCh37\nb;;Yes;hg38\nc;NA;;\n")
    assert [(row.offset, row.normal, row.genome) for row in rows] == [
        (-0.2, False, "hg19"),
        (None, True, "hg38"),
        (None, False, None),
    ]
    assert [row.normal for row in sheet("sample,normal\na,T\nb,N\n")] == [False, True]


def test_a_trait_of_the_same_name_is_no_setting(sheet):
    rows = sheet("sample,offset,normal,genome\na,30,a_N,doubled\nb,365,b_N,diploid\n")
    assert rows == [SheetRow("a"), SheetRow("b")]
    assert rows[0].cells["genome"] == "doubled"


def test_only_a_filled_column_says_anything_about_dyes(sheet):
    assert [row.dye_swap for row in sheet("sample,dye_swap\na,\nb,\n")] == [None, None]
    assert [row.dye_swap for row in sheet("sample,dye_swap\na,\nb,yes\n")] == [False, True]


def test_only_the_columns_in_use_must_be_utf8(tmp_path):
    (path := tmp_path / "sheet.csv").write_bytes("sample,seen by\na,Müller\n".encode("cp1252"))
    assert read_sheet(path, False) == [SheetRow("a")]
    path.write_bytes("sample,sex\nMüller,F\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2, column 'sample'.*not UTF-8"):
        read_sheet(path, False)


def test_the_real_sheets_work_as_they_are(data):
    neve = read_sheet(data / "neve2006_breast_lines" / "samples.tsv", sources=False)
    assert neve[1] == SheetRow("AU565")
    assert [row.cells["her2_positive"] for row in neve].count("1") == 11
    nakao = read_sheet(data / "nakao2004_colorectal" / "samples.tsv", sources=False)
    for path in data.glob("tcga/*/samples.tsv"):
        stages = {row.cells["stage"] for row in read_sheet(path, sources=False)}
        assert not any(stage.startswith("[") for stage in stages - {None})
    assert {row.sex for row in nakao} == {"0", "1", None}


def test_a_sample_may_be_called_na(sheet):
    assert sheet("sample,sex\nNA,NA\nnull,F\n") == [
        SheetRow("NA"),
        SheetRow("null", sex="female"),
    ]


def test_kinds_of_tissue_mark_the_normals(sheet):
    rows = sheet("sample,normal\na,Primary Tumor\nb,Blood Derived Normal\nc,Metastatic\nd,yes\n")
    assert [row.normal for row in rows] == [False, True, False, True]


@pytest.mark.parametrize("cells", [("case", "case", "ctrl"), ("biopsy", "resection", "yes")])
def test_marks_of_normals_that_cannot_be_read_are_refused(sheet, cells):
    with pytest.raises(InputError, match="line 2, column 'normal'"):
        sheet("sample,normal\na,{}\nb,{}\nc,{}\n".format(*cells))


@pytest.mark.parametrize("nothing", ["-", "No", "none", "FALSE"])
def test_arrays_that_replicate_nothing_stay_apart(sheet, nothing):
    rows = sheet(f"sample,replicate_of\na,{nothing}\nb,{nothing}\nc,a\n")
    assert [row.sample for row in rows] == ["a", "b", "a"]
