import dataclasses

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linmed.annotate.gene_lists import count_gene_lists
from linmed.annotate.genes import gene_calls, gene_probes, gene_states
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


def called(genes):
    return gene_calls(genes, gene_probes(genes, MEDIANS), CALLS, MEDIANS)


def test_genes_take_their_own_probes_or_else_the_nearest():
    columns = ["probes", "distance", "call", "partial", "copy_number", "pi", "cn_1.0"]
    assert called(GENES)[columns].rows() == [
        (2, 0, "gain", True, 4, 0.7, 2),
        (3, 0, "gain", False, 3, 0.8, 4),
        (0, 300_000, "neutral", False, 2, 0, 2),
        (0, 900_000, "loss", False, 1, 1, 1),
        (0, MB, "loss", False, 1, 1, 1),
        (0, *[None] * 6),
        (0, *[None] * 6),
    ]


@pytest.mark.parametrize("genes", [GENES.clear(), GENES.tail(2)])
def test_tables_keep_their_columns_when_no_gene_has_a_probe(genes):
    assert called(genes).schema == called(GENES).schema
    states = gene_states(genes, gene_probes(genes, MEDIANS), COHORT, sample_states(COHORT))
    assert states.shape == (genes.height, 8)
    assert set(count_gene_lists(called(genes), {"mine": ["MYC"]})["gain"]) == {0}


@given(
    arrays(int, (3, 8), elements=st.integers(-2, 2)),
    st.lists(st.tuples(st.integers(0, 3), st.integers(1, 4)), min_size=1, max_size=5),
)
def test_a_genes_state_is_its_most_extreme(states, spans):
    cohort = cohort_of(np.array([-2, -0.5, 0, 0.5, 2])[states + 2], spacing=MB)
    genes = genes_at(*(("G", "chr1", (at + 1) * MB, (at + size) * MB) for at, size in spans))
    links = gene_probes(genes, cohort.probes.with_columns(n=3))
    table = gene_states(genes, links, cohort, sample_states(cohort))
    for (at, size), (*_, partial, one, two, three) in zip(spans, table.rows(), strict=True):
        seen = [sorted(set(row[at : at + size])) for row in states]
        assert [one, two, three] == [max(row, key=abs) for row in seen]
        assert partial == (",".join(f"s00{i}" for i in range(3) if len(seen[i]) > 1) or None)


def test_a_sample_may_be_named_like_a_column():
    names = pl.Series("sample", ["^.*$", "gene", "gene_"])
    cohort = dataclasses.replace(COHORT, samples=COHORT.samples.with_columns(names))
    table = gene_states(GENES, gene_probes(GENES, MEDIANS), cohort, sample_states(cohort))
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
