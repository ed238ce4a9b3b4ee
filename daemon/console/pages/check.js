import { announce, ask } from "../kit/dialog.js";
import { beside, button, card, cardWith, empty, facts, folded, hint, outcome, row } from "../kit/elements.js";
import { Form, form, submit } from "../kit/form.js";
import { post } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { day, t } from "../kit/words.js";
import { answerView } from "../parts/answer.js";
import { personFacts, personFields, personIn } from "../parts/person.js";
import { may, mayAct, status } from "../session.js";
import { explainCheck } from "./explain.js";

/** @typedef {import("../shapes.js").Person} Person */
/** @typedef {import("../shapes.js").Match} Match */
/**
 * `allowedHere` has the identifiers that were put on the allowlist from this answer.
 * @typedef {{person: Person, answer: import("../shapes.js").Answer, allowedHere?: Person}} Checked
 */

/** @type {Task<Checked>} */
const checking = new Task();
/** @type {Task<void>} */
const undoing = new Task();
// An answer must not stay beside identifiers that it is not about.
const entries = new Form({}, () => [checking, undoing].forEach((task) => task.clear()));

const check = () =>
  checking.run(async () => {
    const person = personIn(entries);
    const applied = entries.has("applied") || undefined;
    const answer = await post("/v1/check", { ...person, ...entries.pick("reference"), applied });
    // Or the next applicant would be recorded as this one.
    entries.reset("reference", "applied");
    return { person, answer };
  });

/** With no reference, since it is no new application. @type {(person: Person, allowedHere?: Person) => unknown} */
const checkAgain = (person, allowedHere) =>
  checking.run(async () => ({ person, allowedHere, answer: await post("/v1/check", person) }));

/** Only those of the person's identifiers that have one of these listings. @type {(person: Person, matches: Match[]) => Person} */
const listedAmong = (person, matches) => Object.fromEntries(matches.map(({ kind }) => [kind, person[kind]]));

/** @type {(person: Person, listed: Person) => void} */
const allow = (person, listed) =>
  ask({
    title: t("Put on the allowlist"),
    body: (answers) => [
      hint(t("Your decisions will disregard the listings of these identifiers, and of no others.")),
      facts(personFacts(listed)),
      answers.remark("reason", t("Reason")),
      answers.input("expires", t("Last day"), { type: "date", help: t("90 days from now, if left empty.") }),
    ],
    action: t("Allow"),
    work: async (answers) => {
      const { expires } = await post("/v1/allowlist", { ...listed, ...answers.pick("reason", "expires") });
      checkAgain(person, listed);
      return t("Allowed until {0}", day(expires));
    },
  });

/** @type {(person: Person, allowedHere: Person) => unknown} */
const undoAllowing = (person, allowedHere) =>
  undoing.run(async () => {
    await post("/v1/allowlist/remove", allowedHere);
    announce(t("Taken off the allowlist."));
    checkAgain(person);
  });

/** @type {(person: Person, lenders: string[]) => void} */
const dispute = (person, lenders) =>
  ask({
    title: t("Dispute the listing"),
    body: (answers) => [
      hint(t("The lender is asked to review it. Give no name or number in the reason.")),
      lenders.length > 1
        ? answers.select("lender", t("Lender"), [
            ["", t("All of them")],
            ...lenders.map((name) => [name, name]),
          ])
        : facts([[t("Lender"), lenders[0]]]),
      answers.remark("reason", t("Reason")),
    ],
    action: t("Send the dispute"),
    work: (answers) =>
      post("/v1/disputes", { ...person, ...answers.pick("reason", "lender") }).then(() =>
        t("The dispute is on its way."),
      ),
  });

/** @param {Checked} checked */
function corrections({ person, answer: { matches }, allowedHere }) {
  const others = [...new Set(matches.map(({ lender }) => lender))].filter(
    (name) => name !== status.read()?.name,
  );
  const counted = matches.filter((match) => !match.allowed_until);
  const buttons = [
    mayAct("disputes") && others.length > 0 && button(t("Dispute…"), () => dispute(person, others)),
    mayAct("allowlist") &&
      counted.length > 0 &&
      button(t("Allow…"), () => allow(person, listedAmong(person, counted))),
    mayAct("allowlist") &&
      allowedHere &&
      button(t("Undo allowing"), () => undoAllowing(person, allowedHere), { busy: undoing.running }),
  ];
  return buttons.some(Boolean) && [row(buttons), outcome(undoing)];
}

/** @param {Checked} checked */
function answerCard(checked) {
  const id = checked.answer.check_id;
  return cardWith(
    t("Answer"),
    id && may("explain") && button(t("Explanation and notice"), () => explainCheck(id)),
    answerView(checked.answer),
    id && hint(t("Recorded as `{0}`.", id)),
    corrections(checked),
  );
}

export const checkPage = () =>
  beside(
    card(
      t("Applicant"),
      form(
        check,
        personFields(entries),
        folded(
          t("This is an application"),
          entries.input("reference", t("Your reference"), {
            help: t("With one, the check is recorded and can be explained later."),
          }),
          status.read()?.signals.on &&
            entries.tick("applied", t("Tell the members that this person has applied")),
        ),
        row(submit(t("Check"), checking.running)),
      ),
    ),
    outcome(
      checking,
      answerCard,
      empty(
        t(
          "Enter at least one identifier. With a national ID, a debtor can be told from the new owner of a number.",
        ),
      ),
    ),
  );
