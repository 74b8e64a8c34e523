"""A prepared cohort: what every estimator takes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, NDArray

from linmed.core.errors import InputError
from linmed.core.genome import NO_CYTOBANDS, NO_GENES, arm_rows, chromosome_slices
from linmed.core.intervals import Integers, coverage, probe_edges

MAX_PAINTED = 1_000_000_000  # values at a time, or 4 GB
DESERT_BASES, DESERT_SPACING = 1_000_000, 20  # a long segment with its probes this much sparser


class Matrix(Protocol):
    """A NumPy array, or anything else that gives one for `matrix[rows, columns]`."""

    def __getitem__(self, key: Any, /) -> NDArray[np.float32]: ...


class PaintedSegments(NDArrayOperatorsMixin):
    """The matrix of a cohort with segmented samples, of which only the part asked for is made.

    The samples that are `probed` take their rows, in order, from `stored` instead.
    Unlike NumPy, two lists of indices give every row at every column. Arithmetic, and the other
    attributes of an array, make the whole matrix.
    """

    ndim, dtype = 2, np.dtype(np.float32)
    __array_ufunc__: Any  # left undefined, so that NumPy converts through `__array__`

    def __init__(
        self,
        segments: pl.DataFrame,
        samples: int,
        probes: int,
        probed: ArrayLike = False,
        stored: Matrix | None = None,
    ) -> None:
        self.segments, self.shape = segments, (samples, probes)
        self._probed, self._stored = np.broadcast_to(probed, samples), stored

    def __repr__(self) -> str:
        return f"<log2 ratios of {self.shape[0]:,} samples on {self.shape[1]:,} intervals>"

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.float32]:
        return self[:]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(self[:], name)

    def __getitem__(self, key: Any, /) -> NDArray[np.float32]:
        keys = key if isinstance(key, tuple) else (key, slice(None))
        rows, columns = map(_indices, keys, self.shape)
        if rows.size * columns.size > MAX_PAINTED:
            raise InputError(
                f"{rows.size:,} samples on {columns.size:,} intervals are too many values to "
                "hold. Take fewer at a time, or work from the cohort's `segments`."
            )
        if np.any(columns.ravel()[1:] < columns.ravel()[:-1]):
            ordered, back = np.unique(columns, return_inverse=True)
            return self[rows, ordered][..., back.ravel()]
        painted = self._paint(rows.ravel(), columns.ravel()).reshape(rows.size, columns.size)
        if self._stored is not None and (probed := self._probed[rows.ravel()]).any():
            own = self._probed.cumsum()[rows.ravel()[probed]] - 1
            painted[probed] = self._stored[np.ix_(own, columns.ravel())]
        return painted.reshape([each.size for each in (rows, columns) if each.ndim])

    @cached_property
    def _first_segments(self) -> NDArray[np.intp]:
        return np.searchsorted(self.segments["sample"].to_numpy(), np.arange(self.shape[0] + 1))

    def _paint(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.float32]:
        begins, counts = self._first_segments[rows], np.diff(self._first_segments)[rows]
        owner = np.repeat(np.arange(rows.size), counts)
        taken = np.arange(owner.size) + (begins - counts.cumsum() + counts)[owner]
        first, stop, mean = (self.segments[n].to_numpy()[taken] for n in ("first", "stop", "mean"))
        edges = columns.searchsorted(np.column_stack([first, stop])) + owner[:, None] * columns.size
        with_gaps = np.full(edges.size + 1, np.nan, np.float32)
        with_gaps[1::2] = mean
        lengths = np.diff(edges.ravel(), prepend=0, append=rows.size * columns.size)
        return np.repeat(with_gaps, lengths)


def cohort_matrix(
    samples: pl.DataFrame, segments: pl.DataFrame, probes: pl.DataFrame, stored: Matrix | None
) -> Matrix:
    """Return `Cohort.log2`, given the rows of the samples that came with probes."""
    probed = samples["probed"].to_numpy()
    if stored is not None and probed.all():
        return stored
    return PaintedSegments(segments, samples.height, probes.height, probed, stored)


def _indices(key: Any, size: int) -> NDArray[np.intp]:
    if isinstance(key, slice):
        return np.arange(*key.indices(size))
    return np.asarray(np.arange(size)[key])


@dataclass(frozen=True, repr=False)
class Cohort:
    """Centred samples on one grid of probes.

    Attributes
    ----------
    probes
        `probe chrom start end`, in genome order. When every sample came as segments, the
        probes are the intervals between the cohort's breakpoints.
    samples
        `sample source noise segmented offset step`, and the other quality measures, sorted by
        name. `source` names the study or design, and
        `step` is what one more copy adds to the linear ratio.
        `noise` is the robust s.d. of one probe. `segmented` samples came as segments or as
        segment means: they have no probe noise, and neighbouring values are not new evidence.
    segments
        `sample chrom start end first stop probes mean state certainty`, by sample and position.
        `sample` is a row of `samples`, `first:stop` are rows of `probes`, `probes` counts the
        measurements behind the segment (null if unknown), and `mean` is its centred log2 ratio.
        `state` runs from -2 to 2, or is null where nothing can tell, and `certainty` is the
        probability that its sign is right.
    log2
        Centred log2 ratios, samples × probes, float32, NaN where missing. It may be far larger
        than memory: take a chromosome, or a few samples, at a time, and never write to it.
        The rows of samples that are not `probed` are painted from `segments` on demand.
    build, sizes, genes, cytobands
        The genome build if it is known, `chrom length centromere`, and the annotation.
    sheet
        The sample sheet as text, with `sample` and a row for each row of `samples`.
    qc
        The quality of every sample that was given, in use or not.
    normals
        The `segments` of the samples that the sheet marks as normal, which are not in `samples`.
        Their `sample` counts the normals from 0, by name.
    between_probes
        Where segments are pooled with probes, the segments that hold none of them.
    notes
        Sentences on how to read the results.
    """

    probes: pl.DataFrame
    samples: pl.DataFrame
    segments: pl.DataFrame
    log2: Matrix
    build: str | None = None
    sizes: pl.DataFrame = field(default_factory=pl.DataFrame)
    genes: pl.DataFrame = field(default_factory=NO_GENES.clone)
    cytobands: pl.DataFrame = field(default_factory=NO_CYTOBANDS.clone)
    sheet: pl.DataFrame = field(default_factory=pl.DataFrame)
    qc: pl.DataFrame = field(default_factory=pl.DataFrame)
    normals: pl.DataFrame = field(default_factory=pl.DataFrame)
    between_probes: pl.DataFrame = field(default_factory=pl.DataFrame)
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return (
            f"<Cohort of {self.samples.height:,} samples, {self.probes.height:,} probes and "
            f"{self.segments.height:,} segments on {self.build or 'an unknown build'}>"
        )

    @property
    def centromeres(self) -> dict[str, int]:
        """The position of each centromere that is known."""
        known = (row for row in self.sizes.iter_rows(named=True) if row["centromere"])
        return {row["chrom"]: row["centromere"] for row in known}

    @cached_property
    def arms(self) -> pl.DataFrame:
        """`arm first stop chrom start end`. A chromosome without a centromere is one arm."""
        return arm_rows(self.probes, self.centromeres)

    @cached_property
    def edges(self) -> Integers:
        """Running totals of the bases that each probe speaks for, starting with 0."""
        return probe_edges(self.probes)

    def without_deserts(self, arms: pl.DataFrame) -> pl.DataFrame:
        """Move `first` and `stop` past the stretches at either end that have hardly any probes.

        Segments bridge centromeres and heterochromatin, whose length differs from build to build.
        """
        bases, probes = pl.col("end") - pl.col("start"), pl.col("probes")
        usual = (bases.sum() / probes.sum()).over("sample")
        deserts = self.segments.filter(
            bases > DESERT_BASES, bases > DESERT_SPACING * usual * probes
        )
        first, stop = deserts["first", "stop"].to_numpy().T
        dense = np.flatnonzero(coverage(first, stop, self.probes.height) == 0)
        first, stop = dense.searchsorted(arms["first", "stop"].to_numpy().T)
        return arms.with_columns(
            first=np.where(first < stop, dense.take(first, mode="clip"), arms["first"]),
            stop=np.where(first < stop, dense[stop - 1] + 1, arms["stop"]),
        )

    @property
    def chromosomes(self) -> dict[str, slice]:
        """The rows of `probes`, and so the columns of `log2`, of each chromosome."""
        return chromosome_slices(self.probes)
