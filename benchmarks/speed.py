"""Whole runs and the linear median beside their peers: `python -m benchmarks.speed [--huge]`.

Needs GNU time, and R with DNAcopy, data.table and matrixStats.
"""

import argparse
import gzip
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import linmed
from benchmarks.timing import HERE, Cost, command_cost, function_cpu, print_table
from linmed.core.genome import builds

LINMED = (sys.executable, "-m", "linmed")
NEVE = HERE.parents[1] / "shared/data/neve2006_breast_lines"
CBS_VALUES = 2_400_000  # CBS takes each sample alone, so its time is scaled up from so many values
ROW_MEDIANS = """
x <- matrix(rlnorm(240000 * 200, 0, 0.2), 240000); x[runif(length(x)) < 0.02] <- NA
seconds <- function() sum(system.time(matrixStats::rowMedians(x, na.rm = TRUE))[1:2])
cat(median(replicate(3, seconds())))
"""
Rows = Iterator[tuple[object, ...]]


def write_cohort(path: Path, probes: int, samples: int) -> Path:
    """Write tumours with private and shared changes along hg19, a chromosome at a time."""
    rng = np.random.default_rng(probes + samples)
    genome = builds().filter(pl.col("build") == "hg19").head(22)
    noise, effect = rng.uniform(0.12, 0.3, (samples, 1)), rng.uniform(0.25, 0.55, samples)
    with path.open("wb") as file:
        for chrom, length in genome.select("chrom", "length").iter_rows():
            size = round(probes * length / genome["length"].sum())
            log2 = rng.standard_t(6, (samples, size)) * noise + rng.normal(0, 0.04, size)
            for share in [0.5, 0.3, *[1 / samples] * samples]:
                first, width = rng.integers(size), int(size ** rng.uniform(0.2, 1))
                carriers = rng.random(samples) < share
                log2[carriers, first : first + width] += (
                    rng.choice([-1, 1]) * effect[carriers, None]
                )
            log2[rng.random(log2.shape) < 0.01] = np.nan
            start = np.linspace(1e5, length - 1e5, size).astype(int)
            loci = pl.DataFrame({"chrom": chrom, "start": start, "end": start + 59})
            values = pl.DataFrame({f"s{i}": row for i, row in enumerate(log2)}).fill_nan(None)
            table = loci.select(pl.format("{}_{}", "chrom", "start").alias("probe"), pl.all())
            table.hstack(values).write_csv(
                file,
                separator="\t",
                null_value="NA",
                float_precision=4,
                include_header=chrom == "chr1",
            )
    return path


def write_segments(path: Path, samples: int, segments: int = 200) -> Path:
    """Write a SEG file in which no two samples share a breakpoint, and some share an arm."""
    rng = np.random.default_rng(samples)
    genome = builds().filter(pl.col("build") == "hg19").head(22)
    parts = []
    for chrom, length in genome.select("chrom", "length").iter_rows():
        count = round(segments * length / genome["length"].sum())
        ends = np.sort(rng.integers(1, length, (samples, count)))
        ends[:, -1] = length - 20_000
        starts = np.column_stack([np.full(samples, 20_000), ends[:, :-1] + 1])
        shared = rng.choice([-1, 1]) * (rng.random((samples, 1)) < rng.uniform(0, 0.4))
        copies = 2 + shared + rng.choice([-1, 0, 1, 3], ends.shape, p=[0.1, 0.79, 0.1, 0.01])
        table = {
            "ID": np.repeat([f"s{row}" for row in range(samples)], count),
            "chrom": chrom,
            "loc.start": starts.ravel(),
            "loc.end": ends.ravel(),
            "num.mark": (ends - starts).ravel() // 2000 + 2,
            "seg.mean": rng.normal(np.log2(0.3 + 0.35 * copies), 0.03).ravel(),
        }
        parts.append(pl.DataFrame(table).filter(pl.col("loc.start") <= pl.col("loc.end")))
    pl.concat(parts).sort("ID", maintain_order=True).write_csv(
        path, separator="\t", float_precision=4
    )
    return path


def write_genes(path: Path) -> Path:
    """Write 20,000 evenly spaced genes, so that runs pay for a real annotation."""
    genome = builds().filter(pl.col("build") == "hg19")
    genes = genome.select("chrom", start=pl.int_ranges(1, pl.col("length") - 60_000, 155_000))
    table = genes.explode("start").with_columns(
        end=pl.col("start") + 50_000, gene=pl.format("G{}", pl.int_range(pl.len()))
    )
    path.write_bytes(gzip.compress(table.write_csv(separator="\t", include_header=False).encode()))
    return path


def median_cost(*command: object, repeats: int = 3) -> Cost:
    """Return the median cost of a command; `{}` stands for a new folder each time."""
    costs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as out:
            costs.append(command_cost(*(out if word == "{}" else word for word in command)))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def cbs_cpu(matrix: Path, probes: int, samples: int) -> float:
    """Return the CPU seconds of `cbs.R frequency` on the matrix."""
    few, count = matrix.with_suffix(".few"), min(samples, max(CBS_VALUES // probes, 2))
    pl.scan_csv(matrix, separator="\t", infer_schema=False).select(
        pl.nth(range(4 + count))
    ).sink_csv(few, separator="\t")
    cost = command_cost("Rscript", HERE / "cbs.R", "frequency", few, few.with_suffix(".cbs"))
    return cost.cpu * samples / count


def small_runs(folder: Path) -> Rows:
    """Time small runs against Snakemake's start-up: a dry run of a workflow of one rule."""
    (folder / "Snakefile").write_text("rule all:\n    input: []\n")
    snakemake = (sys.executable, "-m", "snakemake")
    bare = (*snakemake, "-n", "-s", folder / "Snakefile", "-d", folder)
    command_cost(*LINMED, "demo", "--out", folder / "demo")  # compiles, if this is the first run
    runs = {
        "`linmed --help`": (*LINMED, "--help"),
        "Demo": (*LINMED, "demo", "--out", "{}"),
        "Demo, nothing to do": (*LINMED, "demo", "--out", folder / "demo"),
        "Demo, by plain Snakemake": (
            *snakemake,
            "--cores",
            "all",
            "--config",
            f"out={folder}/plain",
            "--forceall",
        ),
    }
    if NEVE.exists():
        hg16 = NEVE.parent / "annotation/hg16"
        runs["Neve lines, with genes and labels"] = (
            *(*LINMED, "run", NEVE / "log2ratio.tsv.gz", "--out", "{}"),
            *("--genes", hg16 / "genes.bed.gz", "--cytobands", hg16 / "cytoBand.txt.gz"),
            *("--labels", NEVE / "published_regions.bed"),
        )
    for name, command in runs.items():
        start_up, cost = median_cost(*bare, repeats=5), median_cost(*command, repeats=5)
        yield name, cost.wall, start_up.wall, cost.wall / start_up.wall


def large_runs(folder: Path, shapes: list[tuple[int, int]]) -> Rows:
    """Time whole runs on two cores and on one, against CBS."""
    genes = write_genes(folder / "genes.bed.gz")
    for probes, samples in shapes:
        matrix = write_cohort(folder / "matrix.tsv", probes, samples)
        run = (*LINMED, "run", matrix, "--genes", genes, "--out", "{}", "--cores")
        one, two = (median_cost(*run, cores) for cores in (1, 2))
        cbs = cbs_cpu(matrix, probes, samples)
        shape = f"{probes:,} × {samples:,}"
        yield (
            shape,
            two.cpu,
            round(cbs),
            cbs / two.cpu,
            two.wall,
            one.wall / two.wall,
            round(two.megabytes),
        )


def segmented_runs(folder: Path) -> Rows:
    """Time SEG cohorts, without the tables of genes × samples and with them."""
    genes = ("--genes", write_genes(folder / "genes.bed.gz"))
    for samples, options in (1000, ()), (10_000, ()), (10_000, genes):
        out = folder / f"{samples}-{bool(options)}"
        seg = write_segments(folder / "cohort.seg", samples)
        cost = command_cost(*LINMED, "run", seg, "--out", out, *options)
        working = sum(file.stat().st_size for file in (out / ".linmed").rglob("*")) / 1e6
        name = f"{samples:,}" + ", with genes" * bool(options)
        yield name, cost.cpu, round(cost.megabytes), round(working)


def growing_cohort(folder: Path) -> Rows:
    """Time a folder of 200 files of 244,000 probes: first, with one more, and then unchanged."""
    matrix = pl.read_csv(
        write_cohort(folder / "matrix.tsv", 244_000, 201), separator="\t", infer_schema=False
    )
    arrays, out = folder / "arrays", folder / "growing"
    arrays.mkdir()
    samples = matrix.columns[4:]
    stages = {"200 files": samples[:-1], "One more": samples[-1:], "Nothing to do": []}
    for stage, arrivals in stages.items():
        for name in arrivals:
            matrix.select(*matrix.columns[:4], name).write_csv(
                arrays / f"{name}.tsv", separator="\t"
            )
        before = set(out.glob(".linmed/results/kept/*/index.json"))
        cost = command_cost(*LINMED, "run", arrays, "--out", out)
        parsed = set(out.glob(".linmed/results/kept/*/index.json")) - before
        yield stage, len(parsed), cost.cpu, cost.wall


def linear_medians(folder: Path) -> Rows:
    """Time the kernel against matrixStats, and the whole job of median.R against that script."""
    rng = np.random.default_rng(1)
    ratios = rng.lognormal(0, 0.2, (240_000, 200))
    ratios[rng.random(ratios.shape) < 0.02] = np.nan
    ours = function_cpu(lambda: linmed.linear_median(ratios, 0.4))
    peer = float(subprocess.check_output(["Rscript", "-e", ROW_MEDIANS]))
    yield "`linear_median`", ours, "`matrixStats::rowMedians`", peer, peer / ours

    matrix = write_cohort(folder / "matrix.tsv", 240_000, 200)
    ours = median_cost(sys.executable, HERE / "median.py", matrix, folder / "ours.tsv").cpu
    peer = median_cost("Rscript", HERE / "median.R", matrix, folder / "peer.tsv").cpu
    yield "File to file, `median.py`", ours, "`median.R`", peer, peer / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="add 1,000,000 × 500 (8 GB of disk)")
    shapes = [(240_000, 200), (2_000_000, 8), (3_000, 3_000)]
    shapes += [(1_000_000, 500)] * parser.parse_args().huge
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_table(["Run", "Wall s", "Snakemake's start-up, s", "Ratio"], small_runs(folder))
        print_table(["linmed", "CPU s", "Peer", "CPU s", "Times faster"], linear_medians(folder))
        print_table(["Run", "Files parsed", "CPU s", "Wall s"], growing_cohort(folder))
        print_table(["SEG samples", "CPU s", "Peak MB", "Working MB"], segmented_runs(folder))
        header = ["Probes × samples", "CPU s", "CBS, CPU s", "Times less CPU", "Wall s"]
        print_table([*header, "Two cores over one", "Peak MB"], large_runs(folder, shapes))


if __name__ == "__main__":
    main()
