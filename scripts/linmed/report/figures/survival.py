"""Kaplan–Meier curves with the numbers at risk."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linmed.associate.features import TESTS
from linmed.associate.survival import KEYS
from linmed.report import palette, words
from linmed.report.figures.strip import feature_label, shortened
from linmed.report.style import add_axes, new_figure, notice_figure

PANELS_ACROSS, PANELS = 3, 6
LEFT_MM, WIDTH_MM, HEIGHT_MM, ACROSS_MM, DOWN_MM = 19, 39, 34, 60, 63


def survival_figure(tests: pl.DataFrame, curves: pl.DataFrame, adjust: list[str]) -> Figure:
    """Draw the best feature of each level, and then the next best, for one survival time."""
    drawn = tests.filter(TESTS).join(curves, KEYS, "semi", nulls_equal=True, maintain_order="left")
    drawn = drawn.unique(("feature", "call"), keep="first", maintain_order=True)
    later = pl.int_range(pl.len()).over("level") > 0
    drawn = drawn.sort(
        later, later & (pl.col("level") == "burden"), later * pl.col("q"), maintain_order=True
    ).head(PANELS)
    if drawn.is_empty():
        return notice_figure("No feature has enough carriers to test.")
    figure = new_figure(DOWN_MM * -(-drawn.height // PANELS_ACROSS) + 4 * bool(adjust))
    end = curves["time"].to_numpy().max() or 1
    ticks = np.array(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]).tick_values(0, end))
    for panel, test in enumerate(drawn.iter_rows(named=True)):
        row, column = divmod(panel, PANELS_ACROSS)
        axes = add_axes(
            figure, LEFT_MM + column * ACROSS_MM, 9 + row * DOWN_MM, WIDTH_MM, HEIGHT_MM
        )
        axes.set(xlim=(0, end), ylim=(0, 1.02), xticks=ticks[ticks <= end], ylabel="Event-free")
        axes.set_xlabel(shortened(test["phenotype"], 30))
        axes.set_yticks([0, 0.5, 1], ["0", "50%", "100%"])
        axes.text(-0.3, 1.125, "abcdef"[panel], size=9, transform=axes.transAxes)
        _name_test(axes, test)
        _draw_curves(axes, curves.filter(pl.col(key).eq_missing(test[key]) for key in KEYS), test)
    if adjust:
        note = f"Hazard ratios are adjusted for {shortened(', '.join(adjust), 90)}; curves are not."
        figure.text(0.01, 0.012, note, size=5.5)
    return figure


def _name_test(axes: Axes, test: words.Row) -> None:
    others = f" (and {test['group_size'] - 1:,} more)" if test["group_size"] > 1 else ""
    others = " (peak)" if test["level"] == "peak" else others
    name = f"{feature_label(test['feature'])} {test['call'] or ''}{others}"
    burden = test["level"] == "burden"
    axes.set_title(name.replace("_", " ").capitalize() if burden else name, pad=12)
    ratio = "HR not estimable"
    if None not in (limits := [test["effect"], test["effect_low"], test["effect_high"]]):
        # Burden's ratio is for a round amount: that of one breakpoint would read 1.00 (1.00–1.00).
        amount = 10 ** np.ceil(np.log10(0.05 / np.log(limits[2] / limits[1]))).clip(0)
        unit = f" per {amount:,.0f}" if amount > 1 else " each"
        if not burden or test["feature"].startswith("fraction_"):
            amount, unit = (0.1, " per 10%") if burden else (1, "")
        ratio = "HR {:.2f} ({:.2f}–{:.2f})".format(*np.power(limits, amount)) + unit
    axes.text(0, 1.04, f"{ratio}, {words.q_value(test['q'])}", size=5.5, transform=axes.transAxes)


def _draw_curves(axes: Axes, curves: pl.DataFrame, test: words.Row) -> None:
    below, line = axes.get_xaxis_transform(), 2.7 / HEIGHT_MM
    label: dict[str, Any] = {"ha": "right", "size": 5.5, "transform": axes.transAxes}
    axes.text(-0.09, -3.4 * line, "At risk", **label)
    for row, curve in enumerate(curves.partition_by("stratum")):
        stratum = curve["stratum"][0]
        colour = (
            palette.MUTED
            if stratum == "others"
            else palette.CALLS.get(test["call"], palette.CLASSES[1])
        )
        time, at_risk, events, survival, low, high = curve[:, -6:].to_numpy().T
        axes.fill_between(time, low, high, step="post", color=colour, alpha=0.12, lw=0)
        axes.step(np.r_[0, time], np.r_[1, survival], where="post", color=colour, lw=0.8)
        censored = -np.diff(at_risk, append=0) > events
        axes.plot(time[censored], survival[censored], "|", color=colour, ms=2, mew=0.3)
        y = -(4.4 + row) * line
        axes.text(-0.09, y, stratum.capitalize(), color=colour, **label)
        for tick in axes.get_xticks():
            count = np.append(at_risk, 0)[time.searchsorted(tick)]
            axes.text(tick, y, f"{count:.0f}", color=colour, ha="center", size=5.5, transform=below)
