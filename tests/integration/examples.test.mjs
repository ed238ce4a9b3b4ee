import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { folder, freePorts, program, root, soden, testnet } from "./nodes.mjs";

test("the curl, Python and Node.js examples get the decision, and do not allow when they get none", async () => {
  const url = await testnet(1);
  soden("lender1", "add", "--phone", "0913582746");
  const { token } = soden("lender1", "token", "create", "--scope", "check");
  const run = (name, phone, secret = token) =>
    spawnSync(path.join(root, "docs/examples", name), [phone], {
      env: { ...process.env, SODEN_URL: url, SODEN_TOKEN: secret },
      encoding: "utf8",
    });

  assert.equal(JSON.parse(run("check.sh", "0913582746").stdout).verdict, "listed");
  assert.notEqual(run("check.sh", "0913582746", "wrong").status, 0);
  for (const name of ["check.py", "check.mjs"]) {
    assert.equal(run(name, "0913582746").stdout, "review\nan identifier is listed (lender1)\n");
    assert.equal(run(name, "0987654321").stdout, "allow\n");
    assert.match(run(name, "0987654321", "wrong").stdout, /^review\n/);
  }
});

test("a lender's day runs as its page prints it", async () => {
  const page = fs.readFileSync(path.join(root, "docs/day.md"), "utf8");
  const blocks = (language) =>
    [...page.matchAll(new RegExp("^```" + language + "\n(.*?)^```", "gms"))].map((match) => match[1]);
  const script = blocks("sh")
    .join("")
    .replace("7400", await freePorts(3))
    .replaceAll("/tmp/day", path.join(folder, "day"));
  // `check` exits 1 for someone who is listed, so only an error stops the script.
  const guard = `trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT; trap '[ $? = 1 ] || exit 2' ERR\n`;
  const env = { ...process.env, PATH: `${path.dirname(program)}:${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", guard + script], {
    cwd: root,
    env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);

  // What differs from run to run is masked on both sides.
  const plain = (text) =>
    text
      .replace(
        /\d{4}-\d\d-\d\d(T\S+)?|\b[0-9a-f]{16,}\b|uid=\d+ pid=\d+|\b\d+(s\b| records)|risk \d+%|\(\d+%\)/g,
        "_",
      )
      .replace(/ +/g, " ");
  const shown = blocks("text").join("").split("\n");
  assert.ok(shown.length > 20);
  for (const line of shown) assert.ok(plain(stdout).includes(plain(line)), `${line}\nis not in\n${stdout}`);
});
