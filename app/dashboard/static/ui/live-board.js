// The rows of a board that is being followed. Each keeps its element, so it can glide and hold the focus.

import { h, keepFocus, replace } from "../lib/dom.js";
import { compact, number } from "../lib/format.js";
import { loadSeries, valuesOf } from "../lib/series.js";
import { may } from "../lib/session.js";
import { movement } from "./board.js";
import { iconButton } from "./controls.js";
import { articleLink, facts, when } from "./parts.js";
import { promptRule } from "./rule-dialog.js";
import { effectBadge } from "./rules.js";
import { meter, sparkline } from "./sparkline.js";

const sparklineLasts = 60_000;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {{ board: string, channel?: string }} scope
 * @param {AbortSignal} signal
 */
export function liveBoard(scope, signal) {
  const element = h("ol", { class: "board" });
  /** @type {Map<string, ReturnType<typeof newRow>>} */
  let rows = new Map();
  // One at a time, so that sparklines never hold up what the user asks for.
  let sparklines = Promise.resolve();

  /** @param {string} id */
  function newRow(id) {
    const cell = (/** @type {string} */ name) => h("div", { class: name });
    const cells = {
      place: cell("place"),
      story: cell("story"),
      trend: cell("trend"),
      views: cell("views"),
      score: cell("score"),
    };
    const row = h("li", {}, Object.values(cells));
    const action = row.appendChild(cell("action"));
    let [story, sparklineAt] = ["", 0];

    async function drawSparkline() {
      if (signal.aborted) return;
      const series = await loadSeries({ article: id }).catch(() => undefined); // the row is whole without it
      if (series) replace(cells.trend, sparkline(valuesOf(series, "views")));
    }

    /** @type {(item: Schema["Item"], topScore: number) => void} */
    function update({ rank, score = 0, counts, article, rules = [], ...item }, topScore) {
      replace(cells.place, h("b", {}, String(rank)), movement(item.new ? "new" : item.movement, "since an hour ago"));
      replace(cells.views, compact(counts.views));
      replace(cells.score, number(score), meter(score, topScore));
      // A link that is replaced between press and release loses the click.
      const state = JSON.stringify([article, rules, new Date().getMinutes()]);
      if (state !== story) {
        story = state;
        const about = facts(article.channel, article.author, when(article.published_at));
        replace(cells.story, articleLink(article), h("p", { class: "inline" }, rules.map(effectBadge), about));
        replace(
          action,
          may("edit") && iconButton("pin", `Add a rule: ${article.title}`, () => promptRule(article, scope)),
        );
      }
      if (Date.now() - sparklineAt > sparklineLasts) {
        sparklineAt = Date.now();
        sparklines = sparklines.then(drawSparkline);
      }
    }
    return { element: row, update };
  }

  /** @param {Schema["Item"][]} items */
  function update(items) {
    const tops = new Map([...rows.values()].map((row) => [row, row.element.offsetTop]));
    const topScore = Math.max(...items.map(({ score = 0 }) => score));
    const before = rows;
    rows = new Map();
    keepFocus(element, () => {
      for (const [i, item] of items.entries()) {
        const row = before.get(item.article.id) ?? newRow(item.article.id);
        rows.set(item.article.id, row);
        row.update(item, topScore);
        if (element.children[i] !== row.element) element.insertBefore(row.element, element.children[i] ?? null);
      }
      while (element.children.length > items.length) element.lastElementChild?.remove();
    });
    for (const [row, top] of stillness.matches ? [] : tops) {
      const shift = top - row.element.offsetTop;
      if (shift) row.element.animate({ translate: [`0 ${shift}px`, "0 0"] }, { duration: 500, easing: "ease" });
    }
  }

  const headings = Object.entries({
    place: "#",
    story: "Article",
    trend: "Last 24 hours",
    views: "Views",
    score: "Score",
  });
  const head = h(
    "div",
    { class: "board-head", "aria-hidden": "true" },
    headings.map(([name, text]) => h("div", { class: name }, text)),
  );
  return { element: h("div", { class: "live-board" }, head, element), update };
}
