"""linmed's segments beside DNAcopy's: breakpoints found, and CPU time.

python -m benchmarks.segments [CORIELL_FOLDER]
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchmarks.timing import HERE, function_cpu, print_table
from linmed.core.genome import CHROM, CHROMOSOMES, chromosome_slices
from linmed.prepare.noise import probe_noise
from linmed.prepare.segment import segment

SLACK = 2  # probes by which a breakpoint may be off


class Samples(NamedTuple):
    """Each probe's chromosome, and samples × probes of log2 ratios and of the true levels."""

    chrom: pl.Series
    log2: NDArray[np.float32]
    truth: NDArray[np.floating]


def simulated(samples: int, probes: int, changes: int, *, rough: bool, seed: int = 1) -> Samples:
    """Changes of 2 probes to a chromosome in impure tumours; `rough` adds heavy tails and waves."""
    rng = np.random.default_rng(seed)
    size = probes // 20
    truth, log2 = np.empty((samples, probes)), np.empty((samples, probes), np.float32)
    for sample in range(samples):
        copies = np.full(probes, 2)
        for first in rng.integers(probes, size=changes):
            stop = min(first + int(2 * (size / 2) ** rng.random()), (first // size + 1) * size)
            copies[first:stop] = rng.choice([0, 1, 3, 4, 10], p=[0.05, 0.4, 0.4, 0.1, 0.05])
        truth[sample] = np.log2(1 + rng.uniform(0.4, 0.9) * (copies / 2 - 1))
        errors = rng.standard_t(5, probes) if rough else rng.normal(size=probes)
        wave = np.convolve(rng.normal(size=probes), np.hanning(60), "same")
        log2[sample] = truth[sample] + rng.uniform(0.08, 0.25) * errors
        log2[sample] += rough * rng.uniform(0, 0.05) * wave / wave.std()
    return Samples(pl.Series(np.repeat(CHROMOSOMES[:20], size), dtype=CHROM), log2, truth)


def coriell(folder: Path) -> Samples:
    """The 15 cell strains of Snijders et al. (2001), whose karyotypes are known."""
    table = pl.read_csv(folder / "log2ratio.tsv.gz", separator="\t", null_values="NA")
    names = table.columns[4:]
    truth = np.zeros((len(names), table.height))
    labels = pl.read_csv(folder / "truth_by_sample.tsv", separator="\t")
    for name, first, last in labels["sample", "first_row", "last_row"].rows():
        truth[names.index(name), first - 1 : last] = 1
    return Samples(table["chrom"].cast(CHROM), table[names].to_numpy().T.astype(np.float32), truth)


def cbs_segments(chrom: pl.Series, log2: NDArray[np.float32]) -> tuple[pl.DataFrame, float]:
    """Return DNAcopy's `sample first stop mean`, and the CPU seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        matrix, segments = Path(folder, "matrix.tsv"), Path(folder, "segments.tsv")
        table = pl.DataFrame(log2, orient="col").fill_nan(None)
        table.insert_column(0, chrom.to_physical().alias("chrom")).write_csv(matrix, separator="\t")
        command = ["Rscript", HERE / "segments.R", matrix, segments]
        seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
        found = pl.read_csv(segments, separator="\t", infer_schema_length=None)
    return found.cast({"first": pl.Int64, "stop": pl.Int64}), seconds


def own_firsts(samples: Samples) -> list[NDArray[np.int64]]:
    """Return the first probe of each of linmed's segments, by sample."""
    chromosomes = chromosome_slices(pl.DataFrame({"chrom": samples.chrom}))
    found = []
    for log2 in samples.log2:
        measured = np.flatnonzero(np.isfinite(log2))
        firsts = np.unique(measured.searchsorted([rows.start for rows in chromosomes.values()]))
        values = log2[measured]
        found.append(measured[segment(values, firsts[firsts < values.size], probe_noise(values))])
    return found


def accuracy(samples: Samples, firsts: list[NDArray[np.int64]]) -> tuple[int, int, int, float]:
    """Return the true breakpoints found and missed, the false ones, and F1."""
    found = missed = false = 0
    for log2, truth, first in zip(samples.log2, samples.truth, firsts, strict=True):
        measured = np.flatnonzero(~np.isnan(log2))
        inner = np.diff(samples.chrom.to_physical().to_numpy()[measured], prepend=-1) == 0
        true = set(np.flatnonzero(inner & (np.diff(truth[measured], prepend=0) != 0)))
        for cut in np.searchsorted(measured, first):
            if inner[cut]:
                near = [at for at in true if abs(at - cut) <= SLACK]
                true -= set(sorted(near)[:1])
                found, false = found + bool(near), false + (not near)
        missed += len(true)
    return found, missed, false, 2 * found / max(2 * found + missed + false, 1)


def compare(name: str, samples: Samples) -> Iterator[tuple[object, ...]]:
    """Yield a row for each method."""
    theirs, their_seconds = cbs_segments(samples.chrom, samples.log2)
    firsts = [part["first"].to_numpy() for part in theirs.partition_by("sample")]
    seconds = function_cpu(lambda: own_firsts(samples))
    yield name, "DNAcopy", *accuracy(samples, firsts), their_seconds, 1
    speed = round(their_seconds / seconds)
    yield name, "linmed", *accuracy(samples, own_firsts(samples)), seconds, speed


def main() -> None:
    cohorts = {
        "50 × 2,400, normal": simulated(50, 2_400, 20, rough=False),
        "50 × 2,400, rough": simulated(50, 2_400, 20, rough=True),
        "20 × 40,000, normal": simulated(20, 40_000, 50, rough=False),
        "20 × 40,000, rough": simulated(20, 40_000, 50, rough=True),
        "4 × 240,000, rough": simulated(4, 240_000, 100, rough=True),
    }
    if sys.argv[1:]:
        cohorts["Coriell"] = coriell(Path(sys.argv[1]))
    print_table(
        ["Samples × probes", "Method", "Found", "Missed", "False", "F1", "CPU s", "Speed"],
        (row for name, samples in cohorts.items() for row in compare(name, samples)),
    )


if __name__ == "__main__":
    main()
