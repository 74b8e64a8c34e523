"""What the columns of a table of probes or segments are called."""

import operator
import re
from itertools import pairwise
from typing import NamedTuple

from linmed.read.tables.cells import chromosome, find_column, key, matching
from linmed.read.tables.header import is_number, shows_ratios
from linmed.read.tables.table import Table


def _with_units(*names: str) -> tuple[str, ...]:
    units = ("bp", "kb", "mb")
    forms = ("{0}{1}", "{1}{0}", "{0}in{1}")
    return (*names, *(form.format(n, unit) for unit in units for n in names for form in forms))


PROBE = (
    *("probe", "probename", "probeid", "probesetname", "probesetid", "probeset", "clone"),
    *("clonename", "cloneid", "bac", "snp", "snpname", "snpid", "marker", "markername"),
    *("markerid", "reporterid", "reportername", "reporterref", "reporter", "idref", "name", "id"),
    *("feature", "featureid", "spotid"),
)
CHROMOSOME = (
    *("chrom", "chromosome", "chr", "chrname", "chromname", "chromosomename", "chromo", "chrnum"),
    *("chromosomenumber", "chrid", "seqnames", "seqname", "contig", "rangegb"),
)
START = _with_units(
    *("start", "locstart", "chromstart", "chrstart", "startpos", "startposition", "posstart"),
    *("probestart", "segstart", "segmentstart", "rangestart", "begin", "from"),
)
END = _with_units(
    *("end", "stop", "locend", "chromend", "chrend", "endpos", "endposition", "posend", "stoppos"),
    *("stopposition", "probeend", "segend", "segmentend", "rangeend", "rangestop", "to"),
)
# A name with a unit comes first: beside one, a bare `Position` is often a rank.
POSITION = (
    *reversed(_with_units("midpoint", "coordinate", "maploc", "mapinfo", "pos", "position")),
    *("chrposition", "chrompos", "physicalposition", "genomicposition", "posbase", "basepair"),
    *("location", "kb", "mb", "bp"),
)
RANGE = (
    *("systematicname", "chromosomallocation", "compositechrcoords", "coordinates", "location"),
    *("locus", "region", "chromosomeregion", "position", "gbrange"),
)
SAMPLE = (
    *("sample", "sampleid", "samplename", "gdcaliquot", "gdcaliquotid", "tumorsamplebarcode"),
    *("aliquot", "barcode", "array", "arrayname", "hybridization", "patient", "patientid"),
)
KNOWN = frozenset((*PROBE, *CHROMOSOME, *START, *END, *POSITION, *RANGE, *SAMPLE))
FARTHEST_BP = 2**31 - 1
LONGEST_CHROMOSOME_BP = 300_000_000
RANGE_PATTERN = r"(?:^|[\[:|])([\w.]+)[:\[]([\d,]+)(?:(?:-|\.\.)([\d,]+))?(?::[-+])?\]?$"
_WHOLE = re.compile(r"-1|\d+(\.00?)?|\d(\.\d+)?e\+\d+|[1-9]\d{0,2}([,.' ]\d{3})+")


class Located(NamedTuple):
    """The columns that place a row. `range` holds all three parts, as in `chr1:100-160`."""

    probe: str | None = None
    chrom: str | None = None
    start: str | None = None
    end: str | None = None
    range: str | None = None

    @property
    def names(self) -> list[str]:
        """The columns that are there."""
        return list(dict.fromkeys(filter(None, self)))

    @property
    def has_positions(self) -> bool:
        """Whether the rows can be placed without a probe map."""
        return bool(self.range or (self.chrom and self.start))


def locate(table: Table, besides: str | None = None) -> Located:
    """Find the columns that name and place a table's rows, by their headings or their content."""
    names = [name for name in table.names if name != besides]
    chrom = find_column(names, *CHROMOSOME)
    start = find_column(names, *START, *POSITION) or matching(names[:50], ".*start")
    start = None if start and _holds_ranges(table, start) else start
    stem = key(start or "").removesuffix("start")
    found = Located(None, chrom, start, find_column(names, f"{stem}end", f"{stem}stop", *END))
    if not found.has_positions:
        found = _by_content(table, found)
    elif span := _span(table, names[:50], []):
        # The headings may be those of the numbers of a segment's first and last probes.
        own, other = (max([0, *_positions(table, name)]) for name in (str(start), span[0]))
        found = Located(None, chrom, *span) if 0 < 50 * own < other else found
    probe = find_column(names, *PROBE)
    if probe and not shows_ratios(table.preview[probe]):  # or else a sample called BAC or SNP
        return found._replace(probe=probe)
    # Otherwise the first column of text names the rows, as R's row names do.
    others = (name for name in names[:3] if name not in found.names and table.preview[name])
    probe = next((n for n in others if _holds_names(table.preview[n])), None)
    if not probe and not found.has_positions and names and names[0] in table.unnamed:
        probe = names[0]
    return found._replace(probe=probe)


def _by_content(table: Table, named: Located) -> Located:
    """Look for ranges such as `chr1:100-160`, or for chromosomes with positions after them."""
    names, preview = table.names[:50], table.preview
    candidates = [*filter(None, (find_column(names, name) for name in RANGE)), *names]
    ranges = next((name for name in candidates if _holds_ranges(table, name)), None)
    if ranges and named.start and 2 * len(set(preview[ranges])) <= len(preview[named.start]) + 1:
        return named._replace(chrom=ranges)  # the sequences of a design, which many probes share
    chroms = [named.chrom] if named.chrom else [n for n in names if _holds_chromosomes(preview[n])]
    found = []
    for chrom in chroms:
        after = table.names[table.names.index(chrom) + 1 :][:2]
        if not named.start:
            span = _span(table, names if named.chrom else after, after[:1])
            found += [Located(None, chrom, *span)] * bool(span)
        elif after[:1] == [named.start] or "chr" in key(chrom + preview[chrom][0]):
            found.append(named._replace(chrom=chrom))
    if ranges and (table.has_header or not found):
        return Located(range=ranges)
    # Samples may be numbered like chromosomes, and then stand before them.
    return max(reversed(found), key=lambda located: bool(located.end), default=Located())


def _span(table: Table, names: list[str], lone: list[str]) -> tuple[str, ...]:
    """Return the first two neighbours that start and end rows, or else a `lone` one that rises."""
    columns = {name: _positions(table, name) for name in [*names, *lone]}
    reach = {name: max(cells, default=0) for name, cells in columns.items()}
    least = 300_000 if table.has_header else 10_000  # ranks are not positions
    pairs = [
        (start, end)
        for start, end in pairwise(names)
        if least < reach[end] < LONGEST_CHROMOSOME_BP
        and len(columns[start]) == len(columns[end])
        and all(map(operator.le, columns[start], columns[end]))
        and 2 * sum(map(operator.lt, columns[start], columns[end])) > len(columns[end])
        and ([start] == lone or 50 * reach[start] > reach[end])
    ]
    if pairs:
        return next(p for p in pairs if all(50 * reach[p[1]] > reach[end] for _, end in pairs))
    rises = {n: sum(map(operator.lt, columns[n], columns[n][1:])) for n in lone}
    return tuple(n for n in lone if reach[n] > least and rises[n] > 0.8 * len(columns[n]))


def _holds_chromosomes(cells: list[str]) -> bool:
    return 2 * sum(map(bool, map(chromosome, cells[:50]))) > len(cells[:50])


def _positions(table: Table, column: str) -> list[float]:
    """Return the first cells as numbers, if they are all whole ones."""
    cells = table.preview[column]
    if not all(map(_WHOLE.fullmatch, cells)):
        return []
    return [float(cell if "e" in cell else re.sub(r"\.0{1,2}$|\D", "", cell)) for cell in cells]


def _holds_names(cells: list[str]) -> bool:
    """A sample may have some text too, such as `-Inf` or `#DIV/0!`, but among fractions."""
    numbers = list(filter(is_number, cells))
    fractions = sum(not number.isdigit() for number in numbers)
    return len(numbers) < len(cells) and 10 * fractions < len(cells)


def _holds_ranges(table: Table, column: str) -> bool:
    cells = table.preview[column]
    matches = filter(None, (re.search(RANGE_PATTERN, c) for c in cells if not is_number(c)))
    return 4 * sum(bool(chromosome(match[1])) for match in matches) > len(cells)
