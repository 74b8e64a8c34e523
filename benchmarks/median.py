"""The job of median.R through linmed's Python API: `median.py matrix.tsv out.tsv`."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

import linmed

if __name__ == "__main__":
    (profiles,) = linmed.read_arrays(Path(sys.argv[1]))
    ratios = profiles.log2.collect().to_numpy(writable=True)
    np.exp2(ratios, out=ratios)
    ratios /= linmed.median_ratio(ratios, axis=0).astype(ratios.dtype)  # as median.R centres
    median = linmed.median_ratio(ratios)
    copies = {f"pi_{pi}": linmed.copy_numbers(median, pi) for pi in (0.2, 0.4, 0.6, 0.8, 1)}
    estimates = pl.DataFrame({"M": median} | copies).fill_nan(None)
    profiles.loci.hstack(estimates).write_csv(sys.argv[2], separator="\t", null_value="NA")
