"""Which samples carry the leading peaks and arms, beside their burden and phenotypes."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from linmed.associate.features import PLACE, Features, level_features
from linmed.associate.phenotypes import Floats, Phenotype
from linmed.core.states import SIGNS
from linmed.report import palette, words
from linmed.report.figures.strip import (
    MM_PER_LETTER,
    NEUTRAL,
    PIXELS,
    add_state_key,
    feature_label,
    paint,
    rgba,
    shortened,
)
from linmed.report.findings import Findings
from linmed.report.style import add_axes, new_figure

PEAKS, ARMS = 18, 12
LEFT_MM, WIDTH_MM, ROW_MM, BURDEN_MM = 27, 146, 2.8, 10
MOST_RULED_SAMPLES = 120
UNKNOWN = "#ffffff"


def oncoprint_figure(findings: Findings, phenotypes: Sequence[Phenotype]) -> Figure:
    """Sort the samples by the first phenotype that has classes, and then by the rows in turn."""
    blocks = [block for block in _leading_features(findings) if block.table.height]
    burden = findings.burden.fill_null(0)
    keys = [p.values for p in phenotypes if p.classes][:1]
    keys += [-row.clip(0, most) for most in (1, 2) for block in blocks for row in block.states]
    order = np.lexsort([-burden["fraction_altered"].to_numpy(), *keys[::-1]])

    lines = [line for phenotype in phenotypes for line in _key_lines(phenotype)]
    rows = len(phenotypes) + sum(block.table.height for block in blocks) + len(lines)
    figure = new_figure(BURDEN_MM + ROW_MM * rows + 22)
    add_state_key(figure)
    _draw_burden(add_axes(figure, LEFT_MM, 7, WIDTH_MM, BURDEN_MM), burden[order])
    top = BURDEN_MM + 8.5

    def add_rows(picture: NDArray[np.uint8], names: list[str]) -> Axes:
        nonlocal top
        axes = add_axes(figure, LEFT_MM, top, WIDTH_MM, ROW_MM * len(names))
        top += ROW_MM * len(names) + 1.5
        cells = picture[:, order].repeat(12, axis=0)
        cells[::12] = cells[11::12] = 255
        if len(order) <= MOST_RULED_SAMPLES:
            cells = cells.repeat(width := PIXELS // len(order), axis=1)
            cells[:, ::width] = 255
        paint(axes, cells, [shortened(name, 20) for name in names], size=5.5)
        axes.set_axis_off()
        return axes

    if phenotypes:
        add_rows(
            np.array([_colours(p, p.values) for p in phenotypes]), [p.name for p in phenotypes]
        )
    for block in blocks:
        names = [
            f"{feature_label(name)} {call}" for name, call in block.table["feature", "call"].rows()
        ]
        axes = add_rows(_state_colours(block), names)
        for row, share in enumerate(
            block.carriers.mean(axis=1, where=block.known) if len(order) > 1 else []
        ):
            y = (row + 0.5) / len(names)
            axes.text(1.048 * PIXELS, y, words.percent(share), ha="right", va="center", size=5.5)
    _draw_key(figure, words.count(len(order), "sample") + "; white is unknown", lines, top)
    return figure


def _leading_features(findings: Findings) -> tuple[Features, Features]:
    """Return the most significant peaks and the most often changed arms, commonest first."""
    best = (
        findings.peaks.filter(pl.col("flag").is_null()).sort("q", maintain_order=True).head(PEAKS)
    )
    chosen = findings.peak_states.join(best, [*PLACE, "call"], "semi", maintain_order="left")
    peaks = level_features(findings.cohort, "peak", chosen)
    arms = level_features(findings.cohort, "arm", findings.arm_states)

    def commonest(features: Features) -> NDArray[np.intp]:
        return np.argsort(-np.count_nonzero(features.states > 0, axis=1), kind="stable")

    return peaks.take(commonest(peaks)), arms.take(commonest(arms)[:ARMS])


def _state_colours(features: Features) -> NDArray[np.uint8]:
    sign = features.table["call"].replace_strict(SIGNS).to_numpy()[:, None]
    colours = rgba(*palette.STATES[:2], NEUTRAL, *palette.STATES[3:], UNKNOWN)
    return colours[np.where(features.states < 0, -1, 2 + sign * features.states)]


def _colours(phenotype: Phenotype, values: Floats) -> NDArray[np.uint8]:
    if phenotype.classes:
        colours = rgba(*palette.CLASSES)[np.nan_to_num(values).astype(int) % len(palette.CLASSES)]
    else:
        low, high = np.nanmin(phenotype.values), np.nanmax(phenotype.values)
        colours = colormaps["Purples"](0.2 + 0.8 * (values - low) / (high - low), bytes=True)
    return np.where(np.isnan(values)[:, None], rgba(UNKNOWN), colours)


KeyLine = tuple[str, list[tuple[float, NDArray[np.uint8], str]]]


def _key_lines(phenotype: Phenotype) -> list[KeyLine]:
    """Return lines of a name and of entries, each with its millimetres from the left."""
    if phenotype.classes:
        values, names = np.arange(float(len(phenotype.classes))), list(phenotype.classes)
    else:
        values = np.linspace(np.nanmin(phenotype.values), np.nanmax(phenotype.values), 3)
        names = [f"{value:.4g}" for value in values]
    lines: list[KeyLine] = [(shortened(phenotype.name, 20), [])]
    x = 0.0
    for colour, name in zip(_colours(phenotype, values), names, strict=True):
        width = MM_PER_LETTER * len(name := shortened(name, 30)) + 6
        if x + width > WIDTH_MM:
            lines, x = [*lines, ("", [])], 0
        lines[-1][1].append((x, colour, name))
        x += width
    return lines


def _draw_key(figure: Figure, caption: str, lines: list[KeyLine], top: float) -> None:
    axes = add_axes(figure, LEFT_MM, top, WIDTH_MM, ROW_MM * (len(lines) + 1))
    axes.set(xlim=(0, WIDTH_MM), ylim=(len(lines) + 0.5, -0.5))
    axes.set_axis_off()
    axes.text(WIDTH_MM / 2, 0, caption, ha="center", va="center", size=5.5)
    for y, (name, entries) in enumerate(lines, start=1):
        axes.text(-1.2, y, name, ha="right", va="center", size=5.5)
        for x, colour, label in entries:
            axes.plot(x + 1, y, "s", color=colour / 255, ms=5, mew=0, clip_on=False)
            axes.text(x + 2.6, y, label, va="center", size=5.5)


def _draw_burden(axes: Axes, burden: pl.DataFrame) -> None:
    edges = np.arange(burden.height + 1)
    for column, colour in ("fraction_altered", 3), ("fraction_lost", 1):
        heights = np.append(burden[column], 0)
        axes.fill_between(edges, heights, step="post", color=palette.STATES[colour], lw=0)
    most = max(np.ceil(10 * burden["fraction_altered"].to_numpy().max()) / 10, 0.1)
    axes.set(xlim=(0, burden.height), ylim=(0, most), ylabel="Genome\naltered")
    axes.set_yticks([0, most], ["0", words.percent(most)])
    axes.xaxis.set_visible(False)
