// How often planted changes were found, by width and share, with the ROC curve of each kind.

import { data, field } from "linmed/data";
import { byId, element } from "linmed/elements";
import { capital, count, decimals, percent, span } from "linmed/format";
import { faded, keepDrawn, line } from "linmed/plots";
import { drawRoc } from "linmed/roc";

const plot = byId("power-plot");
const buttons = new Map();
let chosen;

const distinct = (rows, key) => [...new Set(field(rows, key))].sort((a, b) => a - b);
const widthOf = (row) => (data.segmented ? span(row.width_bp) : count(row.probes, "probe"));
const plantedIn = (row) => count(row.planted, "planted change");

export function startPower() {
  if (!plot) return;
  for (const copies of distinct(data.power, "copy_number")) {
    byId("power-grids").append(grid(data.power.filter((row) => row.copy_number === copies)));
  }
  // The kind nearest the limit of detection has the curve that says most.
  const offLimit = (row) => Math.abs((row.sensitivity ?? 0) - 0.5);
  chosen = data.power.reduce((best, row) => (offLimit(row) < offLimit(best) ? row : best));
  return keepDrawn(plot, drawChosen, () => ["power", chosen.kind, widthOf(chosen), chosen.share]);
}

function grid(rows) {
  const shares = distinct(rows, "share");
  const head = element(
    "tr",
    {},
    element("th", {}, "Carriers"),
    shares.map((share) => element("th", { scope: "col" }, percent(share))),
  );
  const body = distinct(rows, "probes").map((probes) => {
    const ofWidth = rows.filter((row) => row.probes === probes);
    const cells = shares.map((share) =>
      element("td", {}, cell(ofWidth.find((row) => row.share === share))),
    );
    return element("tr", {}, element("th", { scope: "row" }, widthOf(ofWidth[0])), cells);
  });
  return element(
    "table",
    { className: "grid" },
    element("caption", {}, capital(rows[0].kind)),
    element("thead", {}, head),
    element("tbody", {}, body),
  );
}

function cell(row) {
  if (!row) return null;
  const button = element(
    "button",
    { title: plantedIn(row) },
    percent(row.sensitivity),
    element("small", {}, `n = ${row.planted}`),
  );
  button.style.background = faded(data.palette.CALLS[row.direction], 0.05 + 0.45 * row.sensitivity);
  button.onclick = () => {
    chosen = row;
    drawChosen();
  };
  buttons.set(row, button);
  return button;
}

function drawChosen() {
  for (const [row, button] of buttons) button.setAttribute("aria-pressed", row === chosen);
  byId("power-title").textContent =
    `${capital(chosen.kind)} of ${widthOf(chosen)} in ${percent(chosen.share)} of samples: AUC ${decimals(3)(chosen.auc)}, from ${plantedIn(chosen)}`;
  const curve = data.powerCurves.filter(
    (point) =>
      point.fpf > 0 &&
      ["copy_number", "probes", "share"].every((key) => point[key] === chosen[key]),
  );
  const style = { color: data.palette.CALLS[chosen.direction], width: 2 };
  const trace = line(field(curve, "fpf"), field(curve, "tpf"), style);
  return drawRoc(plot, [trace], { logarithmic: true });
}
