// The live boards, with the day's figures around them.

import { addressOf } from "../lib/address.js";
import { messageOf } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { loadSeries } from "../lib/series.js";
import { may } from "../lib/session.js";
import { followBoard } from "../lib/stream.js";
import { boardLabels } from "../ui/board.js";
import { chart } from "../ui/chart.js";
import { channelFilter, filter, select, tabs } from "../ui/controls.js";
import { countTiles, signalLabels } from "../ui/counts.js";
import { icon } from "../ui/icons.js";
import { live } from "../ui/live.js";
import { liveBoard } from "../ui/live-board.js";
import { card, empty, pageHead } from "../ui/parts.js";
import { topSearches } from "./searches.js";

const periods = {
  today: "Today",
  yesterday: "Yesterday",
  "1h": "Last hour",
  "24h": "Last 24 hours",
  week: "Last 7 days",
  month: "Last 30 days",
  all: "All time",
};

/** @type {Record<string, string>} */
const about = {
  hot: "Recent articles by their points, with today’s counting extra.",
  trending: "Articles of any age, by points that fade as the hours pass.",
  top: "The most points, views or reactions in a period.",
};

/** @param {Visit} visit */
export function boardsPage({ query: { board = "hot", channel, period, by }, signal }) {
  const isTop = board === "top";
  const { content, status } = followed({ board, channel, ...(isTop && { period, by }) }, signal);
  const controls = [
    tabs("board", boardLabels, board),
    isTop && filter("Period", select("period", periods, period)),
    isTop && filter("Ranked by", select("by", { points: "Points", ...signalLabels }, by)),
  ];
  const views = live(
    { signal },
    () => loadSeries({ channel }),
    (series) => chart(series, "views"),
  );
  /** @type {(page: string, params?: Params) => Child} */
  const more = (page, params) => h("a", { href: addressOf(page, params) }, `All ${page}`);
  return [
    pageHead("Boards", about[board], channelFilter(channel)),
    !channel && countTiles(signal),
    h(
      "div",
      { class: "columns" },
      h(
        "section",
        { class: "card", "aria-label": "Board" },
        h("div", { class: "card-head" }, h("div", { class: "controls" }, controls), status),
        content,
      ),
      h(
        "div",
        { class: "stack" },
        card("Last 24 hours", views, more("statistics", { channel })),
        card("Trending searches", topSearches(signal), more("searches")),
      ),
    ),
  ];
}

/**
 * @param {{ board: string, channel?: string } & Params} params
 * @param {AbortSignal} signal
 */
function followed(params, signal) {
  const rows = liveBoard(params, signal);
  const content = h("div", { class: "live", "aria-busy": "true" });
  const status = h("button", { type: "button", name: "status", class: "status" });
  let paused = false;
  /** @type {Schema["Item"][] | undefined} */
  let items;
  let connection = "Connecting";

  function draw() {
    const state = paused ? "Paused" : connection;
    if (status.dataset.state !== state) {
      status.dataset.state = state;
      status.title = paused ? "Let the board move again" : "Hold the board still";
      replace(status, state, icon(paused ? "play" : "pause"));
    }
    if (paused || !items) return;
    content.ariaBusy = null;
    if (!items.length) replace(content, emptyBoard(params));
    else if (!content.contains(rows.element)) replace(content, rows.element);
    rows.update(items);
  }

  status.addEventListener("click", () => {
    paused = !paused;
    draw();
  });
  followBoard(params, signal, {
    onBoard(board) {
      [items, connection] = [board.items, "Live"];
      draw();
    },
    onBreak() {
      connection = "Reconnecting";
      draw();
    },
  }).catch((error) => {
    status.remove();
    content.ariaBusy = null;
    replace(content, empty("This board could not be loaded", messageOf(error)));
  });
  draw();
  return { content, status };
}

/** @param {{ board: string, channel?: string }} scope */
function emptyBoard({ board, channel }) {
  const title = "Nothing is on this board yet";
  if (board !== "hot") return empty(title, "No listed article has earned points here.");
  const why = "Hot shows published articles of the last few days.";
  if (channel || !may("send")) return empty(title, why);
  const api = new URL("v1", location.href).href;
  const curl = 'curl -H "Authorization: Bearer $HOTBOARD_KEY"';
  return [
    empty(title, why, " Register one and report a view, and it appears here at once:"),
    h(
      "pre",
      {},
      `${curl} -X PUT \\\n  ${api}/articles/hello \\\n  --json '{"title": "Hello, world"}'\n\n`,
      `${curl} \\\n  ${api}/events \\\n  --json '{"events": [{"type": "view", "article_id": "hello"}]}'`,
    ),
  ];
}
