"""One sample's probes, segments and states."""

from difflib import get_close_matches
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from linmed.core.cohort import Cohort
from linmed.core.errors import InputError
from linmed.core.tables import on_probes
from linmed.read.tables.cells import listed
from linmed.report import palette, words
from linmed.report.axis import genome_axis
from linmed.report.figures.locus import Locus, find_locus
from linmed.report.figures.strip import (
    MM_PER_LETTER,
    NEUTRAL_GREY,
    PIXELS,
    WIDTH_MM,
    Strip,
    add_state_key,
    paint,
    rgba,
    shortened,
)
from linmed.report.style import FORMATS, journal_style, new_figure, write_figure

GENE_ROWS, MOST_GENES = 4, 150
PROBE_COLOUR = "#aab2bc"


def plot_sample(
    cohort: Cohort, states: pl.DataFrame, sample: str, out: str | Path, locus: str | None = None
) -> None:
    """Draw a sample into `out`, a PDF, SVG or PNG file. `states` come from `sample_states`.

    `locus` is a chromosome, an arm, a band, a gene or a range, such as `chr17:35-36Mb`.
    """
    out, names = Path(out), cohort.samples["sample"].to_list()
    if out.suffix.casefold() not in FORMATS:
        raise InputError(f"--out {out} has no known format. End its name with .pdf, .svg or .png.")
    if sample not in names:
        near = get_close_matches(sample, names, cutoff=0)
        raise InputError(
            f"--sample {sample!r} is not among the analysed samples, such as {listed(near, 3)}. "
            "See qc.tsv for their names, and for those that were left out."
        )
    row, place = names.index(sample), find_locus(cohort, locus) if locus else None
    axis = genome_axis(cohort.probes, cohort.sizes, bool(cohort.samples["segmented"].all()))
    strip = Strip.whole(axis, cohort.cytobands)
    out.parent.mkdir(parents=True, exist_ok=True)
    with journal_style():
        figure = profile_figure(cohort, on_probes(states, cohort), strip, row, place)
        write_figure(figure, out)


def profile_figure(
    cohort: Cohort, states: pl.DataFrame, strip: Strip, sample: int, locus: Locus | None = None
) -> Figure:
    """Draw a row of `cohort.samples` along the whole genome, or at a locus with its genes."""
    title = shortened(cohort.samples["sample"][sample], 40)
    genes = cohort.genes.clear()
    if locus:
        offset = strip.axis.chromosomes.filter(chrom=locus.chrom)["offset"].item()
        strip = Strip(strip.axis, strip.cytobands, offset + locus.start - 1, offset + locus.end)
        title += f", {words.locus(locus._asdict())}"
        inside = (pl.col("end") >= locus.start) & (pl.col("start") <= locus.end)
        genes = cohort.genes.filter(inside, chrom=locus.chrom)
        chosen = pl.col("gene") == (locus.gene or "")
        genes = genes.filter(chosen | (genes.height <= MOST_GENES))
        genes = genes.sort(~chosen, pl.col("start") - pl.col("end"), maintain_order=True)
    rows = min(genes.height, GENE_ROWS)
    bottom = 58 + 3.6 * rows + bool(rows)
    figure = new_figure(bottom + 10)
    axes = strip.track(figure, top=7, height=45)
    axes.set(title=title, ylabel="log2 ratio")
    _draw_ratios(axes, cohort, strip, sample)
    own = states.filter(sample=sample)
    picture, known = (strip.state_picture(s, [sample]) for s in (own, own.with_columns(state=1)))
    picture[known[..., 3] > picture[..., 3]] = rgba(NEUTRAL_GREY)
    paint(strip.track(figure, top=53.5, height=3), picture, ["State"])
    add_state_key(figure)
    if locus is None:
        strip.chromosomes(figure, bottom)
        return figure
    if genes.height:
        _draw_genes(strip.track(figure, top=58, height=3.6 * rows), strip, genes, locus.gene)
    _name_positions(strip.ideogram(figure, bottom), strip, locus)
    return figure


def _draw_ratios(axes: Axes, cohort: Cohort, strip: Strip, sample: int) -> None:
    segments = cohort.segments.filter(pl.col("mean").is_finite(), sample=sample)
    left = strip.x(strip.axis.left[segments["first"]])
    right = strip.x(strip.axis.right[segments["stop"].to_numpy() - 1])
    shown = (right > 0) & (left < PIXELS)
    means, state = segments["mean"].to_numpy()[shown], segments["state"].fill_null(0).to_numpy()
    extremes = [-1, 1, *means]
    if not cohort.samples["segmented"][sample]:
        x, log2 = strip.centres(cohort.probes), np.asarray(cohort.log2[sample], float)
        drawn = (x >= 0) & (x <= PIXELS) & np.isfinite(log2)
        x, log2 = x[drawn], log2[drawn]
        extremes += list(np.quantile(log2, [0.002, 0.998], method="nearest")) if x.size else []
        log2 = log2.clip(min(extremes) - 0.1, max(extremes) + 0.1)  # strays stay, at the edge
        # Of millions of probes, most would fall on a dot that is already drawn.
        dots = np.unique(np.rint(2 * x) * 1000 + np.rint(400 * log2 / np.ptp(extremes)), True)[1]
        size, many = float(np.clip(60 / np.sqrt(x.size + 1), 0.6, 3)), dots.size > 5000
        axes.plot(x[dots], log2[dots], "o", color=PROBE_COLOUR, ms=size, mew=0, rasterized=many)
    axes.axhline(0, color=palette.MUTED, lw=0.4)
    colours = np.array([*palette.STATES[:2], palette.INK, *palette.STATES[3:]])[state[shown] + 2]
    right = np.maximum(right, left + 1)  # a shorter line would not be drawn at all
    axes.hlines(means, left[shown], right[shown], colours, lw=1.4, capstyle="round", zorder=3)
    axes.set_ylim(min(extremes) - 0.15, max(extremes) + 0.15)


def _draw_genes(axes: Axes, strip: Strip, genes: pl.DataFrame, chosen: str | None) -> None:
    """Name as many genes as there is room for: the chosen one, and then the longest."""
    left, right = (strip.x(places).clip(0, PIXELS) for places in strip.spans(genes))
    taken = np.zeros((GENE_ROWS, PIXELS + 1), bool)
    for gene, begin, end in zip(genes["gene"], left, right, strict=True):
        half = (len(name := shortened(gene)) + 2) * MM_PER_LETTER * PIXELS / WIDTH_MM / 2
        x = np.clip((begin + end) / 2, half, PIXELS - half)
        needed = slice(int(min(begin, x - half)), int(max(end, x + half)) + 1)
        for row in np.flatnonzero(~taken[:, needed].any(axis=1))[:1]:
            taken[row, needed], own = True, gene == chosen
            colour = palette.INK if own else palette.MUTED
            axes.plot([begin, max(end, begin + 1)], [row + 0.1] * 2, color=colour, lw=1 + own)
            axes.text(x, row + 0.8, name, color=colour, ha="center", size=5 + own)
    axes.set_ylim(min(genes.height, GENE_ROWS), -0.1)
    axes.set_axis_off()


def _name_positions(axes: Axes, strip: Strip, locus: Locus) -> None:
    locator = MaxNLocator(8, steps=[1, 2, 5, 10], integer=True)
    ticks = np.array(locator.tick_values(locus.start, locus.end))
    for tick in ticks[(ticks >= locus.start) & (ticks <= locus.end)]:
        x = float(strip.x(strip.left + tick - locus.start))
        axes.plot([x, x], [1, 1.4], color=palette.MUTED, lw=0.5, clip_on=False, scaley=False)
        axes.text(x, 1.7, f"{tick / 1e6:.9g}", ha="center", va="top", size=6, clip_on=False)
    axes.text(PIXELS / 2, 3.2, f"{locus.chrom}, Mb", ha="center", va="top")
