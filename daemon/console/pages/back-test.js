// The part of the policy's screen that tries it, and each member's list, on past loans.

import { ask } from "../kit/dialog.js";
import { button, card, cardWith, figures, folded, hint, outcome, row } from "../kit/elements.js";
import { download } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { day, number, percent, t, term } from "../kit/words.js";
import { Picker } from "../parts/picker.js";
import { bar, plot } from "../parts/plot.js";
import { fullReport, reportView } from "../parts/report.js";

/**
 * @typedef {{flagged: number, unpaid: number, precision: number | null, saved?: number, refused?: number}} Flagged
 * @typedef {Flagged & {method: string, threshold: number | string, recall: number | null}} Trial
 * @typedef {import("../shapes.js").Report & {held_out: {applications: number, unpaid: number},
 *   held_out_from: string, trials: Trial[]}} Evaluation
 * @typedef {import("../shapes.js").Report & {applications: number, unpaid: number, together: Flagged,
 *   html: string, lenders: (Flagged & {name: string, recall: number | null, alone: Flagged,
 *   suggested_weight: number | null})[]}} Worth
 */

/** @type {Task<Evaluation>} */
const testing = new Task();
/** @type {Task<Worth>} */
const weighing = new Task();
const picker = new Picker(
  () => "loans",
  () => [testing, weighing].forEach((task) => task.clear()),
);

/** @param {Trial} trial */
function thresholdOf({ method, threshold }) {
  if (typeof threshold === "string") return term("ruling", threshold);
  return method === "blacklist" ? t("Listed by {0} or more", threshold) : `≥ ${percent(threshold)}`;
}

/** @param {Evaluation} evaluation */
function evaluationView(evaluation) {
  const { held_out, held_out_from, trials } = evaluation;
  const series = [...new Set(trials.map(({ method }) => method))].map((method) => ({
    name: term("method", method),
    points: trials
      .filter((trial) => trial.method === method && trial.precision !== null)
      .map((trial) => ({
        x: trial.recall ?? 0,
        y: trial.precision ?? 0,
        label: `${term("method", method)}: ${thresholdOf(trial)}`,
      })),
  }));
  const axes = {
    x: t("Bad loans caught"),
    y: t("Flagged loans that went bad"),
    level: held_out.unpaid / held_out.applications,
    levelName: t("All loans"),
  };
  return [
    card(
      t("Back-test"),
      hint(
        t(
          "Judged on the latest {0} applications, from {1}, of which {2} were not repaid. Higher and further right is better.",
          held_out.applications,
          day(held_out_from),
          held_out.unpaid,
        ),
      ),
      plot(series, axes),
      folded(
        t("The figures"),
        table(trials, [
          [t("Method"), ({ method }) => term("method", method)],
          [t("Threshold"), thresholdOf],
          [t("Flagged"), ({ flagged }) => number(flagged), "figure"],
          [axes.y, ({ precision }) => percent(precision), "figure"],
          [axes.x, ({ recall }) => percent(recall), "figure"],
        ]),
      ),
    ),
    reportView(evaluation, picker),
  ];
}

/** @param {Worth} worth */
function worthView(worth) {
  const { applications, unpaid, together, lenders } = worth;
  const hasAmounts = together.saved !== undefined;
  return [
    cardWith(
      t("Each member's worth"),
      button(t("Download the report"), () => download("membership.html", "text/html", worth.html)),
      figures([
        [t("Applications"), number(applications)],
        [t("Not repaid"), number(unpaid)],
        [t("Bad loans caught"), percent(unpaid ? together.unpaid / unpaid : null)],
        hasAmounts && [t("Losses avoided"), number(together.saved ?? 0)],
      ]),
      table(
        [...lenders].sort((one, other) => other.unpaid - one.unpaid),
        [
          [t("Lender"), ({ name }) => name],
          [t("Bad loans caught"), ({ recall }) => bar(recall)],
          [t("Flagged loans that went bad"), ({ precision }) => bar(precision)],
          [t("Caught by it alone"), ({ alone }) => number(alone.unpaid), "figure"],
          hasAmounts && [t("Losses avoided"), ({ saved }) => number(saved ?? 0), "figure"],
          hasAmounts && [t("Good loans refused"), ({ refused }) => number(refused ?? 0), "figure"],
          [
            t("Suggested weight"),
            ({ suggested_weight }) => (suggested_weight === null ? "–" : number(suggested_weight)),
            "figure",
          ],
        ],
        { name: "worth", none: t("No member had listed any of these applicants.") },
      ),
    ),
    !testing.result && reportView(worth, picker),
  ];
}

const train = () =>
  ask({
    title: t("Learn a score from this file?"),
    body: () =>
      hint(t("Answers will have it at once, and rules on risk will go by it. The training can be undone.")),
    action: t("Train"),
    work: () =>
      picker
        .send("/v1/policy/train", { skip_invalid: true }, () => {})
        .then(() => t("The score is learned.")),
  });

const test = () => testing.run((onProgress) => picker.send("/v1/policy/evaluate", fullReport, onProgress));
const weigh = () =>
  weighing.run((onProgress) =>
    picker.send("/v1/policy/evaluate", { ...fullReport, by_lender: true, html: true }, onProgress),
  );

export const backTest = () => [
  card(
    t("Try it on past loans"),
    hint(
      t("Each row needs the day of the application, and whether the loan was repaid. An amount is optional."),
    ),
    picker.draw(),
    row(
      button(t("Run the back-test"), test, { look: "primary", busy: testing.running }),
      button(t("Weigh each member"), weigh, { busy: weighing.running }),
      button(t("Train a score…"), train),
    ),
  ),
  outcome(testing, evaluationView),
  outcome(weighing, worthView),
];
