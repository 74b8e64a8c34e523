// The oncoprint: the leading peaks and arms in rows, and the samples in columns.

import { jumpToView, sampleTarget } from "linmed/address";
import { data, field, stateName, statesOf } from "linmed/data";
import { describePhenotypes, titleOf } from "linmed/describe";
import { byId } from "linmed/elements";
import { percent } from "linmed/format";
import { inClasses, phenotypeBars, phenotypeKeys } from "linmed/phenotypes";
import {
  axis,
  chosenOutline,
  draw,
  fittedLabel,
  keepDrawn,
  onPointer,
  picture,
} from "linmed/plots";
import { view, viewOf } from "linmed/view";

const MOST_ROWS = { peaks: 15, arms: 10 };
const ROW_HEIGHT = 16;
const BAR_HEIGHT = 12;
const MARGIN = { l: 110, r: 38, t: 2, b: 2 };

const plot = byId("oncoprint-plot");
let rows, order;

export function startOncoprint() {
  if (!plot) return;
  rows = Object.entries(MOST_ROWS).flatMap(([kind, most]) =>
    data[kind]
      .filter(({ call, flag }) => !flag && ["gain", "loss"].includes(call))
      .slice(0, most)
      .map(oncoprintRow)
      .sort((a, b) => b.share - a.share),
  );
  byId("oncoprint-keys").append(...phenotypeKeys());
  plot.style.height = `${barsHeight() + ROW_HEIGHT * rows.length + MARGIN.t + MARGIN.b}px`;
  onPointer(plot, cellAt);
  const fileName = () => ["oncoprint", view.phenotype?.name];
  return keepDrawn(plot, redraw, fileName, ["phenotype", "sample"]);
}

const barsHeight = () => data.phenotypes.length && BAR_HEIGHT * data.phenotypes.length + 6;

/** A row shows only the states that go the way of its call. */
function oncoprintRow(locus) {
  const sign = locus.call === "gain" ? 1 : -1;
  const states = statesOf(locus).map((state) =>
    state == null ? null : sign * state > 0 ? state : 0,
  );
  const share = states.filter(Boolean).length / states.filter((state) => state != null).length;
  return {
    locus,
    states,
    share,
    label: `${locus.label ?? locus.arm} ${locus.call}`,
  };
}

function redraw() {
  const { INK, STATES, WASH } = data.palette;
  const carriersFirst = (a, b) => {
    const differing = rows.find(({ states }) => !states[a] !== !states[b]);
    return differing ? (differing.states[a] ? -1 : 1) : 0;
  };
  order = inClasses([...data.samples.keys()].sort(carriersFirst), view.phenotype).flatMap(
    ({ samples }) => samples,
  );
  const width = plot.clientWidth - MARGIN.l - MARGIN.r;
  const gaps = { xgap: width / order.length >= 4 ? 1 : 0, ygap: 2 };
  const cells = rows.map(({ states }) => order.map((sample) => states[sample]));
  const traces = [picture(cells, STATES.with(2, WASH), { lowest: -2, ...gaps })];
  const names = (labels, domain) =>
    axis({
      domain,
      range: [labels.length - 0.5, -0.5],
      tickvals: [...labels.keys()],
      ticktext: labels.map((label) => fittedLabel(label, MARGIN.l - 8, 11)),
      tickfont: { size: 11, color: INK },
    });
  const height = barsHeight() + ROW_HEIGHT * rows.length;
  const column = order.indexOf(view.sample);
  const layout = {
    margin: MARGIN,
    hovermode: false,
    xaxis: axis({ range: [0, order.length], showticklabels: false }),
    yaxis: names(field(rows, "label"), [0, 1 - barsHeight() / height]),
    annotations: rows.map(({ share }, y) => ({
      text: percent(share),
      xref: "paper",
      x: 1,
      xanchor: "left",
      y,
      showarrow: false,
    })),
    shapes:
      column < 0
        ? []
        : [chosenOutline({ yref: "paper", x0: column, x1: column + 1, y0: 0, y1: 1 })],
  };
  if (data.phenotypes.length) {
    traces.push(phenotypeBars(order, { ...gaps, yaxis: "y2", transpose: true }));
    layout.yaxis2 = names(field(data.phenotypes, "name"), [
      1 - (BAR_HEIGHT * data.phenotypes.length) / height,
      1,
    ]);
  }
  return draw(plot, traces, layout);
}

function cellAt(x, y) {
  const across = (x - MARGIN.l) / (plot.clientWidth - MARGIN.l - MARGIN.r);
  const sample = order[Math.floor(across * order.length)];
  const locus = rows[Math.floor((y - MARGIN.t - barsHeight()) / ROW_HEIGHT)]?.locus;
  if (sample == null)
    return locus && { lines: [titleOf(locus)], open: () => jumpToView(viewOf(locus), "chosen") };
  const state = locus && `${titleOf(locus)}: ${stateName(statesOf(locus)[sample])}`;
  return sampleTarget(sample, state, ...describePhenotypes(sample));
}
