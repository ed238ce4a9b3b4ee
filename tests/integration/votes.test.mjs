// A proposal that is made again, among members of which one runs the last release.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { eventually, folder, freePorts, program, released, soden, start, stop } from "./nodes.mjs";

const oldest = fs.existsSync(released) ? released : program;
const names = ["lender1", "lender2", "lender3", "lender4"];
const proposalsAt = (name) => soden(name, "member", "list").proposals;
const votesAt = (name) => proposalsAt(name).map(({ proposal, approvers }) => [proposal, ...approvers.sort()]);

test("no vote for a cancelled proposal counts for the next, which an older release can pass", async () => {
  execFileSync(oldest, ["testnet", "--nodes", "4", "--base-port", await freePorts(4), folder]);
  for (const name of names) await start(name, name === "lender4" ? oldest : program);
  const first = soden("lender1", "member", "rotate-data-key").proposal;
  await eventually(() => soden("lender2", "member", "approve", first));
  await eventually(() => ["lender1", "lender3"].every((name) => proposalsAt(name)[0].approvers.length === 2));
  await stop("lender2");
  soden("lender1", "member", "cancel", first);
  await eventually(() => proposalsAt("lender3").length === 0);

  // Another member proposes it, so only the absent one's note shows that it was made before.
  const { proposal, approvers } = soden("lender3", "member", "rotate-data-key");
  assert.notEqual(proposal, first);
  assert.deepEqual(approvers, ["lender3"]);
  await start("lender2");
  for (const name of names)
    await eventually(() => (assert.deepEqual(votesAt(name), [[proposal, "lender3"]]), true));

  assert.equal(soden("lender1", "member", "rotate-data-key").proposal, proposal);
  soden("lender4", "member", "approve", proposal);
  for (const name of names) await eventually(() => soden(name, "status").roster_version === 1);
});

test("a proposer's second try is new even when it has seen no vote for its first", () => {
  const first = soden("lender1", "member", "rotate-data-key").proposal;
  soden("lender1", "member", "cancel", first);
  assert.notEqual(soden("lender1", "member", "rotate-data-key").proposal, first);
});
