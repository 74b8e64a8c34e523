"""What lies under the short shared changes: each sample's long segments."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.cohort import Cohort
from linmed.core.intervals import probe_edges
from linmed.core.states import bridged_segments
from linmed.estimate.adaptive.priors import SHORT


def background_segments(cohort: Cohort) -> pl.DataFrame:
    """Return the bridged segments, with the `sign` of their state, a `level` and a `certainty`.

    A short segment may be a faulty probe, which only the cohort can tell. So it has the level of
    its closer long neighbour, and no certainty unless that neighbour agrees with it.
    """
    segments = bridged_segments(cohort, probe_edges(cohort.probes)).with_columns(
        sign=pl.col("state").sign(), level="mean"
    )
    if cohort.samples["segmented"].all():
        return segments
    segmented = pl.lit(cohort.samples["segmented"]).gather("sample")
    long = pl.when(segmented | (pl.col("probes") > SHORT))
    long = long.then(pl.struct("level", "sign", "certainty"))
    before, after = (
        fill.over("sample", "chrom") for fill in (long.forward_fill(), long.backward_fill())
    )
    gaps = [(pl.col(side).struct["level"] - pl.col("mean")).abs() for side in ("before", "after")]
    closer = pl.when(gaps[0] <= gaps[1]).then("before").otherwise(pl.coalesce("after", "before"))
    agrees = closer.struct["sign"] == pl.col("sign")
    return (
        segments.with_columns(before=before, after=after)
        .with_columns(
            level=closer.struct["level"].fill_null(0),
            certainty=(closer.struct["certainty"] * agrees).fill_null(0),
        )
        .drop("before", "after")
    )


class Stretch:
    """Some rows of the samples that have probes: their values, and the segments under them."""

    def __init__(self, cohort: Cohort, segments: pl.DataFrame, rows: slice) -> None:
        probed = ~cohort.samples["segmented"].to_numpy()
        first, stop, sample = (segments[name].to_numpy() for name in ("first", "stop", "sample"))
        own = np.flatnonzero((stop > rows.start) & (first < rows.stop) & probed[sample])
        self.log2 = cohort.log2[slice(None) if probed.all() else np.flatnonzero(probed), rows]
        self.rows, self._segments = rows, segments[own]
        ends = np.column_stack([first[own], stop[own]]).clip(rows.start, rows.stop) - rows.start
        ends += (probed.cumsum() - 1)[sample[own], None] * self.log2.shape[1]
        self._lengths = np.diff(ends.ravel(), prepend=0, append=self.log2.size)

    def painted(self, column: str, elsewhere: float = 0) -> NDArray[np.float32]:
        """Return samples × probes of a column of the segments."""
        pieces = np.full(self._lengths.size, elsewhere, np.float32)
        pieces[1::2] = self._segments[column].to_numpy()
        return np.repeat(pieces, self._lengths).reshape(self.log2.shape)
