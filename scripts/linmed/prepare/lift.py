"""Bring arrays from several genome builds onto one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA, builds
from linmed.core.words import listing
from linmed.prepare.arrays import (
    Array,
    Design,
    Values,
    segment_rows,
    with_segment_rows,
    with_values,
)
from linmed.prepare.builds import Annotation, FindChain, require_one_build, source_builds
from linmed.prepare.chains import Alignment, lift_probes, lift_segments, read_blocks

MOST_LOST = 0.2  # real lifts lose about 0.05, mostly the assembly's gaps inside segments
HUB = "hg19"  # UCSC has no chain for some pairs of builds


def chain_name(source: str, target: str) -> str:
    """Return UCSC's name of a chain file.

    >>> chain_name("hg18", "hg38")
    'hg18ToHg38.over.chain.gz'
    """
    return f"{source}To{target.capitalize()}.over.chain.gz"


def chain_in(folder: Path, source: str, target: str) -> Path | None:
    """Return a folder's chain file, packed or not, if it has one."""
    packed = folder / chain_name(source, target)
    return next(filter(Path.is_file, (packed, packed.with_suffix(""))), None)


def chain_route(source: str, target: str, find: FindChain) -> list[tuple[str, Path]]:
    """Return each build on the way from `source` to `target`, with the chain that leaves it."""
    if direct := find(source, target):
        return [(source, direct)]
    if HUB not in (source, target) and (to := find(source, HUB)) and (on := find(HUB, target)):
        return [(source, to), (HUB, on)]
    raise InputError(
        f"There is no chain from {source} to {target}. Put UCSC's {chain_name(source, target)} in "
        "the folder of --chains, or choose another --lift-to."
    )


def lift_arrays(arrays: Sequence[Array], annotation: Annotation) -> tuple[list[Array], list[str]]:
    """Return the arrays on the build `lift_to`, in their order, and notes on what was lost."""
    target, find, genome = annotation.lift_to, annotation.find_chain, annotation.genome
    if not target:
        require_one_build(arrays)
        return list(arrays), []

    @cache
    def route(source: str) -> list[Alignment]:
        return [
            read_blocks(path, dict(builds().filter(build=build)["chrom", "length"].rows()))
            for build, path in chain_route(source, target, find)
        ]

    groups = defaultdict[tuple[str, str], list[int]](list)
    for row, (array, build) in enumerate(zip(arrays, source_builds(arrays, genome), strict=True)):
        groups[build, "" if array.design.segments else array.design.digest].append(row)
    lifted, notes = list(arrays), []
    for (source, digest), rows in sorted(groups.items()):
        own = [arrays[row] for row in rows]
        if source != target:
            own, lost = (_probes if digest else _segments)(own, route(source))
            notes.append(_account(own, source, target, lost))
        for row, array in zip(rows, own, strict=True):
            lifted[row] = replace(array, build=target)
    return lifted, notes


def _segments(arrays: list[Array], route: list[Alignment]) -> tuple[list[Array], float]:
    before = after = segment_rows(arrays)
    for blocks in route:
        after = lift_segments(after, blocks)
    old, new = ((rows["end"] - rows["start"] + 1).sum() for rows in (before, after))
    return with_segment_rows(arrays, after), max(1 - float(new) / float(old), 0)


def _probes(arrays: list[Array], route: list[Alignment]) -> tuple[list[Array], float]:
    probes = arrays[0].design.load().with_row_index("former")
    for blocks in route:
        probes = lift_probes(probes, blocks)
    probes = probes.sort("chrom", "start", "end", "probe", "former")
    rows = probes["former"].to_numpy()
    digest = f"{arrays[0].design.digest} {probes['start'].sum()}"
    design = Design(digest, False, partial(probes.select, *PROBE_SCHEMA))

    def values(array: Array) -> Values:
        return array.load()[rows]

    lifted = [with_values(array, design, partial(values, array)) for array in arrays]
    return lifted, 1 - rows.size / arrays[0].rows


def _account(arrays: list[Array], source: str, target: str, lost: float) -> str:
    files = listing(sorted({array.file for array in arrays}), most=3)
    what = "the segments' bases" if arrays[0].design.segments else "the probes"
    if lost > MOST_LOST:
        raise InputError(
            f"Lifting {files} from {source} to {target} would lose {lost:.0%} of {what}. Check "
            f"that the positions are on {source} (--genome, or `genome` in the sample sheet) and "
            "that the chain file is whole, or lift to a nearer build."
        )
    return f"Lifted from {source} to {target}: {files}; {lost:.1%} of {what} did not map."
