import { ask } from "../kit/dialog.js";
import { badge, button, card, cardWith, facts, hint, loaded, notice, outcome, row } from "../kit/elements.js";
import { Form, form, submit } from "../kit/form.js";
import { post } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { number, t, term } from "../kit/words.js";
import { warnings } from "../parts/report.js";
import { mayAct, status } from "../session.js";

/** @typedef {import("../shapes.js").Proposal} Proposal */

/** @type {Task<void>} */
const preparing = new Task();
/** @type {Task<void>} */
const admitting = new Task();
const newcomer = new Form({}, () => admitting.clear());

const ownName = () => status.read()?.name ?? "";

/** @param {Proposal} proposal */
export const awaitsOwnVote = ({ approvers }) => !approvers.includes(ownName());

/** @param {Proposal} proposal */
const purposeOf = ({ action, name }) => `${term("motion", action)} ${name}`.trim();

/** What a vote came to. A proposal can have its votes some time before the members enact it. @param {Proposal} proposal */
export function voteOutcome({ accepted, approvers, needed }) {
  if (accepted) return t("The proposal has passed.");
  return approvers.length >= needed
    ? t("It has enough votes, and takes effect once a majority is online.")
    : t("Your vote is counted. Still needed: {0}.", needed - approvers.length);
}

/** @type {(proposal: Proposal, cast: () => Promise<Proposal>) => void} */
function confirmVote(proposal, cast) {
  const { action, fingerprint, address, category } = proposal;
  const bringsKey = action === "add" || action === "replace_key";
  ask({
    title: `${purposeOf(proposal)}?`,
    body: (answers) => [
      facts([
        fingerprint && [t("Fingerprint"), h("code", { class: "secret" }, fingerprint)],
        address && [t("Address"), address],
        category && [t("Name"), Object.values(category.names).join(" / ")],
        category && [t("Rank"), category.protective ? t("Verify who is applying") : number(category.rank)],
        [t("Votes needed"), number(proposal.needed)],
      ]),
      warnings(proposal),
      bringsKey && answers.tick("heard", t("They have read me this fingerprint by phone"), undefined, true),
    ],
    action: t("Vote for it"),
    danger: action === "remove",
    work: () => cast().then(voteOutcome),
  });
}

/** @type {(task: Task<void>, motion: object, then?: () => void) => unknown} */
const propose = (task, motion, then = () => {}) =>
  task.run(async () => {
    const cast = async () => {
      const reply = await post("/v1/members/propose", motion);
      then();
      return reply;
    };
    confirmVote(await post("/v1/members/propose", { ...motion, dry_run: true }), cast);
  });

/** A proposal stands only while one of its proposers does. @param {Proposal} open */
function takeBackButton(open) {
  const { proposal, proposers, approvers } = open;
  const cancels = proposers.length === 1 && proposers[0] === ownName();
  const action = cancels ? t("Cancel the proposal") : t("Take back my vote");
  const effect = cancels
    ? notice(
        "warn",
        t(
          "You proposed this, so it ends for every member. Other members' votes that are lost: {0}.",
          approvers.length - 1,
        ),
      )
    : hint(t("The proposal stays open."));
  const done = cancels ? t("The proposal is cancelled.") : t("Your vote is taken back.");
  return button(`${action}…`, () =>
    ask({
      title: `${action}?`,
      body: () => [facts([[t("Proposal"), purposeOf(open)]]), effect],
      action,
      danger: cancels,
      work: () => post("/v1/members/cancel", { proposal }).then(() => done),
    }),
  );
}

/** @param {Proposal} open */
function voteButton(open) {
  if (!awaitsOwnVote(open)) return takeBackButton(open);
  if (open.action === "refound") return hint(t("Run `soden member refound` to agree."));
  const approve = () => confirmVote(open, () => post("/v1/members/approve", { proposal: open.proposal }));
  return button(t("Approve…"), approve, { look: "primary" });
}

/** @param {Proposal[]} proposals */
const proposalTable = (proposals) =>
  table(
    proposals,
    [
      [
        t("Proposal"),
        (open) => [h("p", {}, purposeOf(open)), open.fingerprint && h("code", {}, open.fingerprint)],
      ],
      [t("Proposed by"), ({ proposers }) => proposers.join(", ")],
      [
        t("Votes"),
        ({ approvers, needed }) => [
          h(
            "p",
            {},
            t("{0} of {1}", approvers.length, needed),
            " ",
            approvers.length >= needed && badge("good", t("Enough votes")),
          ),
          hint(approvers.join(", ")),
        ],
      ],
      mayAct("operate") && ["", voteButton],
    ],
    { key: ({ proposal }) => proposal, none: t("Nothing awaits a vote.") },
  );

/** @type {(lender: string, muted: boolean) => void} */
export const setMuted = (lender, muted) =>
  ask({
    title: muted ? t("Mute {0}?", lender) : t("Unmute {0}?", lender),
    body: () =>
      hint(
        muted
          ? t("Its listings will be in none of your answers. No other lender is affected.")
          : t("Its listings will be in your answers again."),
      ),
    action: muted ? t("Mute") : t("Unmute"),
    danger: muted,
    work: () => post(muted ? "/v1/mute" : "/v1/unmute", { lender }).then(() => {}),
  });

/** @param {import("../shapes.js").Lender} member */
const memberButtons = ({ name, self, muted }) =>
  !self && [
    mayAct("policy") && button(`${muted ? t("Unmute") : t("Mute")}…`, () => setMuted(name, !muted)),
    mayAct("operate") && button(t("Propose removal…"), () => propose(preparing, { action: "remove", name })),
  ];

/** @param {import("../shapes.js").Status} now */
const memberTable = (now) =>
  table(
    now.lenders,
    [
      [
        t("Name"),
        ({ name, self, muted }) =>
          row(name, self && badge("plain", t("This node")), muted && badge("warn", t("Muted"))),
      ],
      [t("Fingerprint"), ({ fingerprint }) => h("code", {}, fingerprint)],
      [t("Address"), ({ address }) => address || "–"],
      (mayAct("policy") || mayAct("operate")) && ["", memberButtons],
    ],
    { name: "members", key: ({ name }) => name, none: t("{0} has not been admitted yet.", now.name) },
  );

const admission = () =>
  card(
    t("A new member"),
    form(
      () => propose(admitting, { action: "add", ...newcomer.pick("card") }, () => newcomer.reset()),
      newcomer.input("card", t("The applicant's card"), {
        required: true,
        placeholder: "soden:…",
        help: t("The line that their `soden card` prints."),
      }),
      row(submit(t("Propose admission…"), admitting.running, "")),
      outcome(admitting),
    ),
  );

/** @param {import("../shapes.js").Status["followers"]} followers */
const followerTable = (followers) =>
  table(followers, [
    [t("Name"), ({ name }) => name],
    [t("Fingerprint"), ({ fingerprint }) => h("code", {}, fingerprint)],
    [
      t("State"),
      ({ connected }) => badge(connected ? "good" : "warn", term("health", connected ? "linked" : "silent")),
    ],
  ]);

export const membersPage = () =>
  loaded(status, (now) => [
    !now.follows && card(t("Open proposals"), proposalTable(now.proposals)),
    cardWith(t("Members"), hint(now.consortium), outcome(preparing), memberTable(now)),
    mayAct("operate") && admission(),
    now.followers.length > 0 && card(t("Your followers"), followerTable(now.followers)),
  ]);
