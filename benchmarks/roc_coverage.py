"""How often the 95% intervals of AUC and t_0.10 hold the truth.

python -m benchmarks.roc_coverage [independent|correlated] [--trials N] [--mode 1.5]
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.special import ndtr

from benchmarks import cohorts
from benchmarks.timing import print_table
from linmed.core.intervals import Floats
from linmed.estimate.linear_median import median_ratio
from linmed.evaluate.known_regions import probe_analysis
from linmed.roc.curve import Interval, Roc
from linmed.roc.empirical import empirical_roc
from linmed.roc.esbn import esbn_roc
from linmed.roc.esn import Esn
from linmed.roc.model import esbn_auc, esbn_tpf

FPF = 0.1
SKEWS = (-0.75, 0, 0.75)
# Each probe's score, its chromosome, and its state: 1 for a gain and 0 for neutral.
Genome = tuple[Floats, NDArray[np.int64], Floats]


def limits(roc: Roc) -> list[Interval]:
    """Return the default intervals of AUC and t_0.10."""
    return [roc.auc_interval, roc.tpf_interval(FPF)]


def coverage(intervals: list[list[Interval]], truth: Floats) -> Floats:
    """Return the percentage of trials that hold each true value."""
    low, high = np.moveaxis(np.array(intervals), -1, 0)
    return 100 * np.mean((low <= truth) & (truth <= high), axis=0)


def independent(trials: int, mode: float, rng: np.random.Generator) -> Iterator[list[object]]:
    """Yield the coverage of `esbn_roc` in the paper's scenarios."""
    for size, skew0, skew1 in product((20, 50, 200), SKEWS, SKEWS):
        negative, positive = Esn(0, 1, skew0), Esn(mode, 1.5, skew1)
        truth = np.array([esbn_auc(negative, positive), esbn_tpf(negative, positive, FPF)])
        samples = [(negative.draw(size, rng), positive.draw(size, rng)) for _ in range(trials)]
        default = [limits(esbn_roc(*sample)) for sample in samples]
        delong = [[empirical_roc(*sample).auc_interval] for sample in samples]
        yield [
            size,
            skew0,
            skew1,
            *truth.round(3),
            *coverage(default, truth),
            *coverage(delong, truth[:1]),
        ]


def wavy_genome(rng: np.random.Generator, chromosomes: int, regions: int, reach: int) -> Genome:
    """ESN scores whose correlation falls to 1/e in `reach` probes, with regions of uneven size."""
    shape, keep = (chromosomes, 6900 // chromosomes), np.exp(-1 / reach)
    shocks = rng.normal(size=shape) * np.sqrt(1 - keep**2)
    shocks[:, 0] = rng.normal(size=chromosomes)
    shares = ndtr(lfilter([1], [1, -keep], shocks)).ravel()
    state = np.zeros(shares.size)
    for start in rng.choice(23, regions, replace=False) * 300:
        state[start : start + rng.integers(20, 200)] = 1
    scores = np.where(state == 1, Esn(1, 1.5, 0.25).ppf(shares), Esn().ppf(shares))
    return scores, np.repeat(np.arange(chromosomes), shape[1]), state


def tumour_genome(rng: np.random.Generator, samples: int) -> Genome:
    """The linear medians of a new cohort of tumours, with its own shared changes."""
    probes = 3000
    log2, state, *_ = cohorts.tumour(rng, samples, probes, cohorts.place_events(rng, probes))
    scores = median_ratio(np.exp2(log2 - np.nanmedian(log2, axis=0)))
    return scores, np.arange(probes) * cohorts.CHROMOSOMES // probes, state


def correlated(trials: int, rng: np.random.Generator) -> Iterator[list[object]]:
    """Yield the pipeline's coverage, beside that of intervals that take probes as independent."""
    designs: dict[str, Callable[[np.random.Generator], Genome]] = {
        "tumours, 20 samples": partial(tumour_genome, samples=20),
        "waves of 5 probes, 10 regions": partial(wavy_genome, chromosomes=23, regions=10, reach=5),
        "waves of 100, 20 regions": partial(wavy_genome, chromosomes=23, regions=20, reach=100),
        "waves of 100, 10 regions": partial(wavy_genome, chromosomes=23, regions=10, reach=100),
        "waves of 100, 5 regions": partial(wavy_genome, chromosomes=23, regions=5, reach=100),
        "waves of 20, 1 chromosome": partial(wavy_genome, chromosomes=1, regions=5, reach=20),
    }
    for name, design in designs.items():
        found: dict[str, list[list[Interval]]] = {
            "esbn": [],
            "empirical": [],
            "naive": [],
        }
        pooled = []
        for _ in range(trials):
            scores, chromosomes, state = design(rng)
            masks = {"neutral": state == 0, "gain": state == 1}
            curves = probe_analysis("median", "gain", scores, chromosomes, masks).curves
            pooled.append([scores[mask] for mask in masks.values()])
            found["esbn"].append(limits(curves["esbn"]))
            found["empirical"].append(limits(curves["empirical"]))
            found["naive"].append([empirical_roc(*pooled[-1]).auc_interval] * 2)
        # The truth is each model's curve of all trials together.
        groups = [np.concatenate(group) for group in zip(*pooled, strict=True)]
        esbn, empirical = (
            np.array([roc.auc, roc.tpf(FPF)]) for roc in (esbn_roc(*groups), empirical_roc(*groups))
        )
        yield [
            name,
            *coverage(found["esbn"], esbn),
            *coverage(found["empirical"], empirical),
            coverage(found["naive"], empirical)[0],
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["independent", "correlated"])
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--mode", type=float, default=1, help="µ1 of the independent scenarios")
    args = parser.parse_args()
    if args.part != "correlated":
        header = ["n", "ε0", "ε1", "true AUC", "true t_0.10", "AUC, %", "t_0.10, %", "DeLong, %"]
        print_table(header, independent(args.trials, args.mode, np.random.default_rng(1)))
    if args.part != "independent":
        header = ["Genome", "ESBN AUC", "ESBN t_0.10", "Empirical AUC", "Empirical t_0.10"]
        rows = correlated(args.trials, np.random.default_rng(2))
        print_table([*header, "AUC, probes as independent"], rows)


if __name__ == "__main__":
    main()
