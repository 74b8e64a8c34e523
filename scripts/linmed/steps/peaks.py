"""Find the focal peaks and their carriers, each sample's burden, and changes that co-occur."""

from pathlib import Path

import polars as pl

from linmed.annotate.names import with_names
from linmed.associate.burden import sample_burden
from linmed.associate.cooccurrence import find_cooccurrence
from linmed.peaks.carriers import peak_states, with_peak_carriers
from linmed.peaks.search import focal_peaks
from linmed.pipeline.job import Job
from linmed.read.annotation.labels import read_regions


def run(job: Job) -> None:
    """Publish the peaks and their states, and save the best candidate that fell short."""
    cohort, states = job.cohort(), job.table("states")
    fdr, exclude_file = job.settings["fdr"], job.settings["exclude"]
    exclude = read_regions(Path(exclude_file)) if exclude_file else None
    found = focal_peaks(cohort, fdr=1, exclude=exclude).drop("first", "stop")
    candidates = with_names(found, cohort.genes, cohort.cytobands)
    peaks = candidates.filter(pl.col("q") <= fdr)
    table = peak_states(cohort, peaks, states)
    job.save("peaks", with_peak_carriers(peaks, table, cohort))
    job.save("peak_states", table)
    nearest = candidates.filter(pl.col("q") > fdr, pl.col("flag").is_null()).head(1)
    job.save("nearest_peak", nearest)

    arms = job.table("arm_states")
    job.save("burden", sample_burden(cohort, states, arms))
    unflagged = table.filter(peaks["flag"].is_null())
    job.save("cooccurrence", find_cooccurrence(cohort, arms, unflagged))
