// The tests of each phenotype, with its burden plot or survival curves, and the pairs of changes.

import { locusLink } from "linmed/address";
import { burdenPlot } from "linmed/burden";
import { call, geneList, number, p, q } from "linmed/columns";
import { data, once } from "linmed/data";
import { byId, element, fill, keepInPlace, paragraph, tabList } from "linmed/elements";
import { capital, DASH, decimals, integer, probability, significant } from "linmed/format";
import { genesNamed } from "linmed/query";
import { survivalPanels } from "linmed/survival";
import { dataTable, genomeOrder } from "linmed/table";
import { change, onChange, view } from "linmed/view";

const LEVELS = { burden: "Burden", arm: "Arms", peak: "Peaks", gene: "Genes" };

export function startAssociations() {
  byId("pairs-table")?.append(pairsTable());
  if (!byId("phenotype-tabs")) return;
  const tabs = data.phenotypes.map((phenotype) => ({ title: phenotype.name, phenotype }));
  const list = byId("phenotype-tabs");
  const mark = tabList(list, tabs, ({ phenotype }) =>
    keepInPlace(list, () => change({ phenotype })),
  );
  const panelOf = once(({ phenotype }) => phenotypePanel(byId("phenotype-panel"), phenotype));
  function showTab() {
    const tab = tabs.find(({ phenotype }) => phenotype === view.phenotype) ?? tabs[0];
    mark(tab);
    fill(byId("phenotype-panel"), panelOf(tab));
  }
  onChange(["phenotype"], showTab);
  showTab();
}

/** The panel is put into the page at once, because its plots need their width. */
function phenotypePanel(parent, phenotype) {
  const tests = data.associations.filter((test) => test.phenotype === phenotype.name);
  const panel = parent.appendChild(
    element("div", {}, paragraph("findings plain", phenotype.sentence)),
  );
  if (phenotype.kind === "survival") survivalPanels(panel, tests);
  else {
    const link = element("a", { href: "#genome" }, "The genome plot");
    panel.append(paragraph("caption", link, " now shows each class's gains and losses."));
    burdenPlot(panel, phenotype);
  }
  panel.append(...levelTables(tests));
  return panel;
}

function levelTables(tests) {
  const tabs = Object.entries(LEVELS)
    .map(([level, title]) => ({ level, title, rows: tests.filter((test) => test.level === level) }))
    .filter(({ rows }) => rows.length)
    .map((tab) => ({
      ...tab,
      size: tab.rows.filter((test) => test.q != null && test.q <= data.fdr).length,
    }));
  const [list, table] = [
    element("div", { className: "tabs levels", role: "tablist" }),
    element("div", { role: "tabpanel" }),
  ];
  const tableOf = once(({ level, rows }) => dataTable(rows, testColumns(level, rows), lociOfTest));
  const open = (tab) => {
    mark(tab);
    fill(table, tableOf(tab));
  };
  const mark = tabList(list, tabs, open);
  if (tabs.length)
    open(
      tabs.find(({ level, size }) => size && level !== "burden") ??
        tabs.find(({ size }) => size) ??
        tabs[1] ??
        tabs[0],
    );
  const caption =
    "The tabs count the findings, with false discoveries controlled within each. Genes with the same " +
    "carriers are one test and one row. A change with too few carriers has no p.";
  return [list, paragraph("caption", caption), table];
}

const lociOfTest = once(({ level, feature, chrom, tied_start: start, tied_end: end }) =>
  chrom ? [{ chrom, start, end, arm: level === "arm" && feature }] : [],
);

/** The arm, peak or gene that a test is about. */
function rowOfTest({ level, feature, chrom, start, call }) {
  if (level === "arm") return data.arms.find(({ arm }) => arm === feature);
  const rows =
    level === "gene" ? genesNamed(feature) : data.peaks.filter((peak) => peak.call === call);
  return rows.find((row) => row.chrom === chrom && row.start === start);
}

function testColumns(level, rows) {
  const measure = rows.find((test) => test.measure)?.measure ?? "effect";
  const limits = (_, { effect_low: low, effect_high: high }) =>
    low == null && high == null
      ? DASH
      : `${significant(3)(low)} to ${high == null ? "∞" : significant(3)(high)}`;
  const names = {
    burden: { key: "feature", title: "Measure", show: (name) => name.replaceAll("_", " ") },
    gene: { ...geneList("tied", "Genes"), sortBy: genomeOrder },
  };
  const linked = {
    key: "feature",
    title: capital(level),
    wrap: (name, test) => locusLink(rowOfTest(test), name),
    sortBy: genomeOrder,
  };
  return [
    names[level] ?? linked,
    call,
    { key: "by_class", title: level === "burden" ? "Medians" : "Carriers", className: "wraps" },
    { key: "class", title: "Class", help: "The class that the effect speaks of, against the rest" },
    number(
      "effect",
      capital(measure),
      significant(3),
      level === "burden" ? "In the measure's own unit" : "",
    ),
    number("effect_low", "95% interval", limits),
    p,
    q,
    number(
      "q_burden",
      "q given burden",
      probability,
      "q when the fraction of the genome altered is a covariate",
    ),
    number(
      "auc",
      "AUC",
      decimals(2),
      "How well the log2 ratio or burden separates the two classes",
    ),
  ];
}

function pairsTable() {
  const rowOf = once((name) => {
    const [, feature, call] = /^(.*) (gain|loss)$/.exec(name);
    const named = (peak) => (peak.target ?? `${peak.chrom}:${peak.start}-${peak.end}`) === feature;
    return (
      data.arms.find(({ arm }) => arm === feature) ??
      data.peaks.find((peak) => peak.call === call && named(peak))
    );
  });
  const changed = (key, title) => ({
    key,
    title,
    wrap: (name) => locusLink(rowOf(name), name),
    sortBy: (pair) => genomeOrder(rowOf(pair[key]) ?? {}),
  });
  const columns = [
    changed("first", "Change"),
    changed("second", "With"),
    { key: "relation", title: "Relation" },
    number("both", "Both", integer, "Samples that carry both"),
    number("expected", "Expected", decimals(1)),
    p,
    q,
  ];
  return dataTable(data.pairs, columns, ({ first, second }) =>
    [rowOf(first), rowOf(second)].filter(Boolean),
  );
}
