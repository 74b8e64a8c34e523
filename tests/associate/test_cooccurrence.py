import numpy as np
import polars as pl
import pytest
from scipy import stats

from benchmarks.associations import LINKS, cooccurrence_of, linked_by_burden
from linmed.core.states import UNMEASURED


@pytest.mark.parametrize("link", LINKS)
def test_burden_alone_links_nothing_although_it_fools_the_plain_test(link):
    rng = np.random.default_rng(1)
    tables = [cooccurrence_of(*linked_by_burden(rng, 300, link, 10)) for _ in range(25)]
    assert sum((table["q"] <= 0.05).any() for table in tables) <= 2
    both, n, first, second = tables[0]["both", "n", "first_carriers", "second_carriers"]
    assert (
        stats.false_discovery_control(stats.hypergeom.sf(both - 1, n, first, second)).min() < 0.05
    )


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_a_few_changes_are_not_exclusive_only_because_they_make_up_the_burden(count):
    rng = np.random.default_rng(count)
    arms = np.zeros((2 * count, 3000), np.int8)
    arms[::2] = rng.random((count, 3000)) < rng.uniform(0, 0.8, 3000)
    assert cooccurrence_of(arms, arms[:0], np.arange(0))["q"].min() > 0.05


def test_planted_pairs_lead_despite_missing_states():
    rng = np.random.default_rng(2)
    arms, peaks, hosts = linked_by_burden(rng, 300, "odds")
    arms[[0, 2, 4, 6]] = rng.random((4, 300)) < 0.1 + np.mean(arms != 0, axis=0) / 2
    arms[2, :150] = arms[0, :150]
    arms[6] *= 1 - arms[4]
    arms[0, 280:] = UNMEASURED
    found = cooccurrence_of(arms, peaks, hosts).filter(pl.col("q") <= 0.05).sort("first")
    assert found["first", "second", "relation", "both", "n"].rows() == [
        ("arm0 gain", "arm2 gain", "co-occurring", np.sum(arms[0] + arms[2] == 2), 280),
        ("arm4 gain", "arm6 gain", "exclusive", 0, 300),
    ]


@pytest.mark.parametrize(("samples", "chromosomes"), [(1, 22), (300, 1)])
def test_one_sample_or_one_chromosome_has_no_pairs(samples, chromosomes):
    cohort = linked_by_burden(np.random.default_rng(3), samples, "odds", chromosomes)
    assert cooccurrence_of(*cohort).is_empty()
