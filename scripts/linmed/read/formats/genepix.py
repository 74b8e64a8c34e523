"""GenePix results (`.gpr`), which take their positions from a probe map."""

import re

import polars as pl

from linmed.core.errors import InputError
from linmed.core.profiles import Profiles
from linmed.read.options import ReadOptions
from linmed.read.profiles import probe_map
from linmed.read.profiles.probes import probe_profiles
from linmed.read.tables.cells import key, numbers, require_column
from linmed.read.tables.source import Source
from linmed.read.tables.table import Table


def recognises(source: Source) -> bool:
    """Look for the first line of an Axon text file."""
    return any(re.match(r'"?ATF"?\s*[\t,;]', line) for line in source.head[:5])


def read(source: Source, options: ReadOptions) -> list[Profiles]:
    """Read one array: flagged spots as missing, the median of a clone's spots."""
    path = source.path
    table = _spots(source)
    ratio = _ratio_column(table, "logratio") or _ratio_column(table, "ratioofmedians")
    if ratio is None:
        raise InputError(f"{path} has no 'Log Ratio' column. Export two-colour results with it.")
    name = require_column(table.names, path, "Name", "ID")
    spot_id = require_column(table.names, path, "ID", "Name")
    flags, *spot = (require_column(table.names, path, name) for name in ("Flags", *probe_map.SPOT))
    rows = table.read([name, spot_id, *spot], [ratio, flags])
    spots = rows.select(
        probe=pl.coalesce(name, spot_id),
        alias=spot_id,
        **{part: numbers(rows, n, path) for part, n in zip(probe_map.SPOT, spot, strict=True)},
    )
    usable = pl.col(flags).fill_null(0) >= 0
    log2 = pl.col(ratio) if key(ratio).startswith("log") else pl.col(ratio).log(2)
    if {options.test_channel, _numerator(ratio, source.head[: table.top])} == {"cy5", "cy3"}:
        log2 = -log2
    loci = probe_map.place(spots, options, path)
    values = rows.select(pl.when(usable).then(log2).alias(source.stem))
    return [probe_profiles(path, options, loci, values, "GenePix", "log2", spots=True)]


def _spots(source: Source) -> Table:
    """Find the column names by themselves: spreadsheets and people change the header's length."""
    for top, line in enumerate(source.head):
        if match := re.search(r'(?i)\b(?:Block|Row)"?\s*([\t,;])', line):
            return Table(source, top, match[1])
    raise InputError(
        f"{source.path} has no row of column names such as 'Block'. "
        "Give the whole GenePix results file."
    )


def _ratio_column(table: Table, quantity: str) -> str | None:
    """Find a heading such as `Log Ratio (635/532)`, whichever way it names the channels."""
    pattern = re.compile(quantity + r"(\d|nm|cy)*")
    return next((name for name in table.names if pattern.fullmatch(key(name))), None)


def _numerator(ratio: str, header: list[str]) -> str:
    """Return the dye on top of the ratio, which is Cy5 (635 nm) unless the file says otherwise."""
    texts = [ratio, *(line for line in header if "RatioFormulation" in line)]
    match = re.search(r"(?i)(\d{3}|cy[35])(?: ?nm)?/(\d{3}|cy[35])", " ".join(texts))
    return "cy3" if match and match[1] < match[2] else "cy5"
