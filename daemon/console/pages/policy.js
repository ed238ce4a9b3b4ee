import { announce, ask } from "../kit/dialog.js";
import { button, card, cardWith, facts, folded, hint, loaded, outcome, prose, row } from "../kit/elements.js";
import { post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { number, say, t, time } from "../kit/words.js";
import { ruling } from "../parts/answer.js";
import { warnings } from "../parts/report.js";
import { isOwnNode, isRemoved, may } from "../session.js";
import { backTest } from "./back-test.js";

/**
 * @typedef {{of: string[], any: number, score: number | null}} Threshold
 * @typedef {{name: string, points: number, reason: string, coded_reason: import("../shapes.js").Coded}} Rule
 * @typedef {import("../shapes.js").Warned & {id: string, text: string, rules: Rule[], deny: Threshold,
 *   review: Threshold, on_unknown: string, weights: Record<string, number>,
 *   model: {trained: string, traits: {all: {applications: number, unpaid: number}}} | null}} Policy
 */

/** @type {Feed<Policy>} */
const policy = new Feed("/v1/policy", 10);
/** @type {Task<Policy>} */
const reloading = new Task();

const mayChange = () => may("policy") && isOwnNode() && !isRemoved();

const reload = () =>
  reloading.run(async () => {
    const reply = await post("/v1/policy/reload");
    announce(t("The policy in soden.toml is now in force."));
    return reply;
  });

/** @param {Threshold} threshold */
function thresholdText({ of, any, score }) {
  const ways = [
    of.length > 0 &&
      t("at least {0} of these rules hold: {1}", any, of.map((name) => `\`${name}\``).join(", ")),
    score !== null && t("the score reaches {0}", score),
  ].filter(Boolean);
  return ways.length > 0 ? t("When {0}.", ways.join(t("; or "))) : t("Never");
}

/** @param {Policy} current */
const inForce = (current) =>
  cardWith(
    t("In force"),
    mayChange() && button(t("Reload soden.toml"), reload, { busy: reloading.running }),
    outcome(reloading),
    warnings(reloading.result ?? current),
    table(
      [
        ["deny", thresholdText(current.deny)],
        ["review", thresholdText(current.review)],
        [current.on_unknown, t("At least, when listings may be missing.")],
      ],
      [
        [t("Decision"), ([decision]) => ruling(decision), "whole"],
        [t("Is reached"), ([, when]) => prose(when)],
      ],
    ),
    table(current.rules, [
      [t("Rule"), ({ name }) => h("code", {}, name)],
      [t("Reason"), ({ reason, coded_reason }) => say(reason, coded_reason)],
      [t("Points"), ({ points }) => number(points), "figure"],
    ]),
    table(Object.entries(current.weights), [
      [t("Lender"), ([name]) => name],
      [t("Weight"), ([, weight]) => number(weight), "figure"],
    ]),
    folded(t("As it is written"), h("pre", {}, current.text)),
  );

const undoTraining = () =>
  ask({
    title: t("Undo the last training?"),
    body: () => hint(t("The score from before it is put back.")),
    action: t("Undo"),
    work: () => post("/v1/policy/undo").then(() => t("The training is undone.")),
  });

/** @param {Policy["model"]} model */
const score = (model) =>
  model &&
  card(
    t("The learned score"),
    facts([
      [t("Trained"), time(model.trained)],
      [t("Applications"), number(model.traits.all.applications)],
      [t("Not repaid"), number(model.traits.all.unpaid)],
    ]),
    mayChange() && row(button(t("Undo…"), undoTraining)),
  );

export const policyPage = () =>
  loaded(policy, (current) => [inForce(current), score(current.model), mayChange() && backTest()]);
