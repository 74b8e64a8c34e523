// The run's tables and arrays, as packing.py and page_data.py wrote them.

import { countBelow, Runs } from "linmed/runs";

export const data = {};
export const chromosomeNamed = new Map();
export const STRONGEST_FIRST = [2, 1, -2, -1];
const ARRAYS = { 1: Int8Array, 2: Int16Array, 4: Int32Array };

export async function unpack(base64) {
  const packed = new Blob([bytesOf(base64)]).stream();
  const inflated = new Response(packed.pipeThrough(new DecompressionStream("deflate")));
  const bytes = new Uint8Array(await inflated.arrayBuffer());
  let at = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const { facts, arrays, ...tables } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  Object.assign(data, facts, tables);
  const groups = {};
  for (const [group, name, itemSize, size] of arrays) {
    groups[group] ??= {};
    groups[group][name] = joinPlanes(bytes.subarray(at, at + itemSize * size), itemSize);
    at += itemSize * size;
  }
  const { probes, values, ...runs } = groups;
  data.values = values;
  data.runs = Object.fromEntries(
    Object.entries(runs).map(([name, parts]) => [name, new Runs(parts)]),
  );
  for (const kind of ["genes", "arms", "peaks", "regions"]) {
    for (const [index, row] of data[kind].entries())
      Object.assign(row, { kind, index: row.index ?? index });
  }
  for (const chromosome of data.chromosomes) chromosomeNamed.set(chromosome.chrom, chromosome);
  const last = data.chromosomes.at(-1);
  data.length = last.offset + last.length;
  placeProbes(probes);
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function joinPlanes(planes, itemSize) {
  const size = planes.length / itemSize;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0; plane < itemSize; plane++) {
    for (let i = 0; i < size; i++) bytes[i * itemSize + plane] = planes[plane * size + i];
  }
  return new ARRAYS[itemSize](bytes.buffer);
}

function placeProbes({ step, width, gap, shift, median, call, copyNumbers, names }) {
  const count = step.length;
  const [start, end, left, right, ratio] = [0, 1, 2, 3, 4].map(() => new Float64Array(count));
  for (let i = 0; i < count; i++) {
    start[i] = (i ? start[i - 1] : 0) + step[i];
    end[i] = start[i] + width[i];
    ratio[i] = median[i] < 0 ? NaN : fromThousandths(median[i]);
  }
  for (let i = 0; i < count; i++) {
    left[i] = (i ? right[i - 1] : 0) + gap[i];
    right[i] = Math.floor((end[i] + start[Math.min(i + 1, count - 1)]) / 2) + shift[i];
  }
  const allNames = once(() => new TextDecoder().decode(names).split("\0").slice(0, -1));
  data.probes = { count, start, end, left, right, median: ratio, call, copyNumbers, allNames };
}

export const field = (rows, key) => rows.map((row) => row[key]);
export const fromThousandths = (value) => value / 1000;

/** Wrap a function so that it works once for each argument. */
export function once(compute) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}

/** Each probe's shares of gained and lost samples, in a phenotype's class or else in all. */
export const sharesOf = once((group) =>
  data.runs.states.shares(group?.samples ?? data.samples.keys(), data.probes.count),
);

/** The place of a table's row on the genome axis, or null if its chromosome has no probes. */
export function extentOf(row) {
  const chromosome = chromosomeNamed.get(row.chrom);
  if (!chromosome) return null;
  const within = (position) => chromosome.offset + Math.min(position, chromosome.length);
  return { left: within(row.start) - 1, right: within(row.end) };
}

export function chromosomeAt(x) {
  return data.chromosomes.findLast((chromosome) => chromosome.offset <= Math.max(x, 0));
}

/** The rows `[first, stop)` of the probes whose cells touch a stretch of the axis. */
export function probesIn({ left, right }) {
  return [countBelow(data.probes.right, left + 0.5), countBelow(data.probes.left, right)];
}

export function rowsIn(table, { left, right }) {
  return table.filter((row) => {
    const extent = extentOf(row);
    return extent && extent.right > left && extent.left < right;
  });
}

export function probeRow(probe) {
  const { chrom, offset } = chromosomeAt(data.probes.start[probe] - 1);
  const [start, end] = [data.probes.start[probe] - offset, data.probes.end[probe] - offset];
  return { kind: "places", name: data.probes.allNames()[probe] ?? "", chrom, start, end, probe };
}

/** A probe's copy number by the linear median, at one π of the grid. */
export function copyNumber(probe, piIndex) {
  return data.copyNumberRows[data.probes.copyNumbers[probe]][piIndex];
}

/** Call `visit(probe, log2)` for each of a sample's values in `[first, stop)` that the page holds. */
export function forEachValue(sample, first, stop, visit) {
  const { probes, steps } = data.values;
  const { missingValue, valueSteps } = data.encoding;
  for (let column = countBelow(probes, first); probes[column] < stop; column++) {
    const value = steps[sample * probes.length + column];
    if (value !== missingValue) visit(probes[column], value / valueSteps);
  }
}

export function holdsValues(first, stop) {
  return (
    countBelow(data.values.probes, stop) - countBelow(data.values.probes, first) === stop - first
  );
}

/** Every sample's state at a locus: its row of the state table, if it has one. */
export const statesOf = once((row) => {
  if (row.index != null) return data.runs[row.kind].statesAt(row.index);
  const runs = data.runs.states;
  if (row.probe != null) return runs.statesAt(row.probe);
  // A band or a point has no table. It takes the state that over half of its probes reach.
  const [first, stop] = probesIn(extentOf(row));
  return data.samples.map((_, sample) => {
    const probes = [0, 0, 0, 0, 0];
    for (let [run, to] = runs.within(sample, first, stop); run < to; run++) {
      probes[2 + runs.state[run]] +=
        Math.min(runs.stop[run], stop) - Math.max(runs.first[run], first);
    }
    const [deepLoss, loss, , gain, amplified] = probes;
    const half = probes.reduce((sum, each) => sum + each) / 2;
    if (!half) return null;
    return (
      (amplified > half) + (amplified + gain > half) - (deepLoss > half) - (deepLoss + loss > half)
    );
  });
});

export const stateIn = (row, sample) => data.runs[row.kind].valueAt(sample, row.index);

/** The states at a locus from the strongest down, beginning with the direction that weighs more. */
export const stateOrder = once((row) => {
  const balance = statesOf(row).reduce((sum, state) => sum + state, 0);
  return balance < 0 ? [-2, -1, 2, 1] : STRONGEST_FIRST;
});

/** Whether a state makes a carrier: of a peak or region in its direction, of the rest in either. */
export function carries(row, state) {
  if (row.kind !== "peaks" && row.kind !== "regions") return Boolean(state);
  return row.call === "gain" ? state > 0 : state < 0;
}

export const stateName = (state) =>
  state == null ? "not measured" : data.palette.STATE_NAMES[2 + state];
export const stateColour = (state) => (state ? data.palette.STATES[2 + state] : data.palette.MUTED);
