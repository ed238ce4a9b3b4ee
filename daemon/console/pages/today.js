import { ask } from "../kit/dialog.js";
import { button, card, empty, figures, folded, hint, linkTo, loaded, prose, row } from "../kit/elements.js";
import { post } from "../kit/node.js";
import { h } from "../kit/view.js";
import { number, say, t } from "../kit/words.js";
import { healthOf, isCrowd, lenderMap, lenderTable } from "../parts/lenders.js";
import { isRemoved, mayAct, status, unread } from "../session.js";
import { awaitsOwnVote, setMuted } from "./members.js";

/** @typedef {import("../shapes.js").Status} Status */
/** @typedef {import("../kit/view.js").View} View */
/** @typedef {{tone: "bad" | "warn", text: string, action?: View, more?: View}} Item */

/** The warnings under which answers or changes are in danger. */
const grave =
  /^(this_node|this_follower|store_failing|cloned|rosters_conflict|refounded_|left_out_|no_majority)/;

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
  return code.endsWith("runs_low") && mayAct("status") && linkTo("quotas", t("Quotas and signals"));
}

/** @type {(now: Status) => Item[]} */
function itemsOf(now) {
  const warned = (now.coded_warnings ?? []).map((coded, at) => ({
    coded,
    text: `${say(now.warnings?.[at] ?? "", coded)}.`,
  }));
  const [stale, silent] = ["stale", "silent"].map((health) =>
    now.lenders
      .filter((one) => !isRemoved() && !one.self && !one.muted && healthOf(one) === health)
      .map(({ name }) => name),
  );
  // One item for all the lenders that are away, with why each cannot be reached folded under it.
  /** @type {(names: string[], warning: (typeof warned)[0]) => boolean} */
  const isAbout = (names, { coded }) =>
    coded.code === "no_link" && names.includes(String(coded.arguments[0]));
  /** @param {string[]} names */
  const causes = (names) => {
    const own = warned.filter((one) => isAbout(names, one));
    return (
      own.length > 0 &&
      folded(
        t("Why"),
        own.map(({ text }) => hint(text)),
      )
    );
  };
  const votes = mayAct("operate") ? now.proposals.filter(awaitsOwnVote).length : 0;
  const alerts = (mayAct("events") && unread.read()?.unread) || 0;
  /** @type {(Item | false)[]} */
  const items = [
    stale.length > 0 && {
      tone: "bad",
      text: t("Stale lenders, whose latest changes may be missing: {0}.", stale.join(", ")),
      more: causes(stale),
    },
    silent.length > 0 && {
      tone: "warn",
      text: t("Out of touch: {0}.", silent.join(", ")),
      more: causes(silent),
    },
    mayAct("disputes") &&
      now.open_disputes > 0 && {
        tone: "warn",
        text: t("Disputes that await your review: {0}.", now.open_disputes),
        action: linkTo("disputes", t("Review them")),
      },
    votes > 0 && {
      tone: "warn",
      text: t("Proposals that await your vote: {0}.", votes),
      action: linkTo("members", t("Vote")),
    },
    alerts > 0 && {
      tone: "warn",
      text: t("Unread alerts: {0}.", alerts >= 1000 ? "999+" : alerts),
      action: linkTo("alerts", t("Read them")),
    },
    ...warned
      .filter((one) => !isAbout([...stale, ...silent], one))
      .map(
        ({ coded, text }) =>
          /** @type {Item} */ ({
            tone: grave.test(coded.code) ? "bad" : "warn",
            text,
            action: actionFor(coded),
          }),
      ),
  ];
  return items.filter((item) => item !== false).sort((one, other) => one.tone.localeCompare(other.tone));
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
