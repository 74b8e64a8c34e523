"""The first and the last step of every reader of probes, whose values may not fit in memory."""

import math
import uuid
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from linmed.core.profiles import Parts, Profiles, name_by_place
from linmed.read.options import Reading
from linmed.read.profiles.positions import placed_rows
from linmed.read.profiles.values import check_probes, to_log2, without_codes
from linmed.read.tables.cells import LINE
from linmed.read.tables.source import enforce_limit
from linmed.read.tables.table import Table

_HELD_BYTES = 48_000_000
_GENOTYPING = "A_20_P"  # Agilent's probes for restriction sites, whose signal follows the allele


def probe_profiles(
    source: Reading,
    loci: pl.DataFrame,
    values: pl.DataFrame | pl.LazyFrame,
    format: str,
    scale: str | None = None,
    build: str | None = None,
    spots: bool = False,
) -> Profiles:
    """Return the rows that have a place on the genome, as log2 ratios.

    `loci` are in base pairs, and null where a row has no place or no name. `values` has a column
    per sample; if lazy, it is as `read_wide` gives it. Without the file's `scale` the user's
    applies, and without that the values must pass as log2. With `spots`, rows of one name and
    place are one probe, which takes their median.
    """
    is_clean, values = isinstance(values, pl.LazyFrame), values.lazy()
    ends = ["start", "end"]  # which the reverse strand has the other way round
    loci = loci.with_columns(start=pl.min_horizontal(ends), end=pl.max_horizontal(ends))
    if (genotyping := loci["probe"].str.starts_with(_GENOTYPING)).any():
        loci = loci.with_columns(pl.when(~genotyping.fill_null(False)).then("chrom"))
        source.notes.append("The genotyping probes of Agilent's CGH+SNP arrays were left out.")
    placed = placed_rows(source, loci, "probes")
    if not placed.all():
        loci, values = loci.filter(placed), values.filter(placed)
    if loci["probe"].has_nulls():
        loci = loci.with_columns(pl.col("probe").fill_null(name_by_place()))

    scale = scale or source.options.scale
    values = without_codes(source, values, loci.height, scale, are_probes=True)
    if scale is None:
        check_probes(source, loci, values)
    if not is_clean or scale not in (None, "log2"):  # which spares a large table a copy
        values = values.select(to_log2(pl.all(), scale or "log2"))
    if spots:
        loci, values = _median_of_repeats(loci, values.collect())
    return Profiles(loci, values, format=format, build=build)


def long_profiles(
    source: Reading,
    rows: pl.DataFrame,
    format: str,
    scale: str | None,
    build: str | None,
    spots: bool = False,
) -> Parts:
    """Do `probe_profiles` for each `sample` of a table that has its loci and then a `value`."""
    described = format, scale, build, spots
    return [
        probe_profiles(source, own[:, :4], own["value"].to_frame(own["sample"][0]), *described)
        for own in rows.drop_nulls("sample").partition_by("sample")
    ]


def _median_of_repeats(loci: pl.DataFrame, log2: pl.DataFrame) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """Merge rows of one name and place. Most rows start where no other does, and are skipped."""
    numbered = {str(n): column.fill_nan(None) for n, column in enumerate(log2)}
    spots, starts = loci.with_row_index().with_columns(**numbered), loci["start"].sort()
    is_shared = loci["start"].is_in(starts.filter(starts.diff() == 0).implode())  # beats hashing
    medians = pl.col("index").min(), pl.col(*numbered).median()
    repeats = spots.filter(is_shared).group_by(loci.columns).agg(medians)[spots.columns]
    probes = spots.filter(~is_shared).merge_sorted(repeats.sort("index"), "index")
    merged = pl.LazyFrame(probes[list(numbered)].get_columns(), log2.columns)
    return probes[loci.columns], merged.fill_null(math.nan)


def read_wide(
    table: Table, text: Sequence[str], samples: Sequence[str], scratch: Path | None
) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """Return the `text` columns with their line numbers, and the `samples` as lazy Float32.

    Missing values are NaN. Large tables wait in the `scratch` folder, if there is one.
    """
    enforce_limit(table.path, len(samples), "samples")
    rows: list[pl.DataFrame] = []
    held: list[pl.DataFrame] = []
    aside: list[pl.LazyFrame] = []
    for chunk in table.chunks(text, samples):
        if 4 * len(samples) * sum(map(len, held)) > _HELD_BYTES:
            aside.append(set_aside(_packed(held), scratch))
            held.clear()
        rows.append(chunk[[LINE, *dict.fromkeys(text)]])
        held.append(chunk[list(samples)])
    return pl.concat(rows, how="vertical_relaxed"), pl.concat([*aside, _packed(held).lazy()])


def _packed(chunks: list[pl.DataFrame]) -> pl.DataFrame:
    """Join many small chunks, on which polars is slow, and free their memory for the next."""
    return pl.concat(chunks).rechunk().fill_null(math.nan)


def set_aside(frame: pl.DataFrame, scratch: Path | None) -> pl.LazyFrame:
    """Move a frame out of memory, if there is a scratch folder."""
    if scratch is None:
        return frame.lazy()
    path = scratch / f"{uuid.uuid4().hex}.arrow"
    frame.rechunk().write_ipc(path, compression="uncompressed")
    return pl.scan_ipc(path, glob=False)
