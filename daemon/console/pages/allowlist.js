import { announce, ask } from "../kit/dialog.js";
import { button, card, facts, loaded, outcome, row } from "../kit/elements.js";
import { fields, Form, form, submit } from "../kit/form.js";
import { post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { day, t, term } from "../kit/words.js";
import { personFields, personIn } from "../parts/person.js";
import { allowanceColumns } from "../parts/records.js";

/** @typedef {import("../shapes.js").Allowance} Allowance */

/** @type {Feed<{allowlist: (Allowance & {since: string | null})[]}>} */
const allowlist = new Feed("/v1/allowlist", 30);
/** @type {Task<void>} */
const changing = new Task();
const entries = new Form({}, () => changing.clear());

const allow = () =>
  changing.run(async () => {
    const { expires } = await post("/v1/allowlist", {
      ...personIn(entries),
      ...entries.pick("reason", "expires"),
    });
    entries.reset();
    announce(t("Allowed until {0}", day(expires)));
  });

const disallowTyped = () =>
  changing.run(async () => {
    const { removed } = await post("/v1/allowlist/remove", personIn(entries));
    announce(t("Identifiers taken off the allowlist: {0}.", removed));
  });

/** @param {Allowance} allowance */
const disallow = ({ id, kind, reason }) =>
  ask({
    title: t("Take it off the allowlist?"),
    body: () =>
      facts([
        [t("Identifier"), term("field", kind)],
        [t("Reason"), reason],
      ]),
    action: t("Take off"),
    work: () => post("/v1/allowlist/remove", { id }).then(() => t("Taken off the allowlist.")),
  });

export const allowlistPage = () => [
  card(
    t("Allow a person"),
    form(
      allow,
      personFields(entries),
      entries.remark("reason", t("Reason")),
      fields(
        entries.input("expires", t("Last day"), {
          type: "date",
          help: t("90 days from now, if left empty."),
        }),
      ),
      row(
        submit(t("Allow"), changing.running),
        button(t("Take these off"), disallowTyped, { busy: changing.running }),
      ),
      outcome(changing),
    ),
  ),
  card(
    t("On the allowlist"),
    loaded(allowlist, (reply) =>
      table(
        [...reply.allowlist].sort((one, other) => (other.since ?? "").localeCompare(one.since ?? "")),
        [...allowanceColumns(), ["", (one) => button(t("Take off…"), () => disallow(one))]],
        { name: "allowlist", key: ({ id }) => id, none: t("Nobody is on the allowlist.") },
      ),
    ),
  ),
];
