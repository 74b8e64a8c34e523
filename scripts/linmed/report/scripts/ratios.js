// Ratios on a log2 scale: the linear median, and samples' values and segments coloured by state.
//
// A mark is one `sample`'s `log2` and `state` between the pixels `from` and `to`.

import { data, field, forEachValue, fromThousandths, holdsValues, stateColour } from "linmed/data";
import { axis, faded, line, polygon } from "linmed/plots";
import { view } from "linmed/view";

const MOST_DOTS = 10_000;
const MOST_SEGMENTS = 2500;
const LOWEST_LOG2 = -7;
const WEAKEST_FIRST = [0, 1, -1, 2, -2];
const log2Median = (probe) => Math.max(Math.log2(data.probes.median[probe]), LOWEST_LOG2);

/** The linear median, the chosen sample and, close up, all the others. */
export function ratioTrack(frame, yaxis) {
  const high = frame.highest(log2Median);
  const low = frame.highest((probe) => -log2Median(probe)).map((value) => -value);
  const dots = everyValue(frame);
  const segments = dots.length ? [] : everySegment(frame);
  const chosen =
    view.sample === null
      ? []
      : dots.length
        ? dots.filter(({ sample }) => sample === view.sample)
        : segmentMarks(frame, view.sample);
  const marks = [...dots, ...segments, ...chosen];
  const range = rangeOf([...high, ...low, ...field(marks, "log2")]);
  const opacity = view.sample === null ? 0.7 : 0.3;
  const sparse = frame.stop - frame.first <= frame.width / 4 && !data.segmented;
  return {
    marks,
    traces: [
      frame.rule(0, yaxis),
      ...dotTraces(dots, yaxis, opacity),
      ...segmentTraces(segments, yaxis, 1, segments.length > 200 ? opacity / 2 : opacity),
      sparse ? medianLine(frame, yaxis) : medianEnvelope(high, low, yaxis),
      chosenTrace(chosen, dots.length > 0, yaxis),
    ],
    axis: ratioAxis(range),
    remark: dots.length
      ? "Dots: each sample's values"
      : segments.length
        ? "Lines: each sample's segments"
        : "",
  };
}

export function rangeOf(values) {
  let [bottom, top] = [-0.6, 0.6];
  for (const value of values.filter(Number.isFinite))
    [bottom, top] = [Math.min(bottom, value), Math.max(top, value)];
  return [bottom - 0.07 * (top - bottom), top + 0.12 * (top - bottom)];
}

/** One sample's values in view. Where probes crowd, each pixel keeps its extremes and one more. */
export function valueMarks(frame, sample) {
  const pixels = new Map();
  if (!holdsValues(frame.first, frame.stop) && frame.chromosomes.length > 1) return [];
  forEachValue(sample, frame.first, frame.stop, (probe, log2) => {
    const [pixel, value] = [Math.floor(frame.centre(probe)), { probe, log2 }];
    const kept = pixels.get(pixel) ?? pixels.set(pixel, [value, value, value, value]).get(pixel);
    if (log2 < kept[0].log2) kept[0] = value;
    if (log2 > kept[1].log2) kept[1] = value;
    kept[2] = value;
  });
  return [...new Set([...pixels.values()].flat())].map(({ probe, log2 }) =>
    dot(sample, probe, log2, frame.centre(probe)),
  );
}

function dot(sample, probe, log2, x) {
  return { sample, log2, state: data.runs.states.valueAt(sample, probe) ?? 0, from: x, to: x };
}

export function segmentMarks(frame, sample) {
  const { segments } = data.runs;
  const marks = [];
  for (let [run, stop] = segments.within(sample, frame.first, frame.stop); run < stop; run++) {
    const [from, to] = frame.pixelsOfRun(segments, run);
    marks.push({
      sample,
      from,
      to,
      log2: fromThousandths(segments.mean[run]),
      state: segments.state[run],
    });
  }
  return marks;
}

/** Every sample's value at the probes in view, side by side, if they are few and all are held. */
function everyValue(frame) {
  const { first, stop } = frame;
  if ((stop - first) * data.samples.length > MOST_DOTS || !holdsValues(first, stop)) return [];
  const spread = Math.min((0.6 * frame.width) / (stop - first), 4 * data.samples.length);
  const dots = [];
  for (const sample of data.samples.keys()) {
    const shift = spread * ((sample + 0.5) / data.samples.length - 0.5);
    forEachValue(sample, first, stop, (probe, log2) =>
      dots.push(dot(sample, probe, log2, frame.centre(probe) + shift)),
    );
  }
  return dots;
}

/** Every sample's segments in view, if they are few and lie on one chromosome. */
function everySegment(frame) {
  if (frame.chromosomes.length > 1 || data.samples.length > MOST_SEGMENTS) return [];
  const segments = data.samples.flatMap((_, sample) => segmentMarks(frame, sample));
  return segments.length > MOST_SEGMENTS ? [] : segments;
}

const byState = (marks, trace) =>
  WEAKEST_FIRST.map((state) =>
    trace(
      marks.filter((mark) => mark.state === state),
      stateColour(state),
    ),
  );

export function dotTraces(dots, yaxis, opacity) {
  const size = dots.length > 1500 ? 2.5 : 4;
  return byState(dots, (own, colour) =>
    joined(own, {}, { yaxis, mode: "markers", marker: { size, color: faded(colour, opacity) } }),
  );
}

const joined = (dots, style, options) =>
  line(field(dots, "from"), field(dots, "log2"), style, { mode: "lines+markers", ...options });

const dashes = (marks, style, options) =>
  line(
    marks.flatMap(({ from, to }) => [from, Math.max(to, from + 2), null]),
    marks.flatMap(({ log2 }) => [log2, log2, null]),
    style,
    options,
  );

export function segmentTraces(segments, yaxis, width, opacity = 1) {
  return byState(segments, (own, colour) =>
    dashes(own, { color: faded(colour, opacity), width }, { yaxis }),
  );
}

function chosenTrace(marks, areDots, yaxis) {
  const [color, options] = [data.palette.CHOSEN, { yaxis, name: "chosen sample" }];
  if (!areDots) return dashes(marks, { color, width: 2.5 }, options);
  const marker = { size: marks.length > 150 ? 3 : 6, color };
  return joined(marks, { color, width: 1 }, { ...options, marker });
}

function medianLine({ first, stop, centre }, yaxis) {
  const medians = [];
  for (let probe = first; probe < stop; probe++)
    medians.push({ from: centre(probe), log2: log2Median(probe) });
  const color = data.palette.INK;
  const marker = { size: medians.length > 80 ? 3 : 5, color };
  return joined(medians, { color, width: 1.2 }, { yaxis, marker });
}

/** One outline around the lowest and highest median of each pixel, broken where there is none. */
function medianEnvelope(high, low, yaxis) {
  const [x, y] = [[], []];
  const add = (place, value) => {
    x.push(place);
    y.push(value);
  };
  for (let first = 0, stop = 0; first < high.length; first = ++stop) {
    while (Number.isFinite(high[stop])) stop++;
    for (let pixel = first; pixel < stop; pixel++) add(pixel + 0.5, high[pixel]);
    for (let pixel = stop - 1; pixel >= first; pixel--) add(pixel + 0.5, low[pixel]);
    if (stop > first) add(null, null);
  }
  const colour = "#3d4856";
  return polygon(x, y, colour, { yaxis, line: { color: colour, width: 0.8, simplify: false } });
}

function ratioAxis(range) {
  const doublings = range[1] - range[0];
  const step = Math.ceil(doublings / 5);
  const powers = Array.from({ length: 11 }, (_, index) => 2 ** ((index - 5) * step));
  const ratios = doublings < 2.2 ? [0.5, 0.75, 1, 1.5, 2] : powers;
  const name = (ratio) => (ratio < 0.25 ? `1/${1 / ratio}` : String(ratio));
  return axis({ range, tickvals: ratios.map(Math.log2), ticktext: ratios.map(name) });
}
