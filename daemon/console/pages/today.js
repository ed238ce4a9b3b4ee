import { ask } from "../kit/dialog.js";
import {
  button,
  card,
  empty,
  figures,
  folded,
  hint,
  linkTo,
  loaded,
  ownWords,
  prose,
  row,
} from "../kit/elements.js";
import { post } from "../kit/node.js";
import { h } from "../kit/view.js";
import { language, number, say, t } from "../kit/words.js";
import { healthOf, isCrowd, lenderMap, lenderTable } from "../parts/lenders.js";
import { isMember, isRemoved, mayAct, status, unread } from "../session.js";
import { awaitsOwnVote, setMuted } from "./members.js";

/** @typedef {import("../shapes.js").Status} Status */
/** @typedef {import("../kit/view.js").View} View */
/** @typedef {{tone: "bad" | "warn", text: string, action?: View, more?: View}} Item */

/** The warnings under which answers or changes are in danger. */
const grave =
  /^(this_node|this_follower|store_failing|notice|cloned|rosters_conflict|refounded_|left_out_|no_majority)/;

/** Those whose English has particulars that their code lacks. */
const abridged = [
  "notice",
  "no_link",
  "updates_held_up",
  "store_failing",
  "list_cannot_move",
  "cannot_enact",
];

/** @param {string} lender */
const acceptSurge = (lender) =>
  ask({
    title: t("Accept the surge of {0}?", lender),
    body: () => hint(t("Its new listings will count in full in your decisions.")),
    action: t("Accept the surge"),
    work: () => post("/v1/accept", { lender }).then(() => t("The surge is accepted.")),
  });

const dismissNotices = () =>
  ask({
    title: t("Dismiss the notices?"),
    body: () => hint(t("Do so once everything that they ask for has been done. All of them go.")),
    action: t("Dismiss"),
    work: () => post("/v1/dismiss").then(() => {}),
  });

/** Where a warning is dealt with, if this person can. @param {import("../shapes.js").Coded} warning */
function actionFor({ code, arguments: [subject] }) {
  if (code === "surge")
    return mayAct("policy") && button(t("Accept the surge"), () => acceptSurge(String(subject)));
  if (code === "muted")
    return mayAct("policy") && button(t("Unmute"), () => setMuted(String(subject), false));
  if (code === "notice") return mayAct("operate") && button(t("Dismiss"), dismissNotices);
  if (code === "import_overdue") return mayAct("listings") && linkTo("sources", t("Sources"));
  if (code === "webhook_failing") return mayAct("operate") && linkTo("webhooks", t("Webhooks"));
  return code.endsWith("runs_low") && isMember() && linkTo("quotas", t("Quotas and signals"));
}

/** @type {(now: Status) => (Item & {coded: import("../shapes.js").Coded})[]} */
const warningItems = ({ warnings = [], coded_warnings = [] }) =>
  coded_warnings.map((coded, at) => ({
    coded,
    tone: grave.test(coded.code) ? "bad" : "warn",
    text: `${say(warnings[at], coded)}.`,
    action: actionFor(coded),
    more: language !== "en" && abridged.includes(coded.code) && ownWords(warnings[at]),
  }));

/** @type {(now: Status) => (Item | false)[]} */
function waitingItems({ open_disputes, proposals }) {
  const disputes = mayAct("disputes") ? open_disputes : 0;
  const votes = mayAct("operate") ? proposals.filter(awaitsOwnVote).length : 0;
  const alerts = (mayAct("events") && unread.read()?.unread) || 0;
  /** @type {(text: string, page: string, label: string) => Item} */
  const item = (text, page, label) => ({ tone: "warn", text, action: linkTo(page, label) });
  return [
    disputes > 0 && item(t("Disputes that await your review: {0}.", disputes), "disputes", t("Review them")),
    votes > 0 && item(t("Proposals that await your vote: {0}.", votes), "members", t("Vote")),
    alerts > 0 && item(t("Unread alerts: {0}.", alerts >= 1000 ? "999+" : alerts), "alerts", t("Read them")),
  ];
}

/** Gravest first. The lenders that are away share an item, with why each cannot be reached folded under it. @param {Status} now */
function itemsOf(now) {
  const warned = warningItems(now);
  const others = isRemoved() ? [] : now.lenders.filter(({ self, muted }) => !self && !muted);
  const [stale, silent] = ["stale", "silent"].map((health) =>
    others.filter((one) => healthOf(one) === health).map(({ name }) => name),
  );
  /** @param {string[]} names */
  const causesOf = (names) =>
    warned.filter(({ coded }) => coded.code === "no_link" && names.includes(String(coded.arguments[0])));
  /** @type {(names: string[], tone: Item["tone"], text: string) => Item | false} */
  const away = (names, tone, text) => {
    const causes = causesOf(names).map((cause) => [hint(cause.text), cause.more]);
    return names.length > 0 && { tone, text, more: causes.length > 0 && folded(t("Why"), causes) };
  };
  const folds = causesOf([...stale, ...silent]);
  return [
    away(stale, "bad", t("Stale lenders, whose latest changes may be missing: {0}.", stale.join(", "))),
    away(silent, "warn", t("Out of touch: {0}.", silent.join(", "))),
    ...waitingItems(now),
    ...warned.filter((item) => !folds.includes(item)),
  ]
    .filter((item) => item !== false)
    .sort((one, other) => Number(other.tone === "bad") - Number(one.tone === "bad"));
}

/** @param {Item[]} items */
const attention = (items) =>
  card(
    t("Needs attention"),
    items.length === 0
      ? empty(t("Nothing needs attention today."))
      : h(
          "ul",
          { class: "attention" },
          items.map(({ tone, text, action, more }) =>
            h("li", { class: tone }, h("div", {}, h("p", {}, prose(text)), more), action && row(action)),
          ),
        ),
  );

/** @param {Status} now */
function standing(now) {
  const others = now.lenders.filter((lender) => !lender.self);
  const inTouch = others.filter((lender) => lender.in_touch).length;
  const own = now.lenders.find((lender) => lender.self);
  return [
    figures([
      [t("This node"), now.ready ? t("Ready") : t("Not ready"), now.ready ? "good" : "bad"],
      [
        t("Lenders in touch"),
        `${number(inTouch)} / ${number(others.length)}`,
        inTouch < others.length ? "warn" : undefined,
      ],
      [t("All listings"), number(now.listings)],
      own !== undefined && [t("Your listings"), number(own.listings)],
    ]),
    now.follows && hint(t("This is a read-only follower of {0}.", now.follows)),
    h(
      "div",
      { class: isCrowd(others) ? "stack" : "beside" },
      card(
        now.consortium,
        others.length > 0 ? lenderMap(now.lenders) : empty(t("No other lender has joined yet.")),
      ),
      card(t("Lenders"), lenderTable(now.lenders)),
    ),
  ];
}

export const todayPage = () =>
  loaded(status, (now) => [attention(itemsOf(now)), now.lenders.length > 0 && !isRemoved() && standing(now)]);
