// The dialog that makes an editorial rule.

import { call } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { boardLabels } from "./board.js";
import { channelSelect, field, select } from "./controls.js";
import { ask } from "./dialog.js";

const hour = 3_600_000;
const durations = { "": "Until lifted", "1h": "1 hour", "6h": "6 hours", "24h": "1 day", "168h": "1 week" };

/** @type {(name: string, value: number, min: number, max: number, step?: string) => HTMLElement} */
const numberInput = (name, value, min, max, step) =>
  h("input", { name, type: "number", required: true, value, min, max, step });

/** @typedef {{ kind: Schema["Rule"]["kind"], label: string, about: string, fields?: () => Child }} Kind */

/** @type {Kind[]} */
const articleKinds = [
  {
    kind: "pin",
    label: "Pin",
    about: "Holds it at one place, whatever its score.",
    fields: () => field("Place", numberInput("position", 1, 1, 100)),
  },
  {
    kind: "boost",
    label: "Boost",
    about: "Multiplies its score. A factor below 1 buries it.",
    fields: () => field("Factor", numberInput("factor", 2, 0.001, 1000, "any")),
  },
  { kind: "exclude", label: "Exclude", about: "Keeps it off boards. Its counts go on." },
  { kind: "takedown", label: "Take down", about: "Removes it from every board and feed, until you lift this." },
];

/**
 * @param {{ id: string, title?: string }} article
 * @param {{ board?: string, channel?: string }} [scope] What the user is looking at.
 */
export function promptRule(article, scope = {}) {
  const details = h("div", { class: "stack" });
  const choices = articleKinds.map((kind, i) => {
    const onchange = () => replace(details, fieldsOf(kind, scope));
    if (i === 0) onchange();
    return h(
      "label",
      {},
      h("input", { type: "radio", name: "kind", value: kind.kind, checked: i === 0, onchange }),
      kind.label,
    );
  });
  const content = [
    h("p", { class: "subject", dir: "auto" }, article.title ?? article.id),
    h("div", { class: "tabs", role: "radiogroup", "aria-label": "Kind of rule" }, choices),
    details,
    noteField(),
  ];
  ask({ title: "Add a rule", content, verb: "Add the rule" }, (form) => create(form, article.id));
}

export function promptAuthorCap() {
  const fields = () => field("Articles by one author", numberInput("per_author", 2, 1, 100));
  const about = "Keeps one author from filling a board.";
  const content = [fieldsOf({ kind: "author_cap", label: "Cap", about, fields }, {}), noteField()];
  ask({ title: "Cap authors", content, verb: "Add the rule" }, (form) => create({ ...form, kind: "author_cap" }));
}

// No channel's id has a control character.
const siteOnly = "\u001f";

/** @param {string} [channel] */
function scopeSelect(channel) {
  const element = channelSelect("Everywhere", channel);
  element.add(new Option("Whole site only", siteOnly), 1);
  return element;
}

const noteField = () => field("Note for other editors", h("input", { name: "note", maxlength: 500 }));

/**
 * @param {Kind} kind
 * @param {{ board?: string, channel?: string }} scope
 */
const fieldsOf = ({ kind, about, fields }, scope) => [
  h("p", { class: "muted" }, about),
  kind !== "takedown" &&
    h(
      "div",
      { class: "fields" },
      field("Board", select("board", { "": "Every board", ...boardLabels }, scope.board)),
      field("Channel", scopeSelect(scope.channel)),
      fields?.(),
      field("Lasts", select("hours", durations)),
    ),
];

/**
 * @param {Record<string, string>} form
 * @param {string} [articleId]
 */
async function create({ kind, board, channel, note, position, factor, per_author, hours }, articleId) {
  /** @param {string | undefined} text */
  const numeric = (text) => (text ? Number(text) : undefined);
  await call(
    "POST /v1/rules",
    {},
    {
      kind,
      article_id: articleId,
      board: board || undefined,
      ...(channel === siteOnly ? { site_only: true } : { channel: channel || undefined }),
      note: note || undefined,
      position: numeric(position),
      factor: numeric(factor),
      per_author: numeric(per_author),
      expires_at: hours ? new Date(Date.now() + Number.parseInt(hours, 10) * hour) : undefined,
    },
  );
  return "The rule is in force.";
}
