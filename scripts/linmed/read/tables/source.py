"""A file as lines of text, whether it is plain, compressed or a workbook."""

import gzip
import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Any

import fastexcel
import polars as pl
from isal import isal_zlib
from xopen import xopen

from linmed.core.errors import InputError
from linmed.read.tables.cells import key, listed
from linmed.read.tables.header import shows_ratios

# Each is well above real use; docs/inputs.md lists them.
LIMITS = {
    "rows": 20_000_000,
    "samples": 50_000,
    "columns": 200_000,
    "bytes in one line": 16_000_000,
    "bytes when unpacked": 50_000_000_000,
    "cells in a sheet": 100_000_000,
    "bytes in a workbook when unpacked": 1_000_000_000,
}
BLOCK_BYTES = 9_000_000
HEAD_BYTES = 250_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_DAMAGE: tuple[Any, ...] = (EOFError, gzip.BadGzipFile, isal_zlib.error, lzma.LZMAError)
_SUFFIXES = {
    *(".gz", ".bz2", ".xz", ".txt", ".tsv", ".csv", ".tab", ".xlsx", ".xls", ".ods"),
    *(".gpr", ".gff", ".cnr", ".cns", ".cn", ".seg", ".sproc", ".bed", ".bedgraph", ".pgxseg"),
}


def enforce_limit(path: Path, count: int, what: str) -> None:
    """Refuse a file that has more than the limit of `what`."""
    if count > LIMITS[what]:
        raise InputError(
            f"{path} has more than {LIMITS[what]:,} {what}, which is linmed's limit. "
            "Check that it is the right file, or split it."
        )


def decode(data: bytes) -> str:
    """Return UTF-8 as text. Other bytes leave a mark, which `Table` refuses in columns in use."""
    return data.decode("utf-8-sig", errors="replace")


class Source:
    """One file, or `content` in its place. `known` column names choose a workbook's sheet."""

    def __init__(self, path: Path, known: Collection[str] = (), content: bytes = b"") -> None:
        self.path, self._content, self._known = Path(path), content, known

    @property
    def stem(self) -> str:
        """The file's name without its extensions, which names a sample that has no other name."""
        name = Path(self.path.name)
        while name.suffix.lower() in _SUFFIXES:
            name = Path(name.stem)
        return unicodedata.normalize("NFC", name.name)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, enough to recognise a format. `head[0]` is line 1."""
        text = b""
        for block in self.blocks(size=HEAD_BYTES):
            text += block
            # A genome's sequences or a tool's settings may fill thousands of lines.
            rows = text.count(b"\n") - text.count(b"\n@") - text.count(b"\n#")
            if rows > 20 or len(text) > BLOCK_BYTES:
                break
        if text.count(b"\0", 0, 500) > 2:
            raise InputError(f"{self.path} is not UTF-8 text or a workbook. Save it as either.")
        if not text.strip():
            raise InputError(f"{self.path} is empty. Check that it was saved or copied whole.")
        return _lines(text)

    def lines(self) -> Iterator[str]:
        """Return every line, without its end."""
        return chain.from_iterable(map(_lines, self.blocks()))

    def blocks(self, skip_lines: int = 0, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """Yield about `size` bytes at a time, as whole lines that end in LF or CR LF.

        A block that is let go before the next is read passes its memory on, without page faults.
        """
        try:
            with self._open() as stream:
                for block in self._whole_lines(stream, size):
                    start = 0
                    while skip_lines and start < len(block):
                        start = block.index(b"\n", start) + 1
                        skip_lines -= 1
                    if start < len(block):
                        yield block[start:]
                    del block
        except _DAMAGE as error:
            raise InputError(
                f"{self.path} is cut short or damaged ({error}). Copy or download it again."
            ) from error
        except OSError as error:
            raise InputError(
                f"{self.path} cannot be read: {error.strerror or error}. Check the path."
            ) from error

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        if not self._content:
            # Opened without its name, since browsers unpack a file and leave it the suffix.
            with open(os.open(self.path, os.O_RDONLY), "rb") as file:  # noqa: PTH123
                if not file.peek().startswith(_WORKBOOKS):
                    with xopen(file, "rb", threads=0) as stream:
                        yield stream
                    return
            self._content = _sheet_as_text(self.path, self._known)
        yield io.BytesIO(self._content)

    def _whole_lines(self, stream: IO[bytes], size: int) -> Iterator[bytes]:
        unpacked, unfinished = 0, b""
        while data := stream.read(_to_line_end(stream, size)):
            unpacked += len(data)
            enforce_limit(self.path, unpacked, "bytes when unpacked")
            # A CR at the very end may be the first half of a line end.
            stop = data.rfind(b"\n") + 1 or data.rstrip(b"\r").rfind(b"\r") + 1
            if stop:
                yield _with_plain_line_ends(unfinished + data[:stop])
                unfinished = b""
            unfinished += data[stop:]
            enforce_limit(self.path, len(unfinished), "bytes in one line")
            del data
        if unfinished:
            yield _with_plain_line_ends(unfinished)


def _lines(block: bytes) -> list[str]:
    return [line.rstrip("\r") for line in decode(block).split("\n")[:-1]]


def _to_line_end(stream: IO[bytes], size: int) -> int:
    """Stretch `size` to the end of a line where looking ahead is cheap, which saves a copy."""
    if not isinstance(stream, io.BufferedReader | io.BytesIO) or not stream.seekable():
        return size
    start = stream.tell()
    stream.seek(start + size)
    rest = len(stream.readline(size))
    stream.seek(start)
    return size + rest


def _with_plain_line_ends(block: bytes) -> bytes:
    first = block.find(b"\r")
    if first >= 0 and block[first + 1 : first + 2] != b"\n":
        block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return block if block.endswith(b"\n") else block + b"\n"


def _sheet_as_text(path: Path, known: Collection[str]) -> bytes:
    """Return the sheet with `known` column names and ratios, or most names, or the first table."""
    sheets, keys = _visible_sheets(path), set(map(key, known))

    def merit(sheet: pl.DataFrame) -> tuple[bool, int, int]:
        rows = [list(filter(None, row)) for row in sheet[:200, :50].rows()]
        names = max((len(keys.intersection(map(key, row))) for row in rows[:30]), default=0)
        has_ratios = names > 1 and shows_ratios(chain(*rows))
        return has_ratios, 2 if has_ratios else names, min(*sheet.shape, 3)

    merits = {name: merit(sheet) for name, sheet in sheets.items()}
    best = [name for name in sheets if merits[name] == max(merits.values())]
    if best[1:] and merits[best[0]][1] > 1:
        raise InputError(
            f"{path} has tables of the same kind on the sheets {listed(best)}. "
            "Save those that you mean as separate files."
        )
    return sheets[best[0]].write_csv(separator="\t", include_header=False).encode() if best else b""


def _visible_sheets(path: Path) -> dict[str, pl.DataFrame]:
    try:
        if zipfile.is_zipfile(path):
            _enforce_limits(path)
        book = fastexcel.read_excel(path.read_bytes())
        sheets = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        )
        return {s.name: pl.DataFrame(s) for s in sheets if s.visible == "visible" and s.width}
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{path} is not a workbook that can be opened. Save it again as xlsx or text; "
            "if it is an archive, unpack it and give the folder."
        ) from error


def _enforce_limits(path: Path) -> None:
    """A sheet is loaded whole, as a rectangle that reaches its farthest cell."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        enforce_limit(path, size, "bytes in a workbook when unpacked")
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(2000))
            if corner:
                width = sum((letter - 64) * 26**n for n, letter in enumerate(corner[1][::-1]))
                enforce_limit(path, width * int(corner[2]), "cells in a sheet")
