// Columns that several tables have.

import { locusLink, sampleLink } from "linmed/address";
import { geneLink } from "linmed/chosen";
import { data } from "linmed/data";
import { element } from "linmed/elements";
import { capital, integer, locus, probability, significant, split } from "linmed/format";
import { genomeOrder } from "linmed/table";

export const number = (key, title, show, help) => ({ key, title, show, help, className: "number" });
export const toRow = (shown, row) => locusLink(row, shown);

export const place = {
  key: "chrom",
  title: "Locus",
  show: (_, row) => locus(row),
  wrap: toRow,
  sortBy: genomeOrder,
};
export const band = { key: "cytoband", title: "Band", sortBy: genomeOrder };
export const call = {
  key: "call",
  title: "Call",
  wrap: (name) => element("span", { className: `call ${name}` }, name),
};
export const p = number("p", "p", probability);
export const q = number("q", "q", probability, "The false-discovery rate at which this is called");

export const geneList = (key, title) => ({
  key,
  title,
  list: true,
  className: "wraps",
  wrap: geneLink,
  sortBy: (row) => split(row[key]).length,
});

/** A sample that was left out has no profile to lead to. */
export const sampleName = (key, title) => ({
  key,
  title,
  wrap: (name) => (data.samples.includes(name) ? sampleLink(data.samples.indexOf(name)) : name),
});

/** A column for any field, titled after its name. */
export function plainColumn(rows, key) {
  const title = key === "pi" ? "π" : capital(key.replaceAll("_", " "));
  if (!rows.some((row) => typeof row[key] === "number")) {
    return key.endsWith("_genes") ? geneList(key, title) : { key, title };
  }
  return number(
    key,
    title,
    rows.every((row) => Number.isInteger(row[key] ?? 0)) ? integer : significant(3),
  );
}
