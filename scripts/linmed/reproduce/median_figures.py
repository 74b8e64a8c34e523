"""The figures of the linear-median paper."""

from itertools import product

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.figure import Figure

from linmed.report.palette import INK, MODELS, MUTED, RULE
from linmed.report.style import ONE_COLUMN_MM, add_axes, new_figure
from linmed.reproduce.example_2 import NOISES, SHARES
from linmed.reproduce.summary import NAMES

METHOD_COLOURS = {
    "linear_median": INK,
    "adaptive": MODELS["esbn"],
    "cghmcr": MODELS["binormal"],
    "cbs": MODELS["binormal"],
}


def skewness_figure(histogram: pl.DataFrame) -> Figure:
    """Draw Figure 1."""
    figure = new_figure(58, ONE_COLUMN_MM)
    axes = add_axes(figure, left=13, top=7, width=72, height=41)
    width = histogram["high"] - histogram["low"]
    density = histogram["draws"] / histogram["draws"].sum() / width
    axes.bar(histogram["low"], density, width, align="edge", color=MUTED)
    axes.set(xlim=(-10, 5), xlabel="log₂((1 + ε) / (2 + η))", ylabel="Density")
    axes.set_title("One copy, with errors from U(−1.8, 1.8)")
    return figure


def rates_figure(rates: pl.DataFrame) -> Figure:
    """Draw Example 2 at n = 100, the size whose rates the paper prints."""
    figure = new_figure(104)
    labels = {"tp": "True-positive rate", "fp": "False-positive rate"}
    for (row, rate), (column, a) in product(enumerate(labels), enumerate(NOISES)):
        axes = add_axes(figure, left=13 + 58 * column, top=14 + 44 * row, width=50, height=36)
        for method, colour in METHOD_COLOURS.items():
            cells = rates.filter(n=100, a=a, rate=rate, method=method)
            if cells["mean"].count():
                reach = 2 * cells["mc_error"]
                axes.errorbar(cells["pi"], cells["mean"], reach, color=colour, label=NAMES[method])
            if cells["published"].count():
                label = f"{NAMES[method]}, published"
                dots = cells["pi"], cells["published"]
                axes.scatter(*dots, 14, "none", edgecolors=colour, linewidths=0.7, label=label)
        axes.set(ylim=(-0.04, 1.04), xticks=SHARES, ylabel="" if column else labels[rate])
        axes.set(xlabel="Share of carriers, π" if row else "", title="" if row else f"a = {a:g}")
    figure.legend(*axes.get_legend_handles_labels(), loc="upper center", ncols=4)
    return figure


def methods_figure(profile: pl.DataFrame) -> Figure:
    """Draw Figure 3: one cohort of Example 3, with a panel for each method."""
    methods = [method for method in ("cbs", "linear_median", "adaptive") if method in profile]
    figure = new_figure(10 + 36 * len(methods))
    probe = profile["probe"]
    for row, method in enumerate(methods):
        axes = add_axes(figure, left=13, top=9 + 36 * row, width=165, height=26)
        axes.step(probe, profile["copies"], where="mid", color=RULE, linewidth=3, label="Truth")
        medians = 2 * np.exp2(profile["median_log2"])
        axes.scatter(probe, medians, 2, MUTED, linewidths=0, zorder=2, label="2 × median ratio")
        axes.step(probe, profile[method], where="mid", color=METHOD_COLOURS[method], linewidth=0.7)
        axes.set(xlim=(0, 301), ylim=(0, 5), ylabel="Copy number", title=NAMES[method])
    axes.set_xlabel("Probe")
    figure.legend(*axes.get_legend_handles_labels(), loc="upper right", ncols=2, markerscale=2)
    return figure


def ratio_figure(ratios: pl.DataFrame) -> Figure:
    """Draw Appendix A, with a line for each copy number."""
    figure = new_figure(62, ONE_COLUMN_MM)
    axes = add_axes(figure, left=13, top=7, width=72, height=45)
    for (t,), line in ratios.group_by("t", maintain_order=True):
        colour = colormaps["viridis"](t / 10)
        axes.errorbar(
            line["pi"], line["mean"], 2 * line["mc_error"], color=colour, label=f"t = {t}"
        )
    axes.set(xlabel="Share of carriers, π", ylabel="Ratio, averaged over a")
    axes.set_title("The ratio that the estimator takes to be 1")
    axes.legend(loc="upper right", labelspacing=0.2, reverse=True)
    return figure
