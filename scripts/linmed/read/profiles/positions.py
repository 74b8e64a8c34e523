"""Turn position columns into chromosomes and base pairs."""

import re
from functools import lru_cache
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.core.genome import builds
from linmed.read.options import Reading
from linmed.read.profiles.columns import FARTHEST_BP, LONGEST_CHROMOSOME_BP, RANGE_PATTERN, Located
from linmed.read.tables.cells import UNDECODED, chromosomes, key, numbers, refuse_cell

_BASES = {"bp": 1, "kb": 1_000, "Mb": 1_000_000}
_BP_BY_CONVENTION = {"start", "locstart", "chromstart", "physicalposition", "column2", "column3"}


def read_loci(
    rows: pl.DataFrame, columns: Located, unit: str | None, path: Path
) -> tuple[pl.DataFrame, list[str]]:
    """Return `probe chrom start end` in bases, null where unplaced, and a note on the unit."""
    if columns.range:
        ranges = rows[columns.range].fill_null("").str.join(UNDECODED).item()  # which no cell has
        chrom, start, end = (part[: rows.height] for part in _parse_ranges(ranges))
    else:
        assert columns.chrom and columns.start
        chrom = chromosomes(rows[columns.chrom])
        placed = rows.with_columns(pl.when(chrom.is_not_null()).then(pl.col(columns.names)))
        start, end = (
            numbers(placed, name, path, whole=(stated_unit(name) or unit) != "Mb")
            for name in (columns.start, columns.end or columns.start)
        )
        # Affymetrix numbers X 24 and Y 25: there is no X, and a Y far longer than it can be.
        if not (chrom == "chrX").any() and ((chrom == "chrY") & (end > 100_000_000)).any():
            renamed = rows[columns.chrom].str.replace_many({"24": "X", "25": "Y"})
            if not renamed.equals(rows[columns.chrom]):
                return read_loci(rows.with_columns(renamed), columns, unit, path)
        if ":" in "".join(rows[columns.chrom].drop_nulls().head(100)):
            # In a design of regions such as `chr1:5001-9000`, positions may count from each.
            offsets = rows[columns.chrom].str.extract(r":(\d+)-").cast(pl.Float64).fill_null(1) - 1
            if 2 * (start < offsets).sum() > (offsets > 0).sum():
                start, end = start + offsets, end + offsets
    for name, values in ((columns.start, start), (columns.end, end)):
        why = "is past the end of any chromosome. Give positions within each chromosome."
        refuse_cell(rows, name or columns.range or "", values.abs() > FARTHEST_BP, path, why)
    loci = pl.DataFrame({"chrom": chrom, "start": start, "end": end.fill_null(start)})
    found = _find_unit(loci, columns.start, unit, path) if columns.start else "bp"
    is_inferred = found not in ("bp", unit, stated_unit(columns.start or ""))
    bases = (pl.col("start", "end") * _BASES[found]).round(mode="half_away_from_zero")
    return loci.select(
        pl.lit(rows[columns.probe] if columns.probe else None, pl.String).alias("probe"),
        "chrom",
        pl.when(pl.col("start") >= 0, pl.col("end") >= 0).then(bases).cast(pl.Int64),
    ), [f"Positions were taken as {found}, in which they span the human genome."] * is_inferred


@lru_cache(maxsize=2)
def _parse_ranges(ranges: str) -> tuple[pl.Series, pl.Series, pl.Series]:
    """Split each `chr1:100-160`. They come as one text, which all files of a design share."""
    cells = pl.Series(ranges.split(UNDECODED))
    chrom, *ends = cells.str.extract_groups(RANGE_PATTERN).struct.unnest()
    start, end = (text.str.replace_all(",", "").cast(pl.Float64, strict=False) for text in ends)
    return chromosomes(chrom), start, end


def stated_unit(column: str) -> str | None:
    """Return the unit in a column's name.

    >>> stated_unit("KB_POSITION"), stated_unit("Start (Mb)"), stated_unit("PosBase")
    ('kb', 'Mb', None)
    """
    return next((u for u in _BASES if re.search(f"^{u}|{u}p?$", key(column), re.IGNORECASE)), None)


def _find_unit(loci: pl.DataFrame, column: str, asked: str | None, path: Path) -> str:
    """Return the unit of positions: from the column's name, their size or the user, or ask."""
    placed = loci.drop_nulls()
    largest = placed.select(pl.max_horizontal("start", "end").max()).item()
    stated = stated_unit(column)
    if largest is None or (not stated and largest * _BASES["kb"] > LONGEST_CHROMOSOME_BP):
        return "bp"
    if unit := stated or asked:
        if unit != "bp" and largest * _BASES[unit] > LONGEST_CHROMOSOME_BP:
            raise InputError(
                f"{path}, column {column!r}: {largest:,.0f} {unit} is past the end of any "
                "chromosome. Correct the unit in the heading or in --position-unit."
            )
        return unit
    fitting = next((unit for unit in ("kb", "Mb") if _spans_genome(placed, unit)), None)
    if key(column) not in _BP_BY_CONVENTION:
        if fitting:
            return fitting
    elif not fitting and (placed["start", "end"].to_numpy() % 0.5 == 0).all():
        return "bp"
    likely = fitting or ("Mb" if largest * _BASES["Mb"] <= LONGEST_CHROMOSOME_BP else "kb")
    raise InputError(
        f"{path}, column {column!r}: the largest position is {largest:,.7g}, so the unit may be "
        f"{likely}. State it with --position-unit {likely} or --position-unit bp."
    )


def _spans_genome(placed: pl.DataFrame, unit: str) -> bool:
    """Tell whether, in this unit, many chromosomes end near where the human ones do."""
    lengths = builds().group_by("chrom").agg(pl.col("length").max())
    ends = placed.group_by("chrom").agg(pl.col("end").max()).join(lengths, on="chrom")
    reach = ends["end"] * _BASES[unit] / ends["length"]
    return len(reach) >= 5 and reach.is_between(0.75, 1.25).sum() >= 0.8 * len(reach)


def from_zero_based(loci: pl.DataFrame) -> pl.DataFrame:
    """Return BED's intervals as 1-based ones. An empty interval becomes the base that it names."""
    start, end = pl.col("start"), pl.col("end")
    return loci.with_columns(start=pl.when(start == end).then(start).otherwise(start + 1))


def placed_rows(source: Reading, loci: pl.DataFrame, kind: str) -> pl.Series:
    """Return which rows have a place, and note the others. Some row must."""
    placed = loci["chrom"].is_not_null() & loci["start"].is_not_null()
    if not placed.any():
        raise InputError(
            f"{source.path} has no usable {kind}: no row is a measurement on chromosomes 1 to 22, "
            "X or Y. Check that it is the right file, and whole."
        )
    if n := (~placed).sum():
        source.notes += [f"Rows with no place on chromosomes 1 to 22, X or Y were left out: {n:,}."]
    return placed


def stated_build(text: str) -> str | None:
    """Return the human build that a header names, unless it names several.

    >>> stated_build("hg18:NCBI36:Mar2006"), stated_build("GRCh37"), stated_build("hg18 to hg19")
    ('hg18', 'hg19', None)
    """
    ucsc = {"34": "16", "35": "17", "36": "18", "37": "19"}
    pattern = r"(?i)(?<![a-z])(?:hg(1[6-9]|38)|(?:GRCh|NCBI(?: ?build)?) ?(3[4-8]))(?!\d)"
    found = {hg or ucsc.get(ncbi, ncbi) for hg, ncbi in re.findall(pattern, text)}
    return f"hg{found.pop()}" if len(found) == 1 else None


def parse_intervals(
    rows: pl.DataFrame, chrom: str, start: str, end: str, path: Path, *, first_base: int
) -> pl.DataFrame:
    """Return 1-based `chrom start end` for each row of a file that counts from `first_base`.

    Unlike those of probes, all positions must be sound. `chrom` is null on haplotypes, unplaced
    contigs and the mitochondrion.
    """
    starts, ends = (numbers(rows, name, path, whole=True) for name in (start, end))
    for name, values in ((start, starts), (end, ends)):
        bad = ~(values.is_between(0, FARTHEST_BP) & (values % 1 == 0)).fill_null(False)
        refuse_cell(rows, name, bad, path, "is not a position in bases. Correct it.")
    refuse_cell(rows, end, ends < starts, path, "is an end before its start. Swap the two.")
    loci = pl.select(chrom=chromosomes(rows[chrom]), start=starts.cast(int), end=ends.cast(int))
    return loci if first_base else from_zero_based(loci)
