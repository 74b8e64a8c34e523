"""Turn arrays into a cohort: join, centre, segment and check them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from linmed.core.cohort import Cohort, Matrix
from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA, SEX_CHROMOSOMES, arm_rows
from linmed.core.parallel import thread_map
from linmed.core.profiles import Profiles
from linmed.core.settings import DEFAULTS, SETTINGS
from linmed.core.words import listing
from linmed.prepare.arrays import Array, arrays_in_memory
from linmed.prepare.builds import Annotation, chromosome_table, settle_build
from linmed.prepare.dosage import stray_probes, without_sex
from linmed.prepare.grid import Grid, join_designs
from linmed.prepare.likeness import sketch
from linmed.prepare.measure import Measures, measure
from linmed.prepare.ploidy import fit_ploidy
from linmed.prepare.quality import Row, quality_table, sample_row
from linmed.prepare.replicates import replicate_agreement, sample_track
from linmed.prepare.samples import Sample, gather_samples
from linmed.prepare.segment_table import Segments, sample_segments, seg_file, segment_table
from linmed.prepare.sex import infer_sexes
from linmed.prepare.track import Track
from linmed.read.sheet import SheetRow

FEW_AUTOSOMES = 5


class WritableMatrix(Matrix, Protocol):
    """A matrix that is filled one row at a time, from any thread."""

    def __setitem__(self, row: int, values: NDArray[np.float32], /) -> None: ...


@dataclass(frozen=True)
class Prepared:
    """A cohort, the quality of every sample given, its SEG table, and notes for the user."""

    cohort: Cohort
    qc: pl.DataFrame
    seg: pl.DataFrame
    notes: list[str]


def cohort_from_matrix(
    probes: pl.DataFrame,
    log2: ArrayLike,
    names: Sequence[str],
    *,
    normalise: str = DEFAULTS["normalise"],
    threads: int = 1,
) -> Cohort:
    """Return the cohort of a samples × probes matrix of log2 ratios, with NaN where missing.

    `probes` has the columns `probe chrom start end`. The cohort's probes are in genome order,
    and its samples are sorted by name.
    """
    log2 = np.asarray(log2, np.float32)
    if log2.shape != (len(names), len(probes)) or len(set(names)) < len(names):
        raise InputError(
            f"The matrix is {log2.shape}, for {len(set(names))} distinct names and {len(probes)} "
            "probes. It needs a row for each name and a column for each probe."
        )
    values = pl.LazyFrame(dict(zip(names, log2, strict=True)))
    profiles = Profiles(probes.select(*PROBE_SCHEMA).cast(PROBE_SCHEMA), values, "matrix")
    return prepare_cohort(arrays_in_memory(profiles), normalise=normalise, threads=threads).cohort


def prepare_cohort(
    arrays: Sequence[Array],
    sheet: Sequence[SheetRow] = (),
    annotation: Annotation | None = None,
    *,
    normalise: str = DEFAULTS["normalise"],
    threads: int = 1,
    measure: Callable[[Track], Measures] = measure,
    new_matrix: Callable[[tuple[int, int]], WritableMatrix] | None = None,
) -> Prepared:
    """Make a cohort of arrays, holding one sample per thread at a time.

    The workflow passes a `measure` that remembers earlier runs, and a `new_matrix` on disk.
    """
    if normalise not in (choices := SETTINGS["normalise"]["enum"]):
        raise InputError(f"normalise is {normalise!r}. Choose {' or '.join(choices)}.")
    centring = normalise != "none"
    everyone, notes = gather_samples(arrays, sheet)
    samples = [sample for sample in everyone if not sample.left_out]
    if not samples:
        raise InputError(f"No sample is left to analyse. {notes[-1] if notes else ''}".strip())
    grid = join_designs([array for sample in samples for array in sample.arrays])
    annotation = annotation or Annotation()
    build = settle_build(grid.probes, annotation, next((a.build for a in arrays if a.build), None))
    sizes = chromosome_table(grid.probes, annotation.cytobands, build)

    def track_of(row: int) -> Track:
        return sample_track(samples[row], grid, measure if centring else None)

    rows = range(len(samples))
    measures = thread_map(lambda row: measure(track_of(row)), rows, threads)
    sexes = infer_sexes(samples, measures)
    shifted = [row for row in rows if sexes[row].direction]
    stray = stray_probes(
        ((track_of(row).minus(measures[row].offset), sexes[row]) for row in shifted), grid
    )
    shape = (len(samples), grid.probes.height)
    matrix = new_matrix(shape) if new_matrix else np.empty(shape, np.float32)

    def finish(row: int) -> tuple[Segments, NDArray[np.int8], Row]:
        sample, own, sex, track = samples[row], measures[row], sexes[row], track_of(row)
        offset = own.offset if centring else 0.0
        if centring:
            track = without_sex(track.minus(offset), sex, stray)
        matrix[row] = values = track.on(grid)
        return (
            sample_segments(track, own.cuts, grid),
            sketch(values - np.float32(own.offset - offset), grid),
            sample_row(
                sample, own, sex, track.log2.size, offset, replicate_agreement(sample, grid)
            ),
        )

    each_segments, sketches, described = zip(*thread_map(finish, rows, threads), strict=True)
    segments = segment_table(each_segments)
    qc = quality_table(described, np.array(sketches), [each for each in everyone if each.left_out])
    notes += _notes(grid, len(samples), [samples[row] for row in shifted], centring)
    used = qc.filter("used").drop("used").with_columns(pl.col("noise").fill_null(0.0))
    arms = arm_rows(grid.probes, dict(sizes["chrom", "centromere"].drop_nulls().rows()))
    used, segments = fit_ploidy(used, segments, arms)
    cohort = Cohort(
        probes=grid.probes,
        samples=used,
        segments=segments.filter(pl.col("stop") > pl.col("first")),
        log2=matrix,
        build=build,
        sizes=sizes,
        genes=annotation.genes,
        cytobands=annotation.cytobands,
        sheet=_sheet_table(sheet, used["sample"]),
        qc=qc,
        notes=tuple(notes),
    )
    return Prepared(cohort, qc, seg_file(segments, cohort.samples["sample"]), notes)


def _sheet_table(sheet: Sequence[SheetRow], names: pl.Series) -> pl.DataFrame:
    cells = [row.cells | {"sample": row.sample} for row in sheet if not row.exclude]
    if not cells:
        return names.to_frame()
    table = pl.DataFrame(cells, dict.fromkeys(cells[0], pl.String))
    by_sample = table.group_by("sample").agg(pl.all().min())  # replicates have a row each
    return names.to_frame().join(by_sample, on="sample", how="left", maintain_order="left")


def _notes(grid: Grid, count: int, shifted: list[Sample], centring: bool) -> Iterator[str]:
    yield from grid.notes
    autosomes = set(grid.probes["chrom"].unique()) - set(SEX_CHROMOSOMES)
    if centring and len(autosomes) < FEW_AUTOSOMES:
        yield (
            "The probes cover few chromosomes, whose most common level may not be the neutral one. "
            "If the values were centred on the whole genome, use --normalise none."
        )
    if not shifted:
        return
    note = (
        f"X is shifted, as a reference of the other sex would shift it, in {len(shifted)} of "
        f"{count} samples ({listing(sample.name for sample in shifted)}). "
    )
    if not centring:
        yield note + "With --normalise none, this can pass for a shared change."
    elif all(sample.sex and sample.reference_sex for sample in shifted):
        yield note + "The shift was removed."
    else:
        yield note + (
            "The shift was removed. To keep real changes of the whole X, give sex and "
            "reference_sex in a sample sheet."
        )
