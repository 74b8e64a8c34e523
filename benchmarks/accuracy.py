"""The adaptive caller's errors at default settings: `python -m benchmarks.accuracy [DATA]`.

DATA is a folder of real cohorts, each a subfolder with `log2ratio.tsv.gz`, to plant changes in.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks import cohorts
from benchmarks.scenarios import SCENARIOS, Known, as_cohort, planted_in_real, simulate
from benchmarks.timing import HERE, print_table
from linmed.core.states import SIGNS
from linmed.estimate.caller import call_shared
from linmed.estimate.regions import shared_regions

PROBES = 10_000
PEER_COHORTS = [  # kind, samples, and a and π of the paper's model
    *(("tumour", samples) for samples in (20, 50, 100)),
    *(
        ("paper", 50, *pair)
        for pair in [(0.2, 0.3), (0.5, 0.3), (0.5, 0.6), (0.95, 0.3), (0.95, 0.6)]
    ),
]
REAL_ARRAYS = {  # probes in the running median that removes each array's own changes
    "snijders2001_coriell": 41,
    "nakao2004_colorectal": 15,
    "sircoulomb2010_breast_244k": 101,
    "hicks2006_breast_roma": 101,
}
MEASURES = [
    "error",
    "missed_focal",
    "missed_broad",
    "false_probes",
    "false_regions",
    "false_unflagged",
    "pi_error",
]


def peer_cohort(kind: str, samples: int, *paper: float, seed: int) -> Known:
    """Return what `cohorts.py make` would write."""
    rng = np.random.default_rng(seed)
    if kind == "paper":
        log2, state, _, share, focal = cohorts.paper(rng, samples, PROBES, *paper)
    else:
        events = cohorts.place_events(rng, PROBES) if kind == "tumour" else []
        log2, state, _, share, focal = cohorts.tumour(rng, samples, PROBES, events)
    return Known(as_cohort(log2.round(4), cohorts.CHROMOSOMES), state, share, focal)


def judged(known: Known) -> dict[str, float]:
    """Return the rates of `cohorts.py score`, of false unflagged regions, and the error of `pi`."""
    calls = call_shared(known.cohort)
    table = pd.DataFrame(calls.select("probe", "chrom", "call").to_dict(as_series=False))
    rates = cohorts.score(table.assign(state=known.state, focal=known.focal), table)
    broad = (np.abs(known.state) == 1) & ~known.focal
    errors = np.abs(calls["pi"].to_numpy() - known.share)[broad]
    regions = shared_regions(calls, known.cohort).filter(pl.col("flag").is_null())
    false = [
        np.isin(known.state[first:stop], [0, -SIGNS[call]]).all()
        for first, stop, call in regions["first", "stop", "call"].rows()
    ]
    return rates | {
        "false_unflagged": sum(false) / max(len(false), 1),
        "pi_error": errors.mean() if errors.size else 0.0,
    }


def mean_rates(make: Callable[..., Known], seeds: Iterable[int]) -> list[str]:
    """Return `MEASURES`, averaged over the seeds."""
    rates = pl.DataFrame([judged(make(seed=seed)) for seed in seeds])
    return [f"{rate:.3f}" for rate in rates.select(MEASURES).mean().row(0)]


def beside_peers(design: tuple, seeds: Iterable[int]) -> list[str]:
    """Return a cohort's name, the least error of a peer at defaults and tuned, and our rates."""
    kind, *numbers = design
    options = zip(("samples", "a", "pi"), numbers, strict=False)
    name = " ".join([kind, *(f"--{option} {value}" for option, value in options)])
    peers = pl.read_csv(HERE / "peers.tsv", separator="\t")
    peers = peers.filter(pl.col("cohort").str.starts_with(f"{name} "))
    best = peers.group_by("tuned_on_truth").agg(pl.min("error")).sort("tuned_on_truth")["error"]
    return [name, *(f"{e:.3f}" for e in best), *mean_rates(partial(peer_cohort, *design), seeds)]


def null_row(name: str, make: Callable[..., Known], seeds: range) -> list[object]:
    """Count the cohorts with a call, and those with a call where under a tenth are carriers."""
    rates = pl.DataFrame([judged(make(seed=seed)) for seed in seeds])
    return [name, len(seeds), (rates["regions"] > 0).sum(), (rates["false_regions"] > 0).sum()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    seeds = range(1, args.seeds + 1)

    header = ["cohort", "best peer, defaults", "best peer, tuned", *MEASURES]
    print_table(header, (beside_peers(design, seeds) for design in PEER_COHORTS))
    others = {name: partial(simulate, s) for name, s in SCENARIOS.items() if s.widths}
    for name, flatten in REAL_ARRAYS.items() if args.data else ():
        planted = partial(planted_in_real, args.data / name / "log2ratio.tsv.gz", flatten)
        others |= {name: partial(planted, False), f"{name}, shuffled": partial(planted, True)}
    print_table(
        ["cohort", *MEASURES], ([n, *mean_rates(make, seeds)] for n, make in others.items())
    )
    nulls = {"null --samples 50": partial(peer_cohort, "null", 50)}
    nulls |= {name: partial(simulate, s) for name, s in SCENARIOS.items() if not s.widths}
    header = ["cohort", "seeds", "with a region", "with a false region"]
    print_table(
        header, (null_row(name, make, range(1, 3 * args.seeds + 1)) for name, make in nulls.items())
    )


if __name__ == "__main__":
    main()
