import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { file, phone, refusal, restore, run, soden, testnet } from "./nodes.mjs";

// Of 1,000 borrowers every tenth fails. lender2 lists 80 of those and 20 others, lender3 is junk, and lender4 knows 5.
await testnet(4);
const numbers = Array.from({ length: 1000 }, (_, n) => n);
const fails = (n) => n % 10 === 0;
const lists = {
  lender2: (n) => (fails(n) ? n < 800 : n % 50 === 1),
  lender3: (n) => n >= 500,
  lender4: (n) => fails(n) && n < 50,
};
for (const [lender, has] of Object.entries(lists)) {
  const rows = numbers.filter(has).map((n) => `${phone(n)},2025-01-01\n`);
  soden(lender, "import", file("list.csv", `phone,listed\n${rows.join("")}`), "--wait");
}
const loans = (amount) =>
  file(
    "loans.csv",
    `SĐT;Ngày vay;Nợ xấu${amount ? ";Số tiền vay (VNĐ)" : ""}\n` +
      numbers
        .map((n) => `${phone(n)};2025-06-01;${fails(n) ? "có" : "không"}${amount ? `;${amount(n)}` : ""}\n`)
        .join(""),
  );
const evaluate = (...words) => soden("lender1", "policy", "evaluate", "--by-lender", ...words);

test("each member's worth is what the loans show, and the longest list, which is junk, weighs nothing", async () => {
  const spellings = [
    "2000000",
    "2.000.000",
    "2,000,000 ₫",
    "2 000 000đ",
    "2000000.00",
    "2.000.000,00",
    "2E+06",
  ];
  const page = file("report.html", "");
  const worth = evaluate(
    loans((n) => spellings[n % spellings.length]),
    "--html",
    page,
  );
  assert.deepEqual(
    worth.lenders.map((one) => [
      one.name,
      one.flagged,
      one.precision,
      one.alone.unpaid,
      one.saved / 2e6,
      one.refused / 2e6,
      one.suggested_weight,
    ]),
    [
      ["lender2", 100, 0.8, 45, 80, 20, 1],
      ["lender3", 500, 0.1, 20, 50, 450, 0],
      ["lender4", 5, 1, 0, 5, 0, null],
    ],
  );
  assert.deepEqual(worth.together, {
    flagged: 560,
    unpaid: 100,
    precision: 0.1786,
    saved: 2e8,
    refused: 9.2e8,
  });
  const html = fs.readFileSync(page, "utf8");
  assert.equal(html.match(/<svg/g).length, 3);
  assert.match(html, /saved up to 200,000,000, and turned away 920,000,000/);
  assert.doesNotMatch(html, /<script|src=|href=|091\d{7}/);

  assert.equal(evaluate(loans()).lenders[0].saved, undefined);
  assert.match(
    (await run("lender1", ["policy", "evaluate", "--by-lender", loans()])).out,
    /\[policy.weights\]\n"lender2" = 1\n"lender3" = 0\n$/,
  );
  for (const amount of ["", "-5", "1.2.3", "2 triệu"])
    assert.equal(
      await refusal("lender1", ["policy", "evaluate", "--by-lender", loans((n) => (n ? 5 : amount))]),
      "invalid_rows",
      amount,
    );
});

test("a dry run of training stores nothing, and the last training can be undone once, after a restore too", async () => {
  const model = () => soden("lender1", "policy", "show").model;
  assert.equal(soden("lender1", "policy", "train", loans(), "--dry-run").model.traits.all.applications, 1000);
  assert.equal(model(), null);
  assert.equal(await refusal("lender1", ["policy", "undo"]), "nothing_to_undo");
  soden("lender1", "policy", "train", loans());
  assert.equal(soden("lender1", "policy", "undo").model, null);

  const first = soden("lender1", "policy", "train", loans()).model;
  assert.notDeepEqual(soden("lender1", "policy", "train", loans()).model, first);
  await restore("lender1");
  assert.deepEqual(soden("lender1", "policy", "undo").model, first);
  assert.equal(await refusal("lender1", ["policy", "undo"]), "nothing_to_undo");
});
