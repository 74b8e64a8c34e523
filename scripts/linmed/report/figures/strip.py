"""A stretch of the genome across a figure, and what every track along it needs."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from linmed.core.intervals import Floats
from linmed.report import palette
from linmed.report.axis import GenomeAxis, Positions
from linmed.report.style import add_axes

LEFT_MM, WIDTH_MM = 20, 160
PIXELS = 945  # two printed dots each, so that one probe's call is still visible
MM_PER_LETTER = 1.25
NEUTRAL_GREY = "#e7eaee"  # where no change must be told from no state


@dataclass(frozen=True)
class Strip:
    """The places `left:right` of an axis, `PIXELS` wide. No call, however short, is lost."""

    axis: GenomeAxis
    cytobands: pl.DataFrame
    left: int
    right: int

    @classmethod
    def whole(cls, axis: GenomeAxis, cytobands: pl.DataFrame) -> "Strip":
        """Return the strip of the whole genome."""
        return cls(axis, cytobands, 0, axis.length)

    def x(self, places: Positions) -> Floats:
        """Return places on the axis as pixels from the left."""
        return np.multiply(places - self.left, PIXELS / (self.right - self.left))

    def track(self, figure: Figure, top: float, height: float) -> Axes:
        """Add axes along the strip, with a rule between chromosomes."""
        axes = add_axes(figure, LEFT_MM, top, WIDTH_MM, height)
        axes.set_xlim(0, PIXELS)
        axes.xaxis.set_visible(False)
        axes.spines["bottom"].set_visible(False)
        axes.yaxis.set_label_coords(-0.07, 0.5)
        borders = self.x(self.axis.chromosomes["offset"].to_numpy()[1:]).repeat(3)
        heights, place = np.resize([0, 1, np.nan], borders.size), axes.get_xaxis_transform()
        axes.add_artist(
            Line2D(borders, heights, lw=0.3, color=palette.RULE, transform=place, zorder=1)
        )
        return axes

    def highest(self, values: NDArray[np.number], breaks: Positions | None = None) -> Floats:
        """Return the highest value of the probes in each pixel, or NaN where there is none.

        With `breaks`, each value holds from that probe up to the next.
        """
        first, stop = self._probes
        ranges = np.c_[first, stop]
        if breaks is not None:
            ranges = np.c_[breaks.searchsorted(first, "right") - 1, breaks.searchsorted(stop)]
        highest = np.fmax.reduceat(np.append(values, np.float32(np.nan)), ranges.ravel())[::2]
        return np.where(stop > first, highest, np.nan)

    @cached_property
    def _probes(self) -> tuple[Positions, Positions]:
        edges = np.linspace(self.left, self.right, PIXELS + 1).astype(np.int64)
        first = self.axis.right.searchsorted(edges[:-1], "right")
        return first, np.maximum.accumulate(self.axis.left).searchsorted(edges[1:])

    def picture(
        self, rows: Positions, spans: tuple[Positions, Positions], codes: Positions, height: int
    ) -> NDArray[np.int8]:
        """Return `height` × pixels of the spans' codes. Short spans cover long, and strong weak."""
        first, stop = (np.floor(self.x(places)).astype(np.int64) for places in spans)
        stop = np.maximum(stop, first + 1)
        strokes = np.c_[rows, first.clip(0), stop.clip(0), codes]
        picture = np.zeros((height, PIXELS), np.int8)
        for row, begin, end, code in strokes[np.lexsort((np.abs(codes), first - stop))].tolist():
            picture[row, begin:end] = code
        return picture

    def state_picture(self, states: pl.DataFrame, samples: list[int]) -> NDArray[np.uint8]:
        """Return samples × pixels, in the colours of their states."""
        runs = states.filter(pl.col("sample").is_in(samples), pl.col("state") != 0)
        rows = runs["sample"].replace_strict(samples, range(len(samples)), return_dtype=pl.Int64)
        first, stop, state = runs["first", "stop", "state"].to_numpy().T
        spans = self.axis.left[first], self.axis.right[stop - 1]
        return rgba(*palette.STATES)[self.picture(rows.to_numpy(), spans, state, len(samples)) + 2]

    def spans(self, table: pl.DataFrame) -> tuple[Positions, Positions]:
        """Return the places of `chrom start end` on the axis."""
        return self.axis.at(table, "start") - 1, self.axis.at(table, "end")

    def centres(self, table: pl.DataFrame) -> Floats:
        """Return the middles of `chrom start end`, in pixels."""
        return self.x(np.add(*self.spans(table)) // 2)

    def ideogram(self, figure: Figure, top: float) -> Axes:
        """Draw the cytobands."""
        axes, bands = self.track(figure, top, height=2), self.axis.covered(self.cytobands)
        stains = list(palette.STAINS)
        codes = np.array([stains.index(s) if s in stains else 0 for s in bands["stain"]], int)
        picture = self.picture(np.zeros_like(codes), self.spans(bands), codes, 1)
        paint(axes, rgba(*palette.STAINS.values())[picture])
        axes.set_axis_off()
        return axes

    def chromosomes(self, figure: Figure, top: float) -> None:
        """Draw the ideogram of the whole genome, with the chromosomes' names."""
        axes, chromosomes = self.ideogram(figure, top), self.axis.chromosomes
        centres = self.x((chromosomes["offset"] + chromosomes["length"] // 2).to_numpy())
        for chrom, x in zip(chromosomes["chrom"], spread(centres, 2.9), strict=True):
            axes.text(x, 2.2, chrom.removeprefix("chr"), ha="center", size=5.5)
        axes.text(-8, 2.2, "Chromosome", ha="right", size=6)


def spread(centres: Floats, gap_mm: float) -> Floats:
    """Return the places nearest to `centres` that keep their order and lie a gap apart."""
    order = np.argsort(centres, kind="stable")
    gaps = np.arange(len(order)) * gap_mm * PIXELS / WIDTH_MM
    packed = isotonic_regression(centres[order] - gaps).x.clip(8, PIXELS - gaps.max(initial=0))
    return (packed + gaps)[np.argsort(order)]


def add_state_key(figure: Figure, *more: Line2D) -> None:
    """Explain the colours of the states, and any lines, in the top right corner."""
    keys = [
        Patch(color=colour, label=name)
        for colour, name in zip(palette.STATES, palette.STATE_NAMES, strict=True)
        if colour != palette.STATES[2]
    ]
    figure.legend(handles=[*keys, *more], loc="upper right", ncols=len(keys) + len(more))


def fill(axes: Axes, base: float, tips: Floats, colour: str) -> None:
    """Draw a bar from `base` in each pixel."""
    tips = np.where(np.isnan(tips), base, tips)
    x = np.repeat(np.arange(PIXELS + 1), 2)
    outline = np.c_[x, np.r_[base, np.repeat(tips, 2), base]]
    axes.add_artist(Polygon(outline, color=colour, lw=0, zorder=2))


def paint(
    axes: Axes, picture: NDArray[np.uint8], names: list[str] | None = None, size: float = 6
) -> None:
    """Fill the axes with a picture, and name its equal bands on the left."""
    axes.add_artist(_Picture(picture))
    axes.set(xlim=(0, PIXELS), ylim=(1, 0))
    axes.set_yticks([])
    # Plain text is several times cheaper to draw than ticks.
    for row, name in enumerate(names := names or []):
        axes.text(-8, (row + 0.5) / len(names), name, ha="right", va="center", size=size)


class _Picture(Artist):
    """Colours that fill their axes. `imshow` takes many times as long, by way of floats."""

    zorder = 2

    def __init__(self, colours: NDArray[np.uint8]) -> None:
        super().__init__()
        self.colours = np.ascontiguousarray(colours[::-1])

    def draw(self, renderer: Any) -> None:
        left, bottom, width, height = self.get_clip_box().bounds  # type: ignore[union-attr]
        context = renderer.new_gc()
        if renderer.option_scale_image():
            renderer.draw_image(
                context, left, bottom, self.colours, Affine2D().scale(width, height)
            )
        else:
            dots = self.colours
            for axis, size in (1, round(width)), (0, round(height)):
                dots = dots.take((2 * np.arange(size) + 1) * dots.shape[axis] // (2 * size), axis)
            renderer.draw_image(context, round(left), round(bottom), dots)
        context.restore()


def rgba(*colours: str) -> NDArray[np.uint8]:
    """Return a row of four bytes for each colour."""
    return np.rint(to_rgba_array(colours) * 255).astype(np.uint8)


def feature_label(name: str) -> str:
    """Return a feature's name for a figure. That of a peak without a target is its locus.

    >>> feature_label("chr7:23950000-24040816"), feature_label("MYC")
    ('chr7:23.9 Mb', 'MYC')
    """
    locus = re.fullmatch(r"(chr\w+):(\d+)-\d+", name)
    return f"{locus[1]}:{int(locus[2]) / 1e6:.1f} Mb" if locus else shortened(name, 20)


def shortened(name: str, most: int = 14) -> str:
    """Cut the middle: names in one cohort tend to differ at either end."""
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"
