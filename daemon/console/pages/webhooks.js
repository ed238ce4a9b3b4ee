import { ask } from "../kit/dialog.js";
import { badge, button, cardWith, hint, loaded, notice, outcome } from "../kit/elements.js";
import { post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { table } from "../kit/table.js";
import { number, t, term, time } from "../kit/words.js";
import { secretNotice } from "../parts/secret.js";
import { eventGroups } from "./alerts.js";

/**
 * @typedef {{id: string, url: string, types: string, waiting: number, failure: string | null,
 *   failing_since: string | null, secret: string}} Webhook
 */

/** @type {Feed<{webhooks: Webhook[]}>} */
const webhooks = new Feed("/v1/webhooks");
/** @type {Task<Webhook>} */
const added = new Task();
/** @type {Task<Webhook>} */
const testing = new Task();

const add = () =>
  ask({
    title: t("Add a webhook"),
    initial: { types: "all" },
    body: (answers) => [
      answers.input("url", "URL", {
        required: true,
        placeholder: "https://risk.example/soden",
        help: t("Alerts name your borrowers, so give only an address of your own."),
      }),
      answers.select("types", t("Alerts"), eventGroups()),
    ],
    action: t("Add"),
    work: async (answers) => added.show(await post("/v1/webhooks", answers.pick("url", "types"))),
  });

/** @param {Webhook} hook */
const test = (hook) => testing.run(() => post("/v1/webhooks/test", { id: hook.id }).then(() => hook));

/** @param {Webhook} hook */
const remove = ({ id, url, waiting }) =>
  ask({
    title: t("Remove this webhook?"),
    body: () => hint(t("Nothing more is posted to {0}. Alerts that it has yet to get: {1}.", url, waiting)),
    action: t("Remove"),
    danger: true,
    work: async () => {
      await post("/v1/webhooks/remove", { id });
      for (const task of [added, testing]) if (task.result?.id === id) task.clear();
    },
  });

/** @param {Webhook} hook */
const typesText = ({ types }) =>
  eventGroups().find(([group]) => group === types)?.[1] ??
  types
    .split(",")
    .map((type) => term("event", type))
    .join(", ");

/** @param {Webhook} hook */
const stateOf = ({ failure, failing_since }) =>
  failing_since
    ? [badge("bad", t("Failing since {0}", time(failing_since))), hint(failure ?? "")]
    : badge("good", t("In order"));

export const webhooksPage = () =>
  cardWith(
    t("Receivers"),
    button(`${t("Add a webhook")}…`, add, { look: "primary" }),
    outcome(added, ({ url, secret }) =>
      secretNotice(t("With this secret, {0} can tell that a message is from your node.", url), secret, () =>
        added.clear(),
      ),
    ),
    outcome(testing, ({ url }) => notice("good", t("{0} took the test message.", url))),
    loaded(webhooks, (reply) =>
      table(
        reply.webhooks,
        [
          ["URL", ({ url }) => url],
          [t("Alerts"), typesText],
          [t("State"), stateOf],
          [t("To be sent"), ({ waiting }) => number(waiting), "figure"],
          [
            "",
            (hook) => [
              button(t("Test"), () => test(hook), { busy: testing.running }),
              button(t("Remove…"), () => remove(hook)),
            ],
          ],
        ],
        { key: ({ id }) => id, none: t("There is no webhook.") },
      ),
    ),
  );
