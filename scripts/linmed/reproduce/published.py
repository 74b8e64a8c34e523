"""The numbers that the papers print, and how ours are set beside them."""

from pathlib import Path

import polars as pl

MC_ERRORS = 3  # how far apart two simulations of the same design may be


def beside_example_2(rates: pl.DataFrame) -> pl.DataFrame:
    """Add the published rates to ours. cghMCR gets rows of its own, with only those."""
    keys = ["n", "a", "pi", "method", "rate"]
    both = rates.join(_printed("example_2"), keys, how="full", coalesce=True).sort(keys)
    return both.with_columns(agrees=_means_agree(replicates=50, last_digit=1e-4))


def beside_example_3(recovery: pl.DataFrame) -> pl.DataFrame:
    """Add the paper's verdict on its one cohort: CBS missed the stretches of two probes."""
    short = pl.col("last") - pl.col("first") == 1
    verdict = pl.when(short & (pl.col("method") == "cbs")).then(pl.lit("missed"))
    verdict_or_found = verdict.when(pl.col("method") != "adaptive").then(pl.lit("found"))
    return recovery.with_columns(published=verdict_or_found)


def beside_table_1(scenarios: pl.DataFrame) -> pl.DataFrame:
    """Return the scenarios that make Table 1, with its published values."""
    keys = ["epsilon0", "epsilon1", "model"]
    ours = scenarios.filter(mu1=1, quantity="auc").drop("mu1", "quantity")
    both = ours.join(_printed("table_1"), keys, maintain_order="left")
    return both.with_columns(agrees=_means_agree(replicates=1000, last_digit=1e-3))


def beside_chest_depth(estimates: pl.DataFrame) -> pl.DataFrame:
    """Add the published values, and whether ours are within one unit of their last digit."""
    both = estimates.join(
        _printed("chest_depth"), ["subject", "quantity"], "left", maintain_order="left"
    )
    published, ours = pl.col("published"), pl.col("estimate")
    number = published.str.strip_prefix("< ").cast(pl.Float64)
    last_digit = 0.1 ** published.str.split(".").list.last().str.len_chars()
    agrees = pl.when(published.str.starts_with("<")).then(ours < number)
    return both.with_columns(agrees=agrees.otherwise((ours - number).abs() <= last_digit))


def _printed(name: str) -> pl.DataFrame:
    path = Path(__file__).with_name("printed") / f"{name}.tsv"
    return pl.read_csv(path, separator="\t", comment_prefix="#", glob=False)


def _means_agree(replicates: int, last_digit: float) -> pl.Expr:
    """Allow for the Monte Carlo error of both means, and for the paper's rounding."""
    ours = pl.col("replicates")
    # Pooled, because the s.d. of a few replicates of a rare event is often far too small.
    squares = (ours - 1) * pl.col("sd") ** 2 + (replicates - 1) * pl.col("published_sd") ** 2
    error = (squares / (ours + replicates - 2) * (1 / ours + 1 / replicates)).sqrt()
    return (pl.col("mean") - pl.col("published")).abs() <= MC_ERRORS * error + last_digit / 2
