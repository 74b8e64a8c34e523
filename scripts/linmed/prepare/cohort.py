"""Turn arrays into a cohort: join, segment, centre and check them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from linmed.core.cohort import Cohort, cohort_matrix
from linmed.core.errors import InputError
from linmed.core.genome import PROBE_SCHEMA, SEX_CHROMOSOMES, chromosome_slices
from linmed.core.profiles import Profiles
from linmed.core.settings import DEFAULTS, SETTINGS
from linmed.core.tables import as_polars
from linmed.core.words import listing
from linmed.prepare.arrays import Array, arrays_in_memory, with_common_gaps
from linmed.prepare.builds import Annotation, chromosome_table, settle_build
from linmed.prepare.dosage import segments_without_sex
from linmed.prepare.grid import Grid, join_designs
from linmed.prepare.lift import lift_arrays
from linmed.prepare.measure import Segmenter
from linmed.prepare.passes import WritableMatrix, probe_values, segment_samples, write_samples
from linmed.prepare.ploidy import fit_ploidy, segment_states
from linmed.prepare.quality import compared, described, flagged, quality_table
from linmed.prepare.samples import Sample, all_arrays, gather_samples, with_arrays
from linmed.prepare.segment import segment
from linmed.prepare.sex import UNSHIFTED, infer_sexes, sex_notes
from linmed.prepare.sources import sample_sources
from linmed.read.sheet import SheetRow

FEW_AUTOSOMES = 5
_in_memory = partial(np.empty, dtype=np.float32)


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
    values = pl.LazyFrame(dict(zip(names, np.where(np.isinf(log2), np.nan, log2), strict=True)))
    profiles = Profiles(
        as_polars(probes).select(*PROBE_SCHEMA).cast(PROBE_SCHEMA), values, format="matrix"
    )
    return prepare_cohort(arrays_in_memory(profiles), normalise=normalise, threads=threads)


def prepare_cohort(
    arrays: Sequence[Array],
    sheet: Sequence[SheetRow] = (),
    annotation: Annotation | None = None,
    *,
    normalise: str = DEFAULTS["normalise"],
    threads: int = 1,
    segment: Segmenter = segment,
    new_matrix: Callable[[tuple[int, int]], WritableMatrix] = _in_memory,
) -> Cohort:
    """Make a cohort of arrays, holding the probes of one sample per thread at a time.

    The workflow passes a `segment` that remembers earlier runs, and a `new_matrix` on disk.
    """
    if normalise not in (choices := SETTINGS["normalise"]["enum"]):
        raise InputError(f"normalise is {normalise!r}. Choose {' or '.join(choices)}.")
    annotation, centring = annotation or Annotation(), normalise != "none"
    everyone, notes = gather_samples(arrays, sheet)
    # The normals come last, so that the others have the same rows in every table.
    given = sorted(
        (each for each in everyone if not each.left_out), key=lambda each: each.stated.normal
    )
    if not (count := sum(not each.stated.normal for each in given)):
        why = ["The sample sheet marks them all as normal."] if given else notes[-1:]
        raise InputError(" ".join(["No sample is left to analyse.", *why]))
    arrays, lifted = lift_arrays(all_arrays(given), annotation)
    if lost := [array.name for array in arrays if not array.measured]:
        raise InputError(f"No value of {listing(lost)} could be lifted. Exclude them in the sheet.")
    arrays = with_common_gaps(arrays)
    given, grid = with_arrays(given, arrays), join_designs(arrays)
    samples = described(given, sample_sources(given, grid))
    build = settle_build(grid.probes, annotation, next((a.build for a in arrays if a.build), None))
    sizes = chromosome_table(grid.probes, annotation.cytobands, build)

    probed = sum(not each.segmented for each in given[:count])
    matrix = new_matrix((probed, grid.probes.height)) if probed else None
    genes = annotation.genes if centring else None
    values, waves = probe_values(given, samples["source"].to_list(), grid, genes, threads)
    measures, segments = segment_samples(given, values, grid, centring, segment, threads)
    samples = _with_models(samples.hstack([*measures, waves]), segments, count, normalise)
    sexes = infer_sexes(samples, _minus(segments, samples["offset"] - samples["skew"]))
    notes += [
        *lifted,
        *_notes(samples, count, grid, centring),
        *sex_notes(samples, sexes, centring),
    ]
    samples = samples.hstack(sexes if centring else sexes.with_columns(**UNSHIFTED))
    segments = segments_without_sex(_minus(segments, samples["offset"]), samples, grid)
    (samples, segments), (normals, normal_segments) = _parted(samples, segments, count)

    segments, noise = write_samples(samples, segments, values, grid, matrix, threads)
    segments = _with_states(samples, segments)
    samples = compared(samples, segments, noise, grid.probes, sizes)
    samples, has_probes = flagged(samples), pl.col("first") < pl.col("stop")
    return Cohort(
        probes=grid.probes,
        samples=samples,
        segments=segments.filter(has_probes),
        log2=cohort_matrix(samples, segments, grid.probes, matrix),
        build=build,
        sizes=sizes,
        genes=annotation.genes,
        cytobands=annotation.cytobands,
        sheet=_sheet_table(given[:count], sheet),
        qc=quality_table(samples, flagged(normals), [each for each in everyone if each.left_out]),
        normals=_with_states(normals, normal_segments) if normals.height else segments.clear(),
        between_probes=segments.filter(~has_probes),
        notes=tuple(notes),
    )


def seg_file(cohort: Cohort) -> pl.DataFrame:
    """Return the six columns that DNAcopy writes, and IGV and GISTIC read."""
    segments = cohort.segments
    if cohort.between_probes.height:
        segments = pl.concat([segments, cohort.between_probes]).sort("sample", "chrom", "start")
    columns = {"start": "loc.start", "end": "loc.end", "probes": "num.mark", "mean": "seg.mean"}
    names = cohort.samples["sample"].gather(segments["sample"])
    return segments.select(names.alias("ID"), "chrom", *columns).rename(columns)


def _parted(
    samples: pl.DataFrame, segments: pl.DataFrame, count: int
) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
    """Return the first `count` samples with their segments, and the normals with theirs."""
    edge = int(np.searchsorted(segments["sample"].to_numpy(), count))
    normals = segments[edge:].with_columns(pl.col("sample") - count)
    return [(samples[:count], segments[:edge]), (samples[count:], normals)]


def _with_models(
    samples: pl.DataFrame, segments: pl.DataFrame, count: int, normalise: str
) -> pl.DataFrame:
    """Add each sample's model. Its offset is a median of probes, since noise may be skewed."""
    fixed = pl.col("offset").is_not_null() | (normalise == "none")
    samples = samples.with_columns(skew=pl.when(fixed).then(0.0).otherwise("skew"))
    tumours, normals = _parted(samples, segments, count)
    fits = [fit_ploidy(*tumours, normalise)]
    if count < samples.height:
        fits.append(fit_ploidy(*normals, normalise if normalise == "none" else "median"))
    offsets = pl.col("^(other_)?offset$")
    return pl.concat(fits, how="diagonal_relaxed").with_columns(offsets + pl.col("skew"))


def _minus(segments: pl.DataFrame, offsets: pl.Series) -> pl.DataFrame:
    return segments.with_columns(pl.col("mean") - offsets.gather(segments["sample"]))


def _with_states(samples: pl.DataFrame, segments: pl.DataFrame) -> pl.DataFrame:
    """Add the states. Where X may be sex or change, only its extreme states are known."""
    x_unknown = (pl.col("chrom") == "chrX") & samples["x_unknown"].gather(segments["sample"])
    known = ~x_unknown | (pl.col("state").abs() == 2)
    stated = segment_states(samples, segments)
    return stated.with_columns(pl.when(known).then(pl.col("state", "certainty")))


def _sheet_table(samples: Sequence[Sample], sheet: Sequence[SheetRow]) -> pl.DataFrame:
    schema = dict.fromkeys(["sample", *(sheet[0].cells if sheet else ())], pl.String)
    return pl.DataFrame([each.stated.cells | {"sample": each.name} for each in samples], schema)


def _notes(samples: pl.DataFrame, count: int, grid: Grid, centring: bool) -> Iterator[str]:
    yield from grid.notes
    if len(normals := samples["sample"][count:]):
        yield f"Normal, and so left out of the shares: {listing(normals)}."
    if (largest := samples["wave_removed"].to_numpy().max()) > 0:
        yield f"Waves with an s.d. of up to {largest:.3f} were removed; see wave_removed in qc.tsv."
    autosomes = set(chromosome_slices(grid.probes)) - set(SEX_CHROMOSOMES)
    if centring and len(autosomes) < FEW_AUTOSOMES:
        yield (
            "The probes cover few chromosomes, whose most common level may not be the neutral one. "
            "If the values were centred on the whole genome, use --normalise none."
        )
