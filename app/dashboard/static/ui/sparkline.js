// Charts the size of a word.

import { h, svg } from "../lib/dom.js";

/** @param {number[]} values */
export function sparkline(values) {
  const top = Math.max(...values, 1);
  const line = values.map((value, i) => `${(100 * i) / Math.max(values.length - 1, 1)},${29 - (27 * value) / top}`);
  return svg(
    "svg",
    { class: "sparkline", viewBox: "0 0 100 30", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: `0,30 ${line.join(" ")} 100,30` }),
    svg("polyline", { points: line.slice(0, -1).join(" ") }),
    svg("polyline", { class: "unfinished", points: line.slice(-2).join(" ") }),
  );
}

/**
 * A bar that is filled to a part of a whole.
 * @param {number} part
 * @param {number} whole
 */
export function meter(part, whole) {
  const element = h("span", { class: "meter" });
  element.style.setProperty("--share", String(whole > 0 ? part / whole : 0));
  return element;
}
