import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.report import QUIET_BROWSER, findings_of
from linmed.report.page import render_page
from report.browsing import HOSTILE, PATIENCE

SAMPLES = [HOSTILE, "S1", "S1, again", r"$\bad{$", *(f"T{number:02}" for number in range(16))]
PROBES, SPACING = 10_000, 10_000  # per chromosome
GENES = [
    ("chr1", 10_000_000, 10_050_000, "TWICE"),
    *(("chr1", 61_000_000 + n * 20_000, 61_010_000 + n * 20_000, f"G{n}") for n in range(400)),
    ("chr1", 70_000_000, 70_100_000, "BROAD"),
    ("chr1", 80_020_000, 80_060_000, "NESTED"),
    ("chr2", 40_020_000, 40_060_000, HOSTILE),
    ("chr2", 40_350_000, 40_500_000, "BROAD2"),  # in the amplicon of some of its carriers
    ("chr3", 50_005_000, 50_015_000, "TINY"),
    ("chr3", 80_000_000, 80_050_000, "TWICE"),
    ("chrY", 2_000_000, 2_001_000, "SRY"),
]
BANDS = {
    "p11": 48_000_000,
    "p10": 50_000_000,
    "q11.1": 60_000_000,
    "q11.2": 75_000_000,
    "q12": 100_100_000,
}


def write_inputs(folder):
    """By chromosome: a broad gain with an amplicon in it, an amplicon, a loss of one probe."""
    log2 = np.random.default_rng(1).normal(0, 0.08, (len(SAMPLES), 3, PROBES))
    log2[4:16, 0, 6000:9000] += 0.58
    for sample in range(4, 11):
        log2[sample, 0, 7990 - sample : 8010 + sample] += 1.5
    for sample in (0, 2, 3, 5, 7, 9, 11, 13):
        log2[sample, 1, 3990 - sample : 4030 + 2 * sample] += 2
    log2[17:, 0, 6900:7100] -= 1
    log2[6:, 2, 5000] -= 1
    start = np.tile(np.arange(1, PROBES + 1) * SPACING, 3)
    chrom = np.repeat(["chr1", "chr2", "chr3"], PROBES)
    loci = {"probe": [f"p{row}" for row in range(3 * PROBES)], "chrom": chrom}
    values = dict(zip(SAMPLES, log2.reshape(len(SAMPLES), -1).round(3), strict=True))
    matrix = pl.DataFrame(loci | {"start": start, "end": start + 59} | values)
    matrix.write_csv(folder / "matrix.tsv", separator="\t")
    sheet = {
        "sample": SAMPLES,
        "group": ["a"] * 4 + ["<b>b</b>"] * 12 + ["a"] * 4,  # those with the broad gain
        "age": [40 + 7 * number % 20 for number in range(20)],
        "days": [100 + 170 * number % 900 for number in range(20)],
        "dead": [1, 1, 0, 1] * 5,
    }
    pl.DataFrame(sheet).write_csv(folder / "sheet.tsv", separator="\t")
    (folder / "genes.bed").write_text("".join("{}\t{}\t{}\t{}\n".format(*gene) for gene in GENES))
    (folder / "bands.txt").write_text(
        "".join(
            f"{chrom}\t{begin}\t{end}\t{band}\t{'acen' if band == 'p10' else 'gneg'}\n"
            for chrom in ("chr1", "chr2", "chr3")
            for begin, (band, end) in zip([0, *BANDS.values()], BANDS.items(), strict=False)
        )
    )
    (folder / "labels.bed").write_text("chr1\t55000000\t90000000\tgain\n")


@pytest.fixture(scope="session")
def run_linmed():
    return lambda *arguments: subprocess.run(
        [sys.executable, "-m", "linmed", "run", *arguments], check=True
    )


@pytest.fixture(scope="session")
def run_folder(run_linmed, tmp_path_factory):
    """The results of a real run on a cohort whose changes are known."""
    folder = tmp_path_factory.mktemp("private_folder")
    write_inputs(folder)
    options = {
        "samples": "sheet.tsv",
        "genes": "genes.bed",
        "cytobands": "bands.txt",
        "labels": "labels.bed",
        "out": "results",
    }
    files = [f"--{name}={folder / file}" for name, file in options.items()]
    tests = ["--phenotype=group", "--phenotype=age", "--survival=days,dead"]
    run_linmed(folder / "matrix.tsv", "--genome=hg19", *files, *tests)
    return folder / "results"


@pytest.fixture(scope="session")
def one_sample_folder(run_linmed, run_folder, tmp_path_factory):
    """The results of a run on T01 alone, without genes or bands."""
    folder = tmp_path_factory.mktemp("one")
    matrix = pl.read_csv(run_folder.parent / "matrix.tsv", separator="\t")
    matrix["probe", "chrom", "start", "end", "T01"].write_csv(folder / "one.tsv", separator="\t")
    run_linmed(folder / "one.tsv", "--out", folder / "results")
    return folder / "results"


@pytest.fixture(scope="session")
def findings(run_folder):
    return findings_of(run_folder)


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


def opened(browser, path, faults, width=1280, address=""):
    """Open a page, and add its errors and its requests to `faults`."""
    size, permissions = {"width": width, "height": 900}, ["clipboard-read", "clipboard-write"]
    page = browser.new_context(viewport=size, offline=True, permissions=permissions).new_page()
    page.set_default_timeout(1000 * PATIENCE)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    local = (path.as_uri(), "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    page.goto(path.as_uri() + address)
    page.wait_for_selector("body[data-state=complete]")
    return page


@pytest.fixture(scope="session")
def shared_page(browser, run_folder):
    faults = []
    return opened(browser, run_folder / "report.html", faults), faults


@pytest.fixture
def page(shared_page):
    """The run's report in its first view. Opening it anew for each test would take seconds."""
    page, faults = shared_page
    page.evaluate(
        """async () => {
            const {change, firstView} = await import('linmed/view');
            change(firstView());
            for (const filter of document.querySelectorAll('.filter')) {
                filter.value = '';
                filter.dispatchEvent(new Event('input'));
            }
        }"""
    )
    yield page
    found, faults[:] = list(faults), []
    assert not found


@pytest.fixture
def open_page(browser, run_folder, tmp_path):
    """Open the report of the run, of another folder, or of other findings."""
    faults, pages = [], []

    def open_one(other=None, folder=run_folder, **options):
        if other:
            folder = tmp_path
            (folder / "report.html").write_text(render_page(other), encoding="utf-8")
        pages.append(opened(browser, folder / "report.html", faults, **options))
        return pages[-1]

    yield open_one
    for page in pages:
        page.context.close()
    assert not faults
