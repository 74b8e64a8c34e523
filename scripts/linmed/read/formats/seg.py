"""SEG files in their dialects, and other tables that name the sample in a column."""

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.core.tables import unguard
from linmed.read.options import ReadOptions
from linmed.read.profiles.columns import PROBE, SAMPLE, Located, array_table, locate
from linmed.read.profiles.positions import read_loci, stated_build
from linmed.read.profiles.probes import probe_profiles
from linmed.read.profiles.samples import heading_scale, names_quantity
from linmed.read.profiles.segments import segment_profiles
from linmed.read.tables.cells import (
    LINE,
    chromosomes,
    find_column,
    key,
    listed,
    numbers,
    refuse_cell,
)
from linmed.read.tables.header import is_number
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

_MEANS = (
    *("seg.mean", "segment_mean", "seg.cn", "mean_log2_copy_ratio", "seg.median"),
    *("seg.median.logR", "cnlr.median"),
)
_VALUES = (
    *("log2", "log2ratio", "logratio", "logr", "log_r_ratio", "log10ratio", "copy_ratio"),
    *("mean", "median", "probe_median", "value", "copy_number"),
)
_OWNERS = ("case", "case_id", "tumor", "tumour", "cell_line", "subject", "donor", "model_id")
_MARKERS = (
    *("num.mark", "num_probes", "n_probes", "num_markers", "n_markers", "markers", "probes"),
    *("num_snps", "num_points_copy_ratio", "marker_count", "probe_count", "datapoints", "bins"),
)


def recognises(source: Source) -> bool:
    """Look for a segment mean, or for a column in which the names of samples recur."""
    table = array_table(source)
    if not table.has_header:
        return _is_headerless_seg(table)
    columns = locate(table)
    if not columns.has_positions:
        return False
    if find_column(table.names, *_MEANS):
        return True
    sample = _sample_column(table, columns)
    is_counted = find_column(table.names, *_MARKERS) is not None
    if sample is None:
        return is_counted and any(map(names_quantity, table.names))
    cells = table.preview[sample]
    if not is_counted and any(is_number(cell) and not cell.isdigit() for cell in cells):
        return False  # a matrix, with a sample that is called `sample`
    if key(sample) in SAMPLE:
        is_matrix = find_column(table.names, *PROBE) and not any(map(names_quantity, table.names))
        return not is_matrix
    one_value = len(table.names) <= 6 and any(map(names_quantity, table.names))
    is_owner = find_column([sample], "ID", *_OWNERS) or _spans_chromosomes(table, sample, columns)
    return _has_suffix(table) or bool((one_value or is_counted) and is_owner and _recurs(cells))


def read(source: Source, options: ReadOptions) -> list[Profiles]:
    """Read each sample's segments, or its probes if the rows are probes."""
    table, path = array_table(source), source.path
    if table.has_header:
        columns = locate(table)
        sample = _sample_column(table, columns)
        markers = find_column(table.names, *_MARKERS)
        columns = columns._replace(
            probe=find_column((n for n in table.names if n != sample), *PROBE)
        )
        value = _value_column(table, [*columns.names, sample, markers])
    else:
        sample, chrom, start, end, *counts, value = _filled_columns(table)
        columns, markers = Located(None, chrom, start, end), next(iter(counts), None)

    table.verbatim = {sample} if sample else set()
    rows = table.read([*columns.names, *filter(None, (sample, markers))], [value])
    is_segmented = markers or find_column([value], *_MEANS)
    are_probes = not is_segmented and bool(columns.probe or not (columns.end or columns.range))
    loci, notes = read_loci(rows, columns, options.position_unit, path, ordered=are_probes)
    if sample and (nameless := rows[sample].is_null() & loci["chrom"].is_not_null()).any():
        refuse_cell(rows, sample, nameless, path, "names no sample. Name it on every row.")
    segments = loci.with_columns(
        rows[LINE],
        sample=unguard(pl.lit(rows[sample])) if sample else pl.lit(source.stem),
        markers=numbers(rows, markers, path, whole=True) if markers else None,
        value=rows[value],
    )
    build = stated_build("\n".join(source.head[: table.top]))
    scale = options.scale or _stated_scale(value, table.preview[value])
    if are_probes and rows.height:
        return [
            probe_profiles(
                path,
                options,
                probes.select(loci.columns),
                probes.select(probes["value"].alias(probes["sample"][0])),
                format="probe table",
                scale=scale,
                build=build,
                notes=notes,
            )
            for probes in segments.drop_nulls("sample").partition_by("sample")
        ]
    if not sample and _covers_twice(loci):
        raise InputError(
            f"{path}: the segments lie on top of each other, like those of several samples, but "
            f"none of {listed(table.names)} is known to name them. Call that column sample."
        )
    return [
        segment_profiles(
            path, options, segments, format="SEG", scale=scale, build=build, notes=notes
        )
    ]


def _stated_scale(column: str, cells: list[str]) -> str | None:
    if key(column) == "copynumber" and all(map(str.isdigit, cells)):  # log ratios go by it too
        return "copies"
    return "ratio" if key(column) == "copyratio" else heading_scale(column)


def _has_suffix(table: Table) -> bool:
    return ".seg" in map(str.lower, table.path.suffixes)


def _recurs(cells: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells) > 0


def _spans_chromosomes(table: Table, names: str, columns: Located) -> bool:
    """The name of a sample recurs on other chromosomes, unlike that of a probe, gene or arm."""
    cells = table.preview[names]
    places = set(zip(cells, table.preview.get(columns.chrom or "", []), strict=False))
    return not find_column([names], *PROBE, "gene", "arm") and len(places) >= 2 * len(set(cells))


def _covers_twice(loci: pl.DataFrame) -> bool:
    """Tell whether the segments add up to far more than the stretches that they lie in."""
    start, end = pl.col("start"), pl.col("end")
    sizes = loci.drop_nulls("chrom").group_by("chrom")
    total = sizes.agg(length=(end - start).sum(), span=end.max() - start.min())
    return 2 * total["length"].sum() > 3 * total["span"].sum()


def _filled_columns(table: Table) -> list[str]:
    last = max((place for place, cells in enumerate(table.preview.values()) if cells), default=0)
    return table.names[: last + 1]


def _is_headerless_seg(table: Table) -> bool:
    if len(names := _filled_columns(table)) not in (5, 6):
        return False
    sample, chrom, start, end = (table.preview[name] for name in table.names[:4])
    is_placed = chromosomes(pl.Series(chrom, dtype=pl.String)).count() > 0
    is_counted = len(names) == 6 and all(map(str.isdigit, table.preview[names[4]]))
    is_named = _recurs(sample) or is_counted or _has_suffix(table)
    return is_placed and is_named and all(map(is_number, start[:1] + end[:1]))


def _sample_column(table: Table, columns: Located) -> str | None:
    """Return the column that is called sample, or else a first column of names."""
    first = columns.probe if columns.probe == table.names[0] else None
    owner = find_column(table.names, *_OWNERS) if find_column(table.names, *_MEANS) else None
    return find_column(table.names, *SAMPLE, "ID") or owner or first


def _value_column(table: Table, taken: list[str | None]) -> str:
    rest = [name for name in table.names if name not in taken and name not in table.unnamed]
    if value := find_column(rest, *_MEANS, *_VALUES):
        return value
    numeric = [name for name in rest if all(map(is_number, table.preview[name][:3]))]
    is_whole = [all(map(str.isdigit, table.preview[name])) for name in numeric]
    if len(numeric) == 1 or (is_whole == [True, False] and len(table.names) == 6):
        return numeric[-1]
    raise InputError(
        f"{table.path} looks like a SEG file, but it is not clear which of {listed(table.names)} "
        "holds the values. Call that column seg.mean."
    )
