"""The main results for people: the sentences that `linmed reproduce` prints, and `tables.md`."""

from collections.abc import Iterable, Mapping
from itertools import chain, product

import polars as pl

from linmed.core.words import listing
from linmed.report.palette import MODEL_NAMES
from linmed.report.words import Row, percent
from linmed.reproduce.example_2 import SHARES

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


def summary(tables: Mapping[str, pl.DataFrame]) -> list[str]:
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


def markdown_tables(tables: Mapping[str, pl.DataFrame]) -> str:
    """Return the legend, then one table under a heading for each experiment."""
    sections = {
        "Example 1: share of probes with t̂ ≠ t": _example_1(tables["example_1"]),
        "Example 2: true- and false-positive rates at n = 100": _example_2(tables["example_2"]),
        "Example 3: share of cohorts in which a stretch is found": _example_3(tables["example_3"]),
        "Appendix A: the ratio that the estimator takes to be 1": _appendix(tables["appendix_a"]),
        "98 scenarios: mean and largest absolute bias": _biases(tables["esbn_scenarios"]),
        "Table 1: estimated AUC": _table_1(tables["esbn_table_1"]),
        "Chest depth": _chest_depth(tables["chest_depth"]),
    }
    parts = [LEGEND, *(f"### {title}\n\n{table}" for title, table in sections.items())]
    return "\n\n".join(parts) + "\n"


def _example_1(rates: pl.DataFrame) -> str:
    return _grid("a", ((f"{r['a']:g}", f"n = {r['n']}", _mean(r, 4)) for r in rates.to_dicts()))


def _example_2(rates: pl.DataFrame) -> str:
    cells = (
        (f"{r['a']:g}, {r['pi']:g}", f"{NAMES[method]} {rate.upper()}", _mean(r, 4))
        for method, rate in product(("linear_median", "adaptive", "cghmcr"), ("tp", "fp"))
        for r in rates.filter(n=100, method=method, rate=rate).to_dicts()
    )
    return _grid("a, π", cells)


def _example_3(recovery: pl.DataFrame) -> str:
    cells = (
        (f"{r['first']}–{r['last']}, t = {r['copies']}", NAMES[r["method"]], _mean(r, 2))
        for r in recovery.to_dicts()
    )
    return _grid("Probes", cells)


def _appendix(ratios: pl.DataFrame) -> str:
    rows = ratios.filter(pl.col("t") % 2 == 1, pl.col("pi").is_in(SHARES)).to_dicts()
    return _grid("π", ((f"{r['pi']:g}", f"t = {r['t']}", _mean(r, 3)) for r in rows))


def _biases(scenarios: pl.DataFrame) -> str:
    groups = scenarios.group_by("model", "quantity", maintain_order=True)
    sizes = {key: rows["bias"].abs().to_numpy() for key, rows in groups}
    cells = (
        (NAMES[model], NAMES[quantity], f"{size.mean():.3f}, {size.max():.3f}")
        for (model, quantity), size in sizes.items()
    )
    return _grid("Model", cells)


def _table_1(aucs: pl.DataFrame) -> str:
    cells = (
        (f"{r['epsilon0']:g}, {r['epsilon1']:g}", column, text)
        for r in aucs.to_dicts()
        for column, text in {"True": f"{r['true']:.3f}", NAMES[r["model"]]: _mean(r, 3)}.items()
    )
    return _grid("ε₀, ε₁", cells)


def _chest_depth(estimates: pl.DataFrame) -> str:
    def text(row: Row) -> str:
        return format(row["estimate"], ".2g" if row["quantity"] == "p" else ".4f") + _beside(row, 4)

    rows = estimates.drop_nulls("published").to_dicts()
    return _grid("", ((NAMES[r["quantity"]], NAMES[r["subject"]], text(r)) for r in rows))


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


def _grid(corner: str, cells: Iterable[tuple[str, str, str]]) -> str:
    """Lay out (row, column, text) cells, with rows and columns in the order they first appear."""
    rows: dict[str, dict[str, str]] = {}
    for row, column, text in cells:
        rows.setdefault(row, {})[column] = text
    columns = list(dict.fromkeys(chain(*rows.values())))
    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(texts.get(column, "") for column in columns)] for row, texts in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
