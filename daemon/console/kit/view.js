// The page is one function of the state that its modules keep. Preact changes only what differs from the last
// drawing, so scroll, selection and focus survive, and so does a result when the page or the language changes.

import { h as element, render } from "/preact.js";

/** @typedef {import("/preact.js").ComponentChildren} View */

/** Controls, separators, and the invisible characters that reorder or hide text, but not the joiners. */
const unprintable = /(?![\n\t\p{Join_Control}])[\p{Cc}\p{Zl}\p{Zp}\p{Cf}]/gu;

/** @type {(child: any) => View} */
const printable = (child) =>
  typeof child === "string"
    ? child.replace(unprintable, "?")
    : Array.isArray(child)
      ? child.map(printable)
      : child;

/**
 * Strings only ever become text nodes, so nothing from another party can be markup.
 * @type {(tag: string, attributes?: Record<string, unknown>, ...children: View[]) => View}
 */
export const h = (tag, attributes = {}, ...children) => element(tag, attributes, ...children.map(printable));

/** @type {() => void} */
let draw = () => {};
let isDue = false;

/** Call it after any change of state. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/**
 * Draws now, and each second, which moves ages on and lets feeds fall due.
 * @param {() => View} page
 * @param {Element} root
 */
export function mount(page, root) {
  draw = () => render(page(), root);
  setInterval(() => document.hidden || redraw(), 1000);
  document.addEventListener("visibilitychange", redraw);
  redraw();
}
