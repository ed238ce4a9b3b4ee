import { aside, button, card, field, h, live, notice, Outcome, table } from "./dom.js";
import { ask, askStatus } from "./node.js";
import { number, t, term } from "./words.js";

/** @typedef {import("./node.js").Proposal} Proposal */
/** @typedef {import("./node.js").Status} Status */

export function membersPage() {
  const outcome = new Outcome();

  /** @type {(path: string, body: object) => Promise<void>} */
  const vote = (path, body) =>
    outcome.show(async () => {
      const reply = await ask(`/v1/members/${path}`, body);
      await view.refresh();
      return [
        notice(
          "good",
          t(reply.cancelled ? "vote_taken_back" : reply.accepted ? "vote_passed" : "vote_counted"),
        ),
      ];
    });

  /** @type {(proposal: Proposal, own: string) => import("./dom.js").Child[]} */
  const proposalRow = ({ proposal, action, name, fingerprint, approvers, needed }, own) => {
    const what = `${term(`motion_${action}`)} ${name}`.trim();
    const approve = () =>
      confirm(t("confirm_vote", what, fingerprint || "–")) ? vote("approve", { proposal }) : undefined;
    return [
      what,
      h("code", {}, fingerprint),
      t("votes", number(approvers.length), number(needed), approvers.join(", ")),
      approvers.includes(own)
        ? button(t("take_back"), () => vote("cancel", { proposal }))
        : button(t("approve"), approve, true),
    ];
  };

  /** @param {Status} status */
  const draw = (status) => {
    const own = status.lenders.find((lender) => lender.self)?.name ?? "";
    const members = status.lenders.map(({ name, fingerprint, address, self }) => {
      const remove = () =>
        confirm(t("confirm_vote", `${term("motion_remove")} ${name}`, fingerprint))
          ? vote("propose", { action: "remove", name })
          : undefined;
      return [
        name,
        h("code", {}, fingerprint),
        address || "–",
        self ? t("this_node") : own && button(t("propose_removal"), remove),
      ];
    });
    const proposals = status.proposals.map((proposal) => proposalRow(proposal, own));
    return [
      card(
        t("proposals"),
        proposals.length > 0
          ? table([t("proposal"), t("fingerprint"), t("approvals"), t("action")], proposals)
          : aside(t("no_proposals")),
      ),
      card(
        t("members"),
        members.length > 0
          ? table([t("name"), t("fingerprint"), t("address"), t("action")], members)
          : aside(t("not_admitted", status.name)),
      ),
    ];
  };
  const view = live(askStatus, draw, (status) => [
    status.proposals,
    status.lenders.map(({ name, fingerprint, address }) => [name, fingerprint, address]),
  ]);

  const applicant = h("input", {
    required: true,
    autocomplete: "off",
    spellcheck: "false",
    placeholder: "soden:…",
  });
  /** @param {Event} event */
  const submit = (event) => {
    event.preventDefault();
    const body = { action: "add", card: applicant.value };
    outcome.show(async () => {
      const { name, fingerprint } = await ask("/v1/members/propose", { ...body, dry_run: true });
      if (confirm(t("confirm_vote", `${term("motion_add")} ${name}`, fingerprint))) vote("propose", body);
      return [];
    });
  };
  const form = h(
    "form",
    { submit },
    field(t("card"), applicant),
    h("div", {}, h("button", {}, t("propose_admission"))),
  );
  return [outcome.element, view.element, card(t("new_member"), form)];
}
