"""The linear-median paper on the estimator alone: Figure 1, Example 1 and Appendix A."""

from itertools import product

import numpy as np
import polars as pl

from linmed.estimate.linear_median import linear_median
from linmed.reproduce.example_2 import NOISES
from linmed.reproduce.model_4 import ProbeRange, draw_ratios, true_copies
from linmed.reproduce.simulation import Simulation, averaged

REPLICATES = 1000
# The paper's text has lost the true sequence and the grid. The grid here is that of Example 2.
COPIES = true_copies(100, [ProbeRange(11, 30, 3), ProbeRange(46, 50, 4), ProbeRange(66, 85, 1)])
SAMPLES = (20, 50, 100)
HISTOGRAM_DRAWS = 200_000
BIN_WIDTH = 0.25
APPENDIX_NOISES = np.arange(1, 20) / 10
APPENDIX_SHARES = (np.arange(1, 11) / 10).tolist()
APPENDIX_COPIES = range(1, 10)
APPENDIX_DRAWS = 5000
APPENDIX_REPLICATES = 10  # of the paper's whole experiment, to measure its Monte Carlo error


def error_rates(simulation: Simulation) -> pl.DataFrame:
    """Return, for each `a` and `n`, the average share of probes with t̂ ≠ t."""
    rows = []
    for a, n in product(NOISES, SAMPLES):
        rng = simulation.rng("example 1", a, n)
        wrong = [
            np.mean(linear_median(draw_ratios(COPIES, n, a, 1, rng), pi=1) != COPIES)
            for _ in range(simulation.replicates(REPLICATES))
        ]
        rows.append({"a": a, "n": n} | averaged(wrong))
    return pl.DataFrame(rows)


def log_ratio_histogram(simulation: Simulation) -> pl.DataFrame:
    """Return `low high draws` for log2((1 + ε) / (2 + η)), of the draws where it is defined."""
    ratios = draw_ratios(np.array([1]), HISTOGRAM_DRAWS, 1.8, 1, simulation.rng("figure 1"))
    bins, draws = np.unique(np.log2(ratios[ratios > 0]) // BIN_WIDTH, return_counts=True)
    return pl.DataFrame({"low": bins * BIN_WIDTH, "high": (bins + 1) * BIN_WIDTH, "draws": draws})


def mean_to_median_ratios(simulation: Simulation) -> pl.DataFrame:
    """Return a · E X / (log((2 + a) / (2 − a)) · median X) for each π and t.

    The estimator takes this ratio to be 1. As in the paper, `mean` and `variance_over_a` are taken
    over the 19 values of a.
    """
    rows = []
    for pi, t in product(APPENDIX_SHARES, APPENDIX_COPIES):
        rng = simulation.rng("appendix a", pi, t)
        copies = np.full(simulation.replicates(APPENDIX_REPLICATES), t)
        ratios = np.empty((len(APPENDIX_NOISES), len(copies)))
        for row, a in enumerate(APPENDIX_NOISES):
            x = draw_ratios(copies, APPENDIX_DRAWS, a, pi, rng)
            ratios[row] = a * x.mean(axis=1) / (np.log((2 + a) / (2 - a)) * np.median(x, axis=1))
        spread = {"variance_over_a": ratios.var(axis=0, ddof=1).mean()}
        rows.append({"pi": pi, "t": t} | averaged(ratios.mean(axis=0)) | spread)
    return pl.DataFrame(rows)
