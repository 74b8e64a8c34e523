"""Write the figures of a run."""

import re
from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from linmed.associate.features import leading_rows
from linmed.associate.survival import CURVES_PER_LEVEL
from linmed.report.figures import genome
from linmed.report.figures.oncoprint import oncoprint_figure
from linmed.report.figures.profile import profile_figure
from linmed.report.figures.roc import power_figure, roc_figure
from linmed.report.figures.strip import Strip
from linmed.report.figures.survival import survival_figure
from linmed.report.findings import Findings
from linmed.report.style import journal_style, save_figure


def write_figures(findings: Findings, folder: Path) -> None:
    """Write each figure that the findings allow into `folder`, as PDF and PNG."""
    folder.mkdir(parents=True, exist_ok=True)
    stems: set[str] = set()
    with journal_style():
        for name, figure in _figures(findings):
            stem = re.sub(r"[^\w-]+", "_", name)[:50]  # a column's name may hold anything
            while stem.casefold() in stems:
                stem += "_"
            stems.add(stem.casefold())
            save_figure(figure, folder / stem)


def _figures(findings: Findings) -> Iterator[tuple[str, Figure]]:
    cohort, config = findings.cohort, findings.config
    strip = Strip.whole(findings.axis, cohort.cytobands)
    phenotypes = [phenotype for phenotype in findings.phenotypes if phenotype.event is None]
    if cohort.samples.height == 1:
        yield "genome", profile_figure(cohort, findings.states, strip, 0)
    else:
        shares = genome.cohort_shares(strip, findings.states)
        yield "genome", genome.genome_figure(findings, strip, shares)
        yield "landscape", genome.landscape_figure(findings, strip, shares)
        yield "oncoprint", oncoprint_figure(findings, phenotypes)
    yield "samples", genome.samples_figure(findings, strip)
    for phenotype in phenotypes:
        if phenotype.classes:
            yield f"classes_{phenotype.name}", genome.classes_figure(findings, strip, phenotype)
    if not findings.survival_curves.is_empty():
        tests = leading_rows(findings.associations, CURVES_PER_LEVEL)
        for curves in findings.survival_curves.partition_by("phenotype"):
            name = f"survival_{curves['phenotype'][0]}"
            yield name, survival_figure(tests, curves, config["adjust"])
    if not findings.roc_curves.is_empty():
        yield "roc", roc_figure(findings)
    if not findings.power.is_empty():
        yield "power", power_figure(findings)
