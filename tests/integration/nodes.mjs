// Real `soden` processes on loopback, in a folder that goes when the tests end.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const program = process.env.SODEN;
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
    execFileSync(program, ["--dir", path.join(folder, name), "--json", "--yes", ...words], { stdio: "pipe" }),
  );

export async function eventually(holds) {
  for (const deadline = Date.now() + 60_000; ; await setTimeout(50)) {
    try {
      return assert.ok(await holds(), String(holds));
    } catch (failure) {
      if (Date.now() > deadline) throw failure;
    }
  }
}

export async function start(name) {
  daemons.set(name, spawn(program, ["run", "--dir", path.join(folder, name)], { stdio: "ignore" }));
  await eventually(() => soden(name, "status"));
}

export async function stop(name) {
  const daemon = daemons.get(name);
  daemons.delete(name);
  daemon.kill();
  await once(daemon, "exit");
}

/** Starts lender1 to lenderN, and returns the URL of lender1's HTTP on TCP. */
export async function testnet(size) {
  const port = await freePorts(size + 1);
  execFileSync(program, ["testnet", "--nodes", size, "--base-port", port, folder]);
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
