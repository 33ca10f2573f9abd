// Modal dialogs. The browser keeps the focus inside, and closes them on Escape.

import { messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "./controls.js";
import { edited } from "./toast.js";

/**
 * @param {string} title
 * @param {(close: () => void) => Child} content
 */
function open(title, content) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title));
  dialog.addEventListener("close", () => dialog.remove());
  const close = () => dialog.close();
  dialog.append(h("div", { class: "stack" }, content(close)));
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", close, { once: true });
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export const show = (title, ...content) =>
  open(title, (close) => [content, h("div", { class: "buttons" }, button("Close", close))]);

/**
 * Asks before a change. If the change fails, the dialog stays, with the reason and all that was typed.
 * @param {{ title: string, content: Child, verb: string, danger?: boolean }} question
 * @param {(form: Record<string, string>) => Promise<string>} act Returns what to tell the user.
 */
export function ask({ title, content, verb, danger }, act) {
  open(title, (close) => {
    const error = h("p", { class: "error", role: "alert" });
    const confirm = h("button", { class: danger ? "danger" : "primary" }, verb);
    const buttons = h("div", { class: "buttons" }, button("Cancel", close), confirm);
    const form = h("form", { class: "stack" }, content, error, buttons);
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      confirm.disabled = true;
      try {
        const done = await act(Object.fromEntries([...new FormData(form)].map(([name, v]) => [name, String(v)])));
        close();
        edited(done);
      } catch (failure) {
        error.textContent = messageOf(failure);
        confirm.disabled = false;
      }
    });
    return form;
  });
}
