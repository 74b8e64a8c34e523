// The search box, the buttons that move the view, and the choices of π and phenotype.

import { reveal } from "linmed/address";
import { chromosomeAt, chromosomeNamed, data, extentOf, rowsIn } from "linmed/data";
import { titleOf } from "linmed/describe";
import { byId, isUsable, setUsable } from "linmed/elements";
import { locus, span } from "linmed/format";
import { meanings } from "linmed/query";
import { change, fitted, goTo, onChange, pan, show, view, zoom } from "linmed/view";

const SUGGESTIONS = 8;
let last = {}; // the same search, straight after, goes to its next meaning
const showGenome = () => show({ left: 0, right: data.length });

export function startToolbar() {
  const actions = {
    "pan-left": () => pan(-0.4),
    "pan-right": () => pan(0.4),
    "zoom-in": () => zoom(3),
    "zoom-out": () => zoom(1 / 3),
    "whole-genome": showGenome,
  };
  for (const [id, action] of Object.entries(actions)) {
    byId(id).onclick = () => isUsable(byId(id)) && action();
  }
  const [pi, split, query] = ["pi", "split", "query"].map(byId);
  pi.append(...data.piGrid.map((value) => new Option(value)));
  pi.onchange = () => change({ piIndex: pi.selectedIndex });
  split.append(...data.phenotypes.map(({ name }) => new Option(name)), new Option("none"));
  split.onchange = () => change({ phenotype: data.phenotypes[split.selectedIndex] ?? null });

  query.oninput = () =>
    byId("suggestions").replaceChildren(
      ...similarNames(query.value).map((name) => new Option(name)),
    );
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    byId("search-message").textContent = search(query.value.trim()) ?? "";
  };
  onChange(Object.keys(view), showView);
  showView();
}

function showView() {
  const width = view.right - view.left;
  const [from, to] = [chromosomeAt(view.left), chromosomeAt(view.right - 1)];
  const within = {
    chrom: from.chrom,
    start: view.left - from.offset + 1,
    end: view.right - from.offset,
  };
  const several = width === data.length ? "Whole genome" : `${from.chrom} to ${to.chrom}`;
  byId("locus").value = `${from === to ? locus(within) : several} (${span(width)})`;
  byId("search-message").textContent = "";
  last = {};
  byId("pi").selectedIndex = view.piIndex;
  byId("split").selectedIndex = [...data.phenotypes, null].indexOf(view.phenotype);
  setUsable(byId("pan-left"), view.left > 0);
  setUsable(byId("pan-right"), view.right < data.length);
  for (const id of ["zoom-out", "whole-genome"]) setUsable(byId(id), width < data.length);
}

/** Genes that start with a text, and samples that hold it: barcodes differ in their middle. */
function similarNames(typed) {
  const part = typed.trim().toLowerCase();
  if (part.length < 2) return [];
  const genes = data.genes
    .map(({ gene }) => gene)
    .filter((name) => name.toLowerCase().startsWith(part));
  const samples = data.samples.filter((name) => name.toLowerCase().includes(part));
  return [...new Set([...genes.sort(), ...samples])].slice(0, SUGGESTIONS);
}

function notFound(typed) {
  const leftOut = data.qc.find(({ sample }) => sample.toLowerCase() === typed.toLowerCase());
  if (leftOut) return `${leftOut.sample} was left out (${leftOut.flag}).`;
  const similar = similarNames(typed);
  if (similar.length) return `Nothing is named exactly “${typed}”. Try ${similar.join(", ")}.`;
  return data.genes.length
    ? `No gene, sample, cytoband or probe is named “${typed}”. Genes go by the symbols of the run's annotation, not by aliases.`
    : `No sample or probe is named “${typed}”, and this run has no genes: --genome adds them.`;
}

/** Go to what was typed. Return a sentence if there is something to add, or nothing was found. */
function search(typed) {
  if (!typed) return null;
  const found = meanings(typed).flatMap((term) => term.rows?.map((row) => ({ row })) ?? term);
  if (!found.length) {
    return /^(whole genome|all)( \(.*\))?$/i.test(typed) ? showGenome() : notFound(typed);
  }
  const reachable = found.filter(({ row }) => !row || extentOf(row));
  if (!reachable.length) {
    const [{ row }] = found;
    return row.gene
      ? `${titleOf(row)} lies on ${row.chrom}, where this cohort has no probes.`
      : `This cohort has no probes on ${row.chrom}.`;
  }
  if (/ to chr/i.test(typed) && reachable.length === 2 && reachable.every(({ exact }) => exact)) {
    const [from, to] = reachable.map(({ row }) => extentOf(row));
    show({ left: Math.min(from.left, to.left), right: Math.max(from.right, to.right) });
    return reveal("chosen");
  }
  const turn = typed === last.typed ? (last.turn + 1) % reachable.length : 0;
  const remark = open(reachable[turn]);
  last = { typed, turn };
  if (remark || reachable.length === 1) return remark;
  return `Match ${turn + 1} of ${reachable.length}. Search again for the next.`;
}

function open({ sample, row, exact, remark }) {
  if (!row) {
    change({ sample });
    reveal("chosen-sample");
    return null;
  }
  const chromosome = chromosomeNamed.get(row.chrom);
  if (row.start > chromosome.length) {
    return `${row.chrom} is only ${span(chromosome.length)} long. ${remark ?? ""}`.trim();
  }
  if (exact) {
    const stretch = fitted(extentOf(row), chromosome);
    // A gene, arm, peak or region stays the choice while its surroundings are looked at.
    const stays = view.chosen?.index != null && rowsIn([view.chosen], stretch).length;
    change({ ...stretch, chosen: stays ? view.chosen : row.kind ? row : null });
  } else goTo(row);
  reveal("chosen");
  return remark;
}
