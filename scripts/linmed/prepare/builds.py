"""Tell which genome build positions are on, and stop a run that mixes builds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.errors import InputError
from linmed.core.genome import CHROM, CHROMOSOMES, NO_CYTOBANDS, NO_GENES, builds
from linmed.core.intervals import Integers
from linmed.prepare.arrays import Array

MEGABASE = 1_000_000
END_GAP = 30_000  # bases between the last probe and the end that tell nothing apart
OVERRUN_COST = 3.0  # log odds against a build for each chromosome that is too short
DECISIVE = 6.0  # log odds that rule a build out
NEAR, SNUG = 5 * MEGABASE, 300_000  # median gaps to the ends of a sparse and of a dense array
HUMAN_GAP = 0.15  # median share of a chromosome's length
COMPARED_PROBES, MIN_MOVES = 5000, 10
FindChain = Callable[[str, str], Path | None]
_Source = tuple[str, str, str | None]
_ONE_BUILD = "Add --lift-to BUILD to move them all to one, or run the arrays of each build apart."


@dataclass(frozen=True)
class Annotation:
    """Genes and cytobands, and what is said about builds.

    `genome` and `lift_to` are the settings, `genes_build` is what the gene file states, and
    `find_chain(source, target)` gives a chain file, or None if there is none.
    """

    genes: pl.DataFrame = field(default_factory=NO_GENES.clone)
    cytobands: pl.DataFrame = field(default_factory=NO_CYTOBANDS.clone)
    genome: str | None = None
    genes_build: str | None = None
    lift_to: str | None = None
    find_chain: FindChain = lambda source, target: None


@dataclass(frozen=True)
class Claim:
    """The builds that one input can be on, likeliest first, and how that is known."""

    subject: str
    builds: tuple[str, ...]
    basis: str = "by where their chromosomes end"

    def __str__(self) -> str:
        named = " or ".join(self.builds) or "no build from hg16 to hg38"
        return f"{self.subject} on {named} ({self.basis})"


def source_builds(arrays: Sequence[Array], genome: str | None) -> list[str]:
    """Return each array's build: the stated one, else what its positions show, else `genome`."""
    found = []
    for array, claim in zip(arrays, _claims(arrays), strict=True):
        if (named := array.build or genome) and (named in claim.builds or not claim.builds):
            found.append(named)
        elif len(claim.builds) == 1 and not array.build:
            found.append(claim.builds[0])
        else:
            problem = f"{claim}, not on {named}" if named else f"To be lifted from, {claim}"
            raise InputError(
                f"{problem}. Give its build with --genome or, where files differ, in a column "
                "`genome` of the sample sheet."
            )
    return found


def _source(array: Array) -> _Source:
    """What is usually on one build: a design of probes, or all the segments of a file."""
    return array.file, "" if array.design.segments else array.design.digest, array.build


def _claims(arrays: Sequence[Array]) -> list[Claim]:
    """Return what each array's `_source` shows, or the array itself if that joins two builds."""
    designs = {array.design.digest: array.design for array in arrays}
    of_design = {digest: tuple(_ends(design.load())) for digest, design in designs.items()}
    shown = {ends: _by_ends("", np.array(ends)).builds for ends in set(of_design.values())}
    sources = defaultdict[_Source, set[tuple[int, ...]]](set)
    for array in arrays:
        sources[_source(array)].add(of_design[array.design.digest])
    whole = {
        source: _by_ends(f"{source[0]} is", np.max(list(ends), axis=0))
        for source, ends in sources.items()
        if set(_lengths()[0]).intersection(*filter(None, map(shown.get, ends)))
    }
    return [
        whole.get(_source(a))
        or Claim(f"{a.name} in {a.file} is", shown[of_design[a.design.digest]])
        for a in arrays
    ]


def require_one_build(arrays: Sequence[Array]) -> None:
    """Refuse arrays that are on different builds, by their files' word or by their positions."""
    files = {array.build: array.file for array in arrays if array.build}
    if len(files) > 1:
        stated = ", ".join(f"{file} is on {build}" for build, file in sorted(files.items()))
        raise InputError(f"The genome builds differ: {stated}. {_ONE_BUILD}")
    if len({array.design.digest for array in arrays}) > 1:
        claims = sorted(_claims(arrays), key=lambda claim: claim.subject)
        distinct = {claim.builds: claim for claim in claims if claim.builds}
        _require_agreement(distinct.values(), _ONE_BUILD)
    if probed := [array for array in arrays if not array.design.segments]:
        _require_same_places(probed)


def _require_agreement(claims: Iterable[Claim], cure: str) -> None:
    for one, other in combinations(claims, 2):
        # Positions that fit no build, such as simulated ones, contradict only a definite build.
        sizes = sorted([len(one.builds), len(other.builds)])
        if not set(one.builds) & set(other.builds) and (sizes[0] or sizes[1] == 1):
            raise InputError(f"The genome builds differ: {one}, but {other}. {cure}")


def _require_same_places(arrays: Sequence[Array]) -> None:
    """Refuse designs that hold the same probes, moved as a change of build would move them.

    Names alone prove nothing, since unrelated designs both count their probes from 1. A new
    build keeps probes on their chromosome, and moves them in blocks by many different distances.
    """
    first, *others = {array.design.digest: array for array in arrays}.values()
    if not others:
        return
    places = first.design.load().unique("probe", keep="none", maintain_order=True)
    places = places.gather_every(max(places.height // COMPARED_PROBES, 1))
    step = pl.col("start") - pl.col("start_right")
    for other in others:
        both = places.join(other.design.load(), on=["probe", "chrom"], maintain_order="left")
        moves = both.select(step).to_series()
        in_blocks = 2 * moves.rle().len() < moves.len() and moves.n_unique() >= MIN_MOVES
        if in_blocks and 10 * (moves.abs() > 1).sum() > moves.len():
            one, another = _claims([first, other])
            raise InputError(
                f"The same probes lie at different positions, so the genome builds differ: {one}, "
                f"and {another}. {_ONE_BUILD}"
            )


def settle_build(
    probes: pl.DataFrame, annotation: Annotation, probes_state: str | None = None
) -> str | None:
    """Return the build, if the inputs settle it. Raise `InputError` if they contradict each other.

    `probes_state` is the build that the files of arrays name.
    """
    genes, cytobands, genome = annotation.genes, annotation.cytobands, annotation.genome
    if annotation.lift_to:
        claims = [Claim("the run is", (genome := annotation.lift_to,), "--lift-to")]
    else:
        claims = [_by_file("the probes are", probes, probes_state)]
        claims += [Claim("the run is", (genome,), "--genome")] if genome else []
    of_genes = _by_file("the genes are", genes, annotation.genes_build) if genes.height else None
    claims += [of_genes] if of_genes else []
    if not cytobands.is_empty():
        claims.append(_by_bands(cytobands))

    cure = "Give --genome, --genes and --cytobands for one build, or move the probes to theirs"
    _require_agreement(claims, f"{cure} with --lift-to.")
    if of_genes and len(of_genes.builds) > 1 and not genome:
        raise InputError(
            f"The build of the genes cannot be told from their positions, and {claims[0]}. If the "
            "genes are on the probes' build, confirm it with --genome BUILD. Without a network, "
            "also give --cytobands."
        )
    possible = set.intersection(*(set(claim.builds) for claim in claims))
    return possible.pop() if len(possible) == 1 else None


def chromosome_table(
    probes: pl.DataFrame, cytobands: pl.DataFrame, build: str | None
) -> pl.DataFrame:
    """Return `build chrom length centromere` for the probes' chromosomes.

    Cytobands come first, then the build, then the nearest build if the probes look human.
    Otherwise a chromosome ends at its last probe, and has no centromere.
    """
    ends = _ends(probes)
    names, gaps, costs = _fits(ends)
    nearest = costs.argmin()
    human = np.median(np.abs(gaps / (gaps + ends[ends > 0]))[nearest]) <= HUMAN_GAP
    sizes_of = build or (names[nearest] if human else "")
    centromere = pl.col("end").filter(pl.col("band").str.starts_with("p")).max()
    banded = cytobands.group_by("chrom").agg(band_end=pl.col("end").max(), p_end=centromere)
    return (
        pl.DataFrame({"chrom": pl.Series(CHROMOSOMES, dtype=CHROM), "end": ends})
        .filter(ends > 0)
        .join(builds().filter(pl.col("build") == sizes_of), on="chrom", how="left")
        .join(banded, on="chrom", how="left")
        .select(
            build=pl.lit(build, pl.String),
            chrom="chrom",
            length=pl.max_horizontal("end", "length", "band_end"),
            centromere=pl.coalesce("p_end", "centromere"),
        )
        .sort("chrom")
    )


def _ends(positions: pl.DataFrame) -> Integers:
    """Return the last position on each chromosome, or 0."""
    ends = np.zeros(len(CHROMOSOMES), np.int64)
    np.maximum.at(ends, positions["chrom"].to_physical().to_numpy(), positions["end"].to_numpy())
    return ends


@cache
def _lengths() -> tuple[NDArray[np.str_], Integers]:
    """Return the builds' names, and builds × chromosomes of lengths."""
    table = builds().sort("build", "chrom").group_by("build", maintain_order=True).agg("length")
    return np.array(table["build"].to_list()), np.array(table["length"].to_list())


def _fits(ends: Integers) -> tuple[NDArray[np.str_], Integers, NDArray[np.float64]]:
    """Return the builds, by how much their chromosomes pass these ends, and how badly each fits."""
    names, lengths = _lengths()
    # Maps of clones put telomeres at whole megabases, which may be rounded up.
    gaps = (lengths - ends + MEGABASE * (ends % MEGABASE == 0))[:, ends > 0]
    return names, gaps, (np.log1p(np.abs(gaps) / END_GAP) + OVERRUN_COST * (gaps < 0)).sum(axis=1)


def _by_ends(subject: str, ends: Integers) -> Claim:
    names, gaps, costs = _fits(ends)
    best, order, overruns = costs.argmin(), costs.argsort(), (gaps < 0).sum(axis=1)
    gap = np.median(np.abs(gaps[best]))
    much_worse = (costs - costs[best] >= DECISIVE) & (gap <= NEAR)
    ruled_out = much_worse & ((overruns > overruns[best]) | (gap <= SNUG))
    ruled_out |= (overruns >= 2) & (overruns.min() == 0)
    ruled_out |= (gaps < -MEGABASE).sum(axis=1) >= 3
    possible = names[order][~ruled_out[order]]
    return Claim(subject, tuple(possible.tolist()))


def _by_file(subject: str, positions: pl.DataFrame, stated: str | None) -> Claim:
    """Believe the build that a file states, unless its own positions point to another."""
    claim = _by_ends(subject, _ends(positions))
    if stated and (stated in claim.builds or not claim.builds):
        return Claim(subject, (stated,), "as their file states")
    return claim


def _by_bands(cytobands: pl.DataFrame) -> Claim:
    (names, lengths), ends = _lengths(), _ends(cytobands)
    if not (exact := (lengths == ends).sum(axis=1)).any():
        return _by_ends("the cytobands are", ends)
    return Claim("the cytobands are", tuple(names[exact == exact.max()].tolist()))
