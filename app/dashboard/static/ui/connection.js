// The banner that shows while the server does not answer.

import { apiEvents } from "../lib/api.js";
import { h } from "../lib/dom.js";

export const connectionBanner = h("div", { class: "connection", role: "status" });

apiEvents.addEventListener("unreachable", () => {
  const since = new Date().toLocaleTimeString(undefined, { timeStyle: "short" });
  connectionBanner.textContent ||= `hotboard has not answered since ${since}, so this page may be out of date. Trying again…`;
});
apiEvents.addEventListener("reached", () => connectionBanner.replaceChildren());
