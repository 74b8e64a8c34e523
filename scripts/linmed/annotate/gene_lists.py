"""Count the genes of the user's lists by state and π, as the linear-median paper does."""

from collections.abc import Mapping, Sequence

import polars as pl

from linmed.core.states import SIGNS

UNLISTED = "(unlisted)"
_COLUMNS = pl.Schema(
    {"list": pl.String, "score": pl.String, "pi": pl.Float64}
    | dict.fromkeys(("genes", "gain", "loss", "neutral", "unknown"), pl.Int64)
    | dict.fromkeys(("gain_genes", "loss_genes"), pl.String)
)


def count_gene_lists(genes: pl.DataFrame, lists: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Return a row per list and set of calls, given `gene_table`; last come the unlisted genes.

    Symbols match in any case and count once: by their first altered locus, if they have one.
    `unknown` counts those that are not in the annotation, or lie far from every probe.
    """
    genes = genes.with_columns(symbol=pl.col("gene").str.to_uppercase())
    symbols = {name: {gene.upper() for gene in listed} for name, listed in lists.items()}
    symbols[UNLISTED] = set(genes["symbol"]).difference(*symbols.values())
    grid = [name for name in genes.columns if name.startswith("cn_") and name != "cn_adjusted"]
    call_sets = [
        *(("median", float(name.removeprefix("cn_")), pl.col(name) - 2) for name in grid),
        ("adjusted", None, pl.col("cn_adjusted") - 2),
        ("adaptive", None, pl.col("call").replace_strict(SIGNS | {"neutral": 0})),
    ]
    rows = []
    for name, members in symbols.items():
        listed = genes.filter(pl.col("symbol").is_in(members))
        for score, pi, change in call_sets:
            known = (
                listed.select("gene", "symbol", sign=change.cast(pl.Float64).sign())
                .drop_nulls("sign")
                .sort(pl.col("sign") == 0, maintain_order=True)
                .unique("symbol", keep="first", maintain_order=True)
            )
            found = [known.filter(sign=sign)["gene"] for sign in (1, -1, 0)]
            counts = len(members), *map(len, found), len(members) - known.height
            named = (None if name == UNLISTED else ",".join(side) or None for side in found[:2])
            rows.append((name, score, pi, *counts, *named))
    return pl.DataFrame(rows, _COLUMNS, orient="row")
