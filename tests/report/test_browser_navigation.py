"""Getting around: the address, zooming, saving, the focus, and a phone's screen."""

from xml.etree import ElementTree

import pytest

from report.browsing import HOSTILE, go, open_table, search, shown_range


def test_back_and_forward_retrace_the_views(page):
    search(page, "BROAD")
    search(page, "TINY")
    page.click("nav a:text-is('Tables')")
    go(page, -1)
    assert page.inner_text("#chosen h3") == "BROAD" and shown_range(page)[0] == "chr1"
    go(page, 1)
    assert page.inner_text("#chosen h3") == "TINY"


def test_an_address_opens_the_same_view_for_someone_else(page, open_page):
    for text in ("TWICE", "TWICE", "S1, again"):
        search(page, text)
    page.click("#zoom-out")
    for choice, value in (("#pi", "1"), ("#order", "by age"), ("#split", "age")):
        page.select_option(choice, value)
    open_table(page, "Arms")
    other = open_page(address=page.evaluate("location.hash"))
    for part in ("#locus", "#panels", "#table-tabs [aria-selected=true]"):
        assert other.inner_text(part) == page.inner_text(part)
    assert [other.input_value(choice) for choice in ("#pi", "#order", "#split")] == [
        "1",
        "by age",
        "age",
    ]
    assert 0 < other.locator("#genome-plot").bounding_box()["y"] < 450


@pytest.mark.parametrize(
    "text", ["1q", "2q11.2", "p10010", "3:20 Mb", "3:2-3", HOSTILE, "Gain peak at 1q12 (NESTED)"]
)
def test_every_kind_of_choice_is_in_the_address(page, text):
    search(page, text)
    title = page.inner_text("#chosen h3")
    search(page, "G1")
    go(page, -1)
    assert page.inner_text("#chosen h3") == title


def test_an_address_may_be_typed_or_damaged(page):
    page.evaluate("location.hash = 'gene=NESTED'")
    page.locator("#chosen h3", has_text="NESTED").wait_for()
    assert shown_range(page)[1] > 79_000_000
    page.evaluate("location.hash = 'gene=%E0&at=chr9:5-x&sample=nobody&pi=7&order=?&table=1'")
    page.locator("#locus", has_text="Whole genome").wait_for()
    assert page.locator("#panels h3").count() == 0 and page.input_value("#order") == "similarity"


def test_buttons_and_dragging_zoom(page):
    search(page, "chr1:30,000,001-60,000,000")
    page.click("#zoom-in")
    assert shown_range(page) == ("chr1", 40_000_001, 50_000_000)
    page.click("#pan-right")
    assert shown_range(page) == ("chr1", 44_000_001, 54_000_000)
    search(page, "T01")
    for plot, expected in (
        ("#genome-plot", (46.5e6, 51.5e6)),
        ("#profile-plot", (47.75e6, 50.25e6)),
    ):
        track = page.locator(f"{plot} .nsewdrag").first
        track.evaluate("(track) => track.scrollIntoView({block: 'center'})")
        box = track.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 100)
        page.mouse.down()
        page.mouse.move(box["x"] + 3 * box["width"] / 4, box["y"] + 100, steps=3)
        with_old_view = page.inner_text("#locus")
        page.mouse.up()
        page.locator("#locus", has_not_text=with_old_view).wait_for()
        assert shown_range(page)[1:] == pytest.approx(expected, abs=30_000)


def test_every_plot_saves_as_svg_named_after_its_locus(page):
    search(page, "TINY")
    search(page, "T01")
    locus = "{}_{}-{}".format(*shown_range(page))
    saved = {}
    for plot in page.locator(".plot:visible").all():
        page.wait_for_timeout(150)  # Chromium drops the eleventh download within a second
        with page.expect_download() as download:
            plot.locator("+ .save button").click()
        saved[download.value.suggested_filename] = download.value.path().read_text("utf-8")
    assert len(saved) == page.locator(".plot:visible").count() > 8
    assert all(text.startswith("<svg") for text in saved.values())
    keys = "".join(ElementTree.fromstring(saved[f"samples_TINY_{locus}.svg"]).itertext())
    assert "■ amplification" in keys and "■ <b>b</b>" in keys and r"$\bad{$" in keys
    assert ">TINY<" in saved[f"genome_TINY_{locus}.svg"]
    assert {f"samples_TINY_{locus}.svg", f"profile_T01_TINY_{locus}.svg"} < saved.keys()


def test_the_focus_is_never_lost(page):
    search(page, "BROAD")
    open_table(page, "Genes", "1q11.2")
    controls = [
        "#table-panel [aria-label='Next rows']",
        "#table-panel [aria-label='Previous rows']",
        "#table-panel tbody a >> nth=0",
        "#carriers a >> nth=0",
        "#next-sample",
        "#sample-arms a",
        "#clear-sample",
        "#chosen button:text-is('Clear')",
        "#whole-genome",
        "#phenotype-tabs button >> nth=0",
        "#top-peaks a >> nth=0",
        "nav a:text-is('Quality')",
    ]
    for control in controls:
        page.press(control, "Enter")
        page.evaluate("new Promise(requestAnimationFrame)")
        focused = (
            "document.activeElement !== document.body && document.activeElement.checkVisibility()"
        )
        assert page.evaluate(focused), control


def test_nothing_is_off_a_screen_of_320_pixels(open_page):
    page = open_page(width=320, address="#gene=BROAD&sample=T01&phenotype=days&table=Regions")
    off_screen = page.evaluate(
        """[...document.querySelectorAll('body *:not(.plot *, .scrolls *)')]
            .filter((node) => node.getBoundingClientRect().right > 320)
            .map((node) => node.outerHTML.slice(0, 60))"""
    )
    assert off_screen == [] and page.evaluate("document.documentElement.scrollWidth") == 320
    cell = page.locator("#table-panel tbody td").first
    before = cell.bounding_box()["x"]
    moved = page.locator("#table-panel .scrolls").evaluate(
        "(box) => (box.scrollLeft = 300, box.scrollLeft)"
    )
    assert moved == 300 and cell.bounding_box()["x"] == before
    search(page, "TINY")
    assert 100 < page.locator("#carrier-count").bounding_box()["y"] < 880
    search(page, "T02")
    assert page.inner_text("#search-message") == ""
    page.click("text=See its profile")
    assert 100 < page.locator("#profile-plot").bounding_box()["y"] < 700
