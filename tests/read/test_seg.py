from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reading
from linmed.core.errors import InputError
from linmed.core.tables import write_tsv
from reading import SEG, save, tabs

# A few rows cannot show what their gaps mean.
read, rows = (partial(f, unlisted="missing") for f in (reading.read, reading.rows))
HEADER, *LINES = SEG.splitlines()


@pytest.mark.parametrize(
    ("header", "extra"),
    [
        (HEADER, ""),
        ("Sample|Chromosome|Start|End|Num_Probes|Segment_Mean", ""),
        ("GDC_Aliquot|Chromosome|Start|End|Num_Probes|Segment_Mean", ""),
        ("#type=CNV\nSampleID|Chr|Start|End|Markers|Value", ""),
        ("Sample|Chromosome|Start Position|End Position|Num markers|Seg.CN", ""),
        ("Tumour|chrom|loc.start|loc.end|num.mark|seg.mean", ""),
        (HEADER + "|startRow|pval", "|7|0.01"),
        ("", ""),
    ],
)
def test_the_dialects_agree(tmp_path, header, extra):
    path = save(tmp_path, tabs(header, *(line + extra for line in LINES)))
    assert [(part.samples, part.segments) for part in read(path)] == [(["a"], True), (["b"], True)]
    assert [row[1:] for row in rows(path)] == [
        ("chr1", 1, 2000000, 90, 0.125),
        ("chrX", 500, 900000, 40, -0.25),
        ("chr1", 1, 1000000, 50, 0.5),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "@HD|VN:1.6\nCONTIG|START|END|NUM_POINTS_COPY_RATIO|MEAN_LOG2_COPY_RATIO",
        "chr|start|end|probes|log2",
    ],
)
def test_segments_without_a_sample_column_are_named_after_their_file(tmp_path, header):
    (part,) = read(save(tmp_path, tabs(header, "1|1|900|50|0.5"), "T7.seg"))
    assert (part.samples, part.segments) == (["T7"], True)
    assert part.loci.row(0)[1:] == ("chr1", 1, 900, 50)


def test_a_seg_file_that_linmed_wrote_reads_back(tmp_path):
    names = sorted(["=SUM(A1)", "-T", "'x", "#1", "007", "1.5", 'a "b"', "NA", "é"])
    segments = {"chrom": "chr1", "loc.start": 1000, "loc.end": 2000, "num.mark": None}
    frame = pl.DataFrame({"ID": names, **segments, "seg.mean": np.arange(len(names)) / 8 - 0.5})
    write_tsv(frame, tmp_path / "segments.seg")
    assert [part.samples[0] for part in read(tmp_path / "segments.seg")] == names
    assert [row[1:] for row in rows(tmp_path / "segments.seg")] == frame.drop(
        "ID", "num.mark"
    ).rows()


def test_the_shorter_segment_keeps_an_overlap(tmp_path):
    path = save(tmp_path, tabs(HEADER, "a|1|1|1000|100|0.25", "a|1|201|300|10|-1"))
    assert [row[2:] for row in rows(path)] == [
        (1, 200, 20, 0.25),
        (201, 300, 10, -1),
        (301, 1000, 70, 0.25),
    ]
    assert "shorter" in read(path)[0].notes[0]


@given(
    st.sets(st.tuples(st.sampled_from("ab"), st.integers(1, 30), st.integers(0, 12)), min_size=1)
)
def test_overlaps_agree_with_painting_each_base(tmp_path_factory, segments):
    valued = [(*segment, -rank / 8) for rank, segment in enumerate(sorted(segments))]
    lines = [
        f"{sample}|1|{start}|{start + span}|5|{value}" for sample, start, span, value in valued
    ]
    expected = {}
    for sample, start, span, value in sorted(valued, key=lambda segment: (segment[2], segment[1])):
        for base in range(start, start + span + 1):
            expected.setdefault((sample, base), value)

    path = save(tmp_path_factory.getbasetemp(), tabs(HEADER, *reversed(lines)))
    painted = [
        ((part.samples[0], base), value)
        for part in read(path, scale="log2")
        for locus, (value,) in zip(part.loci.rows(), part.log2.collect().rows(), strict=True)
        for base in range(locus[2], locus[3] + 1)
    ]
    assert painted == sorted(expected.items())


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["a|1|1|9|3|0.1", "a|1|900|500|3|0.1"], "line 3, column 'end': '500' is before"),
        (["a|1|1|9|3|0.1", "|1|20|30|3|0.1"], "line 3, column 'ID'.*names no sample"),
        ([f"a|{c}|1|9|3|{v}" for c in range(1, 23) for v in (0.1, -0.2)], "two arrays"),
        ([f"a|{c}|1|9|3|{c % 4}" for c in range(1, 23)], "--scale copies"),
        (["a|1|1|9|3|0.1", "a|2|1|9|3|0.1", "A|3|1|9|3|0.1"], "line 4.*spelled otherwise"),
        ([f"a|{c}|1|9|3|{c % 2}" for c in range(1, 23)], "like calls"),
        ([], "no usable"),
    ],
)
def test_unsound_segments_are_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path, tabs(HEADER, *lines)))


def two_samples(folder, header, row):
    cells = [(name, chrom, log2) for name, log2 in (("a", -1), ("b", 1)) for chrom in (1, 2)]
    lines = (row.format(name, f"{c}|1|9000000", f"{x}.0", int(2 * 2**x)) for name, c, x in cells)
    return save(folder, tabs(header, *lines))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("chrom|start|end|seg.mean|Cell_line", "{1}|{2}|{0}"),
        ("Tumor|chrom|start|end|log2", "{0}|{1}|{2}"),
        ("line|chrom|start|end|log2", "{0}|{1}|{2}"),
        ("sample|chr|start|end|copy.number|bins|median", "{0}|{1}|2|10|{2}"),
        ("ID|chrom|start|end|num.mark|seg.median.logR|copy.number", "{0}|{1}|10|{2}|2"),
        ("ID|chrom|loc.start|loc.end|num.mark|cnlr.median|mafR", "{0}|{1}|10|{2}|0.1"),
        ("GDC_Aliquot|Chromosome|Start|End|Copy_Number|Major_Copy_Number", "{0}|{1}|{3}|1"),
        ("Sample|Chr|Start|End|Log R Ratio|B Allele Freq", "{0}|{1}|{2}|0.5"),
    ],
)
def test_the_samples_and_values_of_other_callers(tmp_path, header, row):
    parts = read(two_samples(tmp_path, header, row))
    found = [part.log2.collect().to_dict(as_series=False) for part in parts]
    assert found == [{"a": [-1, -1]}, {"b": [1, 1]}]


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("chrom|start|end|seg.mean|who", "{1}|{2}|{0}x", "--sample-column"),
        ("sample|chr|start|end|this|that", "{0}|{1}|0.5|0.25", "holds the values"),
    ],
)
def test_unclear_columns_are_not_guessed(tmp_path, header, row, message):
    with pytest.raises(InputError, match=message):
        read(two_samples(tmp_path, header, row))
