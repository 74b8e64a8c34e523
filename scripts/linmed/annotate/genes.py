"""Carry the results of probes over to genes."""

from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from linmed.annotate.by_sample import LOCUS, gene_spans
from linmed.core.cohort import Cohort
from linmed.core.intervals import REACH, nearest, overlaps
from linmed.core.states import UNMEASURED, extreme_states, sample_columns
from linmed.core.tables import as_polars, joined

SHARES = ("gain_share", "loss_share", "amplified_share", "deep_loss_share")


def gene_probes(genes: pl.DataFrame, medians: pl.DataFrame) -> pl.DataFrame:
    """Return `gene probe distance`: the rows of `medians` that speak for each row of `genes`.

    These are the measured probes that overlap the gene, or else the nearest within `REACH`.
    """
    measured = np.flatnonzero(medians["n"].to_numpy() > 0)
    probes = medians["chrom", "start", "end"][measured]
    gene, probe = overlaps(genes, probes)
    bare = np.setdiff1d(np.arange(genes.height if probes.height else 0), gene)
    closest, distance = nearest(genes[bare], probes)
    return (
        pl.DataFrame(
            {
                "gene": np.concatenate([gene, bare]),
                "probe": measured[np.concatenate([probe, closest])],
                "distance": np.concatenate([np.zeros_like(gene), distance]),
            }
        )
        .filter(pl.col("distance") <= REACH)
        .sort("gene", "probe")
    )


def gene_calls(
    genes: pl.DataFrame, links: pl.DataFrame, calls: pl.DataFrame, medians: pl.DataFrame
) -> pl.DataFrame:
    """Return a row per gene locus, given its `gene_probes`; nulls where no probe speaks for it.

    A gene is called when any of its probes is, in the direction of most of them, and takes the
    `copy_number`, `pi` and `q` of the middle one by π. Its linear median is its middle probe's.
    """
    linked = links.hstack(calls["call", "copy_number", "pi", "q"][links["probe"]])
    by_call = (
        linked.sort("gene", "pi", "probe")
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
    numbered = genes.select(*LOCUS, row=np.arange(genes.height))
    return numbered.join(
        found.rename({"gene": "row"}), on="row", how="left", maintain_order="left"
    ).select(
        *LOCUS,
        pl.when(pl.col("distance") == 0).then("linked").otherwise(0).alias("probes"),
        *("distance", "call"),
        (pl.col("votes") < pl.col("linked")).alias("partial"),
        *("copy_number", "pi", "q", "median", cs.starts_with("cn_")),
    )


def gene_states(
    genes: pl.DataFrame, links: pl.DataFrame, cohort: Cohort, states: pl.DataFrame
) -> pl.DataFrame:
    """Return `gene chrom start end partial` and each sample's state, from -2 to 2 or null.

    The state is the one furthest from 0 on any of the gene's probes; at a tie it is the loss,
    since a broken gene does not work. `partial` names the samples that have another state too.
    """
    spans = links.group_by("gene", maintain_order=True).agg(
        first=pl.col("probe").min(), stop=pl.col("probe").max() + 1
    )
    linked = spans["gene"].to_numpy()
    table = np.full((cohort.samples.height, genes.height), UNMEASURED, np.int8).T
    table[linked], broken = extreme_states(cohort, states, spans)
    row, sample = np.nonzero(broken)
    partial = joined(cohort.samples["sample"][sample], linked[row], genes.height)
    return sample_columns(genes.select(LOCUS).with_columns(partial=partial), table, cohort)


def gene_table(cohort: Cohort, calls: Any, medians: Any, states: Any, peaks: Any) -> pl.DataFrame:
    """Return a row per gene locus, as `genes.tsv` has it; nulls where no probe speaks for it.

    The tables are those of `call_shared`, `linear_median_table`, `gene_states` and `focal_peaks`.
    A gene is called when any of its probes is, in the direction of most of them.
    """
    genes, calls, medians = cohort.genes.select(LOCUS), as_polars(calls), as_polars(medians)
    links = (
        gene_spans(genes, medians, medians["n"].to_numpy() > 0)
        .select("gene", "distance", probe=pl.int_ranges("first", "stop"))
        .explode("probe")
    )
    table = gene_calls(genes, links.filter(medians["n"][links["probe"]] > 0), calls, medians)
    return table.hstack(_shares(as_polars(states))).hstack(_peaks(genes, peaks))


def _shares(states: pl.DataFrame) -> pl.DataFrame:
    """Return the share of each state, among the samples that have one."""
    counts = np.zeros((len(SHARES) + 1, states.height), np.int32)
    for column in states[:, len(LOCUS) + 1 :]:
        state = column.fill_null(UNMEASURED).cast(pl.Int8).to_numpy()
        measured = state != UNMEASURED
        counts += [measured, state > 0, measured & (state < 0), state == 2, state == -2]
    shares = counts[1:] / np.where(counts[0], counts[0], np.nan)
    return pl.DataFrame(dict(zip(SHARES, shares, strict=True)), nan_to_null=True)


def _peaks(genes: pl.DataFrame, peaks: Any) -> pl.DataFrame:
    """Return the target, direction and q of the best unflagged peak that holds each gene."""
    peaks = as_polars(peaks).filter(pl.col("flag").is_null())
    gene, peak = overlaps(genes, peaks)
    named = peaks.select(peak="target", peak_call="call", peak_q="q")[peak].with_columns(row=gene)
    own = named["peak"] == genes["gene"][gene]
    best = named.sort(~own, "peak_q", maintain_order=True).unique("row", keep="first")
    rows = pl.DataFrame({"row": np.arange(genes.height)})
    return rows.join(best, on="row", how="left", maintain_order="left").drop("row")


def _middle(values: pl.Expr) -> pl.Expr:
    return values.get((pl.len() - 1) // 2)
