// A bar chart of a series. The pointer or the arrow keys choose a bar to read.

import { h, replace } from "../lib/dom.js";
import { compact, number, sum } from "../lib/format.js";
import { valuesOf } from "../lib/series.js";

/**
 * The least round number that is at least value, and has a whole half.
 * @param {number} value
 */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 2, 3, 4, 6, 8, 10].map((step) => step * power).find((top) => top >= value && top % 2 === 0) ?? value;
}

/**
 * @param {Schema["Series"]} series
 * @param {keyof Schema["Counts"]} signal
 */
export function chart(series, signal) {
  const values = valuesOf(series, signal);
  const [top, last] = [ceiling(Math.max(...values)), values.length - 1];
  /** @type {Intl.DateTimeFormatOptions[]} */
  const [day, hour] = [
    { month: "short", day: "numeric" },
    { hour: "numeric", minute: "2-digit" },
  ];
  /** @type {(i: number, parts?: Intl.DateTimeFormatOptions) => string} */
  const timeOf = (i, parts) =>
    new Date(series.points[i]?.start ?? 0).toLocaleString(undefined, { ...parts, timeZone: series.zone });

  const bars = values.map((value, i) => {
    const bar = h("span", { onpointerenter: () => read(i) });
    bar.style.setProperty("--share", String(value / top));
    return bar;
  });
  const readout = h("p", { class: "readout" });
  const label = `${signal} by ${series.interval}`;
  const plot = h(
    "div",
    { class: "plot", tabindex: 0, role: "slider", "aria-label": label, "aria-valuemax": last },
    bars,
  );
  let chosen = -1;

  /** @param {number} i A bar, or -1 for the total. */
  function read(i) {
    bars[chosen]?.classList.remove("chosen");
    bars[i]?.classList.add("chosen");
    chosen = i;
    const period =
      i < 0
        ? `by ${series.interval}, ${series.zone}`
        : `· ${timeOf(i, series.interval === "hour" ? { ...day, ...hour } : day)}`;
    const count = values[i] ?? sum(values);
    replace(readout, h("strong", {}, number(count)), ` ${count === 1 ? signal.slice(0, -1) : signal} ${period}`);
    [plot.ariaValueNow, plot.ariaValueText] = [String(Math.max(i, 0)), readout.textContent];
  }

  for (const type of ["pointerleave", "blur"]) plot.addEventListener(type, () => read(-1));
  plot.addEventListener("keydown", (event) => {
    const to = { ArrowLeft: chosen < 0 ? last : chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    read(Math.min(Math.max(to, 0), last));
  });
  read(-1);

  const heights = [top, top / 2, 0].map((value) => h("span", {}, compact(value)));
  const times = [0, 0.5, 1].map((share) => h("span", {}, timeOf(Math.round(share * last), last < 25 ? hour : day)));
  return h(
    "div",
    { class: "chart" },
    readout,
    h("div", { class: "y-axis", "aria-hidden": "true" }, heights),
    plot,
    h("div", { class: "x-axis", "aria-hidden": "true" }, times),
  );
}
