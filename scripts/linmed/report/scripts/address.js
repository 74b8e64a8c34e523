// The view as the page's address, so that Back works and a place can be sent to someone.

import { chromosomeAt, chromosomeNamed, data, extentOf } from "linmed/data";
import { byId, element, focusOn, jumpTo } from "linmed/elements";
import { genesNamed, meanings } from "linmed/query";
import { change, firstView, fitted, onChange, view, viewOf } from "linmed/view";

const PARAMETERS = {
  genes: "gene",
  arms: "arm",
  peaks: "peak",
  regions: "region",
  places: "place",
};
const STRETCH = /^(\w+):(\d+)-(?:(\w+):)?(\d+)$/;

/** The stretch in view, such as `chr8:100-200`, or null for the whole genome. */
export function stretchOf({ left, right }) {
  if (right - left === data.length) return null;
  const [from, to] = [chromosomeAt(left), chromosomeAt(right - 1)];
  return `${from.chrom}:${left - from.offset + 1}-${to === from ? "" : `${to.chrom}:`}${right - to.offset}`;
}

function readStretch(text) {
  const [, chrom, start, lastChrom = chrom, end] = STRETCH.exec(text) ?? [];
  const [from, to] = [chromosomeNamed.get(chrom), chromosomeNamed.get(lastChrom)];
  if (!from || !to) return null;
  return fitted({ left: from.offset + Number(start) - 1, right: to.offset + Number(end) });
}

function keyOf(row) {
  const place = `${row.chrom}:${row.start}-${row.end}`;
  if (row.kind === "genes")
    return genesNamed(row.gene)[0] === row ? row.gene : `${row.gene}:${place}`;
  if (row.kind === "arms") return row.arm;
  return row.kind === "places" ? row.name || `${place}bp` : `${row.call}:${place}`;
}

function readChosen(parameters) {
  const [kind, name] = Object.entries(PARAMETERS).find(([, name]) => parameters.has(name)) ?? [];
  if (!kind) return null;
  const key = parameters.get(name);
  const row =
    kind === "places"
      ? meanings(key).find((term) => term.row?.kind === kind)?.row
      : data[kind].find((row) => keyOf(row) === key);
  return row && extentOf(row) ? row : null;
}

function addressOf(shown) {
  const first = firstView();
  const parts = {
    ...(shown.chosen && { [PARAMETERS[shown.chosen.kind]]: keyOf(shown.chosen) }),
    sample: shown.sample === first.sample ? null : data.samples[shown.sample],
    at: stretchOf(shown) ?? "genome",
    phenotype: shown.phenotype === first.phenotype ? null : (shown.phenotype?.name ?? ""),
    order: shown.order === first.order ? null : shown.order,
    pi: shown.piIndex === first.piIndex ? null : data.piGrid[shown.piIndex],
    table: shown.table,
  };
  const given = Object.entries(parts).filter(([, value]) => value != null);
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":");
}

/** What an address leaves out, or names wrongly, is as when the page opens. */
function readAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const [first, chosen] = [firstView(), readChosen(parameters)];
  const indexOr = (list, value, other) => (list.includes(value) ? list.indexOf(value) : other);
  const phenotype = data.phenotypes.find(({ name }) => name === parameters.get("phenotype"));
  return {
    ...first,
    ...(parameters.has("at") ? readStretch(parameters.get("at")) : chosen && viewOf(chosen)),
    chosen,
    sample: indexOr(data.samples, parameters.get("sample"), first.sample),
    phenotype: parameters.has("phenotype") ? (phenotype ?? null) : first.phenotype,
    order: parameters.get("order") ?? first.order,
    piIndex: indexOr(data.piGrid, Number(parameters.get("pi")), first.piIndex),
    table: parameters.get("table"),
  };
}

export function startAddress() {
  change(readAddress());
  let reading = false;
  onChange(Object.keys(view), () => {
    if (!reading) location.hash = addressOf(view);
  });
  addEventListener("hashchange", () => {
    if (location.hash === addressOf(view)) return;
    reading = true;
    change(readAddress());
    reading = false;
  });
  // A link to a section must not take the view out of the address.
  addEventListener("click", (event) => {
    const section = byId(event.target.closest("a[href^='#']")?.hash.slice(1));
    if (!section) return;
    event.preventDefault();
    jumpTo(section);
  });
}

/** Change the view from anywhere in the page, and bring the explorer's `panel` into sight. */
export function jumpToView(changes, panel) {
  change(changes); // first, so that Back returns to where the reader was
  reveal(panel);
  focusOn(byId(panel));
}

function leadTo(anchor, changes, panel) {
  anchor.href = addressOf({ ...firstView(), ...changes });
  anchor.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    jumpToView(changes, panel);
  };
  return anchor;
}

/** Bring the panel of the chosen locus or sample into sight, and with a sample its profile. */
export function reveal(panel) {
  const [panels, workspace] = [byId("panels"), byId("workspace")];
  if (getComputedStyle(panels).position !== "sticky") {
    byId(panel).scrollIntoView();
    return;
  }
  const { top, bottom } = workspace.getBoundingClientRect();
  if (top > innerHeight / 4 || bottom < innerHeight) workspace.scrollIntoView();
  if (panel === "chosen-sample") byId("profile").scrollIntoView({ block: "nearest" });
  panels.scrollTop = byId(panel).offsetTop;
}

export function locusLink(row, label, anchor = element("a", {}, label)) {
  return row && extentOf(row) ? leadTo(anchor, viewOf(row), "chosen") : label;
}

export function sampleLink(sample) {
  return leadTo(element("a", {}, data.samples[sample]), { sample }, "chosen-sample");
}

/** A sample under the pointer, in a plot outside the explorer. */
export const sampleTarget = (sample, ...lines) => ({
  lines: [data.samples[sample], ...lines],
  open: () => jumpToView({ sample }, "chosen-sample"),
});
