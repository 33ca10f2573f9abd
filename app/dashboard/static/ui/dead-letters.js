// Records that could not be handled: inspect, correct and replay, or discard.

import { call, messageOf } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dateTime, plural } from "../lib/format.js";
import { button, field } from "./controls.js";
import { ask } from "./dialog.js";
import { paged } from "./live.js";
import { empty, facts, table, when } from "./parts.js";
import { toast } from "./toast.js";

/** @param {AbortSignal} signal */
export const deadLetters = (signal) =>
  paged(
    { signal, seconds: 5 },
    (cursor) => call("GET /v1/dead-letters", { cursor, limit: 25 }),
    ({ items }) =>
      items.length
        ? table(items, [
            [
              "Reason",
              (letter) => [h("p", { class: "title" }, letter.reason), facts(letter.topic, when(letter.received_at))],
              "wide",
            ],
            ["Actions", actions, "actions"],
          ])
        : empty("No dead letters", "A record that cannot be handled is kept here, and the others go on."),
  );

/** @param {Schema["DeadLetter"]} letter */
function actions({ id, reason }) {
  // The list has only the start of each record.
  const inspect = () =>
    call("GET /v1/dead-letters/{id}", { id }).then(promptReplay, (error) => toast(messageOf(error)));
  const discard = () =>
    ask(
      { title: "Discard this record for good?", content: h("p", {}, reason), verb: "Discard it", danger: true },
      async () => {
        await call("DELETE /v1/dead-letters/{id}", { id });
        return "The record is discarded.";
      },
    );
  return [button("Inspect", inspect, `letter ${id}`), button("Discard", discard, `letter ${id}`)];
}

/** @param {Schema["DeadLetter"]} letter */
function promptReplay({ id, topic, reason, received_at, bytes, text }) {
  const record = h("textarea", { name: "text", rows: 8, required: text !== "", spellcheck: "false" }, text);
  const asShown = record.value;
  const content = [
    h("p", {}, reason),
    facts(topic, dateTime(received_at), plural(bytes, "byte")),
    field("Record", record, "One that another program wrote can be corrected here."),
  ];
  ask({ title: `Dead letter ${id}`, content, verb: "Replay" }, async () => {
    // Text cannot hold every byte, so it is sent only if it was edited.
    await call(
      "POST /v1/dead-letters/{id}/replay",
      { id },
      record.value === asShown ? undefined : { text: record.value },
    );
    return "The record is replayed. If it fails again, it comes back as a new letter.";
  });
}
