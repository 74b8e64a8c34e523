"""The plots hold the numbers of the tables, in cohorts of any size and with any results."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from linmed.core.intervals import coverage
from report.browsing import HOSTILE, search, traces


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
    rows = findings.linear_median.filter(pl.col("start").is_between(20e6, 21e6), chrom="chr1")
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
    assert max(losses["x"]) > 0.8 * page.evaluate(
        "document.getElementById('genome-plot').layout.xaxis.range[1]"
    )
    assert min(traces(page, "genome-plot", meta="shares")[2]["y"]) == pytest.approx(-14 / 20)
    rows = traces(page, "samples-plot")[0]["z"]
    assert sum(min(row[len(row) * 2 // 3 :]) < 0 for row in rows) == 14


def test_each_cell_of_power_says_how_many_changes_it_rests_on(page, findings):
    shown = page.locator("#power-grids small").all_inner_texts()
    assert sorted(shown) == sorted(f"n = {number}" for number in findings.power["planted"])


def test_a_run_that_found_nothing_says_so_and_lists_what_vanished(open_page, findings):
    kept = {"states", "linear_median", "calls", "arms", "arm_states", "changes"}
    tables = {name: table for name, table in vars(findings).items() if name not in kept}
    emptied = {name: table.clear() for name, table in tables.items() if hasattr(table, "schema")}
    emptied.pop("named_peaks", None)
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
    assert "No region is shared" in page.inner_text("#tables")
    page.click("#changes summary")
    assert "1 sample added and 1 peak vanished" in page.inner_text("#changes summary")
    assert page.locator("#changes tbody tr").count() == 2
