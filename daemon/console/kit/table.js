import { button, empty, row } from "./elements.js";
import { h } from "./view.js";
import { t } from "./words.js";

/** @typedef {import("./view.js").View} View */
/**
 * A column with no heading holds buttons.
 * @template Item
 * @typedef {[heading: string, cell: (item: Item) => View, look?: "figure" | "whole"]} Column
 */

const rowsInPage = 50;

/** The page that each long table is on, by its name. @type {Map<string, number>} */
const places = new Map();

/** @type {(name: string, page: number, total: number) => View} */
function pager(name, page, total) {
  const last = Math.min((page + 1) * rowsInPage, total);
  return h(
    "div",
    { class: "pager" },
    t("{0}–{1} of {2}", page * rowsInPage + 1, last, total),
    button(t("Previous"), () => places.set(name, page - 1), { busy: page === 0 }),
    button(t("Next"), () => places.set(name, page + 1), { busy: last === total }),
  );
}

/**
 * On a phone each row becomes a block of labelled lines.
 * @template Item
 * @param {Item[]} items
 * @param {(Column<Item> | false | undefined)[]} wanted
 * @param {{name?: string, none?: string, key?: (item: Item) => unknown, look?: (item: Item) => string}} [options]
 *   With a `name` it comes in pages. A row with a `key` keeps its buttons when others come and go.
 */
export function table(items, wanted, { name, none, key, look } = {}) {
  if (items.length === 0) return none && empty(none);
  const columns = /** @type {Column<Item>[]} */ (wanted.filter(Boolean));
  const pages = name ? Math.ceil(items.length / rowsInPage) : 1;
  const page = Math.min(places.get(name ?? "") ?? 0, pages - 1);
  const heading = columns.map(([text, , kind]) =>
    h("th", { scope: "col", class: kind }, text || h("span", { class: "unseen" }, t("Actions"))),
  );
  /** @param {Item} item */
  const cells = (item) =>
    columns.map(([text, cell, kind]) =>
      text
        ? h("td", { class: kind, "data-label": text }, h("div", {}, cell(item)))
        : h("td", { class: "actions" }, row(cell(item))),
    );
  const rows = (name ? items.slice(page * rowsInPage, (page + 1) * rowsInPage) : items).map((item, at) =>
    h("tr", { key: key?.(item) ?? at, class: look?.(item) }, cells(item)),
  );
  return [
    h("table", {}, h("thead", {}, h("tr", {}, heading)), h("tbody", {}, rows)),
    name && pages > 1 && pager(name, page, items.length),
  ];
}

/**
 * Walks a feed that comes newest first, and takes `before` for an older page.
 */
export class Pages {
  /** @type {number[]} */
  #trail = [];

  get isNewest() {
    return this.#trail.length === 0;
  }
  get before() {
    return this.#trail.at(-1);
  }
  reset() {
    this.#trail = [];
  }

  /** @param {number | false} oldest The place of the last row shown, if there are older ones. */
  draw(oldest) {
    if (this.isNewest && !oldest) return null;
    const older = () => oldest && oldest !== this.before && this.#trail.push(oldest);
    return h(
      "div",
      { class: "pager" },
      button(t("Newer"), () => this.#trail.pop(), { busy: this.isNewest }),
      button(t("Older"), older, { busy: !oldest }),
    );
  }
}
