// ROC curves against known labels: a panel for each score and direction.

import { data, field } from "linmed/data";
import { byId, element, numberTable } from "linmed/elements";
import { decimals, percent } from "linmed/format";
import { axis, dots, draw, faded, keepDrawn, line, polygon, titled } from "linmed/plots";

const DIRECTIONS = { gain: "gains", loss: "losses" };
const DASHES = { binormal: "4px,3px" };
const MARGIN = { l: 54, r: 18, t: 8, b: 38 };

const modelLine = (model) => ({
  color: data.palette.MODELS[model],
  width: 1.6,
  dash: DASHES[model],
});

/** Add the panels to the page, and return a function for each plot that draws it. */
export function rocDrawings() {
  const drawings = [];
  // π is a setting of the linear median; the adaptive caller has one point, its calls.
  const marked = data.operatingPoints.filter(
    ({ score, pi }) => (score === "adaptive") === (pi === null),
  );
  for (const [score, scoreName] of Object.entries(data.palette.SCORE_NAMES)) {
    for (const [direction, changes] of Object.entries(DIRECTIONS)) {
      const own = (table) =>
        table.filter((row) => row.score === score && row.direction === direction);
      const [fits, curves, densities] = [data.rocSummary, data.rocCurves, data.rocDensities].map(
        own,
      );
      if (!fits.length) continue;
      const panel = element("figure", {}, element("figcaption", {}, `${scoreName}, ${changes}`));
      const addPlot = (name, className, drawIn) => {
        const plot = panel.appendChild(element("div", { className: `plot ${className}` }));
        plot.dataset.keys = "roc-keys";
        drawings.push(() =>
          keepDrawn(
            plot,
            () => drawIn(plot),
            () => [name, score, direction],
          ),
        );
      };
      if (curves.length)
        addPlot("roc", "square", (plot) => drawCurves(plot, curves, own(marked), direction));
      if (densities.length)
        addPlot("scores", "densities", (plot) => drawDensities(plot, densities, direction));
      const notes = field(
        fits.filter(({ lead }) => lead),
        "note",
      ).filter(Boolean);
      if (curves.length) panel.append(fitTable(fits));
      panel.append(...notes.map((note) => element("p", { className: "caption" }, note)));
      byId("roc-panels").append(panel);
    }
  }
  return drawings;
}

/** A `logarithmic` axis of false positives spreads out curves that hug the left edge. */
export function drawRoc(plot, traces, { annotations = [], logarithmic = false }) {
  const share = (title) =>
    axis({
      range: [-0.03, 1.03],
      dtick: 0.25,
      tickformat: ".0%",
      showgrid: true,
      title: titled(title),
    });
  const decades = {
    type: "log",
    range: [-3.1, 0.1],
    tickvals: [0.001, 0.01, 0.1, 1],
    ticktext: ["0.1%", "1%", "10%", "100%"],
  };
  const steps = Array.from({ length: 31 }, (_, step) => 10 ** (step / 10 - 3));
  const chance = line(steps, steps, { color: data.palette.MUTED, width: 0.7, dash: "1px,3px" });
  return draw(plot, [chance, ...traces], {
    margin: MARGIN,
    annotations,
    xaxis: { ...share("False positives"), ...(logarithmic && decades) },
    yaxis: share("True positives"),
  });
}

function drawCurves(plot, curves, points, direction) {
  const [bands, lines] = [[], []];
  for (const [model, colour] of Object.entries(data.palette.MODELS)) {
    const rows = curves.filter((row) => row.model === model);
    const banded = rows.filter((row) => row.tpf_low != null && row.tpf_high != null);
    const back = [...banded].reverse();
    const outline = [...field(banded, "tpf_high"), ...field(back, "tpf_low")];
    bands.push(polygon(field([...banded, ...back], "fpf"), outline, faded(colour, 0.08)));
    lines.push(line(field(rows, "fpf"), field(rows, "tpf"), modelLine(model)));
  }
  const name = (point) => (point.pi == null ? "calls" : `π = ${point.pi}`);
  const known = points.filter((point) => point.tpf != null && point.fpf != null);
  const hovertext = known.map(
    (point) =>
      `${name(point)}<br>${percent(point.tpf)} true, ${percent(point.fpf)} false positives`,
  );
  const marks = dots(
    known.map(({ fpf, tpf }) => ({ x: fpf, y: tpf })),
    { size: 9, color: data.palette.CALLS[direction], line: { color: "white", width: 1.5 } },
    { hoverinfo: "text", hovertext },
  );
  return drawRoc(plot, [...bands, ...lines, marks], { annotations: pointLabels(known, name) });
}

/** Labels below and right of their points, each pushed down or up until it clears the others. */
function pointLabels(points, name) {
  const [GAP, MOST] = [0.075, 12];
  const labelled = points.filter((_, index) => index % Math.ceil(points.length / MOST) === 0);
  let ceiling = 1;
  return labelled
    .sort((a, b) => b.tpf - a.tpf || b.fpf - a.fpf)
    .map((point, index) => {
      const y = Math.max(
        Math.min(point.tpf - 0.05, ceiling - GAP),
        0.03 + GAP * (labelled.length - 1 - index),
      );
      ceiling = y;
      const arrow = { arrowhead: 0, arrowwidth: 0.7, arrowcolor: data.palette.MUTED, standoff: 5 };
      const end = {
        axref: "x",
        ayref: "y",
        ax: Math.min(point.fpf + 0.12, 0.78),
        ay: y,
        xanchor: "left",
      };
      return {
        text: name(point),
        x: point.fpf,
        y: point.tpf,
        font: { size: 10 },
        ...arrow,
        ...end,
      };
    });
}

function drawDensities(plot, densities, direction) {
  const { CALLS, MUTED } = data.palette;
  const groups = [...new Set(field(densities, "group"))];
  const colourOf = (group) => (group === "negative" ? MUTED : CALLS[direction]);
  const traces = groups.flatMap((group) => {
    const rows = densities.filter((row) => row.group === group);
    const x = field(rows, "value");
    const filled = { fill: "tozeroy", fillcolor: faded(colourOf(group), 0.3) };
    return [
      line(x, field(rows, "observed"), { width: 0, shape: "hvh" }, filled),
      ...["esbn", "binormal"].map((model) =>
        line(x, field(rows, model), { ...modelLine(model), width: 1.2 }),
      ),
    ];
  });
  const key = `<span style="color:${MUTED}">neutral</span> and <span style="color:${CALLS[direction]}">known ${direction}</span>`;
  return draw(plot, traces, {
    margin: MARGIN,
    xaxis: axis({
      showline: true,
      ticks: "outside",
      ticklen: 3,
      nticks: 5,
      title: titled(`Score: ${key}`),
    }),
    yaxis: axis({ rangemode: "tozero", showticklabels: false, title: titled("Density") }),
  });
}

function fitTable(fits) {
  const two = decimals(2);
  const rows = fits.map((fit) => [
    element(fit.lead ? "b" : "span", {}, data.palette.MODEL_NAMES[fit.model]),
    fit.auc_low == null
      ? two(fit.auc)
      : `${two(fit.auc)} (${two(fit.auc_low)}–${two(fit.auc_high)})`,
    percent(fit.tpf_10),
  ]);
  const atTenth = element(
    "span",
    { title: "True positives at 10% false positives" },
    "TP at 10% FP",
  );
  return numberTable([["", "AUC (95%)", atTenth], ...rows], { className: "fits" });
}
