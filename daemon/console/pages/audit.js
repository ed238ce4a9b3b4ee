import { button, card, cardWith, facts, hint, loaded, notice, outcome, row } from "../kit/elements.js";
import { Form, form, submit } from "../kit/form.js";
import { download, get, post } from "../kit/node.js";
import { Feed, Task } from "../kit/state.js";
import { Pages, table } from "../kit/table.js";
import { h } from "../kit/view.js";
import { number, t } from "../kit/words.js";
import { auditColumns } from "../parts/records.js";

/** @typedef {{records: number, hash: string, trimmed?: number, erased?: number}} Verified */

/** @type {Feed<{records: import("../shapes.js").AuditRecord[], more: boolean}>} */
const latest = new Feed("/v1/audit/latest", 10);
const pages = new Pages();
/** @type {Task<Verified>} */
const verifying = new Task();
const noted = new Form({}, () => verifying.clear());
/** @type {Task<void>} */
const exporting = new Task();

const exportChain = () =>
  exporting.run(async () => {
    const parts = [];
    for (let after = 0, page; (page = await get(`/v1/audit?after=${after}`));) {
      parts.push(new Blob([page]));
      after = JSON.parse(page.slice(page.lastIndexOf("\n", page.length - 2) + 1)).record.seq;
    }
    download("audit.jsonl", "application/x-ndjson", ...parts);
  });

/** @param {Verified} chain */
const verifiedView = ({ records, hash, trimmed = 0, erased = 0 }) =>
  notice(
    "good",
    t("The chain is whole. Keep its hash somewhere else, to show later that it was not rewritten."),
    h("code", { class: "secret" }, hash),
    facts([
      [t("Records"), number(records)],
      trimmed > 0 && [t("Past their retention"), number(trimmed)],
      erased > 0 && [t("Rewritten by an erasure"), number(erased)],
    ]),
  );

export function auditPage() {
  latest.path = `/v1/audit/latest${pages.isNewest ? "" : `?before=${pages.before}`}`;
  return [
    card(
      t("Verify the chain"),
      form(
        () => verifying.run(() => post("/v1/audit/verify", noted.pick("hash"))),
        noted.input("hash", t("A hash that you kept earlier (optional)")),
        row(submit(t("Verify"), verifying.running)),
        outcome(verifying, verifiedView),
      ),
    ),
    cardWith(
      t("Records"),
      button(t("Export all"), exportChain, { busy: exporting.running }),
      hint(t("An export has the marks of identifiers, so guard it like the lists.")),
      outcome(exporting),
      loaded(latest, ({ records, more }) => [
        table(records, auditColumns(), { key: ({ seq }) => seq, none: t("Nothing is recorded yet.") }),
        pages.draw(more && records[records.length - 1].seq),
      ]),
    ),
  ];
}
