// Probes, loci and samples in words, for tooltips and panels.

import {
  copyNumber,
  data,
  forEachValue,
  fromThousandths,
  probeRow,
  sharesOf,
  stateName,
  statesOf,
} from "linmed/data";
import {
  capital,
  count,
  decimals,
  equals,
  locus,
  percent,
  significant,
  span,
  text,
} from "linmed/format";
import { view } from "linmed/view";

/** Describe the most often altered of the probes `[first, stop)`, which is the one drawn. */
export function describeProbe({ first, stop }, group) {
  if (first >= stop) return [];
  const { gain, loss } = sharesOf(group);
  const altered = (probe) => Math.max(gain[probe], loss[probe]) || 0;
  let probe = first;
  for (let other = first; other < stop; other++) if (altered(other) > altered(probe)) probe = other;
  const row = probeRow(probe);
  return [
    row.name,
    locus(row),
    `Gained in ${percent(gain[probe])}, lost in ${percent(loss[probe])} of ${group?.name ?? "samples"}`,
    `Adaptive call: ${["loss", "neutral", "gain"][data.probes.call[probe] + 1]}`,
    `Linear median: ${decimals(3)(data.probes.median[probe])}`,
    `Copy number at π = ${data.piGrid[view.piIndex]}: ${text(copyNumber(probe, view.piIndex))}`,
  ];
}

/** One sample's state and values at a probe. */
export function describeValues(sample, probe) {
  const mean = data.runs.segments.valueAt(sample, probe, "mean");
  const parts = [capital(stateName(data.runs.states.valueAt(sample, probe)))];
  if (mean != null) parts.push(`segment log2 ${decimals(2)(fromThousandths(mean))}`);
  forEachValue(sample, probe, probe + 1, (_, log2) =>
    parts.push(`probe log2 ${decimals(2)(log2)}`),
  );
  return parts.join(", ");
}

/** The range of one sample's segments over the probes `[first, stop)`. */
export function describeSegments(sample, first, stop) {
  const { segments } = data.runs;
  const means = segments.mean.subarray(...segments.within(sample, first, stop));
  const ends = new Set([Math.min(...means), Math.max(...means)].map(fromThousandths));
  return means.length ? `Segment log2 ${[...ends].map(decimals(2)).join(" to ")}` : "";
}

export function describePhenotypes(sample) {
  return data.phenotypes.map(({ name, kind, values, classes, classOf }) => {
    const value = values[sample];
    if (kind === "survival" && value != null)
      return `${name}: ${value} (${classes[classOf[sample]].name})`;
    return `${name}: ${typeof value === "number" ? significant(4)(value) : (value ?? "unknown")}`;
  });
}

export function titleOf(row) {
  const at = row.cytoband ? ` at ${row.cytoband}` : ` on ${row.chrom}`;
  if (row.kind === "regions") return `Shared ${row.call}${at}`;
  if (row.kind === "peaks")
    return `${capital(row.call)} peak${at}${row.target ? ` (${row.target})` : ""}`;
  if (row.kind === "arms") return `Arm ${row.arm}`;
  return row.gene || row.name || locus(row);
}

/** A title, the place, and whichever of these numbers the row's table has. */
export function describeRow(row) {
  const head = [titleOf(row), `${locus(row)} (${span(row.end - row.start + 1)})`];
  if (data.samples.length === 1) return [...head, capital(stateName(statesOf(row)[0]))];
  const called = row.call && row.call !== "neutral";
  const facts = [
    row.kind === "genes" && row.call && (called ? `shared ${row.call}` : "no shared change"),
    row.probes
      ? count(row.probes, data.segmented ? "interval" : "probe")
      : row.probes === 0 && "by the nearest probe",
    called && row.copy_number != null && `copy number ${decimals(1)(row.copy_number)}`,
    called && row.pi != null && `π = ${decimals(2)(row.pi)}`,
    row.target && `target probability ${percent(row.target_probability)}`,
    row.focal_carriers != null && `focal in ${count(row.focal_carriers, "sample")}`,
    row.gain_share != null && `gained in ${percent(row.gain_share)}`,
    row.loss_share != null && `lost in ${percent(row.loss_share)}`,
    row.q != null && (called || row.kind !== "genes") && equals("q", row.q),
    row.flag && `flag: ${row.flag}`,
  ];
  return [
    ...head,
    facts
      .filter(Boolean)
      .map((fact) => fact.replace(/ ([=≈]) /, "\u00a0$1\u00a0"))
      .join(" · "),
  ];
}
