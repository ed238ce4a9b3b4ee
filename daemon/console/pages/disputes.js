import { ask } from "../kit/dialog.js";
import { button, card, facts, hint, loaded, notice, outcome, row } from "../kit/elements.js";
import { post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { number, span, t, term, time } from "../kit/words.js";
import { kindsText } from "../parts/person.js";
import { Picker } from "../parts/picker.js";
import { disputeColumns, disputeOutcome } from "../parts/records.js";
import { mayAct } from "../session.js";

/** @typedef {import("../shapes.js").Dispute} Dispute */
/** @typedef {Dispute & {lines: number[], references: string[]}} Found */
/** @typedef {import("../kit/table.js").Column<Dispute>} Column */

/** @type {Feed<{disputes: Dispute[]}>} */
const disputes = new Feed("/v1/disputes?all");
/** @type {Task<{disputes: Found[]}>} */
const finding = new Task();
const picker = new Picker(
  () => "contracts",
  () => finding.clear(),
);

/** @type {(dispute: Dispute, verb: "uphold" | "withdraw" | "cancel", action: string, effect: string) => void} */
const close = (dispute, verb, action, effect) =>
  ask({
    title: `${action}?`,
    body: (answers) => [
      facts([
        [t("Dispute"), h("code", {}, dispute.id.slice(0, 8))],
        [t("Lender"), dispute.lender],
        [t("Identifier"), kindsText(dispute.kinds)],
        [t("Reason"), dispute.reason],
      ]),
      hint(effect),
      verb === "withdraw" &&
        dispute.listings > dispute.kinds.length &&
        notice("warn", t("These may not all be one person's. Find them in your own list first.")),
      verb !== "cancel" && answers.remark("reply", t("Reply (optional)"), false),
    ],
    action,
    danger: verb === "withdraw",
    work: async (answers) => {
      const { state } = await post(`/v1/disputes/${verb}`, {
        id: dispute.id,
        ...answers.pick("reply"),
        yes: true,
      });
      return t("The dispute is closed: {0}.", term("dispute", state));
    },
  });

/** @param {Dispute} one */
const answers = (one) => [
  button(t("Uphold…"), () =>
    close(one, "uphold", t("Uphold the listing"), t("The listing stays, and the other lender is told.")),
  ),
  button(t("Withdraw…"), () =>
    close(
      one,
      "withdraw",
      t("Withdraw the listing"),
      t("Listings that go at every lender: {0}.", one.listings),
    ),
  ),
];

/** @param {Dispute} one */
const takeBack = (one) =>
  button(t("Take back…"), () =>
    close(
      one,
      "cancel",
      t("Take back the dispute"),
      t("The other lender will no longer be asked to review it."),
    ),
  );

/** @returns {Column} */
const waiting = () => [
  t("Waiting"),
  ({ opened }) => span((Date.now() - Date.parse(opened)) / 1000),
  "figure",
];

/** @type {(name: string, shown: Dispute[], last: (Column | false)[], none: string) => import("../kit/view.js").View} */
const list = (name, shown, last, none) =>
  table(shown, [...disputeColumns(), ...last], { name, none, key: ({ id }) => id });

/** @param {{disputes: Found[]}} reply */
const foundTable = (reply) =>
  table(
    reply.disputes,
    [
      ...disputeColumns(),
      [t("Lines"), ({ lines }) => lines.map(number).join("; ") || t("Not in the file")],
      [t("Your reference"), ({ references }) => references.join("; ")],
    ],
    { name: "found", none: t("No dispute awaits you.") },
  );

const finder = () =>
  card(
    t("Whom is a dispute about?"),
    hint(t("The node keeps no identifiers. Choose your own list, to see the lines that are disputed.")),
    picker.draw(),
    row(
      button(
        t("Find them"),
        () => finding.run((onProgress) => picker.send("/v1/disputes/find", {}, onProgress)),
        { busy: finding.running },
      ),
    ),
    outcome(finding, foundTable),
  );

export const disputesPage = () =>
  loaded(disputes, (reply) => {
    const open = reply.disputes.filter(({ state }) => state === "open");
    const [received, sent] = ["received", "sent"].map((way) =>
      open.filter(({ direction }) => direction === way),
    );
    const closed = reply.disputes
      .filter(({ state }) => state !== "open")
      .sort((one, other) => (other.closed ?? "").localeCompare(one.closed ?? ""));
    return [
      card(
        t("For you to review"),
        list(
          "received",
          received,
          [waiting(), mayAct("listings") && ["", answers]],
          t("No dispute awaits you."),
        ),
      ),
      received.length > 0 && finder(),
      card(
        t("Sent by you"),
        list(
          "sent",
          sent,
          [waiting(), ["", takeBack]],
          t("None is open. Start one from the answer to a check."),
        ),
      ),
      card(
        t("Closed"),
        list(
          "closed",
          closed,
          [
            [t("Outcome"), disputeOutcome],
            [t("Closed"), (one) => time(one.closed ?? one.opened), "whole"],
          ],
          t("None has been closed yet."),
        ),
      ),
    ];
  });
