// The answer to a check, whether it has just come or was recorded.

import { badge, facts, notice, prose, row } from "../kit/elements.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { day, number, percent, sayEach, t, term } from "../kit/words.js";

/** @typedef {import("../shapes.js").Match} Match */

/** @type {Record<string, import("../kit/elements.js").Tone>} */
const tones = { clear: "good", allow: "good", listed: "bad", deny: "bad" };
/** @param {string} ruling */
const toneOf = (ruling) => tones[ruling] ?? "warn";

/** A verdict or a decision. @param {string} word */
export const ruling = (word) => badge(toneOf(word), term("ruling", word));

/** @param {import("../shapes.js").Band} band */
const bandText = ({ from, to }) => (to === null ? `${number(from)}+` : `${number(from)}–${number(to)}`);

/** @param {import("../shapes.js").Unasked[]} lenders */
const withWhy = (lenders) => lenders.map(({ lender, why }) => `${lender} (${term("why", why)})`).join(", ");

/** @param {string[]} lenders */
export const staleNotice = (lenders) =>
  lenders.length > 0 &&
  notice("warn", t("The latest changes of these lenders may be missing: {0}.", lenders.join(", ")));

/** @param {import("../shapes.js").Unasked[]} lenders */
export const unaskedNotice = (lenders) =>
  lenders.length > 0 &&
  notice("warn", t("The guarded lists of these lenders could not be asked: {0}.", withWhy(lenders)));

/** @param {Match} match */
const remarks = (match) => [
  match.protective && badge("warn", t("Verify who is applying")),
  match.disputed && badge("warn", t("Disputed")),
  match.surge && badge("warn", t("Came in a surge")),
  match.allowed_until && badge("good", t("Allowed until {0}", day(match.allowed_until))),
  match.settled && badge("good", t("Settled on {0}", day(match.settled))),
  match.same_person && badge("plain", t("Same person")),
  match.shared && badge("plain", t("Listed with many IDs")),
  match.amount && badge("plain", t("Amount {0}", bandText(match.amount))),
  match.days_past_due && badge("plain", t("{0} days past due", bandText(match.days_past_due))),
];

/** @param {Match[]} matches */
export const matchTable = (matches) =>
  table(matches, [
    [t("Lender"), (match) => match.lender],
    [t("Identifier"), (match) => term("field", match.kind)],
    [t("Category"), (match) => row(h("p", {}, term("category", match.category)), remarks(match))],
    [t("Day listed"), (match) => day(match.listed), "whole"],
    [t("Expires"), (match) => day(match.expires), "whole"],
  ]);

/** @param {import("../shapes.js").Signals} signals */
const signalFacts = ({ applied, borrowing, unasked }) => [
  h("h3", {}, t("Other lenders that this person has applied to")),
  facts([
    [t("In an hour"), number(applied.hour)],
    [t("In a day"), number(applied.day)],
    [t("In a week"), number(applied.week)],
    [t("In 30 days"), number(applied.lenders)],
    [t("Borrowing from"), number(borrowing)],
  ]),
  unasked.length > 0 &&
    notice("warn", t("The signals of these lenders may be missing: {0}.", withWhy(unasked))),
];

/** @param {import("../shapes.js").Answer} answer */
export const answerView = (answer) => [
  h(
    "div",
    { class: `decision ${toneOf(answer.decision)}` },
    h("p", {}, h("small", {}, t("Decision")), h("strong", {}, term("ruling", answer.decision))),
    facts([
      [t("Lists"), term("ruling", answer.verdict)],
      [t("Score"), number(answer.score)],
      answer.risk !== undefined && [t("Chance of not repaying"), percent(answer.risk)],
    ]),
  ),
  answer.reasons.length > 0 &&
    h(
      "ul",
      {},
      sayEach(answer.reasons, answer.coded_reasons).map((reason) => h("li", {}, prose(reason))),
    ),
  staleNotice(answer.stale),
  unaskedNotice(answer.unasked),
  matchTable(answer.matches),
  answer.signals && signalFacts(answer.signals),
];
