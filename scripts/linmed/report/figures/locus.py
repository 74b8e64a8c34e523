"""A place as a user names it: a chromosome, an arm, a band, a gene or a range."""

import re
from typing import NamedTuple

import polars as pl

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.read.tables.cells import chromosome

_CHROM = r"(?:chr)?(\d{1,2}|[xy])"
_RANGE = re.compile(
    rf"{_CHROM}[:\s]+([\d,.]+)\s*([mk]b?)?\s*(?:[-–\s]|\.\.)\s*([\d,.]+)\s*([mk]b?)?"
)
_BAND = re.compile(rf"{_CHROM}(?:([pq][\d.]*)(?:[-–]([pq][\d.]*))?)?")
GENE_MARGIN, GENE_PROBES = 1_000_000, 15  # on each side: these bases, or this many probes' worth


class Locus(NamedTuple):
    """A range, and the gene that it was chosen for."""

    chrom: str
    start: int
    end: int
    gene: str | None = None


def find_locus(cohort: Cohort, text: str) -> Locus:
    """Return the range to show for `17`, `17q`, `17q12`, `ERBB2` or `chr17:35-36Mb`."""
    plain = text.strip().casefold()
    genes = cohort.genes.filter(pl.col("gene").str.to_lowercase() == plain)
    if genes.height:
        gene, chrom, start, end = genes["gene", "chrom", "start", "end"].row(0)
        probes, length = _extent(cohort, chrom, text)
        margin = max(GENE_MARGIN, GENE_PROBES * length // probes)
        locus = Locus(chrom, max(start - margin, 1), end + margin, gene)
    elif match := _RANGE.fullmatch(plain):
        locus = _range(text, *match.groups())
    elif match := _BAND.fullmatch(plain):
        locus = _bands(cohort, text, *match.groups())
    else:
        hint = "" if cohort.genes.height else " Genes need a run with --genome or --genes."
        raise InputError(
            f"--locus {text!r} is no gene of this run, nor a place such as 17, 17q, 17q12 or "
            f"chr17:35,000,000-36,000,000.{hint}"
        )
    length = _extent(cohort, locus.chrom, text)[1]
    if locus.start >= min(locus.end, length):
        raise InputError(
            f"--locus {text!r} is empty. Give a range within 1-{length:,}, low end first."
        )
    return locus._replace(end=min(locus.end, length))


def _extent(cohort: Cohort, chrom: str | None, text: str) -> tuple[int, int]:
    """Return a chromosome's number of probes and its length."""
    if (rows := cohort.chromosomes.get(chrom or "")) is None:
        raise InputError(f"--locus {text!r} is on a chromosome without probes. Choose another.")
    lengths = cohort.sizes.filter(chrom=chrom)["length"].drop_nulls()
    return rows.stop - rows.start, max([*lengths, cohort.probes["end"][rows].to_numpy().max()])


def _range(
    text: str, chrom: str, start: str, unit: str | None, end: str, end_unit: str | None
) -> Locus:
    scales = [
        {"m": 1e6, "k": 1e3}.get((u or "b")[0], 1) for u in (unit or end_unit, end_unit or unit)
    ]
    try:
        numbers = [float(n.replace(",", "")) * s for n, s in zip((start, end), scales, strict=True)]
    except ValueError:
        numbers = [0, 0]
    if numbers[1] < 1000:
        raise InputError(f"--locus {text!r} has no clear unit. Write bases, or add Mb or kb.")
    return Locus(chromosome(chrom) or "", max(round(numbers[0]), 1), round(numbers[1]))


def _bands(cohort: Cohort, text: str, name: str, first: str | None, last: str | None) -> Locus:
    chrom = chromosome(name) or ""
    length, centromere = _extent(cohort, chrom, text)[1], cohort.centromeres.get(chrom)
    if not first:
        return Locus(chrom, 1, length)
    if centromere and first in ("p", "q") and not last:
        return Locus(chrom, *((1, centromere) if first == "p" else (centromere + 1, length)))
    bands = cohort.cytobands.filter(chrom=chrom)
    ends = [bands.filter(pl.col("band").str.starts_with(band)) for band in (first, last or first)]
    if any(end.is_empty() for end in ends):
        raise InputError(
            f"--locus {text!r} is no band of this run. Check it, run with --genome or "
            "--cytobands, or give a range."
        )
    places = pl.concat(ends)["start", "end"].to_numpy()
    return Locus(chrom, int(places.min()), int(places.max()))
