// Numbers and places as text.

export const DASH = "–";
const THOUSANDS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const orDash = (write) => (value) => (value == null || Number.isNaN(value) ? DASH : write(value));

export const text = orDash(String);
export const integer = orDash((value) => THOUSANDS.format(value));
export const percent = orDash((share) => `${Math.round(100 * share)}%`);
export const decimals = (digits) =>
  orDash((value) =>
    value
      .toFixed(digits)
      .replace(/^-(?=[0.]*$)/, "")
      .replace("-", "−"),
  );
export const significant = (digits) =>
  orDash((value) => String(+value.toPrecision(digits)).replace(/^-/, "−"));
export const probability = orDash((value) => {
  if (value === 0) return "≈ 0";
  return value < 1e-4 ? Number(value.toPrecision(2)).toExponential() : significant(2)(value);
});
export const count = (number, noun, plural = `${noun}s`) =>
  `${integer(number)} ${number === 1 ? noun : plural}`;
export const equals = (name, value) => `${name} ${value ? "= " : ""}${probability(value)}`;
export const capital = (words) => words[0].toUpperCase() + words.slice(1);
export const locus = (row) => `${row.chrom}:${integer(row.start)}-${integer(row.end)}`;
export const split = (names) => (names ? names.split(",") : []);

export function span(bases) {
  const units = [
    ["Gb", 1e9],
    ["Mb", 1e6],
    ["kb", 1e3],
  ];
  const [unit, size] = units.find(([, size]) => bases >= 0.9995 * size) ?? ["bp", 1];
  return `${significant(3)(bases / size)} ${unit}`;
}

/** Cut the middle of a long name: names in one cohort tend to differ at either end. */
export function shortened(name, most) {
  const half = Math.floor(most / 2);
  return name.length <= most ? name : `${name.slice(0, half - 1)}…${name.slice(-half)}`;
}

/** Plotly reads tags in its labels. */
export function escaped(label) {
  return label.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
