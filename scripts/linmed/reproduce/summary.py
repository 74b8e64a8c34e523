"""What `linmed reproduce` prints, and its names for methods and quantities."""

from collections.abc import Mapping

import polars as pl

from linmed.core.words import listing
from linmed.report.palette import MODEL_NAMES
from linmed.report.words import percent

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
