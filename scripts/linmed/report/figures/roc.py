"""The journal figures of how far the calls can be trusted."""

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linmed.report import palette, words
from linmed.report.findings import Findings
from linmed.report.power import RELIABLE, kind_of_change
from linmed.report.style import add_axes, new_figure, notice_figure

PANEL_MM, STEP_MM, LEFT_MM, TOP_MM = 36, 43, 14, 6
SHARE_TICKS = ([0, 0.5, 1], ["0", "50%", "100%"])
SHARE_LIMITS = (-0.03, 1.03)
LABEL_GAP = 0.075


def roc_figure(findings: Findings) -> Figure:
    """Draw the three models' curves against the known regions, for each score and direction."""
    if findings.roc_curves.is_empty():
        return notice_figure("The known regions give no ROC curve: see roc/summary.tsv.")
    panels = findings.roc_curves["score", "direction"].unique().sort("score", "direction").rows()
    figure = new_figure(PANEL_MM + 27, LEFT_MM + STEP_MM * len(panels) - 3)
    for column, (score, direction) in enumerate(panels):
        axes = _panel(figure, column, "True-positive fraction")
        own = {"score": score, "direction": direction}
        _draw_curves(axes, findings.roc_curves.filter(**own), findings.roc_summary.filter(**own))
        points = findings.operating_points.filter(pl.col("pi").is_null() == (score == "adaptive"))
        _draw_points(axes, points.filter(**own).drop_nulls(["fpf", "tpf"]), direction)
        axes.set_title(f"{palette.SCORE_NAMES[score]}, {words.PLURALS[direction]}")
    return figure


def power_figure(findings: Findings) -> Figure:
    """Draw how many planted changes were found, by their width and share of carriers."""
    if findings.power.is_empty():
        return notice_figure("No change could be planted in this cohort.")
    kinds = findings.power.sort("copy_number", "probes", "share").partition_by("copy_number")
    figure = new_figure(PANEL_MM + 23, LEFT_MM + STEP_MM * len(kinds) - 3)
    for column, rows in enumerate(kinds):
        axes = _panel(figure, column, "Planted probes called")
        axes.axhline(RELIABLE, color=palette.RULE, lw=0.5)
        for rank, width in enumerate(rows.partition_by("probes")):
            axes.plot(
                width["share"],
                width["sensitivity"],
                color=palette.CLASSES[rank],
                marker="osD^v"[rank % 5],
                markersize=4.5 - 0.6 * rank,
                markeredgewidth=0,
                label=words.span(width["width_bp"][0])
                if findings.segmented
                else words.count(width["probes"][0], "probe"),
            )
        axes.set(
            title=kind_of_change(rows["copy_number"][0]).capitalize(), xlabel="Share of carriers"
        )
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncols=5, title="Width")
    return figure


def _panel(figure: Figure, column: int, ylabel: str) -> Axes:
    axes = add_axes(figure, LEFT_MM + column * STEP_MM, TOP_MM, PANEL_MM, PANEL_MM)
    axes.set(xlim=SHARE_LIMITS, ylim=SHARE_LIMITS, ylabel="" if column else ylabel)
    axes.set_xticks(*SHARE_TICKS)
    axes.set_yticks(*SHARE_TICKS)
    axes.tick_params(labelleft=column == 0)
    return axes


def _draw_curves(axes: Axes, curves: pl.DataFrame, fits: pl.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], color=palette.MUTED, lw=0.3, ls=":")
    for fit in fits.drop_nulls("auc").iter_rows(named=True):
        curve, colour = curves.filter(model=fit["model"]), palette.MODELS[fit["model"]]
        if fit["lead"]:  # three bands on paper merge into one grey
            band = curve["fpf", "tpf_low", "tpf_high"].drop_nulls()
            axes.fill_between(*band, color=colour, alpha=0.1, lw=0)
        interval = f"{words.decimal(fit['auc_low'])}–{words.decimal(fit['auc_high'])}"
        label = f"{palette.MODEL_NAMES[fit['model']]}: AUC {words.decimal(fit['auc'])}"
        axes.plot(
            curve["fpf"],
            curve["tpf"],
            color=colour,
            lw=0.8,
            ls="--" if fit["model"] == "binormal" else "-",
            label=label if fit["auc_low"] is None else f"{label} ({interval})",
        )
    axes.set_xlabel("False-positive fraction")
    axes.legend(loc="upper left", bbox_to_anchor=(-0.08, -8.5 / PANEL_MM))


def _draw_points(axes: Axes, points: pl.DataFrame, direction: str) -> None:
    """Mark the operating points, with labels stacked below and right of them."""
    axes.plot(*points["fpf", "tpf"], "o", color=palette.CALLS[direction], ms=4, mec="w", mew=0.5)
    labelled = points.gather_every(points.height // 11 + 1).sort("tpf", "fpf", descending=True)
    y = 1.0
    for index, (pi, fpf, tpf) in enumerate(labelled["pi", "fpf", "tpf"].rows()):
        y = max(min(tpf - 0.05, y - LABEL_GAP), 0.03 + LABEL_GAP * (labelled.height - 1 - index))
        x = min(fpf + 0.12, 0.78)
        axes.plot([fpf, x], [tpf, y], color=palette.MUTED, lw=0.3, zorder=1.5)
        axes.text(x + 0.01, y, "calls" if pi is None else f"π = {pi:g}", va="center", size=5.5)
