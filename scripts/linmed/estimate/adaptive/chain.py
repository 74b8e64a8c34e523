"""A semi-Markov chain along the genome: quiet probes, short windows and long runs of change."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linmed.core.compiled import kernel
from linmed.core.intervals import Floats, Integers
from linmed.estimate.adaptive.likelihood import Evidence
from linmed.estimate.adaptive.priors import MAX_WIDTH, Rates


class Posterior(NamedTuple):
    """The probability of each step of the chain."""

    faults: Floats  # shaped as in `Evidence`; their sum is that of a quiet probe
    windows: Floats  # shares × windows
    runs: Floats  # kinds × shares × probes
    run_starts: Floats  # probes


def posterior(evidence: Evidence, rates: Rates) -> Posterior:
    """Sum over all paths of the chain, forwards and backwards."""
    (first, width, kind), size = evidence.windows, evidence.linked.size
    by_fault, quiet = _normalised(evidence.faults + np.log(rates.faults)[..., None])
    by_share, weight = _normalised(
        evidence.in_windows + np.log(rates.windows)[kind, :, width - 1].T
    )
    per_probe = evidence.probes.reshape(-1, size)
    peak = per_probe.max(axis=0)
    emission = np.exp(np.maximum(per_probe - peak, -30)).T
    entry = rates.runs.ravel() / rates.run_probes
    stay = np.where(np.append(evidence.linked, False), math.log1p(-1 / rates.run_probes), -np.inf)

    def sweep(order: slice, ends: Integers) -> tuple[NDArray, NDArray, NDArray]:
        windows = np.full((size, MAX_WIDTH), -np.inf)
        windows[ends, width - 1] = weight
        inputs = quiet[order].copy(), peak[order].copy(), emission[order].copy(), stay[order].copy()
        free, scale, runs = _forward(*inputs, windows, entry)
        return free[order], scale[order], runs[order]

    before, forward_scale, forward = sweep(slice(None), first + width - 1)
    after, backward_scale, backward = sweep(slice(None, None, -1), size - 1 - first)
    after = after - before[-1]
    both = np.exp(forward_scale + backward_scale - before[-1] - peak)
    runs = (forward * backward / (emission * entry)).T * both
    return Posterior(
        faults=by_fault * np.exp(before[:-1] + quiet + after[1:]),
        windows=by_share * np.exp(before[first] + weight + after[first + width]),
        runs=runs.reshape(evidence.probes.shape),
        run_starts=np.exp(before[:-1] + backward_scale - before[-1]),
    )


def improved_rates(evidence: Evidence, rates: Rates) -> Rates:
    """Take one step of expectation and maximisation."""
    found = posterior(evidence, rates)
    in_run = found.runs.sum(axis=(0, 1))
    windows, (_, width, kind) = np.zeros_like(rates.windows), evidence.windows
    np.add.at(windows.swapaxes(1, 2), (kind, width - 1), found.windows.T)
    return Rates.from_counts(
        windows=windows,
        runs=found.runs @ (found.run_starts / (in_run + 1e-9)),
        probes_in_runs=float(in_run.sum()),
        faults=found.faults.sum(axis=-1),
    )


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """Return exponentials as shares of their sum over all but the last axis, and its logarithm."""
    axes = tuple(range(logs.ndim - 1))
    peak = logs.max(axes)
    weights = np.exp(np.maximum(logs - peak, -100))
    total = weights.sum(axes)
    return weights / total, peak + np.log(total)


@kernel
def _forward(
    quiet: Floats, peak: Floats, emission: Floats, log_stay: Floats, windows: Floats, entry: Floats
) -> tuple[Floats, Floats, Floats]:
    """Sum over all paths. `free[j]` is the log weight of those between events before probe j.

    Those inside a run at probe j have the log weight `scale[j]`, split among states as `runs[j]`.
    """
    free, scale, runs = np.zeros(len(quiet) + 1), np.empty(len(quiet)), np.empty(emission.shape)
    for probe in range(len(quiet)):
        staying = scale[probe - 1] + log_stay[probe] if probe else -math.inf
        top = max(free[probe], staying)
        enter, stay, total = math.exp(free[probe] - top), math.exp(staying - top), 0.0
        for state in range(len(entry)):
            carried = stay * runs[probe - 1, state] if probe else 0.0
            runs[probe, state] = (enter * entry[state] + carried + 1e-50) * emission[probe, state]
            total += runs[probe, state]
        for state in range(len(entry)):
            runs[probe, state] *= 1 / total
        scale[probe] = top + peak[probe] + math.log(total)

        top = free[probe] + quiet[probe]
        total = 1.0
        for extra in range(-1, min(windows.shape[1], probe + 1)):
            path = scale[probe] if extra < 0 else free[probe - extra] + windows[probe, extra]
            if path > top:
                top, total = path, total * math.exp(top - path) + 1
            elif path > top - 40:
                total += math.exp(path - top)
        free[probe + 1] = top + math.log(total)
    return free, scale, runs
