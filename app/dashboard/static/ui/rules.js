// Editorial rules as they are shown.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, words } from "../lib/format.js";
import { may } from "../lib/session.js";
import { button } from "./controls.js";
import { ask } from "./dialog.js";
import { badge, facts, when } from "./parts.js";

/** @param {Schema["Effect"]} effect */
function describe({ kind, position, factor = 1, per_author }) {
  return {
    pin: `Pinned at ${position}`,
    boost: `${factor < 1 ? "Buried" : "Boosted"} ×${number(factor)}`,
    exclude: "Excluded",
    takedown: "Taken down",
    author_cap: `At most ${per_author} by one author`,
  }[kind];
}

/** @param {Schema["Effect"]} effect */
export const effectBadge = (effect) =>
  badge(describe(effect), effect.kind === "exclude" || effect.kind === "takedown" ? "bad" : "accent");

/** @param {string | undefined} time */
const isPast = (time) => time !== undefined && Date.parse(time) <= Date.now();

/**
 * @param {Schema["Rule"]} rule
 * @param {Child} [subject]
 */
export const ruleRow = (rule, subject) =>
  h(
    "li",
    {},
    h(
      "div",
      {},
      h("p", { class: "inline" }, isPast(rule.expires_at) ? badge(describe(rule)) : effectBadge(rule), subject),
      rule.note && h("p", { dir: "auto" }, rule.note),
      facts(
        rule.board ? words(rule.board) : "Every board",
        rule.site_only ? "Whole site only" : rule.channel,
        rule.starts_at && !isPast(rule.starts_at) && ["starts ", when(rule.starts_at)],
        rule.expires_at && [isPast(rule.expires_at) ? "ended " : "ends ", when(rule.expires_at)],
        ["by ", rule.created_by, ", ", when(rule.created_at)],
      ),
    ),
    may("edit") && button("Lift", () => promptLift(rule), `rule ${rule.id}`),
  );

/** @param {Schema["Rule"]} rule */
function promptLift(rule) {
  const content = h("p", {}, `“${describe(rule)}” ends at once, and the boards follow.`);
  ask({ title: "Lift this rule?", content, verb: "Lift the rule" }, async () => {
    await call("DELETE /v1/rules/{id}", { id: rule.id });
    return "The rule is lifted.";
  });
}
