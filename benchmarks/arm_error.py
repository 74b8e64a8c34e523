"""Arm states against allele-based calls: `python -m benchmarks.arm_error DATA [--refit]`.

DATA has a folder for each tumour type, with `segments.seg.gz` on hg19 and `arm_calls.tsv`:
`sample`, then -1, 0, 1 or NA for each arm. `--refit` fits the model's prior anew, to all cohorts
and to all but each, which takes some minutes.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.special import expit

import linmed
from benchmarks.timing import print_table
from linmed.core.cohort import Cohort
from linmed.core.intervals import Floats
from linmed.estimate.arms import arm_states
from linmed.prepare.ploidy import lattice, segment_states
from linmed.prepare.ploidy.genomes import genomes_of
from linmed.prepare.ploidy.lattice import Prior
from linmed.prepare.ploidy.model import PRIOR, fit_ploidy
from linmed.prepare.ploidy.scale import common_scale

# Every fit starts from these round values, and is drawn slightly towards them.
START = Prior(15, 3, 10, 0.05, 1, 0.4, 0.15, 0.15, 0.2, 0.1)
PULL = 0.02


class Scored:
    """A cohort as given, and its samples × arms of true calls and of median log2 ratios."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        self.cohort = cohort = linmed.read_cohort(folder / "segments.seg.gz", normalise="none")
        calls = pl.read_csv(folder / "arm_calls.tsv", separator="\t", null_values="NA")
        calls = cohort.samples[["sample"]].join(calls, "sample", "left", maintain_order="left")
        self.arms = calls.columns[1:]
        self.truth = calls[self.arms].cast(float).to_numpy()
        self.levels = np.column_stack([arm_levels(cohort, arm) for arm in self.arms])

        genomes, free = genomes_of(cohort.segments, len(calls)), np.full(len(calls), np.nan)
        scale = common_scale(genomes, cohort.samples, free)
        self.counts = lattice.evidence(genomes, scale.linear(genomes.log2, genomes.sample))
        self.ratios = scale.linear(self.levels, np.arange(len(calls))[:, None])

    def error(self, states: NDArray) -> float:
        """Return the share of the known calls that differ. A missing state differs."""
        return float((states.clip(-1, 1) != self.truth)[~np.isnan(self.truth)].mean())

    def threshold_error(self, limit: float, centred: bool) -> float:
        levels = self.levels - centred * np.nanmedian(self.levels, axis=1, keepdims=True)
        return self.error(np.sign(levels) * (np.abs(levels) > limit))

    def states(self, prior: Prior = PRIOR, normalise: str = "ploidy") -> Floats:
        states = arm_states(refitted(self.cohort, 1.0, prior, normalise))
        rows = [states["arm"].index_of(arm) for arm in self.arms]
        return states[rows, 4:].cast(float).to_numpy().T

    def misses(self, prior: Prior) -> Floats:
        """Return the posterior probability of a wrong call, for each known arm, weighted."""
        weights = lattice.posterior(self.counts, np.zeros(len(self.counts), bool), prior)
        sample, arm = np.nonzero(~np.isnan(self.truth + self.levels))
        bins = np.interp(self.ratios[sample, arm], lattice.RATIOS, np.arange(lattice.RATIOS.size))
        above, below = np.modf(bins.clip(max=lattice.RATIOS.size - 1.001))
        steps = lattice.IN_STEPS.T
        lost, gained = expit(25 * (-steps - 0.5)), expit(25 * (steps - 0.5))
        chances = weights @ np.array([lost, 1 - lost - gained, gained], np.float32)
        call, below = self.truth[sample, arm].astype(int) + 1, below.astype(int)
        right = (
            chances[call, sample, below] * (1 - above) + chances[call, sample, below + 1] * above
        )
        return (1 - right) / np.sqrt(right.size)


def arm_levels(cohort: Cohort, arm: str) -> Floats:
    """Return each sample's median log2 ratio over the bases of an arm."""
    place = cohort.arms.row(by_predicate=pl.col("arm") == arm, named=True)
    pieces = cohort.segments.filter(chrom=place["chrom"]).with_columns(
        pl.col("start").clip(place["start"]), pl.col("end").clip(upper_bound=place["end"])
    )
    on_arm = genomes_of(pieces.filter(pl.col("start") <= pl.col("end")), cohort.samples.height)
    return on_arm.quantile(on_arm.share)


def refitted(
    cohort: Cohort, factors: Floats | float, prior: Prior = PRIOR, normalise: str = "ploidy"
) -> Cohort:
    """Return the cohort with each sample's log2 ratios multiplied, and its model fitted anew."""
    factor, sample = np.ones(cohort.samples.height) * factors, cohort.segments["sample"].to_numpy()
    segments = cohort.segments.with_columns(pl.col("mean") * factor[sample])
    samples = cohort.samples.with_columns(pl.col("noise", "waviness") * factor, offset=None)
    samples = fit_ploidy(samples, segments, normalise, prior)
    centred = segments.with_columns(pl.col("mean") - samples["offset"].gather(sample))
    return replace(cohort, samples=samples, segments=segment_states(samples, centred))


def fitted_prior(cohorts: Sequence[Scored]) -> Prior:
    """Return the prior with the least Brier score."""

    def prior_at(logs: Floats) -> Prior:
        return Prior(*(np.array(START) * np.exp(logs - 1)).tolist())

    def residuals(logs: Floats) -> Floats:
        misses = [each.misses(prior_at(logs)) / np.sqrt(len(cohorts)) for each in cohorts]
        return np.concatenate([*misses, PULL * (logs - 1)])

    found = least_squares(residuals, np.ones(len(START)), diff_step=0.05, ftol=1e-3, max_nfev=4)
    return prior_at(found.x)


def error_rows(cohorts: Sequence[Scored], refit: bool) -> Iterator[list[object]]:
    def row(name: str, errors: list[float]) -> list[object]:
        return [name, *(f"{error:.3f}" for error in errors), f"{np.mean(errors):.4f}"]

    yield row("As given, ±0.2", [each.threshold_error(0.2, False) for each in cohorts])
    yield row("Median arm, ±0.1", [each.threshold_error(0.1, True) for each in cohorts])
    for normalise in ("mode", "median", "ploidy"):
        errors = [each.error(each.states(PRIOR, normalise)) for each in cohorts]
        yield row(f"`--normalise {normalise}`", errors)
    if refit:
        prior = fitted_prior(cohorts)
        yield row(f"{prior}", [each.error(each.states(prior)) for each in cohorts])
        priors = [fitted_prior([other for other in cohorts if other is not c]) for c in cohorts]
        errors = [each.error(each.states(p)) for each, p in zip(cohorts, priors, strict=True)]
        yield row("Prior fitted to the other cohorts", errors)


def kept_states(cohort: Cohort) -> list[float]:
    """Return the share of arm states that stay when all samples, or a third, are scaled."""
    third = np.arange(cohort.samples.height) % 3 == 0
    factors = [1.0, 0.301, 0.693, np.where(third, 0.301, 1), np.where(third, 0.693, 1)]
    given, *scaled = (arm_states(refitted(cohort, f))[:, 4:].fill_null(9) for f in factors)
    return [float((given.to_numpy() == each.to_numpy()).mean()) for each in scaled]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--refit", action="store_true")
    parser.add_argument("--scale", type=Path, nargs="*", default=[], help="more cohorts to scale")
    args = parser.parse_args()
    cohorts = [Scored(calls.parent) for calls in sorted(args.data.glob("*/arm_calls.tsv"))]
    print_table(["Rule", *(c.name for c in cohorts), "Mean"], error_rows(cohorts, args.refit))
    scaled = {each.name: each.cohort for each in cohorts}
    scaled |= {path.parent.name: linmed.read_cohort(path) for path in args.scale}
    print_table(
        ["Arm states kept", "× 0.301", "× 0.693", "A third × 0.301", "A third × 0.693"],
        ([name, *kept_states(cohort)] for name, cohort in scaled.items()),
    )


if __name__ == "__main__":
    main()
