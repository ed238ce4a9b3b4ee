// Real `soden` processes on loopback, in a folder that goes when the tests end.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const program = process.env.SODEN;
export const released = process.env.SODEN_RELEASED;
export const root = path.join(fileURLToPath(import.meta.url), "../../..");
export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "soden-"));
const daemons = new Map();

after(async () => {
  for (const name of daemons.keys()) await stop(name);
  fs.rmSync(folder, { recursive: true, force: true });
});

/** The first of `count` consecutive ports that are free, below those that the system gives out by itself. */
export async function freePorts(count) {
  for (;;) {
    const first = 10_000 + Math.floor(Math.random() * 9_000);
    const servers = Array.from({ length: count }, (_, at) =>
      net.createServer().listen(first + at, "127.0.0.1"),
    );
    const bound = await Promise.allSettled(servers.map((server) => once(server, "listening")));
    await Promise.all(servers.map((server) => new Promise((closed) => server.close(closed))));
    if (bound.every(({ status }) => status === "fulfilled")) return first;
  }
}

export const soden = (name, ...words) =>
  JSON.parse(
    execFileSync(program, ["--dir", path.join(folder, name), "--json", "--yes", ...words], {
      stdio: "pipe",
      maxBuffer: Infinity,
    }),
  );

/** Runs a command as it is given, without holding up a server in this process. */
export const run = (name, words, env = {}) =>
  new Promise((done) =>
    execFile(
      program,
      ["--dir", path.join(folder, name), ...words],
      { env: { ...process.env, ...env }, maxBuffer: Infinity },
      (failure, out, err) => done({ status: failure?.code ?? 0, out, err }),
    ),
  );

/** The code of the error with which a command fails, or "none". */
export async function refusal(name, words, env) {
  const { status, err } = await run(name, ["--json", ...words], env);
  return status === 2 ? JSON.parse(err).error.code : "none";
}

export const phone = (n) => `091${String(n).padStart(7, "0")}`;
export const nationalId = (n) => `001088${String(n).padStart(6, "0")}`;

export const auditOf = async (name) =>
  (await run(name, ["audit", "export"])).out
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Adds to soden.toml, has the node take that, and returns a function that puts it back. */
export function configure(name, lines) {
  const config = path.join(folder, name, "soden.toml");
  const before = fs.readFileSync(config);
  fs.appendFileSync(config, lines);
  const undo = () => {
    fs.writeFileSync(config, before);
    soden(name, "policy", "reload");
  };
  try {
    soden(name, "policy", "reload");
  } catch (failure) {
    undo();
    throw failure;
  }
  return undo;
}

export async function eventually(holds) {
  for (const deadline = Date.now() + 60_000; ; await setTimeout(50)) {
    try {
      return assert.ok(await holds(), String(holds));
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
    }
  }
}

export async function start(name, which = program) {
  daemons.set(name, spawn(which, ["run", "--dir", path.join(folder, name)], { stdio: "ignore" }));
  await eventually(() => soden(name, "status"));
}

export async function stop(name, signal = "SIGTERM") {
  const daemon = daemons.get(name);
  daemons.delete(name);
  daemon.kill(signal);
  await once(daemon, "exit");
}

/** Kills a node, and starts it from a backup that it makes first, or from an earlier one. */
export async function restore(name, backup = backUp(name)) {
  await stop(name, "SIGKILL");
  fs.rmSync(path.join(folder, name, "store"), { recursive: true });
  soden(name, "restore", backup);
  await start(name);
  await eventually(() => soden(name, "status").ready);
}

export function backUp(name) {
  const backup = path.join(folder, `${name}.backup`);
  soden(name, "backup", backup);
  return backup;
}

export async function follower(name, which = program) {
  execFileSync(
    which,
    ["--dir", path.join(folder, name), "init", "--name", name, "--follow", soden("lender1", "card").card],
    { stdio: "pipe" },
  );
  const port = await freePorts(1);
  fs.appendFileSync(path.join(folder, name, "soden.toml"), `[tcp]\nhttp = "127.0.0.1:${port}"\n`);
  soden("lender1", "follower", "add", soden(name, "card").card);
  await start(name, which);
  await eventually(() => soden(name, "status").ready);
  return `http://127.0.0.1:${port}`;
}

export const post = (url, token, body) =>
  fetch(url, { method: "POST", body: JSON.stringify(body), headers: { Authorization: `Bearer ${token}` } });

/** Starts lender1 to lenderN, and returns the URL of lender1's HTTP on TCP. */
export async function testnet(size, ...options) {
  const port = await freePorts(size + 1);
  execFileSync(program, ["testnet", "--nodes", size, "--base-port", port, ...options, folder]);
  fs.appendFileSync(path.join(folder, "lender1/soden.toml"), `[tcp]\nhttp = "127.0.0.1:${port + size}"\n`);
  for (let n = 1; n <= size; ++n) await start(`lender${n}`);
  await eventually(() =>
    soden("lender1", "status").lenders.every(({ connected, stale }) => connected && !stale),
  );
  return `http://127.0.0.1:${port + size}`;
}

export function file(name, content) {
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}
