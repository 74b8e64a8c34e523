"""The tables that describe ROC analyses. Wherever a number is missing, `note` says why."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from linmed.roc.analysis import Analysis
from linmed.roc.compare import compare_aucs
from linmed.roc.curve import CURVE_FPF, Roc
from linmed.roc.esbn import EsbnRoc
from linmed.roc.esn_fit import skewness_test

PARTIAL_FPF = 0.1
QUOTED_FPF = {"tpf_05": 0.05, "tpf_10": 0.10}
GROUPS = ("negative", "positive")
HEADERS = {
    "summary": "score direction model auc auc_se auc_low auc_high tpf_05 tpf_05_se tpf_10 "
    "tpf_10_se positives negatives lead tpf_05_low tpf_05_high tpf_10_low tpf_10_high partial_fpf "
    "partial_auc threshold sensitivity specificity interval note",
    "curves": "score direction model fpf tpf tpf_low tpf_high note",
    "densities": "score direction group value observed esbn binormal note",
    "fits": "score direction group n mu sigma epsilon skewness_p skewness_wald_p note",
    "comparison": "score versus direction auc versus_auc difference se low high p positives "
    "negatives note",
}
_HISTOGRAM_BINS = 60

Row = dict[str, Any]


def roc_tables(
    analyses: Sequence[Analysis],
    pairs: Iterable[tuple[Analysis, Analysis]],
    partial_fpf: float = PARTIAL_FPF,
) -> dict[str, pl.DataFrame]:
    """Return the tables by name. `pairs` are scores of the same cases, which are compared."""
    parts = {
        "summary": [(one, _summary(one, partial_fpf)) for one in analyses],
        "curves": [(one, _curves(one)) for one in analyses],
        "densities": [(one, _densities(one)) for one in analyses if one.curves],
        "fits": [(one, _fits(one)) for one in analyses],
        "comparison": [(one, _comparison(one, other)) for one, other in pairs],
    }
    return {
        name: table_of([vars(one) | row for one, rows in parts[name] for row in rows], columns)
        for name, columns in HEADERS.items()
    }


def table_of(rows: Iterable[Row], columns: str) -> pl.DataFrame:
    """Return the named columns of the rows, with null for what a row lacks or leaves empty."""
    text = ("score", "versus", "direction", "model", "group", "interval", "note")
    types: Row = dict.fromkeys(text, pl.String) | {"lead": pl.Boolean}
    types |= dict.fromkeys(("positives", "negatives", "n"), pl.Int64)
    schema = {name: types.get(name, pl.Float64) for name in columns.split()}
    table = pl.DataFrame([[row.get(name) for name in schema] for row in rows], schema, orient="row")
    return table.with_columns(pl.col("note").replace("", None))


def _summary(analysis: Analysis, partial_fpf: float) -> Iterator[Row]:
    for model in "esbn", "binormal", "empirical":
        row = {"model": model, "lead": model == analysis.lead, "partial_fpf": partial_fpf}
        if (roc := analysis.curves.get(model)) is None:
            yield row | {"note": _unfitted(analysis) or analysis.caveat}
            continue
        row |= {"auc": roc.auc, "partial_auc": roc.partial_auc(partial_fpf)}
        row |= {name: roc.tpf(fpf) for name, fpf in QUOTED_FPF.items()}
        row |= _uncertainty(roc) if analysis.has_intervals else {}
        notes = [_verdict(analysis, roc), analysis.caveat, _one_case(analysis)]
        if np.isfinite((best := roc.best_threshold()).threshold):
            row |= best._asdict() | {"threshold": analysis.sign * best.threshold}
        else:
            notes.append("No threshold does better than chance.")
        yield row | {"note": " ".join(filter(None, notes))}


def _uncertainty(roc: Roc) -> Row:
    delong = roc.model == "empirical" and roc.scores.independent
    row: Row = {"interval": "DeLong" if delong else roc.method, "auc_se": roc.auc_se}
    row["auc_low"], row["auc_high"] = roc.auc_interval
    fpf = list(QUOTED_FPF.values())
    for name, *values in zip(QUOTED_FPF, roc.tpf_se(fpf), *roc.tpf_interval(fpf), strict=True):
        row[f"{name}_se"], row[f"{name}_low"], row[f"{name}_high"] = values
    return row


def _verdict(analysis: Analysis, roc: Roc) -> str:
    if roc.model == analysis.lead == "esbn":
        return "ESBN leads: it describes both groups."
    if roc.model == analysis.lead:
        return f"The empirical curve leads: {analysis.objection}."
    return f"A poor fit: {roc.misfit}." if isinstance(roc, EsbnRoc) and roc.misfit else ""


def _curves(analysis: Analysis) -> Iterator[Row]:
    for model, roc in analysis.curves.items():
        columns = {"fpf": CURVE_FPF, "tpf": roc.tpf(CURVE_FPF)}
        if analysis.has_intervals:
            columns["tpf_low"], columns["tpf_high"] = roc.tpf_interval(CURVE_FPF)
        yield from pl.DataFrame(columns | {"model": model, "note": _one_case(analysis)}).to_dicts()


def _densities(analysis: Analysis) -> Iterator[Row]:
    groups = analysis.curves["empirical"].scores.groups
    # A few far outliers would squeeze everything else into one bar.
    ends = np.array([group.sorted[[group.size // 200, -1 - group.size // 200]] for group in groups])
    margin = 0.05 * (np.ptp(ends) or np.abs(ends).max() or 1)
    edges = np.linspace(ends.min() - margin, ends.max() + margin, _HISTOGRAM_BINS + 1)
    middles = (edges[:-1] + edges[1:]) / 2
    for side, group in enumerate(groups):
        shares = np.diff(np.searchsorted(group.sorted, edges)) / group.size
        columns: Row = {"group": GROUPS[side], "value": analysis.sign * middles}
        columns |= {"observed": shares / (edges[1] - edges[0]), "note": _unfitted(analysis)}
        for model, roc in analysis.curves.items():
            if isinstance(roc, EsbnRoc):
                columns[model] = roc.fits[side].pdf(middles)
        yield from pl.DataFrame(columns).sort("value").to_dicts()


def _fits(analysis: Analysis) -> Iterator[Row]:
    if not isinstance(roc := analysis.curves.get("esbn"), EsbnRoc):
        return
    for name, group, fit in zip(GROUPS, roc.scores.groups, roc.fits, strict=True):
        shown = fit if analysis.sign > 0 else fit.mirrored()
        row = {"group": name, "n": group.size} | shown._asdict()
        if not roc.scores.independent:
            yield row | {"note": "The tests of ε = 0 need independent scores."}
            continue
        row["skewness_p"] = skewness_test(group.sorted)
        if abs(fit.epsilon) == 1:
            yield row | {"note": "The Wald test is not defined at ε = ±1."}
        else:
            yield row | {"skewness_wald_p": skewness_test(group.sorted, "observed")}


def _comparison(first: Analysis, second: Analysis) -> Iterator[Row]:
    row: Row = {"versus": second.score, "note": f"{first.caveat} {_one_case(first)}".strip()}
    if first.curves:
        one, other = first.curves["empirical"], second.curves["empirical"]
        row |= {"auc": one.auc, "versus_auc": other.auc, "difference": one.auc - other.auc}
        row |= compare_aucs(one, other)._asdict() if first.has_intervals else {}
    yield row


def _unfitted(analysis: Analysis) -> str:
    return analysis.unfittable and f"Not fitted: {analysis.unfittable}."


def _one_case(analysis: Analysis) -> str:
    alone = analysis.curves and not analysis.has_intervals
    return "One case alone gives no standard error or interval." if alone else ""
