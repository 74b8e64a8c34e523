import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from linmed.core.genome import CHROM
from linmed.report.axis import genome_axis

LENGTHS = pl.DataFrame({"chrom": ["chr1", "chrX"], "length": [5000, 800]}).cast({"chrom": CHROM})
loci = st.lists(
    st.tuples(st.sampled_from(["chr1", "chrX"]), st.integers(1, 6000), st.integers(0, 900)),
    min_size=1,
    max_size=60,
)


def probes_at(rows):
    table = pl.DataFrame(rows, {"chrom": CHROM, "start": pl.Int64, "end": pl.Int64}, orient="row")
    return table.with_columns(end=pl.col("start") + pl.col("end")).sort(pl.all())


def test_cells_reach_halfway_but_not_across_a_gap():
    starts = [*range(101, 1101, 10), 4901]
    axis = genome_axis(probes_at([("chr1", start, 0) for start in starts]), LENGTHS, False)
    assert (axis.left[1], axis.right[1]) == (105, 115)
    assert axis.right[-2] < 1400 and axis.left[-1] > 4600


def test_segments_keep_their_own_ends():
    axis = genome_axis(
        probes_at([("chr1", 11, 9), ("chrX", 1, 99), ("chrX", 301, 699)]), LENGTHS, True
    )
    assert axis.left.tolist() == [10, 5000, 5300]
    assert axis.right.tolist() == [20, 5100, 6000]
    assert axis.length == 6000


@given(loci, st.booleans())
def test_cells_are_in_order_and_on_the_axis(rows, segmented):
    axis = genome_axis(probes_at(rows), LENGTHS, segmented)
    assert (np.diff(axis.left) >= 0).all() and (np.diff(axis.right) >= 0).all()
    assert (axis.left >= 0).all() and (axis.left <= axis.right).all()
    assert axis.right[-1] <= axis.length
