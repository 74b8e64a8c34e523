// The tabs of the section Tables, and the columns of each.

import { locusLink } from "linmed/address";
import {
  band,
  call,
  geneList,
  number,
  place,
  plainColumn,
  q,
  sampleName,
  toRow,
} from "linmed/columns";
import { data, once, stateIn, stateName } from "linmed/data";
import { byId, element, fill, paragraph, tabList } from "linmed/elements";
import { DASH, decimals, integer, percent, span } from "linmed/format";
import { dataTable, genomeOrder } from "linmed/table";
import { change, onChange, view } from "linmed/view";

const NO_GENES = "This run has no genes. Give --genome or --genes to add them.";
// A lone probe's own length, often given as 1 bp, is not that of the change.
const sizeOf = (row) =>
  row.probes === 1 && !data.segmented ? DASH : span(row.end - row.start + 1);
const size = {
  ...number("end", "Size", (_, row) => sizeOf(row)),
  sortBy: (row) => row.end - row.start,
};
const copies = number("copy_number", "Copies", decimals(1), "The carriers' estimated copy number");
const pi = number("pi", "π", decimals(2), "The estimated share of samples that carry the change");
const carriers = number("carriers", "Carriers", integer, "Samples in which the change was called");
const flag = { key: "flag", title: "Flag", help: "A flagged row is left out of the summary" };
const arm = { key: "arm", title: "Arm", wrap: toRow, sortBy: genomeOrder };
const gene = { key: "gene", title: "Gene", wrap: toRow };
const genes = geneList("genes", "Genes");
const gained = number("gain_share", "Gained", percent);
const lost = number("loss_share", "Lost", percent);

function tabs() {
  const probes = number("probes", data.segmented ? "Intervals" : "Probes", integer);
  const focal = number(
    "focal_carriers",
    "Focal",
    integer,
    "Carriers whose change is much shorter than an arm",
  );
  return [
    {
      title: "Peaks",
      rows: data.peaks,
      caption:
        "Focal changes, most significant first. The target is the gene that the data point to most. Focal counts the carriers whose change is much shorter than an arm.",
      none: data.noPeaks,
      columns: [
        { key: "label", title: data.genes.length ? "Target" : "Peak", wrap: toRow },
        number("target_probability", "Probability", percent, "That the target is the right gene"),
        call,
        band,
        place,
        size,
        carriers,
        focal,
        q,
        flag,
        genes,
      ],
    },
    {
      title: "Arms",
      rows: data.arms,
      caption:
        "The share of samples in which most of an arm is gained or lost, most significant first.",
      columns: [arm, call, gained, lost, q],
    },
    {
      title: "Regions",
      rows: data.regions,
      caption:
        "Every stretch that the adaptive caller found shared. π is the estimated share of carriers, and Copies their copy number. Carriers counts the samples in which the change was called.",
      none: data.noRegions,
      columns: [
        { ...band, wrap: toRow },
        place,
        call,
        size,
        probes,
        copies,
        pi,
        carriers,
        q,
        flag,
        genes,
      ],
    },
    {
      title: "Genes",
      rows: data.genes,
      caption:
        "The share of samples with each state on any part of a gene, and the adaptive call there.",
      none: NO_GENES,
      columns: [
        gene,
        place,
        gained,
        number("amplified_share", "Amplified", percent),
        lost,
        number("deep_loss_share", "Deep loss", percent),
        { key: "peak", title: "Peak", unfiltered: true },
        call,
        probes,
        copies,
        pi,
        q,
      ],
    },
    {
      title: "Burden",
      rows: data.burden,
      caption: "How much of each sample's genome is altered, and in how many pieces.",
      columns: [
        sampleName("sample", "Sample"),
        number("fraction_altered", "Altered", percent),
        number("fraction_gained", "Gained", percent),
        number("fraction_lost", "Lost", percent),
        ...["altered_arms", "breakpoints", "amplifications", "deep_losses"].map((key) =>
          plainColumn(data.burden, key),
        ),
      ],
    },
    {
      title: "Gene counts",
      rows: data.genes.length ? data.geneLists : [],
      caption: "Genes counted by their state, for each gene list and each π.",
      columns: Object.keys(data.geneLists[0] ?? {}).map((key) => plainColumn(data.geneLists, key)),
    },
  ];
}

/** One sample has states, where a cohort has shares and tests. */
function tabsOfOneSample() {
  const stateOf = (row) => stateIn(row, 0);
  const state = {
    key: "index",
    title: "State",
    show: (_, row) => (stateOf(row) == null ? DASH : stateName(stateOf(row))),
    sortBy: stateOf,
  };
  return [
    {
      title: "Arms",
      rows: data.arms,
      caption: "The state of over half of each arm.",
      columns: [arm, place, state],
    },
    {
      title: "Genes",
      rows: data.genes,
      caption: "The strongest state on any part of each gene.",
      none: NO_GENES,
      columns: [gene, place, state],
    },
  ];
}

export function startTables() {
  const all = (data.samples.length > 1 ? tabs() : tabsOfOneSample())
    .filter(({ rows, none }) => rows.length || none)
    .map((tab) => ({
      ...tab,
      size: tab.rows.length,
    }));
  const mark = tabList(byId("table-tabs"), all, ({ title }) => change({ table: title }));
  const panelOf = once(({ rows, columns, caption, none }) =>
    element(
      "div",
      {},
      paragraph("caption", rows.length ? caption : none),
      rows.length > 0 && dataTable(rows, columns),
    ),
  );
  function showTab() {
    const tab =
      all.find(({ title }) => title === view.table) ?? all.find(({ size }) => size) ?? all[0];
    mark(tab);
    fill(byId("table-panel"), panelOf(tab));
  }
  onChange(["table"], showTab);
  showTab();

  const plain = (key) => plainColumn(data.changes, key);
  const changeColumns = [
    plain("kind"),
    plain("change"),
    plain("name"),
    call,
    { ...plain("detail"), className: "wraps" },
  ];
  byId("changes-table")?.append(dataTable(data.changes, changeColumns));
  for (const anchor of document.querySelectorAll("a[data-kind]")) {
    locusLink(data[anchor.dataset.kind][anchor.dataset.row], "", anchor);
  }
}
