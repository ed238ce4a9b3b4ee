// Tables of the node's records, which their own screens and a person's access request both show.

import { badge, folded } from "../kit/elements.js";
import { h } from "../kit/view.js";
import { day, number, say, t, term, time } from "../kit/words.js";
import { terms } from "../phrases/terms.js";
import { kindsText } from "./person.js";

/** @typedef {import("../shapes.js").Event} Event */
/**
 * @template Item
 * @typedef {import("../kit/table.js").Column<Item>} Column
 */

/** Who did something, from the audit chain's name for them. @param {string} actor */
export function actorText(actor) {
  const [, sort, name] = /^(?:console )?(\w+)=?(.*)$/s.exec(actor) ?? [];
  if (sort === "staff" || sort === "lender") return name;
  if (sort === "token") return t("The app {0}", name);
  if (sort === "uid") return t("System user {0}", name.split(" ")[0]);
  return sort === "node" || sort === "signal" ? t("This node") : actor;
}

/** @returns {Column<import("../shapes.js").Allowance>[]} */
export const allowanceColumns = () => [
  [t("Identifier"), ({ kind, id }) => [term("field", kind), " ", h("code", {}, id.slice(0, 8))]],
  [t("Reason"), ({ reason }) => reason],
  [t("By"), ({ by }) => actorText(by)],
  [
    t("Expires"),
    ({ expires, expired }) => [day(expires), " ", expired && badge("plain", t("Expired"))],
    "whole",
  ],
];

/** @returns {Column<import("../shapes.js").Dispute>[]} */
export const disputeColumns = () => [
  [t("Dispute"), ({ id }) => h("code", {}, id.slice(0, 8)), "whole"],
  [
    t("Lender"),
    ({ lender, direction }) => (direction === "sent" ? t("To {0}", lender) : t("From {0}", lender)),
  ],
  [t("Identifier"), ({ kinds }) => kindsText(kinds)],
  [t("Reason"), ({ reason }) => reason],
];

/** @param {import("../shapes.js").Dispute} dispute */
export const disputeOutcome = ({ state, reply, coded_reply }) => [
  badge(state === "open" ? "warn" : "plain", term("dispute", state)),
  " ",
  coded_reply ? say(reply, coded_reply) : reply,
];

/** @param {Event} event */
function eventText(event) {
  const { type, lender } = event;
  if (type === "surge")
    return t("{0} added {1} listings to a list of {2}.", lender, event.added, event.before);
  if (type === "import_overdue")
    return t("The source {0} has had no import since {1}.", event.source, time(event.since));
  if (type === "member_removed")
    return t("{0} has left the consortium, with its {1} listings.", lender, event.listings);
  if (type === "quota_low")
    return event.side === "ours"
      ? t("You have {1} of {2} left today with {0}.", lender, event.left, event.quota)
      : t("{0} has {1} of {2} left today with you.", lender, event.left, event.quota);
  const peer = event.direction === "sent" ? t("To {0}", lender) : t("From {0}", lender);
  if (type === "dispute_opened") return peer;
  if (type === "dispute_closed") return `${peer}: ${term("dispute", event.state)}`;
  const listing = [lender, term("field", event.kind), term("category", event.category)].join(" · ");
  return [
    h("strong", {}, event.reference),
    ` · ${listing} `,
    event.same_person && badge("plain", t("Same person")),
  ];
}

/** @type {Record<string, import("../kit/elements.js").Tone>} */
const eventTones = { listed: "bad", withdrawn: "good", expired: "good", dispute_closed: "plain" };

/** @returns {Column<Event>[]} */
export const eventColumns = () => [
  [t("Time"), (event) => time(event.time), "whole"],
  [t("Event"), ({ type }) => badge(eventTones[type] ?? "warn", term("event", type)), "whole"],
  [t("Details"), eventText],
];

/** The details whose values are the node's own names. @type {Record<string, Parameters<typeof term>[0]>} */
const namedDetails = {
  verdict: "ruling",
  decision: "ruling",
  role: "role",
  motion: "motion",
  direction: "detail",
  names_lenders: "detail",
  audit_checks: "detail",
};

/** @param {[string, unknown]} detail */
function detailView([name, value]) {
  const label = term(Object.hasOwn(terms.record, name) ? "record" : "detail", name);
  const text =
    typeof value === "number" ? number(value) : typeof value === "string" ? value : JSON.stringify(value);
  if (text.length > 120) return folded(label, h("pre", {}, text));
  const named = Object.hasOwn(namedDetails, name) ? term(namedDetails[name], text) : text;
  const shown = /^[0-9a-f]{16,}$/.test(text) ? h("code", { title: text }, text.slice(0, 16)) : named;
  return text && h("span", { class: "detail" }, h("small", {}, label), " ", shown, " ");
}

/** @returns {Column<import("../shapes.js").AuditRecord>[]} */
export const auditColumns = () => [
  [t("No."), ({ seq }) => number(seq), "figure"],
  [t("Time"), (record) => time(record.time), "whole"],
  [t("By"), ({ actor }) => actorText(actor)],
  [t("Action"), ({ action, erased }) => [term("action", action), " ", erased && badge("plain", t("Erased"))]],
  [t("Details"), ({ details }) => Object.entries(details).map(detailView)],
];
