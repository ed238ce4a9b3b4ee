import { ask } from "../kit/dialog.js";
import { card, facts, folded, hint, notice, outcome, row } from "../kit/elements.js";
import { fields, Form, form, submit } from "../kit/form.js";
import { post } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { h } from "../kit/view.js";
import { t, term } from "../kit/words.js";
import { kindsText, personFacts, personFields, personIn } from "../parts/person.js";
import { roster, status } from "../session.js";

/** @typedef {{removed: number, paired: number, not_listed_identifiers?: object}} Withdrawal */

/** @type {Task<{added: number, changed: number, unchanged: number}>} */
const adding = new Task();
const listed = new Form({}, () => adding.clear());
/** @type {Task<Withdrawal | undefined>} */
const withdrawing = new Task();
const withdrawn = new Form({}, () => withdrawing.clear());

const add = () =>
  adding.run(async () => {
    const terms = listed.pick("category", "listed", "expires", "amount", "days_past_due", "settled");
    const reply = await post("/v1/listings", { ...personIn(listed), ...terms });
    listed.reset();
    return reply;
  });

function addition() {
  const categories = (status.read()?.categories ?? []).map((name) => [name, term("category", name)]);
  const whole = { type: "number", min: 0, step: 1 };
  return card(
    t("Add a listing"),
    form(
      add,
      personFields(listed),
      listed.select("category", t("Category"), [["", t("Choose…")], ...categories], { required: true }),
      folded(
        t("Dates and facts"),
        fields(
          listed.input("listed", t("Day listed"), { type: "date" }),
          listed.input("expires", t("Expires"), { type: "date" }),
        ),
        roster.read()?.facts_allowed &&
          fields(
            listed.input("amount", term("field", "amount"), whole),
            listed.input("days_past_due", term("field", "days_past_due"), whole),
            listed.input("settled", term("field", "settled"), { type: "date" }),
          ),
      ),
      row(submit(t("Add to the list"), adding.running)),
      outcome(adding, ({ added, changed, unchanged }) =>
        notice(
          "good",
          t("Identifiers added: {0}, changed: {1}, already listed so: {2}.", added, changed, unchanged),
        ),
      ),
    ),
  );
}

/** @param {import("../shapes.js").Person} person */
const confirmWithdrawal = (person) =>
  ask({
    title: t("Withdraw these listings?"),
    body: () => [
      facts(personFacts(person)),
      hint(t("They go at every lender, and a replacing import will not list them again.")),
    ],
    action: t("Withdraw"),
    danger: true,
    work: async () => {
      const reply = await post("/v1/listings/remove", { ...person, count_paired: true });
      withdrawn.reset();
      withdrawing.show(reply);
    },
  });

/** @param {Withdrawal | undefined} reply */
const withdrawalView = (reply) =>
  reply && [
    reply.removed > 0 && notice("good", t("Listings withdrawn: {0}.", reply.removed)),
    reply.not_listed_identifiers &&
      notice("warn", t("Not on your list: {0}.", kindsText(Object.keys(reply.not_listed_identifiers)))),
    reply.paired > 0 &&
      notice(
        "warn",
        t("Other listings that were made with this national ID, and still stand: {0}.", reply.paired),
      ),
  ];

const withdrawal = () =>
  card(
    t("Withdraw a listing"),
    form(
      () => withdrawing.run(async () => void confirmWithdrawal(personIn(withdrawn))),
      personFields(withdrawn),
      row(submit(t("Withdraw…"), withdrawing.running, "")),
      outcome(withdrawing, withdrawalView),
    ),
  );

export const listingsPage = () => h("div", { class: "halves" }, addition(), withdrawal());
