"""How likely each gene is to be a target before the data: by length, spacing and coding."""

import gzip
from functools import cache

import polars as pl

from linmed.core.bundle import RESOURCES

LONG_GENE, WIDE_ROOM = 100_000, 200_000  # bases; the prior stops growing at these
RETROGENE = 2_000  # bases; a shorter gene has no introns, and most such are copies of others
NONCODING = 0.005  # or retrogene, against a coding gene
# Families of symbols that do not code; `noncoding.txt.gz` lists the others.
NONCODING_SYMBOL = r"^(MIR|MIRLET|LOC|LINC|SNOR[AD]|SCARNA|RNU)\d|-(AS|IT|OT)\d*$|\d\.\d+$"


def with_priors(genes: pl.DataFrame) -> pl.DataFrame:
    """Add each gene's `prior`, in bases: its length, with the room between it and its neighbours.

    Genes that steer growth have wide regulatory domains. A readthrough, such as INS-IGF2, counts
    as not coding. Such genes are dropped where they lie inside a coding one, which whatever hits
    them hits too.
    """
    gene, coding, length = pl.col("gene"), pl.col("coding"), pl.col("end") - pl.col("start") + 1
    halves = gene.str.split_exact("-", 1).struct
    readthrough = pl.all_horizontal(halves[i].is_in(gene.implode()) for i in (0, 1))
    noncoding = gene.str.contains(NONCODING_SYMBOL) | gene.is_in(_noncoding())
    left, right = (
        room.over("chrom").clip(0, WIDE_ROOM).fill_null(0)
        + length.clip(upper_bound=LONG_GENE).cast(float)
        for room in (
            pl.col("start") - pl.when(coding).then("end").cum_max().forward_fill().shift(),
            pl.when(coding).then("start").backward_fill().shift(-1) - pl.col("end"),
        )
    )
    share = pl.when(coding, length > RETROGENE).then(1).otherwise(NONCODING)
    return (
        genes.sort("chrom", "start", "end", "gene")
        .with_columns(coding=~(noncoding | readthrough.fill_null(False)))
        .filter(coding | (pl.col("end") > (coding * pl.col("end")).cum_max().over("chrom")))
        .with_columns(prior=(left * right).sqrt() * share)
    )


@cache
def _noncoding() -> list[str]:
    lines = gzip.decompress((RESOURCES / "noncoding.txt.gz").read_bytes()).decode().splitlines()
    return [line for line in lines if not line.startswith("#")]
