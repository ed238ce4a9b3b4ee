import assert from "node:assert/strict";
import { test } from "node:test";

import { Validator } from "@seriousme/openapi-schema-validator";
import addFormats from "ajv-formats";
import Ajv from "ajv/dist/2020.js";

import { eventually, soden, testnet } from "./nodes.mjs";

/** The document lets replies grow. The test does not, so that a field cannot go undocumented. */
function closed(schema, isPart = false) {
  const copy = { ...schema };
  if (schema.allOf) copy.allOf = schema.allOf.map((part) => closed(part, true));
  if (schema.oneOf) copy.oneOf = schema.oneOf.map((choice) => closed(choice));
  if (schema.items) copy.items = closed(schema.items);
  if (schema.properties)
    copy.properties = Object.fromEntries(
      Object.entries(schema.properties).map(([name, one]) => [name, closed(one)]),
    );
  return isPart || !(schema.properties || schema.allOf) ? copy : { ...copy, unevaluatedProperties: false };
}

test("every operation takes and gives what the served document says, and needs the scope that it names", async () => {
  const url = await testnet(2);
  const scopes = ["none", "check", "write", "admin"];
  const tokens = scopes.map(
    (scope) => scope !== "none" && soden("lender1", "token", "create", "--scope", scope).token,
  );
  const send = (method, target, scope, body) =>
    fetch(url + target, { method, body, headers: { Authorization: `Bearer ${tokens[scope]}` } });

  const validator = new Validator();
  assert.deepEqual(await validator.validate(await (await send("get", "/openapi.json", 1)).json()), {
    valid: true,
  });
  const { paths } = validator.resolveRefs();
  const ajv = addFormats(new Ajv({ strict: false }));
  const conforms = (schema, value, what) =>
    assert.ok(ajv.validate(closed(schema), value), `${what}: ${JSON.stringify([ajv.errors, value])}`);
  const untried = new Set(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method} ${path}`),
    ),
  );

  async function call(target, body, status = 200) {
    const [path, query] = target.split("?");
    const method = body === undefined ? "get" : "post";
    const operation = paths[path][method];
    const isFile = typeof body === "string";
    for (const name of new URLSearchParams(query).keys())
      assert.ok(
        operation.parameters.some((one) => one.name === name),
        name,
      );
    if (operation.requestBody && !isFile)
      conforms(operation.requestBody.content["application/json"].schema, body, path);
    const bytes = isFile ? body : JSON.stringify(body);
    const scope = scopes.indexOf(operation["x-scope"]);
    if (scope > 0)
      assert.equal((await send(method, target, scope - 1, bytes)).status, scope === 1 ? 401 : 403, path);

    const response = await send(method, target, scope, bytes);
    const type = response.headers.get("content-type").split(";")[0];
    const reply = await (type === "application/json" ? response.json() : response.text());
    assert.equal(response.status, status, `${path}: ${JSON.stringify(reply)}`);
    conforms((operation.responses[status] ?? operation.responses.default).content[type].schema, reply, path);
    untried.delete(`${method} ${path}`);
    return reply;
  }

  const phone = (n) => `091000${String(n).padStart(4, "0")}`;
  const list = `phone\n${phone(1)}\n${phone(2)}\nnone1\n`;
  await call("/v1/watch", { phone: phone(5), reference: "LOAN-1" });
  await call("/v1/watch/file?replace&yes", `reference,phone\nLOAN-1,${phone(5)}\n`);
  for (const n of [5, 6])
    soden(
      "lender2",
      "add",
      "--phone",
      phone(n),
      "--listed",
      "2024-01-01",
      "--expires",
      "2099-01-01",
      "--wait",
    );
  await call("/v1/listings", { phone: [phone(3), phone(4)], category: "fraud", wait: true });
  await call("/v1/import", list, 400);
  const { plan } = await call("/v1/import?skip_invalid&replace&preview&rejected_rows=20", list);
  await call(`/v1/import?skip_invalid&replace&plan=${plan}`, `${list}none2\n`, 409);
  await call(`/v1/import?skip_invalid&rejects&sample&wait&replace&plan=${plan}`, list);
  assert.ok((await call("/v1/import?replace&preview", "phone\n")).stopped);
  assert.ok((await call("/v1/outline?content=borrowers", list)).problem);
  await call("/v1/listings/file?skip_invalid&dry_run", list);
  await call("/v1/listings/remove/file?skip_invalid&column=phone=1", list);
  await call("/v1/listings/remove", { phone: phone(9), count_paired: true });
  await call("/v1/sources?name=core&max_growth=50%25&every=1d&yes", list);
  await call("/v1/import?source=core&allow=growth,rejected", `phone\n${phone(7)}\n`);
  await call("/v1/sources");
  await call("/v1/undo", { wait: true });
  await call("/v1/sources/remove", { name: "core", withdraw: true });
  await call("/v1/hand-made/find", list);
  await call("/v1/accept", { lender: "lender2" }, 409);
  const rows = Array.from({ length: 20 }, (_, n) => `${phone(5 + (n % 2))},2025-01-${10 + n},${n % 2}\n`);
  for (const verb of ["evaluate", "train"])
    await call(`/v1/policy/${verb}`, `phone,date,repaid\n${rows.join("")}`);
  const loans = `phone,date,repaid,amount\n${rows.join("").replaceAll("\n", ",5\n")}`;
  await call("/v1/policy/evaluate?by_lender&html", loans);
  await call("/v1/policy/train?dry_run", loans);
  await call("/v1/policy/reload", {});
  const { check_id } = await call("/v1/check", { phone: phone(5), reference: "APP-1" });
  await call("/v1/check/batch", { people: [{ phone: phone(5), reference: "APP-1" }] });
  await call("/v1/screen?record", `reference,phone\nAPP-2,${phone(5)}\n`);
  await call("/v1/explain", { reference: "APP-1" });
  await call("/v1/notice", { check_id, name_lenders: true });
  await call("/v1/staff", { name: "someone", role: "auditor", expires: "30d" });
  const hook = await call("/v1/webhooks", { url: `${url}/healthz`, types: "surge" });
  await call("/v1/webhooks/test", { id: hook.id }, 502);
  await call("/v1/allowlist", { phone: phone(5), reason: "recycled" });
  await call("/v1/check", { phone: phone(5), mode: "sync", epsilon: "5m", skip_invalid: true });
  await call("/v1/check/batch", {
    people: [{ phone: phone(9) }, { phone: "x" }],
    clock: { lender2: 99 },
    timeout: 0,
  });
  assert.ok((await call("/v1/check/batch", { people: [{ phone: phone(99) }], compact: true })).usual);
  await call("/v1/screen?xlsx", list);

  const { disputes } = await call("/v1/disputes", { phone: phone(5), reason: "paid" });
  await call("/v1/disputes/cancel", { id: disputes[0].id });
  for (const [n, verb] of [
    [3, "uphold"],
    [4, "withdraw"],
  ]) {
    const { id } = soden("lender2", "dispute", "--phone", phone(n), "--reason", "paid").disputes[0];
    await eventually(
      async () => (await call("/v1/disputes/find", `phone\n${phone(n)}\n`)).disputes.length === 1,
    );
    await call(`/v1/disputes/${verb}`, { id, reply: "checked" });
  }
  const { proposal } = await call("/v1/members/propose", { action: "rotate_data_key" });
  await call("/v1/members/approve", { proposal });
  soden("f1", "init", "--name", "f1", "--follow", soden("lender1", "card").card);
  await call("/v1/followers", { card: soden("f1", "card").card });
  await call("/v1/tokens", { scope: "check", name: "spare" });
  for (const path of ["/v1/audit/show", "/v1/watch/remove"]) await call(path, { phone: phone(5) });
  for (const path of ["/v1/mute", "/v1/unmute"]) await call(path, { lender: "lender2" });
  for (const path of ["/v1/checkpoint", "/v1/dismiss", "/v1/audit/verify"]) await call(path, {});
  await call("/v1/console", {}, 403);

  await call("/v1/guard/rotate", { yes: true }, 409);
  const vote = (await call("/v1/guard/on", {})).proposal.proposal;
  await eventually(() => soden("lender2", "member", "approve", vote));
  soden("lender2", "guard", "on");
  const isGuarded = async () => (await call("/v1/guard")).state === "guarded";
  await eventually(isGuarded);
  await call("/v1/guard/quota", { name: "*", identifiers: 10 });
  await call("/v1/guard/grant", { name: "lender2", identifiers: 5 });
  await eventually(async () => (await call("/v1/check/batch", { people: [{ phone: phone(20) }] })).spent);
  assert.ok((await call("/v1/screen", `phone\n${phone(21)}\n`)).spent);
  await call("/v1/listings", { phone: phone(22) });
  assert.ok((await call("/v1/overlap?sample=5")).sample_spends);
  await call("/v1/overlap/sample", { sample: 5 });
  soden("lender2", "guard", "quota", "lender1", "0");
  for (const path of ["/v1/check", "/v1/audit/show"])
    assert.deepEqual((await call(path, { phone: phone(23) })).unasked, [{ lender: "lender2", why: "quota" }]);
  await call("/v1/check", { phone: phone(23), max_unasked: 1 });
  await call("/v1/guard/rotate", { yes: true, drop_lacking: false });
  await eventually(isGuarded);
  await call("/v1/guard/off", { yes: true });

  await call("/v1/signals/on", { yes: true });
  soden("lender2", "signals", "on");
  await call("/v1/signals/quota", { name: "lender2", identifiers: 7 });
  for (const path of ["/v1/borrowing", "/v1/borrowing/remove"]) await call(path, { phone: phone(30) });
  for (const path of ["/v1/borrowing/follow", "/v1/borrowing/unfollow"]) await call(path, {});
  assert.ok((await call("/v1/check", { phone: phone(30), applied: true })).signals.published);
  await call("/v1/check/batch", { people: [{ phone: phone(30), applied: true }] });
  assert.ok((await call("/v1/audit/show", { phone: phone(30) })).signals);
  await call("/v1/status");
  await call("/v1/signals/off", { yes: true });
  const category = { action: "add_category", name: "mule", rank: 2, protective: false, vi: "a", en: "b" };
  await call("/v1/members/propose", { ...category, dry_run: true });
  await call("/v1/listings", { phone: phone(30), amount: 5, days_past_due: 5, settled: "2025-01-01" }, 409);

  for (const operation of [...untried].filter((one) => one.startsWith("get ")))
    await call(operation.slice(4));
  await call("/v1/disputes?all");
  const { events, cursor } = await call("/v1/events?types=all");
  const earlier = (await call(`/v1/inbox?before=${cursor}`)).events;
  assert.deepEqual(earlier, events.slice(0, -1).reverse());
  await call("/v1/inbox/read", { cursor });
  assert.equal((await call("/v1/inbox?types=all")).read_to, cursor);
  await call("/v1/watch/remove", { reference: "LOAN-1" });
  await call("/v1/policy/undo", {});
  await call("/v1/webhooks/remove", { id: hook.id });
  await call("/v1/staff/remove", { name: "someone" });
  await call("/v1/erase", { phone: phone(6), yes: true });
  await call("/v1/allowlist/remove", { phone: phone(5) });
  await call("/v1/members/cancel", { proposal });
  await call("/v1/followers/remove", { name: "f1" });
  await call("/v1/tokens/revoke", { name: "spare" });
  assert.deepEqual([...untried], []);
});
