"""The carrier calls, arranged for drawing: by probe, by pixel, and by similarity."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from linmed.core.intervals import coverage
from linmed.core.states import SIGNS
from linmed.report.results import Results

SIMILARITY_BINS = 400


def carrier_cells(results: Results) -> pl.DataFrame:
    """Return the carrier calls as `sample first stop state`: rows of the samples and probes."""
    axis, calls, probes = results.axis, results.carriers, results.cohort.probes
    first = np.searchsorted(axis.at(probes, "start"), axis.at(calls, "start"))
    stop = np.searchsorted(
        np.maximum.accumulate(axis.at(probes, "end")), axis.at(calls, "end"), side="right"
    )
    first = first.clip(max=probes.height - 1)
    return pl.DataFrame(
        {
            "sample": calls["sample"].cast(pl.Enum(results.samples)).to_physical().cast(pl.Int32),
            "first": first,
            "stop": np.maximum(stop, first + 1),
            "state": calls["state"].cast(pl.Int8),
        }
    )


def share_layers(results: Results, cells: pl.DataFrame) -> dict[int, NDArray[np.float64]]:
    """Return each probe's share of samples that are at least as far from neutral as each state."""
    first, stop, state = (cells[name].to_numpy() for name in ("first", "stop", "state"))
    layers = {}
    for call, sign in SIGNS.items():
        altered, strongly = (
            coverage(first, stop, results.frequency.height, sign * state >= least)
            for least in (1, 2)
        )
        layers[sign] = results.frequency[f"{call}_share"].to_numpy()
        layers[2 * sign] = layers[sign] * strongly / altered.clip(1)
    return layers


def state_picture(results: Results, cells: pl.DataFrame, width: int) -> NDArray[np.int8]:
    """Return states, samples × pixels. Short calls cover long ones, and strong ones weak."""
    axis = results.axis
    left, right = axis.left[cells["first"]], axis.right[cells["stop"].to_numpy() - 1]
    first, stop = axis.pixels(left, right, width)
    strokes = np.c_[cells["sample"], first, stop, cells["state"]]
    picture = np.zeros((len(results.samples), width), np.int8)
    order = np.lexsort((cells["state"].abs(), first - stop))
    for sample, begin, end, state in strokes[order].tolist():
        picture[sample, begin:end] = state
    return picture


def similarity_order(results: Results, cells: pl.DataFrame) -> list[int]:
    """Return the samples in an order that keeps similar broad changes together."""
    axis = results.axis
    centres = (np.arange(SIMILARITY_BINS) + 0.5) * axis.length / SIMILARITY_BINS
    probes = np.searchsorted(axis.right, centres)
    steps = np.zeros((len(results.samples), SIMILARITY_BINS + 1), np.float32)
    sample, sign = cells["sample"].to_numpy(), cells["state"].sign().to_numpy()
    np.add.at(steps, (sample, np.searchsorted(probes, cells["first"])), sign)
    np.add.at(steps, (sample, np.searchsorted(probes, cells["stop"])), -sign)
    return short_path(steps.cumsum(axis=1))


def short_path(points: NDArray[np.float32]) -> list[int]:
    """Return a short path through the rows, by farthest insertion, from the one nearest zero.

    The rows hold small integers, so their products are exact and the order is reproducible.

    >>> short_path(np.array([[5], [0], [9], [2]], np.float32))
    [1, 3, 0, 2]
    """
    products = points @ points.T
    squares = products.diagonal()
    distance = np.sqrt(squares[:, None] + squares - 2 * products)
    path = np.array([squares.argmin()])
    to_path = distance[path[0]].copy()
    for _ in range(len(points) - 1):
        to_path[path] = -1
        new = to_path.argmax()
        near = distance[new, path]
        detours = np.r_[near[:-1] + near[1:] - distance[path[:-1], path[1:]], near[-1]]
        path = np.insert(path, detours.argmin() + 1, new)
        to_path = np.minimum(to_path, distance[new])
    return path.tolist()
