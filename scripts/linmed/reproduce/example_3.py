"""Example 3 of the linear-median paper: changes two probes wide, which CBS smooths away."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import Floats
from linmed.estimate.linear_median import linear_median
from linmed.reproduce.model_4 import NEUTRAL, ProbeRange, adaptive_calls, draw_ratios, true_copies
from linmed.reproduce.simulation import Simulation, averaged

SAMPLES, A = 60, 1.0
REPLICATES = 200  # the paper shows one cohort, which cannot tell the rule from luck
STRETCHES = (
    ProbeRange(1, 100, 2),
    ProbeRange(101, 150, 3),
    ProbeRange(151, 152, 4),
    ProbeRange(153, 200, 3),
    ProbeRange(201, 202, 1),
    ProbeRange(203, 204, 2),
    ProbeRange(205, 300, 1),
)
COPIES = true_copies(300, STRETCHES)
SHORT_PROBES = 2
SCRIPT = Path(__file__).with_name("cbs.R")


class ShortChanges(NamedTuple):
    """The first cohort probe by probe, what all the cohorts show, and why CBS is absent, if so."""

    profile: pl.DataFrame
    recovery: pl.DataFrame
    without_cbs: str | None


def short_changes(simulation: Simulation) -> ShortChanges:
    """Estimate copy numbers by each method, and average how often each stretch is `found`.

    The estimate of CBS is 2 · 2^mean, from the segments of the per-probe median log2 ratio.
    """
    rng = simulation.rng("example 3")
    cohorts = [
        draw_ratios(COPIES, SAMPLES, A, 1, rng) for _ in range(simulation.replicates(REPLICATES))
    ]
    estimates = {
        "linear_median": np.array([linear_median(ratios, pi=1) for ratios in cohorts]),
        "adaptive": np.array(
            [adaptive_calls(ratios)["copy_number"] for ratios in cohorts], np.float64
        ),
    }
    medians = np.median(np.log2(cohorts), axis=2)
    without_cbs = None
    try:
        estimates["cbs"] = NEUTRAL * np.exp2(cbs_means(medians, simulation.rng("cbs")))
    except ChildProcessError as error:
        without_cbs = str(error)

    profile = pl.DataFrame(
        {"probe": np.arange(len(COPIES)) + 1, "copies": COPIES, "median_log2": medians[0]}
        | {method: copies[0] for method, copies in estimates.items()}
    )
    recovery = pl.DataFrame(
        stretch._asdict()
        | {"method": method}
        | averaged(found(stretch, copies))
        | {"probes_right": np.mean(copies[:, stretch.probes].round() == stretch.copies)}
        for stretch in STRETCHES
        for method, copies in estimates.items()
    )
    return ShortChanges(profile, recovery, without_cbs)


def found(stretch: ProbeRange, estimates: Floats) -> NDArray[np.bool_]:
    """Tell, for each row of estimates, whether most of the stretch rounds to its copy number.

    A short stretch must also differ from the probe on each side. Otherwise CBS would get credit for
    201–202 when it runs one loss from 201 to 300, which the paper counts as a miss.
    """
    right = estimates.round() == stretch.copies
    mostly_right = right[:, stretch.probes].mean(axis=1) > 0.5
    if stretch.last - stretch.first >= SHORT_PROBES:
        return mostly_right
    return mostly_right & ~right[:, stretch.probes.start - 1] & ~right[:, stretch.probes.stop]


def cbs_means(log2_profiles: Floats, rng: np.random.Generator) -> Floats:
    """Return the mean of each probe's segment, for profiles × probes."""
    rscript = shutil.which("Rscript")
    if rscript is None:
        raise ChildProcessError("Rscript is not on the PATH")
    with tempfile.TemporaryDirectory() as scratch:
        profiles, means = Path(scratch, "profiles.txt"), Path(scratch, "means.txt")
        np.savetxt(profiles, log2_profiles)
        command = [rscript, str(SCRIPT), str(profiles), str(means), str(rng.integers(2**31))]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise ChildProcessError(" ".join(done.stderr.split()) or "Rscript failed")
        return np.loadtxt(means, ndmin=2)
