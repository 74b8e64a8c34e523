"""`linmed roc`: the whole ROC analysis of a table of scores."""

import os
import textwrap
from itertools import pairwise
from pathlib import Path

import polars as pl

from linmed.core.errors import InputError
from linmed.core.settings import DEFAULTS
from linmed.core.tables import write_tsv
from linmed.roc.analysis import Analysis
from linmed.roc.score_file import read_scores
from linmed.roc.scores import LEVEL
from linmed.roc.tables import PARTIAL_FPF, QUOTED_FPF, Row, roc_tables


def score_table(
    path: Path,
    score: str,
    label: str,
    positive: str | None = None,
    out: Path | None = None,
    *,
    negative: str | None = None,
    versus: str | None = None,
    lower: bool = False,
    partial_fpf: float = PARTIAL_FPF,
    seed: int = DEFAULTS["seed"],
) -> str:
    """Analyse the column `score` against the classes in `label`, and return the result as text.

    Parameters
    ----------
    positive, negative
        The labels of the classes. Two labels need only one of them, and 0/1, true/false, yes/no
        and their like neither.
    out
        A folder for the tables.
    versus
        A second score of the same cases, to compare with the first.
    lower
        Low scores speak for a positive. The direction is never taken from the data.
    partial_fpf
        The false-positive fraction up to which the partial AUC is taken.
    """
    if not 0 < partial_fpf <= 1:
        raise InputError(f"--partial-fpf is {partial_fpf}. Give a fraction up to 1, such as 0.1.")
    if seed < 0:
        raise InputError(f"--seed is {seed}. Give a whole number from 0 up.")
    columns = [score, versus] if versus else [score]
    groups, left_out = read_scores(path, columns, label, positive, negative)
    direction, sign = ("lower", -1) if lower else ("higher", 1)
    analyses = [
        Analysis(low.name, direction, low.to_numpy(), high.to_numpy(), sign, seed=seed)
        for low, high in zip(*groups.values(), strict=True)
    ]
    results = roc_tables(analyses, pairwise(analyses), partial_fpf)
    classes = " against ".join(f"{name} (n = {len(groups[name])})" for name in reversed(groups))
    lines = []
    for one in analyses:
        lines += [f"A {direction} {one.score} as a sign of {label} = {classes}", ""]
        lines += _describe(one, results)
    lines += map(_describe_comparison, results["comparison"].to_dicts())
    if left_out:
        lines.append(f"Rows left out for want of a score or one of these labels: {left_out}.")
    if out is not None:
        _write(results, out)
        lines.append(f"The tables are in {out}")
    return "\n".join(lines).rstrip()


def _write(results: dict[str, pl.DataFrame], out: Path) -> None:
    """Replace only tables with linmed's own header, and check all before touching any."""
    paths = {out / f"{name}.tsv": table for name, table in results.items()}
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    for path, table in paths.items():
        if os.path.lexists(path) and not (path.is_file() and _has_header(path, table.columns)):
            raise InputError(
                f"{path} was not written by linmed roc, which needs its name. Move it away, or "
                "choose another --out."
            )
    out.mkdir(parents=True, exist_ok=True)
    for path, table in paths.items():
        path.unlink(missing_ok=True)  # so that no table of an earlier analysis stays behind
        if not table.is_empty():
            write_tsv(table, path)


def _has_header(path: Path, columns: list[str]) -> bool:
    header = ("\t".join(columns) + "\n").encode()
    with path.open("rb") as file:
        return file.read(len(header)) == header


def _describe(analysis: Analysis, results: dict[str, pl.DataFrame]) -> list[str]:
    rows = results["summary"].filter(score=analysis.score).to_dicts()
    lead = next(row for row in rows if row["lead"])
    cells = [["", f"AUC (s.e.) {LEVEL:.0%} interval", "TPF at FPF 0.05", "TPF at FPF 0.10"]]
    cells += [
        [row["model"], *(_estimate(row, name) for name in ("auc", *QUOTED_FPF))]
        for row in sorted(rows, key=lambda row: not row["lead"])
        if row["auc"] is not None
    ]
    sentences = [lead["note"]]
    if analysis.unfittable and analysis.unfittable != analysis.objection:
        sentences.append(f"No model is fitted: {analysis.unfittable}.")
    if (lead["auc_high"] or 1) < 0.5:
        other = "leave out --lower" if analysis.sign < 0 else "add --lower"
        sentences.append(f"The score runs the other way. If that is expected, {other}.")
    if lead["threshold"] is not None:
        sentences.append(
            f"Best threshold: {lead['threshold']:.6g}, with sensitivity {lead['sensitivity']:.4f} "
            f"and specificity {lead['specificity']:.4f}."
        )
    sentences.append(f"Partial AUC up to FPF {lead['partial_fpf']:g}: {lead['partial_auc']:.4f}.")
    sentences += [
        f"ESN fit of the {fit['group']}s: mu {fit['mu']:.6g}, sigma {fit['sigma']:.5g}, "
        f"epsilon {fit['epsilon']:.4f} (p = {fit['skewness_p']:.2g} for no skewness)."
        for fit in results["fits"].filter(score=analysis.score).iter_rows(named=True)
    ]
    return [
        *("{:11}{:32}{:32}{}".format(*row) for row in cells),
        "",
        *(textwrap.fill(sentence, 100, subsequent_indent="  ") for sentence in sentences),
        "",
    ]


def _estimate(row: Row, name: str) -> str:
    value, se, low, high = (row[name + part] for part in ("", "_se", "_low", "_high"))
    return f"{value:.4f}" + ("" if se is None else f" ({se:.4f}) {low:.4f}-{high:.4f}")


def _describe_comparison(row: Row) -> str:
    text = f"Empirical AUC of {row['score']} minus that of {row['versus']}: {row['difference']:.4f}"
    if row["p"] is None:
        return f"{text}."
    return f"{text} ({row['low']:.4f} to {row['high']:.4f}), DeLong's paired p = {row['p']:.3g}."
