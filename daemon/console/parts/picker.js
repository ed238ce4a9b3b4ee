// Choosing a file, its sheet, and what each of its columns is.

import { failure, folded, hint, outcome } from "../kit/elements.js";
import { dropDown, fields, Form } from "../kit/form.js";
import { pairsOf, Refusal, upload } from "../kit/node.js";
import { Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h, redraw } from "../kit/view.js";
import { t, term } from "../kit/words.js";
import { kinds } from "./person.js";

/**
 * @typedef {{sheets: string[], rows: string[][], columns: import("../shapes.js").FileColumn[],
 *   problem?: import("../shapes.js").Trouble}} Outline
 */

/** What a column can be in each sort of file, beside an identifier. */
const details = {
  listings: ["category", "listed", "expires", "amount", "days_past_due", "settled", "status"],
  people: [],
  borrowers: ["reference"],
  contracts: ["reference"],
  applications: ["applied", "repaid", "defaulted", "outcome"],
  loans: ["applied", "repaid", "defaulted", "outcome", "amount"],
};
const keeps = ["settled", "hidden", "placeholders", "shared", "notes"];
const singleOptions = ["encoding", "date_format", "separator"];
/** Several of one of these are typed with semicolons between. */
const listOptions = ["where", "map"];

export class Picker {
  /** @type {File | undefined} */
  file;
  /** From a column's position to what the person says that it is. @type {Map<number, string>} */
  #columns = new Map();
  /** @type {Set<string>} */
  #sheets = new Set();
  #options = new Form({}, () => this.#reread(400));
  /** @type {Task<void>} */
  #reading = new Task();
  /** The last that came, which stays on screen while the next is read. @type {Outline | undefined} */
  #outline;
  /** @type {keyof typeof details | undefined} */
  #readAs;
  #isOpen = false;
  #isDraggedOver = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {() => keyof typeof details | undefined} content Undefined while a saved source decides the reading.
   * @param {() => void} onChange
   */
  constructor(content, onChange) {
    this.content = content;
    this.onChange = onChange;
  }

  /** Starts from a saved source's choices, which the next file keeps. @param {import("../shapes.js").Source} [source] */
  reset(source) {
    this.file = this.#outline = undefined;
    this.#reading.clear();
    this.#forgetChoices();
    if (source) for (const { name, value } of source.options) this.#adopt(name, value, source.columns);
  }

  /** @type {(name: string, value: string, columns: import("../shapes.js").FileColumn[]) => void} */
  #adopt(name, value, columns) {
    const { values } = this.#options;
    if (name === "sheet") {
      this.#sheets.add(value);
    } else if (name === "keep") {
      for (const keep of value.split(",")) values[`keep_${keep}`] = "true";
    } else if (name === "column") {
      // It names a position or, from the command line, a header in any case and with or without its accents.
      const [field, named] = value.split(/=(.*)/);
      columns.forEach(({ header }, at) => {
        const isNamed = header.trim().localeCompare(named, "en", { sensitivity: "base" }) === 0;
        if (isNamed || Number(named) === at + 1) this.#columns.set(at + 1, field);
      });
    } else {
      values[name] = values[name] ? `${values[name]}; ${value}` : value;
    }
  }

  #forgetChoices() {
    this.#columns.clear();
    this.#sheets.clear();
    this.#options.reset();
  }

  /** @param {File | undefined} file */
  #choose(file) {
    if (!file) return;
    if (this.file && this.file.name !== file.name) this.#forgetChoices();
    this.file = file;
    this.#outline = undefined;
    this.#reread();
  }

  /** For when an option has changed, and with it perhaps the sort of file. */
  reconsider() {
    if (this.content() === this.#readAs) this.onChange();
    else this.#reread();
  }

  #reread(pause = 0) {
    this.onChange();
    this.#reading.clear();
    clearTimeout(this.#timer);
    const content = (this.#readAs = this.content());
    if (!this.file || !content) return;
    const read = () => {
      const asked = this.#timer;
      return this.#reading.run(async (onProgress) => {
        const outline = await this.send("/v1/outline", { content }, onProgress);
        if (asked !== this.#timer) return;
        this.#outline = outline;
        this.#isOpen ||= Boolean(outline.problem);
      });
    };
    this.#timer = setTimeout(read, pause);
  }

  #choices() {
    const typed = (/** @type {string} */ name) => (this.#options.values[name] ?? "").split(";");
    return [
      ...[...this.#columns].map(([position, field]) => ["column", `${field}=${position}`]),
      ...[...this.#sheets].map((sheet) => ["sheet", sheet]),
      ...pairsOf(this.#options.pick(...singleOptions)),
      ...listOptions.flatMap((name) => typed(name).map((value) => [name, value.trim()])),
      ...keeps.filter((keep) => this.#options.has(`keep_${keep}`)).map((keep) => ["keep", keep]),
    ].filter(([, value]) => value);
  }

  /**
   * Sends the file with the choices made. Throws Refusal.
   * @param {string} path
   * @param {import("../kit/node.js").Options} options
   * @param {(share: number) => void} onProgress
   */
  async send(path, options, onProgress) {
    if (!this.file) throw new Refusal({ code: "no_file", message: "" });
    const query = [...(this.content() ? this.#choices() : []), ...pairsOf(options)];
    return upload(path, this.file, query, onProgress);
  }

  /** For a file that is made from this one. @param {string} ending */
  nameWith(ending) {
    return `${this.file?.name.replace(/\.\w+$/, "")}-${ending}`;
  }

  #dropZone() {
    /** @type {(isOver: boolean) => () => void} */
    const hover = (isOver) => () => {
      this.#isDraggedOver = isOver;
      redraw();
    };
    const onDrop = (/** @type {DragEvent} */ event) => {
      hover(false)();
      this.#choose(event.dataTransfer?.files[0]);
    };
    const onChange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      this.#choose(target.files?.[0]);
      target.value = ""; // So that the same file can be chosen again once it has been mended.
    };
    return h(
      "label",
      {
        class: `drop ${this.#isDraggedOver ? "over" : ""}`,
        onDragOver: hover(true),
        onDragLeave: hover(false),
        onDrop,
      },
      h("input", { type: "file", class: "unseen", onChange }),
      h("strong", {}, this.file?.name ?? t("Choose a file, or drop it here")),
      h("small", {}, this.file ? t("Choose another") : t("A spreadsheet, CSV or JSON")),
    );
  }

  /** @param {string[]} sheets */
  #sheetChoice(sheets) {
    /** @param {string} sheet */
    const tick = (sheet) => {
      const onChange = () => {
        if (!this.#sheets.delete(sheet)) this.#sheets.add(sheet);
        this.#columns.clear();
        this.#reread();
      };
      return h(
        "label",
        { class: "tick" },
        h("input", { type: "checkbox", checked: this.#sheets.has(sheet), onChange }),
        sheet,
      );
    };
    return h("fieldset", { class: "row" }, h("legend", {}, t("Sheets to read")), sheets.map(tick));
  }

  /** @param {Outline} outline */
  #columnChoice({ columns, rows }) {
    const width = columns.length || Math.max(0, ...rows.map((cells) => cells.length));
    const usual = [
      "ignore",
      ...kinds,
      "bank_code",
      "id_type",
      "role",
      ...details[this.content() ?? "people"],
    ];
    const name = (/** @type {number} */ at) => columns[at]?.header || t("Column {0}", at + 1);
    /** @param {number} at */
    const choice = (at) => {
      const value = this.#columns.get(at + 1) ?? columns[at]?.read_as ?? "";
      const onInput = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
        if (target.value) this.#columns.set(at + 1, target.value);
        else this.#columns.delete(at + 1);
        this.#reread();
      };
      const offered = [...new Set(["", ...usual, value])].map((field) => [
        field,
        term("field", field || "automatic"),
      ]);
      return dropDown(offered, { value, onInput, "aria-label": name(at) });
    };
    /** @param {number} at */
    const samples = (at) =>
      rows
        .map((cells) => cells[at]?.slice(0, 40))
        .filter(Boolean)
        .slice(0, 3)
        .join(" · ");
    return table(
      [...Array(width).keys()],
      [
        [t("Column"), name],
        [t("First cells"), samples],
        [t("Read as"), choice],
      ],
      { name: "columns" },
    );
  }

  #furtherChoices() {
    const options = this.#options;
    const automatic = ["", term("field", "automatic")];
    const isList = this.content() === "listings";
    return folded(
      t("More ways to read it"),
      fields(
        options.select("date_format", t("Order of dates"), [
          automatic,
          ["dmy", t("Day first")],
          ["mdy", t("Month first")],
          ["ymd", t("Year first")],
        ]),
        options.select("encoding", t("Encoding"), [
          automatic,
          ...["windows-1258", "windows-1252", "utf-16le"].map((name) => [name, name]),
        ]),
        options.select("separator", t("Separator"), [
          automatic,
          [",", ","],
          [";", ";"],
          ["|", "|"],
          ["tab", "Tab"],
          ["none", t("None")],
        ]),
      ),
      options.input("where", t("Take only these rows"), {
        placeholder: "Nhóm nợ=3,4,5",
        help: t("A column, then = or !=, then its values. Put ; between conditions."),
      }),
      isList &&
        options.input("map", t("Read your words as categories"), { placeholder: "3,4=late; 5=default" }),
      h(
        "fieldset",
        { class: "row" },
        h("legend", {}, t("Do not leave off")),
        keeps.map((keep) => options.tick(`keep_${keep}`, term("keep", keep))),
      ),
    );
  }

  /** @param {Outline} outline */
  #choicePanel(outline) {
    const read = outline.columns.filter(({ read_as }) => read_as !== "ignore");
    const summary = read.map(({ header, read_as }) =>
      [header, term("field", read_as)].filter(Boolean).join(" → "),
    );
    const onToggle = (/** @type {{target: HTMLDetailsElement}} */ { target }) => (this.#isOpen = target.open);
    return [
      outline.problem ? failure(outline.problem) : hint(t("Read: {0}", summary.join(", "))),
      h(
        "details",
        { open: this.#isOpen, onToggle },
        h("summary", {}, t("Columns and sheets")),
        h(
          "div",
          { class: "stack" },
          outline.sheets.length > 1 && this.#sheetChoice(outline.sheets),
          this.#columnChoice(outline),
          this.#furtherChoices(),
        ),
      ),
    ];
  }

  draw() {
    const isRead = Boolean(this.content());
    return [
      this.#dropZone(),
      isRead && this.#outline && this.#choicePanel(this.#outline),
      isRead && outcome(this.#reading),
    ];
  }
}
