// A board as it stood at a past time, beside the present one.

import { change } from "../lib/address.js";
import { call, ifFound } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime } from "../lib/format.js";
import { standings } from "../ui/board.js";
import { button, channelFilter, tabs } from "../ui/controls.js";
import { live } from "../ui/live.js";
import { card, empty, pageHead } from "../ui/parts.js";

const hour = 3_600_000;

/** @param {Visit} visit */
export function historyPage({ query: { board = "hot", channel, at }, signal }) {
  const time = new Date(Date.parse(at ?? "") || Date.now() - hour);
  /** @param {number} to */
  const go = (to) => change({ at: new Date(to).toISOString() });
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  const picker = h("input", { type: "datetime-local", name: "at", "aria-label": "Time", value: local, required: true });
  // Not on each change: that comes with every digit typed.
  const onsubmit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    go(Date.parse(picker.value));
  };

  const boards = live(
    { signal },
    () =>
      Promise.all([
        ifFound(call("GET /v1/boards/{board}/history", { board, channel, at: time.toISOString(), limit: 100 })),
        call("GET /v1/boards/{board}", { board, channel }),
      ]),
    ([past, present]) => {
      if (!past) {
        const advice = "The snapshot job records boards every few minutes. Try a later time.";
        return card("Then", empty("No board was recorded by that time", advice));
      }
      return h(
        "div",
        { class: "columns even" },
        card("Then", standings(past.items.slice(0, 30)), h("span", { class: "muted" }, dateTime(past.as_of))),
        card("Now", standings(present.items, { board: past.items, since: "since then" })),
      );
    },
  );

  return [
    pageHead("History", "A board as it stood, and how it has moved since.", channelFilter(channel)),
    h(
      "form",
      { class: "controls", onsubmit },
      tabs("board", { hot: "Hot", trending: "Trending" }, board),
      picker,
      h("button", {}, "Show"),
      button("An hour earlier", () => go(time.getTime() - hour)),
      button("An hour later", () => go(time.getTime() + hour)),
    ),
    boards,
  ];
}
