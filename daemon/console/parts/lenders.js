// How each lender stands, as a map and as a table.

import { badge, row } from "../kit/elements.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { number, span, t, term } from "../kit/words.js";
import { status } from "../session.js";

/** @typedef {import("../shapes.js").Lender} Lender */

/** Worst first. A lender that has stopped is silent for some minutes before its list counts as stale. */
const tones = /** @type {const} */ ({ stale: "bad", silent: "warn", relayed: "good", linked: "good" });
const healths = /** @type {(keyof typeof tones)[]} */ (Object.keys(tones));

/** @param {Lender} lender */
export const healthOf = ({ stale, in_touch, connected }) =>
  stale ? "stale" : !in_touch ? "silent" : connected ? "linked" : "relayed";

/** It goes on ageing between polls, and while the node is away. @param {Lender} lender */
function heard({ age_seconds }) {
  if (age_seconds === null) return t("Never");
  const age = age_seconds + (Date.now() - status.loadedAt) / 1000;
  return age < 5 ? t("Just now") : t("{0} ago", span(age));
}

/** Too many for a small map. @param {Lender[]} others */
export const isCrowd = (others) => others.length > 6;

/** @type {(name: string, most: number) => string} */
const shortened = (name, most) =>
  name.length > most ? `${name.slice(0, most / 2)}…${name.slice(1 - most / 2)}` : name;

/** @type {(lender: Lender, at: number, all: Lender[]) => import("../kit/view.js").View} */
function spoke(lender, at, all) {
  const health = healthOf(lender);
  const isCrowded = isCrowd(all);
  const degrees = (360 * (at + 0.5)) / all.length - 90;
  const reach = isCrowded ? 112 : 98;
  const [x, y] = [Math.cos, Math.sin].map((side) => reach * side((degrees * Math.PI) / 180));
  const radius = Math.min(13, 290 / all.length);
  const isLeft = x < 0;
  // Among many, names run outwards. Past sixty there is room only for those in trouble.
  const place = isCrowded
    ? {
        transform: `rotate(${isLeft ? degrees + 180 : degrees})`,
        x: (isLeft ? -1 : 1) * (radius + 4),
        y: 3.5,
        class: isLeft ? "left" : "right",
      }
    : { y: y < -1 ? -22 : 30 };
  return h(
    "g",
    { key: lender.name, class: `${tones[health]} ${health}` },
    h("title", {}, `${lender.name}: ${term("health", health)}`),
    lender.in_touch && h("line", { x2: x, y2: y }),
    h(
      "g",
      { transform: `translate(${x} ${y})` },
      h("circle", { r: radius }),
      radius > 8 && h("text", { class: "mark", y: 4 }, tones[health] === "good" ? "✓" : "!"),
      (all.length <= 60 || tones[health] !== "good") &&
        h("text", place, shortened(lender.name, isCrowded ? 16 : 14)),
    ),
  );
}

/** This node in the middle, every other around it, and how many are in each state. @param {Lender[]} lenders */
export function lenderMap(lenders) {
  const others = lenders.filter((lender) => !lender.self);
  const counts = healths.map((health) => {
    const count = others.filter((lender) => healthOf(lender) === health).length;
    return count > 0 && badge(tones[health], `${term("health", health)}: ${number(count)}`);
  });
  const label = t("A map of this node's links. The table of lenders says the same.");
  const viewBox = isCrowd(others) ? "-244 -244 488 488" : "-150 -140 300 280";
  return [
    h(
      "svg",
      { class: "map", viewBox, role: "img", "aria-label": label },
      others.map(spoke),
      h("g", { class: "own" }, h("circle", { r: 19 }), h("text", { class: "mark", y: 4 }, t("You"))),
    ),
    row(counts),
  ];
}

/** @param {Lender} lender */
const stateOf = (lender) =>
  row(
    lender.self
      ? badge("plain", t("This node"))
      : badge(tones[healthOf(lender)], term("health", healthOf(lender))),
    lender.partial && !lender.self && badge("warn", t("Partial")),
    lender.lag > 0 && badge("warn", t("Updates behind: {0}", lender.lag)),
    lender.muted && badge("warn", t("Muted")),
  );

/** Those in trouble come first. @param {Lender[]} lenders */
export function lenderTable(lenders) {
  const rank = (/** @type {Lender} */ lender) => Math.min(healths.indexOf(healthOf(lender)), 2);
  return table(
    [...lenders].sort((one, other) => rank(one) - rank(other)),
    [
      [t("Lender"), ({ name }) => name],
      [t("State"), stateOf],
      [t("Last heard"), (lender) => (lender.self ? "–" : heard(lender)), "figure"],
      [t("Listings"), ({ listings }) => number(listings), "figure"],
    ],
    { name: "lenders", key: ({ name }) => name },
  );
}
