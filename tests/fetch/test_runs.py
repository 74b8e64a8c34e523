"""`linmed run` on a GEO accession, from the download to the exports."""

import gzip

import openpyxl
import pytest

import geo_files as geo
from linmed import load_results, read_cohort, run
from running import linmed, refusal, tables, write_arrays


@pytest.fixture
def options(server, cache):
    return [
        *("--no-power", "--cache", cache.folder, "--geo-url", f"{server.url}/geo"),
        *("--geo-query-url", f"{server.url}/acc.cgi", "--ucsc-url", f"{server.url}/ucsc"),
    ]


def test_a_series_runs_and_then_runs_offline(server, options, tmp_path):
    served = {
        "/geo/series/GSEnnn/GSE1/soft/GSE1_family.soft.gz": geo.family(
            *(geo.sample(f"GSM{n}") for n in range(1, 9))
        ),
        "/ucsc/hg18/database/refFlat.txt.gz": "SEPT9\tNM_1\tchr2\t+\t4999999\t7000000\n",
        "/ucsc/hg18/database/cytoBand.txt.gz": "chr2\t0\t242951149\tp25\tgneg\n",
    }
    for path, text in served.items():
        server.offer(path, gzip.compress(text.encode()))
    first, second = tmp_path / "first", tmp_path / "second"
    linmed("run", "GSE1", "--genome", "hg18", "--out", first, *options)
    assert sorted(server.requests) == sorted(served)

    region = load_results(first)["regions"].iloc[0]
    assert region[["chrom", "start", "call", "genes"]].to_list() == ["chr2", 10**6, "gain", "SEPT9"]
    bed = (first / "tracks/regions.bed").read_text().splitlines()[1]
    assert bed.startswith(f"chr2\t999999\t{region['end']}\tgain_2p25\t")
    assert openpyxl.load_workbook(first / "results.xlsx")["genes"]["A2"].value == "SEPT9"

    server.stop()
    linmed("run", "GSE1", "--genome", "hg18", "--out", second, *options)
    assert tables(second) == tables(first)


def test_a_private_sample_ends_with_one_message(server, options, tmp_path):
    page = '<html>Accession "GSM1" is currently private</html>'
    server.offer("/acc.cgi?targ=self&acc=GSM1&form=text&view=full", page)
    assert "GSM1 is private" in refusal("run", "GSM1", "--out", tmp_path / "out", *options)


def test_a_dye_swap_in_both_a_record_and_the_sheet_is_undone_once(server, options, tmp_path):
    dyes = {"label_ch1": "Cy3", "label_ch2": "Cy5"}
    family = geo.family(
        geo.sample("GSM1"),
        geo.sample("GSM2", "log2 ratio (Cy5/Cy3)", lambda log2: -log2, **dyes),
        geo.sample("GSM3", "log2 ratio (test/reference)", lambda log2: log2, **dyes),
    )
    server.offer("/geo/series/GSEnnn/GSE1/soft/GSE1_family.soft.gz", gzip.compress(family.encode()))
    (study := tmp_path / "study").mkdir()
    (study / "scan.txt").write_text(geo.agilent(-geo.true_log2("GSM4")))
    (study / "study.sdrf.txt").write_text(
        "Source Name\tLabel\tHybridization Name\tArray Data File\n"
        "tumour\tCy3\th1\tscan.txt\nreference\tCy5\th1\tscan.txt\n"
    )
    (sheet := tmp_path / "sheet.csv").write_text(
        "sample,source,dye_swap\nGSM1,GSE1,no\nGSM2,GSE1,yes\nGSM3,GSE1,yes\nscan,study,yes\n"
    )
    done = linmed("run", "--samples", sheet, "--out", tmp_path / "out", *options)
    assert "undone only once" in " ".join(done.stdout.split())
    segments = load_results(tmp_path / "out")["segments"].query("chrom == 'chr2' and start < 2e6")
    assert segments["mean"].to_list() == pytest.approx([0.8] * 4, abs=0.15)


@pytest.mark.parametrize("command", ["run", "convert"])
def test_a_readers_error_names_the_address(command, server, options, tmp_path):
    url = server.offer("/a.tsv?v=1", "probe\tchrom\tstart\tend\ts\np\tchr1\tfar\t9\t0.1\n")
    message = refusal(command, url, "--out", tmp_path / "out", *options[1:])
    assert f"error: {url}," in message


def test_downloads_go_on_after_one_fails_and_all_that_are_missing_are_named(
    server, options, tmp_path
):
    there = server.offer("/b.tsv", "probe\tchrom\tstart\tend\ts\np\tchr1\t5\t9\t0.1\n")
    sources = [f"{server.url}/a.tsv", there, f"{server.url}/c.tsv"]
    words = ("run", *sources, "--genome", "hg18", "--out", tmp_path / "out", *options)
    message = linmed(*words, status=1).stderr
    assert all(name in message for name in ("a.tsv", "c.tsv", "cytoBand", "4 of 5"))
    assert "/b.tsv" in server.requests and "b.tsv" not in message


def test_only_the_chain_that_is_needed_is_fetched_by_either_route(server, cache, tmp_path):
    sizes = {"chr1": 247_249_719, "chr2": 242_951_149, "chr3": 199_501_827}
    chains = "".join(
        f"chain 1 {c} {n} + 0 190000000 {c} {n + 1000} + 1000 190001000 {c[3:]}\n190000000\n\n"
        for c, n in sizes.items()
    )
    chain = "/ucsc/hg18/liftOver/hg18ToHg19.over.chain.gz"
    server.offer(chain, gzip.compress(chains.encode()))
    server.offer("/ucsc/hg19/database/refFlat.txt.gz", "A\tNM_1\tchr2\t+\t4999999\t7000000\n")
    server.offer("/ucsc/hg19/database/cytoBand.txt.gz", "chr2\t0\t243199373\tp25\tgneg\n")
    settings = {"genome": "hg18", "lift_to": "hg19", "cache": cache.folder, "power": False}
    arrays = write_arrays(tmp_path / "arrays", samples=4)
    results = run(arrays, tmp_path / "out", ucsc_url=f"{server.url}/ucsc", **settings)
    assert results["calls"]["start"][0] == 451_000
    assert server.url + chain in results.run["inputs"]
    assert [path for path in server.requests if "liftOver" in path] == [chain]
    cohort = read_cohort(arrays, ucsc_url=f"{server.url}/ucsc", **settings)
    assert cohort.probes["start"].to_list() == results["calls"]["start"].to_list()
