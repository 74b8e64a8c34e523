// The genome plot: a stack of tracks on one axis.
//
// A track is a function of the frame and its y axis. It returns its `height` and the `gap` above it
// in pixels, its `traces`, the `axis`, `titles` for the margin, and `pointedAt(at, y)`, which gives
// the `lines` that describe a place and how to `open` it. `y` is on the track's own scale.

import { copyNumber, data, sharesOf } from "linmed/data";
import { describeProbe, describeRow, describeValues } from "linmed/describe";
import { byId } from "linmed/elements";
import { count, decimals, integer, locus } from "linmed/format";
import { followView, Frame } from "linmed/frame";
import { ideogram } from "linmed/ideogram";
import { GENE_LANES, geneTrack, peakLabels } from "linmed/labels";
import { axis, draw, fittedLabel, onPointer, statePicture } from "linmed/plots";
import { ratioTrack } from "linmed/ratios";
import { change, goTo, showChromosome, view } from "linmed/view";

const MOST_CLASSES = 8;
const NAMED_SAMPLES = 6;

const plot = byId("genome-plot");
let drawn;

export function startGenome() {
  onPointer(plot, pointedAt);
  return followView(plot, "genome", ["phenotype", "piIndex"], redraw, () => drawn.frame);
}

function shownTracks() {
  const genes = data.genes.length ? [geneNames] : [];
  if (data.samples.length === 1) return [bands, ownStates, ...genes];
  const classes = (view.phenotype?.split ?? []).slice(0, MOST_CLASSES);
  const chosen = view.sample === null ? [] : [ownStates];
  return [shares, bands, ...classes.map(classShares), calls, ...chosen, ratios, ...genes];
}

function redraw() {
  const frame = new Frame(plot);
  let height = 0;
  const tracks = shownTracks().map((make, index) => {
    const suffix = index ? index + 1 : "";
    const track = make(frame, `y${suffix}`);
    const top = height + track.gap;
    height = top + track.height + (track.below ?? 0);
    return { ...track, make, suffix, top };
  });
  drawn = { frame, tracks };
  plot.style.height = `${height}px`;
  const layout = {
    ...frame.layout("below"),
    barmode: "overlay",
    annotations: tracks.flatMap((track) => notesOf(track, frame)),
    xaxis: frame.xaxis({ anchor: `y${tracks.find(({ make }) => make === bands).suffix}` }),
  };
  for (const track of tracks) {
    const domain = [1 - (track.top + track.height) / height, 1 - track.top / height];
    layout[`yaxis${track.suffix}`] = { ...track.axis, domain };
  }
  const traces = tracks.flatMap(({ traces, make }) =>
    traces.map((trace) => ({ ...trace, meta: make.name })),
  );
  return draw(plot, traces, layout);
}

/** A track's titles in the left margin, and its remarks inside it. */
function notesOf({ titles = [], remarks = [], suffix }, frame) {
  const { INK, MUTED } = data.palette;
  const note = { xref: "paper", yref: `y${suffix} domain`, showarrow: false, borderpad: 0 };
  const margin = frame.narrow
    ? { xanchor: "center", xshift: -50, textangle: -90 }
    : { xanchor: "left", xshift: -frame.margin.l };
  return [
    ...titles.map(([text, y, color = INK]) => ({
      ...note,
      ...margin,
      text,
      x: 0,
      y,
      yanchor: "middle",
      font: { color, size: frame.narrow ? 11 : 12 },
    })),
    ...remarks
      .filter(({ text }) => text)
      .map((remark) => ({
        ...note,
        x: 1,
        xanchor: "right",
        yanchor: "middle",
        bgcolor: "white",
        font: { size: 10, color: MUTED },
        ...remark,
      })),
  ];
}

function pointedAt(x, y) {
  const at = drawn.frame.pointedAt(x);
  const track = drawn.tracks.findLast(({ top }) => top <= y);
  if (!at || !track) return null;
  const [low, high] = track.axis.range;
  const perPixel = (high - low) / track.height;
  return track.pointedAt(at, high - (y - track.top) * perPixel, Math.abs(perPixel));
}

const rowTarget = (row) => row && { lines: describeRow(row), open: () => goTo(row) };
const locusTarget = (at, group) => ({
  ...rowTarget(at.near([...data.peaks, ...data.regions])[0]),
  lines: describeProbe(at, group),
});
const labelAt = (labels, at, y, reach) =>
  labels.find(
    (label) => label.from <= at.pixel && at.pixel <= label.to && Math.abs(label.y - y) < reach,
  )?.row;

function shareAreas(frame, group, yaxis) {
  const [deepLoss, loss, , gain, amplified] = data.palette.STATES;
  const ofProbes = sharesOf(group);
  const pixels = {};
  const traces = Object.entries({ gain, loss, amplified, deepLoss }).map(
    ([name, colour], index) => {
      pixels[name] = frame.highest((probe) => ofProbes[name][probe]);
      return frame.area(pixels[name], 0, index % 2 ? -1 : 1, colour, yaxis);
    },
  );
  return { pixels, traces: [frame.rule(0, yaxis), ...traces] };
}

const shareAxis = (reach, tickvals) =>
  axis({
    range: [-reach, reach],
    tickvals,
    ticktext: tickvals.map((share) => (share ? `${100 * Math.abs(share)}%` : "0")),
    showgrid: true,
  });

function shares(frame, yaxis) {
  const { GAIN, LOSS, MUTED } = data.palette;
  const { pixels, traces } = shareAreas(frame, undefined, yaxis);
  const peaks = peakLabels(frame, pixels, yaxis);
  const dashed = [1, -1].map((sign) =>
    frame.rule(sign * data.minShare, yaxis, { color: MUTED, width: 0.7, dash: "4px,4px" }),
  );
  return {
    gap: 0,
    height: 236,
    traces: [...traces, ...dashed, ...peaks.traces],
    axis: shareAxis(1.4, [-1, -0.5, 0, 0.5, 1]),
    titles: [
      ["Gained", 0.68, GAIN],
      ["Lost", 0.32, LOSS],
    ],
    pointedAt: (at, y, perPixel) =>
      rowTarget(labelAt(peaks.labels, at, y, 10 * perPixel)) ?? locusTarget(at),
  };
}

function classShares(group) {
  return function classes(frame, yaxis) {
    const name = fittedLabel(`${view.phenotype.name}: ${group.name}`, frame.width - 100, 11);
    const text = `<span style="color:${group.colour}">■</span> ${name} (${count(group.samples.length, "sample")})`;
    return {
      gap: 20,
      height: 72,
      traces: shareAreas(frame, group, yaxis).traces,
      axis: shareAxis(1.05, [-1, 0, 1]),
      remarks: [{ text, x: 0, xanchor: "left", y: 1, yanchor: "bottom", font: { size: 11 } }],
      pointedAt: (at) => locusTarget(at, group),
    };
  };
}

/** The labels of the x axis hang below the ideogram. */
function bands(frame, yaxis) {
  return {
    gap: 4,
    height: 14,
    below: 20,
    traces: ideogram(frame, yaxis),
    axis: axis({ range: [-0.5, 0.5], showticklabels: false }),
    pointedAt(at) {
      const [band] = at.near(data.cytobands);
      if (frame.chromosomes.length > 1 || !band) {
        return { lines: [at.chromosome.chrom], open: () => showChromosome(at.chromosome) };
      }
      return { lines: [band.name, locus(band)], open: () => goTo({ ...band, kind: "places" }) };
    },
  };
}

/** Gains rise from each row's middle and losses hang from it, so neither hides the other. */
function calls(frame, yaxis) {
  const { GAIN, INK, LOSS } = data.palette;
  const rows = [
    [1.5, (probe) => data.probes.call[probe]],
    [0.5, (probe) => (copyNumber(probe, view.piIndex) ?? 2) - 2],
  ];
  const area = (middle, changeAt, sign, colour) =>
    frame.area(
      frame.highest((probe) => +(sign * changeAt(probe) > 0)),
      middle,
      0.36 * sign,
      colour,
      yaxis,
    );
  return {
    gap: 6,
    height: 56,
    traces: rows.flatMap((row) => [
      frame.rule(row[0], yaxis),
      area(...row, 1, GAIN),
      area(...row, -1, LOSS),
    ]),
    axis: axis({
      range: [0, 2],
      tickvals: [1.5, 0.5],
      ticktext: ["Adaptive", `π = ${data.piGrid[view.piIndex]}`],
      tickfont: { size: frame.narrow ? 11 : 12, color: INK },
    }),
    pointedAt: (at, y) => (y > 1 && rowTarget(at.near(data.regions)[0])) || locusTarget(at),
  };
}

function ownStates(frame, yaxis) {
  const name = data.samples[view.sample];
  return {
    gap: 6,
    height: 14,
    traces: [statePicture([frame.paint(view.sample)], { yaxis })],
    axis: axis({
      range: [-0.5, 0.5],
      tickvals: [0],
      ticktext: [fittedLabel(name, frame.margin.l - 14, 11)],
      tickfont: { size: 11, color: data.palette.CHOSEN, weight: 600 },
    }),
    pointedAt: (at) =>
      at.first < at.stop && {
        lines: [name, describeValues(view.sample, at.strongestProbe(view.sample))],
      },
  };
}

function ratios(frame, yaxis) {
  const { marks, remark, ...track } = ratioTrack(frame, yaxis);
  function pointedAt(at, y, perPixel) {
    const distance = (mark) =>
      Math.hypot(Math.max(mark.from - at.pixel, at.pixel - mark.to, 0), (mark.log2 - y) / perPixel);
    const near = marks
      .filter((mark) => distance(mark) < 5)
      .sort((a, b) => distance(a) - distance(b));
    if (!near.length) return { lines: describeProbe(at) };
    const nearest = [...Map.groupBy(near, ({ sample }) => sample).values()].map(([mark]) => mark);
    const named = nearest
      .slice(0, NAMED_SAMPLES)
      .map(
        ({ sample, log2 }) =>
          `${data.samples[sample]}: log2 ${decimals(2)(log2)}, ratio ${decimals(2)(2 ** log2)}`,
      );
    // Clicking again moves on through the samples that lie on top of each other.
    const next =
      nearest[(nearest.findIndex(({ sample }) => sample === view.sample) + 1) % nearest.length];
    return {
      lines: [
        ...named,
        nearest.length > named.length && `and ${integer(nearest.length - named.length)} more`,
        ...describeProbe(at).slice(0, 2),
      ],
      open: () => change({ sample: next.sample }),
    };
  }
  return {
    ...track,
    gap: 10,
    height: 140,
    titles: [["Ratio", 0.5]],
    remarks: [{ text: remark, y: 1 }],
    pointedAt,
  };
}

function geneNames(frame, yaxis) {
  const { labels, traces, remark } = geneTrack(frame, yaxis);
  return {
    gap: 8,
    height: 76,
    traces: [frame.rule(0, yaxis, { width: 0 }), ...traces],
    axis: axis({ range: [GENE_LANES + 0.5, 0], showticklabels: false }),
    titles: [["Genes", 0.55]],
    remarks: [
      labels.length
        ? { text: remark, y: 0.08 }
        : { text: remark, y: 0.55, x: 0.5, xanchor: "center" },
    ],
    pointedAt: (at, y, perPixel) => rowTarget(labelAt(labels, at, y, 10 * perPixel)),
  };
}
