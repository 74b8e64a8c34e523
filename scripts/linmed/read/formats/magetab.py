"""MAGE-TAB: data matrices, whose two header lines give each column's sample and quantity, and
the SDRF, which tells the dye of the test DNA in each scanner file."""

import re
from collections import defaultdict
from pathlib import Path

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.read.formats.free_text import dye, reference_place, stated_scale
from linmed.read.options import Reading, ReadOptions
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import locate
from linmed.read.profiles.headings import parse_heading
from linmed.read.profiles.positions import stated_build
from linmed.read.profiles.probes import probe_profiles, read_wide
from linmed.read.tables.cells import find_column, key, listed, require_column
from linmed.read.tables.header import split
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table, read_table

_FIRST_LINE = re.compile(
    r'"?(?:hybridi[sz]ation|assay|scan|normali[sz]ation|sample|extract)[ _.]?ref *"?([\t,;])', re.I
)
_IDF_LINE = re.compile(r'"?(investigation title|mage-tab version)"?[\t,;]', re.I)
_ADF_LINE = re.compile(r'(?i)"?array design name"?\t|.{0,500}\bcomposite_chr_coords\b')
_SDRF_HEADER = re.compile(r"(?i)(?=.*\bsource[ _.]name\b).*\b(hybridi[sz]ation|assay)[ _.]name\b")


def recognises(source: Source) -> bool:
    """Tell whether the file is a data matrix, or another part of a MAGE-TAB study."""
    return bool(_first_line(source)) or is_companion(source)


def is_design(source: Source) -> bool:
    """Tell whether the file is an ADF, which serves as a probe map."""
    return any(map(_ADF_LINE.match, source.head[:20]))


def is_sdrf(source: Source) -> bool:
    """Tell whether the file is an SDRF."""
    return any(map(_SDRF_HEADER.match, source.head[:50]))


def is_companion(source: Source) -> bool:
    """Tell whether the file describes a study (IDF, SDRF or ADF) instead of holding values."""
    return any(map(_IDF_LINE.match, source.head[:50])) or is_sdrf(source) or is_design(source)


def read(source: Reading) -> list[Profiles]:
    """Read the ratio of each hybridisation. Positions come from the matrix or from an ADF."""
    path, options = source.path, source.options
    if not (first_line := _first_line(source)):
        raise InputError(
            f"{path} describes a MAGE-TAB study, but holds no values. Give the study's data "
            "files, or their whole folder. An ADF can be given as --probe-map."
        )
    top, separator = first_line
    below = [n for n, line in enumerate(source.head) if n > top and line.strip(f' "{separator}')]
    if not below:
        raise InputError(f"{path} ends after its first header line. Copy the whole file again.")
    table = Table(source, below[0], separator)
    columns = locate(table)._replace(probe=table.names[0])
    quantities = defaultdict[str, dict[str, str]](dict)
    samples = split(source.head[top], separator)
    for sample, name, quantity in zip(samples, table.names, table.header, strict=False):
        if sample and name not in columns.names:
            quantities[sample][name] = quantity
    if not quantities:
        raise InputError(f"{path}, line {top + 1} names no sample. Check the two header lines.")
    ratios = {_ratio_column(source, sample, found): sample for sample, found in quantities.items()}
    rows, values = read_wide(table, columns.names, list(ratios), source.scratch)
    loci = probe_map.own_or_mapped(source, rows, columns)
    build = stated_build(" ".join(columns.names) if columns.has_positions else _design(options))
    scale = _scale(source, {quantities[sample][name] for name, sample in ratios.items()})
    return [probe_profiles(source, loci, values.rename(ratios), "MAGE-TAB matrix", scale, build)]


def _first_line(source: Source) -> tuple[int, str] | None:
    """Return the index and the separator of the line that names the samples."""
    matches = enumerate(map(_FIRST_LINE.match, source.head[:20]))
    return next(((top, match[1]) for top, match in matches if match), None)


def _ratio_column(source: Reading, sample: str, quantities: dict[str, str]) -> str:
    headings = {name: parse_heading(quantity) for name, quantity in quantities.items()}
    values = {n: h for n, h in headings.items() if h.names_value and not h.is_statistic()}
    ranks = {name: heading.rank(False) for name, heading in values.items()}
    found = [name for name in ranks if ranks[name] == min(ranks.values())] or list(quantities)
    if asked := source.options.value_column:
        found = [name for name in quantities if key(quantities[name]) == key(asked)]
    if len(found) == 1:
        return found[0]
    raise InputError(
        f"{source.path}: {sample!r} has the quantities {listed(quantities.values())}, of which not "
        "exactly one is a ratio. Name the one to read with --value-column."
    )


def _scale(source: Reading, quantities: set[str]) -> str | None:
    """Return the stated scale, or None for values that are to be checked as log2."""
    scales = {stated_scale(quantity) for quantity in quantities}
    if len(scales) > 1 or (scales == {None} and not source.options.scale):
        cure = "Give --scale log2, --scale log10, --scale ln or --scale ratio."
        raise InputError(
            f"{source.path}: the quantities {listed(sorted(quantities))} do not state one scale. "
            + (cure if len(scales) == 1 else "Put each scale in a file of its own.")
        )
    scale = scales.pop()
    return scale if scale in ("log2", "log10", "ln") else None  # a "ratio" is often a logarithm


def _design(options: ReadOptions) -> str:
    """Return an ADF's header, and the builds in its positions: `[36.1:16:7633-7692:+]`."""
    design = Source(Path(options.probe_map or ""))
    head = "\n".join(design.head) * is_design(design)
    return re.sub(r"\[(3[4-8])(?:\.\d+)?:", r" NCBI\1 ", head)


def read_test_dyes(path: Path) -> dict[str, str]:
    """Return `cy5` or `cy3` for each data file whose rows show which source is the reference."""
    table = read_table(path, ("source name", "label", "array data file"))
    source = require_column(table.columns, path, "Source Name")
    label, file = (find_column(table.columns, name) for name in ("Label", "Array Data File"))
    if not (label and file):
        return {}
    details = [n for n in table.columns if key(n).startswith(("characteristics", "factor"))]
    channels: dict[str, dict[str | None, tuple[str, str]]] = {}
    for row in table.fill_null("").iter_rows(named=True):
        if row[file] not in ("", "->"):
            described = " ".join(row[name] for name in details)
            channels.setdefault(row[file], {})[dye(row[label])] = (row[source], described)
    dyes = {}
    for name, sources in channels.items():
        reference = reference_place(*zip(*sources.values(), strict=True))
        tests = [label for place, label in enumerate(sources) if place != reference]
        if len(tests) == 1 and None not in sources:  # a lone row is the test, unless it says not
            dyes[name] = str(tests[0])
    return dyes
