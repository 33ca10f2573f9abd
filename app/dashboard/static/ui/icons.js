// Line icons on a grid of 24.

import { svg } from "../lib/dom.js";

const paths = {
  article: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h6",
  boards: "M4 6h16M4 12h11M4 18h6",
  chart: "M5 20v-7M12 20V4M19 20V9",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2",
  key: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M11.5 12.5 20 4M16.5 7.5l3 3",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
  pause: "M9 5v14M15 5v14",
  pin: "M9 3h6v6l3 5H6l3-5zM12 14v7M8 3h8",
  play: "M7 4.5v15L19 12z",
  pulse: "M3 12h4l3-8 4 16 3-8h4",
  repeat: "M4 11a8 8 0 0 1 14.5-3.5M19 3v5h-5M20 13a8 8 0 0 1-14.5 3.5M5 21v-5h5",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5",
  sliders: "M4 7h8M17 7h3M4 17h3M12 17h8M14.5 4v6M9.5 14v6",
};

/** @typedef {keyof typeof paths} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: paths[name] }));
