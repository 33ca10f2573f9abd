// The counts of an article or the site: as tiles, and over time.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { compact, number, signalNamed, signals, words } from "../lib/format.js";
import { loadSeries, rangeLabels } from "../lib/series.js";
import { chart } from "./chart.js";
import { filter, select, tabs } from "./controls.js";
import { live } from "./live.js";
import { card } from "./parts.js";

export const signalLabels = Object.fromEntries(signals.map((signal) => [signal, words(signal)]));

/**
 * @param {AbortSignal} signal
 * @param {string} [article] Without it, the whole site.
 */
export const countTiles = (signal, article) =>
  live(
    { signal, seconds: 3 },
    () => (article ? call("GET /v1/articles/{id}/stats", { id: article }) : call("GET /v1/stats")),
    ({ today, yesterday, total }) =>
      h(
        "dl",
        { class: "tiles" },
        signals.map((name) =>
          h(
            "div",
            {},
            h("dt", {}, words(name), h("span", {}, " today")),
            h("dd", { class: "figure" }, number(today[name])),
            h(
              "dd",
              { title: `${number(yesterday[name])} yesterday, ${number(total[name])} in all` },
              `${compact(yesterday[name])} yesterday · ${compact(total[name])} in all`,
            ),
          ),
        ),
      ),
  );

/**
 * A chart with the choice of count and range.
 * @param {string} title
 * @param {{ article?: string, channel?: string }} of
 * @param {Visit} visit
 */
export function seriesCard(title, of, { query, signal }) {
  const count = signalNamed(query.count);
  return card(
    title,
    live(
      { signal },
      () => loadSeries(of, query.range),
      (series) => chart(series, count),
    ),
    filter("Count", select("count", signalLabels, count)),
    tabs("range", rangeLabels, query.range ?? "24h"),
  );
}
