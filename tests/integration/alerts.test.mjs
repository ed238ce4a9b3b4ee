import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { Webhook } from "standardwebhooks";

import {
  configure,
  eventually,
  file,
  folder,
  nationalId,
  phone,
  refusal,
  restore,
  run,
  soden,
  start,
  stop,
  testnet,
} from "./nodes.mjs";

await testnet(3);
const events = (...words) => soden("lender1", "events", ...words).events;
const alerts = (type, name = "lender1") => soden(name, "events", "--types", type).events;
const disputes = (name) => soden(name, "dispute", "list", "--all").disputes;
const isDisputed = async (n) =>
  JSON.parse((await run("lender1", ["--json", "check", "--phone", phone(n)])).out).matches[0].disputed;

/** Verifies each delivery with the specification's own library, and replies with its `status`. */
async function receiver(tls, ...options) {
  const self = { status: 204, taken: [], refused: [] };
  const handle = async (request, response) => {
    const message = new Webhook(self.secret).verify(await text(request), request.headers);
    (self.status === 204 ? self.taken : self.refused).push({ id: request.headers["webhook-id"], ...message });
    response.writeHead(self.status, { Location: "/elsewhere" }).end();
  };
  const server = (tls ? https.createServer(tls, handle) : http.createServer(handle)).listen(0, "127.0.0.1");
  await once(server, "listening");
  after(() => server.close().closeAllConnections());
  const url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}/path-secret`;
  return Object.assign(self, soden("lender1", "webhook", "add", url, ...options));
}

const everything = await receiver();
const delivered = (to) => [
  ...new Map(to.taken.filter((one) => one.type !== "test").map((one) => [one.id, one.data])).values(),
];

test("events say same_person, and unwatching one borrower leaves another with the same phone", async () => {
  const book = [
    ["A", 1, 1],
    ["B", 1, 2],
    ["C", 3, 3],
  ].map(([name, p, id]) => `${name},${phone(p)},${nationalId(id)}\n`);
  soden("lender1", "watch", file("book.csv", `reference,phone,national_id\n${book.join("")}`));
  const story = (...words) =>
    events(...words)
      .map((one) => `${one.reference} ${one.kind} ${one.type} ${one.same_person}`)
      .sort();
  soden("lender2", "add", "--phone", phone(1), "--national-id", nationalId(1), "--wait");
  assert.deepEqual(story(), ["A national_id listed true", "A phone listed true", "B phone listed false"]);
  assert.deepEqual(soden("lender1", "unwatch", "--reference", "B"), { removed: 2, watched: 4 });
  assert.deepEqual(soden("lender1", "unwatch", "--reference", "B", "--phone", phone(1)), {
    removed: 0,
    watched: 4,
  });
  const cursor = String(events().at(-1).cursor);
  soden("lender2", "remove", "--phone", phone(1), "--national-id", nationalId(1), "--wait");
  assert.deepEqual(story("--after", cursor), ["A national_id withdrawn true", "A phone withdrawn true"]);
});

test("a dispute raises alerts at both lenders, names the contract, and once upheld stays settled for everyone", async () => {
  const list = file("list.csv", `Số hợp đồng,SĐT\nHD-7,${phone(7)}\nHD-8,${phone(8)}\n,${phone(9)}\n`);
  soden("lender2", "import", list, "--wait");
  const reason = "Đã trả 125500750 VND, còn 1.250.000.000 đồng";
  const dispute = (name, n) => soden(name, "dispute", "--phone", phone(n), "--reason", reason).disputes[0].id;
  const id = dispute("lender1", 8);
  await eventually(() => isDisputed(8));
  const [found] = soden("lender2", "dispute", "list", "--file", list).disputes;
  assert.deepEqual([found.lines, found.references, found.reason], [[3], ["HD-8"], reason]);
  soden("lender2", "dispute", "uphold", id);
  await eventually(() => disputes("lender1")[0].state === "upheld");
  for (const [name, direction] of [
    ["lender1", "sent"],
    ["lender2", "received"],
  ]) {
    assert.deepEqual(
      alerts("dispute_opened,dispute_closed", name).map((one) => [
        one.type,
        one.dispute,
        one.direction,
        one.state,
      ]),
      [
        ["dispute_opened", id, direction, "open"],
        ["dispute_closed", id, direction, "upheld"],
      ],
    );
  }

  await restore("lender2");
  assert.equal(
    await refusal("lender1", ["dispute", "--phone", phone(8), "--reason", "again"]),
    "dispute_settled",
  );
  const clock = soden("lender2", "status").clock.lender2;
  dispute("lender3", 8);
  await eventually(() => disputes("lender3")[0].state === "upheld");
  assert.match(disputes("lender3")[0].reply, /Already reviewed/);
  assert.deepEqual([await isDisputed(8), soden("lender2", "status").clock.lender2], [false, clock]);
  dispute("lender3", 7);
  await eventually(() => isDisputed(7));
});

test("an overdue import and a low quota are each raised once, through a restart", async () => {
  soden("lender1", "source", "save", "core", file("own.csv", `phone\n${phone(20)}\n`), "--every", "1s");
  const { proposal } = soden("lender2", "guard", "on").proposal;
  await eventually(() => soden("lender1", "member", "approve", proposal));
  await eventually(() => soden("lender2", "guard", "status").state === "guarded");
  await eventually(() => soden("lender1", "guard", "status").lists[0].covered === 4);
  soden("lender2", "guard", "quota", "lender1", "4");
  const expected = [[["core"]], [["lender2", "ours", 4, 0]], [["lender1", "theirs", 4, 0]]];
  const quota = (name) => alerts("quota_low", name).map((one) => [one.lender, one.side, one.quota, one.left]);
  const raised = () => [
    alerts("import_overdue").map((one) => [one.source]),
    quota("lender1"),
    quota("lender2"),
  ];
  await eventually(() => JSON.stringify(raised()) === JSON.stringify(expected));
  await stop("lender1");
  await start("lender1");
  await setTimeout(2500);
  assert.deepEqual(raised(), expected);
});

test("a dead receiver shows in status and loses nothing, through retention, a kill and a restore", async () => {
  const dead = await receiver(undefined, "--after", "0");
  dead.status = 302;
  await eventually(() => dead.refused.length >= 2);
  assert.equal(dead.refused[0].id, dead.refused[1].id);
  assert.equal(await refusal("lender1", ["webhook", "test", dead.id]), "webhook_failed");
  const all = events("--types", "all");
  const status = soden("lender1", "status");
  assert.ok(
    status.warnings.some(
      (one) => one.includes(`${dead.id} at`) && one.includes(`302), with ${all.length} waiting`),
    ),
  );
  assert.doesNotMatch(JSON.stringify(status), /path-secret/);

  const undo = configure("lender1", '[retention]\nevents = "1s"\n');
  await restore("lender1");
  assert.deepEqual(events("--types", "all"), all);
  dead.status = 204;
  assert.equal(await refusal("lender1", ["webhook", "test", dead.url]), "none");
  await eventually(() => delivered(dead).length === all.length);
  assert.deepEqual(delivered(dead), all);
  await eventually(() => events("--types", "all").length === 0);
  assert.deepEqual(delivered(everything), all);
  assert.deepEqual(
    soden("lender1", "webhook", "list").webhooks.map((one) => [one.waiting, one.failure]),
    [
      [0, null],
      [0, null],
    ],
  );
  undo();
  soden("lender1", "webhook", "remove", dead.id);
});

test("a removal is told over TLS to a webhook that wants only that, and a reader that does not ask sees no alert", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(folder, name));
  execFileSync(
    "openssl",
    `req -x509 -newkey ed25519 -nodes -subj /CN=receiver -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${cert}`.split(
      " ",
    ),
    { stdio: "pipe" },
  );
  const tls = { key: fs.readFileSync(key), cert: fs.readFileSync(cert) };
  const untrusted = await receiver(tls);
  assert.equal(await refusal("lender1", ["webhook", "test", untrusted.id]), "webhook_failed");
  const trusted = await receiver(tls, "--ca", cert, "--types", "member_removed");

  soden("lender2", "add", "--phone", phone(3), "--national-id", nationalId(3), "--wait");
  const { proposal } = soden("lender1", "member", "remove", "lender2");
  await eventually(() => soden("lender3", "member", "approve", proposal));
  await eventually(() => trusted.taken.length > 0);
  assert.deepEqual(
    trusted.taken.map(({ type, data }) => [type, data.lender, data.listings]),
    [["member_removed", "lender2", 5]],
  );
  assert.deepEqual(
    events().map((one) => `${one.reference} ${one.type} ${one.same_person}`),
    ["C listed true", "C listed true", "C withdrawn true", "C withdrawn true"],
  );
  assert.match(
    (await run("lender1", ["events", "--types", "all"])).out,
    /lender2 is no longer a member: 5 listings gone/,
  );
  assert.deepEqual(untrusted.taken, []);
  for (const url of [everything.url.replace("127.0.0.1", "0.0.0.0"), `file://${key}`, "not a URL"])
    assert.equal(await refusal("lender1", ["webhook", "add", url]), "bad_request", url);
});
