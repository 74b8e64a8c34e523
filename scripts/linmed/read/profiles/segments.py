"""The last step of every reader of segments: overlaps are settled, and so is what gaps mean."""

from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.core.genome import SEX_CHROMOSOMES
from linmed.core.profiles import SegmentedProfiles, with_neutral_gaps
from linmed.read.options import Reading
from linmed.read.profiles.checks import check_segments
from linmed.read.profiles.positions import placed_rows
from linmed.read.profiles.values import to_log2, without_codes
from linmed.read.tables.cells import refuse_cell
from linmed.read.tables.source import enforce_limit

_MOST_OF_THE_AUTOSOMES_BP = 2_150_000_000  # three quarters
_TWO_GENOMES_BP = 5_000_000_000
_NEUTRAL_LOG2 = 0.1  # tools that list only changes cut at this height or above
_AXIS_BITS = 42
_PLACE = ["sample", "chrom", "start", "end"]


def segment_profiles(
    source: Reading,
    segments: pl.DataFrame,
    format: str,
    scale: str | None = None,
    unlisted: str | None = None,
    build: str | None = None,
) -> SegmentedProfiles:
    """Return `sample chrom start end markers value` as log2, sorted and without overlaps.

    `unlisted` is what the gaps mean, if the file says so.
    """
    path, notes, placed = source.path, source.notes, placed_rows(source, segments, "segments")
    segments = segments.filter(placed).with_columns(pl.col("markers").cast(pl.Int64, strict=False))
    if (backwards := segments["end"] < segments["start"]).any():
        wrong = (backwards & segments["markers"].ne_missing(0)) | backwards.all()
        why = "is before the segment's start. Correct the line, or delete it."
        refuse_cell(segments, "end", wrong, path, why)
        notes.append(f"{backwards.sum():,} segments with no length and no probes were left out.")
        segments = segments.filter(~backwards)
    names = segments["sample"].unique().sort()
    enforce_limit(path, len(names), "samples")
    segments = segments[[*_PLACE, "markers", "value"]].cast({"sample": pl.Enum(names)})
    if (np.diff(first := _spans(segments)[0]) < 0).any():
        segments = segments[np.argsort(first, kind="stable")]

    scale = scale or source.options.scale
    values = without_codes(source, segments[["value"]].lazy(), segments.height, scale, False)
    segments = segments.with_columns(values.collect())
    if scale is None:
        check_segments(source, segments)
    segments = segments.select(*_PLACE, "markers", log2=to_log2(pl.col("value"), scale or "log2"))
    segments = _without_overlaps(source, segments)
    if centred := _lists_only_changes(segments, source.options.unlisted, unlisted, path):
        segments = with_neutral_gaps(segments)
        notes.append(
            "Files that list only changes were taken as neutral everywhere else. A sample with no "
            "change is not in such a file, and so in no share."
        )
    return SegmentedProfiles(segments.cast({"sample": pl.String}), format, build, centred=centred)


def _spans(segments: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return `first` and `stop` on one line that holds all samples' chromosomes, far apart."""
    sample, chrom = (segments[name].to_physical().to_numpy() for name in _PLACE[:2])
    axis = (sample.astype(np.int64) << 5 | chrom) << _AXIS_BITS
    return axis + segments["start"].to_numpy(), axis + segments["end"].to_numpy() + 1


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


def _without_overlaps(source: Reading, segments: pl.DataFrame) -> pl.DataFrame:
    path, (first, stop) = source.path, _spans(segments)
    if (deepest := (stop[:-1] - first[1:]).max(initial=0)) <= 0:
        return segments
    if deepest > 1:  # more than a shared boundary
        source.notes.append("Where a sample's segments overlap, the shorter one was kept.")
    if (first[:-1] == first[1:]).any():
        segments = _merge_identical(segments, path)
    covered = segments.group_by("sample").agg(bases=(pl.col("end") - pl.col("start")).sum())
    if len(twice := covered.filter(pl.col("bases") > _TWO_GENOMES_BP)["sample"].sort()):
        _refuse_namesakes(twice[0], path)
    return _shortest_on_top(segments)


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
    first, stop = _spans(segments)
    edges = np.sort(np.concatenate([first, stop]), kind="stable")
    low, high = np.searchsorted(edges, first), np.searchsorted(edges, stop)

    strongest = np.argsort(stop - first + 2**40 * segments["log2"].is_nan().to_numpy(), stable=True)
    owner = np.full(len(edges) - 1, -1)
    for row in strongest[::-1].tolist():
        owner[low[row] : high[row]] = row

    bounds = np.flatnonzero(np.diff(owner, prepend=-2, append=-2))
    rows, begins, ends = owner[bounds[:-1]], edges[bounds[:-1]], edges[bounds[1:]]
    rows, begins, ends = (part[rows >= 0] for part in (rows, begins, ends))
    share = pl.Series((ends - begins) / (stop - first)[rows])
    return segments[rows].with_columns(
        start=begins % 2**_AXIS_BITS,
        end=ends % 2**_AXIS_BITS - 1,
        markers=(pl.col("markers") * share).ceil().cast(pl.Int64),
    )
