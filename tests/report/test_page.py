import re
from dataclasses import replace

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from linmed.core.settings import DEFAULTS
from linmed.report import page_arrays
from linmed.report.methods import methods_paragraph, shown_settings
from linmed.report.page import render_page


def test_the_page_names_files_but_no_folder(run_folder):
    page = (run_folder / "report.html").read_text("utf-8")
    assert "matrix.tsv" in page and "private_folder" not in page


def test_settings_hide_folders_and_credentials():
    inputs = ["/home/me/a.tsv", "https://me:secret@host/x/b.tsv?token=secret", "GSE1"]
    config = DEFAULTS | {"inputs": inputs, "cache": "/home/me", "geo_url": "https://secret"}
    shown = shown_settings(config)
    assert shown["inputs"] == "GSE1, a.tsv and b.tsv"
    assert not re.search("home|secret", str(shown))


def test_the_page_is_the_same_every_time(findings):
    assert render_page(findings) == render_page(replace(findings))


def test_methods_follow_the_settings(findings):
    config = DEFAULTS | {"normalise": "none", "min_share": 0.125, "fdr": 0.01, "seed": 7}
    text = methods_paragraph(replace(findings, config=config, roc_summary=pl.DataFrame()))
    assert all(part in text for part in ("without centring", "12.5%", "rate of 1%", "seed was 7"))
    assert "Mashtare" not in text and "Mashtare" in methods_paragraph(findings)


def test_a_peaks_label_adds_the_genes_of_the_users_lists(findings):
    peaks = findings.peaks.head(1).with_columns(target=pl.lit("A"), genes=pl.lit("A,B,Cx"))
    listed = replace(findings, peaks=peaks, listed_genes=pl.DataFrame({"gene": ["a", "CX", "Z"]}))
    assert listed.named_peaks["label"].to_list() == ["A (Cx)"]


def test_a_large_cohort_keeps_the_values_around_its_short_calls(findings, monkeypatch):
    monkeypatch.setattr(page_arrays, "VALUE_BUDGET", 20 * 400)
    kept = page_arrays.probes_with_values(findings)
    assert len(kept) <= 400 and {25_000, *range(14_000, 14_010)} <= set(kept)


@given(st.integers(1, 70), st.integers(1, 6), st.integers(0, 99))
def test_runs_hold_every_state_of_a_table(samples, rows, seed):
    states = np.random.default_rng(seed).choice([np.nan, 0, 0, 1, -2], (samples, rows))
    table = pl.DataFrame(states.T, nan_to_null=True, orient="row").cast(pl.Int8)
    runs = page_arrays.table_runs(table.insert_column(0, pl.Series("gene", ["G"] * rows)), samples)
    rebuilt, steps = (
        np.full_like(states, np.nan),
        zip(runs["gap"], runs["length"], runs["state"], strict=True),
    )
    for own, count in zip(rebuilt, runs["count"], strict=True):
        row = 0
        for gap, length, state in (next(steps) for _ in range(count)):
            own[row + gap : (row := row + gap + length)] = state
    np.testing.assert_array_equal(rebuilt, states)
