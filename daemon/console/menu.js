// Every screen, and who is shown it.

import { t } from "./kit/words.js";
import { accessPage } from "./pages/access.js";
import { alertsPage } from "./pages/alerts.js";
import { allowlistPage } from "./pages/allowlist.js";
import { auditPage } from "./pages/audit.js";
import { bookPage } from "./pages/book.js";
import { checkPage } from "./pages/check.js";
import { disputesPage } from "./pages/disputes.js";
import { explainPage } from "./pages/explain.js";
import { importPage } from "./pages/import.js";
import { listingsPage } from "./pages/listings.js";
import { awaitsOwnVote, membersPage } from "./pages/members.js";
import { policyPage } from "./pages/policy.js";
import { quotasPage } from "./pages/quotas.js";
import { requestsPage } from "./pages/requests.js";
import { screenPage } from "./pages/screen.js";
import { sourcesPage } from "./pages/sources.js";
import { todayPage } from "./pages/today.js";
import { webhooksPage } from "./pages/webhooks.js";
import { isMember, isOwnNode, isRemoved, may, mayAct, status, unread } from "./session.js";

/**
 * @typedef {{name: string, title: string, purpose: string, draw: () => import("./kit/view.js").View,
 *   count?: () => number | undefined}} Page
 */

/** @type {(name: string, draw: Page["draw"], title: string, purpose: string, count?: Page["count"]) => Page} */
const page = (name, draw, title, purpose, count) => ({ name, draw, title, purpose, count });

const desk = () => [
  page("today", todayPage, t("Today"), t("What needs attention, and how the consortium stands.")),
  may("check") &&
    !isRemoved() &&
    page("check", checkPage, t("Check"), t("Ask every lender's list about one applicant.")),
  may("check") &&
    !isRemoved() &&
    page(
      "screen",
      screenPage,
      t("Screen a file"),
      t("Check every row of a spreadsheet, and get it back with the answers."),
    ),
  mayAct("events") &&
    page(
      "alerts",
      alertsPage,
      t("Alerts"),
      t("News of your borrowers and of the consortium, newest first."),
      () => unread.read()?.unread,
    ),
  mayAct("disputes") &&
    page(
      "disputes",
      disputesPage,
      t("Disputes"),
      t("Listings that one lender has asked another to review."),
      () => status.read()?.open_disputes,
    ),
  may("explain") &&
    page(
      "explain",
      explainPage,
      t("Explain a check"),
      t("A recorded check as it was answered, and the customer's notice."),
    ),
  (may("audit") || (may("erase") && !isRemoved())) &&
    page("requests", requestsPage, t("A person's data"), t("Answer a request for access or for erasure.")),
];

const ownList = () => [
  mayAct("listings") &&
    page(
      "listings",
      listingsPage,
      t("Add and withdraw"),
      t("Change one person's listings. Every member gets the change at once."),
    ),
  mayAct("listings") &&
    page(
      "import",
      importPage,
      t("Import"),
      t("Take your list from a file. Nothing changes until you have seen a preview."),
    ),
  mayAct("listings") &&
    page(
      "sources",
      sourcesPage,
      t("Sources"),
      t("How each of your exports is read, and what each import did."),
    ),
  mayAct("allowlist") &&
    page(
      "allowlist",
      allowlistPage,
      t("Allowlist"),
      t("Identifiers whose listings your decisions disregard. No other lender sees them."),
    ),
  mayAct("watch") &&
    page(
      "book",
      bookPage,
      t("Watched book"),
      t("Get an alert when another lender lists one of your borrowers."),
    ),
];

const consortium = () => [
  page("members", membersPage, t("Members"), t("Who takes part, and the votes that change it."), () =>
    mayAct("operate") ? status.read()?.proposals.filter(awaitsOwnVote).length : 0,
  ),
  page(
    "policy",
    policyPage,
    t("Policy"),
    t("How listings become your decisions, and how well that has worked."),
  ),
  isMember() &&
    page(
      "quotas",
      quotasPage,
      t("Quotas and signals"),
      t("How much the members ask of you, and you of them."),
    ),
];

const administration = () => [
  may("audit") && page("audit", auditPage, t("Audit"), t("What was done at this node, and by whom.")),
  may("admin") &&
    isOwnNode() &&
    page("access", accessPage, t("Staff and tokens"), t("The people and apps that may use this node.")),
  mayAct("operate") &&
    page("webhooks", webhooksPage, t("Webhooks"), t("Where alerts are posted for your own systems.")),
];

export const menu = () =>
  [
    { title: "", pages: desk() },
    { title: t("Your list"), pages: ownList() },
    { title: t("Consortium"), pages: consortium() },
    { title: t("Administration"), pages: administration() },
  ]
    .map(({ title, pages }) => ({ title, pages: pages.filter((one) => one !== false) }))
    .filter(({ pages }) => pages.length > 0);
