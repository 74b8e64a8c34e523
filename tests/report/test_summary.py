import json
import re
from dataclasses import replace

import polars as pl
from markupsafe import escape

from benchmarks.report import findings_of
from linmed.report import words
from linmed.report.associations import association_sentence
from linmed.report.page import render_page
from linmed.report.power import power_sentences
from linmed.report.summary import summary_sentences

GERMLINE = pl.lit("germline")


def text_of(findings, **changed):
    return " ".join(summary_sentences(replace(findings, **changed)))


def about(findings, name, **changed):
    phenotype = next(found for found in findings.phenotypes if found.name == name)
    return association_sentence(replace(findings, **changed), phenotype)


def test_the_summary_leads_with_arms_peaks_burden_and_associations(findings):
    arms, peaks, burden, association, *_ = summary_sentences(findings)
    assert arms == "The 20 samples most often gain 1q (60%)."
    assert "NESTED (1q12)" in peaks and "> (2p11)" in peaks
    median = words.percent(findings.burden["fraction_altered"].median())
    assert burden.startswith(f"The median sample has {median} of its 3 measured chromosomes")
    assert association.startswith("Associated with group: the ")
    assert "gain of 1q (12/12 in <b>b</b>, 0/8 in a, q = " in association
    best = findings.associations.filter(phenotype="group", level="gene").row(0, named=True)
    assert f"{best['feature']} with {best['group_size'] - 1} tied genes" in association
    assert "  " not in text_of(findings) and "cover 10% of the 3 " in text_of(findings)


def test_an_unsure_target_is_not_stated_as_a_fact(findings):
    peaks = findings.peaks.with_columns(target_probability=0.06)
    assert "1q12 (perhaps NESTED)" in text_of(findings, peaks=peaks)
    unsure = replace(findings, peaks=peaks)
    call = peaks.filter(target="NESTED")["call"][0]
    tests = pl.DataFrame({"level": ["peak", "gene"], "feature": "NESTED", "call": call})
    assert unsure.hedged(tests)["feature"].to_list() == ["NESTED?", "NESTED"]
    assert unsure.named_peaks.filter(target="NESTED")["label"][0].startswith("NESTED?")


def test_a_small_burden_is_not_rounded_to_none(findings):
    burden = findings.burden.with_columns(fraction_altered=0.002)
    assert "has under 1% of its " in text_of(findings, burden=burden)


def test_the_title_is_a_sentence_that_reports_something(findings):
    arms = findings.arms.with_columns(call=pl.lit("neutral"))
    assert " focal peaks stand out" in summary_sentences(replace(findings, arms=arms))[0]


def test_nothing_found_names_the_threshold_and_the_best_result(findings):
    config = findings.config | {"fdr": 0.01}
    arms = findings.arms.with_columns(call=pl.lit("neutral"), q=pl.col("q") + 0.2)
    assert "rate of 1%; the nearest is gain of 1q in 60% (q = 0.2)." in text_of(
        findings, config=config, arms=arms
    )
    nearest = findings.peaks.filter(target="NESTED").with_columns(q=0.3)
    text = text_of(findings, config=config, peaks=nearest.clear(), nearest_peak=nearest)
    assert (
        "stands out at a false-discovery rate of 1%; the nearest is gain of NESTED (q = 0.3)."
        in text
    )
    calls = findings.calls.hstack(findings.cohort.probes).with_columns(
        call=pl.lit("neutral"), q=pl.when(chrom="chr3", start=50_010_000).then(0.07).otherwise(0.5)
    )
    text = text_of(findings, regions=findings.regions.clear(), calls=calls)
    assert "rate of 5%; the nearest is loss at chr3:50.0 Mb in 70% (q = 0.07)." in text
    assert "goes with age at a false-discovery rate of 5%; the nearest is " in about(
        findings, "age"
    )
    pairs = findings.cooccurrence.with_columns(q=0.4)
    assert "rate of 5%; the nearest are " in text_of(findings, cooccurrence=pairs)
    only_burden = pl.when(level="burden").then(0.01).when(level="arm").then(0.2).otherwise(0.5)
    tests = findings.associations.with_columns(q=only_burden)
    assert (
        "No single change goes with group at a false-discovery rate of 5%; the nearest is gain"
    ) in about(findings, "group", associations=tests)
    noise = pl.when(sample="T03").then(0.15).otherwise(0.1)
    cohort = replace(
        findings.cohort,
        samples=findings.cohort.samples.with_columns(noise=noise),
        qc=findings.cohort.qc.with_columns(flag=None),
    )
    assert "T03, has 1.5 times the median noise (limit 2)" in text_of(findings, cohort=cohort)
    segmented = cohort.samples.with_columns(segmented=True, cohort_r=0.5 - noise)
    text = text_of(findings, cohort=replace(cohort, samples=segmented))
    assert "T03, has r = 0.35 with the cohort (a reversed sign is suspected below -0." in text


def test_the_summary_says_what_remains_once_burden_is_allowed_for(findings):
    def with_q_burden(q):
        return about(findings, "group", associations=findings.associations.with_columns(q_burden=q))

    assert with_q_burden(pl.lit(0.01)).endswith("allowed for, all these changes remain.")
    assert with_q_burden(pl.when(level="arm").then(0.01).otherwise(0.3)).endswith(
        " changes remains: gain of 1q."
    )
    assert with_q_burden(pl.lit(0.3)).endswith("rate of 5%; the nearest is gain of 1q (q = 0.3).")
    adjusted = about(findings, "group", config=findings.config | {"adjust": ["burden", "group"]})
    assert "group, allowing for burden:" in adjusted and "Once" not in adjusted


def test_too_few_carriers_names_the_number_needed(findings):
    untested = findings.associations.with_columns(p=None, q=None, p_strict=None)
    assert "the 5 carriers and 5 others" in about(findings, "days", associations=untested)


def test_of_many_classes_only_the_one_that_stands_out_is_counted(findings):
    many = {"by_class": pl.lit("1: 0/4; 2: 9/9; 3: 1/2; 4: 1/2; 5: 1/3"), "class": pl.lit("2")}
    text = about(findings, "group", associations=findings.associations.with_columns(**many))
    assert "gain of 1q (9/9 in class 2, which stands out most of 5 classes, q = " in text


def test_flagged_peaks_and_regions_stay_out_of_the_counts(findings):
    peaks = findings.peaks.filter(pl.col("flag").is_null()).with_columns(
        flag=pl.when(pl.col("target") != "NESTED").then(GERMLINE)
    )
    text = text_of(findings, peaks=peaks)
    assert "One focal peak stands out: gain of NESTED" in text
    assert f"{words.count(peaks.height - 1, 'peak')} flagged “germline”" in text
    only_variants = replace(findings, peaks=findings.peaks.with_columns(flag=GERMLINE))
    assert "No unflagged focal peak" in text_of(only_variants)
    assert "Strongest focal peaks" not in render_page(only_variants)


def test_samples_with_two_baselines_are_named(findings):
    names = findings.samples[4:16]
    qc = findings.cohort.qc.with_columns(
        other_offset=pl.when(pl.col("sample").is_in(names)).then(0.4)
    )
    text = text_of(findings, cohort=replace(findings.cohort, qc=qc))
    assert f"are plausible in 12 samples: {', '.join(names[:-1])} and {names[-1]}." in text


def test_one_sample_is_described_without_shares(one_sample_folder):
    findings = findings_of(one_sample_folder)
    first, *rest = summary_sentences(findings)
    own = findings.burden.row(0, named=True)
    assert first.startswith(f"T01 has {words.percent(own['fraction_altered'])} of its 3 measured")
    assert words.count(own["amplifications"], "amplification") in first
    assert "%" not in " ".join(rest) and re.search(
        "amplifications lie at .*chr2:39.9 Mb", str(rest)
    )


def test_an_auc_comes_with_its_interval(findings):
    wide = findings.roc_summary.with_columns(auc=0.89, auc_low=0.4, auc_high=0.99)
    assert "0.89 for gains (95% interval 0.40–0.99)" in text_of(findings, roc_summary=wide)


def test_the_command_line_gets_the_summary_of_the_page(run_folder):
    page = (run_folder / "report.html").read_text("utf-8")
    summary = json.loads((run_folder / "run.json").read_text("utf-8"))["summary"]
    assert len(summary) > 5 and all(escape(sentence) in page for sentence in summary)


def power_table(sensitivity):
    rows = [
        ("gain", probes, 1000 * probes, 3, share, found)
        for probes, shares in sensitivity.items()
        for share, found in zip((0.25, 0.5, 0.75), shares, strict=True)
    ]
    columns = ["direction", "probes", "width_bp", "copy_number", "share", "sensitivity"]
    return pl.DataFrame(rows, columns, orient="row")


def test_power_counts_a_change_only_if_all_wider_and_commoner_ones_were_found():
    power = power_table(
        {1: [0.1, 0.9, 0.5], 3: [0.9, 0.8, 1.0], 10: [0.7, 0.9, 1.0], 50: [1.0] * 3}
    )
    assert power_sentences(power, segmented=False) == [
        "One-copy gains are found if they span at least 3 probes in 50% of samples, or 50 probes "
        "in 25%."
    ]


def test_no_power_names_the_threshold_and_the_best_result():
    (sentence,) = power_sentences(
        power_table({1: [0, 0, 0.1], 3: [0.2, 0.6, 0.5]}), segmented=False
    )
    assert "80%" in sentence and "the best was 60%, for 3 probes in 50% of samples" in sentence
