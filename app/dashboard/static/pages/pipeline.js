// Whether events are getting through: the servers, the lag, and what could not be handled.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, plural } from "../lib/format.js";
import { may } from "../lib/session.js";
import { deadLetters } from "../ui/dead-letters.js";
import { live } from "../ui/live.js";
import { badge, card, empty, facts, pageHead, table } from "../ui/parts.js";

const partNames = { postgresql: "PostgreSQL", kafka: "Kafka", redis: "Redis" };

/** @param {Visit} visit */
export const pipelinePage = ({ signal }) => [
  pageHead("Pipeline", "Whether events are getting through to the boards."),
  live({ signal, seconds: 2 }, () => call("GET /v1/status"), drawStatus),
  may("administer") && card("Dead letters", deadLetters(signal)),
];

/** @param {Schema["Status"]} status */
function drawStatus({ parts, stages, warnings, dead_letters, version, zone }) {
  const lag = stages.length
    ? table(stages, [
        ["Topic", ({ topic }) => h("span", { class: "title" }, topic), "wide"],
        ["Records waiting", ({ lag }) => (lag ? h("b", {}, number(lag)) : badge("Caught up", "good")), "number"],
      ])
    : empty("The lag cannot be read");
  const servers = parts.map(({ name, up }) =>
    h("li", {}, partNames[name], up ? badge("Up", "good") : badge("Down", "bad")),
  );
  const health = [
    h(
      "ul",
      { class: "rows" },
      servers,
      warnings.map((warning) => h("li", { class: "error" }, warning)),
      dead_letters > 0 && h("li", { class: "error" }, plural(dead_letters, "dead letter")),
    ),
    facts(`hotboard ${version}`, `days in ${zone}`),
  ];
  return h("div", { class: "columns" }, card("Stages", lag), card("Health", health));
}
