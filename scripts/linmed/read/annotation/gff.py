"""Genes in GTF and GFF3, as Ensembl, GENCODE, NCBI and UCSC write them."""

import re

import polars as pl

from linmed.core.errors import InputError
from linmed.read.profiles.positions import parse_intervals
from linmed.read.tables.cells import LINE
from linmed.read.tables.source import Source, decode

_ROW = re.compile(r"([^\t]*\t){3}(\d[\d.,eE+]*\t){2}[^\t]*\t[-+.?]\t[.012]\t")
_FIELDS = ("seqid", "source", "type", "start", "end", "score", "strand", "phase", "attributes")
_IS_GENE = pl.col("type").str.ends_with("gene") | pl.col("attributes").str.starts_with("ID=gene:")


def is_gff(source: Source) -> bool:
    """Tell whether the file is GTF or GFF3."""
    return any(_ROW.match(line.replace('"', "")) for line in source.head[:1000])


def read_gff(source: Source) -> pl.DataFrame:
    """Return `gene chrom start end` for each gene row, or for each transcript if there are none."""
    genes, parts, line = [], [], 1
    for block in source.blocks():
        rows = _rows(block, line, source)
        line += block.count(b"\n")
        if (gene_rows := rows.filter(_IS_GENE)).height:
            genes.append(_features(gene_rows, source, "gene_name", "Name", "gene", "gene_id", "ID"))
        elif not genes:
            parts.append(_features(rows, source, "gene_name", "gene", "gene_id", "Name"))
    if genes:
        return pl.concat(genes).drop("transcript")
    spans = pl.col("start").min(), pl.col("end").max()
    return pl.concat(parts).group_by("gene", "transcript", "chrom").agg(spans).drop("transcript")


def _rows(block: bytes, line: int, source: Source) -> pl.DataFrame:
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


def _features(rows: pl.DataFrame, source: Source, *name_keys: str) -> pl.DataFrame:
    transcript = _attribute("transcript_id", "Parent", "ID")
    names = rows.select(gene=_attribute(*name_keys), transcript=transcript)
    return names.hstack(parse_intervals(rows, "seqid", "start", "end", source.path, first_base=1))


def _attribute(*keys: str) -> pl.Expr:
    """Return the value of the first of `keys`, written as `key "value"` or as `key=value`."""
    attributes = pl.col("attributes")
    values = (attributes.str.extract(rf'(?:^|;)[\s"]*{key}[\s=]+"*([^";\t\r]+)') for key in keys)
    return pl.coalesce(values).str.strip_chars()
