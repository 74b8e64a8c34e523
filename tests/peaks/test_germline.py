from dataclasses import replace

import numpy as np
import pytest

from linmed.estimate.germline import germline_variants
from segment_cohorts import cohort_of

SPACING = 10_000


def flat():
    return np.zeros((40, 3_000))


def variants(levels, normals=None):
    cohort = cohort_of(levels, spacing=SPACING)
    if normals is not None:
        cohort = replace(cohort, normals=cohort_of(normals, spacing=SPACING).segments)
    found = germline_variants(cohort)
    return [(start // SPACING - 1, end // SPACING) for _, start, end in found.rows()]


def test_a_cohort_without_changes_has_no_variants():
    assert variants(flat()) == []


@pytest.mark.parametrize(("probes", "inherited"), [(2, True), (30, False)])
def test_the_same_ends_in_one_direction_are_inherited_only_if_tiny(probes, inherited):
    levels = flat()
    levels[:15, 700 : 700 + probes] = -1
    assert variants(levels) == [(700, 700 + probes)] * inherited


def test_variants_in_both_directions_teach_how_long_others_may_be():
    levels = flat()
    levels[:15, 700:730] = -1
    levels[:10, 2_000:2_040], levels[10:20, 2_000:2_040] = -1, 0.6
    assert variants(levels) == [(700, 730), (2_000, 2_040)]


def test_normals_teach_a_variant_but_not_that_all_their_changes_are_inherited():
    levels, normals = flat(), flat()[:3]
    levels[:15, 700:730] = levels[:15, 1_500:1_800] = normals[0, 700:730] = -1
    normals[1, 1_400:1_700] = -1
    assert variants(levels, normals) == [(700, 730)]


def test_deletions_of_all_sizes_are_no_variant_even_where_variants_are_long():
    levels, rng = flat(), np.random.default_rng(1)
    for row in levels:
        row[700 - int(100 ** rng.random()) : 700 + int(100 ** rng.random())] = -1
    levels[:10, 2_000:2_040], levels[10:20, 2_000:2_040] = -1, 0.6
    assert variants(levels) == [(2_000, 2_040)]


def test_amplicons_with_the_same_ends_are_no_variant():
    levels = flat()
    levels[:15, 700:730] = 3
    levels[:10, 2_000:2_040], levels[10:20, 2_000:2_040] = -1, 0.6
    assert variants(levels) == [(2_000, 2_040)]
