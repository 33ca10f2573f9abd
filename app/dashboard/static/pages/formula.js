// The ranking formula: try a change on the real board, and apply it.

import { call, messageOf } from "../lib/api.js";
import { h, replace } from "../lib/dom.js";
import { signals, words } from "../lib/format.js";
import { may } from "../lib/session.js";
import { boardLabels, standings } from "../ui/board.js";
import { button, channelSelect, field, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { describeFormula, formulaVersions } from "../ui/formula-versions.js";
import { live } from "../ui/live.js";
import { card, empty, pageHead } from "../ui/parts.js";

const settings = /** @type {const} */ ([
  ["today_multiplier", "Today’s multiplier", "On Hot"],
  ["max_age_hours", "Greatest age", "Hours on Hot"],
  ["half_life_hours", "Half-life", "Hours, on Trending"],
]);

/** @param {Visit} visit */
export function formulaPage({ signal }) {
  const editor = h("div", { class: "stack" });
  let version = -1;
  // The form is drawn anew only for a new version, so that a refresh never undoes typing.
  const current = live(
    { signal },
    () => call("GET /v1/formula"),
    (formula) => {
      if (formula.version !== version) replace(editor, formulaEditor(formula));
      version = formula.version;
      return editor;
    },
  );
  return [
    pageHead("Formula", "Try a change on the real board. Readers see nothing of it until an admin applies it."),
    current,
    card("Versions", formulaVersions(signal)),
  ];
}

/** @param {Schema["FormulaVersion"]} formula */
function formulaEditor(formula) {
  /** @type {(name: string, value: number) => HTMLElement} */
  const input = (name, value) => h("input", { type: "number", name, value, min: 0, step: "any", required: true });
  const board = select("board", boardLabels);
  const channel = channelSelect("Whole site");
  [board.ariaLabel, channel.ariaLabel] = ["Board", "Channel"];
  const error = h("p", { class: "error", role: "alert" });
  const boards = h("div", { class: "columns even" });
  /** @type {HTMLFormElement} */
  const form = h(
    "form",
    {
      class: "stack",
      oninput: previewSoon,
      onreset: previewSoon,
      onsubmit: (/** @type {Event} */ e) => e.preventDefault(),
    },
    h(
      "div",
      { class: "fields" },
      signals.map((name) => field(words(name), input(name, formula.weights[name]), "Points for each")),
      settings.map(([name, label, hint]) => field(label, input(name, formula[name]), hint)),
    ),
    error,
    h(
      "div",
      { class: "buttons" },
      h("div", { class: "controls" }, h("span", { class: "muted" }, "Preview on"), board, channel),
      button("Reset", () => form.reset()),
      may("administer") && h("button", { type: "button", class: "primary", onclick: promptApply }, "Apply"),
    ),
  );

  /** @returns {Schema["Formula"]} */
  function proposal() {
    const data = new FormData(form);
    /** @param {readonly string[]} names */
    const numbers = (names) => Object.fromEntries(names.map((name) => [name, Number(data.get(name))]));
    return /** @type {Schema["Formula"]} */ ({ ...numbers(settings.map(([name]) => name)), weights: numbers(signals) });
  }

  let timer = 0;
  function previewSoon() {
    clearTimeout(timer);
    timer = setTimeout(preview, 250);
  }

  async function preview() {
    if (!form.checkValidity()) return;
    const turn = timer;
    try {
      const params = { board: board.value, channel: channel.value, limit: 10 };
      const { present, proposed } = await call("POST /v1/boards/{board}/preview", params, proposal());
      if (turn !== timer) return;
      const nothing = () => empty("Nothing is on this board");
      replace(error);
      replace(
        boards,
        card("Now", present.length ? standings(present) : nothing()),
        card(
          "With this formula",
          proposed.length ? standings(proposed, { board: present, since: "by this formula" }) : nothing(),
        ),
      );
    } catch (failure) {
      if (turn === timer) replace(error, messageOf(failure));
    }
  }

  function promptApply() {
    if (!form.reportValidity()) return;
    const content = [h("p", {}, "Every board is ranked anew, for every reader."), describeFormula(proposal())];
    ask({ title: "Apply this formula?", content, verb: "Apply the formula" }, async () => {
      const { version } = await call("PATCH /v1/formula", {}, proposal());
      return `Version ${version} is in force.`;
    });
  }

  preview();
  return [card("Weights and times", form), boards];
}
