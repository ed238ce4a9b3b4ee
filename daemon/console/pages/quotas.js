import { ask } from "../kit/dialog.js";
import { badge, button, card, cardWith, facts, hint, loaded, progress, row } from "../kit/elements.js";
import { post } from "../kit/node.js";
import { Feed } from "../kit/state.js";
import { table } from "../kit/table.js";
import { number, t, term } from "../kit/words.js";
import { bar } from "../parts/plot.js";
import { warnings } from "../parts/report.js";
import { mayAct } from "../session.js";
import { voteOutcome } from "./members.js";

/**
 * @typedef {{quota: number | null, left: number | null}} Standing
 * @typedef {Standing & {asked: number, refused: number}} Account
 * @typedef {import("../shapes.js").Warned & {state: string, default_quota: number,
 *   progress: {done: number, total: number} | null, askers: (Account & {name: string})[],
 *   lists: (Standing & {name: string, reachable: boolean, spent: number, trouble: string | null})[]}} Guard
 * @typedef {import("../shapes.js").Warned & {on: boolean, follows_book: boolean, applied: number,
 *   borrowing: number, default_quota: number, lenders: {name: string, trouble: string | null, takes: Account,
 *   gives: Standing & {applied: number, borrowing: number}}[]}} Signals
 */

/** @type {Feed<Guard>} */
const guard = new Feed("/v1/guard");
/** @type {Feed<Signals>} */
const signals = new Feed("/v1/signals");

/** A button that asks first. @type {(action: string, effect: string, path: string, body: object, danger?: boolean) => import("../kit/view.js").View} */
const change = (action, effect, path, body, danger = false) =>
  button(`${action}…`, () =>
    ask({
      title: `${action}?`,
      body: () => hint(effect),
      action,
      danger,
      work: async () => {
        const { proposal } = await post(path, body);
        return proposal && voteOutcome(proposal);
      },
    }),
  );

/** The name `*` stands for every member with no quota of its own. @type {(action: string, path: string, name: string, usual?: number | null) => import("../kit/view.js").View} */
const amountButton = (action, path, name, usual) =>
  button(`${action}…`, () =>
    ask({
      title: name === "*" ? action : `${action}: ${name}`,
      initial: { identifiers: String(usual ?? "") },
      body: (answers) =>
        answers.input("identifiers", t("Identifiers"), { type: "number", min: 0, step: 1, required: true }),
      action: t("Save"),
      work: (answers) =>
        post(path, { name, identifiers: Number(answers.values.identifiers) }).then(() => t("Saved.")),
    }),
  );

/** @param {Standing} standing */
const left = ({ quota, left: some }) =>
  quota === null || some === null
    ? "–"
    : bar(quota ? Math.min(some / quota, 1) : 0, `${number(some)} / ${number(quota)}`);

/** @param {string | null} trouble */
const troubleBadge = (trouble) =>
  trouble ? badge("warn", term("why", trouble)) : badge("good", t("In order"));

/** @param {string} state */
function guardButtons(state) {
  const isOpen = state === "open" || state === "opening";
  return [
    (isOpen || state === "awaiting_vote") &&
      change(
        t("Guard your list"),
        t(
          "Members will then ask your node about each applicant, so it must stay up. The first time, this takes a vote.",
        ),
        "/v1/guard/on",
        {},
      ),
    state === "guarded" &&
      change(
        t("Change its key"),
        t("Every member spends quota again on all that it has asked, and open disputes end."),
        "/v1/guard/rotate",
        { yes: true },
        true,
      ),
    !isOpen &&
      change(
        t("Open your list"),
        t("Every member can then read your whole list, and keep what it reads."),
        "/v1/guard/off",
        { yes: true },
        true,
      ),
  ];
}

/** @param {Guard} now */
const ownList = (now) =>
  cardWith(
    t("Your list"),
    mayAct("operate") &&
      row(
        now.state !== "open" &&
          amountButton(t("Set the usual quota"), "/v1/guard/quota", "*", now.default_quota),
        guardButtons(now.state),
      ),
    facts([
      [t("State"), term("guarding", now.state)],
      now.state !== "open" && [t("Usual daily quota"), number(now.default_quota)],
    ]),
    now.progress &&
      progress(t("Moving the listings to their new key…"), now.progress.done, now.progress.total || 1),
    warnings(now),
    now.state === "open"
      ? hint(
          t(
            "Every member can read an open list. A guarded one answers only about the people asked about, within a quota.",
          ),
        )
      : table(
          now.askers,
          [
            [t("Member"), ({ name }) => name],
            [t("Left today"), left],
            [t("Asked"), ({ asked }) => number(asked), "figure"],
            [t("Turned away"), ({ refused }) => number(refused), "figure"],
            mayAct("operate") && [
              "",
              ({ name, quota }) => [
                amountButton(t("Daily quota"), "/v1/guard/quota", name, quota),
                amountButton(t("Grant once"), "/v1/guard/grant", name),
              ],
            ],
          ],
          { name: "askers", key: ({ name }) => name },
        ),
  );

/** @param {Guard} now */
const othersLists = ({ lists }) =>
  card(
    t("Guarded lists that you ask"),
    table(
      lists,
      [
        [t("Lender"), ({ name }) => name],
        [t("State"), ({ reachable, trouble }) => troubleBadge(reachable ? trouble : "unreachable")],
        [t("Left today"), left],
        [t("Spent"), ({ spent }) => number(spent), "figure"],
      ],
      { name: "lists", none: t("No other lender guards its list.") },
    ),
  );

/** @param {Signals} now */
const signalButtons = (now) =>
  now.on
    ? [
        amountButton(t("Set the usual quota"), "/v1/signals/quota", "*", now.default_quota),
        now.follows_book
          ? change(
              t("Stop sharing the book"),
              t("Your watched borrowers will no longer count as borrowing from you."),
              "/v1/borrowing/unfollow",
              {},
            )
          : change(
              t("Share the book"),
              t("Every watched borrower will count as borrowing from you."),
              "/v1/borrowing/follow",
              {},
            ),
        change(
          t("Stop taking part"),
          t("All of your signals are forgotten, for good."),
          "/v1/signals/off",
          { yes: true },
          true,
        ),
      ]
    : change(
        t("Take part"),
        t("The members that take part will learn of your applicants and borrowers, within their quotas."),
        "/v1/signals/on",
        { yes: true },
      );

/** @param {Signals} now */
const signalTraffic = (now) => [
  facts([
    [t("Your signals of applying"), number(now.applied)],
    [t("Your signals of borrowing"), number(now.borrowing)],
    [t("Usual daily quota"), number(now.default_quota)],
  ]),
  warnings(now),
  table(
    now.lenders,
    [
      [t("Lender"), ({ name }) => name],
      [t("State"), ({ trouble }) => troubleBadge(trouble)],
      [t("Its signals"), ({ gives }) => number(gives.applied + gives.borrowing), "figure"],
      [t("You have left"), ({ gives }) => left(gives)],
      [t("It has left"), ({ takes }) => left(takes)],
      mayAct("operate") && [
        "",
        ({ name, takes }) => amountButton(t("Daily quota"), "/v1/signals/quota", name, takes.quota),
      ],
    ],
    { name: "signals", key: ({ name }) => name, none: t("No other lender takes part yet.") },
  ),
];

export const quotasPage = () => [
  loaded(guard, (now) => [ownList(now), othersLists(now)]),
  loaded(signals, (now) =>
    cardWith(
      t("Signals"),
      mayAct("operate") && row(signalButtons(now)),
      now.on
        ? signalTraffic(now)
        : hint(
            t(
              "You take no part. With signals, lenders learn that an applicant has just applied, or is borrowing, elsewhere.",
            ),
          ),
    ),
  ),
];
