"""Write the figures of a run."""

from pathlib import Path

from linmed.report.genome_figures import genome_figure, samples_figure
from linmed.report.results import Results
from linmed.report.roc_figures import power_figure, roc_figure
from linmed.report.style import journal_style, save_figure


def write_figures(results: Results, folder: Path) -> None:
    """Write each figure that the results allow into `folder`, as PDF and PNG."""
    drawings = {"genome": genome_figure, "samples": samples_figure}
    if not results.roc_curves.is_empty():
        drawings["roc"] = roc_figure
    if not results.power.is_empty():
        drawings["power"] = power_figure
    folder.mkdir(parents=True, exist_ok=True)
    with journal_style():
        for name, draw in drawings.items():
            save_figure(draw(results), folder / name)
