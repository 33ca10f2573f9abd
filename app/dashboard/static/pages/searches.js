// What readers search for.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { tabs } from "../ui/controls.js";
import { live } from "../ui/live.js";
import { card, empty, pageHead, table } from "../ui/parts.js";
import { meter } from "../ui/sparkline.js";

const periods = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };

const noSearches = () =>
  empty(
    "No searches in this period",
    "They appear once your site sends them to ",
    h("code", {}, "POST /v1/searches"),
    ".",
  );

/** @param {Visit} visit */
export function searchesPage({ query: { period = "24h" }, signal }) {
  const list = live(
    { signal, seconds: 10 },
    () => call("GET /v1/searches/trending", { period, limit: 50 }),
    ({ items }) =>
      items.length
        ? table(items, [
            ["#", ({ rank }) => h("span", { class: "place" }, h("b", {}, String(rank)))],
            ["Query", ({ query }) => h("bdi", { class: "title" }, query), "wide"],
            ["Share", ({ searches }) => meter(searches, Math.max(...items.map((item) => item.searches))), "minor"],
            ["Searches", ({ searches }) => number(searches), "number"],
            ["Readers", ({ readers }) => number(readers), "number"],
          ])
        : noSearches(),
  );
  return [
    pageHead("Searches", "What readers are looking for."),
    card("Most frequent", list, tabs("period", periods, period)),
  ];
}

/**
 * The short list that goes beside a board.
 * @param {AbortSignal} signal
 */
export const topSearches = (signal) =>
  live(
    { signal, seconds: 10 },
    () => call("GET /v1/searches/trending", { period: "24h", limit: 8 }),
    ({ items }) =>
      items.length
        ? h(
            "ol",
            { class: "rows tight" },
            items.map(({ query, searches }) =>
              h("li", {}, h("bdi", {}, query), h("span", { class: "muted number" }, number(searches))),
            ),
          )
        : noSearches(),
  );
