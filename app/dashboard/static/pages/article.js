// One article: its counts, why it ranks where it does, and the rules on it.

import { call, ifFound } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, words } from "../lib/format.js";
import { may } from "../lib/session.js";
import { countTiles, seriesCard } from "../ui/counts.js";
import { explanationCard } from "../ui/explanation.js";
import { live } from "../ui/live.js";
import { badge, card, empty, facts, pageHead, when } from "../ui/parts.js";
import { promptRule } from "../ui/rule-dialog.js";
import { ruleRow } from "../ui/rules.js";
import { statusBadge } from "./articles.js";

/** @param {Visit} visit */
export function articlePage(visit) {
  const { query, signal } = visit;
  const { id } = query;
  if (!id) return [pageHead("Article"), empty("This address names no article")];
  const head = live(
    { signal },
    () => ifFound(call("GET /v1/articles/{id}", { id })),
    (article) => {
      document.title = `${article?.title ?? id} · hotboard`;
      const addRule =
        may("edit") && h("button", { class: "primary", onclick: () => promptRule(article ?? { id }) }, "Add a rule");
      return article
        ? pageHead(article.title, about(article), siteLink(article.url), addRule)
        : pageHead(id, "No article is registered with this id. Its events are counted all the same.", addRule);
    },
  );
  return [
    head,
    countTiles(signal, id),
    seriesCard("Over time", { article: id }, visit),
    h(
      "div",
      { class: "columns" },
      explanationCard(id, visit),
      h(
        "div",
        { class: "stack" },
        may("edit") && card("Rules", rules(id, signal)),
        card("Best ranks", peaks(id, signal)),
      ),
    ),
  ];
}

/** @param {Schema["Article"]} article */
const about = (article) =>
  h(
    "span",
    { class: "inline" },
    statusBadge(article),
    facts(article.channel, article.author, dateTime(article.published_at), `id ${article.id}`),
    article.tags?.map((tag) => badge(tag)),
  );

/**
 * A bare path belongs to a site whose address is not known here, so it stays text.
 * @param {string} [url]
 */
function siteLink(url) {
  if (!url || !/^https?:\/\//i.test(url)) return url && h("code", {}, url);
  return h("a", { class: "button", href: url, target: "_blank", rel: "noreferrer", title: url }, "Open on the site");
}

/** @type {(id: string, signal: AbortSignal) => Child} */
const rules = (id, signal) =>
  live(
    { signal },
    () => call("GET /v1/rules", { article_id: id }),
    ({ items }) =>
      items.length
        ? h(
            "ul",
            { class: "rows" },
            items.map((rule) => ruleRow(rule)),
          )
        : h("p", { class: "muted" }, "None. Readers alone decide its place."),
  );

/** @type {(id: string, signal: AbortSignal) => Child} */
const peaks = (id, signal) =>
  live(
    { signal },
    () => call("GET /v1/articles/{id}/peaks", { id }),
    ({ items }) =>
      items.length
        ? h(
            "ul",
            { class: "rows tight" },
            items.map(({ board, channel, rank, at }) =>
              h(
                "li",
                {},
                h("span", {}, h("b", {}, `No. ${rank}`), ` on ${words(board)}`),
                facts(channel ?? "whole site", when(at)),
              ),
            ),
          )
        : h("p", { class: "muted" }, "It has not been on a recorded board yet."),
  );
