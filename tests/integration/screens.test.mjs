// Every screen of the console at work, at a lender whose list is guarded: in English on a desktop, and in
// Vietnamese on a phone. Each is then inspected at both widths. With SODEN_SCREENSHOTS set to a folder, it
// leaves pictures there.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, before, describe, test } from "node:test";

import { desktop, handheld, linkTo, surprises, Tab } from "./browser.mjs";
import { eventually, file, nationalId, phone, run, soden, testnet } from "./nodes.mjs";

const receiver = http.createServer((request, response) => request.resume().on("end", () => response.end()));
const check = async (name, n) => JSON.parse((await run(name, ["--json", "check", "--phone", phone(n)])).out);
const lines = (count, lineOf) => Array.from({ length: count }, (_, n) => `${lineOf(n)}\n`).join("");

/** Has lender2 propose it, and the others pass it. */
async function pass(proposal) {
  for (const name of ["lender1", "lender3"])
    await eventually(() => soden(name, "member", "approve", proposal));
  await eventually(() => soden("lender1", "member", "list").proposals.length === 0);
}

before(async () => {
  await testnet(3);
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const mule = ["mule", "--rank", "2", "--vi", "tài khoản cho thuê", "--en", "a money mule"];
  for (const words of [["add-category", "victim"], ["add-category", ...mule], ["allow-facts"]])
    await pass(soden("lender2", "member", ...words).proposal);
  await pass(soden("lender2", "guard", "on").proposal.proposal);
  soden("lender1", "guard", "on");
  for (const name of ["lender1", "lender2"]) {
    await eventually(() => soden(name, "guard", "status").state === "guarded");
    soden(name, "signals", "on");
  }
  // Enough for the audit chain to have a second page.
  for (let n = 0; n < 10; ++n) soden("lender1", "policy", "reload");
  const listed = (count, step, category) =>
    file(
      "listed.csv",
      `phone,listed,expires,category\n${lines(count, (n) => `${phone(5000 + n * step)},2024-01-01,2099-01-01,${category}`)}`,
    );
  soden("lender2", "import", listed(60, 2, "late"), "--wait");
  soden("lender3", "import", listed(50, 3, "default"), "--wait");
});
after(() => {
  receiver.close().closeAllConnections();
  assert.deepEqual(surprises, []);
});

for (const [language, size, base] of [
  ["en", desktop, 100],
  ["vi", handheld, 200],
]) {
  describe(`in ${language}`, () => {
    let tab;
    const either = (english, vietnamese) => (language === "en" ? english : vietnamese);
    const reference = `HS-${base}`;
    /** Goes to a screen, uses it, and inspects what it then shows. */
    const screen = (name, claim, use) =>
      test(`${name}: ${claim}`, async () => {
        await tab.go(name);
        await use();
        await tab.inspect(name);
      });

    before(async () => {
      tab = await Tab.open(await linkTo("lender1"), language);
      await tab.page.setViewportSize(size);
    });
    after(() => tab.close());

    screen("book", "borrowers are watched from a file and by hand, and a short file is stopped", async () => {
      await tab.choose(
        file(
          "book.csv",
          `Mã hợp đồng,SĐT\n${lines(5, (n) => `HD-${base + n},${phone(base + n)}`)}HD-0,0913\n`,
        ),
      );
      await tab.press("Watch these borrowers");
      await tab.see("Identifiers newly watched: {0}. No longer watched: {1}.", 5, 0);
      await tab.see(either("the phone has too few digits", 'Cột "SĐT": số điện thoại thiếu chữ số'));
      await tab.choose(file("short.csv", `Mã hợp đồng,SĐT\nHD-${base},${phone(base)}\n`));
      await tab.field("Replace: the file is the whole book").check();
      await tab.press("Watch these borrowers");
      await tab.button("Replace anyway…").waitFor();
      await tab.enter("reference", `HD-${base + 4}`);
      await tab.press("Stop watching");
      await tab.see("Identifiers no longer watched: {0}.", 1);
    });

    screen("check", "an answer has its reasons, categories, facts and signals", async () => {
      const person = ["--phone", phone(base), "--national-id", nationalId(base)];
      soden("lender2", "check", ...person, "--applied");
      soden("lender2", "add", "--phone", phone(base), "--category", "victim", "--wait");
      soden("lender3", "add", ...person, "--category", "fraud", "--amount", "5000000", "--wait");
      soden(
        "lender3",
        "add",
        "--phone",
        phone(base + 1),
        "--category",
        "mule",
        "--settled",
        "2025-03-15",
        "--wait",
      );
      await eventually(async () => (await check("lender1", base)).signals.applied.lenders === 1);
      await tab.enter("phone", "0913");
      await tab.press("Check");
      await tab.see(either("The phone has too few digits", "Số điện thoại thiếu chữ số"));
      assert.ok(await tab.isOnScreen(tab.page.getByRole("alert")));
      await tab.enter("phone", phone(base + 1));
      await tab.press("Check");
      await tab.see(either("a money mule", "tài khoản cho thuê"));
      await tab.see("Settled on {0}", either("15 Mar 2025", "15/03/2025"));

      await tab.enter("phone", phone(base));
      await tab.enter("national_id", nationalId(base));
      await tab.page.getByText(tab.say("This is an application")).click();
      await tab.enter("reference", reference);
      await tab.press("Check");
      await tab.see(
        either(
          "This person is listed for default or fraud (lender3)",
          "Người này bị ghi nhận vỡ nợ hoặc gian lận (lender3)",
        ),
      );
      await tab.see("Verify who is applying");
      await tab.see("Amount {0}", either("3,000,000–9,999,999", "3.000.000–9.999.999"));
      assert.match(await tab.card("Answer").innerText(), new RegExp(`${tab.say("In 30 days")}\\s+1`));
      await tab.press("Dispute…");
      await tab.enter("reason", `Gọi ${phone(base)}`);
      await tab.press("Send the dispute");
      await tab.see(either("repeats one of the identifiers", "mà máy chủ không được lưu hay gửi"));
      await tab.inspect("dialog");
      await tab.enter("reason", "Khách đã có giấy tất toán");
      await tab.confirm("Send the dispute");
    });

    screen("explain", "a recorded check is found, and only its notice is printed", async () => {
      await tab.enter("sought", reference);
      await tab.press("Find");
      await tab.card("As it was answered").getByText(either("Deny", "Từ chối"), { exact: true }).waitFor();
      await tab.press("Write the notice");
      await tab.page.locator(".letter").waitFor();
      await tab.page.emulateMedia({ media: "print" });
      const printed = await tab.page.locator("body").innerText();
      await tab.page.emulateMedia({ media: "screen" });
      const { notice } = soden("lender1", "notice", "--reference", reference, "--language", "vi");
      assert.equal(printed.trim(), notice.vi.trim());
    });

    screen("screen", "each row is answered, and recorded if asked", async () => {
      await tab.choose(
        file(
          "hồ sơ.csv",
          `Mã hợp đồng,Họ tên,SĐT\nA-${base},Lan,${phone(base)}\nB,Huệ,${phone(base + 9)}\nC,Đào,0913***746\n`,
        ),
      );
      await tab.field("Record each answer under its row's reference").check();
      await tab.press("Screen");
      await tab.see("Rows that cannot be read: {0}", 1);
      assert.equal(soden("lender1", "explain", "--reference", `A-${base}`).checks[0].verdict, "listed");
    });

    screen("listings", "a person is added, and withdrawn", async () => {
      const [adding, withdrawing] = [tab.card("Add a listing"), tab.card("Withdraw a listing")];
      for (const n of [10, 11]) {
        await tab.enter("phone", phone(base + n), adding);
        await tab.field("Category").selectOption("fraud");
        await tab.press("Add to the list");
        await tab.see("Identifiers added: {0}, changed: {1}, already listed so: {2}.", 1, 0, 0);
      }
      await tab.enter("phone", phone(base + 10), withdrawing);
      await tab.enter("email", "an@example.com", withdrawing);
      await tab.press("Withdraw…");
      await tab.confirm("Withdraw");
      await tab.see("Not on your list: {0}.", "Email");
      assert.deepEqual(
        [(await check("lender1", base + 10)).lenders, (await check("lender1", base + 11)).lenders],
        [0, 1],
      );
    });

    const source = `core-${language}`;
    const exportOf = (count) =>
      file(
        "nợ xấu.csv",
        `Khách,Mục B,Nhóm nợ\n${lines(count, (n) => `Người ${n},${phone(base + 20 + n)},${3 + (n % 3)}`)}`,
      );

    screen("sources", "one is saved with its columns mapped", async () => {
      await tab.press("Add a source");
      await tab.enter("name", source);
      await tab.choose(exportOf(20));
      await tab.page.getByLabel(tab.say("Column {0}", 2), { exact: true }).selectOption("phone");
      await tab.press("Try it on the file");
      assert.equal(await tab.figure("People", tab.card("How the file reads")), "20");
      await tab.inspect("source-editor");
      await tab.press("Save the source");
      await tab.row(source).getByText(either("Mục B → Phone", "Mục B → Số điện thoại")).waitFor();
    });

    screen("import", "a source's file is previewed and taken, and its guard stops a short one", async () => {
      await tab.field("Source").selectOption(source);
      await tab.field("Replace: the file is the whole list").check();
      await tab.choose(exportOf(20));
      await tab.press("Preview the import");
      await tab.press("Import this");
      assert.equal(await tab.figure("Added", tab.card("Imported")), "20");
      await tab.choose(exportOf(10));
      await tab.press("Preview the import");
      await tab.see(
        either(
          "withdraws 10 of 20 listings, over the limit of 10%",
          "gỡ 10 trong 20 ghi nhận, vượt ngưỡng 10%",
        ),
      );
    });

    screen("sources", "the latest import is undone", async () => {
      await tab.press("Undo…");
      await tab.confirm("Undo");
      await tab.see("Undone: {0} put back, {1} changed back, {2} withdrawn.", 0, 0, 20);
      await tab.button("Undo…").waitFor({ state: "detached" });
    });

    screen("sources", "one is changed and keeps its columns, and is then removed", async () => {
      await tab.press("Change");
      await tab.enter("max_removal", "60");
      await tab.choose(exportOf(20));
      await tab.page.getByText(tab.say("More ways to read it")).click();
      await tab.fill("Take only these rows", "Nhóm nợ=4,5");
      await tab.press("Try it on the file");
      await tab.see(either("the row does not meet your condition", "dòng không thỏa điều kiện lọc"));
      await tab.inspect("source-options");
      await tab.press("Save the source");
      await tab.button("Remove…").waitFor();
      const [{ max_removal, columns, options }] = soden("lender1", "source", "list").sources;
      assert.deepEqual(
        [max_removal, columns[1].read_as, options.at(-1).value],
        ["60%", "phone", "Nhóm nợ=4,5"],
      );
      await tab.press("Remove…");
      await tab.confirm("Remove");
      await tab.button("Remove…").waitFor({ state: "detached" });
    });

    screen("allowlist", "a person is put on it, and taken off", async () => {
      for (const reason of [`Số cũ ${base}`, `Nhầm ${base}`]) {
        await tab.enter("phone", phone(base + reason.length + 50));
        await tab.enter("reason", reason);
        await tab.press("Allow");
        await tab.row(reason).waitFor();
      }
      await tab.press("Take off…", tab.row(`Nhầm ${base}`));
      await tab.confirm("Take off");
      await tab.row(`Nhầm ${base}`).waitFor({ state: "detached" });
    });

    screen("disputes", "one that was sent is taken back", async () => {
      await eventually(() =>
        soden("lender3", "dispute", "--phone", phone(base + 11), "--reason", "Số đã đổi chủ"),
      );
      await tab.row("Số đã đổi chủ").first().waitFor();
      await tab.press("Take back…");
      await tab.confirm("Take back the dispute");
      await tab.card("Closed").getByText(either("Taken back", "Đã rút lại")).first().waitFor();
    });

    screen("members", "a lender is muted, and a proposal waits", async () => {
      soden("lender2", "member", "rotate-mark-key");
      await tab.press("Mute…", tab.row("lender3"));
      await tab.confirm("Mute");
      await tab.button("Approve…").waitFor();
    });

    screen("today", "what needs attention leads to where it is dealt with", async () => {
      await tab.see("Proposals that await your vote: {0}.", 1);
      await tab.see("Disputes that await your review: {0}.", base / 100);
      await tab.see(either(/Unread alerts: \d/, /Cảnh báo chưa đọc: \d/));
      await tab.see(either("lender3 is muted", "lender3 đang bị tạm bỏ qua"));
      await tab.inspect("today-muted");
      await tab.press("Unmute");
      await tab.confirm("Unmute");
      await tab.button("Unmute").waitFor({ state: "detached" });
    });

    screen("alerts", "the newest come first, and stay read for that reader alone", async () => {
      await tab.row(`HD-${base + 1}`).waitFor();
      await tab.inspect("alerts-unread");
      const unread = (n) => tab.page.locator("tr.unread", { hasText: `HD-${base + n}` });
      await tab.press("Mark all as read");
      await unread(1).waitFor({ state: "detached" });
      soden("lender3", "add", "--phone", phone(base + 2));
      await unread(2).waitFor();
      assert.match(await tab.card("Inbox").innerText(), new RegExp(`HD-${base + 2}.*HD-${base + 1}`, "s"));
    });

    screen("requests", "what is held of a person is shown, and then erased", async () => {
      await tab.enter("phone", phone(base));
      await tab.press("Show what is held");
      await tab.card("What this node holds").getByText(reference).waitFor();
      await tab.inspect("access-request");
      await tab.press("Preview an erasure");
      await tab.press("Erase…");
      await tab.confirm("Erase");
      await tab.see("The person is erased from this node.");
      assert.deepEqual(soden("lender1", "audit", "show", "--phone", phone(base)).checks, []);
    });

    screen("policy", "its back-test is plotted, each member is weighed, and a score is trained", async () => {
      const loan = (n) => {
        const person = (n * 37) % 200;
        const fails =
          person < 150 && person % 3 === 0
            ? n % 5 > 0
            : person < 120 && person % 2 === 0
              ? n % 3 === 0
              : n % 17 === 0;
        return `${phone(5000 + person)},2025-0${1 + Math.floor(n / 25)}-15,${fails ? 0 : 1},${5_000_000 + n * 10_000}`;
      };
      await tab.choose(file("loans.csv", `SĐT,date,repaid,Số tiền\n${lines(200, loan)}`));
      await tab.press("Run the back-test");
      await tab.page.locator(".plot").waitFor();
      assert.equal(await tab.page.locator(".plot .series:has(path)").count(), 4);
      await tab.press("Weigh each member");
      assert.match(await tab.card("Each member's worth").innerText(), /lender3.*\d%.*lender2/s);
      await tab.press("Train a score…");
      await tab.confirm("Train");
      await tab.card("The learned score").waitFor();
      await tab.press("Reload soden.toml");
      await tab.see("The policy in soden.toml is now in force.");
    });

    screen("quotas", "a member's quotas are set", async () => {
      for (const card of ["Your list", "Signals"]) {
        const row = tab.card(card).getByRole("row").filter({ hasText: "lender2" });
        await tab.press("Daily quota…", row);
        await tab.enter("identifiers", String(base));
        await tab.confirm("Save");
        await row.getByText(`/ ${base}`).waitFor();
      }
      const sharing = either("Share the book", "Stop sharing the book");
      await tab.press(`${sharing}…`);
      await tab.confirm(sharing);
      assert.equal(soden("lender1", "signals", "status").follows_book, language === "en");
      assert.equal(
        soden("lender1", "guard", "status").askers.find(({ name }) => name === "lender2").quota,
        base,
      );
    });

    screen("webhooks", "one is added, tested and removed", async () => {
      const url = `http://127.0.0.1:${receiver.address().port}/${language}`;
      await tab.press("Add a webhook…");
      await tab.enter("url", url);
      await tab.confirm("Add");
      await tab.see(/^whsec_/);
      await tab.press("Test", tab.row(url));
      await tab.see("{0} took the test message.", url);
      await tab.inspect("webhook-added");
      await tab.press("Remove…");
      await tab.confirm("Remove");
      await tab.see("There is no webhook.");
    });

    screen("access", "a person gets a role, and an app a token that is then ended", async () => {
      await tab.press("Add a person…");
      await tab.enter("name", `Nguyễn Thị Lan ${base}`);
      await tab.confirm("Add");
      const SODEN_TOKEN = await tab.page.locator(".secret").innerText();
      assert.equal((await run("lender1", ["events"], { SODEN_TOKEN })).status, 0);
      await tab.press("Create a token…");
      await tab.enter("name", "loans-app");
      await tab.inspect("token-dialog");
      await tab.confirm("Create");
      await tab.press("End access…", tab.row("loans-app"));
      await tab.confirm("End access");
      await tab.see("No app has a token.");
    });

    screen("audit", "the chain is read from its end, verified and exported", async () => {
      await tab.page
        .locator("tbody tr:first-child", { hasText: either("Revoked a token", "Thu hồi mã truy cập") })
        .waitFor();
      await tab.press("Verify");
      const hash = await tab.page.locator(".secret").innerText();
      const exported = file("audit.jsonl", fs.readFileSync(await tab.download("Export all")));
      assert.ok(soden("lender1", "audit", "verify", exported, "--hash", hash).records > 50);
      const newest = Number(await tab.page.locator("tbody td").first().innerText());
      await tab.press("Older");
      await eventually(
        async () => Number(await tab.page.locator("tbody td").first().innerText()) === newest - 50,
      );
    });
  });
}

test("each role is shown its own screens, every one of which loads", async () => {
  const ofRoles = {
    analyst: "today check screen alerts disputes explain members policy quotas",
    risk_manager:
      "today check screen alerts disputes explain requests listings import sources allowlist book members policy quotas",
    operator: "today alerts listings import sources book members policy quotas webhooks",
    auditor: "today alerts explain requests members policy quotas audit",
  };
  for (const [role, screens] of Object.entries(ofRoles)) {
    const tab = await Tab.open(
      await linkTo("lender1", soden("lender1", "staff", "add", role, "--role", role).token),
    );
    const refused = [];
    tab.page.on("response", (response) => response.ok() || refused.push(response.url()));
    assert.deepEqual(await tab.screens(), screens.split(" "));
    for (const screen of screens.split(" ")) {
      await tab.go(screen);
      await tab.page.locator(".loading").first().waitFor({ state: "detached" });
      if (screen === "alerts") await tab.row("HD-101").and(tab.page.locator(".unread")).waitFor();
      const offers = {
        disputes: ["Uphold…", "risk_manager"],
        members: ["Approve…", "operator"],
        requests: ["Preview an erasure", "risk_manager"],
      };
      if (offers[screen])
        assert.equal(
          await tab.button(offers[screen][0]).count(),
          Number(role === offers[screen][1]),
          `${role}: ${screen}`,
        );
    }
    assert.deepEqual(refused, []);
    soden("lender1", "staff", "remove", role);
    if (role === "auditor") await tab.see("You are not signed in");
    await tab.close();
  }
});
