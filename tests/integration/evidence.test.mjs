import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  auditOf,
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
  run,
  soden,
  start,
  stop,
  testnet,
} from "./nodes.mjs";

const url = await testnet(3);
const { token } = soden("lender1", "token", "create", "--scope", "check", "--name", "loans");
const check = async (body, target = "/v1/check", base = url) =>
  (await post(base + target, token, body)).json();
const explained = (...words) => soden("lender1", "explain", ...words).checks;
const notice = (...words) => soden("lender1", "notice", ...words).notice;
const list = (lender, n, ...terms) =>
  soden(lender, "add", "--phone", phone(n), "--national-id", nationalId(n), "--wait", ...terms);

test("a refusal is explained as it was, after the listing, the policy, the process and the store have gone", async () => {
  list("lender2", 1, "--category", "fraud");
  const policy = soden("lender1", "policy", "show");
  const answer = await check({ phone: phone(1), national_id: nationalId(1), reference: "HỒ-SƠ-1" });
  await stop("lender1", "SIGKILL");
  await start("lender1");
  soden("lender2", "remove", "--phone", phone(1), "--national-id", nationalId(1), "--wait");
  const undo = configure("lender1", "[policy.weights]\nlender2 = 0\n");
  const later = await check({ phone: phone(1), reference: " HỒ-SƠ-1".normalize("NFD") });
  await restore("lender1");

  const [record] = explained(answer.check_id);
  assert.equal(answer.decision, "deny");
  for (const [key, value] of Object.entries(answer)) assert.deepEqual(record[key], value, key);
  assert.deepEqual(
    [record.by, record.kinds, record.policy],
    ["token=loans", ["national_id", "phone"], { id: policy.id, text: policy.text }],
  );
  assert.deepEqual(
    explained("--reference", "HỒ-SƠ-1").map((one) => [one.check_id, one.decision]),
    [
      [answer.check_id, "deny"],
      [later.check_id, "allow"],
    ],
  );
  assert.equal((await auditOf("lender1"))[record.audit_record - 1].record.details.check_id, answer.check_id);
  assert.equal(soden("lender1", "audit", "show", "--national-id", nationalId(1)).checks.length, 1);
  assert.match(
    (await run("lender1", ["explain", answer.check_id])).out,
    /lender2 +national_id +fraud.*\n(.*\n)*Decision: deny/,
  );
  undo();
});

test("every one of many concurrent checks that was answered survives a kill, and one with no reference writes nothing", async () => {
  const records = () => soden("lender1", "audit", "verify").records;
  const before = records();
  assert.equal((await check({ phone: phone(2) })).check_id, undefined);
  assert.equal(records(), before);

  const ids = [];
  const client = async () => {
    for (;;) ids.push((await check({ phone: phone(2), reference: "RUSH" })).check_id);
  };
  const clients = Promise.allSettled(Array.from({ length: 16 }, client));
  await eventually(() => ids.length > 300);
  await stop("lender1", "SIGKILL");
  await clients;
  await start("lender1");
  assert.equal(new Set(ids).size, ids.length);
  const stored = new Set((await auditOf("lender1")).map(({ record }) => record.details.check_id));
  assert.deepEqual(
    ids.filter((id) => !stored.has(id)),
    [],
  );
  assert.equal(explained(ids.at(-1))[0].reference, "RUSH");
  assert.equal(explained("--reference", "RUSH").length, 100);
});

test("a batch and a file record the people who have references, and a reference that is an identifier is refused", async () => {
  const people = [
    { phone: phone(3) },
    { phone: "x", reference: "B-2" },
    { phone: phone(3), reference: `KH${phone(3)}` },
    { phone: phone(3), reference: "B-4" },
  ];
  const { answers } = await check({ people }, "/v1/check/batch");
  assert.deepEqual(
    answers.map((one) => one.error?.code ?? "check_id" in one),
    [false, "invalid_identifier", "bad_request", true],
  );
  assert.equal(explained(answers[3].check_id)[0].reference, "B-4");

  const rows = `Mã hồ sơ,SĐT\nS-1,${phone(3)}\n,${phone(4)}\nS-3,${phone(5)}\n`;
  const applicants = file("applicants.csv", rows);
  assert.doesNotMatch((await run("lender1", ["screen", applicants])).out, /check_id/);
  const served = await fetch(`${url}/v1/screen?record`, {
    method: "POST",
    body: rows,
    headers: { Authorization: `Bearer ${token}` },
  });
  for (const csv of [
    (await served.json()).csv,
    (await run("lender1", ["screen", "--record", applicants])).out,
  ]) {
    const lines = csv.trim().split(/\r?\n/);
    assert.match(lines[0], /,check_id$/);
    assert.match(lines[2], /,invalid,/);
    assert.equal(explained(lines[3].split(",").at(-1))[0].reference, "S-3");
  }
  assert.equal(
    await refusal("lender1", ["screen", "--record", file("bare.csv", `phone\n${phone(3)}\n`)]),
    "ambiguous_file",
  );
  for (const words of [["0123456789abcdef"], ["nonsense"], ["--reference", "B-2"]])
    assert.equal(await refusal("lender1", ["explain", ...words]), "unknown_check");
});

test("a notice gives the grounds that counted, and names no other lender unless told to", async () => {
  list("lender2", 6, "--category", "default", "--listed", "2025-03-04");
  list("lender3", 6, "--category", "fraud");
  const undo = configure("lender1", "[policy.weights]\nlender3 = 0\n");
  const { check_id: id } = await check({ phone: phone(6), national_id: nationalId(6), reference: "N-6" });
  undo();

  const { vi, en } = notice(id);
  assert.match(
    vi,
    /- Số điện thoại của Quý khách được một bên cho vay khác ghi nhận ngày 04\/03\/2025, với lý do: không trả nợ\./,
  );
  assert.match(
    en,
    /cannot approve.*\n- Your national ID .*\n- Your phone number was listed by another lender on 2025-03-04, for an unpaid loan\./,
  );
  for (const text of [vi, en]) {
    assert.ok(text.includes(id) && text.includes("N-6"));
    assert.doesNotMatch(text, /lender[23]|fraud|gian lận/);
  }
  assert.deepEqual(Object.keys(notice("--reference", "N-6", "--language", "vi")), ["vi"]);
  assert.match(notice(id, "--name-lenders").en, /listed by lender2/);
  assert.equal(await refusal("lender1", ["notice", "--reference", "S-1"]), "not_refused");
  const unsure = await check({ phone: phone(7), email: "none", skip_invalid: true, reference: "{grounds}" });
  assert.match(
    notice(unsure.check_id).en,
    /APPLICATION \{grounds\}\n[^]*further review.*\n- We could not consult/,
  );
});

test("a lender edits the template, and a mistake in it is refused with its line", async () => {
  const { out } = await run("lender1", ["notice", "--template"]);
  const undo = configure("lender1", out.replace("our customer service", "1900 0000"));
  assert.match(notice("--reference", "N-6").en, /Contact 1900 0000,/);
  undo();
  for (const [lines, message] of [
    ['text = "{name}"', /line \d+.*placeholder.*\{grounds\}/],
    ['txet = ""', /line \d+.*txet/],
  ])
    assert.throws(() => configure("lender1", `[notice.en]\n${lines}\n`), message);
});

test("a follower records the checks that it answers, and nothing typed or asked reaches a disk in the clear", async () => {
  const base = await follower("f1");
  const { check_id: id } = await check({ phone: phone(6), reference: "AT-FOLLOWER" }, "/v1/check", base);
  assert.equal(soden("f1", "explain", id).checks[0].lenders, 2);
  assert.match(soden("f1", "notice", id).notice.en, /^lender1: /);
  assert.equal(await refusal("lender1", ["explain", id]), "unknown_check");
  for (const name of ["f1", "lender1"]) {
    const store = fs.readFileSync(path.join(folder, name, "store/data.mdb"));
    for (const text of [phone(6).slice(1), nationalId(6), "AT-FOLLOWER", "HỒ-SƠ-1"])
      assert.ok(!store.includes(text), text);
  }
});
