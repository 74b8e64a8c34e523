"""Write BED and bedGraph tracks for IGV and the UCSC browser. Their starts are 0-based."""

from pathlib import Path

import polars as pl

from linmed.core.intervals import next_start
from linmed.core.tables import rounded
from linmed.report.palette import CALLS

COLOURS = {call: ",".join(map(str, bytes.fromhex(rgb[1:]))) for call, rgb in CALLS.items()}
_ZERO_BASED_START = (pl.col("start") - 1).clip(0)


def write_track(table: pl.LazyFrame, path: Path) -> None:
    """Write the track that `path` names, from `regions`, `peaks`, `linear_median` or `calls`."""
    if path.suffix == ".bed":
        write_bed(
            table.collect(), path, "Focal peaks" if path.stem == "peaks" else "Shared regions"
        )
    elif path.stem == "log2_median":
        write_bedgraph(table, pl.col("median").log(2), path, "Median log2 ratio")
    else:
        call = path.stem.removesuffix("_share")
        write_bedgraph(table, pl.col(f"{call}_pi"), path, f"Share with a {call}", call)


def write_bed(changes: pl.DataFrame, path: Path, description: str) -> None:
    """Write `chrom start end call q cytoband` rows as BED9, coloured by their call.

    A feature is named by its call and band. Its score is -10 log10(q), up to BED's 1000.
    """
    band = pl.col("cytoband").cast(pl.String).replace("", None).str.replace_all(r'[\s"]', "_")
    features = changes.sort("chrom", "start", "end", "call").select(
        "chrom",
        _ZERO_BASED_START,
        "end",
        name=pl.concat_str("call", band, separator="_", ignore_nulls=True),
        score=(-10 * pl.col("q").log10()).clip(0, 1000).round().cast(pl.Int64).fill_null(0),
        strand=pl.lit("."),
        thick_start=_ZERO_BASED_START,
        thick_end="end",
        colour=pl.col("call").replace_strict(COLOURS, return_dtype=pl.String),
    )
    _write(features, path, f'description="{description}" itemRgb=On')


def write_bedgraph(
    probes: pl.DataFrame | pl.LazyFrame,
    value: pl.Expr,
    path: Path,
    description: str,
    call: str = "gain",
) -> None:
    """Write one value per probe, from rows in genome order, in the colour of `call`.

    bedGraph allows no overlaps, so probes with the same start give their median, and a probe
    ends where the next begins.
    """
    rows = probes.lazy().select("chrom", _ZERO_BASED_START, "end", value=value.cast(pl.Float64))
    steps = rows.filter(pl.col("value").is_finite(), pl.col("end") > pl.col("start")).collect()
    if steps.select((next_start() == pl.col("start")).any()).item():
        by_start = steps.group_by("chrom", "start", maintain_order=True)
        steps = by_start.agg(pl.col("end").max(), pl.col("value").median())
    steps = steps.with_columns(pl.min_horizontal("end", next_start()))
    colours = f"color={COLOURS[call]} altColor={COLOURS['loss']}"
    _write(rounded(steps), path, f'type=bedGraph description="{description}" {colours}')


def _write(rows: pl.DataFrame, path: Path, attributes: str) -> None:
    with path.open("wb", buffering=0) as file:
        file.write(f'track name="{path.stem}" {attributes}\n'.encode())
        rows.write_csv(file, separator="\t", include_header=False, quote_style="never")
