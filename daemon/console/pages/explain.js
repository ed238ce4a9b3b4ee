import { button, card, cardWith, empty, facts, folded, hint, outcome, row } from "../kit/elements.js";
import { fields, Form, form, submit } from "../kit/form.js";
import { post } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { t, time } from "../kit/words.js";
import { answerView, ruling } from "../parts/answer.js";
import { kindsText } from "../parts/person.js";
import { actorText } from "../parts/records.js";

/** @typedef {import("../shapes.js").RecordedCheck} RecordedCheck */

/** Newest first. @type {Task<RecordedCheck[]>} */
const finding = new Task();
/** By language. @type {Task<Record<string, string>>} */
const writing = new Task();
const query = new Form({ by: "reference" }, () => finding.clear());
const manner = new Form({ language: "vi" }, () => writing.clear());
/** @type {RecordedCheck | undefined} */
let chosen;

/** @param {RecordedCheck} check */
function choose(check) {
  chosen = check;
  writing.clear();
}

const find = () =>
  finding.run(async () => {
    const { checks } = await post("/v1/explain", { [query.values.by]: query.values.sought.trim() });
    choose(checks.reverse()[0]);
    return checks;
  });

/** @param {string} id */
export function explainCheck(id) {
  query.set("by", "check_id");
  query.set("sought", id);
  find();
  location.hash = "explain";
}

/** @param {RecordedCheck} check */
const write = ({ check_id }) =>
  writing.run(
    async () =>
      (
        await post("/v1/notice", {
          check_id,
          ...manner.pick("language"),
          name_lenders: manner.has("name_lenders"),
        })
      ).notice,
  );

/** Printing leaves out all but the letters. @param {Record<string, string>} texts */
const letters = (texts) => [
  row(button(t("Print"), () => print(), { look: "primary" })),
  ["vi", "en"].map((lang) => texts[lang] && h("article", { class: "letter", lang }, texts[lang])),
];

/** @param {RecordedCheck} check */
const noticeCard = (check) =>
  card(
    t("The customer's notice"),
    check.decision === "allow"
      ? hint(t("This applicant was allowed, so there are no grounds to give."))
      : form(
          () => write(check),
          fields(
            manner.select("language", t("Language"), [
              ["vi", "Tiếng Việt"],
              ["en", "English"],
              ["", t("Both")],
            ]),
          ),
          manner.tick("name_lenders", t("Name the other lenders")),
          !writing.result && row(submit(t("Write the notice"), writing.running)),
          outcome(writing, letters),
        ),
  );

/** @param {RecordedCheck} check */
const checkCard = (check) =>
  cardWith(
    t("As it was answered"),
    h("code", {}, check.check_id),
    facts([
      [t("Your reference"), check.reference],
      [t("Time"), time(check.time)],
      [t("By"), actorText(check.by)],
      [t("Asked about"), kindsText(check.kinds)],
    ]),
    answerView(check),
    folded(t("The policy that was in force"), h("pre", {}, check.policy.text)),
  );

/** @param {RecordedCheck[]} checks */
const found = (checks) => [
  checks.length > 1 &&
    card(
      t("Checks with this reference"),
      table(
        checks,
        [
          [t("Time"), (check) => time(check.time)],
          [t("Decision"), ({ decision }) => ruling(decision)],
          ["", (check) => button(t("Show"), () => choose(check), { busy: check === chosen })],
        ],
        { name: "checks", key: ({ check_id }) => check_id },
      ),
    ),
  chosen && [checkCard(chosen), noticeCard(chosen)],
];

export const explainPage = () => [
  card(
    t("Find a check"),
    form(
      find,
      fields(
        query.select("by", t("Find by"), [
          ["reference", t("Your reference")],
          ["check_id", t("The check's id")],
        ]),
        query.input("sought", t("Reference or id"), { required: true }),
      ),
      row(submit(t("Find"), finding.running)),
    ),
  ),
  outcome(finding, found, empty(t("A check is recorded when it is given a reference."))),
];
