"""Read tables as people save them.

Clean blocks of lines go straight through polars. Only the lines around an irregularity are
taken one by one, which is also how an error gets its line number.
"""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path

import numpy as np
import polars as pl

from linmed.core.errors import InputError
from linmed.read.tables import header
from linmed.read.tables.cells import (
    LINE,
    MISSING,
    NOT_UTF8,
    UNDECODED,
    find_column,
    key,
    numbers,
    require_utf8,
)
from linmed.read.tables.header import COMMENT, split
from linmed.read.tables.source import BLOCK_BYTES, Source, decode, enforce_limit

_Schema = dict[str, pl.DataType]
_PIECE_BYTES = 200_000
_PREVIEW_ROWS = 200
_PREVIEW_CELLS = 4000


def read_table(
    path: Path, known: Collection[str] = (), *, lines: bool = False, names: Sequence[str] = ()
) -> pl.DataFrame:
    """Return a small table with every column as text, and null where a cell is empty or NA.

    `known` columns, which must be UTF-8, help to find the header below titles. With `lines`,
    `cells.LINE` lets errors name the line. In the column with the first of `names`, NA is a name.
    """
    table = Table.find(Source(path, known=known), known)
    table.verbatim = set(filter(None, [find_column(table.names, *names)]))
    table.strict = False
    frame = table.read(table.names, ragged=True)
    for name in filter(None, (find_column(table.names, name) for name in known)):
        require_utf8(frame, name, path)
    blank = [name for name in table.unnamed if frame[name].null_count() == frame.height]
    return frame.drop(*blank, *([] if lines else [LINE]))


class Table:
    """A table whose first line is `source.head[top]`. Nothing more is read until it is asked for.

    `comments` gathers the lines below the header that reading passed over: those that start with
    one of `comment_marks` and do not fill a row. In `verbatim` columns, NA is just a name.
    While `strict`, the columns that are read must be UTF-8. The others never matter.
    Text in `whole` columns comes as integers where it is nothing else, which is faster.
    """

    def __init__(
        self, source: Source, top: int, separator: str = "\t", has_header: bool = True
    ) -> None:
        self.source, self.path = source, source.path
        self.top, self.separator, self.has_header = top, separator, has_header
        self.comment_marks: tuple[str, ...] = COMMENT
        self.comments: list[str] = []
        self.verbatim: set[str] = set()
        self.whole: set[str] = set()
        self.strict = True

        lines = source.head if top + 10 < len(source.head) else source.lines()
        first, *below = list(islice(lines, top, top + _PREVIEW_ROWS)) or [""]
        below = below if has_header else [first, *below]
        rows = (split(line, separator) for line in below if not line.startswith(COMMENT))
        most = max(20, _PREVIEW_CELLS // (first.count(separator) + 1))
        self._first_rows = list(islice(filter(any, rows), most))
        cells = split(first, separator)
        if len(cells) == 1 and set(map(len, self._first_rows)) == {len(first.split())}:
            cells = first.split()
        self.header = header.headings(cells if has_header else None, self._first_rows)
        enforce_limit(self.path, len(self.header), "columns")
        self.names = header.distinct_names(self.header)
        self.unnamed = [n for n, cell in zip(self.names, self.header, strict=True) if not cell]

    @classmethod
    def find(
        cls, source: Source, known: Collection[str] = (), *, header_optional: bool = False
    ) -> "Table":
        """Return the table in a file, below any titles and comments."""
        separator = header.find_separator(source.head)
        top, has_header = header.find_header(source.head, separator, known, header_optional)
        return cls(source, top, separator, has_header)

    @cached_property
    def preview(self) -> dict[str, list[str]]:
        """The cells of each column in the first rows, leaving out the missing ones."""
        columns = chain(zip_longest(*self._first_rows), repeat(()))
        return {
            name: [cell for cell in cells if cell and cell not in MISSING]
            for name, cells in zip(self.names, columns, strict=False)
        }

    def has(self, *names: str) -> bool:
        """Tell whether the table has all these columns, in any case."""
        return set(map(key, names)) <= set(map(key, self.names[:200]))

    def read(
        self, text: Sequence[str], values: Sequence[str] = (), *, ragged: bool = False
    ) -> pl.DataFrame:
        """Return all `chunks` as one frame."""
        return pl.concat(self.chunks(text, values, ragged=ragged), how="vertical_relaxed")

    def chunks(
        self, text: Sequence[str], values: Sequence[str] = (), *, ragged: bool = False
    ) -> Iterator[pl.DataFrame]:
        """Yield `LINE`, the `text` columns as strings and the `values` as Float32, in pieces.

        A row that ends before one of these columns is an error, unless the table is `ragged`.
        """
        wanted: _Schema = {name: pl.Int64() if name in self.whole else pl.String() for name in text}
        wanted |= dict.fromkeys(values, pl.Float32())
        schema = {name: wanted[name] for name in self.names if name in wanted}
        if odd := [name for name in schema if UNDECODED in name and self.strict]:
            raise InputError(f"{self.path}, line {self.top + 1}: {odd[0]!r} {NOT_UTF8}")
        line = self.top + self.has_header + 1
        self.comments = []
        yield pl.DataFrame(schema={LINE: pl.UInt32, **schema})
        size = BLOCK_BYTES * min(1 + len(self.names) // 1000, 5)  # each block costs by the column
        for block in self.source.blocks(line - 1, size):
            if line == 1:
                block = block.removeprefix(b"\xef\xbb\xbf")
            pieces = [block]
            while pieces:
                piece = pieces.pop()
                frame = self._regular(piece, line, schema)
                if frame is None and len(parts := _parts(piece)) > 1:
                    pieces += reversed(parts)
                    continue
                lines = piece.count(b"\n") if frame is None else frame.height
                enforce_limit(self.path, line + lines, "rows")
                if frame is None:
                    frame = self._irregular(piece, line, schema, ragged)
                yield self._tidy(frame, schema, piece)
                line += lines
            del block, piece  # see `Source.blocks`

    def _regular(self, piece: bytes, line: int, schema: _Schema) -> pl.DataFrame | None:
        """Parse lines that all have the header's width, or return None."""
        lines, stray = divmod(_count(piece, self.separator), max(1, len(self.names) - 1))
        if stray or not lines or piece.startswith(b"#") or (b"#" in piece and b"\n#" in piece):
            return None
        is_quoted = b'"' in piece
        if is_quoted and self.separator != " " and f'{self.separator} "'.encode() in piece:
            return None
        decimal_comma = self.separator != "," and re.search(rb"0,\d", piece[:50_000]) is not None
        for types in (schema, {}):  # `_tidy` knows more spellings of numbers
            with suppress(pl.exceptions.PolarsError):
                frame = pl.read_csv(
                    piece,
                    has_header=False,
                    separator=self.separator,
                    schema=dict.fromkeys(self.names, pl.String()) | types,
                    columns=[place for place, name in enumerate(self.names) if name in schema],
                    quote_char='"' if is_quoted else None,
                    null_values=None if self.verbatim else "NA",
                    encoding="utf8-lossy",
                    n_rows=lines + 1,
                    decimal_comma=decimal_comma,
                )
                return frame.with_row_index(LINE, line) if frame.height == lines else None
        return None

    def _irregular(self, piece: bytes, line: int, schema: _Schema, ragged: bool) -> pl.DataFrame:
        places = [place for place, name in enumerate(self.names) if name in schema]
        width = len(self.names)
        # Spreadsheets leave out empty cells at the end of a row, if the last column has any.
        is_full = len(self.preview[self.names[-1]]) >= len(self._first_rows) - 1
        needed = 0 if ragged else width if is_full else max(places, default=-1) + 1
        rows, lines = [], []
        for number, cells in self._rows(piece, line):
            if any(cells[width:]) or len(cells) < needed:
                cure = "Put quotes around cells that hold the separator, or add the missing names."
                if len(cells) < width:
                    cure = "If the file is cut short, copy it again; otherwise mend the line."
                raise InputError(
                    f"{self.path}, line {number}: the table has {width} columns, but this line "
                    f"has {len(cells)}. {cure}"
                )
            rows.append(cells + [""] * (width - len(cells)))
            lines.append(number)
        columns = {self.names[place]: [cells[place] for cells in rows] for place in places}
        frame = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        return frame.insert_column(0, pl.Series(LINE, lines, pl.UInt32))

    def _rows(self, piece: bytes, line: int) -> Iterator[tuple[int, list[str]]]:
        """Yield the number and cells of each line that is neither empty nor a comment."""
        if piece.isspace():
            return
        text = io.StringIO(decode(piece), newline=None)
        lines = (row.strip() + "\n" for row in text) if self.separator == " " else text
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        number = line
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(self.separator in cell and "\n" in cell for cell in row):
                    raise csv.Error("a quote is not closed")
                fills_row = len(cells) >= len(self.names) and any(cells[1:])
                if cells and cells[0].startswith("# " if fills_row else self.comment_marks):
                    self.comments.append(self.separator.join(row))
                elif any(cells):
                    yield number, cells
                number = line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {number}: {error}. Check the quotes on this line."
            ) from error

    def _tidy(self, frame: pl.DataFrame, schema: _Schema, piece: bytes) -> pl.DataFrame:
        """Clean the columns that came as text. Those that polars read as numbers cost nothing."""
        is_ascii = piece.isascii()
        is_padded = b" " in piece or self.separator != "\t" or not is_ascii

        def clean(name: str) -> pl.Expr:
            cells = pl.col(name) if is_ascii else pl.col(name).str.normalize("NFC")
            cells = cells.str.strip_chars() if is_padded else cells
            missing = [""] if name in self.verbatim else ["", *MISSING]
            return pl.when(~cells.is_in(missing)).then(cells)

        texts = frame.select(pl.selectors.string()).columns
        cleaned = frame[[LINE, *texts]].with_columns(map(clean, texts))
        for name in texts:
            is_text = schema[name] != pl.Float32
            if self.strict and not is_ascii:
                require_utf8(cleaned, name, self.path)
            cells = cleaned[name] if is_text else numbers(cleaned, name, self.path).cast(pl.Float32)
            frame.replace_column(frame.get_column_index(name), cells)
        if all(frame[name].has_nulls() for name in schema):
            frame = frame.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
        return frame


def _count(block: bytes, character: str) -> int:
    """Count several times faster than `bytes.count`, in parts that fit the processor's cache."""
    codes = np.frombuffer(block, np.uint8)
    parts = np.array_split(codes, 1 + len(codes) // _PIECE_BYTES)
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def _parts(block: bytes) -> list[bytes]:
    """Cut a block at line ends that are outside quotes."""
    parts, start = [], 0
    while (stop := block.find(b"\n", start + _PIECE_BYTES) + 1) and stop < len(block):
        if block.count(b'"', start, stop) % 2:
            break
        parts.append(block[start:stop])
        start = stop
    return [*parts, block[start:]]
