// Why an article has its place on a board, or has none.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, words } from "../lib/format.js";
import { boardLabels } from "./board.js";
import { channelFilter, tabs } from "./controls.js";
import { live } from "./live.js";
import { card, table } from "./parts.js";
import { effectBadge } from "./rules.js";
import { meter } from "./sparkline.js";

/** @type {Record<NonNullable<Schema["Explanation"]["absent"]>, string>} */
const absences = {
  unregistered: "It is not registered.",
  taken_down: "An editor has taken it down.",
  down: "The site has set its status to down.",
  embargoed: "Its time of publication is still to come.",
  other_channel: "It is not in this channel.",
  not_tagged: "It does not have this tag.",
  excluded: "An editor has excluded it.",
  too_old: "It is too old for this board.",
  score_too_low: "Its score is too low.",
  capped: "Its author already has as many places as a rule allows.",
};

/** @type {Record<string, string>} */
const amounts = {
  hot: "Amounts are counts, with today’s multiplied.",
  trending: "Amounts are counts that have faded with their age.",
  top: "Amounts are today’s counts.",
};

/**
 * @param {string} id
 * @param {Visit} visit
 */
export function explanationCard(id, { query: { board = "hot", channel }, signal }) {
  const content = live(
    { signal, seconds: 5 },
    () => call("GET /v1/boards/{board}/articles/{id}", { board, id, channel }),
    ({ rank, absent, score, factor, parts, rules }) => [
      h(
        "p",
        { class: "readout inline" },
        h("strong", {}, absent ? "Not on this board" : `No. ${rank}`),
        absent ? `${absences[absent]} Its score would be ${number(score)}.` : `with a score of ${number(score)}`,
        rules.map(effectBadge),
      ),
      table(parts, [
        ["Count", (part) => words(part.signal), "wide"],
        ["Share", (part) => meter(part.score, score), "minor"],
        ["Amount", (part) => number(part.amount), "number"],
        ["Weight", (part) => `× ${number(part.weight)}${factor === 1 ? "" : ` × ${number(factor)}`}`, "number"],
        ["Score", (part) => h("b", {}, number(part.score)), "number"],
      ]),
      h("p", { class: "muted" }, amounts[board]),
    ],
  );
  return card("Why it ranks here", content, channelFilter(channel), tabs("board", boardLabels, board));
}
