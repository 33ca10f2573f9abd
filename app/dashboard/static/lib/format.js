// Numbers, times and names as they are shown.

/** The five counts, in the order in which they are shown. */
export const signals = /** @type {const} */ (["views", "likes", "comments", "collections", "shares"]);

/** @param {string | undefined} name */
export const signalNamed = (name) => signals.find((signal) => signal === name) ?? "views";

const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const fine = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 3 });

/** @param {number} value */
export const number = (value) => (Math.abs(value) < 100 ? fine : whole).format(value);

export const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 }).format;

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * Turns "dead_letter.replayed" into "Dead letter replayed".
 * @param {string} name
 */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replace(/[._]/g, " ");

/** @param {string} time */
export const dateTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const units = /** @type {const} */ ([
  ["year", 365 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
]);

/** @param {string} time */
export function fromNow(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = units.find(([, length]) => Math.abs(seconds) >= length);
  if (unit) return relative.format(Math.trunc(seconds / unit[1]), unit[0]);
  return seconds > 5 ? "in a moment" : "just now";
}
