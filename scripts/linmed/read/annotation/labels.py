"""Regions as BED: known gains and losses, and places to leave out."""

from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.read.profiles.columns import KNOWN, Located, locate
from linmed.read.profiles.positions import parse_intervals, read_loci, stated_unit
from linmed.read.tables.cells import find_column, refuse_cell
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

_LABEL_COLUMNS = ("label", "call", "state", "status", "type", "direction", "name")
_SPELLINGS = {
    "gain": ("gain", "gained", "amp", "amplification", "amplified", "dup", "duplication"),
    "loss": ("loss", "lost", "del", "deletion", "deleted"),
    "neutral": ("neutral", "normal"),
}
_CONTIG = r"(?i)^(chr)?(mt?|un.*|ebv|25|\w+_\w+|[a-z]{2}\d+\.\d)$"
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words}


def read_labels(path: Path) -> pl.DataFrame:
    """Return `chrom start end label`, 1-based, from BED with gain, loss or neutral in column 4."""
    return _read_bed(Path(path), labelled=True)


def read_regions(path: Path) -> pl.DataFrame:
    """Return `chrom start end`, 1-based, from BED."""
    return _read_bed(Path(path), labelled=False)


def _read_bed(path: Path, labelled: bool) -> pl.DataFrame:
    table = Table.find(Source(path, known=KNOWN), KNOWN, header_optional=True)
    table.comment_marks += ("track", "browser")
    columns = locate(table)._replace(probe=None) if table.has_header else Located()
    if not columns.has_positions:
        columns = Located(None, *table.names[:3])
    rest = [name for name in table.names if name not in columns.names]
    if not (columns.end or columns.range) or (labelled and not rest):
        needs = "chromosome, start, end" + ", and gain, loss or neutral" * labelled
        raise InputError(f"{path}, line {table.top + 1}: too few columns. Each row needs {needs}.")
    if stated_unit(columns.start or "") not in (None, "bp"):
        raise InputError(f"{path}, column {columns.start!r}: give positions in bases, as BED does.")
    # BED's fourth column may hold a name instead.
    fitting = [name for name in rest if "".join(table.preview[name][:1]).lower() in _LABELS] or rest
    label = (find_column(fitting, *_LABEL_COLUMNS) or fitting[0]) if labelled else None
    rows = table.read([*columns.names, *filter(None, [label])])
    place = columns.names[0]

    if columns.chrom and columns.start and columns.end:
        loci = parse_intervals(rows, columns.chrom, columns.start, columns.end, path, first_base=0)
    else:  # chr1:101-200, which counts from 1
        loci = read_loci(rows, columns, "bp", path)[0].drop("probe")
        why = "ends before it starts. Swap them."
        refuse_cell(rows, place, loci["end"] < loci["start"], path, why)
    # Contigs and the mitochondrion hold no probes and can go; anything else is a mistake.
    placed = loci["chrom"].is_not_null()
    odd = ~placed & ~rows[place].str.contains(_CONTIG).fill_null(False)
    refuse_cell(rows, place, odd, path, "is not a chromosome. Write chr1 to chr22, chrX or chrY.")
    if label:
        words = rows[label].str.normalize("NFKC").str.to_lowercase().str.strip_chars(".")
        loci = loci.with_columns(label=words.replace_strict(_LABELS, default=None))
        unknown = placed & loci["label"].is_null()
        refuse_cell(rows, label, unknown, path, "is not a label. Write gain, loss or neutral.")
        if not placed.any():
            raise InputError(f"{path} has no region on chromosomes 1 to 22, X or Y. Add some.")
    return loci.filter(placed).sort(pl.all())
