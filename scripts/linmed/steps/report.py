"""Write the page, the figures, and the summary that the command line prints."""

from dataclasses import fields

from linmed.core.tables import rounded
from linmed.pipeline.job import Job
from linmed.report.figures.write import write_figures
from linmed.report.findings import Findings
from linmed.report.page import render_page
from linmed.report.style import has_letters
from linmed.report.summary import changes_sentence, summary_sentences

# These tables can have millions of rows, and most of their columns are never shown.
SHOWN = {"calls": ["call", "q", "gain_pi", "loss_pi"], "linear_median": ["median", r"^cn_\d.*$"]}


def run(job: Job) -> None:
    findings = load_findings(job)
    for column in findings.phenotypes:
        if not has_letters("".join([column.name, *column.classes])):
            job.note(
                f"The figures' font lacks letters of {column.name}. Use Latin names for print."
            )
    job.summary += filter(None, [*summary_sentences(findings), changes_sentence(findings.changes)])
    job.path("report.html").write_text(render_page(findings), encoding="utf-8", newline="\n")
    write_figures(findings, job.folder / "figures")


def load_findings(job: Job) -> Findings:
    """Fill each field of `Findings` for which the rule names a table, such as `roc/summary`."""
    tables = {
        field.name: job.scan(name).select(SHOWN[name]).collect()
        if name in SHOWN
        else rounded(job.table(name))
        for field in fields(Findings)
        for name in (field.name, f"roc/{field.name.removeprefix('roc_')}")
        if job.has_table(name)
    }
    return Findings(
        cohort=job.cohort(),
        config=job.settings["config"],
        versions=job.settings["versions"],
        notes=tuple(job.earlier_notes),
        **tables,
    )
