import { announce, ask } from "../kit/dialog.js";
import {
  button,
  card,
  failure,
  figures,
  hint,
  loaded,
  locked,
  notice,
  outcome,
  row,
} from "../kit/elements.js";
import { Form, form, submit } from "../kit/form.js";
import { post, Refusal } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { number, t } from "../kit/words.js";
import { kinds, personFields, personIn } from "../parts/person.js";
import { Picker } from "../parts/picker.js";
import { fullReport, reportView } from "../parts/report.js";

/** @type {Feed<{watched: number}>} */
const book = new Feed("/v1/watch");
/** @type {Task<import("../shapes.js").Report & {added: number, new?: number, dropped?: number}>} */
const enrolling = new Task();
const options = new Form({}, () => enrolling.clear());
const picker = new Picker(
  () => "borrowers",
  () => enrolling.clear(),
);
/** @type {Task<void>} */
const changing = new Task();
const borrower = new Form({}, () => changing.clear());

const enrol = (yes = false) =>
  enrolling.run((onProgress) =>
    picker.send("/v1/watch/file", { ...fullReport, replace: options.has("replace"), yes }, onProgress),
  );

/** @param {import("../shapes.js").Trouble} stop */
const override = (stop) =>
  ask({
    title: t("Replace the book anyway?"),
    body: () => [failure(stop), hint(t("There will be no alerts about the borrowers who are dropped."))],
    action: t("Replace anyway"),
    danger: true,
    work: async () => void enrol(true),
  });

function fromFile() {
  const { trouble, running } = enrolling;
  return [
    card(
      t("From a file"),
      locked(
        running,
        hint(t("Each row needs your reference for the borrower, which alerts will give.")),
        picker.draw(),
        options.tick(
          "replace",
          t("Replace: the file is the whole book"),
          t("Borrowers that it no longer has stop being watched."),
        ),
      ),
      row(button(t("Watch these borrowers"), () => enrol(), { look: "primary", busy: running })),
      outcome(enrolling, (reply) =>
        notice(
          "good",
          t(
            "Identifiers newly watched: {0}. No longer watched: {1}.",
            reply.new ?? reply.added,
            reply.dropped ?? 0,
          ),
        ),
      ),
      trouble?.code === "confirmation_required" &&
        row(button(t("Replace anyway…"), () => override(trouble), { look: "danger" })),
    ),
    enrolling.result && reportView(enrolling.result, picker),
  ];
}

const watch = () =>
  changing.run(async () => {
    const { added } = await post("/v1/watch", { ...personIn(borrower), ...borrower.pick("reference") });
    borrower.reset();
    announce(t("Identifiers newly watched: {0}.", added));
  });

const unwatch = () =>
  changing.run(async () => {
    const given = borrower.pick(...kinds, "reference");
    if (Object.keys(given).length === 0) throw new Refusal({ code: "no_identifier", message: "" });
    const { removed } = await post("/v1/watch/remove", given);
    announce(t("Identifiers no longer watched: {0}.", removed));
  });

const byHand = () =>
  card(
    t("One borrower"),
    form(
      watch,
      borrower.input("reference", t("Your reference"), {
        required: true,
        help: t("To stop watching, the reference alone is enough."),
      }),
      personFields(borrower),
      row(
        submit(t("Watch"), changing.running),
        button(t("Stop watching"), unwatch, { busy: changing.running }),
      ),
      outcome(changing),
    ),
  );

export const bookPage = () => [
  loaded(book, ({ watched }) => figures([[t("Identifiers watched"), number(watched)]])),
  fromFile(),
  byHand(),
];
