"""Time every reader of arrays at real size, and a folder of scanner files beside limma.

python -m benchmarks.readers [--arrays 40]
"""

import argparse
import gzip
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks import array_files
from benchmarks.timing import HERE, command_cost, function_cpu, print_table
from linmed.core.profiles import Profiles
from linmed.read.arrays import ArrayFile
from linmed.read.options import ReadOptions


def files(folder: Path) -> Iterator[tuple[str, Path, int]]:
    """Yield what each file is, its path, and the number of lines above its table."""
    matrix = array_files.matrix(folder / "matrix.tsv", 240_000, 200)
    yield "matrix, 240,000 × 200", matrix, 0
    with matrix.open("rb") as plain, gzip.open(folder / "matrix.tsv.gz", "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)
    yield "the same, gzipped", folder / "matrix.tsv.gz", 0
    yield "matrix, 2,500 × 1", array_files.matrix(folder / "small.tsv", 2500, 1), 0
    yield "matrix, 2,500 × 5,000", array_files.matrix(folder / "wide.tsv", 2500, 5000), 0
    array_files.matrix_table(20_000, 20).write_excel(folder / "matrix.xlsx")
    yield "xlsx, 20,000 × 20", folder / "matrix.xlsx", 0
    yield "Agilent, 244K", array_files.agilent(folder / "agilent.txt", seed=1), 9
    yield "NimbleGen, 720K", array_files.nimblegen(folder / "nimblegen.txt", 720_000), 1
    yield "GenePix, 96,000 spots", array_files.genepix(folder / "a.gpr", folder / "map", 32_000), 3
    yield "SPROC, 2,500 clones", array_files.sproc(folder / "sproc.txt", 2500), 0
    yield "CNVkit, 300,000 bins", array_files.cnvkit(folder / "a.cnr", 300_000), 0
    yield "IGV .cn, 250,000 × 20", array_files.igv_cn(folder / "a.cn", 250_000, 20), 0
    yield "SEG, 10,000 × 200", array_files.seg(folder / "a.seg", 10_000, 200), 0


def time_reader(name: str, path: Path, skipped: int) -> tuple[object, ...]:
    """Compare a reader with polars merely parsing the same table, with no checks."""
    options = ReadOptions(probe_map=path.with_name("map"), test_channel="cy5")

    def read() -> None:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            for part in ArrayFile(path).load(options, Path(scratch)):
                if isinstance(part, Profiles):
                    part.log2.collect()

    def parse() -> None:
        if path.suffix == ".xlsx":
            pl.read_excel(path)
        else:
            pl.read_csv(path, separator="\t", skip_lines=skipped, null_values=["NA", "Error"])

    ours, peer = function_cpu(read), function_cpu(parse)
    return name, f"{path.stat().st_size / 1e6:.1f}", ours, peer, ours / peer


def time_folder(folder: Path, arrays: int) -> tuple[object, ...]:
    """Read and join a folder of scanner files. Start-up and writing the matrix count too."""
    inputs = folder / "agilent"
    inputs.mkdir()
    for seed in range(arrays):
        array_files.agilent(inputs / f"array{seed}.txt", seed)
    convert = ("linmed", "convert", inputs, "--test-channel", "cy5", "--out", folder / "all.tsv")
    ours = [command_cost(*convert).cpu for _ in range(3)]
    peer = float(subprocess.check_output(["Rscript", HERE / "read_maimages.R", inputs]))
    return arrays, ", ".join(f"{cpu:.1f}" for cpu in ours), peer, statistics.median(ours) / peer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--arrays", type=int, default=40, help="Agilent files in the folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = ["file", "MB", "linmed, CPU s", "polars alone, CPU s", "ratio"]
        print_table(header, (time_reader(*file) for file in files(folder)))
        if arguments.arrays:
            header = ["244K Agilent files", "3 fresh runs, CPU s", "limma, CPU s", "median ratio"]
            print_table(header, [time_folder(folder, arguments.arrays)])


if __name__ == "__main__":
    main()
