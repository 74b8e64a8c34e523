// What all plots share: their look, their tooltip, and redrawing when the page changes width.

import { data, field } from "linmed/data";
import { button, byId, element } from "linmed/elements";
import { escaped, shortened } from "linmed/format";
import { onChange } from "linmed/view";

const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, typesetMath: false };
const FONT = getComputedStyle(document.body).fontFamily;
const KEY_HEIGHT = 16;
const ruler = document.createElement("canvas").getContext("2d");

export function draw(plot, traces, layout) {
  const { INK } = data.palette;
  const common = {
    width: plot.clientWidth,
    height: plot.clientHeight,
    font: { family: FONT, size: 11, color: INK },
    hoverlabel: { bgcolor: INK, bordercolor: INK, font: { family: FONT, color: "white" } },
    showlegend: false,
    dragmode: false,
  };
  return Plotly.react(plot, traces, { ...common, ...layout }, CONFIG);
}

export function axis(options) {
  const { MUTED, RULE } = data.palette;
  return {
    fixedrange: true,
    showgrid: false,
    showline: false,
    zeroline: false,
    ticks: "",
    automargin: false,
    ticklabelstandoff: 3,
    linecolor: RULE,
    tickcolor: RULE,
    gridcolor: "#eceff2",
    tickfont: { size: 10, color: MUTED },
    ...options,
  };
}

export const titled = (text) => ({ text, standoff: 6, font: { size: 11 } });

export function line(x, y, style, options = {}) {
  return { type: "scatter", mode: "lines", x, y, line: style, hoverinfo: "skip", ...options };
}

/** A dot for each `{x, y}`. */
export function dots(points, marker, options = {}) {
  return line(field(points, "x"), field(points, "y"), {}, { mode: "markers", marker, ...options });
}

/** A text for each `{x, y, label}`. */
export function texts(labels, size, colourOf, yaxis) {
  const text = labels.map(({ label }) => escaped(label));
  const textfont = { size, color: labels.map(colourOf) };
  return dots(labels, {}, { mode: "text", text, textfont, yaxis });
}

export function polygon(x, y, colour, options = {}) {
  return line(
    x,
    y,
    { width: 0, simplify: false },
    { fill: "toself", fillcolor: colour, ...options },
  );
}

/** A picture whose values, from `lowest` up, index `colours`. */
export function picture(rows, colours, { lowest = 0, ...options }) {
  const colorscale = colours.map((colour, index) => [index / (colours.length - 1), colour]);
  const scale = { colorscale, zmin: lowest, zmax: lowest + colours.length - 1, showscale: false };
  return { type: "heatmap", z: rows, x0: 0.5, dx: 1, hoverinfo: "skip", ...scale, ...options };
}

export const statePicture = (rows, options) =>
  picture(rows, data.palette.STATES, { lowest: -2, ...options });

/** A colour of the palette, with an opacity. */
export function faded(colour, opacity) {
  return (
    colour +
    Math.round(255 * opacity)
      .toString(16)
      .padStart(2, "0")
  );
}

/** The first of 1, 2, 5, 10, 20 and so on, at any scale, that reaches `least`. */
export function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * [1, 2, 5, 10].find((factor) => factor * decade >= least);
}

/** The frame around the chosen sample's row or column. */
export function chosenOutline(corners) {
  const line = { color: data.palette.CHOSEN, width: 1.5 };
  return { type: "rect", name: "chosen sample", line, ...corners };
}

export function textWidth(label, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(label).width;
}

/** A label for a plot, shortened until it fits into `room` pixels. */
export function fittedLabel(name, room, size) {
  let most = Math.min(name.length, 60);
  while (most > 4 && textWidth(shortened(name, most), size) > room) most--;
  return escaped(shortened(name, most));
}

/** The page sets a plot's keys as text above it. A saved plot has to carry them itself. */
function withKeys(plot) {
  const [{ layout }, annotations] = [plot, []];
  let [x, y] = [0, 4];
  for (const key of byId(plot.dataset.keys)?.querySelectorAll(".key") ?? []) {
    for (const item of key.children) {
      const colour = item.querySelector("i")?.style.color;
      const width = textWidth(item.textContent, 11) + 26;
      if (x && (x + width > layout.width || !item.previousElementSibling))
        [x, y] = [0, y + KEY_HEIGHT];
      const text =
        (colour ? `<span style="color:${colour}">■</span> ` : "") + escaped(item.textContent);
      const corner = { xref: "paper", yref: "paper", x: 0, y: 0, xanchor: "left", yanchor: "top" };
      const shift = { xshift: x - layout.margin.l, yshift: -y - layout.margin.b };
      annotations.push({ text, showarrow: false, ...corner, ...shift });
      x += width;
    }
  }
  const room = annotations.length && y + KEY_HEIGHT + 4;
  return {
    data: plot.data,
    config: CONFIG,
    layout: {
      ...layout,
      height: layout.height + room,
      margin: { ...layout.margin, b: layout.margin.b + room },
      annotations: [...(layout.annotations ?? []), ...annotations],
    },
  };
}

/**
 * Draw now, and whenever the plot's width or one of the view's `keys` changes. Offer it as an SVG
 * named by `nameParts()`.
 */
export function keepDrawn(plot, redraw, nameParts, keys = []) {
  const redrawIfShown = () => plot.clientWidth && redraw();
  onChange(keys, redrawIfShown);
  new ResizeObserver(() => {
    if (plot.clientWidth !== plot.layout?.width) requestAnimationFrame(redrawIfShown);
  }).observe(plot);
  const save = () => {
    const filename = nameParts()
      .filter(Boolean)
      .join("_")
      .replace(/[^\p{L}\d.-]+/gu, "_");
    Plotly.downloadImage(withKeys(plot), { format: "svg", filename, width: null, height: null });
  };
  plot.after(
    element("div", { className: "save" }, button("Save SVG", save, { className: "link" })),
  );
  return redrawIfShown();
}

/** `targetAt(x, y)` may give the `lines` of a tooltip for that place, and how a click `open`s it. */
export function onPointer(plot, targetAt) {
  const tooltip = byId("tooltip");
  const hide = () => (tooltip.hidden = true);
  const targetOf = ({ clientX, clientY }) => {
    const box = plot.getBoundingClientRect();
    return targetAt(clientX - box.left, clientY - box.top) || {};
  };
  let pressed = [0, 0];
  plot.addEventListener("pointerdown", (event) => (pressed = [event.clientX, event.clientY]));
  plot.addEventListener("click", (event) => {
    const dragged = Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) >= 8;
    if (!dragged) targetOf(event).open?.();
  });
  plot.addEventListener("mousemove", (event) => {
    const lines = (event.buttons ? [] : (targetOf(event).lines ?? [])).filter(Boolean);
    tooltip.hidden = !lines.length;
    tooltip.replaceChildren(...lines.map((words) => element("div", {}, words)));
    const beside = (at, size, room) =>
      Math.max(4, at + 14 + size < room ? at + 14 : at - 14 - size);
    tooltip.style.left = "0"; // so that its width does not depend on where it last was
    const { offsetWidth, offsetHeight } = tooltip;
    tooltip.style.left = `${beside(event.clientX, offsetWidth, innerWidth - 16)}px`;
    tooltip.style.top = `${beside(event.clientY, offsetHeight, innerHeight)}px`;
  });
  plot.addEventListener("mouseleave", hide);
  plot.addEventListener("mousedown", hide);
  addEventListener("scroll", hide, { passive: true });
}
