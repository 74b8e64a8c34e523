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
    ).rows
    assert rows == [
        SheetRow("007", str(tmp_path / "raw" / "a.txt"), None, True, "female", "male"),
        SheetRow("b", "GSM447252", dye_swap=False),
        SheetRow("c", dye_swap=False, sex="1", reference_sex="female", exclude="excluded: bubble"),
    ]


def test_a_word_for_keeping_is_no_reason_to_exclude(sheet):
    rows = sheet("sample,exclude\na,keep\nb,OK\nc,none\nd,wavy\n").rows
    assert [row.exclude for row in rows] == [None, None, None, "excluded: wavy"]


def test_replicates_share_a_sample_or_name_it(sheet):
    expected = [SheetRow("T"), SheetRow("T", array="T2")]
    assert sheet("sample,array\nT,\nT,T2\n").rows == expected
    assert sheet("sample,replicate_of\nT,\nT2,T\n").rows == expected


@pytest.mark.parametrize(
    ("text", "sources", "message"),
    [
        ("patient,sex\na,F\n", False, "no column 'sample'"),
        ("sample,sex\na,F\n", True, "no column 'source'"),
        ("sample,source\n", True, "lists no samples"),
        ("sample,source\na,\n", True, "line 2: the source is empty"),
        ("sample,source\na,absent.txt\n", True, "line 2: .*absent.txt does not exist"),
        ("sample,sex\na,F\n,M\n", False, "line 3: the sample has no name"),
        ("sample,dye_swap\na,maybe\n", False, "line 2: dye_swap is 'maybe'"),
        ("sample,sex\na,F\nb,F\na,F\n", False, "lines 2 and 4: 'a' is listed twice"),
        ("sample,exclude\na,no\na,yes\n", False, "lines 2 and 3: 'a' is listed twice"),
        ("sample,array,sex\na,1,F\na,2,M\n", False, "both female and male"),
    ],
)
def test_mistakes_are_named(sheet, text, sources, message):
    with pytest.raises(InputError, match=message):
        sheet(text, sources)


def test_a_phenotype_has_two_values_among_the_samples_in_use(sheet):
    read = sheet("sample,ER,stage,exclude\na,+,1,\nb,-,2,\nc,NA,3.0,\nd,weak,1,x\n")
    assert read.phenotype("er") == {"a": "+", "b": "-"}
    with pytest.raises(InputError, match=r"two values, but there are 3 \('1', '2' and '3'\)"):
        read.phenotype("stage")
    with pytest.raises(InputError, match="no column 'grade'"):
        read.phenotype("grade")


def test_a_phenotypes_case_is_no_matter_but_replicates_must_agree(sheet):
    read = sheet("sample,array,p,q\na,1,yes,0\na,2,Yes,1\nb,3,no,1\n")
    assert read.phenotype("p") == {"a": "Yes", "b": "no"}
    with pytest.raises(InputError, match="replicates of 'a'"):
        read.phenotype("q")


def test_the_real_sheets_work_as_they_are(data):
    neve = read_sheet(data / "neve2006_breast_lines" / "samples.tsv", sources=False)
    assert neve.rows[1] == SheetRow("AU565")
    assert list(neve.phenotype("her2_positive").values()).count("1") == 11
    nakao = read_sheet(data / "nakao2004_colorectal" / "samples.tsv", sources=False)
    assert {row.sex for row in nakao.rows} == {"0", "1", None}


def test_a_sample_may_be_called_na(sheet):
    assert sheet("sample,sex\nNA,NA\nnull,F\n").rows == [
        SheetRow("NA"),
        SheetRow("null", sex="female"),
    ]
