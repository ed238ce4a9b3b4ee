import { h } from "../kit/view.js";
import { percent } from "../kit/words.js";

/** @typedef {{name: string, points: {x: number, y: number, label: string}[]}} Series */

const [width, height] = [380, 220];
const ticks = [0, 0.25, 0.5, 0.75, 1];
/** Series differ in shape as well as colour, and are hollow since their points often meet. */
const shapes = ["M-4 -4h8v8h-8z", "M0 -6l6 10h-12z", "M0 -4a4 4 0 1 0 0.01 0z", "M0 -7l7 7l-7 7l-7 -7z"];

/** @type {(point: {x: number, y: number}) => string} */
const placeOf = ({ x, y }) => `${x * width} ${(1 - y) * height}`;

/** @type {(series: Series, at: number) => import("../kit/view.js").View} */
const curve = ({ points }, at) =>
  h(
    "g",
    { class: `series series${at}` },
    h("polyline", { points: points.map(placeOf).join(" ") }),
    points.map((point) =>
      h("path", { d: shapes[at], transform: `translate(${placeOf(point)})` }, h("title", {}, point.label)),
    ),
  );

/**
 * Up to four series of shares against shares, over a level line to compare them with.
 * @param {Series[]} all
 * @param {{x: string, y: string, level: number, levelName: string}} axes
 */
export function plot(all, { x, y, level, levelName }) {
  const grid = ticks.map((tick) => [
    h("line", { x2: width, y1: tick * height, y2: tick * height }),
    h("text", { class: "left", x: -8, y: (1 - tick) * height + 4 }, percent(tick)),
    h("text", { x: tick * width, y: height + 18 }, percent(tick)),
  ]);
  /** @type {(look: string, mark: import("../kit/view.js").View, name: string) => import("../kit/view.js").View} */
  const key = (look, mark, name) =>
    h("span", {}, h("svg", { class: `key ${look}`, viewBox: "-8 -8 16 16" }, mark), name);
  return h(
    "figure",
    {},
    h(
      "svg",
      {
        class: "plot",
        viewBox: `-52 -30 ${width + 76} ${height + 72}`,
        role: "img",
        "aria-label": `${y} / ${x}`,
      },
      grid,
      h("line", { class: "level", x2: width, y1: (1 - level) * height, y2: (1 - level) * height }),
      h("text", { class: "right", x: -40, y: -16 }, y),
      h("text", { x: width / 2, y: height + 36 }, x),
      all.map(curve),
    ),
    h(
      "figcaption",
      { class: "row" },
      all.map(({ name }, at) => key(`series series${at}`, h("path", { d: shapes[at] }), name)),
      key("", h("line", { class: "level", x1: -8, x2: 8 }), levelName),
    ),
  );
}

/** A share, as a figure over a bar. @type {(share: number | null, text?: string) => import("../kit/view.js").View} */
export const bar = (share, text = percent(share)) =>
  h("span", { class: "bar" }, text, h("progress", { value: share ?? 0, "aria-hidden": true }));
