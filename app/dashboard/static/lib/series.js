// Counts over time, for the ranges that the charts offer.

import { call } from "./api.js";

const ranges = [
  { id: "24h", label: "24 hours", interval: "hour", points: 24 },
  { id: "7d", label: "7 days", interval: "hour", points: 7 * 24 },
  { id: "30d", label: "30 days", interval: "day", points: 30 },
  { id: "90d", label: "90 days", interval: "day", points: 90 },
];

export const rangeLabels = Object.fromEntries(ranges.map(({ id, label }) => [id, label]));

/**
 * @param {{ article?: string, channel?: string }} of With neither, the whole site.
 * @param {string} [rangeId] By default, 24 hours.
 */
export function loadSeries({ article, channel }, rangeId) {
  const { interval = "hour", points = 24 } = ranges.find(({ id }) => id === rangeId) ?? {};
  const [step, byDefault] = interval === "hour" ? [3_600_000, 24] : [86_400_000, 30];
  // The server's own ranges do not depend on this computer's clock.
  const from = points === byDefault ? undefined : new Date(Date.now() - (points - 1) * step).toISOString();
  return article
    ? call("GET /v1/articles/{id}/stats/series", { id: article, interval, from })
    : call("GET /v1/stats/series", { channel, interval, from });
}

/**
 * @param {Schema["Series"]} series
 * @param {keyof Schema["Counts"]} signal
 */
export const valuesOf = (series, signal) => series.points.map(({ counts }) => counts[signal]);
