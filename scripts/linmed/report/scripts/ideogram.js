// The chromosomes' bands, named where there is room. Without bands, chromosomes alternate in shade.

import { data, extentOf, rowsIn } from "linmed/data";
import { picture, texts, textWidth } from "linmed/plots";

const FONT_SIZE = 9;
const DARK_STAINS = ["gpos75", "gpos100"];

export function ideogram(frame, yaxis) {
  const { INK, STAINS } = data.palette;
  const stains = Object.keys(STAINS);
  const pixels = new Array(frame.width).fill(0);
  for (const chromosome of frame.chromosomes) {
    const { offset, length } = chromosome;
    const shade = data.chromosomes.indexOf(chromosome) % 2 ? "gpos25" : "stalk";
    pixels.fill(stains.indexOf(shade), ...frame.pixels(offset, offset + length));
  }
  const named = [];
  for (const band of rowsIn(data.cytobands, frame)) {
    const { left, right } = extentOf(band);
    const [first, stop] = frame.pixels(left, right);
    pixels.fill(Math.max(stains.indexOf(band.stain), 0), first, stop);
    if (stop - first > 16 && stop - first > textWidth(band.band, FONT_SIZE) + 4) {
      named.push({ label: band.band, stain: band.stain, x: (first + stop) / 2, y: 0 });
    }
  }
  for (const { offset } of frame.chromosomes.slice(1)) {
    const border = Math.round(frame.pixel(offset));
    pixels.fill(stains.length, border - 1, border + 1);
  }
  const colourOf = ({ stain }) => (DARK_STAINS.includes(stain) ? "white" : INK);
  const names = texts(named, FONT_SIZE, colourOf, yaxis);
  return [picture([pixels], [...Object.values(STAINS), "white"], { yaxis }), names];
}
