// The console's Vietnamese, held to what the daemon's source can say.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { codes } from "../../daemon/console/phrases/codes.js";
import { failures } from "../../daemon/console/phrases/failures.js";
import { terms } from "../../daemon/console/phrases/terms.js";
import { vietnamese } from "../../daemon/console/phrases/vietnamese.js";
import { root } from "./nodes.mjs";

/** The files at or under these paths, with adjacent string literals joined. */
const sourceOf = (ending, ...places) =>
  places
    .map((place) => path.join(root, place))
    .flatMap((place) =>
      place.endsWith(ending)
        ? [place]
        : fs.readdirSync(place, { recursive: true }).map((name) => path.join(place, name)),
    )
    .filter((name) => name.endsWith(ending))
    .map((name) => fs.readFileSync(name, "utf8").replace(/"\s*\n\s*"/g, ""))
    .join("\n");

function found(source, pattern, least) {
  const all = [...new Set([...source.matchAll(pattern)].map((match) => match[1]))];
  assert.ok(all.length >= least, `${pattern} found ${all.length}`);
  return all;
}

const lacking = (names, table) => names.filter((name) => !table[name]?.[1]);

/** As `stock_phrase` does. */
const codeOf = (text) =>
  text
    .split(";")[0]
    .toLowerCase()
    .replace(/[^a-z0-9 ]/g, "")
    .replace(/ +/g, "_");

const known = sourceOf("pp", "daemon/core/known_sentences.cpp");

test("every code of a phrase has its Vietnamese", () => {
  const said = found(sourceOf("pp", "daemon", "keys"), /\bphrase\(\s*"(\w+)"/g, 150);
  assert.deepEqual(lacking([...said, ...found(known, /\{"(\w+)",/g, 30)], codes), []);
});

test("no wording asks for an argument that its phrase lacks", () => {
  const said = [...sourceOf("pp", "daemon", "keys").matchAll(/\bphrase\(\s*"(\w+)",\s*"([^"]*)"/g)];
  for (const [, code, english] of [...said, ...known.matchAll(/\{"(\w+)",\s+"([^"]*)"/g)]) {
    const places = [...english.matchAll(/\{(\d?)/g)].map(([, digit], at) => Number(digit || at));
    for (const [, wanted] of codes[code].join().matchAll(/\{(\d)/g))
      assert.ok(places.includes(Number(wanted)), `${code} has no argument ${wanted}`);
  }
});

test("every refusal of a cell, cause for leaving a row off, and doubt has its Vietnamese", () => {
  const cells = ["canonical", "forms", "phone", "tel_link", "world_email", "world_phone"].map(
    (name) => `daemon/identifiers/${name}.cpp`,
  );
  const refusals = /"((?:is|has|does|needs|lacks|holds|starts|looks|could|takes) [^"{]+)"/g;
  const rows = ["row_reader", "row_filter", "furniture"].map((name) => `daemon/tables/${name}.cpp`);
  const stock = [
    ...found(
      sourceOf("pp", ...cells, "daemon/tables/date_cell.cpp", "daemon/tables/details.cpp"),
      refusals,
      45,
    ),
    ...found(sourceOf("pp", ...rows), /(?<!phrase\("\w+",\s+)"(the row [^"{]+)"/g, 8),
    ...found(sourceOf("pp", "daemon/core/sync_state.cpp"), /"\w+",\s+"([^"]+;[^"]+)"/g, 10),
  ];
  assert.deepEqual(lacking(stock.map(codeOf), codes), []);
});

test("every error that a service can give has its Vietnamese", () => {
  const source = sourceOf(
    "pp",
    "daemon/services",
    "daemon/core",
    "daemon/risk",
    "daemon/tables",
    "daemon/http/routes",
  );
  const ofTheCommandLine = ["cannot_listen", "unknown_follower"];
  assert.deepEqual(lacking(found(source, /Error\{\s*"(\w+)"/g, 40), failures).sort(), ofTheCommandLine);
});

test("each sentence that is known by its text is still said so", () => {
  const source = sourceOf("pp", "daemon", "net", "keys").replace(known, "");
  // Some are put together from parts.
  const parts = /\{\}|^that cannot be proposed: |^the (?=\{\} )|[;.]$/;
  for (const start of found(known, /\{"\w+",\s+"([^"]+)"/g, 30))
    for (const piece of start.split(parts)) assert.ok(source.includes(piece.trim()), `${start}: ${piece}`);
});

test("the Vietnamese has the English's values, and nothing that the page no longer says", () => {
  const slots = (text) => [...text.matchAll(/\{\d\}/g)].map(String).sort();
  const said = found(sourceOf(".js", "daemon/console"), /\bt\(\s*"([^"]+)"/g, 400);
  assert.deepEqual(Object.keys(vietnamese).sort(), said.sort());
  for (const [english, own] of Object.entries(vietnamese))
    assert.deepEqual(slots(own), slots(english), english);
  for (const pair of Object.values(terms).flatMap(Object.values)) assert.ok(pair[0] && pair[1], String(pair));
});

test("no refusal reads as the decision to deny", () => {
  for (const [, text] of Object.values(failures)) assert.doesNotMatch(text, /từ chối/i);
});
