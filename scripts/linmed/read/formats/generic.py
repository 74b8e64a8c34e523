"""Any table of probes or segments: the plain matrix, SEG, BED, and what other tools export."""

import re

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Parts
from linmed.core.tables import unguard
from linmed.read.options import Reading
from linmed.read.profiles import probe_map, sample_names
from linmed.read.profiles.columns import Located, locate
from linmed.read.profiles.evidence import confirmed_samples
from linmed.read.profiles.headings import parse_heading
from linmed.read.profiles.layout import Layout, find_layout
from linmed.read.profiles.positions import from_zero_based, stated_build
from linmed.read.profiles.probes import long_profiles, probe_profiles, read_wide
from linmed.read.profiles.segments import segment_profiles
from linmed.read.profiles.values import confirmed_scale
from linmed.read.tables.cells import LINE, key, listed, numbers, require_column

_IGV_COLUMNS = ["chromosome", "physicalposition", "snp"]
_CHANGE = re.compile(r"(?i)gain|loss|\b(dup|amp|del|loh)|imbalance")
_UPSIDE_DOWN = re.compile(r"(?i)(\bn|\bnormal|\bref\w*|control|blood) ?/ ?(t\b|tum|test|sam|pat)")
_LONGEST_BIN_BP = 10_000_000


def read(source: Reading, names: str | None = None) -> Parts:
    """Read segments, or every row as its own probe, even if it repeats a name and a position.

    `names` is the column of samples' names, once the rows have shown it.
    """
    table, path, options = source.table, source.path, source.options
    columns = locate(table)
    if not (columns.has_positions or (table.has_header and columns.probe and table.names[1:])):
        raise InputError(
            f"{path} is in no format that linmed knows: it has no header with a chromosome and a "
            f"position. Line {table.top + 1} starts {source.head[table.top][:60]!r}. Give a table "
            "with the columns probe, chrom, start, end and one for each sample."
        )
    if options.sample_column:
        names = require_column(table.names, path, options.sample_column)
    layout = find_layout(source, columns, names)
    columns = locate(table, besides=layout.names) if layout.names else columns
    table.verbatim = set(filter(None, [layout.names]))
    table.whole = set(filter(None, [columns.start, columns.end, layout.markers]))
    text = [*columns.names, *filter(None, [layout.names, layout.markers])]
    rows, values = read_wide(table, text, layout.values or list(layout.samples), source.scratch)
    loci = _loci(source, rows, columns, layout)
    are_segments = _are_segments(loci, columns, layout)
    if not names and (not layout.names or rows[layout.names].n_unique() == 1):
        taken = {*columns[1:], *layout.values, *layout.samples}
        others = [name for name in table.names if name not in taken]
        if found := sample_names.by_rows(table, loci, others, are_segments):
            return read(source, found)
    if layout.samples and options.value_column in (None, "*"):
        kept = confirmed_samples(source, loci, values)
        layout.samples = {name: layout.samples[name] for name in kept}
        if len(kept) == 1 and parse_heading(*layout.samples.values()).names_value:
            layout.values = kept
    used = {*text, *layout.values, *layout.samples}
    rest = [name for name in table.names if name not in used]
    if (left_out := [name for name in rest if name not in table.unnamed]) and not layout.names:
        source.notes.append(f"These columns were not taken for samples: {listed(left_out)}.")

    is_igv = sorted(map(key, columns.names)) == _IGV_COLUMNS
    values = values.select(pl.selectors.by_name(layout.values or list(layout.samples)))
    if layout.values[1:]:  # alleles, or changes of which a row fills only one
        values = (values if layout.scale else values.fill_nan(0)).select(pl.sum_horizontal("*"))
    scale = options.scale or confirmed_scale(path, "copies" if is_igv else layout.scale, values)
    if turned := list(filter(_UPSIDE_DOWN.search, layout.values[:1] or layout.samples)):
        own = pl.selectors.by_name(turned).as_expr()
        values = values.with_columns(own.pow(-1) if scale == "ratio" else -own)
        source.notes.append("Ratios of the reference over the test were reversed.")
        # Under its old heading, a converted sample would be reversed again.
        layout.samples |= {n: (parse_heading(n).owner or n).replace("/", "-") for n in turned}
    values = _named(source, layout, values)
    build = stated_build(" ".join([re.sub("(?m)^@.*", "", source.preamble), *columns.names]))
    if are_segments:
        calls = [*map(table.preview.get, [*rest, columns.probe or ""]), layout.values]
        are_changes = any(all(map(_CHANGE.search, cells)) for cells in calls if cells)
        segments = pl.concat(
            loci.with_columns(value=log2, sample="sample" if layout.names else pl.lit(log2.name))
            for log2 in values.collect()
        )
        unlisted = "neutral" if are_changes else None
        return [segment_profiles(source, segments, "SEG", scale, unlisted, build)]

    described = ("IGV .cn" if is_igv else "probe table", scale, build)
    probes = loci.drop(LINE, "markers")
    if not layout.names or probes.is_empty():
        return [probe_profiles(source, probes, values, *described)]
    probes = probes.with_columns(value=values.collect().to_series())
    return long_profiles(source, probes, *described)


def _loci(source: Reading, rows: pl.DataFrame, columns: Located, layout: Layout) -> pl.DataFrame:
    """Return `probe chrom start end markers`, the line and perhaps the `sample`."""
    table, path, above = source.table, source.path, source.preamble
    for name in filter(None, [columns.probe, layout.names]):
        if rows[name].str.starts_with("'").any():
            rows = rows.with_columns(unguard(pl.lit(rows[name])))
    if columns.chrom and (codes := re.findall(r"-([xy])Chromosome=(\d+)", above)):  # Affymetrix
        rows = rows.with_columns(rows[columns.chrom].replace({n: sex for sex, n in codes}))
    loci = probe_map.own_or_mapped(source, rows, columns)
    if not table.has_header and columns.chrom == table.names[0] and columns.end:
        loci = from_zero_based(loci)  # BED
    if layout.names:
        sample_names.check_names(rows, layout.names, loci["chrom"].is_not_null(), path)
        loci = loci.with_columns(sample=rows[layout.names])
    markers = numbers(rows, layout.markers, path, whole=True) if layout.markers else None
    return loci.with_columns(rows[LINE], markers=markers)


def _named(source: Reading, layout: Layout, values: pl.LazyFrame) -> pl.LazyFrame:
    """Return the values under their samples' names."""
    if layout.values:
        stated = re.search(r"(?m)^@RG\t.*\bSM:([^\t\n]+)", source.preamble)
        return values.select(pl.nth(0).alias(stated[1] if stated else source.stem))
    names = pl.select(unguard(pl.lit(pl.Series(list(layout.samples.values()))))).to_series()
    renamed = dict(zip(layout.samples, names, strict=True)) if names.is_unique().all() else {}
    return values.rename(renamed)


def _are_segments(loci: pl.DataFrame, columns: Located, layout: Layout) -> bool:
    """Bins are short and equal. Other rows are segments if headings say so, or if they are long."""
    seen = loci["start", "end"].gather_every(1 + loci.height // 10_000)
    lengths = (seen["end"] - seen["start"]).drop_nulls()
    if not (columns.end or columns.range) or lengths.is_empty():
        return False
    rows = loci.height / (loci["sample"].n_unique() if layout.names else 1)
    bins = lengths.filter(lengths <= _LONGEST_BIN_BP) == lengths.mode().min()
    if rows >= 50 and 2 * bins.sum() > len(lengths):
        return False
    if layout.markers or layout.names_segments:
        return True
    is_long = 2 * lengths.filter(2 * lengths > _LONGEST_BIN_BP).sum() > lengths.sum()
    # Names that repeat on long rows are those of calls, and not of probes.
    if columns.probe and not (is_long and loci["probe"].n_unique() <= max(1, 0.7 * loci.height)):
        is_often_long = 10 * (lengths > _LONGEST_BIN_BP).sum() > len(lengths)  # not a stray clone
        return bool(is_long and layout.values and is_often_long)
    return is_long or bool(layout.names and rows < 1000)
