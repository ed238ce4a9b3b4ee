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
 * @typedef {object} Page
 * @property {string} name What follows the # in its address.
 * @property {string} title
 * @property {string} purpose
 * @property {boolean} isShown
 * @property {() => import("./kit/view.js").View} draw
 * @property {() => number | undefined} [count] How many things await the person there.
 */

/** @returns {Page[]} */
const desk = () => [
  {
    name: "today",
    title: t("Today"),
    purpose: t("What needs attention, and how the consortium stands."),
    isShown: true,
    draw: todayPage,
  },
  {
    name: "check",
    title: t("Check"),
    purpose: t("Ask every lender's list about one applicant."),
    isShown: may("check") && !isRemoved(),
    draw: checkPage,
  },
  {
    name: "screen",
    title: t("Screen a file"),
    purpose: t("Check every row of a spreadsheet, and get it back with the answers."),
    isShown: may("check") && !isRemoved(),
    draw: screenPage,
  },
  {
    name: "alerts",
    title: t("Alerts"),
    purpose: t("News of your borrowers and of the consortium, newest first."),
    isShown: mayAct("events"),
    draw: alertsPage,
    count: () => unread.read()?.unread,
  },
  {
    name: "disputes",
    title: t("Disputes"),
    purpose: t("Listings that one lender has asked another to review."),
    isShown: mayAct("disputes"),
    draw: disputesPage,
    count: () => status.read()?.open_disputes,
  },
  {
    name: "explain",
    title: t("Explain a check"),
    purpose: t("A recorded check as it was answered, and the customer's notice."),
    isShown: may("explain"),
    draw: explainPage,
  },
  {
    name: "requests",
    title: t("A person's data"),
    purpose: t("Answer a request for access or for erasure."),
    isShown: may("audit") || (may("erase") && !isRemoved()),
    draw: requestsPage,
  },
];

/** @returns {Page[]} */
const ownList = () => [
  {
    name: "listings",
    title: t("Add and withdraw"),
    purpose: t("Change one person's listings. Every member gets the change at once."),
    isShown: mayAct("listings"),
    draw: listingsPage,
  },
  {
    name: "import",
    title: t("Import"),
    purpose: t("Take your list from a file. Nothing changes until you have seen a preview."),
    isShown: mayAct("listings"),
    draw: importPage,
  },
  {
    name: "sources",
    title: t("Sources"),
    purpose: t("How each of your exports is read, and what each import did."),
    isShown: mayAct("listings"),
    draw: sourcesPage,
  },
  {
    name: "allowlist",
    title: t("Allowlist"),
    purpose: t("Identifiers whose listings your decisions disregard. No other lender sees them."),
    isShown: mayAct("allowlist"),
    draw: allowlistPage,
  },
  {
    name: "book",
    title: t("Watched book"),
    purpose: t("Get an alert when another lender lists one of your borrowers."),
    isShown: mayAct("watch"),
    draw: bookPage,
  },
];

/** @returns {Page[]} */
const consortium = () => [
  {
    name: "members",
    title: t("Members"),
    purpose: t("Who takes part, and the votes that change it."),
    isShown: true,
    draw: membersPage,
    count: () => (mayAct("operate") ? status.read()?.proposals.filter(awaitsOwnVote).length : 0),
  },
  {
    name: "policy",
    title: t("Policy"),
    purpose: t("How listings become your decisions, and how well that has worked."),
    isShown: true,
    draw: policyPage,
  },
  {
    name: "quotas",
    title: t("Quotas and signals"),
    purpose: t("How much the members ask of you, and you of them."),
    isShown: isMember(),
    draw: quotasPage,
  },
];

/** @returns {Page[]} */
const administration = () => [
  {
    name: "audit",
    title: t("Audit"),
    purpose: t("What was done at this node, and by whom."),
    isShown: may("audit"),
    draw: auditPage,
  },
  {
    name: "access",
    title: t("Staff and tokens"),
    purpose: t("The people and apps that may use this node."),
    isShown: may("admin") && isOwnNode(),
    draw: accessPage,
  },
  {
    name: "webhooks",
    title: t("Webhooks"),
    purpose: t("Where alerts are posted for your own systems."),
    isShown: mayAct("operate"),
    draw: webhooksPage,
  },
];

export const menu = () =>
  [
    { title: "", pages: desk() },
    { title: t("Your list"), pages: ownList() },
    { title: t("Consortium"), pages: consortium() },
    { title: t("Administration"), pages: administration() },
  ]
    .map(({ title, pages }) => ({ title, pages: pages.filter(({ isShown }) => isShown) }))
    .filter(({ pages }) => pages.length > 0);
