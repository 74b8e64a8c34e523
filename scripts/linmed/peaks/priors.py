"""How likely each gene is to be a target before the data: by length, spacing and coding."""

import gzip
from functools import cache

import polars as pl

from linmed.core.bundle import RESOURCES

LONG_GENE, USUAL_GENE = 200_000, 30_000  # bases; the prior stops growing with length at the first
LENGTH_POWER = 0.75
# Genes that steer growth have wide regulatory domains. The prior doubles with this many bases
# free of coding genes around one, which are counted up to the second on each side.
FREE_SPACE, WIDEST_SPACE = 150_000, 2_000_000
NONCODING, INTERGENIC = -4.0, -8.0  # log priors against a usual gene, the latter for its length
# Families of symbols that do not code; `noncoding.txt.gz` lists the others.
NONCODING_SYMBOL = r"^(MIR|MIRLET|LOC|LINC|SNOR[AD]|SCARNA|RNU)\d|-(AS|IT|OT)\d*$|\d\.\d+$"


def with_priors(genes: pl.DataFrame) -> pl.DataFrame:
    """Add each gene's log `prior`. A readthrough, such as INS-IGF2, counts as not coding."""
    gene, coding = pl.col("gene"), pl.col("coding")
    halves = gene.str.split_exact("-", 1).struct
    readthrough = pl.all_horizontal(halves[i].is_in(gene.implode()) for i in (0, 1))
    noncoding = gene.str.contains(NONCODING_SYMBOL) | gene.is_in(_noncoding())
    sides = (
        pl.col("start") - pl.when(coding).then("end").cum_max().forward_fill().shift(),
        pl.when(coding).then("start").backward_fill().shift(-1) - pl.col("end"),
    )
    free = pl.sum_horizontal(side.over("chrom").clip(0, WIDEST_SPACE) for side in sides)
    length = 1 / (1 / (pl.col("end") - pl.col("start") + 1_000) + 1 / LONG_GENE)
    return (
        genes.sort("chrom", "start", "end", "gene")
        .with_columns(coding=~(noncoding | readthrough.fill_null(False)))
        .with_columns(
            prior=LENGTH_POWER * (length / USUAL_GENE).log()
            + (free / FREE_SPACE).log1p()
            + NONCODING * ~coding
        )
    )


@cache
def _noncoding() -> list[str]:
    lines = gzip.decompress((RESOURCES / "noncoding.txt.gz").read_bytes()).decode().splitlines()
    return [line for line in lines if not line.startswith("#")]
