"""What every reader of arrays yields."""

from dataclasses import dataclass, fields

import polars as pl


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a file says about its samples.

    Attributes
    ----------
    format
        The name of the file's format, for people.
    build
        The genome build, such as `hg18`, if the file states it.
    notes
        Sentences that the user should see, such as how many rows had no position.
    swapped
        Whether the study's record shows a dye swap, which the values then allow for. None if no
        record settles the sign.
    centred
        Whether 0 is known to be neutral, as in a file that lists only changes.
    """

    format: str = ""
    build: str | None = None
    notes: tuple[str, ...] = ()
    swapped: bool | None = None
    centred: bool = False


@dataclass(frozen=True)
class Profiles(Provenance):
    """Log2 ratios of one or more samples that share their rows.

    Attributes
    ----------
    loci
        `probe chrom start end` (`genome.PROBE_SCHEMA`), in any order. Segments may add
        `markers`, the number of probes behind each.
    log2
        One Float32 column per sample, named after it, with a row per locus and NaN where
        missing. It is lazy so that a large file can be taken a few samples at a time.
    segments
        Whether the rows are segments, as `read_arrays` gives those of one sample.
    """

    loci: pl.DataFrame
    log2: pl.LazyFrame
    segments: bool = False

    @property
    def samples(self) -> list[str]:
        """The names of the samples."""
        return self.log2.collect_schema().names()


@dataclass(frozen=True)
class SegmentedProfiles(Provenance):
    """All the samples of a file of segments.

    `table` is `sample chrom start end markers log2`, sorted by sample and position, and no two
    segments of a sample overlap. `markers` is null where unknown, and `log2` NaN where missing.
    """

    table: pl.DataFrame

    @property
    def samples(self) -> list[str]:
        """The names of the samples."""
        return self.table["sample"].unique(maintain_order=True).to_list()

    def split(self) -> list[Profiles]:
        """Return each sample on its own."""
        markers = ["markers"] * bool(self.table["markers"].count())
        loci = self.table.select(name_by_place().alias("probe"), "chrom", "start", "end", *markers)
        stated = {field.name: getattr(self, field.name) for field in fields(Provenance)}
        rows = loci.with_columns(self.table["sample", "log2"])
        return [
            Profiles(own[loci.columns], own["log2"].to_frame(name).lazy(), True, **stated)
            for (name,), own in rows.partition_by("sample", as_dict=True).items()
        ]


Parts = list[Profiles | SegmentedProfiles]  # all that one file holds


def name_by_place() -> pl.Expr:
    """Return names such as `chr1:100-160`, for rows that have no other."""
    return pl.format("{}:{}-{}", "chrom", "start", "end")
