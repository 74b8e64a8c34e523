"""What the report costs to build and to open: `python -m benchmarks.report [--huge]`.

Needs GNU time, playwright, and chromium on the PATH. The peer in the browser is a page that holds
only the plotting library and one empty plot.
"""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.speed import LINMED, write_cohort, write_genes
from benchmarks.timing import command_cost, function_cpu, print_table
from linmed.pipeline.job import Job
from linmed.report.findings import Findings
from linmed.report.page import plotly_source, render_page
from linmed.steps._findings import load_findings

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
BARE_PAGE = """<body><div id="plot"></div><script>{}</script><script>
const mark = () => (document.body.dataset.state = performance.mark("usable").name);
Plotly.newPlot("plot", []).then(mark);
</script>"""


def findings_of(out: Path) -> Findings:
    """Return what the report of a finished run was made from."""
    record = json.loads((out / "run.json").read_text(encoding="utf-8"))
    return load_findings(Job(out / ".linmed/results/steps", record))


def seconds_until_usable(browser: Browser, path: Path) -> float:
    """Return the median wall time from opening a page until its first plots answer."""
    seconds = []
    for _ in range(5):
        with browser.new_context(viewport={"width": 1366, "height": 768}, offline=True) as context:
            page = context.new_page()
            page.goto(path.as_uri())
            page.wait_for_selector("body[data-state]")
            seconds.append(page.evaluate("performance.getEntriesByName('usable')[0].startTime"))
    return statistics.median(seconds) / 1000


def measure(name: str, arguments: list[object], folder: Path, browser: Browser) -> list[object]:
    """Run linmed, then time the page alone, and in the browser."""
    out = folder / name
    run = command_cost(*LINMED, *arguments, "--out", out).cpu
    page = function_cpu(lambda: render_page(findings_of(out)))
    bare = folder / "bare.html"
    bare.write_text(BARE_PAGE.format(plotly_source()), encoding="utf-8")
    usable, peer = (seconds_until_usable(browser, path) for path in (out / "report.html", bare))
    megabytes = (out / "report.html").stat().st_size / 1e6
    return [name, megabytes, page, f"{page / run:.0%}", usable, peer, usable / peer]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="add 1,000,000 × 500 (8 GB of disk)")
    shapes = [(240_000, 200)] + [(1_000_000, 500)] * parser.parse_args().huge
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        runs: dict[str, list[object]] = {"Demo": ["demo"]}
        for probes, samples in shapes:
            matrix = write_cohort(folder / f"{probes}.tsv", probes, samples)
            genes = write_genes(folder / "genes.bed.gz")
            runs[f"{probes:,} × {samples}"] = ["run", matrix, "--genes", genes]
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        header = ["Cohort", "Page, MB", "Page, CPU s", "Share of the run"]
        print_table(
            [*header, "Usable after, s", "Empty plot, s", "Ratio"],
            (measure(name, arguments, folder, browser) for name, arguments in runs.items()),
        )


if __name__ == "__main__":
    main()
