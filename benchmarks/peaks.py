"""Peaks on cohorts with planted drivers, beside the peaks of DNAcopy's frequency.

python -m benchmarks.peaks
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchmarks.segments import cbs_segments
from benchmarks.timing import print_table
from linmed.core.genome import CHROM, builds
from linmed.core.intervals import coverage, with_positions
from linmed.core.states import SIGNS
from linmed.peaks.search import focal_peaks
from linmed.prepare.cohort import cohort_from_matrix

GENOME = builds().filter(pl.col("build") == "hg19").head(22)
CENTROMERES = dict(GENOME["chrom", "centromere"].rows())
NEAR = 5_000_000  # a peak within this many bases of a driver is taken to be that driver's
SEEDS = range(1, 11)


class Tumours(NamedTuple):
    """Probes, log2 ratios as samples × probes, and the drivers' `chrom position call`."""

    probes: pl.DataFrame
    log2: NDArray[np.float32]
    drivers: pl.DataFrame


def tumours(samples: int, probes: int, drivers: int, seed: int, passengers: int = 25) -> Tumours:
    """Simulate impure tumours with shared arm changes, passengers, and drivers in 10–30%.

    Drivers' events are as long and as high as passengers: only their place gives them away.
    """
    rng = np.random.default_rng(seed)
    bounds = np.append(0, GENOME["length"].to_numpy().cumsum())
    places = np.sort(rng.integers(bounds[-1], size=probes))
    arms = np.sort(np.append(bounds, bounds[:-1] + GENOME["centromere"].to_numpy()))
    arm_shares, arm_signs = rng.beta(0.7, 3, arms.size - 1), rng.choice([-1, 1], arms.size - 1)
    targets = np.sort(rng.integers(bounds[-1], size=drivers))
    shares, signs = rng.uniform(0.1, 0.3, drivers), rng.choice([-1, 1], drivers)

    def add_event(copies: NDArray[np.float64], place: int, sign: int) -> None:
        length = 500_000 * 80 ** rng.random()
        chrom = np.searchsorted(bounds, place, "right") - 1
        ends = place + length * (np.array([0, 1]) - rng.random())
        first, stop = np.searchsorted(places, ends.clip(bounds[chrom], bounds[chrom + 1]))
        copies[first:stop] += sign * rng.choice([1, 1, 1, 2, 6 if sign > 0 else 2])

    log2 = np.empty((samples, probes), np.float32)
    for sample in range(samples):
        arm_copies = 2.0 + arm_signs * (rng.random(arms.size - 1) < arm_shares)
        copies = arm_copies[np.searchsorted(arms, places, "right") - 1]
        for place in rng.integers(bounds[-1], size=rng.poisson(passengers)):
            add_event(copies, place, rng.choice([-1, 1]))
        for driver in np.flatnonzero(rng.random(drivers) < shares):
            add_event(copies, targets[driver], signs[driver])
        log2[sample] = np.log2(1 + rng.uniform(0.4, 0.9) * (copies.clip(0) / 2 - 1))
        log2[sample] += rng.uniform(0.08, 0.2) * rng.standard_t(6, probes)

    def loci(places: NDArray[np.int64]) -> pl.DataFrame:
        chrom = np.searchsorted(bounds, places, "right") - 1
        return pl.DataFrame(
            {"chrom": GENOME["chrom"][chrom], "position": places - bounds[chrom] + 1}
        )

    table = loci(places).select(
        "chrom", probe=pl.format("p{}", pl.row_index()), start="position", end="position"
    )
    calls = pl.Series("call", np.where(signs > 0, "gain", "loss"), pl.String)
    return Tumours(table, log2, loci(targets).with_columns(calls))


def own_peaks(cohort: Tumours) -> pl.DataFrame:
    """Return linmed's peaks at its defaults, whether or not they are flagged as germline."""
    names = [f"s{sample:04d}" for sample in range(len(cohort.log2))]
    return focal_peaks(cohort_from_matrix(cohort.probes, cohort.log2, names), CENTROMERES)


def frequency_peaks(cohort: Tumours, threshold: float = 0.2, share: float = 0.2) -> pl.DataFrame:
    """Return the top of each stretch that `cbs.R frequency` calls, out to the flanking probes."""
    log2 = cohort.log2 - np.median(cohort.log2, axis=1, keepdims=True)
    segments, _ = cbs_segments(cohort.probes["chrom"], log2)
    chrom = cohort.probes["chrom"]
    peaks = []
    for call, sign in SIGNS.items():
        first, stop = segments.filter(sign * pl.col("mean") > threshold)["first", "stop"]
        counts = coverage(first.to_numpy(), stop.to_numpy(), chrom.len())
        called = counts >= share * len(log2)
        runs = pl.DataFrame({"chrom": chrom, "called": called}).to_struct().rle_id().to_numpy()
        for run in np.unique(runs[called]):
            top = np.flatnonzero((runs == run) & (counts == counts[runs == run].max()))
            rows = np.flatnonzero(chrom == chrom[int(top[0])])
            peaks.append(
                (chrom[int(top[0])], call, max(top[0] - 1, rows[0]), min(top[-1] + 1, rows[-1]) + 1)
            )
    schema = pl.Schema({"chrom": CHROM, "call": pl.String, "first": pl.Int64, "stop": pl.Int64})
    return with_positions(pl.DataFrame(peaks, schema, orient="row"), cohort.probes)


def match(peaks: pl.DataFrame, drivers: pl.DataFrame) -> pl.DataFrame:
    """Return the `driver`, `distance` and `width` of the closest peak to each driver with one."""
    distance = pl.max_horizontal(
        pl.col("start") - pl.col("position"), pl.col("position") - pl.col("end"), 0
    )
    return (
        drivers.with_row_index("driver")
        .join(peaks.with_row_index("peak"), on=["chrom", "call"])
        .select("driver", "peak", distance=distance, width=pl.col("end") - pl.col("start"))
        .filter(pl.col("distance") <= NEAR)
        .sort("distance", "peak", "driver")
        .unique("driver", keep="first", maintain_order=True)
    )


def rows(samples: int, probes: int, *, with_peer: bool) -> Iterator[tuple[object, ...]]:
    """Yield a row for each method, summed over the seeds."""
    methods = {"linmed": own_peaks} | ({"CBS frequency": frequency_peaks} if with_peer else {})
    for name, method in methods.items():
        matches, planted, false, quiet = [], 0, 0, 0
        for seed in SEEDS:
            cohort = tumours(samples, probes, 12, seed)
            peaks = method(cohort)
            matches.append(match(peaks, cohort.drivers))
            planted += cohort.drivers.height
            false += peaks.height - matches[-1]["peak"].n_unique()
            quiet += method(tumours(samples, probes, 0, seed)).is_empty()
        found = pl.concat(matches)
        yield (
            *(f"{samples} × {probes:,}", name, f"{found.height} of {planted}"),
            *((found["distance"] == 0).mean(), np.median(found["width"]) / 1e6, false),
            f"{quiet} of {len(SEEDS)}",
        )


def main() -> None:
    shapes = [(60, 5_000, True), (100, 30_000, False), (500, 10_000, False)]
    print_table(
        [
            *("Samples × probes", "Method", "Drivers with a peak", "Held by its region"),
            *("Median region, Mb", "False peaks", "No peak among passengers alone"),
        ],
        (row for *shape, peer in shapes for row in rows(*shape, with_peer=peer)),
    )


if __name__ == "__main__":
    main()
