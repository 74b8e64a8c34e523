"""Two-colour scans: Agilent Feature Extraction, and GenePix results with a probe map."""

import re
from itertools import pairwise

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.read.options import Reading
from linmed.read.profiles import probe_map
from linmed.read.profiles.columns import Located
from linmed.read.profiles.positions import stated_build
from linmed.read.profiles.probes import probe_profiles
from linmed.read.tables.cells import find_column, key, matching, numbers, require_column
from linmed.read.tables.table import Table

_AGILENT = ("ProbeName", "SystematicName", "LogRatio", "ControlType")
# Weak signals and background outliers stay: a homozygous deletion is one of them.
_FLAGS = ("gIsSaturated", "rIsSaturated", "gIsFeatNonUnifOL", "rIsFeatNonUnifOL", "IsManualFlag")
_OTHER_PROTOCOLS = {"GE": "expression", "miRNA": "expression", "ChIP": "ChIP or methylation"}
DYES = ("cy5", "cy3")
_GENEPIX_RATIOS = (r"logratio(\d|nm|cy)*", r"ratioofmedians(\d|nm|cy)*")  # Log Ratio (635/532)
_FEATURES = re.compile(r'(?i)^"?FEATURES"?([\t,;])')
_SPOTS = re.compile(r'(?i)\b(?:Block|Row)"?\s*([\t,;])')


def recognises(source: Reading) -> bool:
    """Look for Agilent's block of features or the parameters before it, or for Axon's mark."""
    is_agilent = any(_FEATURES.match(line) or "FEPARAMS" in line[:20] for line in source.head[:30])
    return is_agilent or _is_genepix(source)


def read(source: Reading) -> list[Profiles]:
    """Read one array: no controls, flagged spots as missing, the median of a probe's spots."""
    profiles = _read_genepix(source) if _is_genepix(source) else _read_agilent(source)
    if source.options.test_channel not in DYES and not source.options.dyes_in_sheet:
        raise InputError(
            f"{source.path} does not say which dye is the test DNA, and the wrong one would turn "
            "every gain into a loss. Give --test-channel cy5 or --test-channel cy3, or a "
            "sample sheet whose column dye_swap says yes or no for each array."
        )
    return [profiles]


def _is_genepix(source: Reading) -> bool:
    return any(re.match(r'"?ATF"?\s*[\t,;]', line) for line in source.head[:5])


def _read_agilent(source: Reading) -> Profiles:
    path, options = source.path, source.options
    if not (table := _table_at(source, _FEATURES)):
        raise InputError(f"{path} ends before its FEATURES block. Copy the whole file again.")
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
    probe, place, ratio, control = (require_column(table.names, path, name) for name in _AGILENT)
    flags = [column for name in _FLAGS if (column := find_column(table.names, name))]
    rows = table.read([probe, place], [ratio, control, *flags]).filter(pl.col(control) == 0)
    flagged = pl.any_horizontal(False, *(pl.col(flag) > 0 for flag in flags)).fill_null(False)
    sign = -1 if options.test_channel == "cy3" else 1
    values = rows.select(pl.when(~flagged).then(sign * pl.col(ratio)).alias(source.stem))
    loci = probe_map.own_or_mapped(source, rows, Located(probe, range=place))
    format, build = "Agilent Feature Extraction", stated_build(genome)
    return probe_profiles(source, loci, values, format, "log10", build, spots=True)


def _table_at(source: Reading, header: re.Pattern[str]) -> Table | None:
    """Find the column names by themselves: spreadsheets and people change what is above them."""
    matches = enumerate(map(header.search, source.head))
    return next((Table(source, top, match[1]) for top, match in matches if match), None)


def _parameters(lines: list[str], separator: str) -> dict[str, str]:
    rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines if line]
    blocks = (pair for pair in pairwise(rows) if pair[0][0].endswith("FEPARAMS"))
    return dict(zip(*next(blocks, ()), strict=False))


def _read_genepix(source: Reading) -> Profiles:
    path = source.path
    if not (table := _table_at(source, _SPOTS)):
        raise InputError(f"{path} has no row of column names such as 'Block'. Give the whole file.")
    if not (ratio := matching(table.names, *_GENEPIX_RATIOS)):
        raise InputError(f"{path} has no 'Log Ratio' column. Export two-colour results with it.")
    name = require_column(table.names, path, "Name", "ID")
    spot_id = require_column(table.names, path, "ID", "Name")
    flags, *spot = (require_column(table.names, path, name) for name in ("Flags", *probe_map.SPOT))
    rows = table.read([name, spot_id, *spot], [ratio, flags])
    spots = [numbers(rows, n, path).alias(p) for p, n in zip(probe_map.SPOT, spot, strict=True)]
    names = [rows[name].fill_null(rows[spot_id]), rows[spot_id]]
    loci = probe_map.place_probes(source, names, spots)
    usable = pl.col(flags).fill_null(0) >= 0
    log2 = pl.col(ratio) if key(ratio).startswith("log") else pl.col(ratio).log(2)
    if {source.options.test_channel, _numerator(ratio, source.head[: table.top])} == set(DYES):
        log2 = -log2
    values = rows.select(pl.when(usable).then(log2).alias(source.stem))
    return probe_profiles(source, loci, values, "GenePix", "log2", spots=True)


def _numerator(ratio: str, header: list[str]) -> str:
    """Return the dye on top of the ratio, which is Cy5 (635 nm) unless the file says otherwise."""
    texts = [ratio, *(line for line in header if "RatioFormulation" in line)]
    match = re.search(r"(?i)(\d{3}|cy[35])(?: ?nm)?/(\d{3}|cy[35])", " ".join(texts))
    return "cy3" if match and match[1] < match[2] else "cy5"
