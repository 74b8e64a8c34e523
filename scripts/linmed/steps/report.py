"""Write the report, and the summary that the command line prints."""

from linmed.pipeline.job import Job
from linmed.report.page import render_page
from linmed.report.summary import changes_sentence, summary_sentences
from linmed.steps._findings import load_findings


def run(job: Job) -> None:
    findings = load_findings(job)
    job.summary += filter(None, [*summary_sentences(findings), changes_sentence(findings.changes)])
    job.path("report.html").write_text(render_page(findings), encoding="utf-8", newline="\n")
