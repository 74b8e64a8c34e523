"""Everything that the page and the figures show."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.settings import DEFAULTS
from linmed.core.states import SIGNS
from linmed.report.axis import GenomeAxis, genome_axis
from linmed.report.peak_names import named_peaks


@dataclass(frozen=True)
class Results:
    """The tables of one run, named after their files. Those of optional steps may be empty.

    `carriers` holds each sample's carrier calls, `frequency` their shares per probe, and
    `phenotypes` each sample's class by column.
    """

    cohort: Cohort
    qc: pl.DataFrame
    chromosomes: pl.DataFrame
    cytobands: pl.DataFrame
    linear_median: pl.DataFrame
    calls: pl.DataFrame
    carriers: pl.DataFrame
    frequency: pl.DataFrame
    regions: pl.DataFrame
    peaks: pl.DataFrame
    arms: pl.DataFrame
    genes: pl.DataFrame
    gene_lists: pl.DataFrame = field(default_factory=pl.DataFrame)
    roc_summary: pl.DataFrame = field(default_factory=pl.DataFrame)
    roc_curves: pl.DataFrame = field(default_factory=pl.DataFrame)
    roc_densities: pl.DataFrame = field(default_factory=pl.DataFrame)
    operating_points: pl.DataFrame = field(default_factory=pl.DataFrame)
    phenotype: pl.DataFrame = field(default_factory=pl.DataFrame)
    power: pl.DataFrame = field(default_factory=pl.DataFrame)
    power_curves: pl.DataFrame = field(default_factory=pl.DataFrame)
    changes: pl.DataFrame = field(default_factory=pl.DataFrame)
    config: dict[str, Any] = field(default_factory=DEFAULTS.copy)
    versions: dict[str, str] = field(default_factory=dict)
    phenotypes: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @cached_property
    def axis(self) -> GenomeAxis:
        """The cohort's chromosomes and probes on one line."""
        return genome_axis(self.cohort.probes, self.chromosomes, self.segmented)

    @cached_property
    def named_peaks(self) -> pl.DataFrame:
        """The peaks, with the names by which the text and the plots know them."""
        return named_peaks(self.peaks, self.genes, self.cytobands)

    @property
    def is_lone_probe(self) -> pl.Expr:
        """Selects the regions that rest on one probe. One interval of segments holds many."""
        return (pl.col("probes") == 1) & (not self.segmented)

    @property
    def samples(self) -> list[str]:
        """The names of the samples, in the order of the cohort's rows."""
        return self.cohort.samples["sample"].to_list()

    @property
    def segmented(self) -> bool:
        """Whether every sample came as segments, so that there are no probe values to show."""
        return bool(self.cohort.samples["segmented"].all())

    @property
    def build(self) -> str | None:
        """The genome build, if it is known."""
        return self.chromosomes["build"][0]

    @property
    def pi_grid(self) -> dict[float, str]:
        """The column of `linear_median` for each π, from low to high."""
        columns = self.linear_median.select(pl.col(r"^cn_\d.*$")).columns
        return dict(sorted((float(name.removeprefix("cn_")), name) for name in columns))

    @property
    def call_signs(self) -> NDArray[np.int8]:
        """Each probe's adaptive call as 1, 0 or -1."""
        return self.calls["call"].replace_strict(SIGNS, default=0, return_dtype=pl.Int8).to_numpy()

    @property
    def flagged(self) -> pl.DataFrame:
        """The rows of `qc` that carry a flag and are part of the results."""
        return self.qc.filter("used", pl.col("flag").is_not_null())
