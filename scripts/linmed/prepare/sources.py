"""Name the study or design that each sample comes from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from linmed.prepare.arrays import Array
from linmed.prepare.grid import Grid
from linmed.prepare.samples import Sample

SAME_DESIGN = 0.5  # of the larger design's probes
LEAST_SAMPLES = 3  # fewer are no study, and join the largest one of their design


def sample_sources(samples: Sequence[Sample], grid: Grid) -> list[str]:
    """Return each sample's source: the accession or file that holds it with others, and its design.

    Files of one sample each are told apart by their design alone.
    """
    firsts = [min(sample.arrays, key=lambda a: (a.design.digest, a.file)) for sample in samples]
    holding = Counter(name for array in firsts for name in {array.file, array.source} if name)
    designs = _design_numbers(grid)

    def study(array: Array) -> str:
        return next((name for name in (array.file, array.source) if holding[name] > 1), "")

    keys = [
        (study(array), 0 if array.design.segments else designs.get(array.design.digest, 1))
        for array in firsts
    ]
    sizes = Counter(keys)
    largest = {key[1]: key for key in sorted(sizes, key=lambda key: (sizes[key], key))}
    keys = [key if sizes[key] >= LEAST_SAMPLES else largest[key[1]] for key in keys]
    if len(set(keys)) == 1:  # so that renaming or splitting a study's file changes no table
        return ["cohort"] * len(keys)
    designs_of = Counter(path for path, _ in set(keys))

    def name(path: str, design: int) -> str:
        kind = f"design {design}" if design else "segments"
        return f"{path}, {kind}" if path and designs_of[path] > 1 else path or kind

    return [name(*key) for key in keys]


def _design_numbers(grid: Grid) -> dict[str, int]:
    """Number the designs from 1. Files that drop a few probes each still have one design."""
    numbers, known = {}, list[np.ndarray]()
    for digest, columns in sorted(grid.columns.items(), key=lambda item: (-item[1].size, item[0])):
        alike = (n for n, has in enumerate(known) if has[columns].sum() > SAME_DESIGN * has.sum())
        if (number := next(alike, len(known))) == len(known):
            known.append(np.bincount(columns, minlength=grid.probes.height) > 0)
        numbers[digest] = number + 1
    return numbers
