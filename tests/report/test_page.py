import re
from dataclasses import replace

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.report import findings_of
from linmed.core.settings import DEFAULTS
from linmed.report import page_arrays
from linmed.report.methods import TEST_NAMES, methods_paragraphs, shown_settings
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


def methods_of(findings, **changed):
    return " ".join(methods_paragraphs(replace(findings, **changed)))


def test_methods_follow_the_settings(findings):
    config = DEFAULTS | {"normalise": "none", "min_share": 0.125, "fdr": 0.01, "seed": 7}
    text = methods_of(findings, config=config, roc_summary=pl.DataFrame())
    assert all(part in text for part in ("without centring", "12.5%", "to 1%", "seed was 7"))
    assert "Mashtare" not in text and "Mashtare and Hutson, 2009" in methods_of(findings)
    assert re.search("against age, days and group, by .*Cox regression", methods_of(findings))
    assert set(findings.associations["test"].drop_nulls()) <= TEST_NAMES.keys()


def test_methods_state_every_step_that_changed_the_data(findings):
    cohort, first = findings.cohort, pl.int_range(pl.len())
    samples = cohort.samples.with_columns(
        x_removed=-0.8 * (first < 3),
        x_unknown=first == 5,
        arrays=1 + (first < 2),
        wave_removed=0.05,
        y=pl.when(first < 2).then(-3.0),
        source=(first < 9).cast(pl.String),
        segmented=first == 0,
    )
    absent = cohort.qc.head(3).with_columns(
        used=False, flag=pl.Series(["normal", "normal; noisy", "degraded"])
    )
    changed = replace(cohort, samples=samples, qc=pl.concat([cohort.qc, absent]))
    text = methods_of(findings, cohort=changed, config=findings.config | {"lift_to": "hg38"})
    steps = [
        "Of 23 samples given, left out were 1 (degraded) and 2 (normal).",
        "lifted to hg38",
        "averaged for 2 samples",
        "subtracted from 20 samples",
        "X was centred anew in 3 samples",
        "Y was left out in 2 samples",
        "2 sources were pooled",
        "segments of 1 sample were used as given",
        "X was left uncalled in 1 sample",
    ]
    assert all(step in text for step in steps)
    assert not any(
        word in methods_of(findings)
        for word in ("left out were", "lifted", "averaged", "sex", "pooled")
    )


def test_methods_say_that_short_changes_and_gaps_alter_states(findings):
    steps = ("likeliest carriers were given", "carried across short gaps", "probe within 2 Mb")
    assert all(step in methods_of(findings) for step in steps)


def test_methods_name_only_the_corrections_of_the_tests_in_use(findings):
    linear = findings.associations.filter(phenotype="age").with_columns(q_burden=None)
    corrections = "Heyse|Likelihood-ratio|tested again,"
    assert len(set(re.findall(corrections, methods_of(findings)))) == 3
    assert not re.search(corrections, methods_of(findings, associations=linear))


def test_methods_claim_no_step_that_the_run_did_not_take(one_sample_folder):
    text = methods_of(findings_of(one_sample_folder))
    assert "An arm took" in text and not re.search("gene|peak|called shared", text)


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
