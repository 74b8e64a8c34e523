"""GEO's records, from SOFT files and from the header of a series matrix."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from linmed.core.errors import InputError
from linmed.read.profiles.columns import KNOWN
from linmed.read.tables.header import split
from linmed.read.tables.source import Source, decode
from linmed.read.tables.table import Table

_SOFT_START = re.compile(r'"?(\^(DATABASE|SERIES|PLATFORM|SAMPLE|DATASET)|#ID(_REF)?) *=', re.I)
_MATRIX_START = re.compile(r'"?!(series|sample)_\w+"?([\t,;])|"?!series_matrix_table_begin', re.I)
_MARKED = re.compile(rb'\n(?="?[\^!#])')


@dataclass
class Record:
    """A series, a platform or a sample.

    `fields` has the values of each key, such as `label_ch1` for `!Sample_label_ch1`, and
    `columns` the description of each column of the table, whose lines are in `rows`.
    """

    kind: str = ""
    accession: str = ""
    fields: dict[str, list[str]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    rows: list[bytes] = field(default_factory=list)

    @property
    def definition(self) -> str:
        """What a sample's values are."""
        return self.columns.get("VALUE", "")[:2000]

    def text(self, *keys: str) -> str:
        """Return the values of these keys as one text."""
        return "; ".join(value for key in keys for value in self.fields.get(key, []))

    def add(self, key: str, value: str) -> None:
        """Add a value under a key as GEO writes it."""
        if value:
            self.fields.setdefault(key.partition("_")[2].lower(), []).append(value)

    def as_soft(self) -> bytes:
        """Return the record as a SOFT file of its own."""
        mark = f"!{self.kind.title()}_"
        lines = [
            f"^{self.kind.upper()} = {self.accession}",
            *(f"{mark}{key} = {self.text(key)}" for key in ("title", "description")),
            *(f"#{name} = {text}" for name, text in self.columns.items()),
            f"{mark}table_begin\n",
        ]
        return b"".join(["\n".join(lines).encode(), *self.rows, f"{mark}table_end\n".encode()])

    def table(self, path: Path) -> Table:
        """Return the record's table. Messages count lines from its header."""
        where = Path(f"{path}, table of {self.accession}") if self.accession else path
        return Table.find(Source(where, content=b"".join(self.rows) or b"\n"), (*KNOWN, "value"))


def is_soft(source: Source) -> bool:
    """Tell whether the file is SOFT, or one record's table with its column descriptions."""
    return any(map(_SOFT_START.match, source.head[:20]))


def is_platform(source: Source) -> bool:
    """Tell whether the file is the record or the table of a platform."""
    return bool(re.match(r"(?i)(\^PLATFORM *|#ID )=", source.head[0]))


def is_series_matrix(source: Source) -> bool:
    """Tell whether the file is a series matrix."""
    return any(map(_MATRIX_START.match, source.head[:20]))


def soft_records(source: Source) -> Iterator[Record]:
    """Yield the records of a SOFT file one by one, since a family can be larger than memory."""
    record, table_is_open, table_is_closed = Record(), False, False
    for piece in _pieces(source):
        if isinstance(piece, bytes):
            expected = table_is_open or (record.columns and not table_is_closed)
            if expected and (record.rows or piece.strip()):
                record.rows.append(piece)
            continue
        key, _, value = (part.strip() for part in piece.partition("="))
        if key.startswith("^"):
            yield from _finished(record, table_is_open, source.path)
            record, table_is_closed = Record(key[1:].lower(), value), False
        elif key.lower().endswith(("_table_begin", "_table_end")):
            table_is_open = key.lower().endswith("begin")
            table_is_closed = not table_is_open
        elif key.startswith("#"):
            record.columns[key[1:]] = value
        else:
            record.add(key, value)
    yield from _finished(record, table_is_open, source.path)


def matrix_records(source: Source) -> tuple[Record, list[Record], Table]:
    """Return the series, the samples and the table of a series matrix."""
    starts = filter(None, map(_MATRIX_START.match, source.head[:20]))
    separator = next(starts)[2] or "\t"
    series, samples = Record("series"), list[Record]()
    lines = enumerate(source.lines())
    for _, line in lines:
        key, *cells = split(line, separator) or [""]
        if key.lower() == "!series_matrix_table_begin":
            break
        if key.lower().startswith("!sample_"):
            samples += [Record("sample") for _ in cells[len(samples) :]]
            for sample, cell in zip(samples, cells, strict=False):
                sample.add(key, cell)
        elif key.lower().startswith("!series_") and cells:
            series.add(key, cells[0])
    top = next((number for number, line in lines if line.strip(separator)), None)
    if top is None:
        raise InputError(f"{source.path} ends before its table. Copy or download it again.")
    for record in (series, *samples):
        record.accession = record.text("geo_accession")
    return series, [sample for sample in samples if sample.fields], Table(source, top, separator)


def _pieces(source: Source) -> Iterator[str | bytes]:
    """Yield each line that starts with a mark as text, and the lines between them as bytes."""
    for block in source.blocks():
        block = b"\n" + block.removeprefix(b"\xef\xbb\xbf")
        done = 1
        for mark in _MARKED.finditer(block):
            yield block[done : mark.end()]
            done = block.index(b"\n", mark.end()) + 1
            text = decode(block[mark.end() : done]).strip()
            yield text.strip('"') if text.startswith('"') else text
        yield block[done:]


def _finished(record: Record, table_is_open: bool, path: Path) -> Iterator[Record]:
    if table_is_open:
        raise InputError(
            f"{path} is cut short: the table of {record.accession or 'its record'} has no end "
            "marker. Copy or download it again."
        )
    if not record.kind and record.columns:  # a table as the record's web page offers it
        record.kind = "sample" if "ID_REF" in record.columns else "platform"
    if record.kind:
        yield record
