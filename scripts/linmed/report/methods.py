"""Methods to paste into a paper, and the settings behind them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from linmed.core.intervals import REACH
from linmed.core.settings import SETTINGS
from linmed.core.words import listing
from linmed.report import words
from linmed.report.findings import Findings

CITATIONS = (
    "Lin Y-X, Baladandayuthapani V, Bonato V, Do K-A (2010). Estimating shared copy number "
    "aberrations for array CGH data: the linear-median method. Cancer Informatics 9:229–249.",
    "Mashtare TL Jr, Hutson AD (2009). Epsilon-skew-binormal receiver operating characteristic "
    "(ROC) curves. Manuscript, Department of Biostatistics, University at Buffalo.",
)
NAMED_FILES = 8
TEST_NAMES = {
    "anova on ranks": "analysis of variance on ranks",
    "cox likelihood ratio": "Cox regression with Efron's ties",
    "fisher exact": "Fisher's exact test",
    "kruskal-wallis": "the Kruskal–Wallis test",
    "linear": "linear regression",
    "linear on ranks": "linear regression on ranks",
    "logistic likelihood ratio": "logistic regression",
    "logistic on classes": "logistic regression",
    "mann-whitney": "the Mann–Whitney test",
}
BASELINES = {
    "ploidy": "the level nearest the sample's mean was taken as its baseline ploidy",
    "mode": "each sample was centred on its most common log2 ratio",
    "median": "each sample was centred on its median",
    "none": "the log2 ratios were taken as given, without centring",
}


def methods_paragraphs(findings: Findings) -> list[str]:
    """Describe this run, with its settings, leaving out the steps that it did not take."""
    parts = [_inputs, _states, *[_shared_changes] * (len(findings.samples) > 1)]
    return [" ".join(part(findings)) for part in parts]


def _some(findings: Findings, which: pl.Expr) -> str:
    number = findings.cohort.samples.filter(which).height
    return words.count(number, "sample") if number else ""


def _inputs(findings: Findings) -> Iterator[str]:
    """Say what went in, and every step that changed it before it was segmented."""
    cohort, config = findings.cohort, findings.config
    total = words.count(cohort.samples.height, "sample")
    rows = words.count(cohort.probes.height, "interval" if findings.segmented else "probe")
    program = f"linmed {findings.versions.get('linmed', '')}".strip()
    on = f", {cohort.build}" if cohort.build else ""
    yield f"Copy-number profiles of {total} ({rows}{on}) were analysed with {program}."
    reasons = cohort.qc.filter(~pl.col("used"))["flag"].str.extract(r"^([^;:]*)").sort()
    if reasons.len():
        counts = (f"{n:,} ({why})" for why, n in Counter(reasons).items())
        yield f"Of {cohort.qc.height:,} samples given, left out were {listing(counts, None)}."
    scale = "any other scale" if config["scale"] is None else f"the scale “{config['scale']}”"
    converted = f", converted from {scale}" * (config["scale"] != "log2")
    yield (
        f"Values were read as log2 ratios of test over reference{converted}, and reversed where "
        "a dye swap was stated. Those that a file marked or coded as bad or missing, or placed "
        "on no chromosome from 1 to Y, were left out."
    )
    if not findings.segmented:
        yield "Where a scanner's file had several spots of a probe, their median was taken."
    if segmented := _some(findings, pl.col("segmented")):
        gaps = config["unlisted"] or "missing unless a file listed only changes"
        yield (
            f"The segments of {segmented} were used as given. The shorter of two kept their "
            f"overlap, and gaps were taken as {gaps}. Files with neutral gaps were not centred."
        )
    if config["lift_to"]:
        yield (
            f"Positions on other builds were lifted to {config['lift_to']} by UCSC's chains, and "
            "what did not map was left out."
        )
    if (sources := cohort.samples["source"].n_unique()) > 1:
        yield f"{sources:,} sources were pooled, without interpolation."
    if averaged := _some(findings, pl.col("arrays") > 1):
        yield f"Replicate arrays were averaged for {averaged}."
    if waved := _some(findings, pl.col("wave_removed") > 0):
        guides = {"gene density": cohort.genes, "the normals' mean": cohort.normals}
        used = listing(name for name, table in guides.items() if table.height)
        yield f"Waves were fitted to {used}, and subtracted from {waved}."
    if cohort.normals.height and not findings.segmented and config["normalise"] != "none":
        yield "The probes' biases in the normals were subtracted."


def _states(findings: Findings) -> Iterator[str]:
    """Say how each sample's values became states."""
    cohort = findings.cohort
    if not findings.segmented:
        yield (
            "Probe values were segmented by a fast form of circular binary segmentation, for which "
            "outliers were clipped."
        )
    baseline = BASELINES[findings.config["normalise"]]
    stated = "offset" in map(str.casefold, cohort.sheet.columns)
    yield (
        "Each sample's segments were scaled by their source's typical change and fitted, as linear "
        f"ratios, to evenly spaced copy-number levels, and {baseline}"
        f"{', unless the sample sheet gave an offset' * stated}."
    )
    if centred := _some(findings, pl.col("x_removed") != 0):
        yield (
            f"X was centred anew in {centred}, from sources in which some references seemed to be "
            "of the other sex. Where sex had shifted X, its parts that Y has too were left out if "
            "they had not moved with it."
        )
    if unsettled := _some(findings, pl.col("x_unknown")):
        yield f"X was left uncalled in {unsettled}, where sex could not be told from a change."
    with_y = cohort.segments.filter(chrom="chrY")["sample"].implode()
    if without := _some(findings, pl.col("y").is_not_null() & ~pl.row_index().is_in(with_y)):
        yield f"Y was left out in {without}, where test or reference may have none."
    if with_y.list.len().item() and findings.config["normalise"] != "none":
        yield "Where Y was kept, it was centred on the level of an unchanged Y."
    yield (
        "A segment was gained or lost if it lay over half a step from the baseline, or less where "
        "the cohort shared such a subclonal change. An amplification had about twice the baseline, "
        "and a deep loss lay below the sample's lowest broad level. States were carried across "
        "short gaps in a sample's values. An arm took the state of over half of it."
    )
    if findings.genes.height:
        yield (
            "A gene took the strongest state on any part of it, or else that of the nearest probe "
            f"within {words.span(REACH)}."
        )


def _shared_changes(findings: Findings) -> Iterator[str]:
    config = findings.config
    yield (
        "Shared copy numbers were estimated by the linear-median method (Lin et al., 2010) at "
        f"carrier shares π of {listing([f'{pi:g}' for pi in findings.pi_grid], most=None)}."
    )
    yield (
        "A locus was called shared where the samples' segments made it probable that at least "
        f"{words.setting_percent(config['min_share'])} of samples carry it."
    )
    if not findings.segmented:
        yield (
            "Changes too short or faint for one sample to show were added by a Bayesian mixture "
            "model that allows for batch effects and probe biases, and their likeliest carriers "
            "were given that state."
        )
    yield (
        f"False-discovery rates were held to {words.setting_percent(config['fdr'])} throughout. "
        "Arms were tested against each sample's own rate of arm changes."
    )
    yield (
        "Focal events, the changes that stand out from their arm, were weighted by amplitude and "
        "narrowness, and peaks in their sum were tested against the same events placed at random, "
        "at a rate that follows each chromosome's fragility"
        f"{', outside a list of excluded regions' if config['exclude'] else ''}."
    )
    if findings.genes.height:
        yield (
            "Each peak is the 95% credible region of a posterior over genes, whose most probable "
            "gene is its target. The prior favours long, coding genes with space around them; no "
            "list of cancer genes was used."
        )
    yield "Peaks and regions that looked germline, or rested on one probe or source, were flagged."
    if findings.associations.height:
        used = findings.associations["test"].drop_nulls().unique().sort()
        tests = listing(dict.fromkeys(TEST_NAMES.get(test, test) for test in used), most=None)
        names = listing((found.name for found in findings.phenotypes), most=None)
        adjusted = f", adjusted for {listing(config['adjust'], None)}" if config["adjust"] else ""
        yield (
            f"Burden and the carriers of unflagged changes were tested against {names}{adjusted}"
            f"{f', by {tests}' if tests else ''}. Benjamini and Hochberg's correction was applied "
            "within each phenotype and level."
        )
        if "fisher exact" in used:
            yield "It allowed for the discreteness of exact tests (Heyse's method)."
        if used.str.contains("likelihood|logistic").any():
            yield "Likelihood-ratio tests were made stricter for small samples before it."
        if findings.associations["q_burden"].count():
            yield "Findings were tested again, allowing for the fraction of the genome altered."
    if findings.cooccurrence.height:
        yield (
            "Pairs of changes on different chromosomes were tested against a null that keeps each "
            "sample's burden and each change's frequency."
        )
    if findings.roc_summary.height:
        yield (
            "Scores were compared with known gains and losses by empirical, binormal and "
            "epsilon-skew-binormal ROC curves (Mashtare and Hutson, 2009), with 95% intervals from "
            "resampling blocks of the genome."
        )
    if findings.power.height:
        yield (
            "Power was measured by planting changes of known width, copy number and share in the "
            "cohort's own noise."
        )
    yield f"The random seed was {config['seed']}."


def shown_settings(config: dict[str, Any]) -> dict[str, str]:
    """Return the settings that are set, without folders or servers: the page gets passed on."""
    shown = {}
    for name, setting in SETTINGS.items():
        value, kind = config.get(name), setting.get("format")
        if value in (None, []) or kind == "folder" or name.endswith("_url"):
            continue
        items = [str(item) for item in (value if isinstance(value, list) else [value])]
        if kind in ("file", "source"):
            shown[name] = listing(sorted(map(_file_name, items)), most=NAMED_FILES)
        else:
            shown[name] = str(value).lower() if isinstance(value, bool) else ", ".join(items)
    return shown


def _file_name(source: str) -> str:
    # A URL's host, user and query can hold credentials.
    return PurePath(urlsplit(source).path if "://" in source else source).name
