// The counts of the site and its channels.

import { changed } from "../lib/address.js";
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, signalNamed, signals, sum, words } from "../lib/format.js";
import { loadSeries, rangeLabels, valuesOf } from "../lib/series.js";
import { channelFilter } from "../ui/controls.js";
import { countTiles, seriesCard } from "../ui/counts.js";
import { paged } from "../ui/live.js";
import { card, empty, pageHead, table } from "../ui/parts.js";
import { sparkline } from "../ui/sparkline.js";

/** @param {Visit} visit */
export function statisticsPage(visit) {
  const { channel, range = "24h" } = visit.query;
  return [
    pageHead("Statistics", "Exact counts, in the site’s time zone.", channelFilter(channel)),
    !channel && countTiles(visit.signal),
    seriesCard(channel ?? "Whole site", { channel }, visit),
    card("Channels", channels(visit), h("span", { class: "muted" }, `Last ${rangeLabels[range] ?? "24 hours"}`)),
  ];
}

/** @typedef {Schema["Channel"] & { series: Schema["Series"] }} Row */

/** @param {Visit} visit */
function channels({ query, signal }) {
  /** @param {string | undefined} cursor */
  async function load(cursor) {
    const page = await call("GET /v1/channels", { cursor, limit: 12 });
    const rows = page.items.map(async (item) => ({
      ...item,
      series: await loadSeries({ channel: item.id }, query.range),
    }));
    return { ...page, items: await Promise.all(rows) };
  }

  const count = signalNamed(query.count);
  /** @type {import("../ui/parts.js").Column<Row>[]} */
  const totals = signals.map((name) => [
    words(name),
    ({ series }) => number(sum(valuesOf(series, name))),
    name === count ? "number" : "number minor",
  ]);
  return paged({ signal, seconds: 60 }, load, ({ items }) =>
    items.length
      ? table(items, [
          ["Channel", ({ id }) => h("a", { class: "title", href: changed({ channel: id }), dir: "auto" }, id), "wide"],
          ["Trend", ({ series }) => sparkline(valuesOf(series, count))],
          ["Articles", ({ articles }) => number(articles), "number minor"],
          ...totals,
        ])
      : empty("No channels yet", "A channel exists as soon as an article names it."),
  );
}
