// Gnumeric, as the spreadsheet program that makes a user's workbook and opens soden's.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { file, folder } from "./nodes.mjs";

const convert = (...words) =>
  execFileSync("ssconvert", words, { stdio: "pipe", env: { ...process.env, LC_ALL: "C.UTF-8" } });

const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A cell is text, a truth, or a number and its format. */
function cellXml(cell, row, column) {
  const type = typeof cell === "string" ? 60 : typeof cell === "boolean" ? 20 : 40;
  const value = type === 40 ? cell[0] : type === 20 ? String(cell).toUpperCase() : escaped(cell);
  return `<Cell Row="${row}" Col="${column}" ValueType="${type}">${value}</Cell>`;
}

const styleXml = (cell, row, column) =>
  Array.isArray(cell)
    ? `<StyleRegion startCol="${column}" endCol="${column}" startRow="${row}" endRow="${row}">` +
      `<Style Format="${escaped(cell[1])}"/></StyleRegion>`
    : "";

/** Saves sheets, each a list of rows by its name, in the format that the name's ending gives. */
export function workbook(name, sheets) {
  const each = (rows, xmlOf) =>
    rows.flatMap((cells, row) => cells.map((cell, column) => xmlOf(cell, row, column))).join("");
  const bodies = Object.entries(sheets).map(
    ([title, rows]) =>
      `<Sheet><Name>${title}</Name><Styles>${each(rows, styleXml)}</Styles><Cells>${each(rows, cellXml)}</Cells></Sheet>`,
  );
  const xml =
    '<?xml version="1.0" encoding="UTF-8"?><Workbook xmlns="http://www.gnumeric.org/v10.dtd">' +
    `<Sheets>${bodies.join("")}</Sheets></Workbook>`;
  convert(file("made.gnumeric", xml), path.join(folder, name));
  return path.join(folder, name);
}

/** The first sheet's cells, as they are shown or, with `raw`, as they are stored. */
export function cellsOf(book, format = "preserve") {
  const [opened, text] = ["opened.xlsx", "opened.txt"].map((name) => path.join(folder, name));
  fs.copyFileSync(book, opened);
  convert(
    "-T",
    "Gnumeric_stf:stf_assistant",
    "-O",
    `format=${format} separator=| quoting-mode=never eol=windows`,
    opened,
    text,
  );
  const lines = fs.readFileSync(text, "utf8").split("\r\n").slice(0, -1);
  return lines.map((line) => line.split("|"));
}
