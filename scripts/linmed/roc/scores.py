"""The two groups of scores behind a ROC curve, and their bootstrap."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linmed.core.errors import InputError
from linmed.core.intervals import Floats
from linmed.core.settings import DEFAULTS
from linmed.roc.esn import as_floats

LEVEL = 0.95
REPLICATES = 2000
# The fits take fourth powers, which must neither overflow nor vanish.
LARGEST_SCORE, LEAST_SPREAD = 1e60, 1e-60
_BINS = 512  # at most, so that a replicate of a million scores costs what one of 512 does


class Group:
    """The scores of one class. Scores that share a block are resampled together."""

    def __init__(self, name: str, scores: ArrayLike, blocks: ArrayLike | None = None) -> None:
        self.name = name
        self.scores = as_floats(scores)
        if self.scores.ndim != 1 or not self.scores.size:
            raise InputError(f"The {name} must be a flat list of at least one score.")
        if unusable := np.count_nonzero(~(np.abs(self.scores) <= LARGEST_SCORE)):
            raise InputError(
                f"{unusable} of the {name} are missing, infinite or beyond ±{LARGEST_SCORE:.0e}. "
                "Leave them out, or cap them."
            )
        if blocks is not None and np.shape(blocks) != self.scores.shape:
            raise InputError(f"The {name} need one block for each of their scores.")
        self.size = self.scores.size
        self.sorted = np.sort(self.scores)
        self.blocks = None if blocks is None else np.unique(blocks, return_inverse=True)[1]

    @property
    def constant(self) -> bool:
        """Whether all scores are the same."""
        return bool(self.sorted[0] == self.sorted[-1])

    @property
    def too_close(self) -> str:
        """Why scores that do differ, such as tiny p-values, cannot be fitted, or nothing."""
        if 0 < self.sorted[-1] - self.sorted[0] < LEAST_SPREAD:
            return f"the {self.name} differ by less than {LEAST_SPREAD:.0e}"
        return ""

    @cached_property
    def units(self) -> float:
        """How many independent units of equal size the group is worth."""
        return self.size if self.blocks is None else effective_blocks(self.blocks)


def effective_blocks(blocks: NDArray[np.integer]) -> float:
    """Return Kish's effective number of blocks, in which a small block counts for little."""
    return float(len(blocks) ** 2 / np.square(np.bincount(blocks)).sum())


class Tally(NamedTuple):
    """A group in bins: their mean scores, and a row of counts for the data, then each replicate."""

    values: Floats
    counts: Floats


class Scores:
    """Negatives and positives, where a higher score always speaks for a positive.

    Parameters
    ----------
    blocks
        For scores that are not independent: the block of each negative and of each positive.
    level
        The coverage of every interval.
    replicates, seed
        Of the bootstrap, or of the draws from the posterior.
    """

    def __init__(
        self,
        negatives: ArrayLike,
        positives: ArrayLike,
        *,
        blocks: tuple[ArrayLike, ArrayLike] | None = None,
        level: float = LEVEL,
        replicates: int = REPLICATES,
        seed: int = DEFAULTS["seed"],
    ) -> None:
        if not 0 < level < 1:
            raise InputError(f"The level is {level}. Give a share between 0 and 1, such as 0.95.")
        if replicates < 2 / (1 - level):
            raise InputError(f"{replicates} replicates are too few for the level {level}.")
        self.negatives = Group("negatives", negatives, None if blocks is None else blocks[0])
        self.positives = Group("positives", positives, None if blocks is None else blocks[1])
        self.groups = (self.negatives, self.positives)
        self.smaller = min(group.size for group in self.groups)
        self.independent = blocks is None
        self.level, self.replicates, self.seed = level, replicates, seed

    @property
    def units(self) -> float:
        """The independent units of the poorer group, which limit what can be known."""
        return min(group.units for group in self.groups)

    @property
    def degrees_of_freedom(self) -> float:
        """Those of a variance estimated from these scores."""
        return max(self.units - 1, 1)

    def check_repeats(self) -> None:
        """Stop if a group is a single unit, which shows no variation."""
        if self.units == 1:
            raise InputError("An interval needs at least two scores, or blocks, in each group.")

    @cached_property
    def tallies(self) -> tuple[Tally, Tally]:
        """Bootstrap each group apart, in bins that both share."""
        edges = self._bin_edges()
        rng = np.random.default_rng(self.seed)
        negatives, positives = (_tally(group, edges, self.replicates, rng) for group in self.groups)
        return negatives, positives

    def _bin_edges(self) -> Floats:
        """Return each bin's lowest score: fine where either group is dense, and in the tails."""
        distinct = np.union1d(self.negatives.sorted, self.positives.sorted)
        if len(distinct) <= _BINS:
            return distinct
        shares = np.sin(np.linspace(0, np.pi / 2, _BINS // 8 * 3)) ** 2
        quantiles = [g.sorted[(shares * (g.size - 1)).astype(int)] for g in self.groups]
        even = np.linspace(distinct[0], distinct[-1], _BINS // 8)
        starts = np.searchsorted(distinct, np.concatenate([*quantiles, even]))
        # A score that many share gets a bin to itself, or its neighbours would tie with it.
        tied = np.flatnonzero(np.bincount(starts)[:-1] > 1) + 1
        return distinct[np.union1d(starts, tied)]


def _tally(group: Group, edges: Floats, replicates: int, rng: np.random.Generator) -> Tally:
    """Draw one unit fewer than the group has, which makes the variance unbiased (Rao and Wu)."""
    width = len(edges)
    # Sorted scores make the result independent of their order.
    bins = np.searchsorted(edges, group.sorted, side="right") - 1
    observed = np.bincount(bins, minlength=width)
    values = edges + np.bincount(bins, group.sorted - edges[bins], width) / np.maximum(observed, 1)
    if group.blocks is None:
        counts = _draw_counts(bins, width, replicates, rng)
    else:
        blocks = group.blocks.max() + 1
        cells = group.blocks * width + np.searchsorted(edges, group.scores, side="right") - 1
        by_block = np.bincount(cells, minlength=blocks * width).reshape(blocks, width)
        # Whole numbers, so the product is exact however it is summed.
        counts = _draw_counts(np.arange(blocks), blocks, replicates, rng) @ by_block.astype(float)
    return Tally(values, np.vstack([observed, counts]))


def _draw_counts(
    bins: NDArray[np.intp], width: int, replicates: int, rng: np.random.Generator
) -> Floats:
    draws = max(len(bins) - 1, 1)
    if draws > 4 * width:
        shares = np.bincount(bins, minlength=width) / len(bins)
        return rng.multinomial(draws, shares, replicates).astype(float)
    cells = bins[rng.integers(len(bins), size=(replicates, draws))]
    cells += width * np.arange(replicates)[:, None]
    return np.bincount(cells.ravel(), minlength=replicates * width).reshape(-1, width).astype(float)
