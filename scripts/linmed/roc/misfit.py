"""Check whether a fitted distribution describes a group of scores."""

import numpy as np

from linmed.roc.esn import Esn
from linmed.roc.scores import Group

# √n times the Kolmogorov distance from its own fit, which about 1 true ESN sample in 100 exceeds,
# and up to 1 in 8 if it is large and very skewed. A fit at ε = ±1 has one parameter fewer to bend.
CRITICAL_DISTANCE = 1.0
CRITICAL_DISTANCE_AT_BOUNDARY = 1.35
HARMLESS_DISTANCE = 0.01  # a huge sample shows faults too small to move a curve
TIED_SHARE = 0.25
_FEWEST_TIES = 5


def misfit(group: Group, fit: Esn) -> str | None:
    """Return why `fit` does not describe the group, or None if it does."""
    if group.constant:
        return f"all {group.name} have the same score"
    values, first, counts = np.unique(group.sorted, return_index=True, return_counts=True)
    if counts.max() >= max(TIED_SHARE * group.size, _FEWEST_TIES):
        return f"{counts.max() / group.size:.0%} of the {group.name} are tied at one score"
    # Measuring to the middle of each step keeps rounded scores from counting as a poor fit.
    distance = np.abs(fit.cdf(values) - (first + counts / 2) / group.size).max() + 0.5 / group.size
    critical = CRITICAL_DISTANCE_AT_BOUNDARY if abs(fit.epsilon) == 1 else CRITICAL_DISTANCE
    if distance > max(critical / np.sqrt(group.size), HARMLESS_DISTANCE):
        return f"the {group.name} stray from their fit (Kolmogorov distance {distance:.2f})"
    return None
