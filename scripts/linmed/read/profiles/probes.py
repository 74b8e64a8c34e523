"""The last step of every reader of probes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from linmed.core.profiles import Profiles, name_by_place
from linmed.read.options import ReadOptions
from linmed.read.profiles.checks import check_probes, check_sign
from linmed.read.profiles.positions import placed_rows
from linmed.read.profiles.scale import to_log2


def probe_profiles(
    path: Path,
    options: ReadOptions,
    loci: pl.DataFrame,
    values: pl.DataFrame | pl.LazyFrame,
    *,
    format: str,
    scale: str | None = None,
    reverse: bool = False,
    merge_repeats: bool = False,
    build: str | None = None,
    notes: Sequence[str] = (),
) -> Profiles:
    """Return the rows that have a place on the genome, as log2 ratios.

    Parameters
    ----------
    loci
        `probe chrom start end` in base pairs, null where a row has no place or no name.
    values
        A numeric column per sample and a row per locus. If lazy, it is as `read_wide` gives it.
    scale
        The scale that the file states. Without one the user's applies, and without that the
        values must pass as log2.
    reverse
        Whether the values are reference over test.
    merge_repeats
        Whether rows of one name and place are spots of one probe, which takes their median.
    """
    is_clean, values = isinstance(values, pl.LazyFrame), values.lazy()
    placed, unplaced = placed_rows(loci, path, "probes")
    notes = [*notes, *unplaced]
    if unplaced:
        loci, values = loci.filter(placed), values.filter(placed)
    if loci["probe"].has_nulls():
        loci = loci.with_columns(pl.col("probe").fill_null(name_by_place()))

    scale = scale or options.scale
    if scale is None:
        notes = [*notes, *check_probes(loci, values, path)]
    else:
        check_sign(values, scale, path)
    if not is_clean or scale not in (None, "log2"):  # which spares a large table a copy
        values = values.select(to_log2(pl.all(), scale or "log2"))
    if reverse:
        values = values.select(-pl.all())
    if merge_repeats:
        loci, values = _median_of_repeats(loci, values.collect())
    return Profiles(loci, values, format, build=build, notes=tuple(notes))


def _median_of_repeats(loci: pl.DataFrame, log2: pl.DataFrame) -> tuple[pl.DataFrame, pl.LazyFrame]:
    """Merge rows of one name and place. Most rows start where no other does, and are skipped."""
    starts = np.sort(loci["start"].to_numpy())  # several times faster than hashing them all
    shared = pl.Series(starts[1:][starts[1:] == starts[:-1]])
    suspects = loci["start"].is_in(shared.implode()).arg_true()
    numbered = {str(n): column[suspects].fill_nan(None) for n, column in enumerate(log2)}
    spots = loci[suspects].with_columns(row=suspects, **numbered)
    repeats = spots.group_by(loci.columns).agg(pl.col("row").min(), pl.col(*numbered).median())
    is_kept = pl.repeat(True, loci.height, eager=True)
    is_kept = is_kept.scatter(suspects, False).scatter(repeats["row"], True)
    medians = (
        column.scatter(repeats["row"], repeats[str(n)].fill_null(float("nan")))
        for n, column in enumerate(log2)
    )
    return loci.filter(is_kept), pl.DataFrame(list(medians)).filter(is_kept).lazy()
