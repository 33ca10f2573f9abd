// Brief word of how an action ended.

import { apiEvents, messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";

export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} message */
export function toast(message) {
  const element = h("p", {}, message);
  toasts.append(element);
  setTimeout(() => element.remove(), 6000);
}

/**
 * Reports a change that the user made, and has the page read its data again.
 * @param {string} message
 */
export function edited(message) {
  toast(message);
  apiEvents.dispatchEvent(new Event("edited"));
}

/**
 * Reports on a change that needs no dialog.
 * @param {Promise<unknown>} work
 * @param {string} done
 */
export const report = (work, done) =>
  work.then(
    () => edited(done),
    (error) => toast(`That failed: ${messageOf(error)}`),
  );
