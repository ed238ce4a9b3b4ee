// `soden screen --xlsx`, between two openings in a real spreadsheet program.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";

import { file, folder, refusal, run, soden, testnet } from "./nodes.mjs";
import { cellsOf, workbook } from "./spreadsheet.mjs";

const screened = path.join(folder, "screened.xlsx");
const screen = (...words) => run("lender1", ["screen", ...words, "--xlsx", screened]);

const moment = [46095 + 9.5 / 24, "dd/mm/yyyy hh:mm"];
const rows = [
  ["SĐT", "Mã", "Lúc", "Giờ", "Tiền", "Ghi chú", "Đúng"],
  ["0913582746", "000123", moment, [9.5 / 24, "h:mm"], [1234567.891, "#,##0.00"], "=1+1", true],
  [
    [987654321, "0000000000"],
    [42, "00000"],
    [46095, "yyyy-mm-dd"],
    [1.5, "[h]:mm:ss"],
    [0.125, "0.0%"],
    ' <b> & "c" ',
    false,
  ],
  ["09x", "1E5", "14/03/2026", "-5", [-3e20, "General"], "Nguyễn\nThị", "TRUE"],
];

before(async () => {
  await testnet(1);
  soden("lender1", "add", "--phone", "0913582746");
});

test("every cell of a workbook is shown and stored as it was, beside its answer", async () => {
  const book = workbook("book.xlsx", { list: rows });
  const { status, out } = await screen(book);
  assert.deepEqual([status, out], [0, ""]);
  for (const format of ["preserve", "raw"]) {
    const own = cellsOf(screened, format).map((cells) => cells.slice(0, rows[0].length));
    assert.deepEqual(own, cellsOf(book, format));
  }
  const shown = cellsOf(screened);
  assert.deepEqual(shown[1].slice(0, 6), [
    "0913582746",
    "000123",
    "14/03/2026 09:30",
    "9:30",
    "1,234,567.89",
    "=1+1",
  ]);
  assert.deepEqual(shown[2].slice(0, 2), ["0987654321", "00042"]);
  assert.deepEqual(
    shown.map((cells) => cells[7]),
    ["verdict", "listed", "clear", "invalid"],
  );
  assert.match((await run("lender1", ["screen", screened])).err, /3 rows: 1 listed, 1 clear/);
});

test("a time of day survives in the CSV too, from every kind of workbook", async () => {
  for (const name of ["times.xlsx", "times.ods", "times.xls"]) {
    const book = workbook(name, {
      list: [
        ["phone", "at"],
        ["0913582746", [moment[0], "m/d/yy h:mm"]],
      ],
    });
    assert.match(
      (await run("lender1", ["screen", book])).out,
      /\n0913582746,2026-03-14 09:30:00,listed/,
      name,
    );
  }
});

test("a CSV's cells stay text, and one with no header gets one", async () => {
  await screen(
    file("bare.csv", "0913582746,007,@SUM(A1),a_x0041_b\n0987654321,1.500,+1,\n"),
    "--column",
    "phone=1",
  );
  const shown = cellsOf(screened).map((cells) => cells.slice(0, 3));
  assert.deepEqual(shown, [
    ["phone", "column 2", "column 3"],
    ["0913582746", "007", "@SUM(A1)"],
    ["0987654321", "1.500", "+1"],
  ]);
  assert.match((await run("lender1", ["screen", screened])).out, /,a_x0041_b,/);
});

test("a workbook is neither written over its own source, nor left half made", async () => {
  const list = file("own.csv", "phone\n0913582746\n");
  assert.equal(await refusal("lender1", ["screen", list, "--xlsx", list]), "usage");
  const earlier = fs.readFileSync(screened);
  assert.equal((await screen(file("broken.csv", 'phone,note\n0913582746,"open\n'))).status, 2);
  assert.deepEqual(fs.readFileSync(screened), earlier);
});
