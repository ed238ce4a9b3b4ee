// Saying things in English or Vietnamese: the page's own sentences, the node's names and codes, and figures.

import { codes } from "../phrases/codes.js";
import { failures } from "../phrases/failures.js";
import { terms } from "../phrases/terms.js";
import { vietnamese } from "../phrases/vietnamese.js";

/** @typedef {import("../shapes.js").Coded} Coded */

/** @type {"en" | "vi"} */
export let language = (localStorage.getItem("language") ?? navigator.language).startsWith("vi") ? "vi" : "en";

export function switchLanguage() {
  language = language === "en" ? "vi" : "en";
  localStorage.setItem("language", language);
}

const locale = () => (language === "en" ? "en-GB" : "vi");

/** @type {(pair: string[] | undefined) => string | undefined} */
const ownOf = (pair) => pair?.[language === "en" ? 0 : 1];

/** @type {<Value>(table: Record<string, Value>, key: string) => Value | undefined} */
const lookUp = (table, key) => (Object.hasOwn(table, key) ? table[key] : undefined);

/** @type {(value: number) => string} */
export const number = (value) => value.toLocaleString(locale());

/** @type {(share: number | null) => string} */
export const percent = (share) =>
  share === null ? "–" : share.toLocaleString(locale(), { style: "percent", maximumFractionDigits: 1 });

/** @type {(iso: string) => string} */
export const day = (iso) => new Date(iso).toLocaleDateString(locale(), { ...dayStyle(), timeZone: "UTC" });

/** In the browser's own time zone. @type {(iso: string) => string} */
export const time = (iso) =>
  new Date(iso).toLocaleString(locale(), { ...dayStyle(), hour: "2-digit", minute: "2-digit" });

/** @returns {Intl.DateTimeFormatOptions} */
const dayStyle = () =>
  language === "en"
    ? { day: "numeric", month: "short", year: "numeric" }
    : { day: "2-digit", month: "2-digit", year: "numeric" };

/** As "5 min". @param {number} seconds */
export function span(seconds) {
  const units = /** @type {const} */ ([
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
  ]);
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return Math.floor(Math.max(seconds, 0) / size).toLocaleString(locale(), { style: "unit", unit });
}

/** @type {(value: string | number) => string} */
const shown = (value) => (typeof value === "number" ? number(value) : value);

/**
 * One of the page's sentences. {0} and so on stand for its values.
 * @type {(english: keyof typeof vietnamese, ...values: (string | number)[]) => string}
 */
export const t = (english, ...values) =>
  (language === "en" ? english : vietnamese[english]).replace(/\{(\d)\}/g, (_, at) => shown(values[at]));

/** The names of the categories that the members have added, by language. @type {Record<string, Record<string, string>>} */
const addedCategories = {};

/** @param {{name: string, names: Record<string, string>}[]} categories */
export function learnCategories(categories) {
  for (const { name, names } of categories) addedCategories[name] = names;
}

/**
 * One of the node's names, or the name itself if it is not known.
 * @type {(sort: keyof typeof terms, name: string) => string}
 */
export const term = (sort, name) =>
  ownOf(lookUp(terms[sort], name)) ??
  (sort === "category" ? lookUp(addedCategories, name)?.[language] : undefined) ??
  name;

/** @type {(text: string) => string} */
const midSentence = (text) => text.charAt(0).toLowerCase() + text.slice(1);

/** @type {Record<string, (value: string) => string>} */
const styles = {
  day,
  time,
  category: (name) => midSentence(term("category", name)),
  field: (name) => midSentence(term("field", name)),
  why: (name) => midSentence(term("why", name)),
};

/** Undefined if it, or a phrase within it, has no wording in this language. @type {(coded: Coded) => string | undefined} */
function wordingOf({ code, arguments: values }) {
  let isWhole = true;
  const wording = ownOf(lookUp(codes, code))?.replace(/\{(\d)(?::(\w+))?\}/g, (_, at, style) => {
    const value = values[at];
    if (typeof value !== "object") return style ? styles[style](String(value)) : shown(value);
    const inner = wordingOf(value);
    isWhole &&= inner !== undefined;
    return inner ?? "";
  });
  return (isWhole && wording) || undefined;
}

/** Unless it begins with a name. @type {(text: string, coded?: Coded) => string} */
function capitalised(text, coded) {
  const isNamed = coded?.code !== "other" && coded?.arguments.some((value) => text.startsWith(`${value} `));
  return isNamed ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * What the node says in `text`, by its code. A lender's own words have none, and stay as they are.
 * @type {(text: string, coded?: Coded) => string}
 */
export const say = (text, coded) => capitalised((coded && wordingOf(coded)) ?? text, coded);

/** @type {(texts?: string[], coded?: Coded[]) => string[]} */
export const sayEach = (texts = [], coded = []) => texts.map((text, at) => say(text, coded[at]));

/**
 * An error as a sentence. If only its kind is known in this language, `original` has the node's own text.
 * @param {import("../shapes.js").Trouble} trouble
 * @returns {{text: string, original?: string}}
 */
export function explain({ code, message, coded_message }) {
  const exact = coded_message && wordingOf(coded_message);
  const general = ownOf(lookUp(failures, code));
  if (exact || (language === "en" && !general))
    return { text: `${capitalised(exact || message, coded_message)}.` };
  return { text: general || failures.internal[1], original: language === "en" ? undefined : message };
}
