// The console in headless Chromium. With SODEN_SCREENSHOTS set to a folder, it leaves pictures there.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

import { phrases } from "../../daemon/console/phrases.js";
import { eventually, file, soden, stop, testnet } from "./nodes.mjs";

const markup = `<img src=x onerror="document.title='taken'">`;
let browser, page, link, origin;
const surprises = [];

const see = (text) => page.getByText(text).first().waitFor();
const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
const open = (name) => page.getByRole("link", { name }).click();
const verdictOf = (phone) =>
  page.evaluate(async (person) => (await (await import("/node.js")).ask("/v1/check", person)).verdict, {
    phone,
  });
async function shoot(name) {
  assert.equal(await page.locator("main img").count(), 0);
  if (process.env.SODEN_SCREENSHOTS)
    await page.screenshot({ path: `${process.env.SODEN_SCREENSHOTS}/${name}.png`, fullPage: true });
}

before(async () => {
  await testnet(5);
  for (let n = 2; n <= 5; ++n) {
    const phones = Array.from({ length: 1370 * n * n }, (_, row) => `03${n}${String(row).padStart(7, "0")}`);
    soden(`lender${n}`, "import", file("list.csv", `phone\n${phones.join("\n")}\n`));
  }
  soden(
    "lender2",
    "add",
    "--phone",
    "0913582746",
    "--national-id",
    "001088012345",
    "--category",
    "fraud",
    "--wait",
  );
  soden("lender1", "add", "--phone", "0905117263", "--wait");
  link = soden("lender1", "console").url;
  origin = new URL(link).origin;
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
  page = await browser.newPage({ viewport: { width: 1200, height: 600 }, locale: "en-GB" });
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("request", (request) => request.url().startsWith(origin) || surprises.push(request.url()));
  page.on("dialog", (dialog) => dialog.accept());
});
after(() => browser?.close());

test("only the link signs in, and only once", async () => {
  await page.goto(origin);
  await see("You are not signed in");
  await page.goto(link);
  await see("lender1 in testnet. Listings: 73,983.");
  assert.equal(page.url(), `${origin}/`);
  assert.equal(await page.locator("svg line.linked").count(), 4);
  await shoot("overview");
  const other = await browser.newPage();
  await other.goto(link);
  await other.getByText("You are not signed in").waitFor();
  await other.close();
});

test("an applicant is checked and disputed with the keyboard alone", async () => {
  await page.reload();
  await see("Ready");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await see("Enter at least one identifier");
  for (const text of ["+84 913 582 746", "001088012345"]) {
    await page.keyboard.press("Tab");
    await page.keyboard.type(text);
  }
  await page.keyboard.press("Enter");
  await see("this person is listed for default or fraud (lender2)");
  for (let field = 0; field < 5; ++field) await page.keyboard.press("Tab");
  await page.keyboard.type("Showed a settlement letter");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await see("The dispute is on its way");
  await shoot("check");
  await eventually(
    () => soden("lender2", "dispute", "list").disputes[0].reason === "Showed a settlement letter",
  );

  await page.getByLabel("Phone").fill("0913");
  assert.equal(await page.getByText("Deny").count(), 0);
  await press("Check");
  await see("the phone has too few digits");
});

test("a dropped file is screened, previewed and imported, and its cells stay text", async () => {
  await open("Files");
  const csv = `"Tên ${markup.replaceAll('"', '""')}",SĐT\n<img src=y>,0913582746\nChị Lan,0987654321\n=1+1,09x\n`;
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "khách hàng.csv"));
    return transfer;
  }, csv);
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await press("Screen");
  await see("1 listed, 1 clear, 0 unknown, 1 invalid");
  await see("<img src=y>");
  await shoot("screen");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download all rows")]);
  assert.match(
    fs.readFileSync(await download.path(), "utf8"),
    /Chị Lan,0987654321,clear.*\n'=1\+1,09x,invalid/s,
  );

  await press("Preview an import");
  await see("Importing would give: 2 added");
  await see("Rows that cannot be read: 1");
  await shoot("import");
  assert.equal(await verdictOf("0987654321"), "clear");
  await press("Import without the unreadable rows");
  await see("Imported: 2 added");
  assert.equal(await verdictOf("0987654321"), "listed");
});

test("a dispute from another lender is found in a file and withdrawn", async () => {
  await open("Disputes");
  await see("No dispute awaits you");
  soden("lender3", "dispute", "--phone", "0905117263", "--reason", markup);
  await see(markup);
  await page
    .getByLabel("Choose your own list")
    .setInputFiles(file("own.csv", "phone\n0900000001\n0905117263\n"));
  await page.getByRole("cell", { name: "3", exact: true }).waitFor();
  await page.getByLabel("Reply").fill("Repaid in May");
  await shoot("disputes");
  await press("Withdraw it");
  await see("The dispute is closed: Withdrawn");
  await eventually(() => soden("lender3", "dispute", "list", "--all").disputes[0].reply === "Repaid in May");
});

test("a newcomer is proposed, and another proposal is carried, by vote", async () => {
  await open("Members");
  await see("Nothing awaits a vote");
  for (const name of ["lender2", "lender3"]) soden(name, "member", "rotate-data-key");
  await see("2 of 3");
  await press("Approve");
  await see("The proposal has passed");
  soden("newcomer", "init", "--name", "newcomer");
  await page.getByLabel("The applicant's card").fill(soden("newcomer", "card").card);
  await press("Propose admission");
  await see("Admit newcomer");
  await shoot("members");
  await press("Take back my vote");
  await see("Nothing awaits a vote");
});

test("an answer shows signals, facts and a victim", async () => {
  for (const words of [["add-category", "victim"], ["allow-facts"]]) {
    const { proposal } = soden("lender2", "member", ...words);
    for (const n of [1, 3, 4]) soden(`lender${n}`, "member", "approve", proposal);
    await eventually(() =>
      soden("lender2", "member", "list").proposals.every((open) => open.proposal !== proposal),
    );
  }
  for (const n of [1, 2]) soden(`lender${n}`, "signals", "on");
  const person = ["--phone", "0905000111"];
  soden("lender2", "check", ...person, "--applied");
  soden("lender2", "add", ...person, "--category", "victim");
  soden("lender3", "add", ...person, "--amount", "5000000", "--settled", "2025-03-15");
  await open("Check");
  await eventually(async () => {
    await page.getByLabel("Phone").fill(person[1]);
    await page.keyboard.press("Enter");
    await see("Other lenders applied to: 1 in 30 days");
    return (await page.locator("main tbody tr").count()) === 2;
  });
  for (const text of ["Verify who is applying", "Settled on 2025-03-15", "Amount 3,000,000–9,999,999"])
    await see(text);
  await shoot("signals");
  for (const n of [1, 2]) soden(`lender${n}`, "signals", "off");
});

test("another site can neither drive it nor frame it", async (context) => {
  const site = http.createServer((_, response) =>
    response.writeHead(200, { "Content-Type": "text/html" }).end(`<iframe src="${origin}"></iframe>`),
  );
  context.after(() => site.close().closeAllConnections());
  await once(site.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://127.0.0.1:${site.address().port}`);
  const answered = page.waitForResponse(`${origin}/v1/listings`);
  await page.evaluate(
    (target) =>
      fetch(target, {
        method: "POST",
        mode: "no-cors",
        credentials: "include",
        body: '{"phone": "0900000009"}',
      }).catch(() => {}),
    `${origin}/v1/listings`,
  );
  assert.equal((await answered).status(), 401);
  assert.equal(await page.frames()[1].getByText("Overview").count(), 0);
  assert.deepEqual(surprises.splice(0), [page.url()]);
  await page.goto(origin);
  assert.equal(await verdictOf("0900000009"), "clear");
});

test("it speaks Vietnamese throughout, fits a phone, and says when the node has gone", async () => {
  const slots = (text) => [...text.matchAll(/\{\d\}/g)].map(String).sort();
  for (const [english, vietnamese] of Object.values(phrases))
    assert.deepEqual(slots(vietnamese), slots(english), english);
  await press("Tiếng Việt");
  await see("Các bên cho vay");
  assert.equal(await page.getAttribute("html", "lang"), "vi");
  await page.setViewportSize({ width: 390, height: 800 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await stop("lender1");
  await see("Nút không phản hồi");
  await see("Thông tin bên dưới có thể đã cũ");
  await shoot("gone");
  assert.deepEqual(surprises, []);
});
