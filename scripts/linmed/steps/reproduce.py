"""Rebuild the tables and figures of both papers."""

from linmed.pipeline.job import Job
from linmed.reproduce.digest import digest
from linmed.reproduce.experiments import reproduce_papers
from linmed.reproduce.figures import write_figures
from linmed.reproduce.simulation import Simulation
from linmed.reproduce.summary import summary


def run(job: Job) -> None:
    simulation = Simulation(job.settings["seed"], job.settings["replicates"], job.threads)
    papers = reproduce_papers(simulation)
    for name, table in papers.tables.items():
        job.publish(f"papers/{name}", table)
    job.path("papers/tables.md").write_text(digest(papers.tables), encoding="utf-8")
    write_figures(papers, job.path("papers/figures"))
    job.summary += summary(papers.tables)
    for note in papers.notes:
        job.note(note)
