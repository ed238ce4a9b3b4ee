import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";

import {
  auditOf,
  backUp,
  configure,
  eventually,
  file,
  folder,
  follower,
  nationalId,
  phone,
  post,
  refusal,
  restore,
  root,
  run,
  soden,
  start,
  stop,
  testnet,
} from "./nodes.mjs";

const check = async (name, n, ...more) =>
  JSON.parse((await run(name, ["--json", "check", "--phone", phone(n), ...more])).out);
const seen = async (name, n, ...more) => (await check(name, n, ...more)).signals;
const counts = (lenders, borrowing = 0, unasked = []) => ({
  applied: { lenders, hour: lenders, day: lenders, week: lenders },
  borrowing,
  unasked,
});
const sees = (name, n, expected) =>
  eventually(async () => assert.deepEqual(await seen(name, n), expected) ?? true);
const policy = fs.readFileSync(path.join(root, "docs/signals.md"), "utf8").match(/^```toml\n(.*?)^```/ms)[1];

let url;
before(async () => {
  url = await testnet(4);
  for (const name of ["lender1", "lender2", "lender3"]) soden(name, "signals", "on");
});

test("the third application goes to review, with counts and no names, and a retry counts once", async (t) => {
  t.after(configure("lender3", policy));
  assert.deepEqual(await seen("lender3", 1), counts(0));
  assert.deepEqual(await seen("lender1", 1, "--applied"), { ...counts(0), published: true });
  await seen("lender1", 1, "--applied");
  await sees("lender3", 1, counts(1));
  assert.equal((await check("lender3", 1)).decision, "allow");
  await seen("lender2", 1, "--national-id", nationalId(1), "--applied");
  await sees("lender3", 1, counts(2));

  const third = await check("lender3", 1, "--applied", "--reference", "APP-3");
  assert.deepEqual([third.verdict, third.decision, third.matches], ["clear", "review", []]);
  assert.doesNotMatch(JSON.stringify({ ...third, clock: null }), /lender\d/);
  assert.deepEqual(soden("lender3", "explain", third.check_id).checks[0].signals, third.signals);
  assert.match(
    soden("lender3", "notice", third.check_id).notice.en,
    /recently used to apply to another lender/,
  );
  assert.equal(
    (await seen("lender3", 2, "--national-id", nationalId(1))).applied.lenders,
    1,
    "a new phone hides nobody",
  );

  const [header, row] = (await run("lender3", ["screen", file("book.csv", `phone\n${phone(1)}\n`)])).out
    .trim()
    .split(/\r?\n/);
  assert.match(header, /,applied_hour,applied_day,applied_week,applied_lenders,borrowing,signals_unasked$/);
  assert.match(row, /,review,.*,2,2,2,2,0,$/);
  const redis = execFileSync("redis-cli", [
    "-s",
    path.join(folder, "lender3/resp.sock"),
    "SODEN.CHECK",
    "phone",
    phone(1),
  ]);
  assert.deepEqual(JSON.parse(redis).signals, counts(2));
});

test("a lender that takes no part gets and gives nothing, and is asked before it joins", async () => {
  const { out, err } = await run("lender4", ["--json", "check", "--phone", phone(5), "--applied"]);
  assert.equal(JSON.parse(out).signals, undefined, err);
  assert.deepEqual(await seen("lender1", 5), counts(0));
  assert.equal(await refusal("lender4", ["borrowing", "set", "--phone", phone(5)]), "signals_off");
  assert.equal(await refusal("lender4", ["signals", "on"]), "confirmation_required");
  assert.deepEqual(
    soden("lender1", "status").signals.lenders.map(({ name }) => name),
    ["lender2", "lender3"],
  );
});

test("borrowing is set by hand or follows the book through a new mark key, and neither undoes the other", async () => {
  soden("lender2", "borrowing", "set", "--phone", phone(10));
  await sees("lender1", 10, counts(0, 1));
  const book = (...people) =>
    file("loans.csv", `reference,phone\n${people.map((n) => `L-${n},${phone(n)}\n`).join("")}`);
  soden("lender2", "watch", "--replace", book(10, 11, 12));
  assert.deepEqual(await seen("lender1", 11), counts(0));
  soden("lender2", "borrowing", "follow");
  await sees("lender1", 11, counts(0, 1));
  assert.deepEqual(soden("lender2", "borrowing", "clear", "--phone", phone(11)), {
    borrowing: true,
    by_book: true,
  });

  const { proposal } = soden("lender1", "member", "rotate-mark-key");
  for (const name of ["lender2", "lender3"]) soden(name, "member", "approve", proposal);
  await eventually(() =>
    ["lender1", "lender2", "lender3"].every((name) => soden(name, "status").marking_epoch === 1),
  );
  assert.deepEqual(await seen("lender1", 12), counts(0, 1));
  assert.deepEqual(await seen("lender1", 1), counts(2));
  soden("lender2", "watch", "--replace", book(12));
  await sees("lender1", 11, counts(0));
  assert.deepEqual(await seen("lender1", 10), counts(0, 1));
  assert.deepEqual(await seen("lender1", 12), counts(0, 1));
  soden("lender2", "borrowing", "clear", "--phone", phone(10));
  soden("lender2", "borrowing", "unfollow");
  for (const n of [10, 12]) await sees("lender1", n, counts(0));
  assert.ok((await auditOf("lender2")).some(({ record }) => record.action === "borrowing_set"));
});

test("an erasure takes a person's signals from every member", async () => {
  await seen("lender2", 20, "--applied");
  soden("lender2", "borrowing", "set", "--phone", phone(20));
  await sees("lender3", 20, counts(1, 1));
  assert.equal(soden("lender2", "audit", "show", "--phone", phone(20)).signals.borrowing, true);
  assert.equal(soden("lender2", "erase", "--phone", phone(20)).erased.signals, 1);
  await sees("lender3", 20, counts(0));
  assert.equal(soden("lender2", "audit", "show", "--phone", phone(20)).signals, undefined);
});

test("a lender that is down or out of quota is named, a crash loses nothing, and a batch is copied whole", async (t) => {
  const people = Array.from({ length: 9000 }, (_, n) => ({ phone: phone(1000 + n), applied: true }));
  for (const name of ["lender2", "lender3"]) soden(name, "signals", "quota", "lender1", "0");
  await stop("lender3");
  const token = soden("lender1", "token", "create", "--scope", "check").token;
  const { answers } = await (await post(`${url}/v1/check/batch`, token, { people })).json();
  assert.deepEqual(answers.at(-1).signals, {
    ...counts(0, 0, [
      { lender: "lender2", why: "quota" },
      { lender: "lender3", why: "unreachable" },
    ]),
    published: true,
  });
  t.after(
    configure(
      "lender1",
      '[policy]\nreview = { of = ["blind"] }\n[[policy.rule]]\nname = "blind"\nmin_signals_unasked = 1\n',
    ),
  );
  const blind = await check("lender1", 30);
  assert.deepEqual([blind.verdict, blind.decision], ["clear", "review"]);
  assert.match(soden("lender1", "status").warnings.join(), /the signals of lender3 are not being counted/);

  await stop("lender1", "SIGKILL");
  for (const name of ["lender1", "lender3"]) await start(name);
  await sees("lender3", 9999, counts(1));
  const gives = () => soden("lender3", "signals", "status").lenders[0].gives.applied;
  await eventually(() => gives() === soden("lender1", "signals", "status").applied && gives() > 9000);
  for (const name of ["lender2", "lender3"]) soden(name, "signals", "quota", "lender1", "50000");
});

test("a follower counts and publishes through its node, and names every lender without it", async () => {
  await follower("f1");
  await seen("lender2", 40, "--applied");
  await sees("f1", 40, counts(1));
  assert.equal((await seen("f1", 40, "--applied")).published, true);
  await sees("lender3", 40, counts(2));
  await stop("lender1");
  const unasked = ["lender2", "lender3"].map((lender) => ({ lender, why: "unreachable" }));
  assert.deepEqual(await seen("f1", 41, "--applied"), { ...counts(0, 0, unasked), published: false });
  await start("lender1");
});

test("training learns from the signals that recorded checks saw", async () => {
  const people = Array.from({ length: 12 }, (_, n) => 100 + n);
  const list = file(
    "applicants.csv",
    `reference,phone\n${people.map((n) => `A-${n},${phone(n)}\n`).join("")}`,
  );
  for (const n of people.slice(0, 8)) await seen("lender2", n, "--applied");
  for (const n of people.slice(0, 4)) await seen("lender1", n, "--applied");
  await sees("lender3", 103, counts(2));
  await run("lender3", ["screen", "--record", list]);
  const { time } = soden("lender3", "explain", "--reference", "A-100").checks[0];
  const day = new Date(Date.parse(time) + 7 * 3600e3).toISOString().slice(0, 10);
  soden("lender2", "signals", "off");

  const outcomes = file(
    "outcomes.csv",
    `phone,applied,repaid\n${people.map((n) => `${phone(n)},${day},${n < 104 ? 0 : 1}\n`).join("")}`,
  );
  const { traits } = soden("lender3", "policy", "train", outcomes).model;
  assert.deepEqual(
    [traits["applied=2"], traits["applied=1"]],
    [
      { applications: 4, unpaid: 4 },
      { applications: 4, unpaid: 0 },
    ],
  );
  assert.deepEqual(await seen("lender3", 104), counts(0), "lender2's are forgotten");
  assert.equal((await check("lender3", 104)).risk, undefined);
  soden("lender2", "signals", "on");
  for (const name of ["lender1", "lender2"]) await seen(name, 120, "--applied");
  await sees("lender3", 120, counts(2));
  assert.ok((await check("lender3", 120)).risk > 0.5);
});

test("a restore keeps what the backup had, and the members are told that the rest is missing", async () => {
  await seen("lender2", 50, "--applied");
  const backup = backUp("lender2");
  await seen("lender2", 51, "--applied");
  await sees("lender3", 51, counts(1));
  await restore("lender2", backup);
  const incomplete = [{ lender: "lender2", why: "incomplete" }];
  await sees("lender3", 50, counts(1, 0, incomplete));
  await sees("lender3", 51, counts(0, 0, incomplete));
  assert.deepEqual(await seen("lender2", 120), counts(1));
});
