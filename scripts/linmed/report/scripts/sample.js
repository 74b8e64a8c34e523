// The chosen sample: a panel of its burden, arms, peaks and quality, and a plot of its profile.

import { locusLink } from "linmed/address";
import { panelHeader } from "linmed/chosen";
import {
  carries,
  data,
  probeRow,
  rowsIn,
  extentOf,
  stateColour,
  stateIn,
  stateName,
  STRONGEST_FIRST,
} from "linmed/data";
import { describePhenotypes, describeValues } from "linmed/describe";
import { button, byId, element, expandable, fill, paragraph, swatch } from "linmed/elements";
import { capital, count, decimals, locus, percent } from "linmed/format";
import { Frame, followView } from "linmed/frame";
import { axis, draw, fittedLabel, onPointer, titled } from "linmed/plots";
import { dotTraces, rangeOf, segmentMarks, segmentTraces, valueMarks } from "linmed/ratios";
import { change, onChange, view } from "linmed/view";

const NAMED_LOCI = 24;
const plot = byId("profile-plot");
let frame;

export function startSample() {
  onChange(["sample"], showPanel);
  showPanel();
  onPointer(plot, pointedAt);
  return followView(plot, "profile", [], drawProfile, () => frame);
}

function showPanel() {
  const { sample } = view;
  byId("profile").hidden = sample === null;
  if (sample === null) return fill(byId("chosen-sample"));
  const [name, total] = [data.samples[sample], data.samples.length];
  const own = (table) => table.find((row) => row.sample === name);
  const turn = (id, label, title, to) =>
    button(label, () => change({ sample: to }), {
      id,
      title,
      ariaLabel: title,
      className: "small",
    });
  const buttons = total > 1 && [
    turn("previous-sample", "←", "Previous sample", (sample + total - 1) % total),
    turn("next-sample", "→", "Next sample", (sample + 1) % total),
    turn("clear-sample", "Clear", "Clear the sample", null),
  ];
  fill(
    byId("chosen-sample"),
    panelHeader(name, buttons),
    paragraph("muted", describePhenotypes(sample).join(" · ")),
    burden(own(data.burden)),
    carried(
      "Arms",
      data.arms.toSorted((a, b) => a.arm.localeCompare(b.arm, "en", { numeric: true })),
      ({ arm }) => arm,
    ),
    total > 1 &&
      carried(
        "Peaks",
        data.peaks.filter(({ flag }) => !flag),
        ({ label }) => label,
      ),
    carried("Extremes", extremes(sample), ({ label }) => label),
    quality(own(data.qc)),
    paragraph("narrow-only", element("a", { href: "#profile" }, "See its profile")),
  );
}

/** The sample's own amplifications and deep losses, whether or not others share them. */
function extremes(sample) {
  const { begin, first, stop, state } = data.runs.states;
  const rows = [];
  for (let run = begin[sample]; run < begin[sample + 1]; run++) {
    if (Math.abs(state[run]) < 2) continue;
    const { chrom, start } = probeRow(first[run]);
    const place = { kind: "places", chrom, start, end: probeRow(stop[run] - 1).end };
    const [band, ...further] = rowsIn(data.cytobands, extentOf(place));
    const bands = [band?.name, further.at(-1)?.band].filter(Boolean).join("-");
    rows.push({ ...place, state: state[run], label: bands || locus(place) });
  }
  return rows;
}

function burden(row) {
  const shares = `${percent(row.fraction_gained)} gained, ${percent(row.fraction_lost)} lost`;
  const counts = [
    count(row.breakpoints, "breakpoint"),
    count(row.amplifications, "amplification"),
    count(row.deep_losses, "deep loss", "deep losses"),
  ];
  return paragraph(
    "",
    element("b", {}, "Burden: "),
    `${percent(row.fraction_altered)} of the genome is altered (${shares}), with ${counts.join(", ")}.`,
  );
}

/** The rows that the sample carries, by state. */
function carried(title, rows, nameOf) {
  const lists = STRONGEST_FIRST.flatMap((state) => {
    const own = rows.filter(
      (row) => (row.state ?? stateIn(row, view.sample)) === state && carries(row, state),
    );
    const links = expandable(own, NAMED_LOCI, (row) => locusLink(row, nameOf(row)));
    return own.length
      ? paragraph("names", swatch(stateColour(state)), `${capital(stateName(state))}: `, links)
      : [];
  });
  const heading = paragraph("", element("b", {}, `${title}: `), !lists.length && "none altered");
  return rows.length > 0 && element("div", { id: `sample-${title.toLowerCase()}` }, heading, lists);
}

function quality(row) {
  const facts = [
    row.flag ?? "no flag",
    row.noise > 0 && `noise ${decimals(3)(row.noise)}`,
    row.missing > 0 && `${percent(row.missing)} missing`,
    row.offset != null && `baseline at log2 ${decimals(2)(row.offset)}`,
    row.other_offset != null && `or at ${decimals(2)(row.other_offset)}, which is plausible too`,
    row.step != null && `step ${decimals(2)(row.step)}`,
    row.sex,
  ];
  return paragraph(
    row.flag ? "flagged" : "",
    element("b", {}, "Quality: "),
    facts.filter(Boolean).join(" · "),
  );
}

function drawProfile() {
  frame = new Frame(plot);
  const [dots, segments] = [valueMarks(frame, view.sample), segmentMarks(frame, view.sample)];
  const range = rangeOf([...dots, ...segments].map(({ log2 }) => log2));
  const traces = [
    frame.rule(0, "y"),
    ...dotTraces(dots, "y", 0.55),
    ...segmentTraces(segments, "y", 3),
  ];
  const name = {
    text: fittedLabel(data.samples[view.sample], frame.width - 30, 12),
    showarrow: false,
    font: { size: 12, weight: 600 },
  };
  return draw(plot, traces, {
    ...frame.layout("below", { t: 22, b: 22 }),
    annotations: [
      { ...name, xref: "paper", yref: "paper", x: 0, y: 1, xanchor: "left", yanchor: "bottom" },
    ],
    xaxis: frame.xaxis({ showline: true }),
    yaxis: axis({ range, nticks: 6, showgrid: true, title: titled("log2 ratio") }),
  });
}

function pointedAt(x) {
  const at = frame.pointedAt(x);
  if (!at || at.first >= at.stop) return null;
  const probe = at.strongestProbe(view.sample);
  const row = probeRow(probe);
  const place = [row.name, locus(row)].filter(Boolean).join(", ");
  return { lines: [data.samples[view.sample], place, describeValues(view.sample, probe)] };
}
