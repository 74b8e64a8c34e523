import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from linmed.core.intervals import probe_edges
from linmed.core.states import UNMEASURED, bridged_segments, extreme_states, prevailing_states
from segment_cohorts import cohort_of

STATES = arrays(np.int8, (3, 10), elements=st.sampled_from([-2, -1, 0, 1, 2, UNMEASURED]))
LOCI = pl.DataFrame(
    [(first, stop) for stop in range(11) for first in range(stop)], ["first", "stop"], orient="row"
)


def as_runs(matrix):
    sample, first = np.nonzero(matrix != UNMEASURED)
    return pl.DataFrame(
        {"sample": sample, "first": first, "stop": first + 1, "state": matrix[sample, first]}
    )


@given(STATES)
def test_the_states_of_loci_are_those_of_brute_force(matrix):
    cohort = cohort_of(np.zeros(matrix.shape))
    bases = np.diff(probe_edges(cohort.probes))
    prevailing = prevailing_states(cohort, as_runs(matrix), LOCI)
    extreme, partial = extreme_states(cohort, as_runs(matrix), LOCI)
    for locus, (first, stop) in enumerate(LOCI.rows()):
        for sample, row in enumerate(matrix[:, first:stop].astype(int)):
            own, widths = row[row != UNMEASURED], bases[first:stop][row != UNMEASURED]
            if not own.size:
                assert prevailing[locus, sample] == extreme[locus, sample] == UNMEASURED
                continue
            reached = [s for s in (2, -2, 1, -1) if 2 * widths[own / s >= 1].sum() > widths.sum()]
            assert prevailing[locus, sample] == [*reached, 0][0]
            assert extreme[locus, sample] == min(own, key=lambda state: (-abs(state), state))
            assert partial[locus, sample] == (own.min() < own.max())


def test_segments_are_stretched_over_short_gaps_only():
    levels = np.zeros((2, 20))
    levels[0, [0, 9, 10, 19]] = levels[1, :8] = levels[1, 10:17] = np.nan
    cohort = cohort_of(levels, spacing=1_000_000)
    bridged = bridged_segments(cohort)
    assert bridged["first", "stop"].rows() == [(0, 10), (10, 20), (8, 10), (17, 20)]
