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
from linmed.core.states import SIGNS
from linmed.core.tables import as_polars, row_for_row

_SHARES = {  # of the states from -2 to 2
    "gain_share": [0, 0, 0, 1, 1],
    "loss_share": [1, 1, 0, 0, 0],
    "amplified_share": [0, 0, 0, 0, 1],
    "deep_loss_share": [1, 0, 0, 0, 0],
}
_MOST_GAINED = 250  # copies; no array measures more


def gene_table(
    cohort: Cohort, calls: Any, medians: Any, peaks: Any, states: Any, log2: Any
) -> pl.DataFrame:
    """Return a row per gene locus, as `genes.tsv` has it; nulls where no probe speaks for it.

    The tables are those of `call_shared`, `linear_median_table`, `focal_peaks`, `gene_states` and
    `gene_log2`. A gene is called when any of its probes is, in the direction of most of them.
    """
    genes = cohort.genes.select(LOCUS)
    table = _from_probes(genes, *(row_for_row(each, cohort.probes) for each in (calls, medians)))
    signs = table["call"].replace_strict(SIGNS, default=0, return_dtype=pl.Int8).to_numpy()
    carried = _from_samples(cohort, signs, row_for_row(states, genes), row_for_row(log2, genes))
    copies = pl.when(pl.col("call").is_not_null()).then(carried["copy_number"])
    return table.with_columns(copy_number=copies).hstack(
        [*carried.drop("copy_number"), *_from_peaks(genes, as_polars(peaks))]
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
    by_state = np.zeros((5, signs.size), np.int32)
    by_change = np.zeros((_MOST_GAINED + 1, signs.size), np.int32)
    samples = cohort.samples.height
    for columns in zip(states.get_columns()[-samples:], log2.get_columns()[-samples:], strict=True):
        state, ratios = (column.cast(pl.Float32).to_numpy(writable=True) for column in columns)
        _count(state, ratios, signs, by_state, by_change)
    up_to = by_change.cumsum(axis=0, out=by_change)
    change = np.count_nonzero(up_to < up_to[-1] / 2, axis=0)
    measured = pl.Series(by_state.sum(axis=0))
    shares = {name: pl.Series(counted @ by_state) / measured for name, counted in _SHARES.items()}
    return pl.DataFrame(shares | {"copy_number": 2 + signs * change.clip(1)}).fill_nan(None)


@kernel
def _count(
    states: Ratios,
    log2: Ratios,
    signs: NDArray[np.int8],
    by_state: NDArray[np.int32],
    by_change: NDArray[np.int32],
) -> None:
    """Add one sample. A carrier has the copies that it measures, or its state's if that is more."""
    for gene, state in enumerate(states):
        if not np.isnan(state):
            by_state[int(state) + 2, gene] += 1
        if state * signs[gene] > 0 and not np.isnan(log2[gene]):
            change = max(signs[gene] * (2 * np.exp2(log2[gene]) - 2), abs(state))
            by_change[round(min(change, _MOST_GAINED)), gene] += 1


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
