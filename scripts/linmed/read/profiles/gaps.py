"""What the gaps between segments mean: neutral in a list of changes, and otherwise missing."""

from pathlib import Path

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.core.genome import SEX_CHROMOSOMES, builds

_MOST_OF_THE_AUTOSOMES_BP = 2_150_000_000  # three quarters
_NEUTRAL_LOG2 = 0.1  # tools that list only changes cut at this height or above


def lists_only_changes(
    segments: pl.DataFrame, asked: str | None, stated: str | None, path: Path
) -> bool:
    """Tell whether gaps are neutral, from what the samples cover.

    The samples of one array or panel cover the same places, and some of those are neutral. Lists
    of changes cover other places in each sample, and hardly any is neutral.
    """
    segments = segments.filter(~pl.col("chrom").is_in(SEX_CHROMOSOMES), pl.col("log2").is_finite())
    unlisted = asked or stated
    if segments.is_empty():
        return unlisted == "neutral"
    length, height = pl.col("end") - pl.col("start") + 1, pl.col("log2").abs()
    neutral, flat = (
        segments.select(length.filter(height < most).sum() / length.sum()).item()
        for most in (_NEUTRAL_LOG2, _NEUTRAL_LOG2 / 2)
    )
    covered = float(np.median(segments.group_by("sample").agg(length.sum())["end"]))
    if covered > _MOST_OF_THE_AUTOSOMES_BP:
        return asked == "neutral" and neutral < 0.05
    if unlisted:
        return unlisted == "neutral"

    reach = pl.col("end").cum_max().shift(fill_value=0).over("chrom")
    new_bases = (pl.col("end") - pl.max_horizontal(pl.col("start") - 1, reach)).clip(0)
    alike = covered > 0.7 * segments.sort("chrom", "start").select(new_bases.sum()).item()
    if flat >= 0.5 or (alike and neutral >= 0.05):
        return False
    span = pl.col("end").max() - pl.col("start").min()
    listed = segments.group_by("sample", "chrom").agg(span)
    has_all = listed["sample"].unique_counts() == listed["chrom"].n_unique()
    if neutral < 0.05 and not (alike and has_all.sum() >= 0.9 * len(has_all)):
        return True
    # Arrays that were never centred have no neutral level either, but their segments abut.
    abut = segments.select(length.sum()).item() > 0.9 * float(listed["end"].sum())
    if alike and abut and segments.height >= 2 * listed.height:
        return False
    raise InputError(
        f"{path}: a sample's segments cover about {covered / 1e6:,.4g} Mb, of which {neutral:.0%} "
        "is neutral, so it is not clear what the gaps mean. Give --unlisted neutral if the file "
        "lists only changes, or --unlisted missing if the rest was not measured."
    )


def with_neutral_gaps(table: pl.DataFrame) -> pl.DataFrame:
    """Fill the gaps of a `SegmentedProfiles.table` with log2 0, so that all samples cover the same.

    A chromosome ends at its last change, or else at a whole megabase that every build reaches,
    which says nothing about the build.
    """
    shortest = builds().group_by("chrom").agg(end=pl.col("length").min() // 10**6 * 10**6)
    ends = pl.concat([shortest, table["chrom", "end"]]).group_by("chrom").max()
    beyond = ends.select("chrom", start=pl.col("end") + 1, end="end")
    changes = table.filter(pl.col("markers").is_not_null() | (pl.col("log2") != 0))
    places = ["sample", "chrom", "start", "end"]
    bounds = pl.concat([changes[places], table[["sample"]].unique().join(beyond, how="cross")])
    follows = pl.col("chrom") == pl.col("chrom").shift()
    gaps = bounds.sort(places[:3]).with_columns(
        start=pl.when(follows).then(pl.col("end").shift() + 1).otherwise(1),
        end=pl.col("start") - 1,
        log2=pl.lit(0, table.schema["log2"]),
    )
    gaps = gaps.filter(pl.col("start") <= pl.col("end"))
    return pl.concat([changes, gaps], how="diagonal").sort(places[:3])
