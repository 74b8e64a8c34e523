// One reading of typed text, for the search box and for the filter of every table.
//
// A term has its `text` in lower case, and a `type`:
//   gene    `rows`: the loci of that symbol
//   sample  `sample`: a row of `data.samples`
//   locus   `row` has `chrom start end`; `exact` if just that stretch is to be shown; perhaps a
//           `remark` on how it was read
//   word    anything else

import { chromosomeNamed, data, once, probeRow } from "linmed/data";
import { titleOf } from "linmed/describe";
import { locus } from "linmed/format";

const UNITS = { bp: 1, k: 1e3, kb: 1e3, m: 1e6, mb: 1e6, gb: 1e9 };
const CHROM = String.raw`(?:chr(?:omosome)?\s?)?(?<name>\d\d?|x|y)`;
const NUMBER = String.raw`\d+(?:[.,]\d+)*`;
const UNIT = "bp|kb?|mb?|gb";
const TO = String.raw`\s*(?:-|\.\.|to)\s*`;
const BAND = String.raw`[pq](?:\d+(?:\.\d+)?)?`;
const END = String.raw`(?=[,;.]?(?:\s|$))`;
const position = (name) => String.raw`(?<${name}>${NUMBER})(?:\s*(?<${name}Unit>${UNIT}))?`;
const pattern = (source) => new RegExp(source + END, "y");
// A length in brackets, as the page prints it after a stretch.
const LENGTH = String.raw`(?:\s*\(${NUMBER} (?<lengthUnit>${UNIT})\))?`;
const READERS = [
  [
    pattern(
      String.raw`${CHROM}(?:\s*:\s*|\s+)${position("from")}(?:${TO}|\s+)${position("to")}${LENGTH}`,
    ),
    stretch,
  ],
  [pattern(String.raw`${CHROM}\s*:\s*${position("from")}`), stretch],
  [
    pattern(String.raw`${CHROM}\s+(?=\d[\d,]{3}|${NUMBER}\s*(?:${UNIT}))${position("from")}`),
    stretch,
  ],
  [
    pattern(
      String.raw`${CHROM}(?: (?=[pq]\d))?(?<from>${BAND})(?:${TO}(?:\k<name>)?(?<to>${BAND}|\d+(?:\.\d+)?))?`,
    ),
    bands,
  ],
  [pattern(CHROM), wholeChromosome],
];
const WORD = /[^\s,;]+/y;

const plain = (text) =>
  text
    .toLowerCase()
    .replace(/[‐-―−]/g, "-")
    .replace(/\s+/g, " ")
    .trim();

/** People write MCF7 as MCF-7, and R turns the dashes of a barcode into dots. */
const unpunctuated = (name) => name.replace(/(?<=^\p{L}.*)[-_. ]+(?=.)/gu, "");

/** Look up items by their name or, failing that, by their name without punctuation. */
function finder(itemsOf, nameOf) {
  const index = once(() => Map.groupBy(itemsOf(), (item) => unpunctuated(plain(nameOf(item)))));
  return (name) => {
    const alike = index().get(unpunctuated(plain(name))) ?? [];
    const same = alike.filter((item) => plain(nameOf(item)) === plain(name));
    return same.length ? same : alike;
  };
}
export const genesNamed = finder(
  () => data.genes,
  ({ gene }) => gene,
);
const samplesNamed = finder(
  () => data.samples.keys(),
  (sample) => data.samples[sample],
);

/** The genes and samples of this name, with the `text` under which the page shows them. */
function named(name) {
  const rows = genesNamed(name);
  const samples = samplesNamed(name).map((sample) => ({
    type: "sample",
    text: plain(data.samples[sample]),
    sample,
  }));
  return rows.length ? [{ type: "gene", text: plain(rows[0].gene), rows }, ...samples] : samples;
}

function chromOf(name) {
  const chrom = `chr${name.replace(/^0/, "").toUpperCase()}`;
  return data.chromosomeOrder.includes(chrom) ? chrom : null;
}

function wholeChromosome(chrom) {
  return {
    row: { chrom, start: 1, end: chromosomeNamed.get(chrom)?.length ?? Infinity },
    exact: true,
  };
}

/** Commas, or several points, part thousands. A lone comma before other than 3 digits is decimal. */
function numberIn(text) {
  if (/^\d+(\.\d{3}){2,}$/.test(text)) return Number(text.replaceAll(".", ""));
  return Number(text.replace(/,(?=\d{3}(\D|$))/g, "").replace(",", "."));
}

function stretch(chrom, { from, fromUnit, to, toUnit, lengthUnit }) {
  const numbers = [numberIn(from), numberIn(to ?? from)];
  if (numbers.some(Number.isNaN)) return null;
  const units = [fromUnit ?? toUnit, toUnit ?? fromUnit];
  // Nobody means the first few hundred bases of a chromosome, where no array has probes.
  const megabases = !units[0] && lengthUnit !== "bp" && Math.max(...numbers) < 1000;
  const ends = numbers.map((number, end) =>
    Math.round(number * UNITS[units[end] ?? (megabases ? "mb" : "bp")]),
  );
  const row = {
    kind: "places",
    chrom,
    start: Math.max(Math.min(...ends), 1),
    end: Math.max(...ends, 1),
  };
  const remark = megabases ? "Read as megabases. Add “bp” if you meant bases." : null;
  return { row, exact: row.start < row.end, remark };
}

function bands(chrom, { from, to = from }) {
  const number = chrom.slice("chr".length);
  if (/^\d/.test(to)) to = from[0] + to;
  const name = number + (to === from ? from : `${from}-${to}`);
  const [arm, whole] = [data.arms.find((row) => row.arm === name), bandsBetween(chrom, from, to)];
  if (!arm && !whole) return null;
  return { row: arm ?? { kind: "places", name, ...whole } };
}

function bandsBetween(chrom, ...names) {
  const ends = names.map((band) =>
    data.cytobands.filter((row) => row.chrom === chrom && row.band.startsWith(band)),
  );
  if (ends.some((rows) => !rows.length)) return null;
  const rows = ends.flat();
  return {
    chrom,
    start: Math.min(...rows.map((row) => row.start)),
    end: Math.max(...rows.map((row) => row.end)),
  };
}

/** The stretch that a row stands for. An arm's own ends are only those of its probes. */
export const stretchOfRow = once(
  (row) => (row.arm && bandsBetween(row.chrom, row.arm.at(-1))) || row,
);

function locusAt(text, at) {
  for (const [reader, read] of READERS) {
    reader.lastIndex = at;
    const match = reader.exec(text);
    const chrom = match && chromOf(match.groups.name);
    const place = chrom && read(chrom, match.groups);
    if (place) return { type: "locus", text: match[0], ...place };
  }
  return null;
}

/** The terms of a text, from left to right. */
export function terms(typed) {
  const text = plain(typed);
  const found = [];
  for (let at = 0; at < text.length;) {
    WORD.lastIndex = at;
    const [word] = WORD.exec(text) ?? [];
    const place = word && locusAt(text, at);
    const bare = word?.replace(/^[("“]+|[)"”:.]+$/g, "");
    if (place) found.push(place);
    else if (bare)
      found.push(
        named(word)[0] ?? named(bare)[0] ?? locusAt(bare, 0) ?? { type: "word", text: bare },
      );
    at += (place?.text ?? word ?? " ").length;
  }
  return found;
}

/** All that a text may lead to, likeliest first: what it names as a whole, or else its terms. */
export function meanings(typed) {
  const text = plain(typed);
  const parts = terms(typed).filter(({ type }) => type !== "word");
  const titled = [...data.peaks, ...data.regions].filter(
    (row) => plain(titleOf(row)) === text || plain(locus(row)) === text,
  );
  const whole = [
    ...named(text),
    ...titled.map((row) => ({ type: "locus", text, row })),
    ...parts.filter((term) => term.type === "locus" && term.text === text),
  ];
  if (whole.length) return whole;
  const probe = data.probes.allNames().findIndex((name) => name.toLowerCase() === text);
  if (probe >= 0 && text) return [{ type: "locus", text, row: probeRow(probe) }];
  return ["gene", "sample", "locus"].flatMap((type) => parts.filter((term) => term.type === type));
}

/** Whether a term is among the words of a text. A plain word may be just the start of one. */
export function occursIn({ type, text }) {
  const literal = text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const source =
    type === "word"
      ? String.raw`(?<![\p{L}\d])${literal}`
      : String.raw`(?<![^\s,;(“])${literal}(?![^\s,;:)”])`;
  const expression = new RegExp(source, "iu");
  return (shown) => expression.test(shown.replace(/[‐-―−]/g, "-"));
}
