// The samples in order, and their phenotypes as coloured bars, for the heat map and the oncoprint.

import { data, once } from "linmed/data";
import { element, swatch } from "linmed/elements";
import { picture } from "linmed/plots";

/** Give each class its `samples` and `colour`, and each phenotype the classes that `split` plots. */
export function startPhenotypes() {
  const { CLASSES, INK, RULE, SHADES } = data.palette;
  const fixed = { numbers: SHADES, survival: [RULE, INK] };
  let taken = 0;
  for (const phenotype of data.phenotypes) {
    // The palette's last colours are like its first, so no phenotype gets both if it need not.
    if (phenotype.kind === "classes" && taken + phenotype.classes.length > CLASSES.length)
      taken = 0;
    phenotype.classes = phenotype.classes.map((name, index) => ({
      name,
      samples: [...data.samples.keys()].filter((sample) => phenotype.classOf[sample] === index),
      colour: fixed[phenotype.kind]?.[index] ?? CLASSES[taken++ % CLASSES.length],
    }));
    // Who had an event depends on how long they were followed, so that is no class to compare.
    phenotype.split = phenotype.kind === "survival" ? [] : phenotype.classes;
  }
}

/** The samples in a labelled group for each class, or in one group if there is no phenotype. */
export function inClasses(samples, phenotype) {
  if (!phenotype) return [{ samples }];
  const { name, classes, classOf } = phenotype;
  return [...classes.keys(), null]
    .map((index) => ({
      label: `${name}: ${classes[index]?.name ?? "unknown"}`,
      samples: samples.filter((sample) => classOf[sample] === index),
    }))
    .filter((group) => group.samples.length);
}

const colours = once(() => [
  "#ffffff00",
  ...data.phenotypes.flatMap(({ classes }) => classes.map(({ colour }) => colour)),
]);

/** A picture with a row for each of the samples, where null is blank, and a column per phenotype. */
export function phenotypeBars(samples, options) {
  const firstColours = [1];
  for (const { classes } of data.phenotypes)
    firstColours.push(firstColours.at(-1) + classes.length);
  const rows = samples.map((sample) =>
    data.phenotypes.map(({ classOf }, column) =>
      classOf[sample] == null ? 0 : firstColours[column] + classOf[sample],
    ),
  );
  return picture(rows, colours(), { name: "phenotypes", ...options });
}

export function phenotypeKeys() {
  return data.phenotypes.map(({ name, classes }) =>
    element(
      "ul",
      { className: "key" },
      element("li", { className: "muted" }, name),
      classes.map((group) => element("li", {}, swatch(group.colour), group.name)),
    ),
  );
}
