// The catalogue.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, signals, words } from "../lib/format.js";
import { channelFilter, filter, select } from "../ui/controls.js";
import { paged } from "../ui/live.js";
import { articleLink, badge, card, empty, facts, pageHead, table, when } from "../ui/parts.js";

const statuses = { "": "Any status", published: "Published", down: "Down" };

/** @param {Schema["Article"]} article */
export const statusBadge = ({ status, published_at }) =>
  status === "down" ? badge("Down", "bad") : Date.parse(published_at) > Date.now() && badge("Embargoed");

/** @param {Visit} visit */
export function articlesPage({ query: { title, channel, status }, signal }) {
  /** @param {string | undefined} cursor */
  async function load(cursor) {
    const page = await call("GET /v1/articles", { title, channel, status, cursor, limit: 25 });
    const ids = page.items.map(({ id }) => id);
    return { ...page, totals: ids.length ? (await call("GET /v1/counts", { article_id: ids })).items : [] };
  }

  const list = paged({ signal }, load, ({ items, totals }) => {
    if (!items.length) {
      return title || channel || status
        ? empty("No article matches", "Try fewer words, or another channel.")
        : empty(
            "No articles yet",
            "Register them through the API, or load a file with ",
            h("code", {}, "hotboard import articles"),
            ".",
          );
    }
    const counts = new Map(totals.map(({ article_id, counts }) => [article_id, counts]));
    /** @type {import("../ui/parts.js").Column<Schema["Article"]>[]} */
    const countColumns = signals.map((name) => [
      words(name),
      ({ id }) => number(counts.get(id)?.[name] ?? 0),
      name === "views" ? "number" : "number minor",
    ]);
    return table(items, [["Article", story, "wide"], ...countColumns]);
  });

  const search = h("input", { type: "search", name: "title", value: title, placeholder: "Search titles" });
  return [
    pageHead("Articles", "Everything that is registered, listed or not.", channelFilter(channel)),
    card("Catalogue", list, filter("Search titles", search), filter("Status", select("status", statuses, status))),
  ];
}

/** @param {Schema["Article"]} article */
const story = (article) => [
  articleLink(article),
  h("p", { class: "inline" }, statusBadge(article), facts(article.channel, article.author, when(article.published_at))),
];
