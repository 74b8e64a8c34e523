"""What every reader of arrays yields."""

from dataclasses import dataclass

import polars as pl

from linmed.core.genome import builds


@dataclass(frozen=True)
class Profiles:
    """Log2 ratios of one or more samples that share their rows.

    Attributes
    ----------
    loci
        `probe chrom start end` (`genome.PROBE_SCHEMA`), in any order. Segments may add
        `markers`, the number of probes behind each.
    log2
        One Float32 column per sample, named after it, with a row per locus and NaN where
        missing. It is lazy so that a large file can be taken a few samples at a time.
    format
        The name of the file's format, for people.
    segments
        Whether the rows are segments, which then do not overlap, instead of probes.
    build
        The genome build, such as `hg18`, if the file states it.
    notes
        Sentences that the user should see, such as how many rows had no position.
    swapped
        Whether the study's record shows a dye swap, which `log2` then allows for. None if no
        record settles the sign.
    centred
        Whether 0 is known to be neutral, as in a file that lists only changes.
    """

    loci: pl.DataFrame
    log2: pl.LazyFrame
    format: str
    segments: bool = False
    build: str | None = None
    notes: tuple[str, ...] = ()
    swapped: bool | None = None
    centred: bool = False

    @property
    def samples(self) -> list[str]:
        """The names of the samples."""
        return self.log2.collect_schema().names()


@dataclass(frozen=True)
class SegmentedProfiles:
    """All the samples of a file of segments. The other attributes are those of `Profiles`.

    `table` is `sample chrom start end markers log2`, sorted by sample and position, and no two
    segments of a sample overlap. `markers` is null where unknown, and `log2` NaN where missing.
    """

    table: pl.DataFrame
    format: str
    build: str | None = None
    notes: tuple[str, ...] = ()
    swapped: bool | None = None
    centred: bool = False

    @property
    def samples(self) -> list[str]:
        """The names of the samples."""
        return self.table["sample"].unique(maintain_order=True).to_list()

    def split(self) -> list[Profiles]:
        """Return each sample on its own."""
        markers = ["markers"] * bool(self.table["markers"].count())
        loci = self.table.select(name_by_place().alias("probe"), "chrom", "start", "end", *markers)
        runs = self.table["sample"].rle().struct.unnest()
        stops, log2 = runs["len"].cum_sum(), self.table["log2"]
        shared = (self.format, True, self.build, self.notes, self.swapped, self.centred)
        return [
            Profiles(
                loci[stop - rows : stop], log2[stop - rows : stop].to_frame(name).lazy(), *shared
            )
            for (rows, name), stop in zip(runs.iter_rows(), stops, strict=True)
        ]


Parts = list[Profiles | SegmentedProfiles]  # all that one file holds


def name_by_place() -> pl.Expr:
    """Return names such as `chr1:100-160`, for rows that have no other."""
    return pl.format("{}:{}-{}", "chrom", "start", "end")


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


class ByContent:
    """A frame as the key of a cache, for work on a design that many files repeat.

    It equals any other with the same cells. Comparing them is faster than hashing.
    """

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame

    def __hash__(self) -> int:
        return hash(self.frame.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByContent) and self.frame.equals(other.frame)
