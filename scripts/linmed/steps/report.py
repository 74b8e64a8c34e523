"""Write the report, and the summary that the command line prints."""

from linmed.pipeline.job import Job
from linmed.report.page import render_page
from linmed.report.summary import changes_sentence, summary_sentences
from linmed.steps._results import load_results


def run(job: Job) -> None:
    results = load_results(job)
    sentences = [*summary_sentences(results), changes_sentence(results.changes)]
    job.summary += filter(None, sentences)
    job.path("report.html").write_text(render_page(results), encoding="utf-8", newline="\n")
