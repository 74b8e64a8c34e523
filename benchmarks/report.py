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

from benchmarks.speed import LINMED, write_cohort, write_genes, write_segments
from benchmarks.timing import command_cost, function_cpu, print_table
from linmed.pipeline.job import Job
from linmed.report.findings import Findings
from linmed.report.page import plotly_source, render_page
from linmed.steps.report import load_findings

QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
BARE_PAGE = """<body><div id="plot"></div><script>{}</script><script>
const mark = () => (performance.mark("usable"), (document.body.dataset.state = "complete"));
Plotly.newPlot("plot", []).then(mark);
</script>"""


def findings_of(out: Path) -> Findings:
    """Return what the report of a finished run was made from."""
    record = json.loads((out / "run.json").read_text(encoding="utf-8"))
    return load_findings(Job(out / ".linmed/results/steps", record))


def opening_cost(browser: Browser, path: Path) -> tuple[float, float]:
    """Return the median seconds until a page's first plots answer, and its CPU for all of them."""
    wall, cpu = [], []
    for _ in range(3):
        with browser.new_context(viewport={"width": 1366, "height": 768}, offline=True) as context:
            page = context.new_page()
            devtools = context.new_cdp_session(page)
            devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
            page.goto(path.as_uri(), timeout=0)
            page.wait_for_selector("body[data-state=complete]", timeout=0)
            wall.append(page.evaluate("performance.getEntriesByName('usable')[0].startTime") / 1000)
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            cpu += [metric["value"] for metric in metrics if metric["name"] == "ThreadTime"]
    return statistics.median(wall), statistics.median(cpu)


def measure(name: str, arguments: list[object], folder: Path, browser: Browser) -> list[object]:
    """Run linmed, then time the page alone: to build, and in the browser."""
    out = folder / name
    run = command_cost(*LINMED, *arguments, "--out", out).cpu
    page = function_cpu(lambda: render_page(findings_of(out)))
    bare = folder / "bare.html"
    bare.write_text(BARE_PAGE.format(plotly_source()), encoding="utf-8")
    own, peer = (opening_cost(browser, path) for path in (out / "report.html", bare))
    megabytes = (out / "report.html").stat().st_size / 1e6
    return [name, megabytes, page, f"{page / run:.0%}", own[0], peer[0], own[1], peer[1]]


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
        runs["5,000 segmented"] = ["run", write_segments(folder / "cohort.seg", 5000)]
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        header = ["Cohort", "Page, MB", "Page, CPU s", "Share of the run"]
        print_table(
            [*header, "Usable after, s", "Empty plot, s", "Browser, CPU s", "Empty plot, CPU s"],
            (measure(name, arguments, folder, browser) for name, arguments in runs.items()),
        )


if __name__ == "__main__":
    main()
