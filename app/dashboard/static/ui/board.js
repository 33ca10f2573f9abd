// What every view of a board shares.

import { h } from "../lib/dom.js";
import { number, plural } from "../lib/format.js";
import { articleLink, table } from "./parts.js";
import { effectBadge } from "./rules.js";

export const boardLabels = { hot: "Hot", trending: "Trending", top: "Top" };

/**
 * @param {number | "new" | undefined} places Gained, or lost if negative.
 * @param {string} since
 */
export function movement(places, since) {
  if (places === "new") return h("span", { class: "movement new", title: `New ${since}` }, "new");
  if (!places) return h("span", { class: "movement" });
  const [way, arrow] = places > 0 ? ["up", "▲"] : ["down", "▼"];
  const title = `${plural(Math.abs(places), "place")} ${way} ${since}`;
  const content = [h("i", {}, arrow), String(Math.abs(places))];
  return h("span", { class: `movement ${way}`, role: "img", title, "aria-label": title }, content);
}

/** @typedef {{ rank?: number, score?: number, article?: Schema["Article"], rules?: Schema["Effect"][] }} Place */

/** @param {Place} place */
const story = ({ article, rules }) =>
  article
    ? h("span", { class: "inline" }, articleLink(article), rules?.map(effectBadge))
    : h("span", { class: "muted" }, "No longer listed");

/**
 * A board that stands still.
 * @param {Place[]} places
 * @param {{ board: Place[], since: string }} [before] What movement is measured from.
 */
export function standings(places, before) {
  /** @param {Place} place */
  function moved({ rank = 0, article }) {
    if (!before || !article) return undefined;
    const was = before.board.find((old) => old.article?.id === article.id)?.rank;
    return movement(was ? was - rank : "new", before.since);
  }
  return table(places, [
    ["#", (place) => h("span", { class: "place" }, h("b", {}, String(place.rank)), moved(place))],
    ["Article", story, "wide"],
    ["Score", ({ score }) => score !== undefined && number(score), "number"],
  ]);
}
