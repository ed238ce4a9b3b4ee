import { button, card, cardWith, figures, hint, notice, outcome, row } from "../kit/elements.js";
import { Form } from "../kit/form.js";
import { download, downloadCsv } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { number, t, term } from "../kit/words.js";
import { ruling, staleNotice } from "../parts/answer.js";
import { kinds } from "../parts/person.js";
import { Picker } from "../parts/picker.js";
import { fullReport, reportView } from "../parts/report.js";

/**
 * @typedef {import("../shapes.js").Report & {verdicts: Record<string, number>, stale: string[], csv: string,
 *   xlsx: string, unasked_rows?: Record<string, number>, spent?: Record<string, number>,
 *   sample: {line: number, cells: string[], verdict?: string, decision?: string}[]}} Screened
 */

/** @type {Task<Screened>} */
const screening = new Task();
const options = new Form({}, () => picker.reconsider());
/** @type {Picker} */
const picker = new Picker(
  () => (options.has("record") ? "borrowers" : "people"),
  () => screening.clear(),
);

const screen = () =>
  screening.run((onProgress) =>
    picker.send("/v1/screen", { ...fullReport, xlsx: true, record: options.has("record") }, onProgress),
  );

/** @param {string} base64 */
function saveWorkbook(base64) {
  const type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
  download(
    picker.nameWith("screened.xlsx"),
    type,
    Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)),
  );
}

/** @param {Screened} screened */
function firstRows({ sample, columns }) {
  /** @param {string[]} cells */
  const identifiers = (cells) =>
    cells.filter((cell, at) => cell && kinds.includes(columns[at]?.read_as)).join(" · ");
  return table(
    sample,
    [
      [t("Line"), ({ line }) => number(line), "figure"],
      [t("Identifier"), ({ cells }) => identifiers(cells)],
      [t("Lists"), ({ verdict }) => verdict && ruling(verdict)],
      [t("Decision"), ({ decision }) => decision && ruling(decision)],
    ],
    { none: t("The file has no rows.") },
  );
}

/** @param {Screened} screened */
function result(screened) {
  const { verdicts, stale, unasked_rows = {}, spent = {}, sample, rows } = screened;
  /** @type {(verdict: string, tone?: "bad" | "warn") => [string, string, ("bad" | "warn")?]} */
  const count = (verdict, tone) => [
    term("ruling", verdict),
    number(verdicts[verdict]),
    verdicts[verdict] ? tone : undefined,
  ];
  return [
    cardWith(
      t("Result"),
      row(
        button(t("Download xlsx"), () => saveWorkbook(screened.xlsx), { look: "primary" }),
        button(t("Download CSV"), () => downloadCsv(picker.nameWith("screened.csv"), screened.csv)),
      ),
      staleNotice(stale),
      Object.entries(unasked_rows).map(([lender, some]) =>
        notice("warn", t("Rows about which the guarded list of {0} could not be asked: {1}.", lender, some)),
      ),
      figures([count("listed", "bad"), count("clear"), count("unknown", "warn"), count("invalid", "warn")]),
      Object.entries(spent).map(([lender, units]) => hint(t("Quota spent with {0}: {1}.", lender, units))),
      firstRows(screened),
      rows > sample.length &&
        hint(t("These are the first {0} of {1} rows. The download has them all.", sample.length, rows)),
    ),
    reportView(screened, picker),
  ];
}

export const screenPage = () => [
  card(
    t("A list of people"),
    picker.draw(),
    options.tick(
      "record",
      t("Record each answer under its row's reference"),
      t("It can then be explained later."),
    ),
    row(button(t("Screen"), screen, { look: "primary", busy: screening.running })),
  ),
  outcome(screening, result),
];
