// Buttons and fields, and the filters that keep their state in the address.

import { change, changed } from "../lib/address.js";
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {string} [subject] Tells it from the same button in other rows.
 */
export const button = (text, onclick, subject) =>
  h("button", { type: "button", onclick, "aria-label": subject && `${text}: ${subject}` }, text);

/**
 * @param {import("./icons.js").IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export const iconButton = (name, label, onclick) =>
  h("button", { type: "button", class: "quiet", title: label, "aria-label": label, onclick }, icon(name));

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

/**
 * @param {string} name
 * @param {Record<string, string>} labels By value.
 * @param {string} [chosen]
 */
export const select = (name, labels, chosen) =>
  h(
    "select",
    { name },
    Object.entries(labels).map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

/**
 * A list of channels, which fills itself once they are read.
 * @param {string} none The label for no channel.
 * @param {string} [chosen]
 */
export function channelSelect(none, chosen = "") {
  const element = select("channel", { "": none });
  if (chosen) element.append(new Option(chosen, chosen, true, true));
  call("GET /v1/channels", { limit: 1000 }).then(
    ({ items }) => {
      for (const id of new Set([chosen, ...items.map(({ id }) => id)].filter(Boolean).sort())) {
        element.append([...element.options].find(({ value }) => value === id) ?? new Option(id, id));
      }
      element.value = chosen;
    },
    () => {}, // the page's own content reports the failure
  );
  return element;
}

/**
 * Makes a control set the address's parameter of its name.
 * @param {string} label
 * @param {HTMLSelectElement | HTMLInputElement} control
 */
export function filter(label, control) {
  control.ariaLabel = label;
  control.addEventListener("change", () => change({ [control.name]: control.value }));
  return control;
}

/** @param {string} [chosen] */
export const channelFilter = (chosen) => filter("Channel", channelSelect("Whole site", chosen));

/**
 * Links that set a parameter of the address.
 * @param {string} name
 * @param {Record<string, string>} labels By value.
 * @param {string} chosen
 */
export const tabs = (name, labels, chosen) =>
  h(
    "div",
    { class: "tabs", role: "group", "aria-label": name },
    Object.entries(labels).map(([value, label]) =>
      h("a", { href: changed({ [name]: value }), "aria-current": value === chosen && "true" }, label),
    ),
  );
