// Asking before an action, and saying that it is done. An action's error is shown where it was asked for.

import { button, outcome, row } from "./elements.js";
import { Form, form, submit } from "./form.js";
import { Task } from "./state.js";
import { h, redraw } from "./view.js";
import { explain, t } from "./words.js";

/** @typedef {import("./view.js").View} View */
/**
 * @typedef {object} Question
 * @property {string} title
 * @property {(answers: Form) => View} body
 * @property {string} action The label of the button that goes ahead.
 * @property {(answers: Form) => Promise<string | void>} work It may return what to announce.
 * @property {boolean} [danger]
 * @property {Record<string, string>} [initial]
 */

/** @type {{question: Question, answers: Form, task: Task<void>, opener: Element | null} | undefined} */
let asked;
/** @type {{text: string, until: number} | undefined} */
let announced;

/** @param {string} text */
export function announce(text) {
  announced = { text, until: Date.now() + 8000 };
  redraw();
}

/** @param {Question} question */
export function ask(question) {
  const opener = asked?.opener ?? document.activeElement;
  asked = { question, answers: new Form(question.initial), task: new Task(), opener };
  redraw();
}

function dismiss() {
  const opener = asked?.opener;
  asked = undefined;
  redraw();
  // Once the dialog has gone, and perhaps with it the row that opened it.
  queueMicrotask(() => {
    if (opener instanceof HTMLElement)
      (opener.isConnected ? opener : document.querySelector("main"))?.focus({ preventScroll: true });
  });
}

/** For a change of screen. */
export function clearAway() {
  asked = announced = undefined;
}

/** A field if there is one, and otherwise the button that does nothing. @param {HTMLDialogElement | null} element */
function show(element) {
  if (!element || element.open) return;
  element.showModal();
  /** @type {HTMLElement | null} */ (element.querySelector("input, select, button"))?.focus();
}

export function dialog() {
  if (!asked) return null;
  const current = asked;
  const { question, answers, task } = current;
  const go = async () => {
    await task.run(async () => {
      const done = await question.work(answers);
      if (done) announce(done);
      if (asked === current) dismiss();
    });
    // Closing the dialog does not stop the work.
    if (task.trouble && asked !== current) announce(explain(task.trouble).text);
  };
  return h(
    "dialog",
    { key: question, ref: show, "aria-label": question.title, onClose: () => asked === current && dismiss() },
    form(
      go,
      h("h2", {}, question.title),
      question.body(answers),
      outcome(task),
      row(
        button(t("Cancel"), dismiss),
        submit(question.action, task.running, question.danger ? "danger" : "primary"),
      ),
    ),
  );
}

export const announcement = () =>
  h(
    "div",
    { class: "toast", role: "status" },
    announced && Date.now() < announced.until && h("p", {}, announced.text),
  );
