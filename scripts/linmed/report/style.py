"""The look of every matplotlib figure, and how figures are saved.

    with journal_style():
        figure = new_figure(height_mm=60)
        axes = add_axes(figure, left=15, top=5, width=160, height=45)
        ...
        save_figure(figure, folder / "name")

Axes are placed in millimetres, because a layout engine would draw each figure twice more.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, findfont, fontManager, get_font

from linmed.report.palette import INK, MUTED

ONE_COLUMN_MM, TWO_COLUMNS_MM = 89, 183
MM_PER_INCH = 25.4
DPI = 300
FONT_FILE = Path(__file__).parent / "fonts" / "DejaVuSans-subset.ttf"
FONT = FontEntry(fname=str(FONT_FILE), name="linmed", size="scalable")
STYLE: dict[Any, Any] = {
    "font.family": [FONT.name, "DejaVu Sans"],  # both are bundled, so every machine draws the same
    "font.size": 6.5,
    "text.color": INK,
    "text.parse_math": False,  # a dollar sign in a name stays a dollar sign
    "text.usetex": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.5,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 7,
    "axes.titley": 1.0,
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.0,
    "svg.hashsalt": "linmed",
    "pdf.fonttype": 42,  # journals ask for TrueType, which stays editable text
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "color": MUTED,
            "labelcolor": INK,
            "labelsize": 6,
            "major.pad": 2,
            "major.size": 2,
            "major.width": 0.5,
        }.items()
    },
}
FORMATS: dict[str, dict[str, Any]] = {
    ".pdf": {"metadata": {"CreationDate": None}},
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 1}},
}
_SETTINGS_IN_USE = threading.RLock()


@contextmanager
def journal_style() -> Iterator[None]:
    """Use the style, whatever the user's matplotlibrc says. Threads take turns: it is global."""
    with _SETTINGS_IN_USE, matplotlib.rc_context():
        if FONT not in fontManager.ttflist:
            fontManager.ttflist.append(FONT)
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        yield


def has_letters(text: str) -> bool:
    """Tell whether the fonts can draw all of a text, which in Chinese, say, they cannot."""
    return set(map(ord, text)) <= get_font(findfont("DejaVu Sans")).get_charmap().keys()


def new_figure(height_mm: float, width_mm: float = TWO_COLUMNS_MM) -> Figure:
    """Return an empty figure, two journal columns wide unless told otherwise."""
    return Figure(figsize=(width_mm / MM_PER_INCH, height_mm / MM_PER_INCH), dpi=DPI)


def notice_figure(text: str) -> Figure:
    """Return a figure that says why there is nothing to draw."""
    figure = new_figure(10)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


def add_axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Add axes, measured in millimetres from the figure's top left corner."""
    across, down = figure.get_size_inches() * MM_PER_INCH
    axes = figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )
    # Fixed places spare measuring every tick label at every draw.
    axes.xaxis.set_label_coords(0.5, -5.5 / height)
    axes.yaxis.set_label_coords(-8 / width, 0.5)
    return axes


def write_figure(figure: Figure, path: Path) -> None:
    """Write one of the `FORMATS`. None carries a date, so a rerun gives the same bytes."""
    figure.savefig(path, **FORMATS[path.suffix.casefold()])


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `stem`.pdf and `stem`.png."""
    for suffix in ".pdf", ".png":
        write_figure(figure, Path(f"{stem}{suffix}"))
