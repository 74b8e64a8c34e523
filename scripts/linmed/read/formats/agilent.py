"""Agilent Feature Extraction text files."""

import re
from itertools import pairwise

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.read.options import ReadOptions
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import Located
from linmed.read.profiles.positions import stated_build
from linmed.read.profiles.probes import probe_profiles
from linmed.read.tables.cells import find_column, require_column
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table

# Weak signals and background outliers stay: a homozygous deletion is one of them.
_FLAGS = ("gIsSaturated", "rIsSaturated", "gIsFeatNonUnifOL", "rIsFeatNonUnifOL", "IsManualFlag")
_OTHER_PROTOCOLS = {"GE": "expression", "miRNA": "expression", "ChIP": "ChIP or methylation"}
_FEATURES = re.compile(r'(?i)"?FEATURES"?([\t,;])')


def recognises(source: Source) -> bool:
    """Look for the block of features, or for the parameters before it."""
    return any(_FEATURES.match(line) or "FEPARAMS" in line[:20] for line in source.head[:30])


def read(source: Source, options: ReadOptions) -> list[Profiles]:
    """Read one array: no controls, flagged features as missing, the median of repeats."""
    path = source.path
    table = _features(source)
    parameters = _parameters(source.head[: table.top], table.separator)
    protocol = parameters.get("Protocol_Name", "")
    for prefix, kind in _OTHER_PROTOCOLS.items():
        if re.match(rf"{prefix}[\d_-]", protocol) and options.scale is None:
            raise InputError(
                f"{path} was extracted with the protocol {protocol!r}, so it holds {kind} data. "
                "Give CGH arrays; if this is one, confirm it with --scale log10."
            )
    genome = parameters.get("Grid_GenomicBuild", "")
    if re.match(r"(?!hg)[a-z]{2,3}([A-Z][a-z]{2})?\d+(:|$)", genome):  # as UCSC names builds
        raise InputError(f"{path} is an array of the genome {genome!r}. Give human arrays.")
    probe, place, ratio, control = (
        require_column(table.names, path, name)
        for name in ("ProbeName", "SystematicName", "LogRatio", "ControlType")
    )
    flags = [column for name in _FLAGS if (column := find_column(table.names, name))]
    rows = table.read([probe, place], [ratio, control, *flags]).filter(pl.col(control) == 0)
    flagged = pl.any_horizontal(False, *(pl.col(flag) > 0 for flag in flags)).fill_null(False)
    sign = -1 if options.test_channel == "cy3" else 1
    values = rows.select(pl.when(~flagged).then(sign * pl.col(ratio)).alias(source.stem))

    loci, notes = probe_map.own_or_mapped(rows, Located(probe, range=place), options, path)
    format, build = "Agilent Feature Extraction", stated_build(genome)
    return [probe_profiles(path, options, loci, values, format, "log10", build, notes, spots=True)]


def _features(source: Source) -> Table:
    for top, line in enumerate(source.head):
        if match := _FEATURES.match(line):
            return Table(source, top, match[1])
    raise InputError(f"{source.path} ends before its FEATURES block. Copy the whole file again.")


def _parameters(lines: list[str], separator: str) -> dict[str, str]:
    rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines if line]
    for names, values in pairwise(rows):
        if names[0].endswith("FEPARAMS"):
            return dict(zip(names, values, strict=False))
    return {}
