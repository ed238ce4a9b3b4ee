// What was met on the way through a file.

import { button, card, cardWith, hint, notice } from "../kit/elements.js";
import { downloadCsv } from "../kit/node.js";
import { table } from "../kit/table.js";
import { say, sayEach, number, t } from "../kit/words.js";

/** @typedef {import("../shapes.js").Report} Report */

/** What to send for a report that has every bad row. */
export const fullReport = { skip_invalid: true, rejects: true, rejected_rows: 1000 };

/** @param {import("../shapes.js").Warned} reply */
export const warnings = (reply) =>
  sayEach(reply.warnings, reply.coded_warnings).map((text) => notice("warn", `${text}.`));

/** @type {(report: Report, picker: import("./picker.js").Picker) => import("../kit/view.js").View} */
function rejections({ rejected, rejected_rows, rejects }, picker) {
  if (rejected === 0) return null;
  const save = () => rejects && downloadCsv(picker.nameWith("rejected.csv"), rejects.csv);
  return cardWith(
    t("Rows that cannot be read: {0}", rejected),
    rejects && button(t("Download these rows"), save),
    rejected > rejected_rows.length &&
      hint(t("The first {0} are shown, and the download has the rest.", rejected_rows.length)),
    table(
      rejected_rows,
      [
        [t("Line"), ({ line }) => number(line), "figure"],
        [t("Reason"), ({ reason, coded_reason }) => say(reason, coded_reason)],
      ],
      { name: "rejections" },
    ),
  );
}

/** @param {Report} report */
const leftOff = ({ left_off }) =>
  left_off.length > 0 &&
  card(
    t("Left off"),
    table(left_off, [
      [t("Reason"), ({ cause, coded_cause }) => say(cause, coded_cause)],
      [t("Rows"), ({ rows }) => number(rows), "figure"],
      [t("Cells"), ({ cells }) => number(cells), "figure"],
      [t("First line"), ({ first_line }) => number(first_line), "figure"],
    ]),
  );

/** @type {(report: Report, picker: import("./picker.js").Picker) => import("../kit/view.js").View} */
export const reportView = (report, picker) => [rejections(report, picker), leftOff(report)];
