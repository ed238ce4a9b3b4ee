import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";

import {
  backUp,
  configure,
  eventually,
  file,
  folder,
  follower,
  freePorts,
  nationalId,
  phone,
  program,
  refusal,
  released,
  restore,
  run,
  soden,
  start,
  stop,
} from "./nodes.mjs";

const names = ["lender1", "lender2", "lender3"];
const hasRelease = fs.existsSync(released);
const check = async (name, ...words) => JSON.parse((await run(name, ["--json", "check", ...words])).out);
const byPhone = (name, n) => check(name, "--phone", phone(n));
const isMember = (n) =>
  execFileSync("redis-cli", ["-s", path.join(folder, "lender2/resp.sock"), "SISMEMBER", "phone", phone(n)], {
    encoding: "utf8",
  }).trim();
const agree = (members) =>
  eventually(() => new Set(members.map((name) => soden(name, "status").content_hash)).size === 1);

async function vote(...words) {
  const { proposal } = soden("lender1", "member", ...words);
  assert.ok(soden("lender2", "member", "approve", proposal).accepted);
  await eventually(() => new Set(names.map((name) => soden(name, "status").roster_version)).size === 1);
}

// lender3 runs the last release until it is upgraded below.
before(async () => {
  const oldest = hasRelease ? released : program;
  execFileSync(oldest, ["testnet", "--nodes", "3", "--base-port", await freePorts(3), folder]);
  for (const name of names) await start(name, name === "lender3" ? oldest : program);
  await eventually(() => soden("lender1", "status").lenders.every(({ connected }) => connected));
});

test("a category or a fact waits for its vote, which an older release follows but cannot cast", async () => {
  const add = ["add", "--phone", phone(1)];
  assert.equal(await refusal("lender1", [...add, "--category", "victim"]), "invalid_category");
  assert.equal(await refusal("lender1", [...add, "--amount", "5000000"]), "facts_not_allowed");
  const list = file("early.csv", `phone,amount\n${phone(1)},5000000\n`);
  assert.equal(await refusal("lender1", ["import", "--column", "amount=2", list]), "facts_not_allowed");
  for (const bad of [
    ["Mule", "--rank", "1"],
    ["late", "--rank", "1"],
    ["mule", "--rank", "5"],
  ])
    assert.equal(
      await refusal("lender1", ["--yes", "member", "add-category", ...bad, "--vi", "a", "--en", "b"]),
      "invalid_proposal",
    );

  soden("lender1", "member", "add-category", "victim");
  await eventually(() => soden("lender2", "member", "list").proposals[0].category.protective);
  if (hasRelease) assert.deepEqual(soden("lender3", "member", "list").proposals, []);
  await vote("add-category", "victim");
  await vote(
    "add-category",
    "mule",
    "--rank",
    "2",
    "--vi",
    "cho thuê tài khoản",
    "--en",
    "lending an account",
  );
  await vote("allow-facts");
  assert.deepEqual(soden("lender2", "status").categories, ["victim", "mule", "late", "default", "fraud"]);
});

test(
  "an older release reads neither a victim nor a settled debt, takes all else, and loses nothing by it",
  { skip: !hasRelease },
  async () => {
    for (const name of ["lender1", "lender2"]) soden(name, "signals", "on");
    soden("lender1", "add", "--phone", phone(2), "--wait");
    soden("lender3", "add", "--phone", phone(3), "--wait");
    soden("lender1", "add", "--phone", phone(4), "--category", "victim");
    soden("lender2", "add", "--phone", phone(5), "--settled", "2025-06-01");
    await eventually(
      () => soden("lender3", "status").warnings.filter((one) => /unreadable/.test(one)).length === 2,
    );
    for (const n of [4, 5]) assert.deepEqual((await byPhone("lender3", n)).matches, []);
    assert.equal((await byPhone("lender3", 2)).verdict, "listed");

    await stop("lender3");
    await start("lender3");
    await agree(names);
    assert.equal((await byPhone("lender3", 4)).matches[0].protective, true);
    assert.equal((await byPhone("lender3", 5)).matches[0].settled, "2025-06-01");
    soden("lender3", "signals", "on");
    assert.equal(soden("lender3", "signals", "status").lenders.length, 2);
    for (const name of names) soden(name, "signals", "off");
  },
);

test("a victim is verified and never denied, is no 1 to Redis, and outlasts the nightly file", async (t) => {
  const nightly = file(
    "nightly.csv",
    `phone,national_id,category\n${phone(10)},${nationalId(10)},fraud\n${phone(11)},${nationalId(11)},fraud\n${phone(11)},${nationalId(11)},Nạn nhân\n`,
  );
  soden("lender1", "source", "save", "core", nightly);
  soden("lender1", "import", "--source", "core", "--replace", nightly);
  soden("lender1", "add", "--national-id", nationalId(10), "--category", "victim");
  soden("lender1", "import", "--source", "core", "--replace", nightly);
  soden("lender1", "import", nightly);
  await agree(names);
  t.after(
    configure("lender2", '[policy]\ndeny = { of = ["any"] }\n[[policy.rule]]\nname = "any"\npoints = 50\n'),
  );

  const victim = await check("lender2", "--national-id", nationalId(10), "--reference", "APP-1");
  assert.deepEqual([victim.decision, victim.score, victim.matches[0].category], ["review", 0, "victim"]);
  assert.match(victim.reasons[0], /verify who is applying/);
  assert.match(soden("lender2", "notice", victim.check_id).notice.vi, /đang được bảo vệ \(bị mạo danh\)/);
  assert.equal((await byPhone("lender2", 10)).decision, "deny", "the thief's phone is still listed");
  assert.deepEqual([isMember(10), isMember(11)], ["1", "0"]);
  soden("lender3", "add", "--phone", phone(11), "--wait");
  assert.equal(isMember(11), "1", "one lender cannot clear another's listing");
});

test("no other file, allowance or lost branch takes a victim's protection away", async () => {
  const rows = (category, ...people) =>
    file(`${category}.csv`, `phone,category\n${people.map((n) => `${phone(n)},${category}\n`).join("")}`);
  const categories = async (...people) =>
    Promise.all(people.map(async (n) => (await byPhone("lender2", n)).matches[0].category));
  soden("lender2", "watch", "--phone", phone(40), "--reference", "L-40");
  soden("lender1", "import", rows("victim", 40));
  soden("lender1", "add", "--phone", phone(41), "--listed", "2024-01-05", "--amount", "500");
  soden("lender1", "add", "--phone", phone(41), "--category", "victim");
  const debts = rows("default", 40, 41, 42);
  soden("lender1", "source", "save", "debts", debts);
  soden("lender1", "import", debts);
  soden("lender1", "add", "--file", rows("fraud", 40, 41));
  soden("lender1", "import", "--source", "debts", "--replace", "--wait", debts);
  assert.deepEqual(await categories(40, 41, 42), ["victim", "victim", "default"]);
  const [match] = (await byPhone("lender2", 41)).matches;
  assert.deepEqual([match.listed > "2024-01-05", match.amount], [true, undefined]);
  assert.equal(soden("lender2", "events").events.at(-1).protective, true);
  soden("lender2", "allow", "--phone", phone(41), "--reason", "came in person");
  assert.equal((await byPhone("lender2", 41)).decision, "review");

  const backup = backUp("lender1");
  soden("lender1", "add", "--phone", phone(42), "--category", "victim", "--wait");
  for (const name of names) await stop(name);
  fs.rmSync(path.join(folder, "lender1/store"), { recursive: true });
  soden("lender1", "restore", backup);
  await start("lender1");
  soden("lender1", "import", "--source", "debts", "--replace", debts);
  for (const name of ["lender2", "lender3"]) await start(name);
  await eventually(() => soden("lender1", "status").ready);
  soden("lender1", "add", "--phone", phone(43), "--wait");
  await agree(names);
  assert.deepEqual(await categories(42), ["victim"]);
  fs.rmSync(backup);
});

test("a loan book with days settled lists only those who were late, and a plain add keeps their facts", async () => {
  const book = [
    ["Trong hạn", 1, 0, "1900-01-01", false],
    ["Đã tất toán", 1, 0, "2025-03-15", false],
    ["Đã tất toán", "", 0, "2025-03-15", false],
    ["Deleted", 4, 200, "2025-03-15", false],
    ["Đã tất toán", 4, 0, "2025-03-15", true],
    ["Đã tất toán", "", 45, "2025-03-15", true],
    ["Nợ xấu", 5, 400, "", true],
  ];
  const rows = book.map((row, n) => `${phone(50 + n)},2,${row.slice(0, 4)}\n`).join("");
  const list = file("book.csv", `SĐT,Khoản vay (tỷ đồng),Trạng thái,Nhóm nợ,DPD,Ngày tất toán\n${rows}`);
  soden(
    "lender1",
    "import",
    list,
    "--column",
    "amount=2",
    "--column",
    "days_past_due=5",
    "--column",
    "settled=6",
  );
  const matches = await Promise.all(book.map(async (_, n) => (await byPhone("lender1", 50 + n)).matches[0]));
  assert.deepEqual(
    matches.map(Boolean),
    book.map((row) => row[4]),
  );
  assert.deepEqual(
    [matches[4].settled, matches[6].settled, matches[6].amount.from],
    ["2025-03-15", undefined, 1e9],
  );
  assert.equal(soden("lender1", "add", "--phone", phone(54)).changed, 1, "it is now by hand");
  assert.equal((await byPhone("lender1", 54)).matches[0].settled, "2025-03-15");
  soden("lender1", "add", "--phone", phone(54), "--days-past-due", "3");
  assert.equal((await byPhone("lender1", 54)).matches[0].settled, undefined);
});

test("an added category ranks as voted, and a policy and a notice can name it", async (t) => {
  soden(
    "lender1",
    "import",
    "--wait",
    file("ranks.csv", `phone,category\n${phone(20)},late\n${phone(20)},mule\n${phone(21)},mule\n`),
  );
  assert.equal((await byPhone("lender2", 20)).matches[0].category, "late");
  const rule = 'deny = { of = ["mule"] }\n[[policy.rule]]\nname = "mule"\ncategory = "mule"\n';
  assert.throws(() => configure("lender2", `[policy]\n${rule}`), /added_categories/);
  t.after(configure("lender2", `[policy]\nadded_categories = ["mule", "moose"]\n${rule}`));
  assert.match(
    soden("lender2", "status").warnings.join(),
    /category moose, since the members have not added it/,
  );
  const { decision, check_id } = await check("lender2", "--phone", phone(21), "--reference", "APP-2");
  assert.equal(decision, "deny");
  assert.match(soden("lender2", "notice", check_id).notice.en, /for lending an account/);
});

test("facts come only from columns that are named, as bands, and survive sources, undo, guarding and a restore", async (t) => {
  const rows = [
    `${phone(30)};${nationalId(30)};4,5;95;Nợ xấu;`,
    `${phone(31)};${nationalId(31)};0;400;Đã tất toán;15/03/2025`,
    `${phone(32)};${nationalId(32)};;;Nợ xấu;`,
  ];
  const list = file(
    "facts.csv",
    `SĐT;CCCD;Số tiền (triệu);DPD;Trạng thái;Ngày tất toán\n${rows.join("\n")}\n`,
  );
  const facts = async (name, n) => {
    const { amount, days_past_due, settled } = (await byPhone(name, n)).matches[0];
    return JSON.parse(JSON.stringify({ amount, days_past_due, settled }));
  };
  soden("lender2", "watch", "--phone", phone(30), "--reference", "L-30");
  assert.equal(soden("lender1", "import", list).added, 4);
  assert.deepEqual(await facts("lender1", 30), {});

  const columns = ["--column", "amount=3", "--column", "days_past_due=DPD", "--column", "settled=6"];
  soden("lender1", "source", "save", "loans", list, ...columns);
  soden("lender1", "import", "--source", "loans", "--wait", list);
  const owed = { amount: { from: 3_000_000, to: 9_999_999 }, days_past_due: { from: 91, to: 180 } };
  const settled = { days_past_due: { from: 361, to: null }, settled: "2025-03-15" };
  assert.deepEqual(
    [await facts("lender2", 30), await facts("lender2", 31), await facts("lender2", 32)],
    [owed, settled, {}],
  );
  assert.deepEqual(soden("lender2", "events").events.at(-1).amount, owed.amount);
  const whole = (n) => check("lender2", "--phone", phone(n), "--national-id", nationalId(n));
  assert.deepEqual([(await whole(30)).decision, (await whole(31)).decision], ["deny", "review"]);

  const rules = {
    large: "min_amount = 3000000",
    larger: "min_amount = 4000000",
    brief: "max_days_past_due = 180",
    paid: 'settled_within = "3650d"',
  };
  const toml = Object.entries(rules).map(([name, line]) => `[[policy.rule]]\nname = "${name}"\n${line}\n`);
  assert.throws(
    () =>
      configure(
        "lender2",
        '[policy]\nreview = { score = 1 }\n[[policy.rule]]\nname = "x"\nmax_days_past_due = 5\n',
      ),
    /no whole band/,
  );
  t.after(configure("lender2", `[policy]\nreview = { score = 1 }\n${toml.join("")}`));
  const reasons = async (n) => (await byPhone("lender2", n)).reasons.map((one) => one.split(" ")[0]);
  assert.deepEqual(
    [await reasons(30), await reasons(31), await reasons(32)],
    [["large", "brief"], ["paid"], []],
  );

  const cards = file("cards.csv", `phone,owed\n${phone(31)},200\n`);
  soden("lender1", "source", "save", "cards", cards, "--column", "amount=2");
  soden("lender1", "import", "--source", "cards", cards);
  assert.deepEqual(
    await facts("lender1", 31),
    { amount: { from: 100, to: 299 }, days_past_due: settled.days_past_due },
    "one debt is still owed",
  );
  soden("lender1", "undo");
  assert.deepEqual(await facts("lender1", 31), settled);
  soden("lender1", "import", "--source", "cards", cards);
  soden("lender1", "source", "remove", "cards", "--withdraw");
  assert.deepEqual(await facts("lender1", 31), settled);

  soden("lender2", "member", "approve", soden("lender1", "guard", "on").proposal.proposal);
  await eventually(() => soden("lender1", "guard", "status").state === "guarded");
  await restore("lender1");
  await follower("f1");
  await agree([...names, "f1"]);
  for (const name of ["lender3", "f1"])
    await eventually(
      async () => assert.deepEqual([await facts(name, 30), await facts(name, 31)], [owed, settled]) ?? true,
    );
});
