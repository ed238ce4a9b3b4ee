import { announce } from "../kit/dialog.js";
import { button, notice, row } from "../kit/elements.js";
import { h } from "../kit/view.js";
import { t } from "../kit/words.js";

/**
 * A secret that the node gives only once.
 * @type {(text: string, secret: string, forget: () => void) => import("../kit/view.js").View}
 */
export function secretNotice(text, secret, forget) {
  const copy = () => navigator.clipboard.writeText(secret).then(() => announce(t("Copied.")));
  return notice(
    "warn",
    `${text} ${t("It is shown only this once.")}`,
    h("code", { class: "secret" }, secret),
    row(button(t("Copy"), copy), button(t("I have saved it"), forget)),
  );
}
