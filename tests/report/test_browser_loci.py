"""Who has this gene, arm, peak or region? The fixtures also fail on any error or request."""

from dataclasses import replace

import polars as pl
import pytest

from report.browsing import (
    HOSTILE,
    carriers_in,
    copied_by,
    heat_map_names,
    listed_carriers,
    point_in,
    search,
    shown_range,
    traces,
)


def read(folder, name):
    return pl.read_csv(folder / name, separator="\t", null_values="NA", quote_char=None)


@pytest.mark.parametrize("gene", ["BROAD", "BROAD2", "NESTED", "TINY", "G7", HOSTILE])
def test_a_gene_lists_the_carriers_of_gene_states(page, run_folder, findings, gene):
    search(page, gene)
    expected = carriers_in(read(run_folder, "gene_states.tsv").filter(gene=gene), findings.samples)
    assert expected and listed_carriers(page) == expected
    assert page.get_attribute("#carriers a", "title").startswith("Segment log2 ")
    assert page.inner_text("#carrier-count") == f"{len(expected)} carriers of 20 samples"
    box = page.locator("#carriers").bounding_box()
    assert 0 < box["y"] < 900 - box["height"]


def test_every_gene_has_the_states_of_its_row(page, findings):
    states = page.evaluate(
        "import('linmed/data').then((m) => m.data.genes.map((gene) => m.statesOf(gene)))"
    )
    assert states == [list(row) for row in findings.gene_states[findings.samples].rows()]


def test_arms_peaks_and_regions_list_their_own_carriers(page, findings):
    search(page, "1q")
    assert listed_carriers(page) == carriers_in(
        findings.arm_states.filter(arm="1q"), findings.samples
    )
    for kind, table in (("peaks", findings.peaks), ("regions", findings.regions)):
        assert table.height > 1
        for row, names in enumerate(table["samples"]):
            chosen = f"(await import('linmed/data')).data.{kind}[{row}]"
            page.evaluate(f"async () => (await import('linmed/view')).goTo({chosen})")
            assert ",".join(sorted(listed_carriers(page), key=findings.samples.index)) == (
                names or ""
            )


def test_carriers_are_copied_and_lead_the_heat_map(page):
    search(page, "BROAD")
    gained, lost = [f"T{number:02}" for number in range(12)], ["T13", "T14", "T15"]
    assert copied_by(page, "#carriers [data-state^='-'] button") == lost
    copied = copied_by(page, "#chosen button:text-is('Copy all')")
    assert copied == [f"{name}\t{state}" for name, state in listed_carriers(page).items()]
    names = heat_map_names(page)
    assert (sorted(names[:12]), sorted(names[12:15])) == (gained, lost)
    assert page.locator("#carriers-by-class td").all_inner_texts() == [
        "<b>b</b>",
        "12/12",
        "0/12",
        "a",
        "0/8",
        "3/8",
    ]


def test_the_direction_that_weighs_more_leads_the_carriers(open_page, findings):
    states = dict(zip(findings.samples, [1] * 8 + [0] * 6 + [-2] * 6, strict=True))
    table = findings.gene_states.with_columns(**{name: pl.lit(n) for name, n in states.items()})
    page = open_page(replace(findings, gene_states=table), address="#gene=BROAD")
    assert list(listed_carriers(page).values()) == [-2] * 6 + [1] * 8
    assert states[heat_map_names(page)[0]] == -2


def test_a_typed_stretch_lists_its_carriers_and_genes(page):
    search(page, "chr1:69.5-70.5 Mb")
    gained = dict.fromkeys((f"T{number:02}" for number in range(12)), 1)
    assert listed_carriers(page) == gained | dict.fromkeys(["T13", "T14", "T15"], -1)
    page.click("#chosen i a:text-is('BROAD')")
    search(page, "chr1:60-75 Mb")
    assert page.inner_text("#chosen h3") == "BROAD"


def test_zooming_keeps_the_choice_in_the_middle(page):
    search(page, "TINY")
    page.click("#pan-right")
    for _ in range(3):
        page.click("#zoom-in")
        _, start, end = shown_range(page)
        assert (start + end) / 2 == pytest.approx(50_010_000, abs=2)


def test_a_choice_ends_with_a_move_to_another_chromosome(page):
    search(page, "BROAD")
    page.click("#whole-genome")
    assert page.inner_text("#chosen h3") == "BROAD"
    search(page, "chr2")
    assert page.locator("#carriers").count() == 0 and "gene=" not in page.evaluate("location.hash")


def test_a_target_is_named_however_crowded_its_place(page):
    search(page, "chr1")
    assert traces(page, "genome-plot", meta="geneNames")[-1]["text"] == ["NESTED"]
    search(page, "G200")
    page.click("#whole-genome")
    assert "G200" in page.text_content("#genome-plot")


def test_a_click_in_the_heat_map_chooses_the_peak_before_the_region_around_it(page):
    search(page, "chr1:55-95 Mb")
    row = heat_map_names(page).index("T03")
    page.mouse.click(*point_in(page, "#samples-plot", 80_040_000, row))
    assert page.inner_text("#chosen h3") == "Gain peak at 1q12 (NESTED)"
    page.mouse.click(*point_in(page, "#samples-plot", 65_000_000, 0))
    assert page.inner_text("#chosen h3").startswith("Shared gain at 1q11.2")


def test_a_summit_out_of_view_is_pointed_to_and_not_drawn(page, findings):
    peak = findings.peaks.filter(target="NESTED").row(0, named=True)
    search(page, f"chr1:{peak['start']}-{peak['end']}")
    assert traces(page, "genome-plot", name="summits")[0]["x"]
    page.evaluate(
        """import('linmed/data').then(({data}) => {
            const peak = data.peaks.find(({target}) => target === 'NESTED');
            [window.widened, window.start] = [peak, peak.start];
            peak.start -= 2e6;
        })"""
    )
    search(page, "chr1:78.5-79.5 Mb")
    text, (summits,) = (
        page.text_content("#genome-plot"),
        traces(page, "genome-plot", name="summits"),
    )
    page.evaluate("window.widened.start = window.start")
    assert "NESTED →" in text and not summits["x"]


def test_clicking_a_peak_label_chooses_it(page):
    label = page.locator("#genome-plot text", has_text="</script>").first
    label.scroll_into_view_if_needed()
    label.click(force=True)
    assert page.inner_text("#chosen h3") == f"Gain peak at 2p11 ({HOSTILE})"


def test_names_stay_text(page):
    search(page, HOSTILE)
    assert page.inner_text("#search-message").startswith("Match 1 of 2")
    search(page, HOSTILE)
    page.select_option("#order", "by group")
    for plot in ("#samples-plot", "#genome-plot"):
        assert "group: <b>b</b>" in page.text_content(plot)
    for part in ("#summary", "#chosen", "#chosen-sample", "#quality-table"):
        assert HOSTILE in page.inner_text(part)
    assert page.locator("img").count() == 0 and page.evaluate("window.hacked") is None
