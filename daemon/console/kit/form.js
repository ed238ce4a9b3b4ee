import { prose } from "./elements.js";
import { h, redraw } from "./view.js";
import { t } from "./words.js";

/** @typedef {import("./view.js").View} View */

/** What has been typed and chosen, which outlasts the page that shows it. */
export class Form {
  /** @type {Record<string, string>} */
  values;
  #initial;
  #onChange;

  /**
   * @param {Record<string, string>} initial
   * @param {() => void} onChange
   */
  constructor(initial = {}, onChange = () => {}) {
    this.values = { ...(this.#initial = initial) };
    this.#onChange = onChange;
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    this.values[name] = value;
    this.#onChange();
    redraw();
  }

  /** These, or else all. @param {string[]} names */
  reset(...names) {
    for (const name of names.length > 0 ? names : Object.keys(this.values))
      this.values[name] = this.#initial[name] ?? "";
  }

  /** @param {string} name */
  has(name) {
    return Boolean(this.values[name]?.trim());
  }

  /** Those of these that are not blank, trimmed. @param {string[]} names */
  pick(...names) {
    return Object.fromEntries(
      names.filter((name) => this.has(name)).map((name) => [name, this.values[name].trim()]),
    );
  }

  /** @param {string} name */
  #bound(name) {
    const onInput = (/** @type {{target: HTMLInputElement}} */ { target }) => this.set(name, target.value);
    return { name, value: this.values[name] ?? "", onInput };
  }

  /**
   * @param {string} name
   * @param {string} label
   * @param {{help?: string} & Record<string, unknown>} [options] The rest are attributes.
   */
  input(name, label, { help, ...attributes } = {}) {
    const quiet = { autocomplete: "off", spellcheck: false };
    return labelled(label, h("input", { ...quiet, ...attributes, ...this.#bound(name) }), help);
  }

  /**
   * A reason or a reply. The node counts its length in bytes, and a Vietnamese letter takes up to three.
   * @param {string} name
   * @param {string} label
   */
  remark(name, label, required = true) {
    const limit = 300;
    const bytes = new TextEncoder().encode(this.values[name]?.trim() ?? "").length;
    const fault = bytes > limit ? t("This is too long. Shorten it.") : "";
    const ref = (/** @type {HTMLInputElement | null} */ input) => input?.setCustomValidity(fault);
    const count = t("{0} of {1} bytes. A letter with an accent takes two or three.", bytes, limit);
    return this.input(name, label, {
      required,
      ref,
      "aria-invalid": bytes > limit,
      help: `${fault} ${count}`,
    });
  }

  /** @type {(name: string, label: string, choices: string[][], options?: {help?: string, required?: boolean}) => View} */
  select(name, label, choices, { help, required } = {}) {
    return labelled(label, dropDown(choices, { required, ...this.#bound(name) }), help);
  }

  /** @type {(name: string, label: string, help?: string, required?: boolean) => View} */
  tick(name, label, help, required = false) {
    const onChange = () => this.set(name, this.has(name) ? "" : "true");
    return h(
      "label",
      { class: "tick" },
      h("input", { type: "checkbox", checked: this.has(name), required, onChange }),
      h("span", {}, label, help && h("small", {}, help)),
    );
  }
}

/** @type {(label: string, control: View, help?: string) => View} */
const labelled = (label, control, help) =>
  h("label", { class: "field" }, h("span", {}, label), control, help && h("small", {}, prose(help)));

/** Each choice is a value and its label. @type {(choices: string[][], attributes: Record<string, unknown>) => View} */
export const dropDown = (choices, attributes) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value }, label)),
  );

/** Fields side by side, as many as fit. @type {(...children: View[]) => View} */
export const fields = (...children) => h("div", { class: "fields" }, ...children);

/** The browser would say what is wrong with a field in its own language. @param {HTMLFormElement} element */
function isValid(element) {
  for (const input of [...element.querySelectorAll("input"), ...element.querySelectorAll("select")]) {
    const { valid, customError, valueMissing } = input.validity;
    if (valid || customError) continue;
    input.setCustomValidity(valueMissing ? t("Fill this in.") : t("This value is not allowed."));
    element.addEventListener("input", () => input.setCustomValidity(""), { once: true });
  }
  return element.reportValidity();
}

/** @type {(send: () => unknown, ...children: View[]) => View} */
export function form(send, ...children) {
  /** @param {SubmitEvent} event */
  const onSubmit = (event) => {
    event.preventDefault();
    if (isValid(/** @type {HTMLFormElement} */ (event.target))) send();
    redraw();
  };
  return h("form", { class: "stack", noValidate: true, onSubmit }, ...children);
}

/** @type {(label: string, busy?: unknown, look?: string) => View} */
export function submit(label, busy, look = "primary") {
  const onClick = (/** @type {MouseEvent} */ event) => (busy || event.detail > 1) && event.preventDefault();
  return h("button", { class: look, "aria-disabled": Boolean(busy), onClick }, label);
}
