// Kaplan–Meier curves of the leading test of each level, with the numbers at risk.

import { data } from "linmed/data";
import { element } from "linmed/elements";
import { capital, equals, integer, significant } from "linmed/format";
import { axis, draw, faded, keepDrawn, line, polygon, roundStep, titled } from "linmed/plots";

const KEYS = ["phenotype", "level", "feature", "call"];

export function survivalPanels(parent, tests) {
  const panels = parent.appendChild(element("div", { className: "survival" }));
  for (const level of new Set(tests.map((test) => test.level))) {
    const test = tests.find((test) => test.level === level);
    const steps = data.survivalCurves.filter((step) =>
      KEYS.every((key) => step[key] === test[key]),
    );
    if (!steps.length) continue;
    const name = [test.feature.replaceAll("_", " "), test.call].filter(Boolean).join(" ");
    const ratio =
      level === "burden"
        ? "split at the median, but tested as a number"
        : test.effect != null && `hazard ratio ${significant(2)(test.effect)}`;
    const plot = element("div", {
      className: "plot square",
      role: "img",
      ariaLabel: `Survival by ${name}`,
    });
    const facts = element(
      "span",
      { className: "muted" },
      [ratio, equals("q", test.q)].filter(Boolean).join(", "),
    );
    panels.append(
      element(
        "figure",
        {},
        element("figcaption", {}, `${capital(level)}: ${name}`, element("br"), facts),
        plot,
      ),
    );
    keepDrawn(
      plot,
      () => drawCurves(plot, test, steps),
      () => ["survival", test.phenotype, level, name],
    );
  }
}

function drawCurves(plot, test, steps) {
  const { CALLS, CLASSES, MUTED } = data.palette;
  const longest = Math.max(...steps.map(({ time }) => time));
  const tick = roundStep(longest / 4 || 1);
  const times = Array.from({ length: Math.floor(longest / tick) + 1 }, (_, index) => index * tick);
  const [traces, annotations] = [[], []];
  [...new Set(steps.map(({ stratum }) => stratum))].forEach((stratum, index) => {
    const own = steps.filter((step) => step.stratum === stratum);
    const color = stratum === "others" ? MUTED : (CALLS[test.call] ?? CLASSES[0]);
    const corners = (key) =>
      own.flatMap((step, row) =>
        [step.time, (own[row + 1] ?? step).time].map((time) => [time, step[key] ?? step.survival]),
      );
    const unzip = (points) => [0, 1].map((side) => points.map((point) => point[side]));
    traces.push(
      polygon(
        ...unzip([...corners("survival_high"), ...corners("survival_low").reverse()]),
        faded(color, 0.12),
      ),
      line(...unzip(corners("survival")), { color, width: 1.8 }, { hoverinfo: "x+y" }),
    );
    const note = {
      yref: "paper",
      y: 0,
      yshift: -48 - 14 * index,
      yanchor: "middle",
      showarrow: false,
      font: { size: 10, color },
    };
    annotations.push(
      {
        ...note,
        text: stratum.replace("above median", "high"),
        xref: "paper",
        x: 0,
        xanchor: "right",
        xshift: -16,
      },
      ...times.map((x) => ({
        ...note,
        x,
        text: integer(own.find(({ time }) => time >= x)?.at_risk ?? 0),
      })),
    );
  });
  return draw(plot, traces, {
    margin: { l: 66, r: 16, t: 8, b: 72 },
    annotations,
    xaxis: axis({
      range: [0, 1.02 * longest],
      tickvals: times,
      showline: true,
      title: titled("Time, and numbers at risk"),
    }),
    yaxis: axis({
      range: [0, 1.03],
      dtick: 0.25,
      tickformat: ".0%",
      showgrid: true,
      title: titled("Without an event"),
    }),
  });
}
