// Draws the page that the address names, whenever it changes.

import { current } from "./lib/address.js";
import { keepFocus, replace } from "./lib/dom.js";
import { may } from "./lib/session.js";
import { routes } from "./routes.js";
import { empty, pageHead } from "./ui/parts.js";

/**
 * @param {HTMLElement} main
 * @param {HTMLElement} nav
 */
export function startRouter(main, nav) {
  let visit = new AbortController();
  /** @type {string | undefined} */
  let shown;

  function show() {
    visit.abort();
    visit = new AbortController();
    const { page, query } = current();
    const route = routes.get(page);
    document.title = `${route?.title ?? "Not found"} · hotboard`;
    for (const link of nav.querySelectorAll("a")) {
      link.ariaCurrent = link.hash === `#/${route?.under ?? page}` ? "page" : null;
      if (link.ariaCurrent) nav.scrollLeft = link.offsetLeft - (nav.clientWidth - link.clientWidth) / 2; // on a phone
    }
    const content =
      route && may(route.needs)
        ? route.draw({ query, signal: visit.signal })
        : [pageHead("Not here"), empty(route ? "Your key may not open this page" : "There is no such page")];

    // A change of filter leaves the user where they are. A new page starts at its top.
    keepFocus(main, () => replace(main, content));
    if (shown !== undefined && shown !== page) {
      main.focus();
      scrollTo(0, 0);
    }
    shown = page;
  }

  addEventListener("hashchange", show);
  show();
}
