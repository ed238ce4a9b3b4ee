// What every screen is made of. Colour means one thing: green is in order, amber needs a look, red is adverse
// or cannot be undone, and blue can be pressed.

import { h, redraw } from "./view.js";
import { explain, span, t } from "./words.js";

/** @typedef {import("./view.js").View} View */
/** @typedef {"good" | "warn" | "bad" | "plain"} Tone */

/** @type {(tone: Tone, text: string) => View} */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** Sets what is between backticks as code. @type {(text: string) => View} */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @type {(tone: Tone, text: string, ...more: View[]) => View} */
export const notice = (tone, text, ...more) =>
  h("div", { class: `notice ${tone}` }, h("p", {}, prose(text)), ...more);

/** @type {(text: string) => View} */
export const hint = (text) => h("p", { class: "hint" }, prose(text));

/** @type {(text: string) => View} */
export const empty = (text) => h("p", { class: "empty" }, prose(text));

/** @type {(...children: View[]) => View} */
export const row = (...children) => h("div", { class: "row" }, ...children);

/** @type {(...children: View[]) => View} */
export const stack = (...children) => h("div", { class: "stack" }, ...children);

/** A form on the left and what comes of it on the right, or on a phone beneath. @type {(...children: View[]) => View} */
export const beside = (...children) => h("div", { class: "beside" }, ...children);

/** @type {(title: string, ...children: View[]) => View} */
export const card = (title, ...children) => cardWith(title, null, ...children);

/** @type {(title: string, actions: View, ...children: View[]) => View} */
export const cardWith = (title, actions, ...children) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("header", {}, h("h2", {}, title), actions),
    ...children,
  );

/** @type {(summary: string, ...children: View[]) => View} */
export const folded = (summary, ...children) =>
  h("details", {}, h("summary", {}, summary), stack(...children));

/** @type {(pairs: ([string, View] | false | undefined | null | "")[]) => View} */
export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.map((pair) => pair && h("div", {}, h("dt", {}, pair[0]), h("dd", {}, pair[1]))),
  );

/** @type {(all: ([label: string, figure: string, tone?: Tone] | false)[]) => View} */
export const figures = (all) =>
  h(
    "dl",
    { class: "figures" },
    all.map((one) => one && h("div", { class: one[2] }, h("dt", {}, one[0]), h("dd", {}, one[1]))),
  );

/** @type {(page: string, label: string) => View} */
export const linkTo = (page, label) => h("a", { class: "button", href: `#${page}` }, label);

/**
 * The second click of a double click does nothing, since by then another button may be under the pointer.
 * @param {string} label
 * @param {() => unknown} press
 * @param {{look?: "primary" | "danger", busy?: unknown, name?: string}} [options]
 */
export const button = (label, press, { look, busy, name } = {}) =>
  h(
    "button",
    {
      type: "button",
      class: look,
      "aria-label": name,
      "aria-disabled": Boolean(busy),
      onClick: (/** @type {MouseEvent} */ event) => {
        if (busy || event.detail > 1) return;
        press();
        redraw();
      },
    },
    label,
  );

/** The node's English, beside a translation that says less. @type {(text: string) => View} */
export const ownWords = (text) => folded(t("The node's own words"), h("p", { lang: "en" }, prose(text)));

/** @param {import("../shapes.js").Trouble} trouble */
export function failure(trouble) {
  const { text, original } = explain(trouble);
  return h("div", { role: "alert" }, notice("bad", text, original && ownWords(original)));
}

/** @type {(label: string, value?: number, max?: number) => View} */
export const progress = (label, value, max = 1) =>
  h("label", { class: "progress" }, label, h("progress", { key: value === undefined, value, max }));

/** @param {{since: number, sent?: number}} running */
function working({ since, sent }) {
  if (sent !== undefined && sent < 1) return progress(t("Sending the file…"), sent);
  const seconds = (Date.now() - since) / 1000;
  return progress(seconds < 2 ? t("Working…") : t("Working, for {0}…", span(seconds)));
}

/**
 * The progress of a task, and then its result or its error, which is brought into view once.
 * @template Result
 * @param {import("./state.js").Task<Result>} task
 * @param {(result: Result) => View} [draw]
 * @param {View} [before] What stands there until then.
 */
export function outcome(task, draw = () => null, before = null) {
  /** @param {HTMLElement | null} element */
  const reveal = (element) => {
    if (!element || !task.isNews) return;
    task.isNews = false;
    element.scrollIntoView({ block: "nearest" });
  };
  const { running, trouble, result } = task;
  return h(
    "div",
    { class: "stack outcome", "aria-live": "polite", "aria-busy": Boolean(running), ref: reveal },
    running ? working(running) : trouble ? failure(trouble) : result === undefined ? before : draw(result),
  );
}

/**
 * A feed's data, once there is any.
 * @template Data
 * @param {import("./state.js").Feed<Data>} feed
 * @param {(data: Data) => View} draw
 */
export function loaded(feed, draw) {
  const data = feed.read();
  if (data !== undefined) return draw(data);
  if (feed.trouble) return failure(feed.trouble);
  return h("div", { class: "loading", role: "status", "aria-label": t("Loading…") });
}

/** Controls that must not change under work that depends on them. @type {(isLocked: unknown, ...children: View[]) => View} */
export const locked = (isLocked, ...children) =>
  h("fieldset", { class: "stack", disabled: Boolean(isLocked) }, ...children);
