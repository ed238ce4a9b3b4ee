// Building the page. Strings only ever become text nodes, so nothing from another party can be markup.

import { t } from "./words.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes */

/** Controls, separators, and the invisible characters that reorder or hide text, but not the joiners. */
const unprintable = /(?![\n\t\p{Join_Control}])[\p{Cc}\p{Zl}\p{Zp}\p{Cf}]/gu;

/** @param {Child[]} children */
const present = (children) =>
  /** @type {(Node | string)[]} */ (children.filter(Boolean)).map((child) =>
    typeof child === "string" ? child.replace(unprintable, "?") : child,
  );

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of that name.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) =>
  furnish(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} */
export const svg = (tag, attributes, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(parent: Element, ...children: Child[]) => void} */
export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/** @typedef {"good" | "warn" | "bad" | "faint"} Tone */

/** @type {(tone: Tone, text: string) => HTMLElement} */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @type {(tone: Tone, text: string) => HTMLElement} */
export const notice = (tone, text) =>
  h("p", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, text);

/** @type {(text: string) => HTMLElement} */
export const aside = (text) => h("p", { class: "faint" }, text);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/** @type {(label: string, input: HTMLElement) => HTMLElement} */
export const field = (label, input) => h("label", {}, label, input);

/** @type {(headings: string[], rows: Child[][]) => HTMLElement} */
export const table = (headings, rows) =>
  h(
    "div",
    { class: "scroll" },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)))),
      h("tbody", {}, ...rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))))),
    ),
  );

/** @param {unknown} error */
export const failure = (error) => notice("bad", error instanceof Error ? error.message : String(error));

/** A place for the outcome of what a person asks for, which screen readers announce. */
export class Outcome {
  element = h("div", { class: "stack", "aria-live": "polite", tabindex: -1 });
  #turn = 0;

  /**
   * Shows that it is working, and then what `work` returns or throws, unless later work has overtaken it.
   * @param {() => Promise<Child[]>} work
   */
  async show(work) {
    const turn = ++this.#turn;
    const hadFocus = this.element.contains(document.activeElement);
    fill(this.element, aside(t("working")));
    if (hadFocus) this.element.focus();
    const children = await work().catch((error) => [failure(error)]);
    if (turn === this.#turn) fill(this.element, ...children);
  }

  clear() {
    ++this.#turn;
    fill(this.element);
  }
}

/**
 * A button that ignores presses while its work is under way.
 * @param {string} label
 * @param {() => Promise<void> | void} work
 */
export function button(label, work, primary = false) {
  const element = h("button", { type: "button", class: primary && "primary" }, label);
  element.addEventListener("click", async () => {
    if (element.ariaDisabled === "true") return;
    element.ariaDisabled = "true";
    await work();
    element.ariaDisabled = null;
  });
  return element;
}

/**
 * A part of the page that follows the node for as long as it is shown. It is redrawn only when `key` of the
 * data changes, so that focus and half-typed text survive.
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Child[]} draw
 * @param {(data: Data) => unknown} key
 */
export function live(load, draw, key = (data) => data) {
  const trouble = h("div", { class: "stack" });
  const content = h("div", { class: "stack" }, aside(t("loading")));
  const element = h("div", { class: "stack" }, trouble, content);
  let drawn = "";
  const refresh = async () => {
    try {
      const data = await load();
      const next = JSON.stringify(key(data));
      if (next !== drawn) fill(content, ...draw(data));
      drawn = next;
      fill(trouble);
      content.classList.remove("outdated");
    } catch (error) {
      const shown = failure(error);
      content.classList.add("outdated");
      if (drawn) shown.append(" ", t("outdated"));
      else fill(content);
      if (shown.textContent !== trouble.textContent) fill(trouble, shown);
    }
  };
  const follow = async () => {
    await refresh();
    setTimeout(() => element.isConnected && follow(), 2000);
  };
  follow();
  return { element, refresh };
}
