// The view as pixels. Thinning keeps each pixel's extremes, so no call is too short to show.

import { stretchOf } from "linmed/address";
import { chromosomeAt, data, extentOf, probesIn, rowsIn } from "linmed/data";
import { axis, faded, keepDrawn, line, polygon, roundStep, textWidth } from "linmed/plots";
import { show, view } from "linmed/view";

const REACH = 4; // pixels from the pointer within which something counts as pointed at
export const BAR_WIDTH = 9; // of a phenotype, in the right margin
// Dragging zooms, except on touch screens, where it has to scroll the page.
const DRAG_MODE = matchMedia("(pointer: coarse)").matches ? false : "zoom";

export class Frame {
  #cellFirst; // the pixels of each probe in view
  #cellStop;

  constructor(plot) {
    this.narrow = plot.clientWidth < 560;
    this.margin = {
      l: this.narrow ? 58 : 104,
      r: 12 + BAR_WIDTH * data.phenotypes.length,
      t: 0,
      b: 0,
    };
    this.width = plot.clientWidth - this.margin.l - this.margin.r;
    this.left = view.left;
    this.right = view.right;
    this.basesPerPixel = (view.right - view.left) / this.width;
    [this.first, this.stop] = probesIn(view);
    this.#cellFirst = new Int32Array(Math.max(this.stop - this.first, 0));
    this.#cellStop = new Int32Array(this.#cellFirst.length);
    for (let cell = 0, probe = this.first; probe < this.stop; cell++, probe++) {
      [this.#cellFirst[cell], this.#cellStop[cell]] = this.pixels(
        data.probes.left[probe],
        data.probes.right[probe],
      );
    }
    this.chromosomes = data.chromosomes.filter(
      ({ offset, length }) => offset < view.right && offset + length > view.left,
    );
  }

  pixel = (x) => (x - this.left) / this.basesPerPixel;
  place = (pixel) => this.left + pixel * this.basesPerPixel;
  centre = (probe) => this.pixel((data.probes.start[probe] + data.probes.end[probe] - 1) / 2);

  /** The pixels `[first, stop)` of a stretch in view: always at least one. */
  pixels(left, right) {
    const first = Math.min(Math.max(Math.floor(this.pixel(left)), 0), this.width - 1);
    return [first, Math.min(Math.max(Math.floor(this.pixel(right)), first + 1), this.width)];
  }

  pixelsOfRun(runs, run) {
    return this.pixels(data.probes.left[runs.first[run]], data.probes.right[runs.stop[run] - 1]);
  }

  /** Paint a sample's changes into a line of pixels: short over long, and strong over weak. */
  paint(sample) {
    const [runs, states] = [data.runs.states, new Int8Array(this.width)];
    const strokes = [];
    for (let [run, stop] = runs.within(sample, this.first, this.stop); run < stop; run++) {
      if (runs.state[run]) strokes.push([runs.state[run], ...this.pixelsOfRun(runs, run)]);
    }
    const turn = ([state, from, to]) => Math.abs(state) - 2 * (to - from);
    for (const stroke of strokes.sort((a, b) => turn(a) - turn(b))) states.fill(...stroke);
    return states;
  }

  /** The highest value of the probes in each pixel, or NaN where there is none. */
  highest(valueAt) {
    const highest = new Float64Array(this.width).fill(NaN);
    for (let cell = 0; cell < this.#cellFirst.length; cell++) {
      const value = valueAt(this.first + cell);
      if (Number.isNaN(value)) continue;
      for (let pixel = this.#cellFirst[cell]; pixel < this.#cellStop[cell]; pixel++) {
        if (!(highest[pixel] >= value)) highest[pixel] = value;
      }
    }
    return highest;
  }

  /** A filled outline that rises from `base` by `scale` times each pixel's value. */
  area(values, base, scale, colour, yaxis) {
    const [x, y] = [[0], [base]];
    for (let pixel = 0; pixel <= this.width; pixel++) {
      const height = base + scale * (values[pixel] || 0);
      if (height === y.at(-1)) continue;
      x.push(pixel, pixel);
      y.push(y.at(-1), height);
    }
    return polygon(x, y, colour, { yaxis });
  }

  /** A horizontal rule across the view. */
  rule(y, yaxis, style = {}) {
    return line(
      [0, this.width],
      [y, y],
      { color: data.palette.RULE, width: 1, ...style },
      { yaxis },
    );
  }

  /** The x axis, in pixels: chromosome names from afar, positions within one chromosome. */
  xaxis(options) {
    const ticks = this.chromosomes.length === 1 ? this.#positionTicks() : this.#chromosomeTicks();
    return axis({
      range: [0, this.width],
      fixedrange: false,
      tickvals: ticks.map(({ pixel }) => pixel),
      ticktext: ticks.map(({ label }) => label),
      tickangle: 0,
      ticks: this.chromosomes.length === 1 ? "outside" : "",
      ticklen: 3,
      ...options,
    });
  }

  #chromosomeTicks() {
    const ticks = [];
    for (const { chrom, offset, length } of this.chromosomes) {
      const [first, stop] = this.pixels(offset, offset + length);
      const label = chrom.replace("chr", "");
      const [pixel, half] = [(first + stop) / 2, textWidth(label, 10) / 2 + 1];
      if (!ticks.length || pixel - half >= ticks.at(-1).end) {
        ticks.push({ pixel, label, end: pixel + half });
      }
    }
    return ticks;
  }

  #positionTicks() {
    const { offset } = this.chromosomes[0];
    const step = roundStep(95 * this.basesPerPixel);
    const digits = Math.max(0, 6 - Math.floor(Math.log10(step)));
    const ticks = [];
    for (let n = Math.ceil((this.left - offset) / step); offset + n * step <= this.right; n++) {
      const label = `${((n * step) / 1e6).toFixed(digits)} Mb`;
      const pixel = this.pixel(offset + n * step);
      if (pixel + textWidth(label, 10) / 2 < this.width + this.margin.r)
        ticks.push({ pixel, label });
    }
    return ticks;
  }

  /** What the layouts of all plots along the genome share. */
  layout(chosenLayer, margin = {}) {
    return {
      margin: { ...this.margin, ...margin },
      dragmode: DRAG_MODE,
      hovermode: false,
      shapes: this.#guides(chosenLayer),
    };
  }

  /** Chromosome borders, and the chosen locus, from the top of the plot to its bottom. */
  #guides(chosenLayer) {
    const upright = { yref: "paper", y0: 0, y1: 1, layer: "below" };
    const shapes = this.chromosomes.slice(1).map(({ offset }) => {
      const x = Math.round(this.pixel(offset)) - 0.5;
      return {
        ...upright,
        type: "line",
        x0: x,
        x1: x,
        line: { color: data.palette.RULE, width: 1 },
      };
    });
    if (view.chosen && rowsIn([view.chosen], this).length) {
      const { left, right } = extentOf(view.chosen);
      const [first, stop] = this.pixels(left, right);
      const { INK } = data.palette;
      const look = {
        fillcolor: faded(INK, 0.05),
        line: { color: faded(INK, 0.45), width: 1, dash: "2px,2px" },
      };
      shapes.push({
        ...upright,
        ...look,
        type: "rect",
        layer: chosenLayer,
        x0: first - 0.5,
        x1: stop + 0.5,
      });
    }
    return shapes;
  }

  /** What lies at `x` pixels from the plot's left edge, or null in the margins. */
  pointedAt(x) {
    const pixel = x - this.margin.l;
    if (pixel < 0 || pixel > this.width) return null;
    const place = this.place(pixel);
    const within = (pixels) => ({
      left: this.place(pixel - pixels),
      right: this.place(pixel + pixels),
    });
    const [first, stop] = probesIn(within(0.5));
    const distance = (row) => Math.max(extentOf(row).left - place, place - extentOf(row).right, 0);
    // Of the rows that are equally near, the narrowest comes first.
    const near = (table) =>
      rowsIn(table, within(REACH)).sort(
        (a, b) => distance(a) - distance(b) || a.end - a.start - (b.end - b.start),
      );
    const strongestProbe = (sample) => {
      const [runs, painted] = [data.runs.states, this.paint(sample)[Math.floor(pixel)]];
      const [low, high] = probesIn(within(1));
      for (let [run, to] = runs.within(sample, low, high); painted && run < to; run++) {
        if (runs.state[run] === painted)
          return Math.min(Math.max(runs.first[run], first), runs.stop[run] - 1);
      }
      return first;
    };
    return { pixel, place, first, stop, near, strongestProbe, chromosome: chromosomeAt(place) };
  }
}

/** Keep a plot on the stretch and choices in view, and on any further `keys` of the view. */
export function followView(plot, name, keys, redraw, currentFrame) {
  function onDrag(changed) {
    const [from, to] = [changed["xaxis.range[0]"], changed["xaxis.range[1]"]];
    if (from === undefined && to === undefined) return;
    const frame = currentFrame();
    show({ left: frame.place(from ?? 0), right: frame.place(to ?? frame.width) });
  }
  function drawAndListen() {
    const isNew = !plot.on; // Plotly adds this method with the first drawing
    const drawing = redraw();
    if (isNew) plot.on("plotly_relayout", onDrag);
    return drawing;
  }
  const fileName = () => [
    name,
    name === "profile" && data.samples[view.sample],
    view.chosen?.gene ?? view.chosen?.target ?? view.chosen?.arm,
    stretchOf(view) ?? "whole-genome",
  ];
  return keepDrawn(plot, drawAndListen, fileName, ["left", "right", "chosen", "sample", ...keys]);
}
