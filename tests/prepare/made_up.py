"""Small arrays with known answers."""

import numpy as np
import polars as pl

from linmed.core.genome import CHROM, PROBE_SCHEMA
from linmed.core.profiles import Profiles, SegmentedProfiles
from linmed.prepare.arrays import arrays_in_memory
from linmed.read.arrays import ArrayFile
from linmed.read.options import ReadOptions


def layout(spacing=100_000, **sizes):
    """Return evenly spaced probes: `layout(chr1=100, chrX=50)`."""
    rows = [
        (f"{chrom}_{i}", chrom, (i + 1) * spacing + 7, (i + 1) * spacing + 66)
        for chrom, size in sizes.items()
        for i in range(size)
    ]
    return pl.DataFrame(rows, PROBE_SCHEMA, orient="row")


def arrays(probes, file="matrix.tsv", build=None, **samples):
    if not isinstance(probes, pl.DataFrame):
        probes = pl.DataFrame(probes, PROBE_SCHEMA, orient="row")
    values = pl.LazyFrame({name: np.array(log2, np.float32) for name, log2 in samples.items()})
    return arrays_in_memory(Profiles(probes, values, format="test", build=build), file)


def segmented(name, rows, file="cohort.seg"):
    """Return one array from rows of `chrom start end markers log2`."""
    schema = {"chrom": CHROM, "start": pl.Int64, "end": pl.Int64, "markers": pl.Int64}
    table = pl.DataFrame(rows, schema | {"log2": pl.Float32}, orient="row")
    return arrays_in_memory(
        SegmentedProfiles(table.with_columns(sample=pl.lit(name)), format="SEG"), file
    )


def named(log2):
    return {f"s{row:02}": values for row, values in enumerate(log2)}


def real(data, cohort):
    """Return the arrays of one of the real cohorts."""
    (path,) = [*data.glob(f"{cohort}*/log2ratio.tsv.gz"), *data.glob(f"{cohort}*/*.seg.gz")]
    return read(path)


def read(path):
    parts = ArrayFile(path).load(ReadOptions(), None)
    return [array for part in parts for array in arrays_in_memory(part, str(path))]
