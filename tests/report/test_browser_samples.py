"""What does this sample have, and how do the phenotypes differ?"""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from linmed.report import words
from report.browsing import column, heat_map_names, point_in, search, traces


def outlined(page, plot):
    shapes = page.evaluate(f"document.getElementById('{plot}').layout.shapes ?? []")
    return [shape for shape in shapes if shape.get("name") == "chosen sample"]


def test_a_sample_shows_its_burden_arms_peaks_and_quality(page, findings):
    search(page, "t01")
    own = findings.burden.filter(sample="T01").row(0, named=True)
    text = page.inner_text("#chosen-sample")
    assert f"{words.percent(own['fraction_altered'])} of the genome is altered" in text
    assert words.count(own["amplifications"], "amplification") in text
    assert "2p11" in page.locator("#sample-extremes a").all_inner_texts()
    assert "noise 0.08" in text and "group: <b>b</b>" in text
    assert page.locator("#sample-arms a").all_inner_texts() == ["1q"]
    assert "NESTED" in page.locator("#sample-peaks a").all_inner_texts()
    search(page, "T12")
    assert "none altered" in page.inner_text("#sample-peaks")


def test_a_long_amplification_is_named_by_its_first_and_last_band(open_page, findings):
    states = findings.states.with_columns(state=(2 * pl.col("state")).clip(-2, 2))
    page = open_page(replace(findings, states=states), address="#sample=T08")
    assert "1q11.2-q12" in page.locator("#sample-extremes a").all_inner_texts()


@pytest.mark.parametrize("plot", ["#quality-plot", "#oncoprint-plot"])
def test_a_click_in_a_lower_plot_leads_to_the_sample_of_the_tooltip(page, plot):
    place = {"x": 300, "y": 70}
    page.hover(plot, position=place)
    name = page.text_content("#tooltip div")
    page.click(plot, position=place)
    assert page.inner_text("#chosen-sample h3") == name


def test_a_sample_shows_its_profile_and_stands_out_in_every_track(page, findings):
    search(page, "T01")
    box = page.locator("#profile-plot").bounding_box()
    assert 0 < box["y"] <= 900 - box["height"] + 1
    means = findings.cohort.segments.filter(sample=findings.samples.index("T01"))["mean"]
    (chosen,) = traces(page, "genome-plot", name="chosen sample")
    assert chosen["y"][::3] == pytest.approx(means.to_list(), abs=0.00051)
    drawn = [y for trace in traces(page, "profile-plot", mode="lines")[1:] for y in trace["y"][::3]]
    assert sorted(drawn) == sorted(chosen["y"][::3])
    assert max(traces(page, "genome-plot", meta="ownStates")[0]["z"][0]) == 2
    assert outlined(page, "samples-plot")[0]["y0"] == heat_map_names(page).index("T01") - 0.5
    assert outlined(page, "oncoprint-plot") and traces(page, "quality-plot")[-1]["x"]


def test_close_up_every_sample_has_its_own_dot_and_can_be_clicked(page, findings):
    search(page, "chr3:50,005,000-50,015,000")
    dots = [
        dot
        for trace in traces(page, "genome-plot", meta="ratios", mode="markers")
        for dot in zip(trace["x"], trace["y"], strict=True)
    ]
    dots = sorted(dot for dot in dots if 100 < dot[0] < 700)
    values = np.asarray(findings.cohort.log2[:, 25_000])
    assert [y for _, y in dots] == pytest.approx(values, abs=0.026)
    assert min(np.diff([x for x, _ in dots])) > 3
    page.locator("#genome-plot").scroll_into_view_if_needed()
    reached = set()
    for index in range(0, 20, 3):
        x, y = page.evaluate(
            """([x, y]) => {
                const plot = document.getElementById('genome-plot');
                const name = plot.data.find(({meta}) => meta === 'ratios').yaxis;
                const track = plot.querySelector(`.nsewdrag[data-subplot=x${name}]`);
                const box = track.getBoundingClientRect();
                const [low, high] = plot.layout[name.replace('y', 'yaxis')].range;
                return [box.left + x, box.bottom - (box.height * (y - low)) / (high - low)];
            }""",
            dots[index],
        )
        page.mouse.move(x, y)
        assert page.text_content("#tooltip").startswith(f"{findings.samples[index]}: log2")
        page.mouse.click(x, y)
        reached.add(page.inner_text("#chosen-sample h3"))
    assert reached == set(findings.samples[::3])


def test_the_heat_map_gives_values_and_leads_to_the_sample(page):
    search(page, "chr1:62-68 Mb")
    x, y = point_in(page, "#samples-plot", 65_000_000, heat_map_names(page).index("T08"))
    page.mouse.move(x, y)
    assert "Gain, segment log2 0.5" in page.text_content("#tooltip")
    assert "probe log2" in page.text_content("#tooltip")
    page.mouse.click(page.locator("#samples-plot").bounding_box()["x"] + 60, y)
    assert page.inner_text("#chosen-sample h3") == "T08"
    page.click("#next-sample")
    assert page.inner_text("#chosen-sample h3") == "T09"


def test_the_heat_map_has_phenotype_bars_and_the_shares_split_by_class(page):
    page.select_option("#order", "name")
    (bars,) = traces(page, "samples-plot", name="phenotypes")
    groups = [row[2] for row in bars["z"]]  # age, days, group
    assert groups[4:16] == [groups[4]] * 12 and groups[4] not in groups[:4] + groups[16:]
    search(page, "chr1:62-68 Mb")
    of_classes = traces(page, "genome-plot", meta="classes")
    assert [max(gains["y"]) for gains in of_classes[1::5]] == [1, 0]
    page.select_option("#split", "none")
    assert not traces(page, "genome-plot", meta="classes")


def test_classes_that_outrun_the_palette_start_it_anew(page):
    first, last = page.evaluate(
        """async () => {
            const {data} = await import('linmed/data');
            const {startPhenotypes} = await import('linmed/phenotypes');
            const real = data.phenotypes;
            const made = [[...'abcdef'], [...'xyz']].map(
                (classes) => ({kind: 'classes', classes, classOf: []}));
            data.phenotypes = made;
            startPhenotypes();
            data.phenotypes = real;
            return made.map(({classes}) => classes.map(({colour}) => colour));
        }"""
    )
    assert last == first[:3]


def test_every_phenotype_is_one_click_away(page, findings):
    for name in ("age", "days", "group"):
        page.click(f"#phenotype-tabs button:text-is('{name}')")
        assert name in page.inner_text("#phenotype-panel .findings")
        page.click("#phenotype-panel .levels button:has-text('Arms')")
        expected = findings.associations.filter(phenotype=name, level="arm")
        assert column(page, "Arm", "#phenotype-panel") == expected["feature"].to_list()
    assert column(page, "Carriers", "#phenotype-panel")[0] == "<b>b</b>: 12/12; a: 0/8"


def test_tied_genes_are_one_row_that_a_filter_still_finds(page, findings):
    tied = findings.associations.filter(phenotype="group", feature="G123", call="gain")[
        "group_size"
    ][0]
    page.click("#phenotype-panel .levels button:has-text('Genes')")
    page.fill("#phenotype-panel input", "G123 gain")
    (row,) = column(page, "Genes", "#phenotype-panel")
    assert row.startswith("G123, ") and row.endswith(f"and {tied - 3} more")


def test_survival_curves_are_those_of_the_table(page, findings):
    page.click("#phenotype-tabs button:text-is('days')")
    curve = findings.survival_curves.filter(level="arm", feature="1q", stratum="carriers")
    plot = page.locator(".survival figure", has_text="Arm: 1q gain").locator(".plot")
    drawn = plot.evaluate("(plot) => plot.data[1].y")
    assert drawn[::2] == pytest.approx(curve["survival"].to_list())
    assert plot.evaluate("(plot) => plot.layout.annotations[1].text") == "12"


def test_the_oncoprint_counts_each_peaks_carriers(page, findings):
    rows = traces(page, "oncoprint-plot")[0]["z"]
    peaks = findings.peaks.filter(pl.col("flag").is_null())["carriers"].sort(descending=True)
    assert [sum(map(bool, row)) for row in rows] == [*peaks, 12]


def test_one_sample_shows_its_profile_instead_of_shares(open_page, one_sample_folder):
    page = open_page(folder=one_sample_folder)
    assert page.inner_text("h1").startswith("T01 has ")
    assert page.inner_text("#chosen-sample h3") == "T01" and page.is_visible("#profile-plot")
    search(page, "chr1:70 Mb")
    assert "Gain" in page.inner_text("#chosen")
    assert "100%" not in page.inner_text("main") and "State" in page.inner_text("#tables")
    search(page, "MYC")
    assert "this run has no genes" in page.inner_text("#search-message")
