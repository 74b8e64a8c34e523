"""All that the caller assumes before it sees a cohort, and how a cohort updates it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from linmed.core.intervals import Floats

SHORT, NARROW = 4, 35  # probes; see `background_segments`
MAX_WIDTH = 5  # probes in a window
RUN_PROBES = 30  # the least mean length of a run
TYPICAL_SHARE = 0.2
SHARES = (0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0)

# The copy numbers that carriers may have. The outer two stand for every level beyond the others.
BELOW_ONE, ABOVE_FOUR = 0.1, 12.0
UNDILUTED = 0.9  # stands for one copy in every cell, whatever the sample's step
COPIES = np.array([BELOW_ONE, 0, UNDILUTED, 1, 3, 4, ABOVE_FOUR])
DIRECTIONS = np.array([COPIES > 2, COPIES < 2])
_KINDS = np.array(
    [
        [0, 0, 0, 0, 1, 0, 0],  # one more copy
        [0, 0, 0, 0, 0, 1, 0],  # two more
        [0, 0, 0, 0, 1 / 6, 1 / 6, 2 / 3],  # amplification
        [0, 0, 0, 1, 0, 0, 0],  # one copy less
        [0, 0, 1, 0, 0, 0, 0],  # the same in every cell
        [0, 1, 0, 0, 0, 0, 0],  # two less
        [2 / 3, 1 / 6, 0, 1 / 6, 0, 0, 0],  # deep losses of any depth
        [0, 0, 0, 1 / 2, 1 / 2, 0, 0],  # some samples gained a copy, and others lost one
    ]
)
KIND_WEIGHTS = np.array([3, 1, 1, 3, 1, 1, 1, 0.5])
KIND_PARTS = DIRECTIONS @ _KINDS.T  # directions × kinds: the part of the carriers going each way
PART_KINDS = np.array([[*range(7), 0], [*range(7), 3]])  # and the kind of change that they have
LOG_COPIES = _KINDS @ np.log1p(COPIES)
_EITHER = DIRECTIONS * (KIND_WEIGHTS @ _KINDS)
MIXTURES = np.vstack([_KINDS, _EITHER / _EITHER.sum(axis=1, keepdims=True)])
KINDS, EITHER = np.split(np.arange(len(MIXTURES)), [-2])  # its rows; the last are any gain and loss
WIDTH_WEIGHTS = 1 / np.arange(1, MAX_WIDTH + 1)

# A faulty probe has a wider bias or more noise than a sound one, which is the first of each.
WIDER_BIAS, FAILED_BIAS_SD = 4, 0.7  # times the usual s.d., and in log2
NOISIER = (1.0, 1.5, 2.5, 5.0)
FAULT_WEIGHTS = np.outer([0.98, 0.015, 0.005], [0.97, 0.02, 0.008, 0.002])
PURE_STEP = 0.5  # what one copy adds to the ratio of a pure diploid sample
TYPICAL_STEP = 0.3  # the same in a cohort's median sample, on the scale that the model works in
QUIET_STEPS = (0.39, 0.5, 0.28, 0.2, 0.14)  # of samples without a wide change; the usual one first
LEVEL_SPREAD = 0.15  # how far carriers stray from the level of their copy number, as a share of it
WILD = 1e-4  # the density, per unit of log2, of values that could be anything

# The weights above count for so many events and probes, beside the cohort's own.
PSEUDO_EVENTS, PSEUDO_PROBES = 6, 100
MIN_PROBES = 1000  # a handful of probes cannot show that events are everywhere


def share_grid(min_share: float) -> Floats:
    """Return `SHARES` with `min_share` among them, and a share well below it.

    >>> share_grid(0.25)[2:5].tolist()
    [0.2, 0.25, 0.3]
    """
    apart = [share for share in SHARES if abs(share - min_share) > 0.1 * min_share]
    return np.unique([min(min_share / 2, SHARES[0]), *apart, min_share, 1])


@dataclass(frozen=True)
class Rates:
    """How often each sort of event starts at a probe, and each sort of fault occurs."""

    windows: Floats  # kinds × shares × widths
    runs: Floats  # kinds × shares
    run_probes: float  # the mean length of a run
    faults: Floats  # as `FAULT_WEIGHTS`

    @classmethod
    def vague(cls, shares: int) -> Self:
        """Return the rates from which learning starts."""
        windows = np.zeros((len(KINDS), shares, MAX_WIDTH))
        return cls.from_counts(windows, windows[..., 0], 0, 0 * FAULT_WEIGHTS)

    @classmethod
    def from_counts(
        cls, windows: Floats, runs: Floats, probes_in_runs: float, faults: Floats
    ) -> Self:
        """Turn expected counts into rates, taking width, kind and share to be independent."""
        # Changes know nothing of probes, so a glut of one-probe events speaks of faults instead.
        lone, wider = windows[..., 0].sum(axis=1), windows[..., 1:].sum(axis=(1, 2))
        windows = windows.copy()
        windows[..., 0] *= np.minimum((wider + PSEUDO_EVENTS / 2) / (lone + 1e-9), 1)[:, None]
        probes = max(faults.sum() + probes_in_runs, MIN_PROBES)

        def rates(counts: Floats) -> Floats:
            kinds = _smoothed(counts.sum(axis=1), KIND_WEIGHTS)
            shares = _smoothed(counts.sum(axis=0), np.ones(counts.shape[1]))
            return (counts.sum() + 1) / probes * np.outer(kinds, shares)

        widths = _smoothed(windows.sum(axis=(0, 1)), WIDTH_WEIGHTS)
        return cls(
            windows=rates(windows.sum(axis=2))[..., None] * widths,
            runs=rates(runs),
            run_probes=max(probes_in_runs / (runs.sum() + 1), RUN_PROBES),
            faults=_smoothed(faults, FAULT_WEIGHTS, PSEUDO_PROBES),
        )


def _smoothed(counts: Floats, weights: Floats, pseudo: int = PSEUDO_EVENTS) -> Floats:
    return (counts + pseudo * weights / weights.sum()) / (counts.sum() + pseudo)
