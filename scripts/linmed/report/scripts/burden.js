// Each sample's share of the genome that is altered, in a row for each class of a phenotype.

import { jumpToView } from "linmed/address";
import { data } from "linmed/data";
import { element } from "linmed/elements";
import { percent } from "linmed/format";
import { addTooltip, axis, draw, fittedLabel, keepDrawn, onClick, titled } from "linmed/plots";
import { onChange, view } from "linmed/view";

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
        row,
        x: data.burden[sample].fraction_altered,
        y: row + spread(index),
      })),
    )
    .filter(({ x }) => x != null);
  const widest = 1.05 * Math.max(0.1, ...points.map(({ x }) => x));
  const dots = (own, marker) => ({
    type: "scatter",
    mode: "markers",
    x: own.map(({ x }) => x),
    y: own.map(({ y }) => y),
    marker,
  });
  const redraw = () =>
    plot.clientWidth &&
    draw(
      plot,
      [
        ...classes.map(({ colour }, row) =>
          dots(
            points.filter((point) => point.row === row),
            { color: colour, size: points.length > 500 ? 3 : 7 },
          ),
        ),
        dots(
          points.filter(({ sample }) => sample === view.sample),
          { color: data.palette.CHOSEN, size: 11 },
        ),
      ],
      {
        margin: MARGIN,
        hovermode: false,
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
      },
    );
  function pointAt(x, y) {
    const perPixel = (widest + 0.01) / (plot.clientWidth - MARGIN.l - MARGIN.r);
    const distance = (point) =>
      Math.hypot(
        MARGIN.l + (point.x + 0.01) / perPixel - x,
        MARGIN.t + CLASS_HEIGHT * (point.y + 0.5) - y,
      );
    return points
      .filter((point) => distance(point) < 6)
      .sort((a, b) => distance(a) - distance(b))[0];
  }
  addTooltip(plot, (x, y) =>
    [pointAt(x, y)].flatMap((point) =>
      point ? [data.samples[point.sample], `${percent(point.x)} altered`] : [],
    ),
  );
  onClick(
    plot,
    (x, y) => pointAt(x, y) && jumpToView({ sample: pointAt(x, y).sample }, "chosen-sample"),
  );
  onChange(["sample", "phenotype"], redraw);
  keepDrawn(plot, redraw, () => ["burden", name]);
}
