"""Everything that the page, the summary and the figures show."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.associate.phenotypes import Phenotype, read_outcomes
from linmed.core.cohort import Cohort
from linmed.core.settings import DEFAULTS
from linmed.report import words
from linmed.report.axis import GenomeAxis, genome_axis
from linmed.report.similarity import similarity_order

LISTED_IN_LABEL = 2
LIKELY_TARGET = 0.5  # probability
UNFLAGGED = pl.col("flag").is_null()


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The tables of one run, named after their files. Those of optional steps may be empty.

    Four have no file: `states` is that of `sample_states`, `region_states` is to the regions what
    `peak_states` is to the peaks, `nearest_peak` is the best one that missed the false-discovery
    rate, and `listed_genes` has the `gene` symbols of the user's lists. `calls` and
    `linear_median` have a row for each of the cohort's probes, and need not repeat their places.
    """

    cohort: Cohort
    states: pl.DataFrame
    linear_median: pl.DataFrame
    calls: pl.DataFrame
    regions: pl.DataFrame
    peaks: pl.DataFrame
    arms: pl.DataFrame
    genes: pl.DataFrame
    region_states: pl.DataFrame = field(default_factory=pl.DataFrame)
    peak_states: pl.DataFrame = field(default_factory=pl.DataFrame)
    arm_states: pl.DataFrame = field(default_factory=pl.DataFrame)
    gene_states: pl.DataFrame = field(default_factory=pl.DataFrame)
    nearest_peak: pl.DataFrame = field(default_factory=pl.DataFrame)
    listed_genes: pl.DataFrame = field(default_factory=pl.DataFrame)
    gene_lists: pl.DataFrame = field(default_factory=pl.DataFrame)
    burden: pl.DataFrame = field(default_factory=pl.DataFrame)
    associations: pl.DataFrame = field(default_factory=pl.DataFrame)
    survival_curves: pl.DataFrame = field(default_factory=pl.DataFrame)
    cooccurrence: pl.DataFrame = field(default_factory=pl.DataFrame)
    roc_summary: pl.DataFrame = field(default_factory=pl.DataFrame)
    roc_curves: pl.DataFrame = field(default_factory=pl.DataFrame)
    roc_densities: pl.DataFrame = field(default_factory=pl.DataFrame)
    operating_points: pl.DataFrame = field(default_factory=pl.DataFrame)
    power: pl.DataFrame = field(default_factory=pl.DataFrame)
    power_curves: pl.DataFrame = field(default_factory=pl.DataFrame)
    changes: pl.DataFrame = field(default_factory=pl.DataFrame)
    config: dict[str, Any] = field(default_factory=DEFAULTS.copy)
    versions: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @cached_property
    def axis(self) -> GenomeAxis:
        """The cohort's chromosomes and probes on one line."""
        return genome_axis(self.cohort.probes, self.cohort.sizes, self.segmented)

    @cached_property
    def similarity_order(self) -> list[int]:
        """The order of the samples in a heat map."""
        return similarity_order(self.states, self.axis, len(self.samples))

    @cached_property
    def named_peaks(self) -> pl.DataFrame:
        """The peaks, with their other genes that are `listed` by the user, and a `label`."""
        symbols = {gene.upper() for gene in self.listed_genes.get_column("gene", default=[])}
        listed, labels = [], []
        for peak in self.peaks.iter_rows(named=True):
            target = peak["target"]
            own = [g for g in words.split(peak["genes"]) if g.upper() in symbols and g != target]
            others = f" ({', '.join(own[:LISTED_IN_LABEL])})" if own else ""
            listed.append(",".join(own))
            doubt = "?" if target and peak["target_probability"] < LIKELY_TARGET else ""
            labels.append((target or words.place(peak)) + doubt + others)
        return self.peaks.with_columns(
            listed=pl.Series(listed, dtype=pl.String), label=pl.Series(labels, dtype=pl.String)
        )

    def hedged(self, features: pl.DataFrame) -> pl.DataFrame:
        """Add a question mark wherever a peak goes by the name of an improbable target."""
        peaks = self.peaks.filter(pl.col("target_probability") < LIKELY_TARGET, UNFLAGGED)
        named = pl.concat_str("feature", "call").is_in((peaks["target"] + peaks["call"]).implode())
        mark = pl.when(named, level="peak").then(pl.lit("?")).otherwise(pl.lit(""))
        return features.with_columns(pl.col("^(feature|group)$") + mark)

    @cached_property
    def phenotypes(self) -> list[Phenotype]:
        """The columns of the sheet that were tested, by name."""
        return read_outcomes(self.cohort.sheet, self.config["phenotype"], self.config["survival"])

    @cached_property
    def samples(self) -> list[str]:
        """The names of the samples, in the order of the cohort's rows."""
        return self.cohort.samples["sample"].to_list()

    @property
    def segmented(self) -> bool:
        """Whether every sample came as segments, so that there are no probe values to show."""
        return bool(self.cohort.samples["segmented"].all())

    @property
    def pi_grid(self) -> dict[float, str]:
        """The column of `linear_median` for each π, from low to high."""
        columns = self.linear_median.select(pl.col(r"^cn_\d.*$")).columns
        return dict(sorted((float(name.removeprefix("cn_")), name) for name in columns))

    @cached_property
    def call_signs(self) -> NDArray[np.int8]:
        """Each probe's adaptive call as 1, 0 or -1."""
        gain, loss = (
            (self.calls["call"] == call).fill_null(False).cast(pl.Int8) for call in ("gain", "loss")
        )
        return (gain - loss).to_numpy()
