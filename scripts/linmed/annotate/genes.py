"""The cohort's result at each gene."""

from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from linmed.annotate.by_sample import LOCUS, Ratios, gene_spans
from linmed.core.cohort import Cohort
from linmed.core.compiled import kernel
from linmed.core.intervals import overlaps
from linmed.core.states import SIGNS, UNMEASURED
from linmed.core.tables import as_polars

SHARES = ("gain_share", "loss_share", "amplified_share", "deep_loss_share")
_GENES_AT_ONCE = 2000


def gene_table(
    cohort: Cohort, calls: Any, medians: Any, peaks: Any, states: Any, log2: Any
) -> pl.DataFrame:
    """Return a row per gene locus, as `genes.tsv` has it; nulls where no probe speaks for it.

    The tables are those of `call_shared`, `linear_median_table`, `focal_peaks`, `gene_states` and
    `gene_log2`. A gene is called when any of its probes is, in the direction of most of them.
    """
    genes = cohort.genes.select(LOCUS)
    table = _from_probes(genes, as_polars(calls), as_polars(medians))
    signs = table["call"].replace_strict(SIGNS, default=0, return_dtype=pl.Int8).to_numpy()
    carried = _from_samples(cohort, signs, as_polars(states), as_polars(log2))
    copies = pl.when(pl.col("call").is_not_null()).then(carried["copy_number"])
    return table.with_columns(copy_number=copies).hstack(
        [*carried.select(SHARES), *_from_peaks(genes, as_polars(peaks))]
    )


def _from_probes(genes: pl.DataFrame, calls: pl.DataFrame, medians: pl.DataFrame) -> pl.DataFrame:
    """Take `pi` and `q` from the middle called probe by π, and the median from the middle one."""
    links = (
        gene_spans(genes, medians, medians["n"].to_numpy() > 0)
        .select("gene", "distance", probe=pl.int_ranges("first", "stop"))
        .explode("probe")
    )
    links = links.filter(medians["n"][links["probe"]] > 0)
    by_call = (
        links.hstack(calls["call", "copy_number", "pi", "q"][links["probe"]])
        .sort("gene", "pi", "probe")
        .group_by("gene", "call", maintain_order=True)
        .agg(_middle(pl.col("copy_number", "pi", "q")), votes=pl.len())
        .sort("gene", pl.col("call") == "neutral", -pl.col("votes").cast(pl.Int64), "q", "call")
        .unique("gene", keep="first", maintain_order=True)
    )
    by_median = (
        links.with_columns(medians["median"][links["probe"]])
        .sort("gene", "median", "probe")
        .group_by("gene", maintain_order=True)
        .agg(_middle(pl.col("probe", "distance")), linked=pl.len())
    )
    found = by_call.hstack(by_median.drop("gene")).hstack(
        medians.select("median", cs.starts_with("cn_"))[by_median["probe"]]
    )
    return _on_genes(genes, found.rename({"gene": "row"})).select(
        *LOCUS,
        pl.when(pl.col("distance") == 0).then("linked").otherwise(0).alias("probes"),
        *("distance", "call"),
        (pl.col("votes") < pl.col("linked")).alias("partial"),
        *("copy_number", "pi", "q", "median", cs.starts_with("cn_")),
    )


def _from_samples(
    cohort: Cohort, signs: NDArray[np.int8], states: pl.DataFrame, log2: pl.DataFrame
) -> pl.DataFrame:
    """Return the share of each state, and the copies of the median carrier of each gene's call."""
    samples, steps = cohort.samples.height, cohort.samples["step"].cast(pl.Float64).to_numpy()
    found = np.full((signs.size, len(SHARES) + 1), np.nan)
    for first in range(0, signs.size, _GENES_AT_ONCE):
        rows = slice(first, first + _GENES_AT_ONCE)
        state = states[rows, -samples:].cast(pl.Int8).fill_null(UNMEASURED).to_numpy(order="c")
        ratios = np.exp2(log2[rows, -samples:].to_numpy(order="c"), dtype=np.float32)
        _count(state, ratios, steps, signs[rows], found[rows])
    table = pl.DataFrame(found, [*SHARES, "copy_number"], orient="row").fill_nan(None)
    return table.cast({"copy_number": pl.Int64})


@kernel
def _count(
    states: NDArray[np.int8],
    ratios: Ratios,
    steps: NDArray[np.float64],
    signs: NDArray[np.int8],
    found: NDArray[np.float64],
) -> None:
    moves = np.empty(steps.size)
    for gene, sign in enumerate(signs):
        counts, carriers = np.zeros(5), 0
        for sample, state in enumerate(states[gene]):
            if state != UNMEASURED:
                counts[state + 2] += 1
                if state * sign > 0 and not np.isnan(ratios[gene, sample]):
                    moves[carriers] = sign * (ratios[gene, sample] - 1) / steps[sample]
                    carriers += 1
        for column, count in enumerate((counts[3:].sum(), counts[:2].sum(), counts[4], counts[0])):
            found[gene, column] = count / counts.sum()
        move = max(np.rint(np.median(moves[:carriers])), 1) if carriers else 1
        found[gene, 4] = max(2 + sign * move, 0)


def _from_peaks(genes: pl.DataFrame, peaks: pl.DataFrame) -> pl.DataFrame:
    """Return the unflagged peak whose target each gene is, or else the best that holds it."""
    peaks = peaks.filter(pl.col("flag").is_null())
    gene, peak = overlaps(genes, peaks)
    named = peaks.select(peak="target", peak_call="call", peak_q="q")[peak].with_columns(row=gene)
    other = named["peak"].ne_missing(genes["gene"][gene])
    best = named.sort(other, "peak_q", maintain_order=True).unique("row", keep="first")
    return _on_genes(genes, best).drop(*LOCUS)


def _on_genes(genes: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    numbered = genes.with_columns(row=np.arange(genes.height))
    return numbered.join(found, on="row", how="left", maintain_order="left").drop("row")


def _middle(values: pl.Expr) -> pl.Expr:
    return values.get((pl.len() - 1) // 2)
