import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { eventually, file, folder, freePorts, nationalId, phone, program, released, root } from "./nodes.mjs";

const names = ["ada", "ben", "cy", "dan"];
const page = fs.readFileSync(path.join(root, "docs/procedures.md"), "utf8");
const [upgrade, downgrade, removal, rekeying, sale, acceptance, ...untried] = [
  ...page.matchAll(/^```console\n(.*?)\n^```/gms),
].map((match) => match[1]);
assert.deepEqual(untried, []);

const daemons = new Map();
const shellOf = (name) => {
  const home = path.join(folder, name);
  return { cwd: folder, encoding: "utf8", env: { HOME: home, PATH: `${home}/bin:${process.env.PATH}` } };
};
const shell = (name, line) => spawnSync("bash", ["-c", line], shellOf(name));
const soden = (name, words) => JSON.parse(shell(name, `soden --json ${words}`).stdout);
const listers = (name, n) =>
  soden(name, `check --phone ${phone(n)}`)
    .matches.map((match) => match.lender)
    .join(" ");
const agree = (members) =>
  eventually(() => {
    const all = members.map((name) => soden(name, "status"));
    return all.every(
      (one) =>
        one.ready && one.content_hash === all[0].content_hash && one.roster_version === all[0].roster_version,
    );
  });

async function stop(name) {
  daemons.get(name).kill();
  await once(daemons.get(name), "exit");
  daemons.delete(name);
}
after(() => Promise.all([...daemons.keys()].map(stop)));

/** Types each line at its prompt. The ID is read from `member list`. */
async function perform(block, afterEach = () => {}) {
  let printed = "";
  for (const typed of block.split("\n")) {
    let [, name, line] = typed.match(/^(\w+)\$ (.*)$/);
    if (line === "# stop the node") {
      await stop(name);
    } else if (line === "soden run &") {
      daemons.set(name, spawn("bash", ["-c", "exec soden run"], { ...shellOf(name), stdio: "ignore" }));
      await eventually(() => soden(name, "status"));
    } else {
      if (line.includes(" ID ")) {
        await eventually(() => soden(name, "member list").proposals.length === 1);
        line = line.replace("ID", soden(name, "member list").proposals[0].proposal);
      }
      const { status, stdout, stderr } = shell(name, line);
      assert.equal(status, 0, `${typed}\n${stderr}`);
      printed += stdout;
    }
    await afterEach(typed);
  }
  return printed;
}

const rows = (first, end) =>
  Array.from(
    { length: end - first },
    (_, at) => `HD-${first + at},${phone(first + at)},${nationalId(first + at)},late,2025-02-03,2029-02-03\n`,
  ).join("");
const table = (name, first, end) =>
  file(name, `contract,phone,national_id,category,listed,expires\n${rows(first, end)}`);

test(
  "a consortium of the last release is upgraded, loses a member and trades a portfolio, as the page prints it",
  { skip: !fs.existsSync(released) },
  async (t) => {
    const port = await freePorts(names.length);
    fs.mkdirSync(path.join(folder, "new"));
    fs.symlinkSync(program, path.join(folder, "new/soden"));
    for (const [index, name] of names.entries()) {
      fs.mkdirSync(path.join(folder, name, "bin"), { recursive: true });
      fs.copyFileSync(released, path.join(folder, name, "bin/soden"));
      await perform(
        `${name}$ soden init --name ${name} --listen 127.0.0.1:${port + index} ${index ? "" : "--found club --region VN"}\n${name}$ soden card > ${name}.card`,
      );
      if (index > 0) await perform(`${name}$ soden join ada.card`);
      await perform(`${name}$ soden run &`);
      if (index > 0)
        await perform(
          `ada$ soden member add ${name}.card --yes${index > 1 ? "\nben$ soden member approve ID --yes" : ""}`,
        );
      await agree(names.slice(0, index + 1));
      await perform(
        `${name}$ soden import ${table(index ? `${name}.csv` : "blacklist.csv", 100 * index, 100 * index + 50)} --wait`,
      );
    }
    table("borrowers.csv", 300, 305);
    await perform(`ada$ soden watch borrowers.csv\nada$ soden allow --phone ${phone(100)} --reason paid`);

    await t.test("upgrading, and going back", async () => {
      await perform(upgrade);
      await perform(`ada$ soden add --phone ${phone(900)} --wait`);
      await perform(downgrade);
      await agree(names);
      assert.equal(listers("ada", 900), "ada");
      for (const [index, name] of names.entries()) {
        await perform(upgrade.replaceAll("ada$", `${name}$`).replaceAll("-upgrade", `-${name}`));
        await perform(`dan$ soden add --phone ${phone(901 + index)} --wait`);
        assert.deepEqual(
          names.map((one) => listers(one, 901 + index)),
          ["dan", "dan", "dan", "dan"],
        );
      }
      assert.equal(soden("ada", `erase --phone ${phone(100)} --yes`).erased.allowances, 1);
      assert.equal(soden("ada", "audit verify").erased, 1);
    });

    const survivors = names.slice(0, 3);
    await t.test("a bankruptcy", async () => {
      await stop("dan");
      const awaitVote = (typed) => /^cy.*approve/.test(typed) && agree(survivors);
      assert.match(await perform(removal, awaitVote), /dan is no longer a member: 104 listings gone/);
      assert.equal(
        soden("ben", "events").events.filter((one) => one.type === "withdrawn" && one.same_person).length,
        10,
      );
      await perform(rekeying, (typed) => typed.includes("approve") && agree(survivors));
      assert.deepEqual(
        [listers("cy", 300), listers("cy", 1), soden("ada", "status").marking_epoch],
        ["", "ada", 1],
      );
    });

    await t.test("a sale, during which nobody is clear", async () => {
      table("sold.csv", 110, 150);
      table("kept-borrowers.csv", 100, 110);
      await perform(sale, (typed) => assert.notEqual(listers("ada", 120), "", typed));
      const [match, ...others] = soden("ada", `check --phone ${phone(120)}`).matches;
      assert.deepEqual(
        [match.lender, match.listed, match.expires, others],
        ["cy", "2025-02-03", "2029-02-03", []],
      );
      assert.equal(soden("ben", "import --replace ben.csv --yes").held_back, 80);
      await perform(acceptance);
    });
  },
);
