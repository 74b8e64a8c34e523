// What the reader is looking at. Every plot and panel follows it, and so does the address.

import { chromosomeAt, chromosomeNamed, data, extentOf, probesIn } from "linmed/data";

const NARROWEST = 200; // bases
// Around a chosen locus:
const FEWEST_PROBES = 20;
const LEAST_MARGIN_OF_SEGMENTS = 1e6;

/**
 * `left` and `right` lie on the genome axis. `chosen` is a row with a `kind`, `sample` a row of
 * `data.samples`, and `phenotype` one of `data.phenotypes`; each may be null.
 */
export const view = {};

export const firstView = () => ({
  left: 0,
  right: data.length,
  chosen: null,
  sample: data.samples.length === 1 ? 0 : null,
  phenotype: data.phenotypes.find(({ kind }) => kind === "classes") ?? data.phenotypes[0] ?? null,
  order: "similarity",
  piIndex: data.piGrid.length >> 1,
  table: null,
});

const listeners = [];

/** Call `listener` whenever one of these keys of the view changes. */
export const onChange = (keys, listener) => listeners.push({ keys, listener });

export function change(changes) {
  const before = { ...view };
  Object.assign(view, changes);
  const home = chromosomeNamed.get(view.chosen?.chrom);
  if (!home || home.offset >= view.right || home.offset + home.length <= view.left)
    view.chosen = null;
  for (const { keys, listener } of listeners) {
    if (keys.some((key) => view[key] !== before[key])) listener();
  }
}

/** A stretch of the axis, moved and widened as little as will fit it into `bounds`. */
export function fitted({ left, right }, bounds = { offset: 0, length: data.length }) {
  const width = Math.min(Math.max(right - left, NARROWEST), bounds.length);
  const from = Math.min(
    Math.max((left + right - width) / 2, bounds.offset),
    bounds.offset + bounds.length - width,
  );
  return { left: Math.round(from), right: Math.round(from + width) };
}

export const show = (extent) => change(fitted(extent));
export const showChromosome = ({ offset, length }) =>
  show({ left: offset, right: offset + length });

/** Zoom about the part of the choice that is in view, or else about the middle. */
export function zoom(factor) {
  const chosen = view.chosen ? extentOf(view.chosen) : view;
  const [left, right] = [Math.max(chosen.left, view.left), Math.min(chosen.right, view.right)];
  const centre = left < right ? (left + right) / 2 : (view.left + view.right) / 2;
  const half = (view.right - view.left) / factor / 2;
  const chromosome = chromosomeAt(centre);
  const bounds = 2 * half <= chromosome.length ? chromosome : undefined;
  change(fitted({ left: centre - half, right: centre + half }, bounds));
}

export function pan(share) {
  const step = (view.right - view.left) * share;
  show({ left: view.left + step, right: view.right + step });
}

/** The view that chooses a row, and has it in the middle with some probes on either side. */
export function viewOf(row) {
  const [extent, chromosome] = [extentOf(row), chromosomeNamed.get(row.chrom)];
  const [first, stop] = probesIn(extent);
  const flank = Math.max(1, Math.ceil((FEWEST_PROBES - (stop - first)) / 2));
  const probe = (index) => Math.min(Math.max(index, chromosome.first), chromosome.stop - 1);
  const margin = Math.max(
    (extent.right - extent.left) / 2,
    data.segmented ? LEAST_MARGIN_OF_SEGMENTS : 0,
    extent.left - data.probes.left[probe(first - flank)],
    data.probes.right[probe(stop - 1 + flank)] - extent.right,
  );
  const around = { left: extent.left - margin, right: extent.right + margin };
  return { ...fitted(around, chromosome), chosen: row };
}

export const goTo = (row) => change(viewOf(row));
