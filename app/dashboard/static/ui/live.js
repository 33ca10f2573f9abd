// Parts of a page that load their own data and keep it current.

import { ApiError, apiEvents, messageOf } from "../lib/api.js";
import { h, keepFocus, replace } from "../lib/dom.js";
import { button } from "./controls.js";
import { empty } from "./parts.js";

const retryAfter = 2000;

/**
 * Loads now, again every so often while the tab is visible, and after each edit.
 * Through an outage it keeps what it last drew.
 * @template T
 * @param {{ signal: AbortSignal, seconds?: number }} options
 * @param {() => Promise<T>} load
 * @param {(data: T, reload: () => void) => Child} draw
 */
export function live({ signal, seconds = 30 }, load, draw) {
  const element = h("div", { class: "live", "aria-busy": "true" });
  let [timer, latest, drawn] = [0, 0, ""];

  async function reload() {
    clearTimeout(timer);
    if (signal.aborted || (document.hidden && drawn)) return;
    const turn = ++latest;
    let wait = seconds * 1000;
    try {
      const data = await load();
      if (turn !== latest || signal.aborted) return;
      // Redrawing ends a selection or a hover. The minute is there for times such as "5m ago".
      const state = JSON.stringify([data, new Date().getMinutes()]);
      if (state !== drawn) keepFocus(element, () => replace(element, draw(data, reload)));
      drawn = state;
    } catch (error) {
      if (turn !== latest) return;
      if (!(error instanceof ApiError)) reportError(error);
      if (error instanceof ApiError && error.passing) wait = retryAfter;
      // The banner already says so when there is no answer at all.
      if (!(drawn && error instanceof ApiError && error.status === 0)) {
        replace(element, empty("This could not be loaded", messageOf(error)));
        drawn = "";
      }
    }
    element.ariaBusy = null;
    timer = setTimeout(reload, wait);
  }

  apiEvents.addEventListener("edited", reload, { signal });
  document.addEventListener("visibilitychange", reload, { signal });
  reload();
  return element;
}

/**
 * A live list that the API gives in pages.
 * @template {{ next_cursor?: string }} Page
 * @param {{ signal: AbortSignal, seconds?: number }} options
 * @param {(cursor: string | undefined) => Promise<Page>} load
 * @param {(page: Page) => Child} draw
 */
export function paged(options, load, draw) {
  /** @type {string[]} */
  const cursors = [];
  return live(
    options,
    () => load(cursors.at(-1)),
    (page, reload) => {
      const [depth, next] = [cursors.length, page.next_cursor];
      /** @param {string[]} to */
      const turn = (to) => () => {
        cursors.splice(0, cursors.length, ...to);
        reload();
      };
      return [
        draw(page),
        h(
          "div",
          { class: "pager" },
          depth > 0 && button("Previous page", turn(cursors.slice(0, -1))),
          next && button("Next page", turn([...cursors, next])),
        ),
      ];
    },
  );
}
