// The keys that open the API.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { session } from "../lib/session.js";
import { button, field, select } from "../ui/controls.js";
import { ask, show } from "../ui/dialog.js";
import { live } from "../ui/live.js";
import { badge, card, empty, facts, pageHead, table, when } from "../ui/parts.js";

const roles = {
  public: "Public: for web pages; reads boards, reports views",
  write: "Write: for your servers; sends articles and events",
  editor: "Editor: reads statistics, makes rules",
  metrics: "Metrics: for Prometheus; nothing else",
  admin: "Admin: everything",
};

/** @param {Visit} visit */
export function keysPage({ signal }) {
  const list = live(
    { signal },
    () => call("GET /v1/keys"),
    ({ items }) =>
      items.length
        ? table(items, [
            ["Name", nameOf, "wide"],
            ["Role", ({ role }) => badge(words(role))],
            ["Made", ({ created_at }) => when(created_at), "minor"],
            [
              "Actions",
              (key) => (key.revoked_at ? badge("Revoked", "bad") : button("Revoke", () => promptRevoke(key), key.name)),
              "actions",
            ],
          ])
        : empty(
            "No keys are stored",
            "Make a public key for your pages, a write key for your servers, and one for each editor.",
          ),
  );
  const create = h("button", { class: "primary", onclick: promptCreate }, "New key");
  return [pageHead("Keys", "Only a hash of each key is stored.", create), card("All keys", list)];
}

/** @param {Schema["Key"]} key */
const nameOf = (key) => [
  h(
    "p",
    { class: "inline" },
    h("bdi", { class: "title" }, key.name),
    key.id === session.caller?.id && badge("Yours", "accent"),
  ),
  facts(...(key.origins ?? [])),
];

function promptCreate() {
  const role = select("role", roles);
  const origins = h("input", { name: "origins", placeholder: "https://news.example" });
  role.addEventListener("change", () => origins.toggleAttribute("disabled", role.value !== "public"));
  const content = [
    field("Name", h("input", { name: "name", required: true, maxlength: 100 }), "What or whom it is for."),
    field("Role", role),
    field("Allowed origins", origins, "Of a public key, separated by spaces. With none, any site may use it."),
  ];
  ask({ title: "New key", content, verb: "Make the key" }, async (form) => {
    reveal(await call("POST /v1/keys", {}, { ...form, origins: form.origins?.match(/[^\s,]+/g) ?? undefined }));
    return "The key is made.";
  });
}

/** @param {Schema["IssuedKey"]} issued */
function reveal({ key, role }) {
  const secret = h("input", { name: "secret", readonly: true, value: key });
  secret.addEventListener("focus", () => secret.select());
  const script = new URL("hotboard.js", location.href);
  show(
    "Copy the key now",
    field("Key", secret, "It is not shown again."),
    role === "public" && [
      h("p", {}, "On an article’s page, this reports the view and shows the hot board:"),
      h(
        "pre",
        {},
        `<script async\n  src="${script}"\n  data-key="${key}"\n  data-article="ARTICLE_ID"></script>\n<hot-board limit="5"></hot-board>`,
      ),
    ],
  );
}

/** @param {Schema["Key"]} key */
function promptRevoke({ id, name }) {
  const yours = id === session.caller?.id && " It is the key that you are signed in with.";
  const content = h("p", {}, "“", h("bdi", {}, name), "” stops working at once, for good.", yours);
  ask({ title: "Revoke this key?", content, verb: "Revoke the key", danger: true }, async () => {
    await call("DELETE /v1/keys/{id}", { id });
    return "The key is revoked.";
  });
}
