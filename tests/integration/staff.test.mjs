import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import {
  auditOf,
  eventually,
  follower,
  phone,
  post,
  refusal,
  released,
  restore,
  run,
  soden,
  testnet,
} from "./nodes.mjs";

const url = await testnet(2);
const hire = (name, role, ...words) => soden("lender1", "staff", "add", name, "--role", role, ...words).token;
const status = async (token, base = url) =>
  (await post(`${base}/v1/check`, token, { phone: phone(1) })).status;

test("each role may do its own work and no other, and the chain names the person, also after a restore", async () => {
  const person = ["--phone", phone(1)];
  const work = {
    check: ["check", ...person, "--reference", "APP-1"],
    explain: ["explain", "--reference", "APP-1"],
    events: ["events"],
    add: ["add", ...person],
    allow: ["allow", ...person, "--reason", "paid"],
    reload: ["policy", "reload"],
    audit: ["audit", "verify"],
    webhook: ["webhook", "list"],
    erase: ["erase", "--phone", phone(2), "--yes"],
    staff: ["staff", "list"],
    token: ["token", "create", "--scope", "admin"],
  };
  const allowed = {
    analyst: "check explain events",
    risk_manager: "check explain events add allow reload erase",
    operator: "events add webhook",
    auditor: "explain events audit",
  };
  const tokens = Object.keys(allowed).map((role) => [role, hire(`Chị ${role}`, role)]);
  await restore("lender1");
  for (const [role, SODEN_TOKEN] of tokens) {
    const done = [];
    for (const [name, words] of Object.entries(work)) {
      const code = await refusal("lender1", words, { SODEN_TOKEN });
      assert.match(code, /^(none|forbidden)$/);
      if (code === "none") done.push(name);
    }
    assert.equal(done.join(" "), allowed[role]);
  }
  const acts = (await auditOf("lender1")).map(({ record }) => `${record.actor} ${record.action}`);
  for (const act of ["analyst check_record", "risk_manager allow", "risk_manager erase", "auditor explain"])
    assert.ok(acts.includes(`staff=Chị ${act}`), act);
  assert.deepEqual(soden("lender1", "token", "list").tokens, []);
});

test("removal ends a person's commands, requests and console at once, and a wrong token is not the node's user", async () => {
  const SODEN_TOKEN = hire("leaver", "analyst");
  const link = new URL((await run("lender1", ["console"], { SODEN_TOKEN })).out);
  const session = (await (await post(`${link.origin}/sign-in`, "", { code: link.hash.slice(1) })).json())
    .token;
  assert.deepEqual([await status(SODEN_TOKEN), await status(session, link.origin)], [200, 200]);
  assert.equal((await post(`${link.origin}/v1/listings`, session, { phone: phone(3) })).status, 403);
  soden("lender1", "staff", "remove", "leaver");
  assert.deepEqual([await status(SODEN_TOKEN), await status(session, link.origin)], [401, 401]);
  assert.equal(await refusal("lender1", ["status"], { SODEN_TOKEN }), "unauthorized");
  for (const [name, role] of [
    ["a\nb", "analyst"],
    [" ", "analyst"],
    ["x", "boss"],
  ])
    assert.equal(await refusal("lender1", ["staff", "add", name, "--role", role]), "bad_request");
});

test("the broad scopes gain nothing new, events need no write scope, and a token expires", async () => {
  const tokenOf = (scope, ...words) => soden("lender1", "token", "create", "--scope", scope, ...words).token;
  const reach = async (scope) => {
    const headers = { Authorization: `Bearer ${tokenOf(scope)}` };
    const reached = [];
    for (const route of [
      "GET status",
      "GET events",
      "POST check",
      "POST listings",
      "POST explain",
      "POST erase",
      "GET webhooks",
    ]) {
      const [method, name] = route.split(" ");
      if ((await fetch(`${url}/v1/${name}`, { method, headers })).status !== 403) reached.push(name);
    }
    return reached.join(" ");
  };
  assert.equal(await reach("check"), "status check");
  assert.equal(await reach("write"), "status events check listings");
  assert.equal(await reach("events"), "status events");
  assert.equal(await reach("explain, check"), "status check explain");

  const brief = tokenOf("check", "--expires", "3s");
  assert.equal(await status(brief), 200);
  await eventually(async () => (await status(brief)) === 401);
  assert.equal(
    soden("lender1", "token", "create", "--scope", "check", "--expires", "2099-06-30").expires,
    "2099-07-01T00:00:00.000Z",
  );
  for (const [expiry, code] of [
    ["2020-01-01", "invalid_date"],
    ["6m", "bad_request"],
  ])
    assert.equal(
      await refusal("lender1", ["token", "create", "--scope", "check", "--expires", expiry]),
      code,
    );
});

test(
  "a follower takes staff and expiring tokens, and one of the last release refuses them",
  { skip: !fs.existsSync(released) },
  async () => {
    const plain = soden("lender1", "token", "create", "--scope", "check").token;
    const expiring = soden("lender1", "token", "create", "--scope", "check", "--expires", "1d").token;
    const tokens = [plain, expiring, hire("traveller", "analyst")];
    for (const [base, expected] of [
      [await follower("f1"), [200, 200, 200]],
      [await follower("f2", released), [200, 401, 401]],
    ])
      assert.deepEqual(await Promise.all(tokens.map((token) => status(token, base))), expected);
  },
);
