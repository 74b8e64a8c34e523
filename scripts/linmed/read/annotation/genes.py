"""Genes from refFlat, refGene, BED, GTF or GFF3, and lists of gene symbols."""

import re
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.read.profiles import columns
from linmed.read.profiles.positions import parse_intervals, stated_build
from linmed.read.tables.cells import LINE, find_column, key, listed
from linmed.read.tables.header import COMMENT, is_number
from linmed.read.tables.source import Source, decode
from linmed.read.tables.table import Table

SYMBOL = (
    *("gene", "genesymbol", "symbol", "hugosymbol", "hgncsymbol", "approvedsymbol", "genename"),
    *("name2", "genes", "name"),
)
_CHROM = (*columns.CHROMOSOME, "chromosomescaffoldname")
_ZERO_BASED_START = ("txstart", "chromstart")
_START = (*_ZERO_BASED_START, "genestart", "genestartbp", *columns.START)
_END = ("txend", "geneend", "geneendbp", *columns.END)
_DATE = re.compile(r"\d{1,2}-[A-Z][a-z]{2}(-\d+)?|[A-Z][a-z]{2}-\d\d|\d+([-/.])\d+\2\d+( [\d:]+)?")
_GFF_ROW = re.compile(r"([^\t]*\t){3}(\d[\d.,eE+]*\t){2}[^\t]*\t[-+.?]\t[.012]\t")
_FIELDS = ("seqid", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_IS_GENE = pl.col("type").str.ends_with("gene") | pl.col("attributes").str.starts_with("ID=gene:")
_Layout = tuple[str, str, str, str, int]  # gene, chromosome, start, end, and the first base


def read_genes(path: Path) -> pl.DataFrame:
    """Return `gene chrom start end` for each locus on chromosomes 1 to Y, in genome order.

    Transcripts of one symbol form a locus only where they overlap.
    """
    source = Source(path)
    is_gff = any(_GFF_ROW.match(line.replace('"', "")) for line in source.head[:1000])
    transcripts = (_read_gff(source) if is_gff else _read_table(source)).drop_nulls()
    if transcripts.is_empty():
        raise InputError(
            f"{path} has no named gene on chromosomes 1 to 22, X or Y. Give human genes as BED, "
            "refFlat, refGene, GTF or GFF3."
        )
    return _loci(transcripts)


def read_gene_build(path: Path) -> str | None:
    """Return the build that the comments of a gene file state, such as `hg38`."""
    return stated_build("\n".join(line for line in Source(path).head if line.startswith("#")))


def read_gene_list(path: Path) -> list[str]:
    """Return the distinct symbols of a list, or of a table's gene column, in their order."""
    source = Source(path)
    table = Table.find(source, SYMBOL, header_optional=True)
    if column := find_column(table.names, *SYMBOL):
        symbols = table.read([column], ragged=True)[column].drop_nulls().to_list()
    else:
        symbols = _bare_symbols(source)
    if date := next(filter(_DATE.fullmatch, symbols), None):
        raise InputError(
            f"{path}: {date!r} is a date, probably made by a spreadsheet from a symbol such as "
            "SEPT9 or MARCH1. Format the column as text and type the symbol again."
        )
    if not symbols:
        raise InputError(f"{path} lists no genes. Write one symbol per line.")
    return list(dict.fromkeys(symbols))


def _bare_symbols(source: Source) -> list[str]:
    """Take every word if all look like symbols, and otherwise each line's first cell."""
    lines = [line.replace('"', "").strip(" \t,;") for line in source.lines()]
    lines = [line for line in lines if line and not line.startswith(COMMENT)]
    words = [word for line in lines for word in re.split(r"[\s,;]+", line) if word]
    in_columns = len(lines) > 1 and any("\t" in line for line in lines)
    if not in_columns and all(re.match("[A-Z][A-Z0-9-]|[A-Z]$", word) for word in words):
        return words
    cells = (re.split("[\t,;]", line) for line in lines)
    firsts = next(cells) if len(lines) == 1 else [row[0] for row in cells]
    return [cell.strip() for cell in firsts if len(cell.split()) == 1]  # titles have spaces


def _read_table(source: Source) -> pl.DataFrame:
    table = Table.find(source, (*SYMBOL, *_CHROM, *_START, *_END), header_optional=True)
    layout = _named_layout(table.names) if table.has_header else _standard_layout(table)
    if layout is None:
        raise InputError(
            f"{source.path} is not refFlat, refGene, GTF, GFF3, or BED with names in column 4: "
            f"its first row is {listed(source.head[table.top].split(table.separator))}. "
            "Give one of those, or a table with the columns gene, chrom, start and end."
        )
    rows = table.read(layout[:4])
    places = parse_intervals(rows, *layout[1:4], source.path, first_base=layout[4])
    return rows.select(gene=rows[layout[0]]).hstack(places)


def _named_layout(names: list[str]) -> _Layout | None:
    """UCSC's names, and BED's order of columns, count from 0. Other tables count from 1."""
    gene, chrom, start, end = (find_column(names, *n) for n in (SYMBOL, _CHROM, _START, _END))
    if not (gene and chrom and start and end):
        return None
    is_bed = names[:3] == [chrom, start, end] and key(start) == "start"
    from_zero = is_bed or key(start) in _ZERO_BASED_START
    return gene, chrom, start, end, 0 if from_zero else 1


def _standard_layout(table: Table) -> _Layout | None:
    """UCSC tables have `chrom strand start end`, after one or two leading columns."""
    names = table.names
    numeric = [any(map(is_number, table.preview[name][:1])) for name in names]
    for strand in (2, 3):
        if len(names) > strand + 2 and table.preview[names[strand]][:1] in (["+"], ["-"]):
            leading_name = int(strand == 3 and numeric[0])  # past the `bin` column
            symbol = strand + 9 if len(names) > strand + 11 else leading_name
            return names[symbol], names[strand - 1], names[strand + 1], names[strand + 2], 0
    is_bed = len(names) > 3 and all(numeric[1:3])
    return (names[3], names[0], names[1], names[2], 0) if is_bed else None


def _read_gff(source: Source) -> pl.DataFrame:
    """Return `gene chrom start end` for each gene row, or for each transcript if there are none."""
    genes, parts, line = [], [], 1
    for block in source.blocks():
        rows = _gff_rows(block, line, source)
        line += block.count(b"\n")
        if (gene_rows := rows.filter(_IS_GENE)).height:
            genes.append(_gff_loci(gene_rows, source, "gene_name", "Name", "gene", "gene_id", "ID"))
        elif not genes:
            parts.append(_gff_loci(rows, source, "gene_name", "gene", "gene_id", "Name"))
    if genes:
        return pl.concat(genes).drop("transcript")
    spans = pl.col("start").min(), pl.col("end").max()
    return pl.concat(parts).group_by("gene", "transcript", "chrom").agg(spans).drop("transcript")


def _gff_rows(block: bytes, line: int, source: Source) -> pl.DataFrame:
    """Split lines at tabs alone: quotes inside the attributes are not those of a table."""
    lines = pl.Series(decode(block).split("\n"))
    rows = (
        lines.str.splitn("\t", len(_FIELDS))
        .struct.rename_fields(_FIELDS)
        .struct.unnest()
        .with_row_index(LINE, line)
        .with_columns(pl.col(_FIELDS[:5]).str.strip_chars(' "\r'))
        .filter(~pl.col("seqid").str.starts_with("#"), pl.col("type") != "")
    )
    if (cut := rows.filter(pl.col("attributes").is_null())).height:
        raise InputError(
            f"{source.path}, line {cut[LINE][0]}: a GTF or GFF3 row has 9 columns, but this one "
            "has fewer. If the file is cut short, copy it again."
        )
    return rows


def _gff_loci(rows: pl.DataFrame, source: Source, *name_keys: str) -> pl.DataFrame:
    transcript = _attribute("transcript_id", "Parent", "ID")
    names = rows.select(gene=_attribute(*name_keys), transcript=transcript)
    return names.hstack(parse_intervals(rows, "seqid", "start", "end", source.path, first_base=1))


def _attribute(*keys: str) -> pl.Expr:
    """Return the value of the first of `keys`, written as `key "value"` or as `key=value`."""
    attributes = pl.col("attributes")
    values = (attributes.str.extract(rf'(?:^|;)[\s"]*{key}[\s=]+"*([^";\t\r]+)') for key in keys)
    return pl.coalesce(values).str.strip_chars()


def _loci(transcripts: pl.DataFrame) -> pl.DataFrame:
    # With each symbol and chromosome on a stretch of its own, one running maximum serves all.
    offset = pl.struct("gene", "chrom").rle_id().cast(pl.Int64) * 2**32
    begins_locus = offset + pl.col("start") > (offset + pl.col("end")).cum_max().shift()
    return (
        transcripts.sort("gene", "chrom", "start")
        .with_columns(locus=begins_locus.fill_null(True).cum_sum())
        .group_by("locus")
        .agg(pl.col("gene", "chrom", "start").first(), pl.col("end").max())
        .drop("locus")
        .sort("chrom", "start", "end", "gene")
    )
