// An import is always previewed, and the node then does what the preview named or nothing.

import { ask } from "../kit/dialog.js";
import {
  button,
  card,
  failure,
  figures,
  hint,
  linkTo,
  locked,
  notice,
  outcome,
  row,
} from "../kit/elements.js";
import { Form } from "../kit/form.js";
import { Refusal } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { number, t } from "../kit/words.js";
import { Picker } from "../parts/picker.js";
import { fullReport, reportView, warnings } from "../parts/report.js";
import { sources } from "./sources.js";

/**
 * @typedef {import("../shapes.js").Report & import("../shapes.js").Warned & {dry_run: boolean, plan?: string,
 *   stopped?: import("../shapes.js").Trouble, isRenewed?: boolean, added: number, changed: number,
 *   removed: number, unchanged: number} & Record<string, any>} Change
 */

/** @type {Task<Change>} */
const previewing = new Task();
/** @type {Task<Change>} */
const importing = new Task();
const forget = () => [previewing, importing].forEach((task) => task.clear());
const options = new Form({}, () => picker.reconsider());
/** @type {Picker} */
const picker = new Picker(() => (options.has("source") ? undefined : "listings"), forget);

/** @param {string} name */
export function importSource(name) {
  if (!importing.running) options.set("source", name);
  location.hash = "import";
}

/** @type {(more: import("../kit/node.js").Options, onProgress: (share: number) => void) => Promise<Change>} */
const send = (more, onProgress) =>
  picker.send("/v1/import", { ...fullReport, ...options.pick("source", "replace"), ...more }, onProgress);

function preview(isRenewed = false) {
  importing.clear();
  previewing.run(async (onProgress) => ({ ...(await send({ preview: true }, onProgress)), isRenewed }));
}

/** @param {Change} previewed */
async function carryOut({ plan, stopped }) {
  if (await importing.run((onProgress) => send({ plan, yes: Boolean(stopped) }, onProgress)))
    previewing.clear();
  else if (importing.trouble?.code === "plan_changed") preview(true);
}

/** @param {Change} previewed */
function override(previewed) {
  const { removed, added } = previewed;
  const expected = String(removed || added);
  ask({
    title: t("Import it anyway?"),
    body: (answers) => [
      hint(
        t(
          "At every lender this withdraws {0} of your listings, and adds {1}. Go on only if you know that the file is whole.",
          removed,
          added,
        ),
      ),
      answers.input("count", t("Type {0} to confirm", expected), { required: true, inputmode: "numeric" }),
    ],
    action: t("Import anyway"),
    danger: true,
    work: async (answers) => {
      if (answers.values.count.trim() !== expected) throw new Refusal({ code: "mistyped", message: "" });
      carryOut(previewed);
    },
  });
}

/** What became of the identifiers that are not simply added, changed or withdrawn. @param {Change} change */
function exceptions(change) {
  const labels = {
    relisted: t("Listed again, though they had been withdrawn"),
    held_back: t("Held back, since they were withdrawn"),
    expired: t("Not listed, since they have expired"),
    repeats: t("Given by an earlier row"),
    repairs: t("Repaired, as by putting back a zero"),
    shared: t("Listed with many IDs"),
    taken_over: t("Made by hand, and now the source's"),
    spared: t("Kept for a row that cannot be read"),
    holds_ended: t("No longer held back, since the file lacks them"),
    moved: t("Moved to the newest mark key"),
    unmoved: t("Left under an older mark key"),
  };
  /** @param {number[]} [lines] */
  const linesText = (lines = []) => lines.slice(0, 20).join(", ") + (lines.length > 20 ? "…" : "");
  const met = Object.entries(labels).filter(([key]) => change[key] > 0);
  return table(met, [
    [t("Also in the file"), ([, label]) => label],
    [t("Identifiers"), ([key]) => number(change[key]), "figure"],
    met.some(([key]) => change[`${key}_lines`]) && [t("Lines"), ([key]) => linesText(change[`${key}_lines`])],
  ]);
}

/** @param {Change} change */
const tally = (change) => [
  figures([
    [t("Added"), number(change.added)],
    [t("Changed"), number(change.changed)],
    [t("Withdrawn"), number(change.removed), change.removed > 0 ? "warn" : undefined],
    [t("Unchanged"), number(change.unchanged)],
  ]),
  exceptions(change),
  !change.stopped && warnings(change),
];

/** @param {Change} previewed */
function previewView(previewed) {
  const { stopped, rejected, isRenewed } = previewed;
  const busy = importing.running;
  const go = stopped
    ? button(t("Import anyway…"), () => override(previewed), { look: "danger", busy })
    : button(
        rejected > 0 ? t("Import without the unreadable rows") : t("Import this"),
        () => carryOut(previewed),
        { look: "primary", busy },
      );
  return [
    card(
      t("Preview"),
      isRenewed &&
        notice(
          "warn",
          t("The list changed after your last preview, so nothing was imported. This is a new one."),
        ),
      stopped ? failure(stopped) : hint(t("Nothing has changed yet. This is what importing would do.")),
      tally(previewed),
      row(go, button(t("Cancel"), forget, { busy })),
      outcome(importing),
    ),
    reportView(previewed, picker),
  ];
}

/** @param {Change} change */
const resultView = (change) => [
  card(t("Imported"), tally(change), row(linkTo("sources", t("History and undo")))),
  reportView(change, picker),
];

function choices() {
  const saved = sources.read()?.sources ?? [];
  const isGone = options.has("source") && !saved.some(({ name }) => name === options.values.source);
  if (isGone) options.set("source", "");
  return [
    saved.length > 0 &&
      options.select("source", t("Source"), [["", t("None")], ...saved.map(({ name }) => [name, name])], {
        help: t("A source's file is read as it was saved, and held to its guards."),
      }),
    picker.draw(),
    options.tick(
      "replace",
      t("Replace: the file is the whole list"),
      t("Imported listings that the file no longer has are withdrawn."),
    ),
    row(
      button(t("Preview the import"), () => preview(), {
        look: previewing.result ? undefined : "primary",
        busy: previewing.running,
      }),
    ),
  ];
}

export const importPage = () => [
  card(t("Your file"), locked(importing.running, choices())),
  importing.result ? outcome(importing, resultView) : outcome(previewing, previewView),
];
