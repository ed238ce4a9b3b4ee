import assert from "node:assert/strict";
import { test } from "node:test";

import {
  auditOf,
  backUp,
  configure,
  eventually,
  file,
  follower,
  nationalId,
  phone,
  refusal,
  restore,
  run,
  soden,
  testnet,
} from "./nodes.mjs";

await testnet(2);
const who = (n) => ["--phone", phone(n), "--national-id", nationalId(n)];
const rowsOf = (...numbers) => numbers.map((n) => `HD-${n},${phone(n)},${nationalId(n)}\n`).join("");
const table = (...numbers) => file("list.csv", `reference,phone,national_id\n${rowsOf(...numbers)}`);
const verdict = async (name, n) => JSON.parse((await run(name, ["--json", "check", ...who(n)])).out);
const states = (name) => soden(name, "dispute", "list", "--all").disputes.map((one) => one.state);
const verifyExport = (chain, ...words) =>
  run("lender1", [
    "audit",
    "verify",
    file("audit.jsonl", chain.map((line) => JSON.stringify(line)).join("\n")),
    ...words,
  ]);

/** Puts a person, and a neighbour who must stay, into every sort of record. */
async function involve(n) {
  soden("lender1", "import", table(n, n + 1), "--wait");
  soden("lender1", "watch", table(n, n + 1));
  soden("lender2", "import", table(n, n + 1), "--wait");
  for (const one of [n, n + 1]) {
    await eventually(() => soden("lender1", "audit", "show", ...who(one)).events.length === 2);
    await run("lender1", ["check", ...who(one), "--reference", `APP-${one}`]);
    soden("lender1", "allow", "--phone", phone(one), "--reason", `story ${one}`);
    soden("lender1", "dispute", ...who(one), "--reason", `story ${one}`);
    soden("lender2", "dispute", ...who(one), "--reason", `story ${one}`);
  }
  for (const one of [n, n + 1]) {
    await eventually(async () => (await verdict("lender1", one)).matches.every((match) => match.disputed));
    await eventually(() => soden("lender1", "audit", "show", ...who(one)).events.length === 4);
  }
}

for (const [n, marking] of [
  [10, "open"],
  [20, "guarded, under a new mark key"],
]) {
  test(`an erasure takes one person out of everything, and says what remains: ${marking}`, async () => {
    if (marking !== "open") {
      for (const words of [
        ["member", "rotate-mark-key"],
        ["guard", "on"],
      ]) {
        const reply = soden("lender1", ...words).proposal;
        await eventually(() => soden("lender2", "member", "approve", reply.proposal ?? reply));
        await eventually(() => soden("lender1", "member", "list").proposals.length === 0);
      }
      await eventually(() => soden("lender2", "guard", "on"));
      await eventually(() => soden("lender1", "guard", "status").state === "guarded");
    }
    await involve(n);
    const noted = soden("lender1", "audit", "verify").hash;
    const neighbour = () => {
      const { records, disputes, ...rest } = soden("lender1", "audit", "show", ...who(n + 1));
      return [
        rest,
        disputes.map((one) => one.reason),
        records.filter((one) => one.action !== "access_request").map((one) => one.about),
      ];
    };
    const kept = neighbour();
    assert.equal(await refusal("lender1", ["erase", ...who(n)]), "confirmation_required");
    const trial = soden("lender1", "erase", ...who(n), "--dry-run");
    assert.equal(soden("lender1", "explain", "--reference", `APP-${n}`).checks.length, 1);

    const { erased, remains } = soden("lender1", "erase", ...who(n));
    const expected = {
      listings: 2,
      allowances: 1,
      watched: 2,
      signals: 0,
      events: 4,
      disputes: 2,
      checks: 1,
    };
    for (const counts of [trial.erased, erased])
      assert.deepEqual(counts, { ...expected, audit_records: counts.audit_records });
    assert.deepEqual(
      remains.map((one) => one.what),
      ["listing", "listing", "hold_back", "feed", "dispute", "events", "backups", "free_pages"],
    );
    assert.deepEqual(
      [remains[0].where, remains[0].until],
      ["lender2", (await verdict("lender1", n)).matches[0].expires],
    );
    await eventually(async () =>
      (await verdict("lender2", n)).matches.every((one) => one.lender === "lender2" && !one.disputed),
    );
    assert.ok(states("lender2").includes("cancelled") && states("lender2").includes("withdrawn"));

    await restore("lender1");
    const chain = await auditOf("lender1");
    const { listings, unasked, ...own } = soden("lender1", "audit", "show", ...who(n));
    assert.deepEqual(
      [listings.map((one) => one.lender), unasked, Object.values(own).flat()],
      [["lender2", "lender2"], [], []],
    );
    assert.ok(
      !JSON.stringify(chain).includes(`story ${n}`) && JSON.stringify(chain).includes(`story ${n + 1}`),
    );
    assert.equal(chain.findLast(({ record }) => record.action === "erase").record.details.listings, 2);
    assert.deepEqual(neighbour(), kept);
    assert.equal(await refusal("lender1", ["explain", "--reference", `APP-${n}`]), "unknown_check");
    assert.ok(soden("lender1", "audit", "verify", "--hash", noted).erased >= erased.audit_records);
    assert.match((await verifyExport(chain, "--hash", noted)).out, /is whole[^]*An erasure has rewritten/);
    assert.equal(soden("lender1", "import", table(n, n + 1), "--replace").held_back, 2);
  });
}

test("two people of one record are erased in turn, and no other rewriting passes for an erasure", async () => {
  soden("lender1", "erase", ...who(11));
  const chain = await auditOf("lender1");
  assert.equal((await verifyExport(chain)).status, 0);
  const isErased = ({ record }) => record.erased;
  for (const tamper of [
    (copy) => (copy.find(isErased).record.actor = "someone else"),
    (copy) =>
      (copy.findLast((line) => !isErased(line) && line.record.action === "policy").record.erased = true),
    (copy) => copy.splice(copy.findLastIndex(({ record }) => record.action === "redact")),
    (copy) => copy.splice(0, 3),
  ]) {
    const copy = structuredClone(chain);
    tamper(copy);
    assert.match((await verifyExport(copy)).err, /the audit chain breaks/, String(tamper));
  }
});

test("an older backup brings the records back but not the listing, and a follower erases its own", async () => {
  await follower("f1");
  soden("lender1", "add", ...who(30), "--wait");
  for (const name of ["lender1", "f1"]) await run(name, ["check", ...who(30), "--reference", "APP-30"]);
  const backup = backUp("lender1");
  assert.equal(soden("lender1", "erase", "--national-id", nationalId(30)).remains[0].what, "paired_listings");
  assert.ok(
    soden("lender1", "erase", ...who(30)).remains.some(
      (one) => one.what === "follower" && one.where === "f1",
    ),
  );
  soden("lender1", "checkpoint", "--wait");
  await restore("lender1", backup);
  const again = await eventually(() => soden("lender1", "erase", ...who(30), "--dry-run")).then(() =>
    soden("lender1", "erase", ...who(30)),
  );
  assert.deepEqual([again.erased.listings, again.erased.checks], [0, 1]);
  assert.equal(soden("f1", "erase", ...who(30)).erased.checks, 1);
  assert.ok(soden("f1", "audit", "verify").erased > 0);
});

test("retention trims each sort by its own age, and the chain verifies from its new start", async () => {
  await run("lender1", ["check", ...who(40), "--reference", "APP-40"]);
  const events = () => soden("lender1", "events", "--types", "all").events.length;
  const count = events();
  assert.ok(count > 0);
  for (const age of ['"6m"', "730", '"730"', '"0d"'])
    assert.throws(() => configure("lender1", `[retention]\nchecks = ${age}\n`), /in days/, age);

  configure("lender1", '[retention]\nchecks = "1s"\nevents = "30d"\n');
  await eventually(
    async () => (await refusal("lender1", ["explain", "--reference", "APP-40"])) === "unknown_check",
  );
  assert.deepEqual([events(), soden("lender1", "audit", "verify").trimmed], [count, undefined]);

  const { records, hash } = soden("lender1", "audit", "verify");
  configure("lender1", 'audit = "1s"\n');
  await eventually(() => soden("lender1", "audit", "verify").trimmed > records);
  await restore("lender1");
  assert.match((await verifyExport(await auditOf("lender1"))).out, /is whole[^]*Retention has dropped/);
  assert.equal(await refusal("lender1", ["audit", "verify", "--hash", hash]), "audit_broken");
});
