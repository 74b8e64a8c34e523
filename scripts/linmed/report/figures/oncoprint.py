"""Which samples carry the leading peaks and arms, beside their burden and phenotypes."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from linmed.associate.features import PLACE, Features, level_features
from linmed.associate.phenotypes import Phenotype
from linmed.core.states import SIGNS
from linmed.report import palette, words
from linmed.report.figures.strip import (
    MM_PER_LETTER,
    NEUTRAL_GREY,
    PIXELS,
    add_state_key,
    feature_label,
    paint,
    rgba,
    shortened,
)
from linmed.report.findings import UNFLAGGED, Findings
from linmed.report.style import TWO_COLUMNS_MM, add_axes, new_figure

PEAKS, ARMS = 18, 12
LEFT_MM, WIDTH_MM, ROW_MM, BURDEN_MM = 30, 143, 2.8, 10
MOST_RULED_SAMPLES = 120
UNKNOWN = "#ffffff"


def oncoprint_figure(findings: Findings, phenotypes: Sequence[Phenotype]) -> Figure:
    """Sort the samples by the first phenotype that has classes, and then by the rows in turn."""
    blocks = [block for block in _leading_features(findings) if block.table.height]
    burden = findings.burden.fill_null(0)
    keys = [p.values for p in phenotypes if p.classes][:1]
    keys += [-row.clip(0, most) for most in (1, 2) for block in blocks for row in block.states]
    order = np.lexsort([-burden["fraction_altered"].to_numpy(), *keys[::-1]])

    used = np.cumsum([0, *(len(phenotype.classes) for phenotype in phenotypes)])
    bars = list(map(_colours, phenotypes, used))
    rows = len(phenotypes) + sum(block.table.height for block in blocks)
    height = BURDEN_MM + ROW_MM * (rows + sum(_grid(key)[0] for _, key in bars)) + 20
    figure = new_figure(height)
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
        paint(axes, cells, names, size=5.5)
        axes.set_axis_off()
        return axes

    if phenotypes:
        add_rows(np.array([bar for bar, _ in bars]), [shortened(p.name, 20) for p in phenotypes])
    for block in blocks:
        names = [
            f"{shortened(feature_label(name), 15)} {call}"
            for name, call in findings.hedged(block.table)["feature", "call"].rows()
        ]
        axes = add_rows(_state_colours(block), names)
        level = f"{block.table['level'][0].title()}s"
        axes.text(-0.19 * PIXELS, 0.5, level, rotation=90, ha="center", va="center")
        shares = block.carriers.mean(axis=1, where=block.known)
        for row, share in enumerate(shares if len(order) > 1 else []):
            y = (row + 0.5) / len(names)
            axes.text(1.048 * PIXELS, y, words.percent(share), ha="right", va="center", size=5.5)
    caption = words.count(len(order), "sample") + "; white is unknown"
    figure.text(0.55, 1 - (top + 1.5) / height, caption, ha="center", size=5.5)
    for phenotype, (_, handles) in zip(phenotypes, bars, strict=True):
        lines, columns = _grid(handles)
        x, y = (LEFT_MM - 1.2) / TWO_COLUMNS_MM, 1 - (top + 2.8) / height
        figure.text(x, y - 2.7 / height, shortened(phenotype.name, 20), ha="right", size=5.5)
        figure.legend(handles=handles, loc="upper left", bbox_to_anchor=(x, y), ncols=columns)
        top += ROW_MM * lines
    return figure


def _leading_features(findings: Findings) -> tuple[Features, Features]:
    """Return the most significant peaks and the most often changed arms, commonest first."""
    best = findings.peaks.filter(UNFLAGGED).sort("q", maintain_order=True)[:PEAKS]
    chosen = findings.peak_states.join(best, [*PLACE, "call"], "semi", maintain_order="left")
    peaks = level_features(findings.cohort, "peak", chosen)
    arms = level_features(findings.cohort, "arm", findings.arm_states)

    def commonest(features: Features) -> NDArray[np.intp]:
        return np.argsort(-np.count_nonzero(features.states > 0, axis=1), kind="stable")

    return peaks.take(commonest(peaks)), arms.take(commonest(arms)[:ARMS])


def _state_colours(features: Features) -> NDArray[np.uint8]:
    sign = features.table["call"].replace_strict(SIGNS).to_numpy()[:, None]
    colours = rgba(*palette.STATES[:2], NEUTRAL_GREY, *palette.STATES[3:], UNKNOWN)
    return colours[np.where(features.states < 0, -1, 2 + sign * features.states)]


def _colours(phenotype: Phenotype, used: int) -> tuple[NDArray[np.uint8], list[Patch]]:
    """Return the samples' colours and their key. Earlier bars have `used` some of the colours."""
    values, names = phenotype.values, phenotype.classes
    if names:
        keys = rgba(*np.resize(np.roll(palette.CLASSES, -used), len(names)))
        if len(names) > len(palette.CLASSES):  # so many, such as stages, tend to have an order
            keys = colormaps["viridis"](np.linspace(0, 1, len(names)), bytes=True)
        colours = keys[np.nan_to_num(values).astype(int)]
    else:
        ends = np.nanmin(values), np.nanmax(values)
        keys = colormaps["Purples"](np.array([0.2, 1.0]), bytes=True)
        colours = colormaps["Purples"](np.interp(values, ends, (0.2, 1)), bytes=True)
        names = (f"from {ends[0]:.4g}", f"to {ends[1]:.4g}")
    pairs = zip(keys / 255, names, strict=True)
    handles = [Patch(color=colour, label=shortened(name, 30)) for colour, name in pairs]
    return np.where(np.isnan(values)[:, None], rgba(UNKNOWN), colours), handles


def _grid(handles: list[Patch]) -> tuple[int, int]:
    """Return the lines and columns of a legend."""
    widest = max(MM_PER_LETTER * len(str(handle.get_label())) + 6 for handle in handles)
    columns = int(WIDTH_MM // widest)
    return -(-len(handles) // columns), columns


def _draw_burden(axes: Axes, burden: pl.DataFrame) -> None:
    edges = np.arange(burden.height + 1)
    for column, colour in ("fraction_altered", 3), ("fraction_lost", 1):
        heights = np.append(burden[column], 0)
        axes.fill_between(edges, heights, step="post", color=palette.STATES[colour], lw=0)
    most = max(np.ceil(10 * burden["fraction_altered"].to_numpy().max()) / 10, 0.1)
    axes.set(xlim=(0, burden.height), ylim=(0, most), ylabel="Genome\naltered")
    axes.set_yticks([0, most], ["0", words.percent(most)])
    axes.xaxis.set_visible(False)
