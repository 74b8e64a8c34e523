"""A methods paragraph to paste into a paper, and the settings behind it."""

from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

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


def methods_paragraph(findings: Findings) -> str:
    """Describe this run, with its settings, leaving out the steps that it did not take."""
    config = findings.config
    rows = words.count(findings.cohort.probes.height, "interval" if findings.segmented else "probe")
    version = findings.versions.get("linmed", "")
    sentences = [
        f"Copy-number profiles of {words.count(len(findings.samples), 'sample')} ({rows}"
        f"{f', {findings.cohort.build}' if findings.cohort.build else ''}) were analysed with "
        f"{f'linmed {version}'.strip()}.",
        "Each sample was centred on its most common log2 ratio."
        if config["normalise"] == "mode"
        else "Log2 ratios were taken as given, without centring.",
        "Shared copy numbers were estimated by the linear-median method (Lin et al., 2010) at "
        f"carrier shares π of {listing([f'{pi:g}' for pi in findings.pi_grid], most=None)}.",
        "Shared regions were called with linmed's adaptive caller, which estimates π at each "
        "locus; a change counted as shared if at least "
        f"{words.setting_percent(config['min_share'])} of samples carried it, at a "
        f"false-discovery rate of {words.setting_percent(config['fdr'])}.",
        "Focal peaks and whole-arm changes were tested in the samples' segments, at the same rate"
        f"{', outside a list of excluded regions' if config['exclude'] else ''}.",
    ]
    if not findings.roc_summary.is_empty():
        sentences.append(
            "Scores were compared with known gains and losses by empirical, binormal and "
            "epsilon-skew-binormal ROC curves (Mashtare and Hutson, 2009), with 95% intervals from "
            "resampling blocks of the genome."
        )
    if findings.phenotypes:
        sentences.append(
            f"Copy number was tested against {listing(p.name for p in findings.phenotypes)} by its "
            "AUC at each locus, with correction for the direction and the number of tests."
        )
    if not findings.power.is_empty():
        sentences.append(
            "Power was measured by planting changes of known width, copy number and share in "
            "the cohort's own noise."
        )
    return " ".join([*sentences, f"The random seed was {config['seed']}."])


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
