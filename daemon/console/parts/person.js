import { fields } from "../kit/form.js";
import { Refusal } from "../kit/node.js";
import { term } from "../kit/words.js";

/** @typedef {import("../kit/form.js").Form} Form */

export const kinds = ["phone", "national_id", "email", "bank_account", "device"];

/** @type {Record<string, object>} */
const manners = {
  phone: { inputmode: "tel" },
  national_id: { inputmode: "numeric" },
  email: { inputmode: "email" },
  bank_account: { placeholder: "970436:0123456789" },
};

/** @param {Form} entries */
export const personFields = (entries) =>
  fields(kinds.map((kind) => entries.input(kind, term("field", kind), { ...manners[kind] })));

/** Throws Refusal if no identifier is given. @param {Form} entries */
export function personIn(entries) {
  const person = entries.pick(...kinds);
  if (Object.keys(person).length === 0) throw new Refusal({ code: "no_identifier", message: "" });
  return person;
}

/** @param {string[]} names */
export const kindsText = (names) => names.map((kind) => term("field", kind)).join(", ");

/** Each identifier beside the name of its kind. @type {(person: import("../shapes.js").Person) => [string, string][]} */
export const personFacts = (person) =>
  Object.entries(person).map(([kind, value]) => [term("field", kind), value]);
