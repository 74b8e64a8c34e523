// The panel of the chosen locus: its numbers, its genes, and who carries it.

import { locusLink, sampleLink } from "linmed/address";
import {
  carries,
  data,
  extentOf,
  field,
  probesIn,
  rowsIn,
  stateColour,
  stateName,
  statesOf,
  stateOrder,
} from "linmed/data";
import { describeRow, describeSegments, titleOf } from "linmed/describe";
import {
  button,
  byId,
  copyButton,
  element,
  expandable,
  fill,
  numberTable,
  paragraph,
  swatch,
} from "linmed/elements";
import { capital, count, integer, percent, split } from "linmed/format";
import { genesNamed } from "linmed/query";
import { change, onChange, view } from "linmed/view";

const NAMED_GENES = 12;
const NAMED_SAMPLES = 60;
const NAMED_LOCI = 3;
const SUGGESTED_PEAKS = 10;

const RULES = {
  genes: "The strongest state on any part of the gene.",
  arms: "The state of over half of the arm.",
  places: "The state of over half of the probes here.",
};

export function startChosen() {
  onChange(["chosen", "phenotype"], showChosen);
  showChosen();
}

export function panelHeader(title, ...buttons) {
  return element("header", {}, element("h3", {}, title), buttons);
}

/** A symbol as a link to its gene, on the chromosome of `near` if it has several loci. */
export function geneLink(symbol, near) {
  const rows = genesNamed(symbol);
  return element(
    "i",
    {},
    locusLink(rows.find(({ chrom }) => chrom === near.chrom) ?? rows[0], symbol),
  );
}

function showChosen() {
  const [panel, link, row] = [byId("chosen"), byId("chosen-link"), view.chosen];
  link.textContent = "";
  if (!row) return fill(panel, data.samples.length > 1 && hint());
  const [title, ...facts] = describeRow(row);
  const states = statesOf(row);
  const carriers = [...states.keys()].filter((sample) => carries(row, states[sample]));
  const genes =
    row.kind === "places" ? field(rowsIn(data.genes, extentOf(row)), "gene") : split(row.genes);
  const shared = data.samples.length > 1;
  link.textContent = shared ? `${title}: ${count(carriers.length, "carrier")}` : title;
  fill(
    panel,
    panelHeader(
      title,
      button("Clear", () => change({ chosen: null }), { className: "small" }),
    ),
    facts.filter(Boolean).map((fact) => paragraph("muted", fact)),
    shared && carrierLists(row, states, carriers),
    genes.length > 0 &&
      paragraph(
        "",
        element("b", {}, `${count(genes.length, "gene")}: `),
        expandable(genes, NAMED_GENES, (gene) => geneLink(gene, row)),
      ),
    shared && overlapping(row),
  );
}

function hint() {
  const peaks = data.peaks.filter(({ flag }) => !flag).slice(0, SUGGESTED_PEAKS);
  return [
    paragraph(
      "muted",
      "Search or click a gene, arm, peak or region to see who carries it, or a sample to see what it has.",
    ),
    peaks.length > 0 &&
      paragraph(
        "optional",
        "Leading peaks: ",
        expandable(peaks, SUGGESTED_PEAKS, (peak) => locusLink(peak, peak.label)),
      ),
  ];
}

function carrierLists(row, states, carriers) {
  const measured = states.filter((state) => state != null).length;
  if (!measured) return paragraph("", "No sample was measured here.");
  const groups = stateOrder(row)
    .map((state) => ({
      state,
      samples: carriers.filter((sample) => states[sample] === state),
    }))
    .filter(({ samples }) => samples.length);
  const lists = element(
    "div",
    { id: "carriers" },
    groups.map((group) => carrierGroup(row, group)),
  );
  const asTable = () =>
    groups
      .flatMap(({ state, samples }) => samples.map((sample) => `${data.samples[sample]}\t${state}`))
      .join("\n");
  const total = count(measured, measured < states.length ? "measured sample" : "sample");
  const faint = row.kind === "regions" && !carriers.length;
  return [
    element(
      "div",
      { className: "line" },
      element("b", { id: "carrier-count" }, `${count(carriers.length, "carrier")} of ${total}`),
      carriers.length > 0 && copyButton("Copy all", lists, asTable),
    ),
    faint &&
      paragraph(
        "muted",
        "The change shows in the cohort as a whole, but is too faint to call in any one sample.",
      ),
    RULES[row.kind] && paragraph("muted", RULES[row.kind]),
    lists,
    byClass(states),
  ];
}

function carrierGroup(row, { state, samples }) {
  const [first, stop] = probesIn(extentOf(row));
  const link = (sample) =>
    Object.assign(sampleLink(sample), { title: describeSegments(sample, first, stop) });
  const names = paragraph("names", expandable(samples, NAMED_SAMPLES, link));
  const asLines = () => samples.map((sample) => data.samples[sample]).join("\n");
  const group = element(
    "div",
    {},
    element(
      "div",
      { className: "line" },
      element(
        "span",
        {},
        swatch(stateColour(state)),
        `${capital(stateName(state))}: ${integer(samples.length)}`,
      ),
      copyButton("Copy", names, asLines),
    ),
    names,
  );
  group.dataset.state = state;
  return group;
}

/** How many of each class of the chosen phenotype have a gain here, and how many a loss. */
function byClass(states) {
  const rows = (view.phenotype?.split ?? []).map(({ name, samples }) => {
    const measured = samples.map((sample) => states[sample]).filter((state) => state != null);
    const cells = [1, -1].map((sign) => {
      const carrying = measured.filter((state) => state * sign > 0).length;
      const title = percent(carrying / measured.length);
      return element("span", { title }, `${integer(carrying)}/${integer(measured.length)}`);
    });
    return [name, ...cells];
  });
  const head = [view.phenotype?.name, "Gained", "Lost"];
  return (
    rows.length > 0 && numberTable([head, ...rows], { id: "carriers-by-class", className: "tight" })
  );
}

function overlapping(row) {
  const others = rowsIn([...data.peaks, ...data.regions], extentOf(row)).filter(
    (other) => other !== row,
  );
  const links = expandable(others, NAMED_LOCI, (other) => locusLink(other, titleOf(other)));
  return others.length > 0 && paragraph("", element("b", {}, "Overlaps: "), links);
}
