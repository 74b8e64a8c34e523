"""Fisher's exact test and its conditional odds ratio, for many tables at once.

A table is a row of `carriers` and the same row of `sizes`, with a column for each class.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.optimize.elementwise import find_root
from scipy.special import gammaln, softmax

from linmed.core.intervals import Floats, Integers

MOST_TABLES = 50_000  # with the same margins; each costs about 20 ns
_FEW_TABLES = 2000  # with more, p-values are as good as continuous
_TAIL = 0.025
_TIE = 1 + 1e-7
_TABLES_AT_ONCE = 1000


def fisher_p(carriers: Integers, sizes: Integers) -> Floats:
    """Return the two-sided p-values, or NaN where there are too many tables to list.

    >>> fisher_p(np.array([[0, 22]]), np.array([[7, 31]])).round(5).tolist()
    [0.00091]
    """
    p = np.full(len(carriers), np.nan)
    for rows, observed, chances in _nulls(carriers, sizes, MOST_TABLES):
        p[rows] = (chances <= observed[:, None] * _TIE) @ chances
    return p.clip(max=1)


def fisher_q(carriers: Integers, sizes: Integers, p: Floats) -> Floats:
    """Return Benjamini and Hochberg's q-values, with Heyse's allowance for discrete tests.

    Small tables can give only a few p-values, so fewer than p × tests fall below p by chance.
    """
    ranked = np.sort(p)
    by_chance = len(p) * ranked
    for rows, _, chances in _nulls(carriers, sizes, _FEW_TABLES):
        chances = np.sort(chances)
        last_of_tie = np.append(chances[1:], np.inf) > chances * _TIE
        possible = np.append(0, chances.cumsum()[last_of_tie])
        reached = possible[possible.searchsorted(ranked * _TIE, "right") - 1]
        by_chance += len(rows) * (reached - ranked)
    q = np.minimum.accumulate((by_chance / np.arange(1, len(p) + 1))[::-1])[::-1]
    return q[ranked.searchsorted(p)].clip(p, 1)


def _nulls(
    carriers: Integers, sizes: Integers, most: int
) -> Iterator[tuple[list[int], Floats, Floats]]:
    """Yield rows with the same margins, their chances, and those of all such tables, if few."""
    common = 2 * carriers.sum(axis=1) > sizes.sum(axis=1)
    carriers = np.where(common[:, None], sizes - carriers, carriers)
    log_factorials = gammaln(np.arange(sizes.sum(axis=1).max(initial=0) + 1) + 1)

    def log_ways(size: Integers | int, chosen: Integers | int) -> Floats:
        return log_factorials[size] - log_factorials[chosen] - log_factorials[size - chosen]

    observed = log_ways(sizes, carriers).sum(axis=1)
    margins: dict[tuple[int, ...], list[int]] = {}
    for row, margin in enumerate(np.c_[carriers.sum(axis=1), np.sort(sizes)].tolist()):
        margins.setdefault(tuple(margin), []).append(row)

    for (total, *smaller, largest), rows in margins.items():
        choices = [min(size, total) + 1 for size in smaller]
        if min(math.prod(choices), math.comb(total + len(smaller), total)) > most:
            continue
        left, ways = np.array([total]), np.zeros(1)
        for size, count in zip(smaller, choices, strict=True):
            table, chosen = np.nonzero(left[:, None] >= np.arange(count))
            left, ways = left[table] - chosen, ways[table] + log_ways(size, chosen)
        ways = ways[left <= largest] + log_ways(largest, left[left <= largest])
        everything = log_ways(sum(smaller) + largest, total)
        yield rows, np.exp(observed[rows] - everything), np.exp(ways - everything)


def odds_ratios(carriers: Integers, sizes: Integers) -> Floats:
    """Return rows of the odds ratio of the second class to the first, and its exact 95% limits.

    >>> odds_ratios(np.array([[22, 0]]), np.array([[31, 7]])).round(3).tolist()
    [[0.0, 0.0, 0.37]]
    """
    tables, rows = np.unique(np.c_[carriers, sizes - carriers], axis=0, return_inverse=True)
    pieces = np.array_split(tables, len(tables) // _TABLES_AT_ONCE + 1)
    return np.exp(np.vstack([_log_odds_ratios(piece) for piece in pieces]))[rows.ravel()]


def _log_odds_ratios(cells: Integers) -> Floats:
    """Find the noncentral hypergeometric distributions whose mean, or tail, is at each table."""
    signs = np.array([-1, 1, 1, -1])
    start, se = np.log(cells + 0.5) @ signs, np.sqrt((1 / (cells + 0.5)).sum(axis=1))
    # All three lie about the observed table, so that tables far from it carry no weight.
    reach = int(10 / se.min(initial=1)) + 15
    shift = np.arange(-reach, reach + 1)
    log_ways = -gammaln((cells[:, :, None] + signs[:, None] * shift).clip(-1) + 1).sum(axis=1)
    averaged = np.array([shift, (shift >= 0) - _TAIL, (shift <= 0) - _TAIL])

    def mean(log_odds: Floats, table: Integers, which: Integers) -> Floats:
        chances = softmax(log_ways[table] + log_odds[..., None] * shift, axis=-1)
        return np.vecdot(chances, averaged[which])

    bracket = (start - 6 * se)[:, None], (start + 6 * se)[:, None]
    roots = find_root(mean, bracket, args=np.ogrid[: len(cells), :3], tolerances={"xatol": 1e-9})
    # An empty cell leaves the ratio and one of its limits at 0, or at infinity.
    end = np.where(cells[:, signs > 0].all(axis=1), np.inf, -np.inf)
    return np.where(roots.success, roots.x, end[:, None])
