"""The main results for people: the sentences that `linmed reproduce` prints, and `tables.md`."""

from collections.abc import Iterable, Mapping
from itertools import chain, product

import polars as pl

from linmed.core.words import listing
from linmed.report.palette import MODEL_NAMES
from linmed.report.words import Row, percent
from linmed.reproduce.example_2 import SHARES

Tables = Mapping[str, pl.DataFrame]
Cells = Iterable[tuple[str, str, str]]  # row, column, text
NAMES = MODEL_NAMES | {
    "linear_median": "Linear-median",
    "adaptive": "Adaptive",
    "cghmcr": "cghMCR",
    "cbs": "CBS",
    "women": "Women",
    "men": "Men",
    "auc": "AUC",
    "auc_se": "s.e. of AUC",
    "tpf_05": "t₀.₀₅",
    "tpf_05_se": "s.e. of t₀.₀₅",
    "tpf_10": "t₀.₁₀",
    "tpf_10_se": "s.e. of t₀.₁₀",
    "epsilon": "ε",
    "p": "p of ε = 0",
}
LEGEND = (
    "Cells give linmed's mean ± its Monte Carlo error, with the published value in brackets. "
    "A † marks one that differs by more than Monte Carlo error and rounding explain."
)


def summary(tables: Tables) -> list[str]:
    """Say how many published values are met, and what the simulations show."""
    rates, scenarios = tables["example_2"], tables["esbn_scenarios"]

    def agreeing(name: str) -> str:
        agrees = tables[name]["agrees"]
        return f"{agrees.sum()} of {agrees.count()}"

    def worst_fp(method: str) -> str:
        return percent(max(rates.filter(n=100, method=method, rate="fp")["mean"]))

    def worst_bias(model: str) -> str:
        return f"{max(scenarios.filter(model=model, quantity='tpf_05')['bias'].abs()):.3f}"

    gap = tables["example_3"].filter(first=203).select("method", "mean").rows()
    return [
        f"Published values that ours agree with: {agreeing('example_2')} in Example 2, "
        f"{agreeing('esbn_table_1')} in Table 1 and {agreeing('chest_depth')} for chest depth.",
        f"Example 2, n = 100: the false-positive rate reaches {worst_fp('linear_median')} "
        f"for the linear median and {worst_fp('adaptive')} for the adaptive caller.",
        "Example 3, cohorts in which the gap at probes 203–204 is found: "
        f"{listing([f'{NAMES[method]} {percent(share)}' for method, share in gap])}.",
        f"98 scenarios: sensitivity at 95% specificity is off by up to {worst_bias('binormal')} "
        f"under the binormal model and {worst_bias('esbn')} under ESBN.",
    ]


def markdown_tables(tables: Tables) -> str:
    """Return the legend, then one table under a heading for each experiment."""
    sections = {
        "Example 1: share of probes with t̂ ≠ t": ("a", _example_1),
        "Example 2: true- and false-positive rates at n = 100": ("a, π", _example_2),
        "Example 3: share of cohorts in which a stretch is found": ("Probes", _example_3),
        "Appendix A: the ratio that the estimator takes to be 1": ("π", _appendix),
        "98 scenarios: mean and largest absolute bias": ("Model", _biases),
        "Table 1: estimated AUC": ("ε₀, ε₁", _table_1),
        "Chest depth": ("", _chest_depth),
    }
    parts = (
        f"### {title}\n\n{_grid(key, cells(tables))}" for title, (key, cells) in sections.items()
    )
    return "\n\n".join([LEGEND, *parts]) + "\n"


def _example_1(tables: Tables) -> Cells:
    for row in tables["example_1"].to_dicts():
        yield f"{row['a']:g}", f"n = {row['n']}", _mean(row, 4)


def _example_2(tables: Tables) -> Cells:
    for method, rate in product(("linear_median", "adaptive", "cghmcr"), ("tp", "fp")):
        for row in tables["example_2"].filter(n=100, method=method, rate=rate).to_dicts():
            yield f"{row['a']:g}, {row['pi']:g}", f"{NAMES[method]} {rate.upper()}", _mean(row, 4)


def _example_3(tables: Tables) -> Cells:
    for row in tables["example_3"].to_dicts():
        yield "{first}–{last}, t = {copies}".format(**row), NAMES[row["method"]], _mean(row, 2)


def _appendix(tables: Tables) -> Cells:
    for row in tables["appendix_a"].to_dicts():
        if row["t"] % 2 and row["pi"] in SHARES:
            yield f"{row['pi']:g}", f"t = {row['t']}", _mean(row, 3)


def _biases(tables: Tables) -> Cells:
    for rows in tables["esbn_scenarios"].partition_by("model", "quantity"):
        size = rows["bias"].abs().to_numpy()
        yield (
            NAMES[rows["model"][0]],
            NAMES[rows["quantity"][0]],
            f"{size.mean():.3f}, {size.max():.3f}",
        )


def _table_1(tables: Tables) -> Cells:
    for row in tables["esbn_table_1"].to_dicts():
        scenario = "{epsilon0:g}, {epsilon1:g}".format(**row)
        yield scenario, "True", f"{row['true']:.3f}"
        yield scenario, NAMES[row["model"]], _mean(row, 3)


def _chest_depth(tables: Tables) -> Cells:
    for row in tables["chest_depth"].drop_nulls("published").to_dicts():
        estimate = format(row["estimate"], ".2g" if row["quantity"] == "p" else ".4f")
        yield NAMES[row["quantity"]], NAMES[row["subject"]], estimate + _beside(row, 4)


def _mean(row: Row, digits: int) -> str:
    if row["mean"] is None:
        return _beside(row, digits).strip()
    return f"{row['mean']:.{digits}f} ± {row['mc_error']:.{digits}f}{_beside(row, digits)}"


def _beside(row: Row, digits: int) -> str:
    published = row.get("published")
    if published is None:
        return ""
    printed = published if isinstance(published, str) else f"{published:.{digits}f}"
    return f" [{printed}]" + (" †" if row.get("agrees") is False else "")


def _grid(corner: str, cells: Cells) -> str:
    """Lay out the cells, with rows and columns in the order they first appear."""
    rows: dict[str, dict[str, str]] = {}
    for row, column, text in cells:
        rows.setdefault(row, {})[column] = text
    columns = list(dict.fromkeys(chain(*rows.values())))
    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(texts.get(column, "") for column in columns)] for row, texts in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
