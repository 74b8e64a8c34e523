"""The tables that describe ROC analyses. Wherever a number is missing, `note` says why."""

from collections.abc import Iterable, Iterator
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
_HISTOGRAM_BINS = 60
_ONE_CASE = "One case alone gives no standard error or interval."

Row = dict[str, Any]


def _schema(columns: str) -> pl.Schema:
    text = ("score", "versus", "direction", "model", "group", "interval", "note")
    types: Row = dict.fromkeys(text, pl.String) | {"lead": pl.Boolean}
    types |= dict.fromkeys(("positives", "negatives", "n"), pl.Int64)
    return pl.Schema({name: types.get(name, pl.Float64) for name in columns.split()})


SUMMARY = _schema(
    "score direction model auc auc_se auc_low auc_high tpf_05 tpf_05_se tpf_10 tpf_10_se "
    "positives negatives lead tpf_05_low tpf_05_high tpf_10_low tpf_10_high partial_fpf "
    "partial_auc threshold sensitivity specificity interval note"
)
CURVES = _schema("score direction model fpf tpf tpf_low tpf_high note")
DENSITIES = _schema("score direction group value observed esbn binormal note")
ESN_FITS = _schema("score direction group n mu sigma epsilon skewness_p skewness_wald_p note")
COMPARISON = _schema(
    "score versus direction auc versus_auc difference se low high p positives negatives note"
)


def summary_table(analyses: Iterable[Analysis], partial_fpf: float = PARTIAL_FPF) -> pl.DataFrame:
    """Return a row for each analysis and model."""
    rows = [
        _summary_row(analysis, model, partial_fpf)
        for analysis in analyses
        for model in ("esbn", "binormal", "empirical")
    ]
    return pl.DataFrame(rows, SUMMARY)


def curves_table(analyses: Iterable[Analysis]) -> pl.DataFrame:
    """Return each curve, with limits that hold at each false-positive fraction taken alone."""
    parts = []
    for analysis in analyses:
        for model, roc in analysis.curves.items():
            columns: Row = {"model": model, "fpf": CURVE_FPF, "tpf": roc.tpf(CURVE_FPF)}
            if analysis.has_intervals:
                columns["tpf_low"], columns["tpf_high"] = roc.tpf_interval(CURVE_FPF)
            else:
                columns["note"] = _ONE_CASE
            parts.append(pl.DataFrame(_names(analysis) | columns))
    return stacked(parts, CURVES)


def densities_table(analyses: Iterable[Analysis]) -> pl.DataFrame:
    """Return each group's histogram, as densities, beside its fitted distributions."""
    return stacked([part for analysis in analyses for part in _histograms(analysis)], DENSITIES)


def fits_table(analyses: Iterable[Analysis]) -> pl.DataFrame:
    """Return each group's ESN parameters, and the tests of ε = 0."""
    return pl.DataFrame([row for analysis in analyses for row in _fit_rows(analysis)], ESN_FITS)


def comparison_table(pairs: Iterable[tuple[Analysis, Analysis]]) -> pl.DataFrame:
    """Return the paired comparison of the empirical AUCs of each two analyses."""
    rows = []
    for first, second in pairs:
        row = _names(first) | {"versus": second.score}
        if first.curves:
            one, other = first.curves["empirical"], second.curves["empirical"]
            row |= {"auc": one.auc, "versus_auc": other.auc, "difference": one.auc - other.auc}
            row |= compare_aucs(one, other)._asdict() if first.has_intervals else {}
        rows.append(row | {"note": _note(first.caveat, _no_intervals(first))})
    return pl.DataFrame(rows, COMPARISON)


def _summary_row(analysis: Analysis, model: str, partial_fpf: float) -> Row:
    row = _names(analysis) | {
        "model": model,
        "lead": model == analysis.lead,
        "partial_fpf": partial_fpf,
    }
    roc = analysis.curves.get(model)
    if roc is None:
        unfitted = analysis.unfittable and f"Not fitted: {analysis.unfittable}."
        return row | {"note": unfitted or analysis.caveat}

    row |= {"auc": roc.auc, "partial_auc": roc.partial_auc(partial_fpf)}
    row |= {name: roc.tpf(fpf) for name, fpf in QUOTED_FPF.items()}
    row |= _uncertainty(roc) if analysis.has_intervals else {}
    best = roc.best_threshold()
    if useful := bool(np.isfinite(best.threshold)):
        row |= best._replace(threshold=analysis.sign * best.threshold)._asdict()
    no_threshold = "" if useful else "No threshold does better than chance."
    verdict = _verdict(analysis, roc)
    return row | {"note": _note(verdict, analysis.caveat, _no_intervals(analysis), no_threshold)}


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


def _histograms(analysis: Analysis) -> Iterator[pl.DataFrame]:
    if analysis.scores is None:
        return
    groups = analysis.scores.groups
    # A few far outliers would squeeze everything else into one bar.
    ends = np.array([group.sorted[[group.size // 200, -1 - group.size // 200]] for group in groups])
    margin = 0.05 * (np.ptp(ends) or np.abs(ends).max() or 1)
    edges = np.linspace(ends.min() - margin, ends.max() + margin, _HISTOGRAM_BINS + 1)
    middles = (edges[:-1] + edges[1:]) / 2
    for side, group in enumerate(groups):
        shares = np.diff(np.searchsorted(group.sorted, edges)) / group.size
        columns: Row = {"group": GROUPS[side], "value": analysis.sign * middles}
        columns["observed"] = shares / (edges[1] - edges[0])
        for model, roc in analysis.curves.items():
            if isinstance(roc, EsbnRoc):
                columns[model] = roc.fits[side].pdf(middles)
        if analysis.unfittable:
            columns["note"] = f"Not fitted: {analysis.unfittable}."
        yield pl.DataFrame(_names(analysis) | columns).sort("value")


def _fit_rows(analysis: Analysis) -> Iterator[Row]:
    roc = analysis.curves.get("esbn")
    if not isinstance(roc, EsbnRoc):
        return
    for name, group, fit in zip(GROUPS, roc.scores.groups, roc.fits, strict=True):
        shown = fit if analysis.sign > 0 else fit.mirrored()
        row = _names(analysis) | {"group": name, "n": group.size} | shown._asdict()
        if not roc.scores.independent:
            yield row | {"note": "The tests of ε = 0 need independent scores."}
            continue
        row["skewness_p"] = skewness_test(group.sorted)
        if abs(fit.epsilon) == 1:
            yield row | {"note": "The Wald test is not defined at ε = ±1."}
        else:
            yield row | {"skewness_wald_p": skewness_test(group.sorted, "observed")}


def _names(analysis: Analysis) -> Row:
    return {
        name: getattr(analysis, name) for name in ("score", "direction", "positives", "negatives")
    }


def _no_intervals(analysis: Analysis) -> str:
    return _ONE_CASE if analysis.curves and not analysis.has_intervals else ""


def _note(*sentences: str) -> str | None:
    return " ".join(filter(None, sentences)) or None


def stacked(parts: list[pl.DataFrame], schema: pl.Schema) -> pl.DataFrame:
    """Return the parts as one table of this schema, with null where a part lacks a column."""
    whole = pl.concat([schema.to_frame(), *parts], how="diagonal_relaxed")
    return whole.select(*schema).cast(schema)
