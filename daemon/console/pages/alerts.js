import { button, cardWith, loaded, outcome, row } from "../kit/elements.js";
import { dropDown } from "../kit/form.js";
import { pairsOf, post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { Pages, table } from "../kit/table.js";
import { redraw } from "../kit/view.js";
import { t } from "../kit/words.js";
import { eventColumns } from "../parts/records.js";

/** @typedef {{events: import("../shapes.js").Event[], more: boolean, read_to: number, unread: number}} Inbox */

/** @type {Feed<Inbox>} */
const inbox = new Feed("/v1/inbox");
const pages = new Pages();
/** @type {Task<void>} */
const marking = new Task();
let types = "all";

export const eventGroups = () => [
  ["all", t("Everything")],
  ["listed,changed,withdrawn,expired", t("Your borrowers")],
  ["dispute_opened,dispute_closed", t("Disputes")],
  ["surge,import_overdue,quota_low,member_removed", t("Lists and members")],
];

/** @param {{target: HTMLSelectElement}} event */
function filter({ target }) {
  types = target.value;
  pages.reset();
  redraw();
}

/** Only as far as has been shown, and only where nothing is filtered out. @param {Inbox | undefined} shown */
const markButton = (shown) =>
  shown &&
  shown.unread > 0 &&
  types === "all" &&
  pages.isNewest &&
  button(
    t("Mark all as read"),
    () => marking.run(() => post("/v1/inbox/read", { cursor: shown.events[0].cursor })),
    { busy: marking.running },
  );

export function alertsPage() {
  inbox.path = `/v1/inbox?${new URLSearchParams(pairsOf({ types, before: pages.before }))}`;
  return cardWith(
    t("Inbox"),
    row(
      markButton(inbox.read()),
      dropDown(eventGroups(), { value: types, onInput: filter, "aria-label": t("Show") }),
    ),
    outcome(marking),
    loaded(inbox, ({ events, more, read_to }) => [
      table(events, eventColumns(), {
        key: ({ cursor }) => cursor,
        look: ({ cursor }) => (cursor > read_to ? "unread" : ""),
        none: t(
          "There are no alerts. One comes when a watched borrower is listed, or the consortium has news.",
        ),
      }),
      pages.draw(more && events[events.length - 1].cursor),
    ]),
  );
}
