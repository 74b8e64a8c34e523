"""Rebuild the tables and figures of both papers."""

from linmed.pipeline.job import Job
from linmed.report.style import journal_style, save_figure
from linmed.reproduce import esbn_figures, median_figures
from linmed.reproduce.experiments import reproduce_papers
from linmed.reproduce.simulation import Simulation
from linmed.reproduce.summary import markdown_tables, summary


def run(job: Job) -> None:
    simulation = Simulation(job.settings["seed"], job.settings["replicates"])
    tables, notes = reproduce_papers(simulation, job.threads)
    for name, table in tables.items():
        job.save(f"papers/{name}", table)
    job.path("papers/tables.md").write_text(markdown_tables(tables), encoding="utf-8")
    with journal_style():
        figures = {
            "figure_1": median_figures.skewness_figure(tables["figure_1"]),
            "example_2": median_figures.rates_figure(tables["example_2"]),
            "example_3": median_figures.methods_figure(tables["example_3_profile"]),
            "appendix_a": median_figures.ratio_figure(tables["appendix_a"]),
            "esbn_densities": esbn_figures.densities_figure(),
            "esbn_scenarios": esbn_figures.bias_figure(tables["esbn_scenarios"]),
            "esbn_curves": esbn_figures.curves_figure(tables["esbn_curves"]),
            "chest_depth": esbn_figures.chest_depth_figure(),
        }
        for name, figure in figures.items():
            save_figure(figure, job.path(f"papers/figures/{name}"))
    job.summary += summary(tables)
    job.notes += notes
