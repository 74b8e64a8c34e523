"""Turn arrays into a cohort: join, segment, centre and check them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linmed.core.cohort import Cohort, Matrix, PaintedSegments
from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA, SEX_CHROMOSOMES, arm_rows
from linmed.core.profiles import Profiles
from linmed.core.settings import DEFAULTS, SETTINGS
from linmed.prepare.arrays import Array, arrays_in_memory, with_common_gaps
from linmed.prepare.builds import Annotation, chromosome_table, settle_build
from linmed.prepare.dosage import segments_without_sex
from linmed.prepare.duplicates import closest_samples
from linmed.prepare.grid import Grid, join_designs
from linmed.prepare.lift import lift_arrays
from linmed.prepare.measure import Measures, measure
from linmed.prepare.passes import WritableMatrix, probe_values, segment_samples, write_samples
from linmed.prepare.ploidy import fit_ploidy, ploidy_notes
from linmed.prepare.quality import described, flagged, quality_table
from linmed.prepare.samples import Sample, all_arrays, gather_samples, with_arrays
from linmed.prepare.segment_states import segment_states
from linmed.prepare.sex import infer_sexes, sex_notes
from linmed.prepare.signs import cohort_agreement, correlations, landscapes, require_one_sign
from linmed.prepare.sources import sample_sources
from linmed.prepare.track import Track
from linmed.prepare.waves import Blocks
from linmed.read.sheet import SheetRow

FEW_AUTOSOMES = 5
_in_memory = partial(np.empty, dtype=np.float32)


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
    new_matrix: Callable[[tuple[int, int]], WritableMatrix] = _in_memory,
) -> Prepared:
    """Make a cohort of arrays, holding the probes of one sample per thread at a time.

    The workflow passes a `measure` that remembers earlier runs, and a `new_matrix` on disk.
    """
    if normalise not in (choices := SETTINGS["normalise"]["enum"]):
        raise InputError(f"normalise is {normalise!r}. Choose {' or '.join(choices)}.")
    annotation, centring = annotation or Annotation(), normalise != "none"
    everyone, notes = gather_samples(arrays, sheet)
    # The normals come last, so that the others have the same rows in every table.
    given = sorted((each for each in everyone if not each.left_out), key=lambda each: each.normal)
    if not (count := sum(not each.normal for each in given)):
        raise InputError(f"No sample is left to analyse. {notes[-1] if notes else ''}".strip())
    arrays, lifted = lift_arrays(all_arrays(given), annotation)
    arrays = with_common_gaps(arrays)
    given, grid = with_arrays(given, arrays), join_designs(arrays)
    samples = described(given, sample_sources(given, grid))
    build = settle_build(grid.probes, annotation, samples["build"].drop_nulls().first())
    sizes = chromosome_table(grid.probes, annotation.cytobands, build)
    arms = arm_rows(grid.probes, dict(sizes["chrom", "centromere"].drop_nulls().rows()))

    blocks = Blocks(grid, annotation.genes, annotation.cytobands) if centring else None
    values, waves = probe_values(given, samples["source"].to_list(), grid, blocks, threads)
    measures, segments = segment_samples(given, values, grid, centring, measure, threads)
    measures = measures.with_columns(wave_removed=pl.Series(waves, dtype=float))
    samples = _centred(samples.hstack(measures), segments, count, arms, normalise)
    sexes = infer_sexes(samples, _minus(segments, samples["offset"] - samples["skew"]))
    notes += [*lifted, *_notes(grid, centring), *sex_notes(samples.hstack(sexes), centring)]
    if not centring:
        sexes = sexes.with_columns(direction=0, x_shift=0.0, y_shift=0.0, x_open=False)
    samples = samples.hstack(sexes)
    segments = segments_without_sex(_minus(segments, samples["offset"]), samples, grid)
    normals = segments.filter(pl.col("sample") >= count).with_columns(pl.col("sample") - count)
    segments = segments.filter(pl.col("sample") < count)

    matrix = None if grid.intervals else new_matrix((count, grid.probes.height))
    segments, noise = write_samples(samples[:count], segments, values, grid, matrix, threads)
    segments = _with_states(samples[:count], segments, arms)
    used = _compared(samples[:count], segments, noise, grid, sizes)
    notes += ploidy_notes(used)
    used, controls = flagged(used), flagged(samples[count:])
    log2: Matrix = (
        PaintedSegments(segments, count, grid.probes.height) if matrix is None else matrix
    )
    cohort = Cohort(
        probes=grid.probes,
        samples=used,
        segments=segments.filter(pl.col("stop") > pl.col("first")),
        log2=log2,
        build=build,
        sizes=sizes,
        genes=annotation.genes,
        cytobands=annotation.cytobands,
        sheet=_sheet_table(given[:count], sheet),
        qc=quality_table(used, controls, [each for each in everyone if each.left_out]),
        normals=_with_states(samples[count:], normals, arms)
        if normals.height
        else segments.clear(),
        notes=tuple(notes),
    )
    return Prepared(cohort, cohort.qc, seg_file(cohort), notes)


def seg_file(cohort: Cohort) -> pl.DataFrame:
    """Return the six columns that DNAcopy writes, and IGV and GISTIC read."""
    columns = {"start": "loc.start", "end": "loc.end", "probes": "num.mark", "mean": "seg.mean"}
    names = cohort.samples["sample"].gather(cohort.segments["sample"])
    return cohort.segments.select(names.alias("ID"), "chrom", *columns).rename(columns)


def _centred(
    samples: pl.DataFrame, segments: pl.DataFrame, count: int, arms: pl.DataFrame, normalise: str
) -> pl.DataFrame:
    """Add each sample's model. Its offset is a median of probes, since noise may be skewed."""
    fixed = pl.col("offset").is_not_null() | (normalise == "none")
    samples = samples.with_columns(skew=pl.when(fixed).then(0.0).otherwise("skew"))
    fits = [fit_ploidy(samples[:count], segments.filter(pl.col("sample") < count), arms, normalise)]
    if count < samples.height:
        normals = segments.with_columns(pl.col("sample") - count).filter(pl.col("sample") >= 0)
        method = normalise if normalise == "none" else "median"
        fits.append(fit_ploidy(samples[count:], normals, arms, method))
    offsets = pl.col("^(other_)?offset$")
    return pl.concat(fits, how="diagonal_relaxed").with_columns(offsets + pl.col("skew"))


def _minus(segments: pl.DataFrame, offsets: pl.Series) -> pl.DataFrame:
    return segments.with_columns(pl.col("mean") - offsets.gather(segments["sample"]))


def _with_states(samples: pl.DataFrame, segments: pl.DataFrame, arms: pl.DataFrame) -> pl.DataFrame:
    """Add the states. Where X may be sex or change, only its extreme states are known."""
    x_open = (pl.col("chrom") == "chrX") & samples["x_open"].gather(segments["sample"])
    known = ~x_open | (pl.col("state").abs() == 2)
    stated = segment_states(samples, segments, arms)
    return stated.with_columns(pl.when(known).then(pl.col("state", "certainty")))


def _compared(
    samples: pl.DataFrame,
    segments: pl.DataFrame,
    noise: np.ndarray,
    grid: Grid,
    sizes: pl.DataFrame,
) -> pl.DataFrame:
    """Add `closest closest_r duplicate cohort_r`."""
    means, chromosomes = landscapes(segments, samples.height, grid.probes)
    samples = samples.with_columns(cohort_r=cohort_agreement(means))
    require_one_sign(samples, means, chromosomes)
    pairs = closest_samples(segments, sizes, noise)
    one, other = pairs["sample"].to_numpy(), pairs["other"].to_numpy()
    closest = pairs.select(
        "duplicate",
        sample=samples["sample"].gather(one),
        closest=samples["sample"].gather(other),
        closest_r=correlations(means[one], means[other]),
    )
    return samples.join(closest, on="sample", how="left", maintain_order="left")


def _sheet_table(samples: Sequence[Sample], sheet: Sequence[SheetRow]) -> pl.DataFrame:
    schema = dict.fromkeys(["sample", *(sheet[0].cells if sheet else ())], pl.String)
    return pl.DataFrame([each.cells | {"sample": each.name} for each in samples], schema)


def _notes(grid: Grid, centring: bool) -> Iterator[str]:
    yield from grid.notes
    autosomes = set(grid.probes["chrom"].unique()) - set(SEX_CHROMOSOMES)
    if centring and len(autosomes) < FEW_AUTOSOMES:
        yield (
            "The probes cover few chromosomes, whose most common level may not be the neutral one. "
            "If the values were centred on the whole genome, use --normalise none."
        )
