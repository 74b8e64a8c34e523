import dataclasses
import gzip

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linmed.annotate.by_sample import gene_log2, gene_states
from linmed.annotate.gene_lists import count_gene_lists
from linmed.annotate.genes import gene_table
from linmed.core.tables import write_tsv, write_wide_tsv
from linmed.estimate.carriers import sample_states
from linmed.estimate.linear_median import linear_median_table
from segment_cohorts import cohort_of, intervals

MB = 1_000_000
COHORT = cohort_of([[0, 1, 1, 0.6, 0, np.nan, -1, -1]] * 3, spacing=MB)
MEDIANS = linear_median_table(COHORT, [0.5, 1.0], 1)
CALLS = pl.DataFrame(
    {
        "call": ["neutral", "gain", "gain", "gain", "neutral", "neutral", "loss", "loss"],
        "copy_number": [2, 4, 4, 3, 2, 2, 1, 1],
        "pi": [0, 0.7, 0.9, 0.8, 0, 0, 1, 1],
        "q": [1, 0, 0, 0.01, 1, 1, 0, 0],
    },
    strict=False,
)


def genes_at(*rows):
    return intervals(*rows, names=("gene", "chrom", "start", "end"))


GENES = genes_at(
    ("EDGE", "chr1", MB, 2 * MB),
    ("INSIDE", "chr1", 2 * MB, 4 * MB),
    ("BETWEEN", "chr1", 4_600_000, 4_700_000),
    ("ON_A_FAILED_PROBE", "chr1", 6 * MB, 6_100_000),
    ("Edge", "chr1", 9 * MB, 9_100_000),
    ("FAR", "chr1", 11 * MB, 12 * MB),
    ("ELSEWHERE", "chr2", 1, 5 * MB),
)


PEAKS = intervals(("chr1", MB, 3 * MB), ("chr1", 2 * MB, 5 * MB), ("chr1", 8 * MB, 10 * MB))
PEAKS = PEAKS.with_columns(
    target=pl.Series(["EDGE", "INSIDE", "Edge"]),
    call=pl.lit("gain"),
    q=pl.Series([1e-9, 1e-3, 1e-5]),
    flag=pl.Series([None, None, "germline"]),
)


def states_at(genes, cohort=COHORT):
    return gene_states(dataclasses.replace(cohort, genes=genes), sample_states(cohort))


def called(genes, cohort=COHORT):
    cohort = dataclasses.replace(cohort, genes=genes)
    return gene_table(cohort, CALLS, MEDIANS, PEAKS, states_at(genes, cohort), gene_log2(cohort))


def test_genes_take_their_own_probes_or_else_the_nearest():
    columns = ["probes", "distance", "call", "partial", "copy_number", "pi", "cn_1.0"]
    assert called(GENES)[columns].rows() == [
        (2, 0, "gain", True, 4, 0.7, 2),
        (3, 0, "gain", False, 4, 0.8, 4),
        (0, 300_000, "neutral", False, 2, 0, 2),
        (0, 900_000, "loss", False, 1, 1, 1),
        (0, MB, "loss", False, 1, 1, 1),
        (0, *[None] * 6),
        (0, *[None] * 6),
    ]


@pytest.mark.parametrize("genes", [GENES.clear(), GENES.tail(2)])
def test_tables_keep_their_columns_when_no_gene_has_a_probe(genes):
    assert called(genes).schema == called(GENES).schema
    states = states_at(genes)
    assert states.shape == (genes.height, 8)
    assert set(count_gene_lists(called(genes), {"mine": ["MYC"]})["gain"]) == {0}


@given(
    arrays(int, (3, 8), elements=st.integers(-2, 2)),
    st.lists(st.tuples(st.integers(0, 3), st.integers(1, 4)), min_size=1, max_size=5),
)
def test_a_genes_state_is_its_most_extreme(states, spans):
    cohort = cohort_of(np.array([-2, -0.5, 0, 0.5, 2])[states + 2], spacing=MB)
    genes = genes_at(*(("G", "chr1", (at + 1) * MB, (at + size) * MB) for at, size in spans))
    table = states_at(genes, cohort)
    for (at, size), (*_, partial, one, two, three) in zip(spans, table.rows(), strict=True):
        seen = [sorted(set(row[at : at + size])) for row in states]
        assert [one, two, three] == [max(row, key=abs) for row in seen]
        assert partial == (",".join(f"s00{i}" for i in range(3) if len(seen[i]) > 1) or None)


def test_a_sample_may_be_named_like_a_column():
    names = pl.Series("sample", ["^.*$", "gene", "gene_"])
    cohort = dataclasses.replace(COHORT, samples=COHORT.samples.with_columns(names))
    table = states_at(GENES, cohort)
    assert table.columns[5:] == ["^.*$", "gene__", "gene_"]
    assert table["gene__"].to_list() == [2, 2, 0, -1, -1, None, None]


def test_gene_lists_are_counted_by_state_and_pi():
    counts = count_gene_lists(called(GENES), {"cancer": ["edge", "INSIDE", "INSIDE", "FAR", "NEW"]})
    assert counts.filter(list="cancer").drop("list").rows() == [
        ("median", 0.5, 4, 1, 1, 0, 2, "INSIDE", "Edge"),
        ("median", 1.0, 4, 1, 1, 0, 2, "INSIDE", "Edge"),
        ("adjusted", None, 4, 1, 1, 0, 2, "INSIDE", "Edge"),
        ("adaptive", None, 4, 2, 0, 0, 2, "EDGE,INSIDE", None),
    ]
    assert counts.row(-1) == ("(unlisted)", "adaptive", None, 3, 0, 1, 1, 1, None, None)


def test_a_gene_has_its_shares_its_median_carriers_copies_and_its_own_peak():
    levels = np.zeros((6, 8))
    levels[:, 1:4] = np.log2([[1.5], [2.5], [3.0], [16], [0.1], [1]])
    table = called(GENES, cohort_of(levels, spacing=MB))
    shares = ["gain_share", "loss_share", "amplified_share", "deep_loss_share"]
    assert table[shares].row(1) == pytest.approx((4 / 6, 1 / 6, 3 / 6, 1 / 6))
    assert table["copy_number"][1] == 5  # of 3, 5, 6 and 32
    assert table["peak"].to_list() == ["EDGE", "INSIDE", "INSIDE", None, None, None, None]


@given(
    arrays(np.float32, (2, 12), elements=st.sampled_from([-1, -0.25, 0, 0.5, 2, np.nan])),
    st.lists(st.tuples(st.integers(1, 160), st.integers(0, 40)), min_size=1, max_size=6),
)
def test_a_genes_ratio_is_the_mean_of_its_probes_or_the_nearest(log2, spans):
    genes = genes_at(*(("G", "chr1", at * 100_000, (at + size) * 100_000) for at, size in spans))
    cohort = cohort_of(np.zeros((2, 12)), spacing=MB, noise=np.zeros((2, 12), np.float32))
    table = gene_log2(dataclasses.replace(cohort, genes=genes, log2=log2))
    places = cohort.probes["start"].to_numpy()
    for _, _, start, end, *found in table.rows():
        for values, ratio in zip(log2, found, strict=True):
            gaps = np.where(np.isnan(values), np.inf, np.maximum(start - places, places - end))
            if gaps.min() > 2 * MB:
                assert ratio is None
            else:
                expected = values[gaps <= 0].mean() if gaps.min() <= 0 else values[gaps.argmin()]
                assert ratio == pytest.approx(expected, abs=1e-4)


def test_the_packed_table_is_the_plain_one(tmp_path):
    genes = pl.concat([genes_at(('=a\n"b', "chr1", MB, MB)), GENES])
    table = gene_log2(dataclasses.replace(COHORT, genes=genes))
    write_tsv(table, tmp_path / "plain")
    write_wide_tsv(table, tmp_path / "packed.gz")
    assert (
        gzip.decompress((tmp_path / "packed.gz").read_bytes()) == (tmp_path / "plain").read_bytes()
    )
