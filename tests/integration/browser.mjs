// The console in headless Chromium, as a person uses it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after } from "node:test";

import { chromium } from "playwright-core";

import { vietnamese } from "../../daemon/console/phrases/vietnamese.js";
import { run } from "./nodes.mjs";

export const desktop = { width: 1280, height: 800 };
export const handheld = { width: 375, height: 667 };

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];
export const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
after(() => browser.close());

/** Errors of the page, what its policy blocked, and its requests to anywhere but its node. */
export const surprises = [];

export const linkTo = async (node, token, ...words) =>
  (await run(node, ["console", ...words], token ? { SODEN_TOKEN: token } : {})).out.trim();

/** Labels are given in English, and looked for in the tab's language. */
export class Tab {
  constructor(page, origin, language) {
    Object.assign(this, { page, origin, language });
    page.on("pageerror", (error) => surprises.push(error.stack));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && surprises.push(line.text()));
    page.on("request", (request) => request.url().includes(origin) || surprises.push(request.url()));
  }

  /** In a browser profile of its own. */
  static async open(link, language = "en") {
    const context = await browser.newContext({
      viewport: desktop,
      locale: language === "en" ? "en-GB" : "vi",
    });
    const tab = new Tab(await context.newPage(), new URL(link).origin, language);
    await tab.page.goto(link);
    await tab.see("Needs attention");
    return tab;
  }

  close = () => this.page.context().close();

  /** What is not one of the page's sentences stays as it is. */
  say(english, ...values) {
    const own = this.language === "vi" ? vietnamese : {};
    // Some buttons put the dots after the label of the action that they lead to.
    const sentence = own[english] ?? english.replace(/.*(?=…$)/, (action) => own[action] ?? action);
    return sentence.replace(/\{(\d)\}/g, (_, at) => values[at]);
  }

  /** The dialog if one is open, and otherwise the whole page. */
  get front() {
    return this.page.locator("dialog, body:not(:has(dialog))");
  }

  card = (title) => this.page.getByRole("region", { name: this.say(title), exact: true });
  row = (text) => this.page.getByRole("row").filter({ hasText: text });
  button = (label, within = this.front) =>
    within.getByRole("button", { name: this.say(label), exact: true }).first();
  field = (label, within = this.front) => within.getByLabel(this.say(label)).first();

  see = (text, ...values) =>
    this.page
      .getByText(typeof text === "string" ? this.say(text, ...values) : text)
      .filter({ visible: true })
      .first()
      .waitFor();
  press = (label, within) => this.button(label, within).click();
  fill = (label, text, within) => this.field(label, within).fill(text);
  /** By the name that the node has for the field. */
  enter = (name, text, within = this.front) => within.locator(`[name=${name}]`).first().fill(text);
  choose = (path) => this.page.locator("input[type=file]").setInputFiles(path);

  /** Goes ahead in the dialog that opens. */
  async confirm(label) {
    await this.press(label, this.page.locator("dialog"));
    await this.page.locator("dialog").waitFor({ state: "detached" });
  }

  async go(screen) {
    if (await this.button("Menu").isVisible()) await this.press("Menu");
    await this.page.locator(`nav a[href="#${screen}"]`).click();
    await this.page.locator(`nav a[href="#${screen}"][aria-current=page]`).waitFor({ state: "attached" });
  }

  screens = () => this.page.locator("nav a").evaluateAll((links) => links.map(({ hash }) => hash.slice(1)));

  /** The figure under a label, as in a preview. */
  figure = (label, within) =>
    within
      .locator(".figures > div")
      .filter({ hasText: this.say(label) })
      .first()
      .locator("dd")
      .innerText();

  /** Returns the path of what it saved. */
  async download(label) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(label)]);
    return download.path();
  }

  isOnScreen = (locator) =>
    locator.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    });

  /** What is on screen has no markup of a user's, fits a desktop and a phone, and is all in one language. */
  async inspect(name) {
    const { page } = this;
    await page.locator(".loading").first().waitFor({ state: "detached" });
    assert.equal(await page.locator("img").count(), 0);
    const before = page.viewportSize();
    for (const size of [desktop, handheld]) {
      await page.setViewportSize(size);
      assert.deepEqual(await page.evaluate(overflowing), [], `${name} at ${size.width}`);
      const folder = process.env.SODEN_SCREENSHOTS;
      if (folder) fs.mkdirSync(folder, { recursive: true });
      if (folder) await page.evaluate(() => scrollTo(0, 0));
      const fullPage = (await page.locator("dialog").count()) === 0;
      if (folder)
        await page.screenshot({ path: `${folder}/${name}-${this.language}-${size.width}.png`, fullPage });
    }
    await page.setViewportSize(before);
    const text = await page.evaluate(ownText);
    assert.doesNotMatch(text, /undefined|NaN|\[object|\{\d\}/, name);
    if (this.language === "vi")
      assert.doesNotMatch(text, /\b(the|is|of|and|with|not|has|for|this|listed|fraud)\b|[a-z]_[a-z]/i, name);
  }
}

/** Whatever reaches past the right of its card, or of the window. */
const overflowing = () =>
  [...document.querySelectorAll("main *, dialog, dialog *")]
    .filter((element) => {
      const edge =
        element.parentElement.closest(".card, dialog")?.getBoundingClientRect().right ?? innerWidth;
      return (
        element.checkVisibility() && element.getBoundingClientRect().right > Math.min(edge, innerWidth) + 1
      );
    })
    .map((element) => element.outerHTML.slice(0, 120));

/** Without code, and what is marked as being in a language of its own. */
function ownText() {
  const copy = document.getElementById("console").cloneNode(true);
  for (const element of copy.querySelectorAll("code, pre, [lang]")) element.remove();
  for (const element of copy.querySelectorAll("*")) element.append(" ");
  return copy.textContent;
}
