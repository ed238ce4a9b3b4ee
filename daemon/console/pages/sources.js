import { announce, ask } from "../kit/dialog.js";
import {
  badge,
  button,
  card,
  cardWith,
  facts,
  figures,
  hint,
  loaded,
  outcome,
  row,
} from "../kit/elements.js";
import { fields, Form, form, submit } from "../kit/form.js";
import { post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { number, span, t, term, time } from "../kit/words.js";
import { Picker } from "../parts/picker.js";
import { actorText } from "../parts/records.js";
import { fullReport, reportView } from "../parts/report.js";
import { importSource } from "./import.js";

/** @typedef {import("../shapes.js").Source} Source */
/**
 * @typedef {{id: number, time: string, by: string, source: string | null, replace: boolean, state: string,
 *   added: number, changed: number, removed: number, rejected: number, undoable: boolean}} Import
 * @typedef {import("../shapes.js").Report & {people: number, categories: Record<string, number>}} Reading
 */

/** @type {Feed<{sources: Source[], by_hand: number, of_no_source: number}>} */
export const sources = new Feed("/v1/sources", Infinity);
/** @type {Feed<{imports: Import[]}>} */
const history = new Feed("/v1/imports");

const guards = ["growth", "removal", "rejected"];
const settings = new Form({ max_growth: "20", max_removal: "10", max_rejected: "1" });
/** @type {Task<Reading>} */
const trying = new Task();
/** @type {Task<void>} */
const saving = new Task();
const picker = new Picker(
  () => "listings",
  () => [trying, saving].forEach((task) => task.clear()),
);
/** Whether the form is open, and for which source if it is not a new one. @type {{source?: Source} | undefined} */
let editing;

/** @param {Source} [source] */
function edit(source) {
  editing = { source };
  settings.reset();
  picker.reset(source);
  picker.onChange();
  if (!source) return;
  settings.set("name", source.name);
  settings.set("every", source.every_seconds ? `${source.every_seconds}s` : "");
  for (const key of /** @type {const} */ (["max_growth", "max_removal", "max_rejected"]))
    settings.set(key, source[key].replace("%", ""));
}

/** @type {(yes: boolean, onProgress: (share: number) => void) => Promise<Reading>} */
const send = (yes, onProgress) =>
  picker.send(
    "/v1/sources",
    { ...fullReport, ...settings.pick("name", "every", ...guards.map((guard) => `max_${guard}`)), yes },
    onProgress,
  );

const save = () =>
  saving.run(async (onProgress) => {
    await send(true, onProgress);
    editing = undefined;
    announce(t("The source is saved. Nothing has been imported yet."));
  });

/** @param {Reading} reading */
function readingView(reading) {
  const name = settings.values.name.trim();
  const overwrites = !editing?.source && sources.read()?.sources.some((source) => source.name === name);
  return [
    card(
      t("How the file reads"),
      figures([
        [t("People"), number(reading.people)],
        ...Object.entries(reading.categories).map(
          ([category, count]) =>
            /** @type {[string, string]} */ ([term("category", category), number(count)]),
        ),
      ]),
      row(
        button(overwrites ? t("Overwrite the source {0}", name) : t("Save the source"), save, {
          look: overwrites ? "danger" : "primary",
          busy: saving.running,
        }),
      ),
      outcome(saving),
    ),
    reportView(reading, picker),
  ];
}

function editor() {
  const lengths = new Set([3600, 86400, 7 * 86400, 31 * 86400, editing?.source?.every_seconds ?? 3600]);
  const intervals = [...lengths].map((seconds) => [
    `${seconds}s`,
    seconds === 86400 ? t("1 day") : span(seconds),
  ]);
  return [
    card(
      editing?.source ? t("Change {0}", editing.source.name) : t("A new source"),
      form(
        () => trying.run((onProgress) => send(false, onProgress)),
        fields(
          settings.input("name", t("Name"), {
            required: true,
            readOnly: Boolean(editing?.source),
            placeholder: "core-banking",
          }),
          settings.select("every", t("Overdue after"), [["", t("Do not warn")], ...intervals]),
        ),
        picker.draw(),
        hint(t("An import is stopped if it goes past one of these guards.")),
        fields(
          guards.map((guard) =>
            settings.input(`max_${guard}`, `${term("guard", guard)} (%)`, {
              type: "number",
              min: 0,
              step: "any",
              required: true,
            }),
          ),
        ),
        row(
          submit(t("Try it on the file"), trying.running, trying.result ? "" : "primary"),
          button(t("Cancel"), () => (editing = undefined)),
        ),
      ),
    ),
    outcome(trying, readingView),
  ];
}

/** @param {Source} source */
const remove = ({ name, listings }) =>
  ask({
    title: t("Remove the source {0}?", name),
    body: (answers) =>
      answers.tick(
        "withdraw",
        t("Also withdraw its listings at every lender: {0}", listings),
        t("Otherwise they stay until they expire."),
      ),
    action: t("Remove"),
    danger: true,
    work: async (answers) => {
      const { removed } = await post("/v1/sources/remove", { name, withdraw: answers.has("withdraw") });
      return t("The source is removed. Listings withdrawn: {0}.", removed);
    },
  });

/** @param {Source} source */
const mapping = ({ columns }) =>
  columns
    .map(
      ({ header, read_as }, at) => read_as !== "ignore" && `${header || at + 1} → ${term("field", read_as)}`,
    )
    .filter(Boolean)
    .join(", ");

/** @param {Source[]} saved */
const sourceTable = (saved) =>
  table(
    saved,
    [
      [t("Name"), ({ name }) => name],
      [t("Columns"), mapping],
      [
        t("Last import"),
        ({ last_import, overdue }) =>
          row(last_import ? time(last_import) : t("Never"), overdue && badge("warn", t("Overdue"))),
      ],
      [t("Listings"), ({ listings }) => number(listings), "figure"],
      [
        "",
        (source) => [
          button(t("Import a file"), () => importSource(source.name)),
          button(t("Change"), () => edit(source)),
          button(t("Remove…"), () => remove(source)),
        ],
      ],
    ],
    {
      key: ({ name }) => name,
      none: t("No source is saved. One remembers how an export is read, and stops a wrong one."),
    },
  );

/** @param {Import} one */
const undo = (one) =>
  ask({
    title: t("Undo the import of {0}?", time(one.time)),
    body: () => [
      facts([
        [t("Added"), number(one.added)],
        [t("Changed"), number(one.changed)],
        [t("Withdrawn"), number(one.removed)],
      ]),
      hint(t("That is reversed at every lender. What has been changed since stays as it is.")),
    ],
    action: t("Undo"),
    danger: true,
    work: async () => {
      const { added, changed, removed } = await post("/v1/undo", { id: one.id });
      return t("Undone: {0} put back, {1} changed back, {2} withdrawn.", added, changed, removed);
    },
  });

/** @param {{imports: Import[]}} reply */
const historyTable = ({ imports }) =>
  table(
    imports,
    [
      [
        t("Time"),
        (one) =>
          row(
            time(one.time),
            one.state !== "done" &&
              badge(one.state === "undone" ? "plain" : "warn", term("import", one.state)),
          ),
      ],
      [t("Source"), ({ source, replace }) => row(source ?? "–", replace && badge("plain", t("Replacing")))],
      [t("By"), ({ by }) => actorText(by)],
      [t("Added"), ({ added }) => number(added), "figure"],
      [t("Changed"), ({ changed }) => number(changed), "figure"],
      [t("Withdrawn"), ({ removed }) => number(removed), "figure"],
      [t("Unreadable"), ({ rejected }) => number(rejected), "figure"],
      ["", (one) => one.undoable && button(t("Undo…"), () => undo(one))],
    ],
    { name: "imports", key: ({ id }) => id, none: t("Nothing has been imported yet.") },
  );

export const sourcesPage = () =>
  editing
    ? editor()
    : [
        cardWith(
          t("Saved sources"),
          button(t("Add a source"), () => edit(), { look: "primary" }),
          loaded(sources, (reply) => [
            sourceTable(reply.sources),
            hint(
              t(
                "Listings made by hand: {0}. Imported with no source: {1}.",
                reply.by_hand,
                reply.of_no_source,
              ),
            ),
          ]),
        ),
        card(t("History of imports"), loaded(history, historyTable)),
      ];
