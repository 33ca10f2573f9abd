// The small pieces that pages are made of.

import { addressOf } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { dateTime, fromNow } from "../lib/format.js";

export const brand = () => h("p", { class: "brand" }, h("img", { src: "static/icon.svg", alt: "" }), "hotboard");

/**
 * @param {string} title
 * @param {Child} [about]
 * @param {Child[]} controls
 */
export const pageHead = (title, about, ...controls) =>
  h(
    "div",
    { class: "page-head" },
    h("div", {}, h("h1", { dir: "auto" }, title), about && h("p", { class: "muted" }, about)),
    h("div", { class: "controls" }, controls),
  );

/**
 * @param {string} title
 * @param {Child} content
 * @param {Child[]} controls
 */
export const card = (title, content, ...controls) =>
  h(
    "section",
    { class: "card", "aria-label": title },
    h("div", { class: "card-head" }, h("h2", {}, title), h("div", { class: "controls" }, controls)),
    content,
  );

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export const empty = (title, ...advice) =>
  h("div", { class: "empty" }, h("strong", {}, title), advice.length > 0 && h("p", {}, advice));

/**
 * @param {string} text
 * @param {"good" | "bad" | "accent" | "plain"} [tone]
 */
export const badge = (text, tone = "plain") => h("span", { class: `badge ${tone}` }, text);

/** @param {string} time */
export const when = (time) => h("time", { datetime: time, title: dateTime(time) }, fromNow(time));

/** @param {Child[]} facts */
export const facts = (...facts) =>
  h(
    "span",
    { class: "facts" },
    facts.map((fact) => fact && h("bdi", {}, fact)),
  );

/** @param {{ id: string, title?: string }} article */
export const articleLink = ({ id, title }) =>
  h("a", { class: "title", href: addressOf("article", { id }), dir: "auto" }, title ?? id);

/**
 * @template T
 * @typedef {[heading: string, cell: (row: T) => Child, className?: string]} Column
 * The classes are "number", "wide" (takes the spare width), "minor" (left out on a phone) and "actions".
 */

/**
 * @template T
 * @param {readonly T[]} rows
 * @param {Column<T>[]} columns
 */
export function table(rows, columns) {
  const headings = columns.map(([heading, , className]) => h("th", { class: className }, h("span", {}, heading)));
  const cells = (/** @type {T} */ row) =>
    columns.map(([, cell, className]) => h("td", { class: className }, cell(row)));
  const body = rows.map((row) => h("tr", {}, cells(row)));
  return h("div", { class: "table" }, h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, body)));
}
