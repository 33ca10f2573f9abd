// The form that asks for a key.

import { h } from "../lib/dom.js";
import { forgetKey, keepKey } from "../lib/session.js";
import { field } from "./controls.js";
import { brand } from "./parts.js";

/** @param {import("../lib/api.js").ApiError} [refusal] Why the last key did not work. */
export function signIn(refusal) {
  if (refusal) forgetKey();
  const key = h("input", { name: "key", type: "password", required: true, autofocus: true });
  const remember = h("input", { name: "remember", type: "checkbox" });
  const reason =
    refusal?.status === 403
      ? "That is a public key. The dashboard needs an editor, write or admin key."
      : "That key is unknown, or has been revoked.";

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    keepKey(key.value.trim(), remember.checked);
    location.reload();
  }

  return h(
    "main",
    { class: "sign-in" },
    brand(),
    h(
      "form",
      { class: "card stack", onsubmit },
      h("h1", {}, "Sign in"),
      field("Key", key),
      h("label", { class: "check" }, remember, "Stay signed in on this device"),
      refusal && h("p", { class: "error", role: "alert" }, reason),
      h("button", { class: "primary" }, "Open the dashboard"),
    ),
    h(
      "p",
      { class: "muted" },
      "The first start of hotboard prints an admin key. If it is lost, ",
      h("code", {}, "hotboard admin-key"),
      " makes another.",
    ),
  );
}
