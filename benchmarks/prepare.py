"""Time the preparation of SEG cohorts of growing size, and score the checks of samples.

python -m benchmarks.prepare [SEG...]

Each SEG file is a real cohort with TCGA's barcodes, whose first 12 characters name the patient.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import cohorts
from benchmarks.timing import function_cpu, print_table
from linmed.core.errors import InputError
from linmed.core.genome import builds
from linmed.core.profiles import SegmentedProfiles
from linmed.prepare.arrays import Array, arrays_in_memory
from linmed.prepare.cohort import cohort_from_matrix, prepare_cohort
from linmed.read.arrays import ArrayFile
from linmed.read.options import ReadOptions

PROBES, SAMPLES = 10_000, 50
SEGMENTS_PER_CHROMOSOME = 9
DRAWS = 10


def simulated_flags(rng: np.random.Generator) -> Iterator[tuple[str, str]]:
    """Five tumours are hybridised twice, with fresh noise, and two others are reversed."""
    chrom, rank = np.divmod(np.arange(PROBES), PROBES // cohorts.CHROMOSOMES)
    probes = pl.select(
        probe=pl.int_range(PROBES),
        chrom=pl.format("chr{}", pl.Series(chrom + 1)),
        start=(rank + 1) * cohorts.SPACING,
        end=(rank + 1) * cohorts.SPACING + 60,
    )
    found = np.zeros(3, int)
    for _ in range(DRAWS):
        copies = cohorts.tumour_copies(rng, SAMPLES, PROBES, cohorts.place_events(rng, PROBES))[0].T
        log2 = np.log2(1 + rng.uniform(0.5, 1, (SAMPLES, 1)) * (copies / 2 - 1))
        log2[5:10], log2[10:12] = log2[:5], -log2[10:12]
        log2 += rng.standard_t(6, log2.shape) * rng.uniform(0.08, 0.25, (SAMPLES, 1))
        cohort = cohort_from_matrix(probes, log2, [f"s{row:03}" for row in range(SAMPLES)])
        flags = cohort.samples["flag"].fill_null("").str
        found += [
            flags.contains("duplicate")[:5].sum(),
            flags.contains("reversal")[10:12].sum(),
            flags.contains("duplicate|reversal")[12:].sum(),
        ]
    kinds = {"duplicate pairs": 5, "reversed signs": 2, "sound samples": SAMPLES - 12}
    for (kind, total), count in zip(kinds.items(), found, strict=True):
        yield kind, f"{count} of {total * DRAWS}"


def real_checks(rng: np.random.Generator, path: Path) -> tuple[object, ...]:
    """Count the duplicates, and the stops in draws of 40 with none, 8 or 20 reversed."""
    (profiles,) = ArrayFile(path).load(ReadOptions(), path.parent)
    arrays = arrays_in_memory(profiles)
    samples = prepare_cohort(arrays).samples.with_columns(patient=pl.col("sample").str.head(12))
    twins = samples.filter(pl.col("flag").str.contains("duplicate"))
    right = (twins["patient"] == twins["closest"].str.head(12)).sum()

    def reverse(array: Array) -> Array:
        return replace(array, load=lambda: -array.load())

    def stops(reversals: int) -> bool:
        drawn = [arrays[row] for row in rng.choice(len(arrays), 40, replace=False)]
        try:
            prepare_cohort([*map(reverse, drawn[:reversals]), *drawn[reversals:]])
        except InputError as error:
            return "mirror" in str(error)
        return False

    stopped = (sum(stops(reversals) for _ in range(DRAWS)) for reversals in (0, 8, 20))
    return path.parent.name, samples["patient"].is_duplicated().sum(), len(twins), right, *stopped


def seg_cohort(rng: np.random.Generator, samples: int) -> SegmentedProfiles:
    sizes = builds().filter(build="hg19")[:23]
    shares = rng.dirichlet(np.ones(SEGMENTS_PER_CHROMOSOME), (samples, sizes.height)).cumsum(axis=2)
    lengths = sizes["length"].to_numpy()[:, None] - SEGMENTS_PER_CHROMOSOME
    end = (shares * lengths).astype(int) + np.arange(1, SEGMENTS_PER_CHROMOSOME + 1)
    start = end - np.diff(end, axis=2, prepend=0) + 1
    sample, chrom, _ = np.indices(end.shape).reshape(3, -1)
    log2 = rng.choice([-0.5, 0, 0, 0, 0.4], end.size) + rng.normal(0, 0.03, end.size)
    table = pl.select(
        sample=pl.Series(sample).cast(pl.String).str.zfill(6),
        chrom=sizes["chrom"].gather(chrom),
        start=start.ravel(),
        end=end.ravel(),
        markers=(end - start).ravel() // 3000 + 1,
        log2=log2.astype(np.float32),
    )
    return SegmentedProfiles(table, format="SEG")


def seg_times(rng: np.random.Generator) -> Iterator[tuple[int, float]]:
    for samples in (1000, 10_000):
        arrays = arrays_in_memory(seg_cohort(rng, samples))
        yield samples, function_cpu(partial(prepare_cohort, arrays), repeats=1)


def main() -> None:
    rng = np.random.default_rng(1)
    print_table(["Kind", "Flagged"], simulated_flags(rng))
    heads = ["Cohort", "Repeats", "Flagged", "Rightly", "Stops: 0", "8", "20 reversed"]
    print_table(heads, (real_checks(rng, Path(path)) for path in sys.argv[1:]))
    print_table(["SEG samples", "CPU s"], seg_times(rng))


if __name__ == "__main__":
    main()
