"""Fill the templates, and put the styles, scripts and data into the one file."""

import base64
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import jinja2
from markupsafe import Markup

from linmed.report import palette, words
from linmed.report.findings import LIKELY_TARGET, UNFLAGGED, Findings
from linmed.report.methods import CITATIONS, methods_paragraphs, shown_settings
from linmed.report.page_data import page_data
from linmed.report.power import RELIABLE, power_sentences
from linmed.report.summary import (
    ARM_SHARE,
    IS_CALLED,
    changes_sentence,
    check_sentences,
    finding_sentences,
)

HERE = Path(__file__).parent
PLOTLY_JS = "plotly/package_data/plotly.min.js"
TOP_ROWS = 8


def render_page(findings: Findings) -> str:
    """Return the report as one HTML page that needs nothing else."""
    shared = len(findings.samples) > 1
    arms = (
        findings.arms.with_row_index("row").filter(IS_CALLED & shared).with_columns(share=ARM_SHARE)
    )
    peaks = findings.peaks.with_row_index("row").filter(UNFLAGGED & shared)
    return _template().render(
        findings=findings,
        cohort=findings.cohort,
        shared=shared,
        sentences=finding_sentences(findings),
        checks=check_sentences(findings),
        top_arms=arms.sort("share", descending=True, maintain_order=True).head(TOP_ROWS).to_dicts(),
        top_peaks=peaks.head(TOP_ROWS).to_dicts(),
        changes_sentence=changes_sentence(findings.changes),
        power_sentences=power_sentences(findings.power, findings.segmented),
        reliable=RELIABLE,
        likely_target=LIKELY_TARGET,
        methods=methods_paragraphs(findings),
        citations=CITATIONS,
        settings=shown_settings(findings.config),
        data=Markup(page_data(findings)),
        styles=_source(*sorted((HERE / "styles").glob("*.css"))),
        plotly=plotly_source(),
        modules=_modules(),
    )


def plotly_source() -> Markup:
    """Return the plotting library's JavaScript, without the slow import of its Python side."""
    return _source(Path(str(distribution("plotly").locate_file(PLOTLY_JS))))


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html", globals={"words": words, "palette": palette})


def _source(*paths: Path) -> Markup:
    return Markup("\n".join(path.read_text(encoding="utf-8") for path in paths))


def _modules() -> dict[str, str]:
    """Return an import map that holds the scripts, so that they need no bundler."""
    return {
        f"linmed/{path.stem}": "data:text/javascript;base64,"
        + base64.b64encode(path.read_bytes()).decode("ascii")
        for path in sorted((HERE / "scripts").glob("*.js"))
    }
