"""The last step of every reader of segments: overlaps are settled, and so is what gaps mean."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.core.genome import SEX_CHROMOSOMES
from linmed.core.profiles import SegmentedProfiles, with_neutral_gaps
from linmed.read.options import ReadOptions
from linmed.read.profiles.checks import check_segments, check_sign
from linmed.read.profiles.positions import placed_rows
from linmed.read.profiles.values import to_log2, without_codes
from linmed.read.tables.cells import refuse_cell
from linmed.read.tables.source import enforce_limit

_MOST_OF_THE_AUTOSOMES_BP = 2_150_000_000  # three quarters
_TWO_GENOMES_BP = 5_000_000_000
_NEUTRAL_LOG2 = 0.1  # tools that list only changes cut at this height or above
_PLACE = ["sample", "chrom", "start", "end"]


def segment_profiles(
    path: Path,
    options: ReadOptions,
    segments: pl.DataFrame,
    format: str,
    scale: str | None = None,
    unlisted: str | None = None,
    build: str | None = None,
    notes: Sequence[str] = (),
) -> SegmentedProfiles:
    """Return `sample chrom start end markers value` as log2, sorted and without overlaps.

    `unlisted` is what the gaps mean, if the file says so.
    """
    placed, unplaced = placed_rows(segments, path, "segments")
    notes = [*notes, *unplaced]
    segments = segments.filter(placed).with_columns(pl.col("markers").cast(pl.Int64, strict=False))
    if (backwards := segments["end"] < segments["start"]).any():
        if (wrong := backwards & segments["markers"].ne_missing(0)).any() or backwards.all():
            why = "is before the segment's start. Correct the line, or delete it."
            refuse_cell(segments, "end", wrong | backwards.all(), path, why)
        notes.append(f"{backwards.sum():,} segments with no length and no probes were left out.")
        segments = segments.filter(~backwards)
    names = segments["sample"].unique().sort()
    enforce_limit(path, len(names), "samples")
    segments = _sorted(segments[[*_PLACE, "markers", "value"]].cast({"sample": pl.Enum(names)}))

    scale = scale or options.scale
    check_sign(values := segments[["value"]].lazy(), scale, path)
    values, codes = without_codes(values, segments.height, scale, are_probes=False)
    segments, notes = segments.with_columns(values.collect()), notes + codes
    if scale is None:
        notes += check_segments(segments, path)
    segments = segments.select(*_PLACE, "markers", log2=to_log2(pl.col("value"), scale or "log2"))
    segments, overlapping = _without_overlaps(segments, path)
    if overlapping:
        notes.append("Where a sample's segments overlap, the shorter one was kept.")
    if centred := _lists_only_changes(segments, options.unlisted, unlisted, path):
        segments = with_neutral_gaps(segments)
        notes.append(
            "Files that list only changes were taken as neutral everywhere else. A sample with no "
            "change is not in such a file, and so in no share."
        )
    table = segments.cast({"sample": pl.String})
    return SegmentedProfiles(table, format, build, tuple(notes), centred=centred)


def _sorted(segments: pl.DataFrame) -> pl.DataFrame:
    """Sort on one number, which is several times faster than on three columns."""
    return segments[np.argsort(_axis(segments) + segments["start"].to_numpy(), kind="stable")]


def _axis(segments: pl.DataFrame) -> np.ndarray:
    """Return offsets that lay the samples and their chromosomes along one line, far apart."""
    sample, chrom = (segments[name].to_physical().to_numpy() for name in _PLACE[:2])
    return (sample.astype(np.int64) << 5 | chrom) << 42


def _lists_only_changes(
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
    length, is_neutral = pl.col("end") - pl.col("start") + 1, pl.col("log2").abs() < _NEUTRAL_LOG2
    neutral = segments.select(length.filter(is_neutral).sum() / length.sum()).item()
    samples = segments.group_by("sample").agg(length.sum(), pl.len())
    covered, rows = (float(np.median(samples[name])) for name in ("end", "len"))
    if covered > _MOST_OF_THE_AUTOSOMES_BP:
        return asked == "neutral" and neutral < 0.05
    if unlisted:
        return unlisted == "neutral"

    reach = pl.col("end").cum_max().shift(fill_value=0).over("chrom")
    new_bases = (pl.col("end") - pl.max_horizontal(pl.col("start") - 1, reach)).clip(0)
    alike = covered > 0.7 * segments.sort("chrom", "start").select(new_bases.sum()).item()
    # Arrays that were never centred have no neutral level either, but tile the same places.
    is_tiled = (samples.height > 1 and rows >= 4) or (segments["chrom"].n_unique() == 1 < rows)
    if neutral >= 0.5 or (alike and (neutral >= 0.05 or is_tiled)):
        return False
    if not alike and neutral < 0.05:
        return True
    raise InputError(
        f"{path}: a sample's segments cover about {covered / 1e6:,.4g} Mb, of which {neutral:.0%} "
        "is neutral, so it is not clear what the gaps mean. Give --unlisted neutral if the file "
        "lists only changes, or --unlisted missing if the rest was not measured."
    )


def _without_overlaps(segments: pl.DataFrame, path: Path) -> tuple[pl.DataFrame, bool]:
    """Settle the overlaps of sorted segments, and tell if any was more than a shared boundary."""
    axis = _axis(segments)
    first, stop = axis + segments["start"].to_numpy(), axis + segments["end"].to_numpy() + 1
    deepest = (stop[:-1] - first[1:]).max(initial=0)
    if deepest <= 0:
        return segments, False
    if (first[:-1] == first[1:]).any():
        segments = _merge_identical(segments, path)
    covered = segments.group_by("sample").agg(bases=(pl.col("end") - pl.col("start")).sum())
    if len(twice := covered.filter(pl.col("bases") > _TWO_GENOMES_BP)["sample"].sort()):
        _refuse_namesakes(twice[0], path)
    return _shortest_on_top(segments), deepest > 1


def _merge_identical(segments: pl.DataFrame, path: Path) -> pl.DataFrame:
    merged = (
        segments.sort(*_PLACE, "log2")
        .group_by(_PLACE, maintain_order=True)
        .agg(
            pl.col("markers").max(),
            pl.col("log2").drop_nans().mean().fill_null(float("nan")),
            values=pl.col("log2").n_unique(),
        )
    )
    repeats = merged.filter(pl.col("values") > 1)
    if 2 * repeats["values"].sum() > segments.join(repeats, on="sample", how="semi").height > 20:
        _refuse_namesakes(repeats["sample"][0], path)
    return merged.drop("values")


def _refuse_namesakes(sample: str, path: Path) -> NoReturn:
    raise InputError(
        f"{path} gives different values for the same places of {sample!r}, as if two arrays shared "
        "that name. Give each its own, in a column called sample."
    )


def _shortest_on_top(segments: pl.DataFrame) -> pl.DataFrame:
    """Give each base to the shortest segment with a value there, the earliest if several tie."""
    axis = _axis(segments)
    first, stop = axis + segments["start"].to_numpy(), axis + segments["end"].to_numpy() + 1
    edges = np.sort(np.concatenate([first, stop]), kind="stable")
    low, high = np.searchsorted(edges, first), np.searchsorted(edges, stop)

    strongest = np.argsort(stop - first + (segments["log2"].is_nan().to_numpy() << 42), stable=True)
    owner = np.full(len(edges) - 1, -1)
    for row in strongest[::-1].tolist():
        owner[low[row] : high[row]] = row

    bounds = np.flatnonzero(np.diff(owner, prepend=-2, append=-2))
    rows, begins, ends = owner[bounds[:-1]], edges[bounds[:-1]], edges[bounds[1:]]
    rows, begins, ends = (part[rows >= 0] for part in (rows, begins, ends))
    share = pl.Series((ends - begins) / (stop - first)[rows])
    return segments[rows].with_columns(
        start=begins - axis[rows],
        end=ends - axis[rows] - 1,
        markers=(pl.col("markers") * share).ceil().cast(pl.Int64),
    )
