"""The figures of a cohort along the genome."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linmed.associate.phenotypes import Phenotype
from linmed.core.intervals import coverage
from linmed.core.states import SIGNS
from linmed.report import palette, words
from linmed.report.figures.strip import (
    PIXELS,
    Floats,
    Strip,
    add_state_key,
    feature_label,
    fill,
    paint,
    rgba,
    shortened,
    stacked,
)
from linmed.report.findings import Findings
from linmed.report.similarity import similarity_order
from linmed.report.style import has_letters, new_figure

LABELS_PER_SIDE, LABEL_ROWS = 15, 3
MOST_NAMED_SAMPLES, MOST_DRAWN_SAMPLES = 60, 1000
MOST_PI_ROWS = 5
MOST_DRAWN_CLASSES = 10
CLASS_MM = 24


def cohort_shares(strip: Strip, states: pl.DataFrame) -> dict[int, Floats]:
    """Return each pixel's share of samples that are at least as far from neutral as each state."""
    first, stop, state = (states[name].to_numpy() for name in ("first", "stop", "state"))
    size = len(strip.axis.left)
    measured = coverage(first, stop, size).clip(1)
    reaching = {level: np.sign(level) * state >= abs(level) for level in (1, 2, -1, -2)}
    return {
        level: np.nan_to_num(strip.highest(coverage(first[runs], stop[runs], size) / measured))
        for level, runs in reaching.items()
    }


def landscape_figure(findings: Findings, strip: Strip, shares: dict[int, Floats]) -> Figure:
    """Draw the shares gained and lost, with the peaks."""
    figure = new_figure(72)
    _draw_landscape(figure, findings, strip, shares)
    strip.chromosomes(figure, top=63.5)
    return figure


def genome_figure(findings: Findings, strip: Strip, shares: dict[int, Floats]) -> Figure:
    """Draw the landscape, the linear median, and both callers."""
    figure = new_figure(117)
    _draw_landscape(figure, findings, strip, shares)
    _draw_median(strip.track(figure, top=65, height=20), findings, strip)
    _draw_calls(strip.track(figure, top=88, height=19), findings, strip)
    strip.chromosomes(figure, top=108.5)
    return figure


def samples_figure(findings: Findings, strip: Strip) -> Figure:
    """Draw the samples' states, with similar samples side by side."""
    names = findings.samples
    order = similarity_order(findings.states, strip.axis, len(names))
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
    bottom = 7 + (CLASS_MM + 5) * len(shown)
    figure = new_figure(bottom + 33)
    for row, index in enumerate(shown):
        axes = strip.track(figure, top=11 + (CLASS_MM + 5) * row, height=CLASS_MM)
        members = pl.col("sample").is_in(np.flatnonzero(phenotype.members[index]).tolist())
        _draw_shares(axes, cohort_shares(strip, findings.states.filter(members)))
        name = f"{shortened(phenotype.name, 40)}: {shortened(phenotype.classes[index], 60)}"
        axes.set_title(f"{name} ({words.count(sizes[index], 'sample')})", pad=2)
    rows = findings.associations.filter(pl.col("level") != "burden", phenotype=phenotype.name)
    _draw_differences(figure, strip, rows, findings.config["fdr"], top=bottom + 4)
    add_state_key(figure)
    strip.chromosomes(figure, top=bottom + 24.5)
    return figure


def _draw_differences(
    figure: Figure, strip: Strip, rows: pl.DataFrame, fdr: float, top: float
) -> None:
    """Each level has a line for gains and one for losses, darker where burden is not the cause."""
    hits, levels = rows.filter(pl.col("q") <= fdr), ("peak", "arm", "gene")
    level = hits["level"].replace_strict(levels, range(len(levels)), return_dtype=pl.Int64)
    lost, remains = (
        (hits["call"] == "loss").to_numpy(),
        (hits["q_burden"] <= fdr).fill_null(False).to_numpy(),
    )
    line, code = 5 * level.to_numpy() + 2 * lost, (1 - 2 * lost) * (1 + remains)
    picture = strip.picture(line, strip.spans(hits), code, 5 * len(levels))
    picture[1::5], picture[3::5] = picture[::5], picture[2::5]
    axes = strip.track(figure, top + 9, height=10.5)
    paint(axes, rgba(*palette.STATES)[picture + 2], [f"{name.title()}s" for name in levels])

    above = strip.track(figure, top + 4, height=5)
    above.set_axis_off()
    marks = "none" if hits.is_empty() else "none remains once burden is allowed for"
    marks = "the darker ones remain once burden is allowed for" if remains.any() else marks
    above.set_title(f"Gains and losses that differ at q ≤ {fdr:g}: {marks}", pad=2)
    peaks = hits.filter(level="peak").head(2 * LABELS_PER_SIDE)
    names, centres = list(map(feature_label, peaks["feature"])), strip.centres(peaks)
    for number, x, row in stacked(names, centres, 2):
        colour = palette.CALLS[peaks["call"][number]]
        above.text(x, 0.1 + 0.45 * row, names[number], ha="center", size=5.5, color=colour)
    above.set_ylim(0, 1)


def _draw_shares(axes: Axes, shares: dict[int, Floats]) -> None:
    for level, heights in shares.items():
        fill(axes, 0, np.sign(level) * heights, palette.STATES[2 + level])
    axes.axhline(0, color=palette.MUTED, lw=0.5)
    axes.set_yticks([-1, -0.5, 0, 0.5, 1], ["100%", "50%", "0", "50%", "100%"])
    axes.set(ylim=(-1, 1), ylabel="Share of samples")


def _draw_landscape(
    figure: Figure, findings: Findings, strip: Strip, shares: dict[int, Floats]
) -> None:
    axes = strip.track(figure, top=6, height=56)
    _draw_shares(axes, shares)
    axes.set_ylim(-1.5, 1.5)
    axes.spines["left"].set_bounds(-1, 1)
    axes.yaxis.set_label_coords(-0.085, 0.5)
    for call, sign in SIGNS.items():
        least = sign * findings.config["min_share"]
        axes.axhline(least, color=palette.MUTED, lw=0.4, ls=(0, (4, 4)))
        _label_peaks(axes, findings, strip, call, shares[sign])
        name, colour = "Gained" if call == "gain" else "Lost", palette.CALLS[call]
        axes.text(
            -0.064 * PIXELS, sign / 2, name, color=colour, ha="center", va="center", rotation=90
        )
    key = f"Dashed: {words.setting_percent(findings.config['min_share'])} of samples"
    axes.text(0, 1.04, key, transform=axes.transAxes)
    add_state_key(figure)


def _label_peaks(axes: Axes, findings: Findings, strip: Strip, call: str, tips: Floats) -> None:
    peaks = findings.named_peaks.filter(pl.col("flag").is_null(), call=call).head(LABELS_PER_SIDE)
    summits = peaks.select("chrom", start="summit_start", end="summit_end")
    centres, sign = strip.centres(summits), SIGNS[call]
    labels = [shortened(label, 20) for label in peaks["label"]]
    stems, box = [], {"facecolor": "white", "linewidth": 0, "pad": 0.5}
    for number, middle, row in stacked(labels, centres, LABEL_ROWS):
        x, y = centres[number], 1.1 + 0.15 * row
        stems += [(x, sign * tips[min(int(x), PIXELS - 1)]), (x, sign * (y - 0.06)), (x, np.nan)]
        axes.text(middle, sign * y, labels[number], ha="center", va="center", size=5.5, bbox=box)
    axes.plot(*np.reshape(stems, (-1, 2)).T, color=palette.MUTED, lw=0.3, zorder=1.5)


def _draw_median(axes: Axes, findings: Findings, strip: Strip) -> None:
    median = findings.linear_median["median"].to_numpy()
    high, low = strip.highest(median), -strip.highest(-median)
    fill(axes, 1, np.maximum(high, 1), palette.GAIN)
    fill(axes, 1, np.minimum(low, 1), palette.LOSS)
    axes.axhline(1, color=palette.MUTED, lw=0.5)
    axes.set_ylim(
        np.fmin.reduce(low, initial=0.75) - 0.03, np.fmax.reduce(high, initial=1.25) + 0.03
    )
    axes.locator_params("y", nbins=5)
    axes.set_ylabel("Linear median")
    axes.yaxis.set_label_coords(-0.085, 0.5)


def _draw_calls(axes: Axes, findings: Findings, strip: Strip) -> None:
    grid = list(findings.pi_grid.items())
    shown = np.unique(np.linspace(0, len(grid) - 1, MOST_PI_ROWS).round()).astype(int)
    signs = {
        f"π = {grid[i][0]:g}": findings.linear_median[grid[i][1]].to_numpy() - 2.0 for i in shown
    }
    signs["Adaptive"] = findings.call_signs
    # Each row has a half for gains and a half for losses, so that neither hides the other.
    picture = np.zeros((len(signs), 6, PIXELS), np.int8)
    for row, sign in zip(picture, signs.values(), strict=True):
        row[1:3], row[3:5] = strip.highest(sign) > 0, 2 * (strip.highest(-sign) > 0)
    colours = rgba(palette.STATES[2], palette.GAIN, palette.LOSS)
    paint(axes, colours[picture.reshape(-1, PIXELS)], list(signs))
    axes.set_ylabel("Calls")
    axes.yaxis.set_label_coords(-0.085, 0.5)
