import { ask } from "../kit/dialog.js";
import { badge, button, cardWith, hint, loaded, outcome, row } from "../kit/elements.js";
import { post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { t, term, time } from "../kit/words.js";
import { secretNotice } from "../parts/secret.js";
import { terms } from "../phrases/terms.js";

/** @typedef {{name: string, scope: string, role?: string, created: string, expires?: string, token: string}} Token */

/** @type {Feed<{staff: Token[]}>} */
const staff = new Feed("/v1/staff", 10);
/** @type {Feed<{tokens: Token[]}>} */
const tokens = new Feed("/v1/tokens", 10);
/** @type {Task<Token>} */
const newStaff = new Task();
/** @type {Task<Token>} */
const newToken = new Task();

const roles = Object.keys(terms.role);
const scopes = Object.keys(terms.scope);

/** @param {import("../kit/form.js").Form} answers */
const lastDay = (answers) =>
  answers.input("expires", t("Last day"), { type: "date", help: t("For good, if left empty.") });

const addStaff = () =>
  ask({
    title: t("Add a person"),
    initial: { role: roles[0] },
    body: (answers) => [
      answers.input("name", t("Name"), { required: true }),
      answers.select(
        "role",
        t("Role"),
        roles.map((role) => [role, term("role", role)]),
        { help: term("duties", answers.values.role) },
      ),
      lastDay(answers),
    ],
    action: t("Add"),
    work: async (answers) => newStaff.show(await post("/v1/staff", answers.pick("name", "role", "expires"))),
  });

const createToken = () =>
  ask({
    title: t("Create a token"),
    initial: { check: "true" },
    body: (answers) => [
      answers.input("name", t("Name"), { required: true, placeholder: "loans-app" }),
      h(
        "fieldset",
        { class: "fields" },
        h("legend", {}, t("It may")),
        scopes.map((scope) => answers.tick(scope, term("scope", scope))),
      ),
      lastDay(answers),
    ],
    action: t("Create"),
    work: async (answers) => {
      const scope = scopes.filter((name) => answers.has(name)).join(",") || "status";
      newToken.show(await post("/v1/tokens", { scope, ...answers.pick("name", "expires") }));
    },
  });

/** @type {(name: string, path: string, made: Task<Token>) => void} */
const revoke = (name, path, made) =>
  ask({
    title: t("End the access of {0}?", name),
    body: () => hint(t("It stops at once, even where it is in use.")),
    action: t("End access"),
    danger: true,
    work: async () => {
      await post(path, { name });
      if (made.result?.name === name) made.clear();
      return t("{0} no longer has access.", name);
    },
  });

/** @param {Token} token */
const expiry = ({ expires }) =>
  expires ? row(time(expires), Date.parse(expires) <= Date.now() && badge("warn", t("Expired"))) : "–";

/** @type {(all: Token[], power: import("../kit/table.js").Column<Token>, path: string, made: Task<Token>, none: string) => import("../kit/view.js").View} */
const tokenTable = (all, power, path, made, none) =>
  table(
    all,
    [
      [t("Name"), ({ name }) => name],
      power,
      [t("Since"), ({ created }) => time(created), "whole"],
      [t("Expires"), expiry],
      ["", ({ name }) => button(`${t("End access")}…`, () => revoke(name, path, made))],
    ],
    { name: path, key: ({ name }) => name, none },
  );

/** @param {Token} token */
const scopesText = ({ scope }) =>
  scope
    .split(",")
    .map((name) => term("scope", name))
    .join(", ");

export const accessPage = () => [
  cardWith(
    t("Staff"),
    button(`${t("Add a person")}…`, addStaff, { look: "primary" }),
    outcome(newStaff, ({ name, token }) =>
      secretNotice(
        t("Give this to {0}, who puts it in `SODEN_TOKEN` and runs `soden console`.", name),
        token,
        () => newStaff.clear(),
      ),
    ),
    loaded(staff, (reply) =>
      tokenTable(
        reply.staff,
        [t("Role"), ({ role = "" }) => term("role", role)],
        "/v1/staff/remove",
        newStaff,
        t("Nobody has a role yet. With one, the audit chain names the person."),
      ),
    ),
  ),
  cardWith(
    t("Tokens for apps"),
    button(`${t("Create a token")}…`, createToken),
    outcome(newToken, ({ name, token }) =>
      secretNotice(t("This is the token of {0}.", name), token, () => newToken.clear()),
    ),
    loaded(tokens, (reply) =>
      tokenTable(
        reply.tokens,
        [t("It may"), scopesText],
        "/v1/tokens/revoke",
        newToken,
        t("No app has a token."),
      ),
    ),
  ),
];
