// A person's requests: to see what the node holds about them, and to have it erased.

import { ask } from "../kit/dialog.js";
import { button, card, cardWith, empty, facts, hint, notice, outcome, row } from "../kit/elements.js";
import { Form, form, submit } from "../kit/form.js";
import { download, post } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { day, number, t, term, time } from "../kit/words.js";
import { matchTable, ruling, unaskedNotice } from "../parts/answer.js";
import { personFacts, personFields, personIn } from "../parts/person.js";
import {
  allowanceColumns,
  auditColumns,
  disputeColumns,
  disputeOutcome,
  eventColumns,
} from "../parts/records.js";
import { isRemoved, may } from "../session.js";

/** @typedef {import("../shapes.js").Person} Person */
/**
 * @typedef {{listings: import("../shapes.js").Match[], allowlist: import("../shapes.js").Allowance[],
 *   disputes: import("../shapes.js").Dispute[], watched_as: string[], events: import("../shapes.js").Event[],
 *   checks: import("../shapes.js").RecordedCheck[], records: import("../shapes.js").AuditRecord[],
 *   unasked: import("../shapes.js").Unasked[], signals?: {applied: string | null, borrowing: boolean}}} Dossier
 * @typedef {{person: Person, dry_run: boolean, erased: Record<string, number>,
 *   remains: {what: string, where: string, until: string | null}[]}} Erasure
 */

/** @type {Task<Dossier>} */
const showing = new Task();
/** @type {Task<Erasure>} */
const erasing = new Task();
const entries = new Form({}, () => [showing, erasing].forEach((task) => task.clear()));

function show() {
  erasing.clear();
  showing.run(async () => post("/v1/audit/show", personIn(entries)));
}

function previewErasure() {
  showing.clear();
  erasing.run(async () => {
    const person = personIn(entries);
    return { person, ...(await post("/v1/erase", { ...person, dry_run: true })) };
  });
}

/** @param {Dossier} held */
function dossierView(held) {
  const { signals } = held;
  /** @type {[string, import("../kit/view.js").View][]} */
  const all = [
    [term("record", "listings"), matchTable(held.listings)],
    [term("record", "allowances"), table(held.allowlist, allowanceColumns())],
    [term("record", "disputes"), table(held.disputes, [...disputeColumns(), [t("Outcome"), disputeOutcome]])],
    [term("record", "watched"), held.watched_as.join(", ")],
    [term("record", "events"), table(held.events, eventColumns(), { name: "person's events" })],
    [
      term("record", "signals"),
      signals &&
        facts([
          [t("Last applied"), signals.applied ? time(signals.applied) : "–"],
          [t("Borrowing"), signals.borrowing ? t("Yes") : t("No")],
        ]),
    ],
    [
      term("record", "checks"),
      table(
        held.checks,
        [
          [t("Time"), (check) => time(check.time)],
          [t("Your reference"), ({ reference }) => reference],
          [t("Decision"), ({ decision }) => ruling(decision)],
        ],
        { name: "person's checks" },
      ),
    ],
    [term("record", "audit_records"), table(held.records, auditColumns(), { name: "person's records" })],
  ];
  const sections = all.filter(([, content]) => content);
  const save = () => download("access-request.json", "application/json", JSON.stringify(held, null, 2));
  return cardWith(
    t("What this node holds"),
    button(t("Download"), save),
    unaskedNotice(held.unasked),
    sections.length === 0 && empty(t("It holds nothing about this person.")),
    sections.map(([title, content]) => [h("h3", {}, title), content]),
  );
}

/** @param {Person} person */
const erase = (person) =>
  ask({
    title: t("Erase this person?"),
    body: () => [
      facts(personFacts(person)),
      notice("bad", t("Your listings of them are withdrawn at every lender. An erasure cannot be undone.")),
    ],
    action: t("Erase"),
    danger: true,
    work: async () => {
      const reply = await post("/v1/erase", { ...person, yes: true });
      erasing.show({ person, ...reply });
    },
  });

/** @param {Erasure} erasure */
const erasureView = ({ person, dry_run, erased, remains }) => [
  card(
    dry_run ? t("What would be erased") : t("What was erased"),
    facts(Object.entries(erased).map(([sort, count]) => [term("record", sort), number(count)])),
    dry_run
      ? row(button(t("Erase…"), () => erase(person), { look: "danger" }))
      : notice("good", t("The person is erased from this node.")),
  ),
  card(
    t("What this node cannot erase"),
    table(remains, [
      [t("What"), ({ what }) => term("remainder", what)],
      [t("Where"), ({ where }) => term("place", where)],
      [t("Until"), ({ until }) => (until ? day(until) : "–"), "whole"],
    ]),
  ),
];

export function requestsPage() {
  const busy = showing.running ?? erasing.running;
  const label = t("Preview an erasure");
  return [
    card(
      t("The person"),
      form(
        may("audit") ? show : previewErasure,
        hint(t("Give every identifier that they have, once you are sure that it is they who ask.")),
        personFields(entries),
        may("audit")
          ? row(
              submit(t("Show what is held"), busy),
              may("erase") && !isRemoved() && button(label, previewErasure, { busy }),
            )
          : row(submit(label, busy)),
      ),
    ),
    outcome(showing, dossierView),
    outcome(erasing, erasureView),
  ];
}
