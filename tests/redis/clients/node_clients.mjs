// Uses a node through node-redis and ioredis, in both protocols. The argument is the path of its resp.sock.

import assert from "node:assert/strict";
import { argv } from "node:process";

import IoRedis from "ioredis";
import { createClient } from "redis";

const path = argv[2];
const absent = "0913999999";

for (const protocol of [2, 3]) {
  const phone = `091300000${protocol}`;
  const client = await createClient({ socket: { path }, RESP: protocol, name: "loans" }).connect();
  assert.equal(await client.bf.add("black:list", phone), true);
  assert.deepEqual(await client.bf.mExists("phone", [phone, absent]), [true, false]);
  assert.deepEqual(await client.smIsMember("phone", [absent, phone]), [0, 1]);
  assert.deepEqual(await client.multi().sAdd("phone", absent).sRem("phone", absent).exec(), [1, 1]);
  await assert.rejects(client.sIsMember("other", phone), /names no kind/);
  await client.close();
}

for (const protocol of [2, 3]) {
  const phone = `091300001${protocol}`;
  const client = new IoRedis({ path, protocol, retryStrategy: () => null });
  const replies = await client.pipeline().sadd("black:list", phone).sismember("phone", phone).exec();
  assert.deepEqual(replies, [
    [null, 1],
    [null, 1],
  ]);
  assert.deepEqual(await client.smismember("phone", absent, phone), [0, 1]);
  assert.equal(JSON.parse(await client.call("SODEN.CHECK", "phone", phone)).verdict, "listed");
  await assert.rejects(client.sismember("phone", "0913xxx746"), /INVALID/);
  assert.equal(await client.quit(), "OK");
}
