"""Find a table's columns by name, and turn their text into numbers and chromosomes."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.core.genome import CHROM, CHROMOSOMES
from linmed.core.words import listing

LINE = "\nline"  # the column of line numbers; no header can have this name
MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "Null", "#N/A", "<NA>")
UNDECODED = "\ufffd"  # stands for bytes that are not UTF-8
NOT_UTF8 = "is not UTF-8 text. Save the file as UTF-8."
_NO_NUMBER = r"(?i)^(na|n/a|n\.a\.|null|none|error|[-.?]|--+|#[a-z/0]+[!?]?|-?1\.#[a-z]+\d*)$"
_GROUPED = r"^[+-]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"
_SEX_CODES = {"23": "X", "24": "Y"}


@lru_cache(maxsize=2**16)
def key(name: str) -> str:
    """Return a column name without case, spaces or punctuation.

    >>> key("Loc.Start "), key("#Chrom")
    ('locstart', 'chrom')
    """
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """Return the column that has the earliest of `names`, however it is cased or punctuated."""
    columns = [column for column in columns if column != LINE]
    by_key = {key(column): column for column in reversed(columns)}
    found = (name if name in columns else by_key.get(key(name)) for name in names)
    return next(filter(None, found), None)


def matching(columns: Collection[str], *patterns: str) -> str | None:
    """Return the first column whose `key` matches the earliest of the patterns."""
    found = (name for pattern in patterns for name in columns if re.fullmatch(pattern, key(name)))
    return next(found, None)


def require_column(columns: Iterable[str], path: Path, *names: str) -> str:
    """Like `find_column`, for a column that must be there."""
    columns = [column for column in columns if column != LINE]
    if found := find_column(columns, *names):
        return found
    raise InputError(
        f"{path} has no column {names[0]!r}; its columns are {listed(columns)}. "
        "Check the name and the header row."
    )


def listed(names: Iterable[str], most: int = 8) -> str:
    """Return the first few names, quoted and cut short, for a message."""
    return listing((repr(name[:40]) for name in names), most)


def refuse_cell(table: pl.DataFrame, column: str, bad: pl.Series, path: Path, why: str) -> None:
    """Raise an error that names the first `bad` cell of a column, if there is one."""
    if not bad.any():
        return
    row = bad.arg_true()[0]
    place = f"line {table[LINE][row]}" if LINE in table.columns else f"data row {row + 1}"
    cell = table[column][row]
    shown = "an empty cell" if cell is None else repr(str(cell)[:60])
    raise InputError(f"{path}, {place}, column {column!r}: {shown} {why}")


def require_utf8(table: pl.DataFrame, column: str, path: Path) -> None:
    """Refuse a column of text that would be changed in reading."""
    refuse_cell(table, column, table[column].str.contains(UNDECODED, literal=True), path, NOT_UTF8)


def as_numbers(text: pl.Series, whole: bool = False) -> pl.Series:
    """Return text as floats, with null for whatever is not a number.

    Points and commas are decimal marks, unless the column shows that they group thousands. In a
    column of `whole` numbers, such as positions, `1,234` shows that, and so does `1.234` by `567`.

    >>> as_numbers(pl.Series(["-0,5", "1.234,5", "x"])).to_list()
    [-0.5, 1234.5, None]
    """
    plain = text.cast(pl.Float64, strict=False)
    if plain.null_count() == text.null_count() and not (whole and (plain % 1 != 0).any()):
        return plain
    text = text.str.normalize("NFKC").str.strip_chars().str.replace_all("[−–]", "-")
    spaced = text.str.contains(_GROUPED % ("[ '’]", "[.,]"))
    text = text.zip_with(~spaced, text.str.replace_all("[ '’]", ""))
    with_comma = text.filter(text.str.contains(r"^[-+\d.]*,[\d,.eE+-]*$"))
    may_group = len(with_comma) and with_comma.str.contains(_GROUPED % (",", r"\.")).all()
    if may_group and (whole or with_comma.str.contains(r",.*[,.]").any()):
        return text.str.replace_all(",", "").cast(pl.Float64, strict=False)
    dotted = text.str.contains(_GROUPED % (r"\.", ","))
    short = text.str.contains(r"^\d{1,3}$")
    beside_whole = whole and short.any() and (short | dotted).all()
    if beside_whole or text.filter(dotted).str.contains(r"\..*[.,]").any():
        text = text.zip_with(~dotted, text.str.replace_all(".", "", literal=True))
    return text.str.replace(",", ".").cast(pl.Float64, strict=False)


def is_missing(text: pl.Series) -> pl.Series:
    """Tell which cells say that there is no number, as R, GEO, scanners and spreadsheets do."""
    return text.str.contains(_NO_NUMBER).fill_null(True)


def numbers(table: pl.DataFrame, column: str, path: Path, whole: bool = False) -> pl.Series:
    """Return a column as Float64, with null where missing. Other text is an error."""
    text = table[column]
    if text.dtype.is_numeric():
        return text.cast(pl.Float64).fill_nan(None)
    values = as_numbers(text, whole)
    if values.null_count() > text.null_count():
        bad = values.is_null() & ~is_missing(text)
        refuse_cell(table, column, bad, path, "is not a number. Correct it, or write NA.")
    return values.fill_nan(None)


def chromosomes(text: pl.Series) -> pl.Series:
    """Return chromosomes as `genome.CHROM`, with null for anything but 1 to 22, X and Y.

    >>> chromosomes(pl.Series(["chr1", "23", "y", "NC_000007.13", "chr6_random"])).to_list()
    ['chr1', 'chrX', 'chrY', 'chr7', None]
    """
    text = text.cast(pl.String)
    spellings = text.drop_nulls().unique()
    names = pl.Series(text.name, list(map(chromosome, spellings)), CHROM)
    return names.gather(text.cast(pl.Enum(spellings)).to_physical())


def chromosome(spelling: str) -> str | None:
    """Return the name of one chromosome, as `chromosomes` does."""
    plain = unicodedata.normalize("NFKC", spelling).strip().upper()
    plain = re.sub(r"^NC_0000(\d\d)(\.\d+)?$", r"\1", plain)  # RefSeq's accession
    match = re.fullmatch(r"(?:CHR(?:OM(?:OSOME)?)?[ _.]?)?0*(\d+|X|Y)(?:[.,]0*|:\d+-\d+)?", plain)
    name = f"chr{_SEX_CODES.get(match[1], match[1])}" if match else None
    return name if name in CHROMOSOMES else None
