// The frame around every screen: who is signed in, the menu, and whether the node answers.

import { announcement, clearAway, dialog } from "./kit/dialog.js";
import { button, card, failure, hint, loaded, notice, prose } from "./kit/elements.js";
import { askOtherTabs, isSignedIn, signIn, signOut, troubleOf } from "./kit/node.js";
import { refreshAll } from "./kit/state.js";
import { h, mount, redraw } from "./kit/view.js";
import { language, learnCategories, number, span, switchLanguage, t, term } from "./kit/words.js";
import { menu } from "./menu.js";
import { roster, session, status } from "./session.js";

/** @typedef {import("./menu.js").Page} Page */

let isMenuOpen = false;
let isSigningIn = false;
/** @type {import("./shapes.js").Trouble | undefined} */
let linkTrouble;

const focus = (/** @type {string} */ selector) =>
  queueMicrotask(() => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus());

function languageButton() {
  const isEnglish = language === "en";
  return h(
    "span",
    { lang: isEnglish ? "vi" : "en" },
    button(isEnglish ? "Tiếng Việt" : "English", switchLanguage),
  );
}

/** @type {(page: Page, current?: Page) => import("./kit/view.js").View} */
function menuLink(page, current) {
  const count = page.count?.() ?? 0;
  return h(
    "a",
    {
      href: `#${page.name}`,
      "aria-current": page.name === current?.name && "page",
      onClick: () => (isMenuOpen = false),
    },
    page.title,
    count > 0 && h("span", { class: "count" }, count >= 1000 ? "999+" : number(count)),
  );
}

/** @type {(groups: ReturnType<typeof menu>, current?: Page) => import("./kit/view.js").View} */
function sidebar(groups, current) {
  const person = session.read();
  const toggle = () => {
    isMenuOpen = !isMenuOpen;
    redraw();
  };
  return h(
    "aside",
    { class: isMenuOpen ? "open" : "" },
    h(
      "header",
      {},
      h("div", {}, h("strong", {}, "soden"), h("small", {}, status.read()?.name)),
      h("button", { class: "menu", "aria-expanded": isMenuOpen, onClick: toggle }, t("Menu")),
    ),
    h(
      "nav",
      { "aria-label": t("Menu") },
      groups.map(({ title, pages }) =>
        h(
          "div",
          { key: pages[0].name },
          title && h("h2", {}, title),
          pages.map((page) => menuLink(page, current)),
        ),
      ),
    ),
    h(
      "footer",
      {},
      person &&
        h(
          "p",
          {},
          person.name ?? t("Administrator"),
          person.role && h("small", {}, term("role", person.role)),
        ),
      languageButton(),
      button(t("Sign out"), signOut),
    ),
  );
}

function outage() {
  const patience = 10;
  if (!status.read() || (!status.trouble && status.overdue < patience)) return null;
  const age = span((Date.now() - status.loadedAt) / 1000);
  const text = t("The node does not answer. What you see is from {0} ago.", age);
  return h("div", { class: "outage" }, notice("bad", text));
}

const signedOut = () =>
  h(
    "main",
    { class: "signed-out" },
    card(
      "soden",
      h("h1", {}, t("You are not signed in")),
      linkTrouble && failure(linkTrouble),
      h(
        "p",
        {},
        prose(
          t(
            "Run `soden console`, and open the link that it prints. If you were in the middle of something, open it in a new tab, and this one carries on where it was.",
          ),
        ),
      ),
      languageButton(),
    ),
  );

/** @param {Page | undefined} page */
const content = (page) =>
  page
    ? [h("header", {}, h("h1", {}, page.title), hint(page.purpose)), page.draw()]
    : notice("plain", t("There is no such page for your role at this node."));

/** Whose work the page holds. @type {string | undefined} */
let holder;

/** The page goes on after a new sign-in, unless it is someone else's. */
function forgetOthersWork() {
  const person = session.read();
  if (!person) return;
  holder ??= person.name ?? "";
  if (holder !== (person.name ?? "")) location.reload();
}

function frame() {
  document.documentElement.lang = language;
  if (isSigningIn) return null;
  if (!isSignedIn()) return signedOut();
  forgetOthersWork();
  learnCategories(roster.read()?.categories ?? []);
  const groups = status.read() && session.read() ? menu() : [];
  const wanted = location.hash.slice(1) || "today";
  const current = groups.flatMap(({ pages }) => pages).find(({ name }) => name === wanted);
  document.title = [current?.title, "soden"].filter(Boolean).join(" · ");
  return [
    h(
      "div",
      { class: "skip" },
      button(t("Skip to the page"), () => focus("main")),
    ),
    sidebar(groups, current),
    h(
      "main",
      { key: wanted, tabindex: -1 },
      outage(),
      loaded(session, () => loaded(status, () => content(current))),
    ),
    dialog(),
    announcement(),
  ];
}

async function followLink() {
  const code = location.hash.slice(1);
  if (!code.startsWith("soden_")) return false;
  history.replaceState(null, "", "/");
  isSigningIn = true;
  linkTrouble = await signIn(code).then(() => undefined, troubleOf);
  isSigningIn = false;
  refreshAll();
  return true;
}

addEventListener("hashchange", async () => {
  if (await followLink()) return;
  isMenuOpen = false;
  clearAway();
  refreshAll();
  scrollTo(0, 0);
  focus("main");
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const toPhone = () => focus("input[name=phone]");
  if (location.hash === "#check") return toPhone();
  addEventListener("hashchange", () => setTimeout(toPhone), { once: true });
  location.hash = "check";
});
// A file that misses its target would otherwise replace the page.
for (const event of ["dragover", "drop"]) addEventListener(event, (dropped) => dropped.preventDefault());

followLink().then(() => isSignedIn() || askOtherTabs());
mount(frame, /** @type {Element} */ (document.getElementById("console")));
