"""Cut and mutated GEO, MAGE-TAB and annotation files give a result or a named error."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geo_files as geo
from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA
from linmed.read.annotation.cytobands import read_cytobands
from linmed.read.annotation.genes import read_gene_list, read_genes
from linmed.read.arrays import read_arrays
from linmed.read.formats.magetab import read_test_dyes
from linmed.read.options import ReadOptions


def short(text):
    """Keep three rows of each table, so that most damage falls on the structure."""
    lines = text.splitlines(keepends=True)
    return "".join(line for line in lines if not line[0].isdigit() or line[:2] in "1\t2\t3\t")


def check_arrays(path, probe_map=None):
    for part in read_arrays(path, ReadOptions(probe_map=probe_map or path.with_name("platform"))):
        assert part.loci.schema == PROBE_SCHEMA
        assert part.log2.collect().shape == (part.loci.drop_nulls().height, len(part.samples))


def check_platform(path):
    check_arrays(path.with_name("matrix"), path)


def check_intervals(read):
    def check(path):
        table = read(path)
        assert (table["start"] <= table["end"]).all()
        assert table["chrom"].is_sorted()

    return check


def check_gene_list(path):
    assert all(read_gene_list(path))


def check_sdrf(path):
    assert set(read_test_dyes(path).values()) <= {"cy3", "cy5"}


FILES = {
    "family": (short(geo.family(geo.sample("GSM1"), geo.sample("GSM2"))), check_arrays),
    "matrix": (short(geo.matrix(["GSM1", "GSM2"])), check_arrays),
    "platform": (short(geo.platform()), check_platform),
    "magetab": (
        "Hybridization REF\t\t\tA\tB\nID\tChr\tPos\tlog2\tlog2\n" + "p\t1\t5000000\t0.1\tNA\n" * 3,
        check_arrays,
    ),
    "sdrf": (
        "Source Name\tLabel\tAssay Name\tArray Data File\nT\tCy5\tH\ta\nreference\tCy3\tH\ta\n",
        check_sdrf,
    ),
    "bed": ("chr1\t10\t20\tA\t0\t+\n" * 3, check_intervals(read_genes)),
    "refflat": ("A\tNM_1\tchr1\t+\t10\t20\t10\t20\t1\t10,\t20,\n" * 3, check_intervals(read_genes)),
    "gtf": ('1\tx\tgene\t10\t20\t.\t+\t.\tgene_name "A";\n' * 3, check_intervals(read_genes)),
    "bands": ("chr1\t0\t20\tp36.33\tgneg\n" * 3, check_intervals(read_cytobands)),
    "list": ("Gene\tRole\nTP53\tTSG\nEGFR\toncogene\n", check_gene_list),
}
INSERTS = [
    *'\t\n\r"^!#=,;-. *0\0',
    "",
    "",
    "NA",
    "1e999",
    "9" * 30,
    "\ufeff",
    "é",
    "^SAMPLE = GSM1\n",
]
EDITS = st.tuples(
    st.integers(0, 10**6), st.sampled_from([0, 1, 5, 40, 10**6]), st.sampled_from(INSERTS)
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    for name, (text, _) in FILES.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("name", FILES)
def test_the_undamaged_files_are_read(folder, name):
    FILES[name][1](folder / name)


@pytest.mark.parametrize("name", FILES)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_damage_never_gives_a_traceback(folder, name, edits):
    text, check = FILES[name]
    for place, removed, inserted in edits:
        place %= len(text) + 1
        text = text[:place] + inserted + text[place + removed :]
    (folder / "damaged").write_text(text)
    with suppress(InputError):
        check(folder / "damaged")
