// A table that sorts, filters and turns pages.

import { carries, data, once, stateIn } from "linmed/data";
import { button, element, expandable, fill, isUsable, setUsable } from "linmed/elements";
import { DASH, integer, split, text } from "linmed/format";
import { occursIn, stretchOfRow, terms } from "linmed/query";

const PAGE_ROWS = 12;
const NAMED = 3;
const collator = new Intl.Collator("en", { numeric: true });
const isBlank = (value) =>
  [undefined, null, "", DASH, false].includes(value) || Number.isNaN(value);

export const genomeOrder = ({ chrom, start }) =>
  chrom ? 1e10 * data.chromosomeOrder.indexOf(chrom) + start : null;

/**
 * A column has a `title` and the `key` of its field. It may add `show(value, row)` for the cell's
 * text, `wrap(text, row)` for an element around it, `sortBy(row)`, a `className` and `help`. In a
 * `list` column the field holds names, and `wrap` takes each. A column of blanks is left out. One that
 * names a neighbour is `unfiltered`. `lociOf(row)` gives the rows that a locus filters by overlap.
 */
export function dataTable(rows, allColumns, lociOf = (row) => (row.chrom ? [row] : [])) {
  const columns = allColumns.filter(({ key }) => rows.some((row) => !isBlank(row[key])));
  const state = { rows, sorted: rows, page: 0, column: null, descending: false, matchers: [] };
  const body = element("tbody");
  const range = element("span", { role: "status" });
  const turn = (label, ariaLabel, step) =>
    button(label, ({ target }) => isUsable(target) && showPage(state.page + step), { ariaLabel });
  const [back, forth] = [turn("←", "Previous rows", -1), turn("→", "Next rows", 1)];
  const remark = element("span", { className: "muted", role: "status" });
  const filter = element("input", {
    type: "search",
    className: "filter",
    placeholder: "Filter",
    ariaLabel: "Filter rows",
    oninput: applyFilter,
  });
  const headers = columns.map((column) =>
    element(
      "th",
      { className: column.className ?? "", scope: "col", title: column.help ?? "" },
      button(column.title, () => sortBy(column)),
    ),
  );
  const textOf = once((row) =>
    columns
      .filter(({ unfiltered }) => !unfiltered)
      .map((column) => cellText(row, column))
      .join("\n"),
  );
  const hasLoci = rows.some((row) => lociOf(row).length);

  function showPage(page) {
    state.page = page;
    const [first, total] = [page * PAGE_ROWS, state.rows.length];
    const shown = state.rows.slice(first, first + PAGE_ROWS);
    fill(
      body,
      shown.map((row) =>
        element(
          "tr",
          {},
          columns.map((column) => cell(row, column, state.matchers)),
        ),
      ),
    );
    range.textContent = total
      ? `${integer(first + 1)}–${integer(first + shown.length)} of ${integer(total)}`
      : "No row matches";
    setUsable(back, page > 0);
    setUsable(forth, first + PAGE_ROWS < total);
  }

  /** A row must have every word, and one of the genes, of the samples and of the loci. */
  function applyFilter() {
    const wanted = terms(filter.value);
    const needs = Map.groupBy(wanted, (term) => (term.type === "word" ? term : term.type));
    const groups = [...needs.values()].map((alternatives) => alternatives.map(testOf));
    state.rows = state.sorted.filter((row) =>
      groups.every((tests) => tests.some((test) => test(row))),
    );
    state.matchers = wanted.filter(({ type }) => type !== "locus").map(occursIn);
    remark.textContent = wanted.find((term) => term.remark)?.remark ?? "";
    showPage(0);
  }

  function testOf(term) {
    if (term.type === "sample" && rows[0].index != null) {
      term.remark = "A sample keeps the rows that it carries.";
      return (row) => carries(row, stateIn(row, term.sample));
    }
    const occurs = occursIn(term);
    if (term.type !== "locus" || !hasLoci) return (row) => occurs(textOf(row));
    const { chrom, start, end } = stretchOfRow(term.row);
    return (row) =>
      lociOf(row)
        .map(stretchOfRow)
        .some((own) => own.chrom === chrom && own.start <= end && own.end >= start);
  }

  function sortBy(column) {
    state.descending = state.column === column && !state.descending;
    state.column = column;
    state.sorted = sorted(rows, column, state.descending);
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[columns.indexOf(column)].setAttribute(
      "aria-sort",
      state.descending ? "descending" : "ascending",
    );
    applyFilter();
  }

  showPage(0);
  const pager = element(
    "div",
    { className: "pager" },
    range,
    element("div", { className: "joined" }, back, forth),
  );
  const table = element("table", {}, element("thead", {}, element("tr", {}, headers)), body);
  return element(
    "div",
    {},
    element("div", { className: "controls" }, filter, remark, pager),
    element("div", { className: "scrolls" }, table),
  );
}

const cellText = (row, { key, show = text }) => show(row[key], row);

/** Names that the filter matched lead their list, so that they are never among the hidden ones. */
function cell(row, column, matchers) {
  const { list, wrap = (shown) => shown, className = "" } = column;
  const shown = cellText(row, column);
  if (isBlank(shown)) return element("td", { className }, shown);
  if (!list) return element("td", { className }, wrap(shown, row));
  const names = split(shown);
  const matched = new Set(names.filter((name) => matchers.some((matches) => matches(name))));
  const marked = (name) =>
    matched.has(name) ? element("mark", {}, wrap(name, row)) : wrap(name, row);
  const ordered = [...new Set([...matched, ...names])];
  return element("td", { className }, expandable(ordered, NAMED, marked));
}

/** Cells that look blank come last in either direction. */
function sorted(rows, column, descending) {
  const sortValue = column.sortBy ?? ((row) => row[column.key]);
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  const keyed = rows.map((row) => ({
    row,
    value: isBlank(cellText(row, column)) ? null : sortValue(row),
  }));
  const known = keyed.filter(({ value }) => value != null);
  known.sort((a, b) => (descending ? -1 : 1) * compare(a.value, b.value));
  return [...known, ...keyed.filter(({ value }) => value == null)].map(({ row }) => row);
}
