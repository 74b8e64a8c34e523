"""Methods to paste into a paper, and the settings behind them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

import polars as pl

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
TESTS = {
    "cox likelihood ratio": "Cox regression with Efron's ties",
    "fisher exact": "Fisher's exact test",
    "kruskal": "the Kruskal–Wallis test",
    "linear": "linear regression",
    "linear on ranks": "linear regression on ranks",
    "logistic likelihood ratio": "logistic regression",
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
    return [" ".join(part(findings)) for part in (_samples, _analyses)]


def _samples(findings: Findings) -> Iterator[str]:
    """Say what went in, and every step that changed it."""
    cohort, config, samples = findings.cohort, findings.config, findings.cohort.samples
    total = words.count(samples.height, "sample")
    rows = words.count(cohort.probes.height, "interval" if findings.segmented else "probe")
    program = f"linmed {findings.versions.get('linmed', '')}".strip()
    on = f", {cohort.build}" if cohort.build else ""
    yield f"Copy-number profiles of {total} ({rows}{on}) were analysed with {program}."

    columns = {name.casefold() for name in cohort.sheet.columns}

    def some(which: pl.Expr) -> str:
        number = samples.filter(which).height
        return words.count(number, "sample") if number else ""

    reasons = cohort.qc.filter(~pl.col("used"))["flag"].str.extract(r"^([^;:]*)").sort()
    if reasons.len():
        counts = (f"{n:,} ({why})" for why, n in Counter(reasons).items())
        yield f"Of {cohort.qc.height:,} samples given, left out were {listing(counts, None)}."
    if config["scale"] not in (None, "log2"):
        yield f"Values were converted from the scale “{config['scale']}” to log2 ratios."
    if "dye_swap" in columns:
        yield "Dye swaps were reversed as the sample sheet marks them."
    if config["lift_to"]:
        yield f"Positions on other builds were lifted to {config['lift_to']} by UCSC's chains."
    if averaged := some(pl.col("arrays") > 1):
        yield f"Replicate arrays were averaged for {averaged}."
    if waved := some(pl.col("wave_removed") > 0):
        guides = ["gene density", "Giemsa staining", *["the normals"] * bool(cohort.normals.height)]
        yield f"Waves were fitted to {listing(guides)}, and subtracted from {waved}."
    if not findings.segmented:
        yield "Each array was segmented by a fast form of circular binary segmentation."
    yield (
        "Each sample's segments were scaled by their source's typical change and fitted, as linear "
        "ratios, to evenly spaced copy-number "
        f"levels, and {BASELINES[config['normalise']]}"
        + (", unless the sample sheet gave an offset." if "offset" in columns else ".")
    )
    yield (
        "A segment was gained or lost if it lay over half a step from that baseline, or less where "
        "the cohort shared such a subclonal change."
    )
    if shifted := some(pl.col("x_removed") != 0):
        yield f"To correct for a reference of the other sex, X was shifted in {shifted}."
    if unsettled := some(pl.col("x_unknown")):
        yield f"X was left uncalled in {unsettled}, where sex could not be told from a change."


def _analyses(findings: Findings) -> Iterator[str]:
    config = findings.config
    yield (
        "Shared copy numbers were estimated by the linear-median method (Lin et al., 2010) at "
        f"carrier shares π of {listing([f'{pi:g}' for pi in findings.pi_grid], most=None)}."
    )
    yield (
        "A locus was called shared where the samples' segments, with a Bayesian mixture model of "
        "changes too short for one sample to show, made it probable that at least "
        f"{words.setting_percent(config['min_share'])} of samples carry it. False-discovery rates "
        f"were held to {words.setting_percent(config['fdr'])} throughout."
    )
    yield (
        "An arm took the state of over half of it, and was tested against each sample's own rate "
        "of arm changes. A gene took the strongest state on any part of it."
    )
    yield (
        "Focal events, the changes that stand out from their arm, were weighted by amplitude and "
        "narrowness, and peaks in their sum were tested against the same events placed at random"
        f"{', outside a list of excluded regions' if config['exclude'] else ''}."
    )
    if findings.genes.height:
        yield (
            "Each peak is the 95% credible region of a posterior over genes, whose most probable "
            "gene is its target; no list of cancer genes was used."
        )
    yield "Peaks and regions that looked germline, or rested on one probe or source, were flagged."
    if findings.associations.height:
        used = findings.associations["test"].drop_nulls().unique().sort()
        tests = listing((TESTS.get(test, test) for test in used), most=None)
        names = listing((found.name for found in findings.phenotypes), most=None)
        adjusted = f", adjusted for {listing(config['adjust'], None)}" if config["adjust"] else ""
        yield (
            f"Burden and the carriers of each arm, peak and gene were tested against {names}"
            f"{adjusted}{f', by {tests}' if tests else ''}, with Benjamini and "
            "Hochberg's correction within each level."
        )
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
