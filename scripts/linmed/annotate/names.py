"""Name intervals by their cytobands and genes."""

from typing import Any

import numpy as np
import polars as pl

from linmed.core.intervals import overlaps
from linmed.core.tables import as_polars, joined


def with_names(table: Any, genes: Any, cytobands: Any) -> pl.DataFrame:
    """Add `cytoband`, such as `8q24.13-q24.21`, and the `genes` that share a base with each row."""
    table, genes, cytobands = map(as_polars, (table, genes, cytobands))
    rows, gene_rows = overlaps(table, genes)
    return table.with_columns(
        cytoband=_cytobands(table, cytobands.sort("chrom", "start")),
        genes=joined(genes["gene"][gene_rows], rows, table.height),
    )


def _cytobands(table: pl.DataFrame, cytobands: pl.DataFrame) -> pl.Series:
    rows, band_rows = overlaps(table, cytobands)
    outermost = (np.diff(rows, prepend=-1) != 0) | (np.diff(rows, append=-1) != 0)
    bands = joined(cytobands["band"][band_rows[outermost]], rows[outermost], table.height)
    return table["chrom"].cast(pl.String).str.strip_prefix("chr") + bands.str.replace(",", "-")
