// The heat map of every sample's states, over the same stretch as the genome plot.

import { reveal } from "linmed/address";
import { carries, data, statesOf, stateOrder } from "linmed/data";
import { describePhenotypes, describeValues, titleOf } from "linmed/describe";
import { byId, keepInPlace } from "linmed/elements";
import { count } from "linmed/format";
import { BAR_WIDTH, followView, Frame } from "linmed/frame";
import { inClasses, phenotypeBars, phenotypeKeys } from "linmed/phenotypes";
import { axis, chosenOutline, draw, fittedLabel, onPointer, statePicture } from "linmed/plots";
import { change, view } from "linmed/view";

const AXIS_HEIGHT = 22;
const NAMED_ROW_HEIGHT = 11;
const HEADING_HEIGHT = 20;
const TALLEST = 660;

const plot = byId("samples-plot");
const orderChoice = byId("order");
let drawn;

export function startHeatmap() {
  if (!plot) return;
  const byPhenotype = data.phenotypes.map(({ name }) => new Option(name, `by ${name}`));
  const orders = ["similarity", "name", "burden"];
  orderChoice.append(...orders.map((name) => new Option(name)), ...byPhenotype);
  orderChoice.onchange = () => change({ order: orderChoice.value });
  byId("samples-keys").append(...phenotypeKeys());
  onPointer(plot, cellAt);
  return followView(plot, "samples", ["order"], redraw, () => drawn.frame);
}

/** A sample's place by its state at the chosen locus: carriers come first, strongest first. */
function rankAtChoice(sample) {
  const state = view.chosen && statesOf(view.chosen)[sample];
  if (!view.chosen || !carries(view.chosen, state)) return 4;
  return stateOrder(view.chosen).indexOf(state);
}

/** The samples from top to bottom, in labelled groups if a phenotype orders them. */
function groups() {
  const samples = view.order === "name" ? [...data.samples.keys()] : [...data.similarityOrder];
  if (view.order === "burden") {
    samples.sort((a, b) => data.burden[b].fraction_altered - data.burden[a].fraction_altered);
  }
  samples.sort((a, b) => rankAtChoice(a) - rankAtChoice(b));
  return inClasses(
    samples,
    data.phenotypes.find(({ name }) => view.order === `by ${name}`),
  );
}

/** A line of pixels that samples share shows any strong state, and otherwise the prevailing one. */
function sharedLine(frame, samples) {
  const rows = samples.filter((sample) => sample !== null).map((sample) => frame.paint(sample));
  if (rows.length === 1) return rows[0];
  const [line, sum] = [new Int8Array(frame.width), new Int16Array(frame.width)];
  for (const row of rows) {
    for (let pixel = 0; pixel < row.length; pixel++) {
      sum[pixel] += Math.sign(row[pixel]);
      if (Math.abs(row[pixel]) === 2) line[pixel] = row[pixel];
    }
  }
  return line.map(
    (strong, pixel) =>
      strong || (3 * Math.abs(sum[pixel]) >= rows.length ? Math.sign(sum[pixel]) : 0),
  );
}

function redraw() {
  orderChoice.value = view.order;
  if (orderChoice.selectedIndex < 0) orderChoice.selectedIndex = 0;
  const frame = new Frame(plot);
  const grouped = groups();
  const samples = data.samples.length;
  const perLine = Math.ceil(samples / TALLEST);
  const rowHeight =
    Math.min(Math.floor(TALLEST / samples), samples > 25 ? NAMED_ROW_HEIGHT : 16) || 1 / perLine;
  // Blank rows make room for each group's label.
  const heading = new Array(grouped[0].label ? Math.ceil(HEADING_HEIGHT / rowHeight) : 0).fill(
    null,
  );
  const order = grouped.flatMap((group) => [...heading, ...group.samples]);
  drawn = { frame, order, rowHeight };
  plot.style.height = `${Math.round(rowHeight * order.length) + AXIS_HEIGHT}px`;
  const lines = Array.from({ length: Math.ceil(order.length / perLine) }, (_, line) =>
    order.slice(line * perLine, (line + 1) * perLine),
  );
  const rows = { y0: (perLine - 1) / 2, dy: perLine };
  const traces = [
    statePicture(
      lines.map((line) => sharedLine(frame, line)),
      rows,
    ),
  ];
  const layout = frame.layout("above", { r: 0, b: AXIS_HEIGHT });
  const across = (pixels) => pixels / (frame.width + frame.margin.r);
  if (data.phenotypes.length) {
    traces.push(
      phenotypeBars(
        lines.map(([sample]) => sample),
        { ...rows, xaxis: "x2", xgap: 1 },
      ),
    );
    const domain = [1 - across(BAR_WIDTH * data.phenotypes.length), 1];
    layout.xaxis2 = axis({ domain, range: [0, data.phenotypes.length], showticklabels: false });
  }
  const marks = groupMarks(frame, grouped, heading.length);
  return draw(plot, traces, {
    ...layout,
    shapes: [...layout.shapes, ...marks.shapes, ...chosenRow()],
    annotations: marks.annotations,
    xaxis: frame.xaxis({ showline: true, domain: [0, across(frame.width)] }),
    yaxis: sampleAxis(),
  });
}

/** Every sample is named where the rows are high enough, and the chosen one always. */
function sampleAxis() {
  const { frame, order, rowHeight } = drawn;
  const { CHOSEN, MUTED } = data.palette;
  const all = rowHeight >= NAMED_ROW_HEIGHT;
  const named = [...order.keys()].filter(
    (row) => order[row] !== null && (all || order[row] === view.sample),
  );
  const nameOf = (sample) => {
    const name = fittedLabel(data.samples[sample], frame.margin.l - 10, 9);
    return sample === view.sample ? `<span style="color:${CHOSEN}"><b>${name}</b></span>` : name;
  };
  return axis({
    range: [order.length - 0.5, -0.5],
    showline: true,
    tickvals: named,
    ticktext: named.map((row) => nameOf(order[row])),
    tickfont: { size: 9, color: MUTED },
    title: {
      text: named.length ? "" : count(data.samples.length, "sample"),
      standoff: 8,
      font: { size: 12 },
    },
  });
}

function chosenRow() {
  if (view.sample === null) return [];
  const [row, half] = [drawn.order.indexOf(view.sample), Math.max(0.5, 2 / drawn.rowHeight)];
  return [chosenOutline({ x0: 0, x1: drawn.frame.width, y0: row - half, y1: row + half })];
}

/** A label atop each phenotype class, and a bar beside the chosen locus's carriers. */
function groupMarks(frame, grouped, headingRows) {
  const { INK, WASH } = data.palette;
  const box = { type: "rect", line: { width: 0 } };
  const [shapes, annotations] = [[], []];
  let top = -0.5;
  for (const { label, samples } of grouped) {
    if (label) {
      shapes.push({
        ...box,
        x0: 0,
        x1: frame.width,
        y0: top,
        y1: top + headingRows,
        fillcolor: WASH,
      });
      const place = { x: 4, xanchor: "left", y: top + headingRows / 2 };
      annotations.push({
        ...place,
        text: fittedLabel(label, frame.width - 10, 11),
        showarrow: false,
      });
      top += headingRows;
    }
    const carrying = samples.filter((sample) => rankAtChoice(sample) < 4).length;
    const beside = {
      xref: "paper",
      xsizemode: "pixel",
      xanchor: 0,
      x0: frame.width + 3,
      x1: frame.width + 7,
    };
    if (carrying) shapes.push({ ...box, ...beside, y0: top, y1: top + carrying, fillcolor: INK });
    top += samples.length;
  }
  return { shapes, annotations };
}

/** The sample under the pointer and, within the plot, its probe and the narrowest locus there. */
function cellAt(x, y) {
  const sample = drawn.order[Math.floor(y / drawn.rowHeight)];
  if (sample == null) return null;
  const at = drawn.frame.pointedAt(x);
  const [name, phenotypes] = [data.samples[sample], describePhenotypes(sample)];
  if (!at || at.first >= at.stop) {
    const open = () => {
      choose(sample);
      reveal("chosen-sample");
    };
    return { lines: [name, ...phenotypes], open };
  }
  const probe = at.strongestProbe(sample);
  const state = data.runs.states.valueAt(sample, probe);
  // A peak can be narrower than a pixel, so one within reach comes before the region around it.
  const loci = [...at.near(data.peaks), ...at.near(data.regions)];
  const locus = loci.find((row) => carries(row, state)) ?? loci[0];
  const place = `${at.chromosome.chrom}:${((at.place - at.chromosome.offset) / 1e6).toFixed(2)} Mb`;
  return {
    lines: [name, place, describeValues(sample, probe), locus && titleOf(locus), ...phenotypes],
    open: () => choose(sample, locus),
  };
}

function choose(sample, locus) {
  keepInPlace(plot, () => change({ sample, chosen: locus ?? view.chosen }));
  byId("panels").scrollTop = byId(locus ? "chosen" : "chosen-sample").offsetTop;
}
