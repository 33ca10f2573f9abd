// The audit log.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, words } from "../lib/format.js";
import { button } from "../ui/controls.js";
import { show } from "../ui/dialog.js";
import { paged } from "../ui/live.js";
import { card, empty, facts, pageHead, table, when } from "../ui/parts.js";

/** The details that say most about an entry, of whatever kind. */
const telling = ["kind", "article_id", "note", "name", "role", "job", "topic", "reason"];

/** @param {Schema["AuditEntry"]} entry */
function summary({ action, details }) {
  const fields = new Map(Object.entries(details ?? {}));
  return [h("p", { class: "title" }, words(action)), facts(...telling.map((name) => String(fields.get(name) ?? "")))];
}

/** @param {Schema["AuditEntry"]} entry */
const inspect = ({ action, at, key_name, details }) =>
  show(words(action), facts(key_name, dateTime(at)), h("pre", {}, JSON.stringify(details, null, 2)));

/** @param {Visit} visit */
export function activityPage({ signal }) {
  const list = paged(
    { signal },
    (cursor) => call("GET /v1/audit", { cursor, limit: 25 }),
    ({ items }) =>
      items.length
        ? table(items, [
            ["What", summary, "wide"],
            ["Key", ({ key_name }) => h("bdi", {}, key_name), "minor"],
            ["When", ({ at }) => when(at)],
            ["Actions", (entry) => button("Details", () => inspect(entry), `entry ${entry.id}`), "actions"],
          ])
        : empty("Nothing has been changed yet", "Changes to rules, the formula, keys and jobs are listed here."),
  );
  return [pageHead("Activity", "Which key changed what."), card("Newest first", list)];
}
