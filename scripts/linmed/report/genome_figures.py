"""The journal figures that run along the genome."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon
from numpy.typing import NDArray

from linmed.core.states import SIGNS
from linmed.report import palette, words
from linmed.report.axis import GenomeAxis, spread
from linmed.report.heatmap import carrier_cells, share_layers, similarity_order, state_picture
from linmed.report.results import Results
from linmed.report.style import add_axes, has_letters, new_figure

LEFT_MM, WIDTH_MM = 20, 160
PIXELS = 945  # two printed dots each, so that one probe's call is still visible
LABELS_PER_SIDE = 10
LABEL_ROWS = 3
LABEL_MM_PER_LETTER = 1.25
MOST_NAMED_SAMPLES = 60
MOST_PI_ROWS = 5


def genome_figure(results: Results) -> Figure:
    """Draw the shares gained and lost with the peaks, the linear median, and both callers."""
    figure = new_figure(117)
    _add_key(figure)
    _draw_shares(_track(figure, results.axis, top=6, height=56), results)
    _draw_median(_track(figure, results.axis, top=65, height=20), results)
    _draw_calls(_track(figure, results.axis, top=88, height=19), results)
    _draw_ideogram(figure, results, top=108.5)
    return figure


def samples_figure(results: Results) -> Figure:
    """Draw every sample's carrier calls, with similar samples side by side."""
    cells = carrier_cells(results)
    order = similarity_order(results, cells)
    height = float(np.clip(2.2 * len(order), 14, 125))
    figure = new_figure(height + 17)
    axes = _track(figure, results.axis, top=7, height=height)
    _paint(axes, _rgba(*palette.STATES)[state_picture(results, cells, PIXELS)[order] + 2])
    axes.set_yticks([])
    if len(order) <= MOST_NAMED_SAMPLES and has_letters("".join(results.samples)):
        _name_rows(axes, [_shortened(results.samples[sample]) for sample in order], size=5)
    else:
        axes.set_ylabel(words.count(len(order), "sample"))
    _add_key(figure)
    _draw_ideogram(figure, results, top=height + 8.5)
    return figure


def _add_key(figure: Figure) -> None:
    keys = [
        Patch(color=colour, label=name)
        for colour, name in zip(palette.STATES, palette.STATE_NAMES, strict=True)
        if colour != palette.STATES[2]
    ]
    figure.legend(handles=keys, loc="upper right", ncols=len(keys), handlelength=1)


def _track(figure: Figure, axis: GenomeAxis, top: float, height: float) -> Axes:
    axes = add_axes(figure, LEFT_MM, top, WIDTH_MM, height)
    axes.set(xlim=(0, PIXELS), xticks=[])
    axes.xaxis.set_visible(False)
    axes.spines["bottom"].set_visible(False)
    borders = axis.chromosomes["offset"].to_numpy()[1:] * PIXELS / axis.length
    axes.vlines(borders, 0, 1, palette.RULE, lw=0.3, transform=axes.get_xaxis_transform(), zorder=1)
    return axes


def _draw_shares(axes: Axes, results: Results) -> None:
    layers = share_layers(results, carrier_cells(results))
    for call, sign in SIGNS.items():
        shares, strong = (results.axis.highest(layers[n * sign], PIXELS) for n in (1, 2))
        _fill(axes, 0, sign * shares, palette.STATES[2 + sign])
        _fill(axes, 0, sign * strong, palette.STATES[2 + 2 * sign])
        axes.axhline(
            sign * results.config["min_share"], color=palette.MUTED, lw=0.4, ls=(0, (4, 4))
        )
        _label_peaks(axes, results, call, sign * np.nan_to_num(shares))
        name = "Gained" if call == "gain" else "Lost"
        x, colour = -0.062 * PIXELS, palette.CALLS[call]
        axes.text(x, sign * 0.5, name, color=colour, ha="center", va="center", rotation=90)
    axes.axhline(0, color=palette.MUTED, lw=0.5)
    axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["100%", "50%", "0", "50%", "100%"])
    axes.set_ylim(-1.5, 1.5)
    axes.spines["left"].set_bounds(-1, 1)
    axes.set_ylabel("Share of samples")
    axes.yaxis.set_label_coords(-0.08, 0.5)


def _label_peaks(axes: Axes, results: Results, call: str, tips: NDArray[np.float64]) -> None:
    """Label the strongest peaks in rows, leaving out any that would touch another."""
    peaks = results.named_peaks.filter(call=call, germline=False).head(LABELS_PER_SIDE)
    axis, sign = results.axis, 1 if call == "gain" else -1
    centres = (
        (axis.at(peaks, "summit_start") + axis.at(peaks, "summit_end")) / 2 * PIXELS / axis.length
    )
    rows: list[list[tuple[float, float]]] = [[] for _ in range(LABEL_ROWS)]
    for peak, x in zip(peaks.iter_rows(named=True), centres, strict=True):
        label = _shortened(peak["label"], 40)
        half = (len(label) + 2) * LABEL_MM_PER_LETTER * PIXELS / WIDTH_MM / 2
        middle = min(max(x, half), PIXELS - half)
        for level, row in enumerate(rows):
            if all(abs(middle - other) >= half + reach for other, reach in row):
                row.append((middle, half))
                y = 1.1 + 0.15 * level
                tip = tips[min(int(x), PIXELS - 1)]
                axes.plot([x, x], [tip, sign * (y - 0.06)], color=palette.MUTED, lw=0.3, zorder=1.5)
                box = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
                axes.text(middle, sign * y, label, ha="center", va="center", size=5.5, bbox=box)
                break


def _draw_median(axes: Axes, results: Results) -> None:
    median = results.linear_median["median"].to_numpy()
    high, low = results.axis.highest(median, PIXELS), -results.axis.highest(-median, PIXELS)
    _fill(axes, 1, np.maximum(high, 1), palette.GAIN)
    _fill(axes, 1, np.minimum(low, 1), palette.LOSS)
    axes.axhline(1, color=palette.MUTED, lw=0.5)
    axes.set_ylim(
        np.fmin.reduce(low, initial=0.75) - 0.03, np.fmax.reduce(high, initial=1.25) + 0.03
    )
    axes.locator_params("y", nbins=5)
    axes.set_ylabel("Linear median")


def _draw_calls(axes: Axes, results: Results) -> None:
    grid = list(results.pi_grid.items())
    shown = [
        grid[index]
        for index in np.unique(np.linspace(0, len(grid) - 1, MOST_PI_ROWS).round()).astype(int)
    ]
    signs = {f"π = {pi:g}": (results.linear_median[name] - 2).to_numpy() for pi, name in shown}
    signs["Adaptive"] = results.call_signs
    # Each row has a half for gains and a half for losses, so that neither hides the other.
    picture = np.zeros((len(signs), 7, PIXELS), np.int8)
    for row, sign in zip(picture, signs.values(), strict=True):
        row[1:3] = results.axis.highest(sign, PIXELS) > 0
        row[3:5] = 2 * (results.axis.highest(-sign, PIXELS) > 0)
    _paint(
        axes,
        _rgba(palette.STATES[2], palette.GAIN, palette.LOSS)[picture[:, :6].reshape(-1, PIXELS)],
    )
    axes.set_yticks([])
    _name_rows(axes, list(signs), size=6)
    axes.set_ylabel("Calls")
    axes.yaxis.set_label_coords(-0.08, 0.5)


def _draw_ideogram(figure: Figure, results: Results, top: float) -> None:
    axis = results.axis
    axes = _track(figure, axis, top, height=2)
    bands, stains = axis.covered(results.cytobands), np.zeros(PIXELS, np.int64)
    codes = bands["stain"].replace_strict(
        list(palette.STAINS), range(len(palette.STAINS)), default=0, return_dtype=pl.Int64
    )
    rows, pixels = spread(*axis.pixels(axis.at(bands, "start"), axis.at(bands, "end"), PIXELS))
    stains[pixels] = codes.to_numpy()[rows]
    _paint(axes, _rgba(*palette.STAINS.values())[stains[None]])
    axes.set_axis_off()
    free_from = -np.inf
    for chrom, offset, length in axis.chromosomes["chrom", "offset", "length"].rows():
        name, centre = chrom.removeprefix("chr"), (offset + length / 2) / axis.length
        half = (len(name) + 0.2) * 1.25 / WIDTH_MM / 2
        crowded = centre - half < free_from
        free_from = free_from if crowded else centre + half
        y = -1.6 if crowded else -0.4
        axes.text(centre, y, name, ha="center", va="top", size=5.5, transform=axes.transAxes)
    axes.text(-0.008, -0.4, "Chromosome", ha="right", va="top", size=6, transform=axes.transAxes)


def _fill(axes: Axes, base: float, tips: NDArray[np.float64], colour: str) -> None:
    tips = np.where(np.isnan(tips), base, tips)
    x = np.repeat(np.arange(PIXELS + 1), 2)
    outline = np.c_[x, np.r_[base, np.repeat(tips, 2), base]]
    axes.add_artist(Polygon(outline, color=colour, lw=0, zorder=2))


def _paint(axes: Axes, picture: NDArray[np.uint8]) -> None:
    axes.imshow(picture, aspect="auto", interpolation="none", extent=(0, PIXELS, 1, 0), zorder=2)


def _name_rows(axes: Axes, names: list[str], size: float) -> None:
    # Plain text is several times cheaper to draw than ticks.
    for row, name in enumerate(names):
        y = 1 - (row + 0.5) / len(names)
        axes.text(-0.008, y, name, ha="right", va="center", size=size, transform=axes.transAxes)


def _rgba(*colours: str) -> NDArray[np.uint8]:
    return np.rint(to_rgba_array(colours) * 255).astype(np.uint8)


def _shortened(name: str, most: int = 14) -> str:
    """Cut the middle: names in one cohort tend to differ at either end."""
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"
