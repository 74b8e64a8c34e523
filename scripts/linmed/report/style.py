"""The look of every matplotlib figure, and how figures are saved.

Axes are placed in millimetres, because a layout engine would draw each figure twice more.
"""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from isal import isal_zlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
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
    "text.hinting": "no_hinting",  # which is for screens, and slow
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
    "legend.fontsize": 5.5,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.0,
    "svg.hashsalt": "linmed",
    "pdf.compression": 1,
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
FORMATS = (".pdf", ".svg", ".png")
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
    if (suffix := path.suffix.casefold()) == ".png":
        path.write_bytes(_png(figure))
    else:
        figure.savefig(path, metadata={"CreationDate" if suffix == ".pdf" else "Date": None})


def save_figure(figure: Figure, stem: Path) -> None:
    """Write `stem`.pdf and `stem`.png."""
    for suffix in ".pdf", ".png":
        write_figure(figure, Path(f"{stem}{suffix}"))


def _png(figure: Figure) -> bytes:
    """Pillow's encoder takes over half as long as the drawing does, and ISA-L's next to nothing."""
    (canvas := FigureCanvasAgg(figure)).draw()
    width, height = canvas.get_width_height()
    rows = np.insert(np.reshape(canvas.buffer_rgba(), (height, -1)), 0, 0, axis=1)  # unfiltered
    per_metre = round(1000 * DPI / MM_PER_INCH)
    chunks = [
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0),  # RGBA in bytes
        b"pHYs" + struct.pack(">2IB", per_metre, per_metre, 1),
        b"IDAT" + isal_zlib.compress(rows.data, 1),
        b"IEND",
    ]
    framed = ((len(c) - 4).to_bytes(4) + c + isal_zlib.crc32(c).to_bytes(4) for c in chunks)
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed])
