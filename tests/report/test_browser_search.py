"""The one parser behind the search box and the filters, and how tables sort."""

from dataclasses import replace

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from report.browsing import column, open_table, search, shown_range


@pytest.mark.parametrize(
    "text",
    [
        "chr2:1,000,000-2,500,000",
        "chr2:1,000,000–2,500,000 (1.5 Mb)",
        "2:1-2.5 Mb",
        "2:1-2,5 Mb",
        "CHR2: 1000kb - 2.5M",
        "chr2 1000000 2500000",
        "chr2\t1000000\t2500000",
        "chr2:1.000.000..2.500.000",
        "2:2500000-1000000",
    ],
)
def test_a_stretch_is_read_however_it_is_written(page, text):
    search(page, text)
    assert shown_range(page) == ("chr2", 1_000_000, 2_500_000)
    assert page.inner_text("#search-message") == ""


@settings(
    max_examples=15, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.integers(1, 10**8), st.integers(200, 10**8))
def test_any_stretch_is_read_as_the_page_prints_it(page, start, length):
    stretch = {"chrom": "chr1", "start": start, "end": start + length}
    read = page.evaluate(
        """async (row) => {
            const { locus, span } = await import('linmed/format');
            const { terms } = await import('linmed/query');
            return terms(`${locus(row)} (${span(row.end - row.start + 1)})`).map(({ row }) => row);
        }""",
        stretch,
    )
    assert read == [stretch | {"kind": "places"}]


@pytest.mark.parametrize("text", ["chr2", "2:35-36", "chr1 to chr2"])
def test_a_search_brings_the_plot_into_sight(page, text):
    page.evaluate("scrollTo(0, 0), document.getElementById('query').scrollIntoView(false)")
    search(page, text)
    assert 0 < page.locator("#genome-plot").bounding_box()["y"] < 300


def test_small_numbers_are_megabases_and_the_page_says_so(page):
    search(page, "2:35-36")
    assert shown_range(page) == ("chr2", 35_000_000, 36_000_000)
    assert "Read as megabases" in page.inner_text("#search-message")
    search(page, "2:35-436 bp")
    assert shown_range(page) == ("chr2", 35, 436)


@pytest.mark.parametrize(
    ("text", "title", "place"),
    [
        ("tiny", "TINY", "chr3:50,005,001-50,015,000"),
        ("2q11", "2q11", "chr2:50,000,001-75,000,000"),
        ("2q11.2-q12", "2q11.2-q12", "chr2:60,000,001-100,100,000"),
        ("chr2q11.2–2q12", "2q11.2-q12", "chr2:60,000,001-100,100,000"),
        ("2 q11", "2q11", "chr2:50,000,001-75,000,000"),
        ("1q (60%)", "Arm 1q", "chr1:"),
        ("gain of NESTED (1q12)", "NESTED", "chr1:80,020,001"),
        ("Gain peak at 1q12 (NESTED)", "Gain peak at 1q12 (NESTED)", "chr1:"),
        ("p10010", "p10010", "chr2:110,000-110,059"),
        ("chr3:20.5 Mb", "chr3:20,500,000-20,500,000", "chr3:"),
    ],
)
def test_the_search_takes_what_the_page_prints(page, text, title, place):
    search(page, text)
    assert page.inner_text("#chosen h3") == title and place in page.inner_text("#chosen")


def test_the_printed_view_leads_back_to_itself(page):
    for first in ("chr2:1-200 bp", "chr1 to chr2", "whole genome"):
        search(page, first)
        printed = page.inner_text("#locus")
        search(page, "chr3")
        search(page, printed)
        assert page.inner_text("#locus") == printed


@pytest.mark.parametrize("text", ["T-01", "t_01", "T.01", "T 01"])
def test_a_name_is_found_however_it_is_punctuated(page, text):
    search(page, text)
    assert page.inner_text("#chosen-sample h3") == "T01"


def test_a_filter_takes_punctuated_names_too(page):
    open_table(page, "Genes", "broad-2")
    assert column(page, "Gene") == ["BROAD2"]


def test_a_search_starts_at_its_first_match_after_any_move(page):
    search(page, "TWICE")
    page.click("#whole-genome")
    search(page, "TWICE")
    assert shown_range(page)[0] == "chr1"


def test_the_search_says_why_it_stays(page):
    for chrom in ("chr1", "chr3"):
        search(page, "TWICE")
        assert shown_range(page)[0] == chrom
    messages = {
        "NOPE": "No gene",
        "nest": "Try NESTED.",
        "again": "Try S1, again.",
        "sry": "SRY lies on chrY, where this cohort has no probes",
        "chr9": "no probes on chr9",
        "1:900Mb": "only 249 Mb long",
    }
    for text, message in messages.items():
        search(page, text)
        assert message in page.inner_text("#search-message")


def test_a_symbol_matches_whole_and_is_shown(page):
    open_table(page, "Regions", "broad")
    assert {locus[:4] for locus in column(page, "Locus")} == {"chr1"}  # BROAD2 is on chr2
    assert set(page.locator("#table-panel mark").all_inner_texts()) == {"BROAD"}
    open_table(page, "Genes", "G1, G20 tiny")
    assert sorted(column(page, "Gene")) == ["G1", "G20", "TINY"]
    open_table(page, "Genes", "broa")
    assert sorted(column(page, "Gene")) == ["BROAD", "BROAD2"]


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        ("3q", ["TINY", "TWICE"]),
        ("1p", ["TWICE"]),
        ("1q12", ["NESTED"]),
        ("chr3 50010000 50020000", ["TINY"]),
        ("2:40.3-41", ["BROAD2"]),
        ("Y", ["SRY"]),
        ("3q loss", ["TINY"]),
        ("chr3 TWICE", ["TWICE"]),
    ],
)
def test_a_locus_filters_by_overlap(page, text, genes):
    open_table(page, "Genes", text)
    assert sorted(column(page, "Gene")) == genes


def test_a_gene_does_not_bring_the_neighbours_in_its_peak(open_page, findings):
    genes = findings.genes.with_columns(peak=pl.lit("NESTED"))
    page = open_page(replace(findings, genes=genes))
    open_table(page, "Genes", "nested")
    assert column(page, "Gene") == ["NESTED"]


def test_a_sample_keeps_the_rows_that_it_carries(page, findings):
    open_table(page, "Arms", "T01")
    assert column(page, "Arm") == findings.arm_states.filter(pl.col("T01") != 0)["arm"].to_list()
    open_table(page, "Peaks", "T03")
    carried = findings.named_peaks.filter(pl.col("samples").str.contains("T03"))
    assert column(page, "Target") == carried["label"].to_list()


def test_an_arm_is_all_of_its_bands_and_not_the_other_arm(page):
    open_table(page, "Arms", "1q")
    assert column(page, "Arm") == ["1q"]
    page.fill("#table-panel input", "chr2:1-100 bp")  # before the first probe
    assert column(page, "Arm") == ["2p"]


def test_words_match_the_text_on_screen_and_blanks_sort_last(open_page, findings):
    qc = findings.cohort.qc.with_columns(
        sex=pl.Series(["male", "female", "", None] * 5), used=pl.col("sample") != "T03"
    ).with_columns(flag=pl.when(~pl.col("used")).then(pl.lit("noisy")))
    page = open_page(replace(findings, cohort=replace(findings.cohort, qc=qc)))
    for text, title, expected in (("male", "Sex", ["male"] * 5), ("left out", "Sample", ["T03"])):
        page.fill("#quality-table input", text)
        assert column(page, title, "#quality-table") == expected
    page.fill("#quality-table input", "")
    for first, second in (("female", "male"), ("male", "female")):
        page.click("#quality-table th button:text-is('Sex')")
        assert column(page, "Sex", "#quality-table")[:10] == [first] * 5 + [second] * 5
    open_table(page, "Genes", "70%")
    assert column(page, "Gene") == ["TINY"]


def test_loci_and_bands_sort_in_genome_order(page):
    open_table(page, "Genes", "TWICE SRY TINY BROAD2")
    page.click("#table-panel th button:text-is('Locus')")
    assert column(page, "Gene") == ["TWICE", "BROAD2", "TINY", "TWICE", "SRY"]
    open_table(page, "Arms")
    page.click("#table-panel th button:text-is('Arm')")
    assert column(page, "Arm") == ["1p", "1q", "2p", "2q", "3p", "3q"]


def test_a_long_list_of_genes_expands_and_leads_to_each(page):
    open_table(page, "Regions", "G399")
    page.click("#table-panel td button:has-text('more')")
    assert page.locator("#table-panel td i").count() >= 400
    page.click("#table-panel a:text-is('G250')")
    assert page.inner_text("#chosen h3") == "G250"
