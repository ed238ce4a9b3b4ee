import { aside, badge, button, card, field, h, notice, Outcome, table } from "./dom.js";
import { ask } from "./node.js";
import { number, t, term } from "./words.js";

/**
 * @typedef {{from: number, to: number | null}} Band
 * @typedef {{lender: string, why: string}} Unasked
 * @typedef {{applied: {lenders: number, hour: number, day: number, week: number}, borrowing: number,
 *   unasked: Unasked[]}} Signals
 * @typedef {{kind: string, lender: string, category: string, listed: string, expires: string, disputed: boolean,
 *   same_person: boolean, shared?: boolean, allowed_until?: string, protective?: boolean, settled?: string,
 *   amount?: Band, days_past_due?: Band}} Match
 * @typedef {{verdict: string, decision: string, score: number, reasons: string[], matches: Match[],
 *   stale: string[], unasked: Unasked[], signals?: Signals}} Answer
 */

const kinds = ["phone", "national_id", "email", "bank_account", "device"];

/** @type {Record<string, import("./dom.js").Tone>} */
const tones = { clear: "good", allow: "good", listed: "bad", deny: "bad" };

/** A verdict or a decision. @param {string} word */
export const ruling = (word) => badge(tones[word] ?? "warn", term(word));

/** @param {Band} band */
const bandText = ({ from, to }) => (to === null ? `${number(from)}+` : `${number(from)}–${number(to)}`);

/** @param {Unasked[]} lenders */
const withWhy = (lenders) => lenders.map(({ lender, why }) => `${lender} (${why})`).join(", ");

/** @param {Signals} signals */
const drawSignals = ({ applied: { lenders, hour, day, week }, borrowing, unasked }) => [
  h("p", {}, t("signal_counts", ...[lenders, hour, day, week, borrowing].map(number))),
  unasked.length > 0 && notice("warn", t("signals_unasked", withWhy(unasked))),
];

/** @param {Match} match */
const matchRow = (match) => [
  match.lender,
  term(match.kind),
  term(match.category),
  match.listed,
  match.expires,
  h(
    "span",
    { class: "row" },
    match.protective && badge("warn", t("protective")),
    match.settled && badge("good", t("settled_on", match.settled)),
    match.amount && badge("faint", t("amount_band", bandText(match.amount))),
    match.days_past_due && badge("faint", t("days_band", bandText(match.days_past_due))),
    match.same_person && badge("faint", t("same_person")),
    match.shared && badge("faint", t("shared")),
    match.disputed && badge("warn", t("disputed")),
    match.allowed_until && badge("good", t("allowed_until", match.allowed_until)),
  ),
];

/** @param {Record<string, string>} person */
function corrections(person) {
  const reason = h("input", { maxlength: 300, autocomplete: "off" });
  const outcome = new Outcome();
  /** @type {(label: string, path: string, done: (reply: any) => string) => HTMLElement} */
  const action = (label, path, done) =>
    button(label, () =>
      outcome.show(async () => [notice("good", done(await ask(path, { ...person, reason: reason.value })))]),
    );
  return card(
    t("correct"),
    field(t("reason"), reason),
    h(
      "div",
      { class: "row" },
      action(t("open_dispute"), "/v1/disputes", () => t("dispute_sent")),
      action(t("allow_here"), "/v1/allowlist", (reply) => t("allowed_until", reply.expires)),
    ),
    outcome.element,
  );
}

/** @type {(answer: Answer, person: Record<string, string>) => import("./dom.js").Child[]} */
const drawAnswer = (answer, person) => [
  card(
    t("answer"),
    h(
      "p",
      { class: "row headline" },
      ruling(answer.verdict),
      h("span", { class: "row" }, t("decision"), ruling(answer.decision)),
      h("span", { class: "faint" }, t("score", String(answer.score))),
    ),
    answer.reasons.length > 0 && h("ul", {}, ...answer.reasons.map((reason) => h("li", {}, reason))),
    answer.matches.length > 0 &&
      table(
        [t("lender"), t("identifier"), t("category"), t("listed_on"), t("expires"), t("remarks")],
        answer.matches.map(matchRow),
      ),
    ...(answer.signals ? drawSignals(answer.signals) : []),
    answer.stale.length > 0 && notice("warn", t("stale_lenders", answer.stale.join(", "))),
    answer.unasked.length > 0 && notice("warn", t("unasked_lenders", withWhy(answer.unasked))),
  ),
  answer.matches.length > 0 && corrections(person),
];

export function checkPage() {
  const inputs = kinds.map((kind) => h("input", { name: kind, autocomplete: "off", spellcheck: "false" }));
  const outcome = new Outcome();
  outcome.element.append(aside(t("check_hint")));
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const person = Object.fromEntries(
      inputs.filter((input) => input.value.trim()).map((input) => [input.name, input.value]),
    );
    outcome.show(async () =>
      Object.keys(person).length > 0
        ? drawAnswer(await ask("/v1/check", person), person)
        : [notice("warn", t("check_hint"))],
    );
  };
  // An answer must not stay beside identifiers that it is not about.
  const form = h(
    "form",
    { submit, input: () => outcome.clear() },
    ...inputs.map((input) => field(term(input.name), input)),
    h("button", { class: "primary" }, t("check_now")),
  );
  return [h("div", { class: "columns" }, card(t("applicant"), form), outcome.element)];
}
