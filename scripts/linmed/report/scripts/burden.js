// Each sample's share of the genome that is altered, in a row for each class of a phenotype.

import { sampleTarget } from "linmed/address";
import { data, field } from "linmed/data";
import { element } from "linmed/elements";
import { percent } from "linmed/format";
import { axis, dots, draw, fittedLabel, keepDrawn, onPointer, titled } from "linmed/plots";
import { view } from "linmed/view";

const CLASS_HEIGHT = 44;
const MARGIN = { l: 110, r: 16, t: 4, b: 38 };

export function burdenPlot(panel, { name, classes }) {
  const plot = element("div", {
    className: "plot",
    role: "img",
    ariaLabel: "Burden in each class",
  });
  panel.append(element("figure", { className: "burden" }, plot));
  plot.style.height = `${CLASS_HEIGHT * classes.length + MARGIN.t + MARGIN.b}px`;
  const spread = (index) => 0.6 * (((index * 0.618) % 1) - 0.5); // evenly, without a random number
  const points = classes
    .flatMap(({ samples, colour }, row) =>
      samples.map((sample, index) => ({
        sample,
        colour,
        x: data.burden[sample].fraction_altered,
        y: row + spread(index),
      })),
    )
    .filter(({ x }) => x != null);
  const widest = 1.05 * Math.max(0.1, ...points.map(({ x }) => x));
  const size = points.length > 500 ? 3 : 7;
  function redraw() {
    const chosen = points.filter(({ sample }) => sample === view.sample);
    const traces = [
      dots(points, { color: field(points, "colour"), size }),
      dots(chosen, { color: data.palette.CHOSEN, size: 11 }),
    ];
    return draw(plot, traces, {
      margin: MARGIN,
      xaxis: axis({
        range: [-0.01, widest],
        tickformat: ".0%",
        showgrid: true,
        title: titled("Genome altered"),
      }),
      yaxis: axis({
        range: [classes.length - 0.5, -0.5],
        tickvals: [...classes.keys()],
        ticktext: classes.map((group) => fittedLabel(group.name, MARGIN.l - 10, 11)),
        tickfont: { size: 11 },
      }),
    });
  }
  onPointer(plot, (x, y) => {
    const perPixel = (widest + 0.01) / (plot.clientWidth - MARGIN.l - MARGIN.r);
    const distance = (point) =>
      Math.hypot(
        MARGIN.l + (point.x + 0.01) / perPixel - x,
        MARGIN.t + CLASS_HEIGHT * (point.y + 0.5) - y,
      );
    const [point] = points
      .filter((near) => distance(near) < 6)
      .sort((a, b) => distance(a) - distance(b));
    return point && sampleTarget(point.sample, `${percent(point.x)} altered`);
  });
  keepDrawn(plot, redraw, () => ["burden", name], ["sample", "phenotype"]);
}
