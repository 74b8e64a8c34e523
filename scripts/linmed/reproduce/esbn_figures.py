"""The figures of the ESBN paper."""

from itertools import product

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linmed.report.palette import INK, MODELS, RULE
from linmed.report.style import ONE_COLUMN_MM, add_axes, new_figure
from linmed.reproduce.chest_depth import chest_depths, depth_curves
from linmed.reproduce.esbn_study import FITS, FPFS, MODES
from linmed.reproduce.summary import NAMES
from linmed.roc.esn import Esn

FPF_LABEL, TPF_LABEL = "False-positive fraction", "True-positive fraction"


def densities_figure() -> Figure:
    """Draw Figure 1."""
    figure = new_figure(58, ONE_COLUMN_MM)
    axes = add_axes(figure, left=13, top=7, width=72, height=41)
    x = np.linspace(-4, 6, 501)
    for epsilon in (0, 0.25, 0.5, 0.75):
        colour = colormaps["viridis"](epsilon)
        axes.plot(x, Esn(epsilon=epsilon).pdf(x), color=colour, label=f"ε = {epsilon}")
    axes.set(xlabel="x", ylabel="Density", title="ESN(0, 1, ε)")
    axes.legend(loc="upper right")
    return figure


def bias_figure(scenarios: pl.DataFrame) -> Figure:
    """Draw Figure 2, for both values of µ1: a dot for each scenario and model."""
    figure = new_figure(132)
    for (row, mu1), (column, quantity) in product(enumerate(MODES), enumerate(("auc", *FPFS))):
        axes = add_axes(figure, left=13 + 59 * column, top=12 + 63 * row, width=47, height=47)
        _unit_square(axes)
        for model in FITS:
            dots = scenarios.filter(mu1=mu1, quantity=quantity, model=model)
            axes.scatter(dots["true"], dots["mean"], 6, MODELS[model], lw=0, label=NAMES[model])
        axes.set(xlabel="True", ylabel="Mean estimate", title=f"{NAMES[quantity]}, µ₁ = {mu1:g}")
    figure.legend(*axes.get_legend_handles_labels(), loc="upper center", ncols=2, markerscale=2)
    return figure


def curves_figure(curves: pl.DataFrame) -> Figure:
    """Draw Figure 3: the true curve, and each model's average."""
    figure = new_figure(186)
    panels = curves.group_by("epsilon0", "epsilon1", maintain_order=True)
    for panel, ((epsilon0, epsilon1), curve) in enumerate(panels):
        row, column = divmod(panel, 3)
        axes = add_axes(figure, left=13 + 59 * column, top=12 + 58 * row, width=47, height=47)
        _unit_square(axes)
        axes.plot(curve["fpf"], curve["true"], color=INK, linestyle=":", zorder=3, label="True")
        for model in FITS:
            axes.plot(curve["fpf"], curve[model], color=MODELS[model], label=NAMES[model])
        axes.set(xlabel=FPF_LABEL if row == 2 else "", ylabel="" if column else TPF_LABEL)
        axes.set_title(f"ε₀ = {epsilon0:g}, ε₁ = {epsilon1:g}".replace("-", "−"))
    figure.legend(*axes.get_legend_handles_labels(), loc="upper center", ncols=3)
    return figure


def chest_depth_figure() -> Figure:
    """Draw Figures 4 and 5: the three curves, then each group with its fitted densities."""
    depths, figure = chest_depths(), new_figure(65)
    axes = add_axes(figure, left=13, top=7, width=47, height=47)
    _unit_square(axes)
    for roc in reversed(depth_curves(depths)):
        axes.plot(roc.points.fpf, roc.points.tpf, color=MODELS[roc.model], label=NAMES[roc.model])
    axes.set(xlabel=FPF_LABEL, ylabel=TPF_LABEL, title="Chest depth as a predictor of sex")
    axes.legend(loc="lower right")

    depth = np.linspace(13, 29, 321)
    for column, (group, values) in enumerate(depths.items(), start=1):
        axes = add_axes(figure, left=13 + 59 * column, top=7, width=47, height=47)
        axes.hist(values, range(13, 30), density=True, color=RULE)
        for model, fit in FITS.items():
            axes.plot(depth, fit(values).pdf(depth), color=MODELS[model])
        axes.set(ylim=(0, 0.3), xlabel="Chest depth, cm", ylabel="Density", title=NAMES[group])
    return figure


def _unit_square(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=RULE, linewidth=0.5, zorder=0)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
