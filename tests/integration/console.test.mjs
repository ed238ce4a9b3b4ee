// The console where it could do harm, mislead, or lose a person's work. screens.test.mjs goes through every screen.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";

import { browser, handheld, desktop, linkTo, surprises, Tab } from "./browser.mjs";
import {
  eventually,
  file,
  folder,
  follower,
  phone,
  post,
  run,
  soden,
  start,
  stop,
  testnet,
} from "./nodes.mjs";
import { cellsOf, workbook } from "./spreadsheet.mjs";

const markup = `<img src=x onerror="document.title='taken'">`;
let tab, page, link;

const listOf = (first, count, more = "") =>
  file(
    "list.csv",
    `phone\n${Array.from({ length: count }, (_, n) => `${phone(first + n)}\n`).join("")}${more}`,
  );
const verdictOf = async (number) =>
  JSON.parse((await run("lender1", ["--json", "check", "--phone", number])).out).verdict;
const ownListings = () => soden("lender1", "status").lenders.find(({ self }) => self).listings;
const nextPoll = () => page.waitForResponse(/v1\/status/);

before(async () => {
  await testnet(5);
  for (let n = 2; n <= 5; ++n) soden(`lender${n}`, "import", listOf(100_000 * n, 1370 * n));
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
  link = await linkTo("lender1");
  tab = await Tab.open(link);
  page = tab.page;
});
after(() => assert.deepEqual(surprises, []));

test("a link signs in once, a second tab shares the session, and signing out ends it for both", async () => {
  assert.equal(page.url(), `${tab.origin}/`);
  const stranger = await browser.newPage();
  await stranger.goto(link);
  await stranger.getByText("has been used or has expired").waitFor();
  await stranger.close();

  const first = await Tab.open(await linkTo("lender1"));
  const second = new Tab(await first.page.context().newPage(), first.origin, "en");
  await second.page.goto(`${first.origin}/#check`);
  await second.enter("phone", "0913582746");
  const secret = await second.page.evaluate(() => sessionStorage.getItem("secret"));
  await first.page.goto(link); // A used link signs nobody out.
  await first.press("Sign out");
  for (const one of [first, second]) await one.see("You are not signed in");
  assert.equal((await post(`${first.origin}/v1/check`, secret, { phone: "0913582746" })).status, 401);
  assert.equal(await second.page.evaluate(() => sessionStorage.length + localStorage.length), 0);
  await first.close();
});

test("an applicant is checked and disputed with the keyboard alone", async () => {
  const { keyboard } = page;
  await keyboard.press("/");
  await page.locator("input[name=phone]:focus").waitFor();
  await keyboard.type("+84 913 582 746");
  await keyboard.press("Tab");
  await keyboard.type("001088012345");
  await keyboard.press("Enter");
  await tab.see("This person is listed for default or fraud (lender2)");
  for (let field = 0; field < 6; ++field) await keyboard.press("Tab");
  await keyboard.press("Enter");
  await page.locator("input[name=reason]:focus").waitFor();
  await keyboard.type("Showed a settlement letter");
  await keyboard.press("Enter");
  await tab.see("The dispute is on its way.");
  assert.equal(await page.locator(":focus").innerText(), "Dispute…");
  await eventually(
    () => soden("lender2", "dispute", "list").disputes[0].reason === "Showed a settlement letter",
  );

  await tab.enter("phone", "0913");
  assert.equal(await page.getByText("Deny").count(), 0);
  await tab.press("Check");
  await tab.see("The phone has too few digits");
});

test("Allow takes only the identifier that is listed, counts its reason in bytes, and can be undone", async () => {
  await tab.enter("phone", "0913582746");
  await tab.enter("national_id", "001088099999");
  await tab.enter("email", "an@example.com");
  await tab.press("Check");
  await tab.press("Allow…");
  await tab.enter("reason", "ế".repeat(101));
  await tab.see("303 of 300 bytes");
  await tab.press("Allow");
  await tab.enter("reason", "ế".repeat(100));
  await tab.confirm("Allow");
  await tab.see("The phone is on the allowlist until");
  const allowed = () =>
    soden("lender1", "allow", "list").allowlist.map(({ kind, reason }) => [kind, reason.length]);
  assert.deepEqual(allowed(), [["phone", 100]]);
  await tab.press("Undo allowing");
  await tab.button("Allow…").waitFor();
  assert.deepEqual(allowed(), []);
});

test("polls keep scroll, selection and focus, and a result outlasts a change of page or language", async () => {
  await page.setViewportSize(handheld);
  await page.evaluate(() => scrollTo(0, 0));
  await tab.enter("email", "");
  await page.keyboard.press("Enter");
  await tab.see("An identifier is listed (lender2)");
  assert.ok(await tab.isOnScreen(page.locator(".decision")));

  await tab.go("today");
  await tab.button("Menu").focus();
  await tab.row("lender3").getByText("lender3").selectText();
  const place = () => page.evaluate(() => [scrollY, String(getSelection()), document.activeElement.tagName]);
  const held = await place();
  assert.ok(held[0] > 0 && held[1] === "lender3", String(held));
  soden("lender3", "add", "--phone", phone(9), "--wait");
  await tab.row("lender3").getByText("4,111").waitFor();
  await nextPoll();
  assert.deepEqual(await place(), held);
  await page.setViewportSize(desktop);

  await tab.go("check");
  await tab.press("Tiếng Việt");
  await tab.see("Có định danh nằm trong danh sách (lender2)");
  assert.equal(await page.getAttribute("html", "lang"), "vi");
  await tab.press("English");
});

test("a result shows every bad row, and those that were relisted, held back or expired", async () => {
  soden("lender1", "import", listOf(1000, 100));
  soden("lender1", "remove", "--phone", phone(1000));
  const bad = Array.from({ length: 60 }, (_, n) => `09${n},\n`).join("");
  const rows = Array.from({ length: 100 }, (_, n) => `${phone(1000 + n)},\n`).join("");
  await tab.go("import");
  await tab.choose(file("list.csv", `phone,expires\n${rows}${phone(2000)},2020-01-01\n${bad}`));
  await tab.field("Replace").check();
  await tab.press("Preview the import");
  assert.match(await tab.row("Held back, since they were withdrawn").innerText(), /\s1\s+2$/);
  await tab.field("Replace").uncheck();
  await tab.press("Preview the import");
  await tab.press("Import without the unreadable rows");
  await tab.card("Imported").waitFor();
  for (const text of ["Listed again, though", "Not listed, since they have expired"])
    assert.match(await tab.row(text).innerText(), /\s1$/);
  await tab.see("1–50 of 60");
  await tab.press("Next");
  await tab.row("162").waitFor();
  assert.equal(
    fs
      .readFileSync(await tab.download("Download these rows"), "utf8")
      .trim()
      .split("\n").length,
    61,
  );
});

test("the guard stops a truncated or header-only export, until its number is typed", async () => {
  await tab.field("Replace").check();
  for (const kept of [0, 30]) {
    await tab.choose(listOf(1000, kept));
    await tab.press("Preview the import");
    await tab.see(`A guard stops this import: it would withdraw ${100 - kept} of your 100 listings`);
    assert.equal(await tab.button("Import this").count(), 0);
  }
  await tab.inspect("import-stopped");
  await tab.press("Import anyway…");
  await tab.enter("count", "7");
  await tab.press("Import anyway");
  await tab.see("That is not the number asked for.");
  assert.equal(ownListings(), 100);
  await tab.enter("count", "70");
  await tab.confirm("Import anyway");
  assert.equal(await tab.figure("Withdrawn", tab.card("Imported")), "70");
});

test("an import does what was previewed, or previews again", async () => {
  await tab.choose(listOf(1000, 28));
  await tab.press("Preview the import");
  assert.equal(await tab.figure("Withdrawn", tab.card("Preview")), "2");
  soden("lender1", "import", file("more.csv", `phone\n${phone(3000)}\n${phone(3001)}\n`));
  await tab.press("Import this");
  await tab.see("The list changed after your last preview");
  assert.equal(await tab.figure("Withdrawn", tab.card("Preview")), "4");
  assert.equal(await verdictOf(phone(3000)), "listed");

  // What does not alter the outcome does not stop it.
  soden("lender1", "add", "--phone", phone(3002));
  await tab.button("Import this").dblclick();
  assert.equal(await tab.figure("Withdrawn", tab.card("Imported")), "4");
  assert.deepEqual([await verdictOf(phone(3000)), await verdictOf(phone(3002))], ["clear", "listed"]);
});

test("a workbook's sheet and columns are chosen, and it comes back as it was", async () => {
  const rows = [
    [markup, "Mục B", "Lúc", "Mã"],
    ["=1+1", "0913582746", [46095.4, "dd/mm/yyyy hh:mm"], "007"],
    [markup, "0987654321", [46096.5, "dd/mm/yyyy hh:mm"], [8, "000"]],
  ];
  await tab.go("screen");
  await tab.choose(workbook("khách hàng.xlsx", { Huế: [["SĐT"], ["0905000111"]], "Vĩnh Long": rows }));
  await tab.see("More than one sheet could be the list");
  await tab.field("Vĩnh Long").check();
  await page.getByLabel("Column 2", { exact: true }).selectOption("phone");
  await tab.see("Read: Mục B → Phone");
  await tab.press("Screen");
  assert.equal(await tab.figure("Listed", tab.card("Result")), "1");
  await tab.inspect("screen-columns");
  assert.deepEqual(
    cellsOf(await tab.download("Download xlsx")).map((cells) => cells.slice(0, 5)),
    [
      [markup, "Mục B", "Lúc", "Mã", "verdict"],
      ["=1+1", "0913582746", "14/03/2026 09:36", "007", "listed"],
      [markup, "0987654321", "15/03/2026 12:00", "008", "clear"],
    ],
  );
  assert.match(
    fs.readFileSync(await tab.download("Download CSV"), "utf8"),
    /\n'=1\+1,0913582746,2026-03-14 09:36:00,007,listed/,
  );

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["email\nan@example.com\n"], "dropped.csv"));
    return transfer;
  });
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await tab.see("Read: email → Email");
});

test("a double click closes one dispute, and the last closed comes first", async () => {
  for (const [n, reason] of ["first", "second", markup].entries()) {
    await eventually(() => soden("lender3", "dispute", "--phone", phone(1001 + n), "--reason", reason));
    await eventually(() => soden("lender1", "status").open_disputes === n + 1);
  }
  await tab.go("disputes");
  await tab.see(markup);
  await tab.choose(listOf(1000, 5));
  await tab.press("Find them");
  await tab.card("Whom is a dispute about?").getByRole("cell", { name: "4", exact: true }).waitFor();

  for (const [reason, verb, action] of [
    ["second", "Withdraw…", "Withdraw the listing"],
    ["first", "Uphold…", "Uphold the listing"],
  ]) {
    await tab.button(verb, tab.row(reason)).dblclick();
    await tab.enter("reply", `Reply to the ${reason}`);
    await tab.button(action).dblclick();
    await tab.card("Closed").getByText(`Reply to the ${reason}`).waitFor();
  }
  assert.equal(await page.locator("dialog").count(), 0);
  assert.match(await tab.card("Closed").innerText(), /first.*Upheld.*second.*Withdrawn/s);
  const states = soden("lender1", "dispute", "list", "--all").disputes.filter(
    ({ lender }) => lender === "lender3",
  );
  assert.deepEqual(states.map(({ state }) => state).sort(), ["open", "upheld", "withdrawn"]);
});

test("a vote shows the newcomer's fingerprint, and a proposer is warned before cancelling", async () => {
  soden("newcomer", "init", "--name", "newcomer");
  const { card, fingerprint } = soden("newcomer", "card");
  await tab.go("members");
  await tab.enter("card", card);
  await tab.press("Propose admission…");
  await page.locator("dialog").getByText(fingerprint).waitFor();
  await tab.inspect("vote");
  await tab.press("Vote for it");
  assert.deepEqual(soden("lender1", "member", "list").proposals, []);
  await tab.field("They have read me this fingerprint").check();
  await tab.confirm("Vote for it");
  await tab.see("Your vote is counted. Still needed: 2.");
  assert.equal(await tab.button("Take back my vote…").count(), 0);
  await tab.press("Cancel the proposal…");
  await tab.see("You proposed this, so it ends for every member");
  await tab.confirm("Cancel the proposal");
  await tab.see("Nothing awaits a vote.");
});

test("a double click casts one vote, which can be taken back alone", async () => {
  for (const motion of ["rotate-data-key", "allow-facts"]) soden("lender2", "member", motion);
  const ownVotes = () =>
    soden("lender1", "member", "list")
      .proposals.map(({ action, approvers }) => [action, approvers.includes("lender1")])
      .sort();
  await tab.see("Allow facts on listings");
  await tab.button("Approve…", tab.row("Change the data key")).dblclick();
  await tab.button("Vote for it").dblclick();
  await tab.button("Take back my vote…").waitFor();
  assert.deepEqual(ownVotes(), [
    ["allow_facts", false],
    ["rotate_data_key", true],
  ]);
  await tab.press("Take back my vote…");
  await tab.confirm("Take back my vote");
  assert.deepEqual(ownVotes(), [
    ["allow_facts", false],
    ["rotate_data_key", false],
  ]);
});

test("a stopped lender is drawn so at once, and a vote that lacks only a majority online says so", async () => {
  const { proposal } = soden("lender3", "member", "rotate-data-key");
  await eventually(
    () =>
      soden("lender1", "member", "list").proposals.find((one) => one.proposal === proposal).approvers
        .length === 2,
  );
  for (const n of [2, 3, 4]) await stop(`lender${n}`);
  await tab.press("Approve…", tab.row("Change the data key"));
  await tab.confirm("Vote for it");
  await tab.see("It has enough votes, and takes effect once a majority is online.");

  await tab.go("today");
  await tab.see("Out of touch: lender2, lender3, lender4.");
  assert.equal(await page.locator(".map .silent").count(), 3);
  await tab.inspect("today-silent");
  await stop("lender5");
  await tab.press("Tiếng Việt");
  await page.getByText("Nguyên nhân", { exact: true }).click();
  await tab.see("Không kết nối được với lender2 tại 127.0.0.1:");
  await tab.see("Không đủ đa số thành viên đang liên lạc vì thiếu lender2, lender3, lender4, lender5");
  await tab.press("English");
  for (const n of [2, 3, 5]) await start(`lender${n}`);
  await eventually(() => soden("lender1", "status").roster_version === 1);
});

test("thirty long names leave the State column and the map's names in sight", async () => {
  const crowded = await Tab.open(await linkTo("lender1"));
  await crowded.page.route("**/v1/status", async (route) => {
    const status = await (await route.fetch()).json();
    const like = (n) => ({
      ...status.lenders[1],
      name: `Cong-ty-Tai-chinh-TNHH-Mot-thanh-vien-${n + 10}`,
      stale: n % 10 === 0,
      connected: n % 10 > 0,
      in_touch: n % 10 > 0,
    });
    await route.fulfill({
      json: { ...status, lenders: [status.lenders[0], ...Array.from({ length: 30 }, (_, n) => like(n))] },
    });
  });
  await crowded.see("Stale: 3");
  assert.equal(await crowded.page.locator(".map text", { hasText: "Cong-ty" }).count(), 30);
  await crowded.inspect("today-crowded");
  await crowded.page.unrouteAll({ behavior: "ignoreErrors" });
  await crowded.close();
});

test("a result outlasts the node's restart, ages go on meanwhile, and screening warns of a stale lender", async () => {
  await tab.go("check");
  await tab.press("Check");
  await tab.see("An identifier is listed");
  await tab.go("today");
  await stop("lender1");
  await tab.see("The node does not answer");
  const age = () =>
    tab
      .row("lender5")
      .getByText(/ago$|Just now/)
      .innerText();
  const then = await age();
  await eventually(async () => (await age()) !== then);

  const config = path.join(folder, "lender1/soden.toml");
  fs.writeFileSync(config, `epsilon = "4s"\n${fs.readFileSync(config, "utf8")}`);
  await start("lender1");
  const renewed = await linkTo("lender1", undefined, "--port", new URL(tab.origin).port);
  await tab.see("You are not signed in");
  const other = await page.context().newPage();
  await other.goto(renewed);
  await tab.go("check");
  await other.close();
  await tab.see("An identifier is listed");

  await eventually(() => soden("lender1", "status").lenders.find(({ name }) => name === "lender4").stale);
  await tab.go("screen");
  await tab.press("Screen");
  await tab.see(/The latest changes of these lenders may be missing: .*lender4/);
  assert.match(
    (await run("lender1", ["screen", listOf(1, 1)])).err,
    /Warning: the latest changes of .*lender4/,
  );
});

test("a follower and a removed node offer no change", async () => {
  await follower("branch");
  const branch = await Tab.open(await linkTo("branch"));
  await branch.see("This is a read-only follower of lender1.");
  assert.deepEqual(await branch.screens(), [
    "today",
    "check",
    "screen",
    "explain",
    "requests",
    "members",
    "policy",
    "audit",
  ]);
  await branch.go("check");
  await branch.enter("phone", "0913582746");
  await branch.press("Check");
  await branch.see("An identifier is listed");
  assert.equal(await branch.card("Answer").getByRole("button").count(), 0);
  await branch.close();

  const gone = await Tab.open(await linkTo("lender5"), "vi");
  for (const n of [1, 2, 3]) soden(`lender${n}`, "member", "remove", "lender5");
  await gone.see("đã bị loại khỏi liên minh");
  assert.deepEqual(await gone.screens(), [
    "today",
    "explain",
    "requests",
    "members",
    "policy",
    "audit",
    "access",
  ]);
  await gone.inspect("today-removed");
  for (const screen of ["members", "policy"]) {
    await gone.go(screen);
    await gone.page.getByRole("table").first().waitFor();
    assert.equal(await gone.page.locator("main").getByRole("button").count(), 0);
  }
  await gone.close();
});

test("another site can neither drive it nor frame it", async (context) => {
  const site = http.createServer((_, response) =>
    response.writeHead(200, { "Content-Type": "text/html" }).end(`<iframe src="${tab.origin}"></iframe>`),
  );
  context.after(() => site.close().closeAllConnections());
  await once(site.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://127.0.0.1:${site.address().port}`);
  const answered = page.waitForResponse(`${tab.origin}/v1/listings`);
  await page.evaluate(
    (target) =>
      fetch(target, {
        method: "POST",
        mode: "no-cors",
        credentials: "include",
        body: '{"phone": "0900000009"}',
      }).catch(() => {}),
    `${tab.origin}/v1/listings`,
  );
  assert.equal((await answered).status(), 401);
  assert.equal(await page.frames()[1].getByText("soden").count(), 0);
  assert.deepEqual(
    surprises.splice(0).filter((one) => !one.includes("frame-ancestors")),
    [page.url()],
  );
  assert.notEqual(await verdictOf("0900000009"), "listed");
});
