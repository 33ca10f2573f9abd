// Every editorial rule.

import { ApiError, call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { paged } from "../ui/live.js";
import { articleLink, card, empty, pageHead } from "../ui/parts.js";
import { promptAuthorCap } from "../ui/rule-dialog.js";
import { ruleRow } from "../ui/rules.js";

/**
 * A rule may name an article that is not registered. Its id then stands for the title.
 * @param {string} id
 */
const articleOf = (id) =>
  call("GET /v1/articles/{id}", { id }).catch((error) =>
    error instanceof ApiError && !error.passing ? { id } : Promise.reject(error),
  );

/** @param {string | undefined} cursor */
async function load(cursor) {
  const page = await call("GET /v1/rules", { cursor, limit: 25 });
  const items = page.items.map(async (rule) => ({
    rule,
    article: rule.article_id && (await articleOf(rule.article_id)),
  }));
  return { ...page, items: await Promise.all(items) };
}

/** @param {Visit} visit */
export function rulesPage({ signal }) {
  const list = paged({ signal }, load, ({ items }) =>
    items.length
      ? h(
          "ul",
          { class: "rows" },
          items.map(({ rule, article }) => ruleRow(rule, article && articleLink(article))),
        )
      : empty("No rules", "Pin, boost, exclude or take down an article from a board, or from its own page."),
  );
  return [
    pageHead(
      "Rules",
      "Rules move articles on boards. They never alter a count.",
      button("Cap authors", promptAuthorCap),
    ),
    card("Newest first", list),
  ];
}
