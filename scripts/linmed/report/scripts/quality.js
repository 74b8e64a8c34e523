// Each array's noise, and the table of its checks.

import { sampleTarget } from "linmed/address";
import { number, sampleName } from "linmed/columns";
import { data } from "linmed/data";
import { byId } from "linmed/elements";
import { count, DASH, decimals, integer } from "linmed/format";
import { axis, draw, keepDrawn, onPointer, polygon, titled } from "linmed/plots";
import { dataTable } from "linmed/table";
import { view } from "linmed/view";

const FLAGGED = "#d9b310";
const MARGIN = { l: 50, r: 4, t: 8, b: 26 };
const tenthsOfPercent = (share) => (share == null ? DASH : `${(100 * share).toFixed(1)}%`);
const COLUMNS = [
  sampleName("sample", "Sample"),
  {
    key: "flag",
    title: "Flag",
    className: "wraps",
    show: (flag, { used }) => [!used && "left out", flag].filter(Boolean).join(": "),
    sortBy: ({ flag }) => flag ?? "",
  },
  { key: "source", title: "Source" },
  number("probes", "Probes", integer),
  number("missing", "Missing", tenthsOfPercent),
  number("offset", "Offset", decimals(3), "The log2 ratio that was taken as neutral"),
  number(
    "other_offset",
    "Other offset",
    decimals(3),
    "A second baseline that may be the right one",
  ),
  number("step", "Step", decimals(2), "What one copy adds to the ratio"),
  number("noise", "Noise", decimals(3), "The robust s.d. of one probe's log2 ratio"),
  number(
    "waviness",
    "Waviness",
    decimals(3),
    "Slow waves along the genome, as an s.d. of log2 ratios",
  ),
  { key: "sex", title: "Sex", help: "As inferred from X and Y" },
  sampleName("closest", "Most like"),
  number("closest_r", "r", decimals(2), "The correlation with that sample"),
  number(
    "cohort_r",
    "Cohort r",
    decimals(2),
    "The correlation with the cohort; a reversed sign makes it negative",
  ),
];

export function startQuality() {
  const pooled = new Set(data.qc.map(({ source }) => source).filter(Boolean)).size > 1;
  const flaggedFirst = [...data.qc].sort((a, b) => Boolean(b.flag) - Boolean(a.flag));
  byId("quality-table").append(
    dataTable(
      flaggedFirst,
      COLUMNS.filter(({ key }) => key !== "source" || pooled),
    ),
  );

  const plot = byId("quality-plot");
  const arrays = data.qc.filter(({ noise }) => noise > 0).sort((a, b) => a.noise - b.noise);
  plot.hidden = arrays.length < 2;
  if (plot.hidden) return;
  onPointer(plot, (x) => {
    const across = (x - MARGIN.l) / (plot.clientWidth - MARGIN.l - MARGIN.r);
    const row = arrays[Math.floor(across * arrays.length)];
    if (!row) return null;
    const lines = [`Noise ${decimals(3)(row.noise)}`, row.flag];
    const sample = data.samples.indexOf(row.sample);
    return sample < 0 ? { lines: [row.sample, ...lines] } : sampleTarget(sample, ...lines);
  });
  const redraw = () => drawNoise(plot, arrays);
  return keepDrawn(plot, redraw, () => ["noise"], ["sample"]);
}

/** One outline for each colour, since thousands of bars would each be an element. */
function drawNoise(plot, arrays) {
  const colourOf = ({ sample, flag }) =>
    sample === data.samples[view.sample] ? data.palette.CHOSEN : flag ? FLAGGED : "#b3bac4";
  const pixel = arrays.length / plot.clientWidth;
  const traces = ["#b3bac4", FLAGGED, data.palette.CHOSEN].map((colour, turn) => {
    const own = [...arrays.keys()].filter((index) => colourOf(arrays[index]) === colour);
    const half = Math.max(pixel < 0.25 ? 0.4 : 0.5, turn * pixel);
    const x = own.flatMap((index) => [-half, -half, half, half].map((side) => index + side));
    return polygon(
      x,
      own.flatMap((index) => [0, arrays[index].noise, arrays[index].noise, 0]),
      colour,
    );
  });
  const key = arrays.some(({ flag }) => flag) ? "; flagged in yellow" : "";
  return draw(plot, traces, {
    margin: MARGIN,
    xaxis: axis({
      range: [-0.5, arrays.length - 0.5],
      showticklabels: false,
      title: titled(`${count(arrays.length, "array")} by noise${key}`),
    }),
    yaxis: axis({ showgrid: true, nticks: 5, rangemode: "tozero", title: titled("Noise") }),
  });
}
