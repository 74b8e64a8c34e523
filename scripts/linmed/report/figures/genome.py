"""The figures of a cohort along the genome."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from linmed.associate.phenotypes import Phenotype
from linmed.core.intervals import Floats, coverage
from linmed.core.states import SIGNS
from linmed.estimate.linear_median import copy_numbers
from linmed.report import palette, words
from linmed.report.figures.strip import (
    MM_PER_LETTER,
    PIXELS,
    Strip,
    add_state_key,
    feature_label,
    fill,
    paint,
    rgba,
    shortened,
    spread,
)
from linmed.report.findings import UNFLAGGED, Findings
from linmed.report.palette import GAIN, LOSS
from linmed.report.style import DPI, MM_PER_INCH, has_letters, new_figure

MOST_LABELS = 15  # of gains, and of losses
MOST_NAMED_SAMPLES, MOST_DRAWN_SAMPLES = 60, 1000
MOST_PI_ROWS = 5
MOST_DRAWN_CLASSES = 10
LANDSCAPE_MM, CLASS_MM, DIFFERENCES_MM = 40, 24, 10
TRANSPARENT, PALE = palette.STATES[2], "59"  # an opacity


def cohort_shares(strip: Strip, states: pl.DataFrame) -> dict[int, Floats]:
    """Return each pixel's share of samples that are at least as far from neutral as each state."""
    breaks = np.append(0, pl.concat([states["first"], states["stop"]]).unique().sort())
    first, stop = (breaks.searchsorted(states[end], "right") - 1 for end in ("first", "stop"))
    measured, shares = coverage(first, stop, len(breaks)).clip(1), {}
    for level in 1, 2, -1, -2:
        runs = np.sign(level) * states["state"].to_numpy() >= abs(level)
        counts = coverage(first[runs], stop[runs], len(breaks))
        shares[level] = np.nan_to_num(strip.highest(counts / measured, breaks))
    return shares


def landscape_figure(
    findings: Findings, strip: Strip, shares: dict[int, Floats], *, calls: bool = False
) -> Figure:
    """Draw the shares gained and lost, with the peaks, and with `calls` those of both callers."""
    unflagged = findings.named_peaks.filter(UNFLAGGED)
    peaks = {call: unflagged.filter(call=call).head(MOST_LABELS) for call in SIGNS}
    top = 5 + _label_room(peaks["gain"]["label"])
    bottom = top + LANDSCAPE_MM + _label_room(peaks["loss"]["label"])
    figure = new_figure(bottom + 8 + 45 * calls)
    axes = strip.track(figure, top, LANDSCAPE_MM)
    _draw_shares(axes, shares)
    for call, sign in SIGNS.items():
        least = sign * findings.config["min_share"]
        line = axes.axhline(least, color=palette.MUTED, lw=0.4, ls=(0, (4, 4)))
        summits = strip.centres(peaks[call].select("chrom", start="summit_start", end="summit_end"))
        tips = shares[sign][summits.astype(int).clip(max=PIXELS - 1)]
        _label(axes, peaks[call]["label"], summits, sign * tips, sign)
    line.set_label(f"{words.setting_percent(findings.config['min_share'])} of samples")
    add_state_key(figure, line)
    if calls:
        median = findings.linear_median["median"].to_numpy()
        extremes = np.array([strip.highest(median), -strip.highest(-median)])
        _draw_median(strip.track(figure, bottom + 2, height=20), *extremes)
        _draw_calls(strip.track(figure, bottom + 25, height=19), findings, strip, extremes)
    strip.chromosomes(figure, bottom + 1 + 45 * calls)
    return figure


def samples_figure(findings: Findings, strip: Strip) -> Figure:
    """Draw the samples' states, with similar samples side by side."""
    names, order = findings.samples, findings.similarity_order
    count = min(len(order), MOST_DRAWN_SAMPLES)
    order = [order[row * len(order) // count] for row in range(count)]
    height = float(np.clip(2.2 * len(order), 14, 125))
    figure = new_figure(height + 17)
    axes = strip.track(figure, top=7, height=height)
    named = len(order) <= MOST_NAMED_SAMPLES and has_letters("".join(names))
    labels = [shortened(names[sample]) for sample in order if named]
    paint(axes, strip.state_picture(findings.states, order), labels, size=5)
    if not named:
        drawn = f"{len(order):,} of " if len(order) < len(names) else ""
        axes.set_ylabel(drawn + words.count(len(names), "sample"))
    add_state_key(figure)
    strip.chromosomes(figure, top=height + 8.5)
    return figure


def classes_figure(findings: Findings, strip: Strip, phenotype: Phenotype) -> Figure:
    """Draw the shares in each of the largest classes, and mark where the classes differ.

    Numbers are split at their median for the shares, though not for the tests.
    """
    if not phenotype.classes:
        values = phenotype.values
        cut = np.nanmedian(values)
        cut = min(cut, values[values < np.nanmax(values)].max())
        halves = np.where(np.isnan(values), np.nan, values > cut)
        phenotype = Phenotype(phenotype.name, halves, (f"up to {cut:g}", f"above {cut:g}"))
    sizes = phenotype.members.sum(axis=1)
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_DRAWN_CLASSES])
    hits = findings.associations.drop_nulls("call").filter(
        pl.col("q") <= findings.config["fdr"], phenotype=phenotype.name
    )
    peaks = hits.filter(level="peak").head(2 * MOST_LABELS)
    room = _label_room(peaks["feature"])
    bottom = 11 + (CLASS_MM + 6) * len(shown) + room
    figure = new_figure(bottom + 19)
    for row, index in enumerate(shown):
        axes = strip.track(figure, top=9 + (CLASS_MM + 6) * row, height=CLASS_MM)
        members = pl.col("sample").is_in(np.flatnonzero(phenotype.members[index]).tolist())
        _draw_shares(axes, cohort_shares(strip, findings.states.filter(members)))
        name = f"{shortened(phenotype.name, 40)}: {shortened(phenotype.classes[index], 60)}"
        axes.set_title(f"{name} ({words.count(sizes[index], 'sample')})", pad=2)
    axes = strip.track(figure, bottom, DIFFERENCES_MM)
    _draw_differences(axes, strip, hits, findings.config["fdr"], room)
    _label(axes, peaks["feature"], strip.centres(peaks), np.zeros(peaks.height), 1)
    add_state_key(figure)
    strip.chromosomes(figure, bottom + DIFFERENCES_MM + 1)
    return figure


def _draw_differences(axes: Axes, strip: Strip, hits: pl.DataFrame, fdr: float, pad: float) -> None:
    """Each level has a line for gains and one for losses, pale where burden may be the cause."""
    levels = ("peak", "arm", "gene")
    level = hits["level"].replace_strict(levels, range(len(levels)), return_dtype=pl.Int64)
    lost = (hits["call"] == "loss").to_numpy()
    remains = (hits["q_burden"] <= fdr).fill_null(False).to_numpy()
    line, code = 5 * level.to_numpy() + 2 * lost, (1 - 2 * lost) * (1 + remains)
    picture = strip.picture(line, strip.spans(hits), code, 5 * len(levels))
    picture[1::5], picture[3::5] = picture[::5], picture[2::5]
    colours = rgba(LOSS, LOSS + PALE, TRANSPARENT, GAIN + PALE, GAIN)
    paint(axes, colours[picture + 2], [f"{name.title()}s" for name in levels])
    marks = "pale if burden may explain it" if hits.height else "none"
    axes.set_title(
        f"Gains and losses that differ at q ≤ {fdr:g}: {marks}", pad=pad * 72 / MM_PER_INCH
    )


def _draw_shares(axes: Axes, shares: dict[int, Floats]) -> None:
    for level, heights in shares.items():
        fill(axes, 0, np.sign(level) * heights, palette.STATES[2 + level])
    axes.axhline(0, color=palette.MUTED, lw=0.5)
    axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["100%", "50%", "0", "50%", "100%"])
    axes.set(ylim=(-1, 1), ylabel="Share of samples")


def _label_room(labels: pl.Series) -> float:
    """Return the millimetres that `_label` needs."""
    return max((4 + MM_PER_LETTER * len(feature_label(name)) for name in labels), default=1)


def _label(axes: Axes, labels: pl.Series, x: Floats, tips: Floats, side: int) -> None:
    """Write upright labels above or below the axes, with lines to their tips."""
    edge, stems = axes.get_ylim()[side > 0], []
    mm = side * np.diff(axes.get_ylim())[0] / (axes.bbox.height / DPI * MM_PER_INCH)
    style: dict[str, Any] = {"ha": "center", "va": "bottom" if side > 0 else "top", "size": 5.5}
    for label, own, tip, moved in zip(labels, x, tips, spread(x, 2.2), strict=True):
        stems += [(own, tip), (own, edge), (moved, edge + 2 * mm), (np.nan, np.nan)]
        axes.text(moved, edge + 2.5 * mm, feature_label(label), rotation=90, **style)
    line = Line2D(*np.reshape(stems, (-1, 2)).T, lw=0.3, color=palette.MUTED, clip_on=False)
    axes.add_artist(line)


def _draw_median(axes: Axes, high: Floats, low: Floats) -> None:
    fill(axes, 1, np.maximum(high, 1), GAIN)
    fill(axes, 1, np.minimum(low, 1), LOSS)
    axes.axhline(1, color=palette.MUTED, lw=0.5)
    axes.set_ylim(
        np.fmin.reduce(low, initial=0.75) - 0.03, np.fmax.reduce(high, initial=1.25) + 0.03
    )
    axes.locator_params("y", nbins=5)
    axes.set_ylabel("Linear median")


def _draw_calls(axes: Axes, findings: Findings, strip: Strip, medians: Floats) -> None:
    """Take each pixel's highest and lowest median."""
    grid = sorted(findings.config["pi"])
    shown = (grid[round(row)] for row in np.linspace(0, len(grid) - 1, MOST_PI_ROWS))
    signs = {f"π = {pi:g}": copy_numbers(medians, pi) - 2 for pi in shown}
    calls = findings.call_signs
    signs["Adaptive"] = np.array([strip.highest(calls), -strip.highest(-calls)])
    # Each row has a half for gains and a half for losses, so that neither hides the other.
    picture = np.zeros((len(signs), 6, PIXELS), np.int8)
    for row, (high, low) in zip(picture, signs.values(), strict=True):
        row[1:3], row[3:5] = high > 0, 2 * (low < 0)
    colours = rgba(TRANSPARENT, GAIN, LOSS)
    paint(axes, colours[picture.reshape(-1, PIXELS)], list(signs))
    axes.set_ylabel("Calls")
