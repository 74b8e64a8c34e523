"""A stretch of the genome across a figure, and what every track along it needs."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon
from numpy.typing import NDArray

from linmed.associate.phenotypes import Floats
from linmed.report import palette
from linmed.report.axis import GenomeAxis, Positions
from linmed.report.style import add_axes

LEFT_MM, WIDTH_MM = 20, 160
PIXELS = 945  # two printed dots each, so that one probe's call is still visible
MM_PER_LETTER = 1.25
NEUTRAL = "#e7eaee"  # where no change must be told from no state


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
        return (places - self.left) * (PIXELS / (self.right - self.left))

    def track(self, figure: Figure, top: float, height: float) -> Axes:
        """Add axes along the strip, with a rule between chromosomes."""
        axes = add_axes(figure, LEFT_MM, top, WIDTH_MM, height)
        axes.set_xlim(0, PIXELS)
        axes.xaxis.set_visible(False)
        axes.spines["bottom"].set_visible(False)
        axes.yaxis.set_label_coords(-0.07, 0.5)
        borders = self.x(self.axis.chromosomes["offset"].to_numpy()[1:]).repeat(3)
        heights = np.resize([0, 1, np.nan], borders.size)
        place = axes.get_xaxis_transform()
        axes.plot(borders, heights, palette.RULE, lw=0.3, transform=place, zorder=1)
        return axes

    def highest(self, values: NDArray[np.number]) -> Floats:
        """Return the highest value of the probes in each pixel, or NaN where there is none."""
        first, stop = self._probes
        highest = np.fmax.reduceat(np.append(values, np.nan), np.c_[first, stop].ravel())[::2]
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
        axes, free_from = self.ideogram(figure, top), -np.inf
        for chrom, offset, length in self.axis.chromosomes["chrom", "offset", "length"].rows():
            name, centre = chrom.removeprefix("chr"), (offset + length / 2) / self.axis.length
            half = (len(name) + 0.2) * MM_PER_LETTER / WIDTH_MM / 2
            crowded = centre - half < free_from
            free_from = free_from if crowded else centre + half
            y = -1.6 if crowded else -0.4
            axes.text(centre, y, name, ha="center", va="top", size=5.5, transform=axes.transAxes)
        axes.text(
            -0.008, -0.4, "Chromosome", ha="right", va="top", size=6, transform=axes.transAxes
        )


def stacked(labels: list[str], centres: Floats, rows: int) -> list[tuple[int, float, int]]:
    """Return the number, x and row of each label that does not touch an earlier one."""
    taken: list[list[tuple[float, float]]] = [[] for _ in range(rows)]
    places = []
    for number, (label, x) in enumerate(zip(labels, centres, strict=True)):
        half = (len(label) + 2) * MM_PER_LETTER * PIXELS / WIDTH_MM / 2
        middle = min(max(x, half), PIXELS - half)
        for level, row in enumerate(taken):
            if all(abs(middle - other) >= half + reach for other, reach in row):
                row.append((middle, half))
                places.append((number, middle, level))
                break
    return places


def add_state_key(figure: Figure) -> None:
    """Explain the colours of the states, in the top right corner."""
    keys = [
        Patch(color=colour, label=name)
        for colour, name in zip(palette.STATES, palette.STATE_NAMES, strict=True)
        if colour != palette.STATES[2]
    ]
    figure.legend(handles=keys, loc="upper right", ncols=len(keys), handlelength=1)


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
    axes.imshow(picture, aspect="auto", interpolation="none", extent=(0, PIXELS, 1, 0), zorder=2)
    axes.set_yticks([])
    # Plain text is several times cheaper to draw than ticks.
    for row, name in enumerate(names := names or []):
        y = 1 - (row + 0.5) / len(names)
        axes.text(-0.008, y, name, ha="right", va="center", size=size, transform=axes.transAxes)


def rgba(*colours: str) -> NDArray[np.uint8]:
    """Return a row of four bytes for each colour."""
    return np.rint(to_rgba_array(colours) * 255).astype(np.uint8)


def feature_label(name: str, most: int = 15) -> str:
    """Return a feature's name for a figure. That of a peak without a target is its locus.

    >>> feature_label("chr7:23950000-24040816"), feature_label("MYC")
    ('chr7:23.9 Mb', 'MYC')
    """
    locus = re.fullmatch(r"(chr\w+):(\d+)-\d+", name)
    return f"{locus[1]}:{int(locus[2]) / 1e6:.1f} Mb" if locus else shortened(name, most)


def shortened(name: str, most: int = 14) -> str:
    """Cut the middle: names in one cohort tend to differ at either end."""
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"
