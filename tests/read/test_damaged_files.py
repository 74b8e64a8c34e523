"""Whatever is done to a file, reading it gives sound profiles or a named error."""

import gzip
import io
import os

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA
from linmed.read.annotation.labels import read_labels
from linmed.read.tables.table import read_table
from reading import FILES, MATRIX, PROBE_MAP, read, save, tabs

SCRAPS = [
    *(bytes([byte]) for byte in b'\t\n\r ",;#-.:09e\0\xff'),
    *(b"", b"NA", b"inf", b"1e400", b"99999999999999999999", b"chr1", b"sample", b"^.*$", b"\t*\t"),
]
edits = st.lists(
    st.tuples(st.integers(0, 999), st.integers(0, 12), st.sampled_from(SCRAPS)), max_size=4
)
cuts = st.sampled_from([1000] * 999 + list(range(1000)))


def damaged(content, edits, cut):
    for place, length, scrap in edits:
        at = place * len(content) // 1000
        content = content[:at] + scrap + content[at + length :]
    return content[: cut * len(content) // 1000]


def workbook():
    file = io.BytesIO()
    pl.read_csv(MATRIX.encode(), separator="\t").write_excel(file)
    return file.getvalue()


CONTENTS = {name: text.encode() for name, text in FILES.items()}
CONTENTS |= {"gzip": gzip.compress(MATRIX.encode(), mtime=0), "xlsx": workbook()}


@pytest.mark.parametrize("kind", CONTENTS)
@settings(max_examples=int(os.environ.get("LINMED_FUZZ_EXAMPLES", 60)))
@given(edits=edits, cut=cuts)
def test_arrays(tmp_path_factory, kind, edits, cut):
    folder = tmp_path_factory.getbasetemp()
    path = save(folder, damaged(CONTENTS[kind], edits, cut))
    try:
        parts = read(path, probe_map=save(folder, PROBE_MAP, "map"), test_channel="cy5")
    except InputError as error:
        assert path.name in str(error)
        return
    assert parts
    for part in parts:
        loci, log2 = part.loci.select(*PROBE_SCHEMA), part.log2.collect()
        assert loci.schema == PROBE_SCHEMA and loci.drop_nulls().height == log2.height > 0
        assert loci["start"].is_between(0, loci["end"]).all()
        assert set(log2.dtypes) == {pl.Float32} and log2.drop_nulls().height == log2.height
        assert not np.isinf(log2.to_numpy()).any()


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        (read_labels, tabs("chr1|0|1000|gain", "chr2|500|900|loss", "chrX|5|9|neutral")),
        (read_table, tabs("sample|sex|note", 'a|F|"x, y"', "b|M|")),
        (
            lambda path: read(save(path.parent, "ID,a\nc1,-1\n", "a"), probe_map=path)[0].loci,
            PROBE_MAP,
        ),
    ],
    ids=["labels", "sheet", "probe map"],
)
@settings(max_examples=int(os.environ.get("LINMED_FUZZ_EXAMPLES", 60)))
@given(edits=edits, cut=cuts)
def test_other_tables(tmp_path_factory, reader, content, edits, cut):
    path = save(tmp_path_factory.getbasetemp(), damaged(content.encode(), edits, cut))
    try:
        assert isinstance(reader(path), pl.DataFrame)
    except InputError as error:
        assert path.name in str(error)
