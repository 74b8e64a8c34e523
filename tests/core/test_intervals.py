from hypothesis import given
from hypothesis import strategies as st

from linmed.annotate.names import with_names
from linmed.core.intervals import overlaps
from segment_cohorts import intervals

ROWS = st.lists(
    st.builds(
        lambda chrom, start, length: (chrom, start, start + length),
        st.sampled_from(["chr1", "chr2", "chrY"]),
        st.integers(0, 15),
        st.integers(0, 6),
    ),
    max_size=10,
)


@given(ROWS, ROWS)
def test_overlaps_equal_a_brute_force_join(left, right):
    expected = [
        (i, j)
        for i, (chrom, start, end) in enumerate(left)
        for j, other in enumerate(right)
        if chrom == other[0] and start <= other[2] and other[1] <= end
    ]
    assert list(zip(*overlaps(intervals(*left), intervals(*right)), strict=True)) == expected


def test_names_of_intervals():
    genes = intervals(
        *[("chr8", 10, 20, "B"), ("chr8", 25, 30, "A"), ("chr8", 35, 40, "B")],
        names=("chrom", "start", "end", "gene"),
    )
    bands = intervals(
        *[("chr8", 1, 20, "p11"), ("chr8", 21, 30, "q11"), ("chr8", 31, 50, "q12")],
        names=("chrom", "start", "end", "band"),
    )
    table = intervals(("chr8", 20, 35), ("chr8", 21, 24), ("chrX", 1, 50))
    assert with_names(table, genes, bands)["cytoband", "genes"].rows() == [
        ("8p11-q12", "B,A"),
        ("8q11", None),
        (None, None),
    ]
    bare = with_names(table, genes.clear(), bands.clear())
    assert bare["cytoband", "genes"].rows() == [(None, None)] * 3
