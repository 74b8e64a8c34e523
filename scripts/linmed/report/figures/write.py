"""Write the figures of a run."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from linmed.associate.phenotypes import read_phenotype, read_survival
from linmed.report.figures.genome import (
    classes_figure,
    cohort_shares,
    landscape_figure,
    samples_figure,
)
from linmed.report.figures.names import figure_names
from linmed.report.figures.oncoprint import oncoprint_figure
from linmed.report.figures.profile import profile_figure
from linmed.report.figures.roc import power_figure, roc_figure
from linmed.report.figures.strip import Strip
from linmed.report.figures.survival import survival_figure
from linmed.report.findings import Findings
from linmed.report.style import journal_style, save_figure


def write_figures(findings: Findings, folder: Path) -> None:
    """Write each figure that the settings call for into `folder`, as PDF and PNG."""
    cohort, config = findings.cohort, findings.config
    strip = Strip.whole(findings.axis, cohort.cytobands)
    shares = cohort_shares(strip, findings.states)
    phenotypes = {column: read_phenotype(cohort.sheet, column) for column in config["phenotype"]}

    def survival(pair: str) -> Figure:
        curves = findings.survival_curves.filter(phenotype=read_survival(cohort.sheet, pair).name)
        tests, curves = map(findings.hedged, (findings.associations, curves))
        return survival_figure(tests, curves, config["adjust"])

    drawings: dict[str, Callable[[str], Figure]] = {
        "genome": lambda _: landscape_figure(findings, strip, shares, calls=True),
        "landscape": lambda _: landscape_figure(findings, strip, shares),
        "samples": lambda _: samples_figure(findings, strip),
        "oncoprint": lambda _: oncoprint_figure(findings, list(phenotypes.values())),
        "classes": lambda column: classes_figure(findings, strip, phenotypes[column]),
        "survival": survival,
        "roc": lambda _: roc_figure(findings),
        "power": lambda _: power_figure(findings),
    }
    if cohort.samples.height == 1:  # whose shares would all be 100%
        for kind in "genome", "landscape":
            drawings[kind] = lambda _: profile_figure(cohort, findings.states, strip, 0)
    folder.mkdir(parents=True, exist_ok=True)
    with journal_style():
        for stem, (kind, column) in figure_names(config).items():
            save_figure(drawings[kind](column), folder / stem)
