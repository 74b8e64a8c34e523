"""Tables whose tool is known by its headings, and has customs that the table does not show."""

from typing import NamedTuple

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Parts
from linmed.read.options import Reading
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import PROBE, Located
from linmed.read.profiles.positions import from_zero_based, read_loci, stated_build
from linmed.read.profiles.probes import long_profiles, probe_profiles
from linmed.read.profiles.sample_names import SAMPLE_HEADINGS
from linmed.read.profiles.segments import segment_profiles
from linmed.read.tables.cells import LINE, find_column, key, matching, numbers, require_column
from linmed.read.tables.table import Table


class _Dialect(NamedTuple):
    """Each of `ratios` and `places` (probe, chromosome, start, end) lists headings, best first."""

    format: str
    ratios: str
    places: tuple[str, ...]
    unit: str = "bp"


_CNVKIT = _Dialect("CNVkit bins", "log2", ("gene", "chromosome", "start", "end"))
_SPROC = _Dialect("UCSF SPROC", "Log2Rat", ("Clone", "Chromosome", "KB_POSITION"), "kb")
_NIMBLEGEN_PLACES = ("PROBE_ID", "CHROMOSOME SEQ_ID", "CHR_POSITION POSITION")
_NIMBLEGEN = _Dialect("NimbleGen", "RATIO_CORRECTED LOG2_RATIO RATIO", _NIMBLEGEN_PLACES)
_NO_COVERAGE_LOG2 = -15


def recognises(source: Reading) -> bool:
    """Tell whether the file is CNVkit's, SPROC's or NimbleScan's."""
    table = source.table
    tools = table.preview[table.names[1]] if table.names[7:] else []  # as in GFF
    return bool(_dialect(source)) or (not table.has_header and "nimble" in "".join(tools).lower())


def read(source: Reading) -> Parts:
    """Read one sample. Bad clones and bins without coverage are missing; spots give a median."""
    table, path, options = source.table, source.path, source.options
    build = stated_build(source.preamble)
    if not (dialect := _dialect(source)):
        return _read_gff(source, build)
    if not find_column(table.names, *dialect.ratios.split()):
        cure = "Give the sample's _segMNT.txt or _normalized.txt file instead."
        raise InputError(f"{path} has one channel's intensities, and holds no ratios. {cure}")
    if dialect is _CNVKIT and _is_coverage(table):
        raise InputError(f"{path} is CNVkit's coverage, and holds no ratios. Give a .cnr or .cns.")
    table.comment_marks += ("SprocInfo",)
    ratios = [options.value_column] if options.value_column else dialect.ratios.split()
    ratio = require_column(table.names, path, *ratios)
    scale = None if options.value_column or key(ratio) == "ratio" else "log2"
    columns = Located(*(find_column(table.names, *names.split()) for names in dialect.places))
    bad, markers = (find_column(table.names, name) for name in ("Bad_P", "probes"))
    rows = table.read([*columns.names, *filter(None, [markers])], [ratio, *filter(None, [bad])])
    loci = probe_map.own_or_mapped(source, rows, columns, dialect.unit)

    usable = rows[bad].ne_missing(1) if bad else rows[ratio].is_not_null()
    if dialect is _CNVKIT:
        loci = from_zero_based(loci)
        if markers or ".cns" in path.suffixes:
            counts = numbers(rows, markers, path, whole=True) if markers else None
            loci = loci.with_columns(rows[LINE], sample=pl.lit(source.stem), markers=counts)
            segments = loci.with_columns(value=rows[ratio])
            return [segment_profiles(source, segments, "CNVkit segments", scale, "missing")]
        usable = rows[ratio] > _NO_COVERAGE_LOG2
        if empty := (~usable).sum():
            source.notes.append(f"{empty:,} bins without coverage count as missing.")
    values = rows.select(pl.when(usable).then(ratio).alias(source.stem))
    spots = dialect is not _CNVKIT
    return [probe_profiles(source, loci, values, dialect.format, scale, build, spots)]


def _dialect(source: Reading) -> _Dialect | None:
    if (table := source.table).has("Log2Rat", "Bad_P"):
        return _SPROC
    is_nimblegen = find_column(table.names, "PM", *_NIMBLEGEN.ratios.split())
    if table.has("RATIO_CORRECTED") or (is_nimblegen and table.has("SEQ_ID", "PROBE_ID")):
        return _NIMBLEGEN
    is_joined = source.options.sample_column or matching(table.names, *PROBE, *SAMPLE_HEADINGS)
    return _CNVKIT if table.has("log2", *_CNVKIT.places) and not is_joined else None


def _is_coverage(table: Table) -> bool:
    """CNVkit's reference has a `spread`, and in a sample's coverage `log2` is that of `depth`."""
    if table.has("depth") and not table.has("weight"):
        names = [require_column(table.names, table.path, name) for name in ("depth", "log2")]
        depth, log2 = table.read([], names)[names]
        if 2 * ((depth.log(2) - log2).abs() < 0.01).sum() > (depth > 0).sum() > 0:
            return True
    return ".cnn" in table.path.suffixes or table.has("spread")


def _read_gff(source: Reading, build: str | None) -> Parts:
    table = source.table
    chrom, _, track, start, end, score = table.names[:6]
    rows = table.read([chrom, track, start, end], [score])
    if not rows[score].count():
        raise InputError(f"{table.path} has no ratios in its scores. Give a GFF of ratios.")
    loci = read_loci(rows, Located(None, chrom, start, end), "bp", table.path)[0]
    rows = loci.with_columns(rows[LINE], sample=rows[track], markers=None, value=rows[score])
    length = pl.col("end") - pl.col("start") + 1  # of probes and windows, it is short and even
    probes = rows.filter((length.max() <= (5 * length.median()).clip(0, 10**6)).over("sample"))
    if probes.height:  # then segments and window means are the same samples again
        rows = probes.filter(2 * (size := pl.len().over("sample")) > size.max())
    if rows["sample"].n_unique() == 1:
        rows = rows.with_columns(sample=pl.lit(source.stem))
    if not probes.height:
        return [segment_profiles(source, rows, "NimbleGen segments", "log2", build=build)]
    return long_profiles(source, rows, "NimbleGen", "log2", build, spots=True)
