"""Cytobands, from the UCSC table `cytoBand`."""

from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.read.profiles import columns
from linmed.read.profiles.positions import parse_intervals
from linmed.read.tables.cells import find_column, refuse_cell
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

_NAMES = (columns.CHROMOSOME, columns.START, columns.END, ("name", "band", "cytoband"))
_STAIN = ("giestain", "stain")


def read_cytobands(path: Path) -> pl.DataFrame:
    """Return `chrom start end band stain` in genome order, with bands such as `p36.33`."""
    known = [name for names in (*_NAMES, _STAIN) for name in names]
    table = Table.find(Source(path), known, header_optional=True)
    if len(table.names) < len(_NAMES):
        raise InputError(
            f"{path} has {len(table.names)} columns, but cytobands need chromosome, start, end, "
            "band and stain. Give UCSC's cytoBand.txt."
        )
    found = (find_column(table.names, *names) for names in _NAMES)
    chrom, start, end, band = (name or table.names[place] for place, name in enumerate(found))
    stain = find_column(table.names, *_STAIN) or next(iter(table.names[4:]), None)
    rows = table.read([chrom, start, end, band, *filter(None, [stain])], ragged=True)
    bands = parse_intervals(rows, chrom, start, end, path, first_base=0).with_columns(
        band=rows[band].str.extract(r"^(?:chr)?[\dXY]{0,2}([pq][\d.]*)$"),
        stain=rows[stain].str.to_lowercase() if stain else pl.lit(None, pl.String),
    )
    unnamed = bands["chrom"].is_not_null() & bands["band"].is_null()
    refuse_cell(rows, band, unnamed, path, "is not a band such as p36.33. Give cytoBand.txt.")
    if bands["chrom"].null_count() == bands.height:
        raise InputError(f"{path} has no band on chromosomes 1 to 22, X or Y. Give cytoBand.txt.")
    return bands.drop_nulls("chrom").unique().sort(pl.all())
