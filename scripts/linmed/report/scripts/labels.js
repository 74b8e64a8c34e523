// Names of peaks and genes, placed in lanes so that none touches another.

import { data, extentOf, rowsIn } from "linmed/data";
import { count, shortened, split } from "linmed/format";
import { line, texts, textWidth } from "linmed/plots";
import { view } from "linmed/view";

const FONT_SIZE = 11;
const PEAKS_PER_SIDE = 12;
// Heights on the scale of the shares:
const PEAK_LANES = [1.13, 1.3];
const BRACKET = 1.04; // the line that spans a peak
export const GENE_LANES = 3;

/** Give the `{row, label, left, right}` a lane each, in order, and leave out what has no room. */
function inLanes(frame, wanted, laneCount) {
  const lanes = Array.from({ length: laneCount }, () => []);
  for (const { left, right, ...item } of wanted) {
    const [first, stop] = frame.pixels(left, right);
    const label = shortened(item.label, 40);
    const half = textWidth(label, FONT_SIZE) / 2 + 4;
    const x = Math.min(Math.max((first + stop) / 2, half), frame.width - half);
    const [from, to] = [Math.min(x - half, first - 2), Math.max(x + half, stop + 2)];
    const lane = lanes.findIndex((taken) =>
      taken.every((other) => other.to <= from || other.from >= to),
    );
    if (lane >= 0) lanes[lane].push({ ...item, label, x, first, stop, from, to, lane });
  }
  return lanes.flat();
}

/** A label stands over its peak's summit. If that is out of view, an arrow points to it instead. */
function atSummit(frame, row) {
  const summit = extentOf({ chrom: row.chrom, start: row.summit_start, end: row.summit_end });
  if (summit.right > frame.left && summit.left < frame.right)
    return { row, label: row.label, stem: true, ...summit };
  const [first, stop] = frame.pixels(extentOf(row).left, extentOf(row).right);
  const middle = frame.place((first + stop) / 2);
  const label = summit.right <= frame.left ? `← ${row.label}` : `${row.label} →`;
  return { row, label, stem: false, left: middle, right: middle };
}

/** The strongest peaks in view: their labels, and traces with a line from each to its tip. */
export function peakLabels(frame, shares, yaxis) {
  const { INK, MUTED } = data.palette;
  const closeUp = frame.chromosomes.length === 1;
  const labels = Object.entries({ gain: 1, loss: -1 }).flatMap(([call, sign]) => {
    const peaks = rowsIn(data.peaks, frame)
      .filter((peak) => peak.call === call && (closeUp || !peak.flag))
      .sort((a, b) => (b === view.chosen) - (a === view.chosen))
      .slice(0, PEAKS_PER_SIDE);
    const placed = inLanes(
      frame,
      peaks.map((peak) => atSummit(frame, peak)),
      PEAK_LANES.length,
    );
    return placed.map((label) => ({ ...label, y: sign * PEAK_LANES[label.lane] }));
  });
  const [stems, brackets] = [0, 1].map(() =>
    line([], [], { color: "#a7b0ba", width: 1 }, { yaxis }),
  );
  for (const label of labels) {
    const sign = Math.sign(label.y);
    const { left, right } = extentOf(label.row);
    brackets.x.push(...frame.pixels(left, right), null);
    brackets.y.push(sign * BRACKET, sign * BRACKET, null);
    if (!label.stem) continue;
    const pixel = (label.first + label.stop) >> 1;
    const under = (other) =>
      other.y === sign * PEAK_LANES[0] && other.from < pixel && pixel < other.to;
    const top = labels.some(under) ? PEAK_LANES[0] : Math.abs(label.y);
    stems.x.push(pixel + 0.5, pixel + 0.5, null);
    stems.y.push(sign * (shares[label.row.call][pixel] || 0), sign * (top - 0.08), null);
  }
  const names = texts(labels, FONT_SIZE, ({ row }) => (row.flag ? MUTED : INK), yaxis);
  return { labels, traces: [{ ...stems, name: "summits" }, brackets, names] };
}

/** The genes in view as bars with names, and a remark on those for which there is no room. */
export function geneTrack(frame, yaxis) {
  const { CALLS, INK, MUTED } = data.palette;
  const genes = rowsIn(data.genes, frame);
  const peaks = rowsIn(data.peaks, frame);
  // First the choice, then what the peaks point to, then the rest of the peaks.
  const ranks = [
    [view.chosen?.gene, view.chosen?.target],
    frame.chromosomes.length === 1
      ? peaks.flatMap((peak) => [peak.target, ...split(peak.listed)])
      : [],
    peaks.flatMap((peak) => split(peak.genes)),
  ].map((names) => new Set(names));
  const rank = ({ gene }) => [...ranks.map((names) => names.has(gene)), true].indexOf(true);
  const shown = genes.length > frame.width / 3 ? genes.filter((gene) => rank(gene) < 2) : genes;
  if (genes.length && !shown.length) {
    return { labels: [], traces: [], remark: `Zoom in to see the ${count(genes.length, "gene")}` };
  }
  const wanted = shown
    .sort((a, b) => rank(a) - rank(b))
    .map((row) => ({ row, label: row.gene, ...extentOf(row) }));
  const placed = inLanes(frame, wanted, GENE_LANES);
  const labels = placed.map((label) => ({ ...label, y: label.lane + 0.62 }));
  const bars = {
    type: "bar",
    orientation: "h",
    yaxis,
    base: labels.map(({ first }) => first),
    x: labels.map(({ first, stop }) => Math.max(stop - first, 2)),
    y: labels.map(({ lane }) => lane + 0.16),
    width: 0.18,
    marker: { color: labels.map(({ row }) => CALLS[row.call] ?? MUTED), line: { width: 0 } },
  };
  const hidden = genes.length - labels.length;
  return {
    labels,
    traces: [bars, texts(labels, FONT_SIZE, ({ row }) => (rank(row) < 3 ? INK : MUTED), yaxis)],
    remark: hidden
      ? `Zoom in for ${count(hidden, "more gene")}`
      : genes.length
        ? ""
        : "No genes here",
  };
}
