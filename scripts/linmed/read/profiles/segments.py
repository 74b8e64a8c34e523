"""The last step of every reader of segments: overlaps are settled, and gaps are filled."""

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import SegmentedProfiles
from linmed.read.options import Reading
from linmed.read.profiles.gaps import lists_only_changes, with_neutral_gaps
from linmed.read.profiles.positions import placed_rows
from linmed.read.profiles.values import check_segments, to_log2, without_codes
from linmed.read.tables.cells import refuse_cell
from linmed.read.tables.source import enforce_limit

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
    if centred := lists_only_changes(segments, source.options.unlisted, unlisted, path):
        segments = with_neutral_gaps(segments)
        notes.append(
            "Files that list only changes were taken as neutral everywhere else. A sample with no "
            "change is not in such a file, and so in no share."
        )
    table = segments.cast({"sample": pl.String})
    return SegmentedProfiles(table, format=format, build=build, centred=centred)


def _spans(segments: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return `first` and `stop` on one line that holds all samples' chromosomes, far apart."""
    sample, chrom = (segments[name].to_physical().to_numpy() for name in _PLACE[:2])
    axis = (sample.astype(np.int64) << 5 | chrom) << _AXIS_BITS
    return axis + segments["start"].to_numpy(), axis + segments["end"].to_numpy() + 1


def _without_overlaps(source: Reading, segments: pl.DataFrame) -> pl.DataFrame:
    first, stop = _spans(segments)
    if (deepest := (stop[:-1] - first[1:]).max(initial=0)) <= 0:
        return segments
    if deepest > 1:  # more than a shared boundary
        source.notes.append("Where a sample's segments overlap, the shorter one was kept.")
    listed = segments
    if (first[:-1] == first[1:]).any():  # identical intervals are averaged
        listed = segments.sort(pl.all()).unique([*_PLACE, "log2"], keep="last", maintain_order=True)
        level = pl.col("log2").drop_nans().mean().fill_null(float("nan"))
        segments = listed.group_by(_PLACE, maintain_order=True).agg(pl.max("markers"), level)
    segments = _shortest_on_top(segments)
    sizes = (pl.col("end") - pl.col("start") + 1).sum(), pl.n_unique("chrom")
    before, after = (t.group_by("sample").agg(sizes).sort("sample") for t in (listed, segments))
    is_doubled = (before["end"] > 1.8 * after["end"]) & (after["chrom"] > 4)
    if len(twice := after["sample"].filter(is_doubled)):
        raise InputError(
            f"{source.path} gives different values for the same places of {twice[0]!r}, as if two "
            "arrays shared that name. Give each its own, or another column as --sample-column."
        )
    return segments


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
