"""The plots hold the numbers of the tables, in cohorts of any size and with any results."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from benchmarks.report import findings_of
from linmed.core.intervals import coverage
from linmed.report import page_arrays
from report.browsing import HOSTILE, heat_map_names, listed_carriers, search, traces


def from_data(page, expression):
    return page.evaluate(f"import('linmed/data').then(({{data, sharesOf}}) => {expression})")


def test_the_page_holds_the_numbers_of_the_tables(page, findings):
    median, start, right = from_data(
        page, "['median', 'start', 'right'].map((name) => [...data.probes[name]])"
    )
    assert median == pytest.approx(findings.linear_median["median"].to_list(), abs=0.00051)
    assert start == findings.axis.at(findings.cohort.probes, "start").tolist()
    assert right == findings.axis.right.tolist()
    assert from_data(page, "data.probes.allNames().at(-1)") == "p29999"
    first, stop, state = findings.states["first", "stop", "state"].to_numpy().T
    for name, counted in {"gain": state > 0, "amplified": state == 2, "loss": state < 0}.items():
        shares = coverage(first, stop, 30_000, counted) / 20
        assert np.allclose(from_data(page, f"[...sharesOf().{name}.slice(0, -1)]"), shares)


def test_pi_changes_the_calls_to_those_of_the_table(page, findings):
    search(page, "chr1:20,000,000-21,000,000")
    rows = findings.linear_median.hstack(findings.cohort.probes).filter(
        pl.col("start").is_between(20e6, 21e6), chrom="chr1"
    )
    drawn = {}
    for pi in (0.2, 1.0):
        page.select_option("#pi", f"{pi:g}")
        assert f"π = {pi:g}" in page.text_content("#genome-plot")
        corners = traces(page, "genome-plot", meta="calls")[4]["y"]
        drawn[pi] = len(corners) // 4
        assert drawn[pi] == (rows[f"cn_{pi}"] > 2).rle().struct.field("value").sum()
    assert drawn[0.2] > drawn[1.0]


def test_a_call_of_one_probe_shows_in_the_whole_genome(page):
    losses = traces(page, "genome-plot", meta="calls")[2]
    assert max(losses["x"]) > 0.7 * page.evaluate(
        "document.getElementById('genome-plot').layout.xaxis.range[1]"
    )
    assert min(traces(page, "genome-plot", meta="shares")[2]["y"]) == pytest.approx(-14 / 20)
    rows = traces(page, "samples-plot")[0]["z"]
    assert sum(min(row[len(row) * 2 // 3 :]) < 0 for row in rows) == 14


def test_each_cell_of_power_says_how_many_changes_it_rests_on(page, findings):
    shown = page.locator("#power-grids small").all_inner_texts()
    assert sorted(shown) == sorted(f"n = {number}" for number in findings.power["planted"])


def test_a_run_that_found_nothing_says_so_and_lists_what_vanished(open_page, findings):
    kept = {"states", "linear_median", "calls", "arms", "arm_states", "burden", "changes"}
    tables = {name: table for name, table in vars(replace(findings)).items() if name not in kept}
    emptied = {name: table.clear() for name, table in tables.items() if hasattr(table, "schema")}
    rows = [
        ("sample", "added", "T15", None, None),
        ("peak", "vanished", "chr1:5-9", "gain", "1p11"),
    ]
    changes = pl.DataFrame(rows, ["kind", "change", "name", "call", "detail"], orient="row")
    arms = findings.arms.with_columns(call=pl.lit("neutral"))
    page = open_page(replace(findings, **emptied, arms=arms, changes=changes, notes=(HOSTILE,)))
    assert page.inner_text("h1").startswith("No gain or loss")
    assert page.inner_text(".warnings li") == HOSTILE
    page.click("#table-tabs button:has-text('Regions')")
    assert "rate of 5%; the nearest is" in page.inner_text("#tables")
    page.click("#changes summary")
    assert "1 sample added and 1 peak vanished" in page.inner_text("#changes summary")
    assert page.locator("#changes tbody tr").count() == 2


def test_five_thousand_samples_work_on_fewer_intervals(
    open_page, run_linmed, tmp_path, monkeypatch
):
    rng, samples = np.random.default_rng(0), 5000
    cuts = np.sort(rng.choice(90_000_000, (samples, 3), replace=False) + 1_000_000)
    cuts[:1000] = np.array([30, 40, 41]) * 1_000_000 + rng.integers(0, 400_000, (1000, 3))
    means = rng.normal(0, 0.02, (samples, 4))
    means[:1000, 2] += 2
    segments = {
        "ID": np.repeat([f"s{number:04}" for number in range(samples)], 4),
        "chrom": "chr1",
        "loc.start": np.column_stack([np.ones(samples, int), cuts + 1]).ravel(),
        "loc.end": np.column_stack([cuts, np.full(samples, 100_000_000)]).ravel(),
        "seg.mean": means.ravel(),
    }
    pl.DataFrame(segments).write_csv(tmp_path / "many.seg", separator="\t")
    run_linmed(tmp_path / "many.seg", "--out", tmp_path / "results", "--no-power")
    monkeypatch.setattr(page_arrays, "MOST_INTERVALS", 2000)
    page = open_page(findings_of(tmp_path / "results"))
    assert from_data(page, "data.probes.count") < 2100
    assert max(traces(page, "genome-plot", meta="shares")[1]["y"]) == pytest.approx(0.2)
    page.click("#top-peaks a")
    assert page.inner_text("#carrier-count") == "1,000 carriers of 5,000 samples"
    page.click("#carriers button:has-text('more')")
    assert listed_carriers(page).keys() == {f"s{number:04}" for number in range(1000)}
    lines = [any(line) for line in traces(page, "samples-plot")[0]["z"]]
    assert lines == [True] * 125 + [False] * 500
    search(page, "s4321")
    assert heat_map_names(page) == ["s4321"]
