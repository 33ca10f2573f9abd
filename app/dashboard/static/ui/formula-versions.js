// The formulas that have been in force.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { signals } from "../lib/format.js";
import { may } from "../lib/session.js";
import { button } from "./controls.js";
import { ask } from "./dialog.js";
import { paged } from "./live.js";
import { facts, table, when } from "./parts.js";

/** @param {Schema["Formula"]} formula */
export const describeFormula = ({ weights, today_multiplier, max_age_hours, half_life_hours }) =>
  facts(
    ...signals.map((name) => `${name} ${weights[name]}`),
    `today ×${today_multiplier}`,
    `up to ${max_age_hours} h old`,
    `half-life ${half_life_hours} h`,
  );

/** @param {Schema["FormulaVersion"]} formula */
function promptRestore(formula) {
  const { version } = formula;
  ask({ title: `Restore version ${version}?`, content: describeFormula(formula), verb: "Restore it" }, async () => {
    const restored = await call("POST /v1/formula/versions/{version}/restore", { version });
    return `Version ${restored.version} is in force.`;
  });
}

/** @param {AbortSignal} signal */
export const formulaVersions = (signal) =>
  paged(
    { signal },
    (cursor) => call("GET /v1/formula/versions", { cursor, limit: 10 }),
    ({ items }) =>
      items.length
        ? table(items, [
            ["Version", ({ version }) => h("b", {}, String(version))],
            ["Formula", describeFormula, "wide"],
            [
              "Applied",
              ({ applied_at, applied_by }) =>
                applied_at ? facts(applied_by, when(applied_at)) : facts("From the settings"),
              "minor",
            ],
            [
              "Actions",
              (f) => may("administer") && button("Restore", () => promptRestore(f), `version ${f.version}`),
              "actions",
            ],
          ])
        : h("p", { class: "muted" }, "The formula is still that of the server’s settings."),
  );
