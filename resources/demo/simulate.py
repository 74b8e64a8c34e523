"""Write the demo cohort beside this file: `python resources/demo/simulate.py`.

Forty impure tumours on hg38 chromosome lengths share arm-level and focal changes, and each has
private ones. In samples.tsv, HER2 status follows ERBB2, the subtype follows 16q, and loss of PTEN
hastens relapse. genes.bed holds the NCBI RefSeq coordinates of well-known cancer genes.
"""

import gzip
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.genome import builds

HERE = Path(__file__).parent
SAMPLES = 40
SPACING = 600_000
# (copies, share of carriers); focal changes also have a typical reach on each side of the gene
ARMS = {
    "1q": (3, 0.55),
    "5p": (3, 0.25),
    "8p": (1, 0.45),
    "8q": (3, 0.5),
    "13q": (1, 0.25),
    "16p": (3, 0.3),
    "16q": (1, 0.4),
    "17p": (1, 0.35),
}
FOCAL = {
    "ERBB2": (9, 0.3, 1.5e6),
    "MYC": (6, 0.35, 2e6),
    "CCND1": (6, 0.3, 2e6),
    "ZNF217": (4, 0.4, 4e6),
    "MDM2": (8, 0.1, 1.5e6),
    "CDKN2A": (0, 0.3, 1.5e6),
    "PTEN": (1, 0.35, 3e6),
}
Mask = NDArray[np.bool_]


def simulate() -> dict[str, pl.DataFrame]:
    """Return each of the demo's tables by file name."""
    rng = np.random.default_rng(2010)
    genome = builds().filter(pl.col("build") == "hg38", pl.col("chrom") != "chrY")
    probes = (
        genome.with_columns(start=pl.int_ranges(SPACING // 2, "length", SPACING))
        .explode("start")
        .with_row_index()
        .with_columns(probe=pl.format("P{}", "index"), end=pl.col("start") + 59)
    )
    chrom, position = probes["chrom"].cast(pl.String).to_numpy(), probes["start"].to_numpy()
    on_q = position > probes["centromere"].to_numpy()

    def around(name: str, centre: float, reach: float) -> Mask:
        left, right = SPACING + rng.exponential(reach, 2)
        return (chrom == name) & (position > centre - left) & (position < centre + right)

    def carriers(share: float) -> NDArray[np.int64]:
        return rng.choice(SAMPLES, round(share * SAMPLES), replace=False)

    copies = np.full((SAMPLES, len(probes)), 2)
    for sample in range(SAMPLES):
        for at in rng.integers(len(probes), size=rng.poisson(6)):
            copies[sample, around(chrom[at], position[at], 2e7)] = rng.choice([1, 3])
    carried = {}
    for arm, (count, share) in ARMS.items():
        carried[arm] = carriers(share)
        on_arm = (chrom == f"chr{arm[:-1]}") & (on_q == (arm[-1] == "q"))
        copies[np.ix_(carried[arm], on_arm)] = count
    genes = pl.read_csv(HERE / "genes.bed", separator="\t", has_header=False)
    for name, start, _, gene in genes.filter(pl.nth(3).is_in(list(FOCAL))).iter_rows():
        count, share, reach = FOCAL[gene]
        carried[gene] = carriers(share)
        for sample in carried[gene]:
            copies[sample, around(name, start, reach)] = count

    log2 = np.log2(1 + rng.uniform(0.4, 0.85, (SAMPLES, 1)) * (copies / 2 - 1))
    log2 += rng.standard_t(6, log2.shape) * rng.uniform(0.1, 0.2, (SAMPLES, 1))
    log2 += rng.normal(0, 0.04, len(probes)) + rng.normal(0, 0.1, (SAMPLES, 1))
    log2[rng.random(log2.shape) < 0.01] = np.nan
    names = [f"T{number:02d}" for number in range(1, SAMPLES + 1)]
    values = pl.DataFrame(dict(zip(names, log2.round(2), strict=True))).fill_nan(None)
    has = {name: np.isin(np.arange(SAMPLES), rows) for name, rows in carried.items()}
    return {
        "log2ratio.tsv.gz": probes.select("probe", "chrom", "start", "end").hstack(values),
        "samples.tsv": _sheet(rng, names, has),
        "labels.bed": _labels(probes, copies),
        "cytobands.txt": _arms(genome),
    }


def _sheet(rng: np.random.Generator, names: list[str], has: dict[str, Mask]) -> pl.DataFrame:
    her2 = has["ERBB2"] ^ (rng.random(SAMPLES) < 0.05)
    luminal = rng.random(SAMPLES) < np.where(has["16q"], 0.95, 0.1)
    relapse = rng.exponential(np.where(has["PTEN"], 15, 90))
    last_seen = rng.uniform(40, 120, SAMPLES)
    return pl.DataFrame({"sample": names, "her2_positive": her2.astype(int)}).with_columns(
        sex=pl.lit("female"),
        reference_sex=pl.lit("female"),
        subtype=pl.Series(np.select([her2, luminal], ["HER2", "luminal"], "basal")),
        age=rng.normal(58, 11, SAMPLES).astype(int),
        months=np.ceil(np.minimum(relapse, last_seen)).astype(int),
        relapsed=(relapse < last_seen).astype(int),
    )


def _labels(probes: pl.DataFrame, copies: NDArray[np.int64]) -> pl.DataFrame:
    """Return the runs of probes that a fifth of the tumours gain or lose."""
    gained, lost = (copies > 2).mean(axis=0) >= 0.2, (copies < 2).mean(axis=0) >= 0.2
    return (
        probes.with_columns(label=pl.Series(np.select([gained, lost], ["gain", "loss"], "")))
        .group_by(pl.struct("chrom", "label").rle_id().alias("run"), maintain_order=True)
        .agg(pl.first("chrom"), pl.min("start") - 1, pl.max("end"), pl.first("label"))
        .filter(pl.col("label") != "")
        .drop("run")
    )


def _arms(genome: pl.DataFrame) -> pl.DataFrame:
    """Return a cytoBand table with one band per arm."""
    rows = [
        band
        for _, chrom, length, centromere in genome.iter_rows()
        for band in [
            (chrom, 0, centromere, "p", "gneg"),
            (chrom, centromere, length, "q", "gpos25"),
        ]
    ]
    return pl.DataFrame(rows, orient="row")


if __name__ == "__main__":
    for file_name, table in simulate().items():
        text = table.write_csv(separator="\t", null_value="NA", include_header=".tsv" in file_name)
        content = gzip.compress(text.encode(), mtime=0) if ".gz" in file_name else text.encode()
        (HERE / file_name).write_bytes(content)
