// The scheduled jobs and their runs.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number, words } from "../lib/format.js";
import { may } from "../lib/session.js";
import { button, field, filter, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { live, paged } from "../ui/live.js";
import { badge, card, empty, facts, pageHead, table, when } from "../ui/parts.js";
import { report } from "../ui/toast.js";

/** @param {Visit} visit */
export function jobsPage({ query, signal }) {
  const picker = h("div");
  const name = query.job ?? "snapshot";
  const jobs = live(
    { signal, seconds: 3 },
    () => call("GET /v1/jobs"),
    ({ items }) => {
      const labels = Object.fromEntries(items.map((job) => [job.name, words(job.name)]));
      if (!picker.hasChildNodes()) picker.append(filter("Job", select("job", labels, name)));
      return h("ul", { class: "rows" }, items.map(jobRow));
    },
  );
  return [
    pageHead("Jobs", "The work that runs on a schedule."),
    card("Schedules", jobs),
    card("Runs", runs(name, signal), picker),
  ];
}

/** @param {Schema["JobState"]} job */
const jobRow = (job) =>
  h(
    "li",
    {},
    h(
      "div",
      {},
      h(
        "p",
        { class: "inline" },
        h("span", { class: "title" }, words(job.name)),
        job.last_run && outcome(job.last_run),
        job.paused && badge("Paused", "accent"),
      ),
      h("p", {}, job.description),
      facts(
        h("code", { title: job.time_zone }, job.cron),
        job.last_run && ["ran ", when(job.last_run.started_at)],
        job.next_due_at && ["due ", when(job.next_due_at)],
      ),
    ),
    may("administer") && h("div", { class: "controls" }, actions(job)),
  );

/** @param {Schema["JobRun"]} run */
const outcome = ({ status }) =>
  badge(words(status), /** @type {const} */ ({ succeeded: "good", failed: "bad", running: "accent" })[status]);

/** @param {Schema["JobState"]} job */
function actions(job) {
  const { name, paused } = job;
  const run = () => report(call("POST /v1/jobs/{name}/runs", { name }), `A run of ${name} has started.`);
  const pause = () =>
    report(
      call("PATCH /v1/jobs/{name}", { name }, { paused: !paused }),
      `${words(name)} is ${paused ? "resumed" : "paused"}.`,
    );
  return [
    button("Run now", run, name),
    button(paused ? "Resume" : "Pause", pause, name),
    button("Schedule", () => promptSchedule(job), name),
  ];
}

/** @param {Schema["JobState"]} job */
function promptSchedule({ name, cron, default_cron, time_zone }) {
  const hint = `Five cron fields, in ${time_zone}. Leave it empty for the default, ${default_cron}.`;
  const content = field("Schedule", h("input", { name: "cron", value: cron }), hint);
  ask({ title: `Schedule of ${name}`, content, verb: "Save" }, async (form) => {
    await call("PATCH /v1/jobs/{name}", { name }, form);
    return "The schedule is saved.";
  });
}

/** @param {Schema["JobRun"]} run */
const resultOf = ({ error, result }) =>
  error
    ? h("p", { class: "error" }, error)
    : facts(...Object.entries(result).map(([what, count]) => `${words(what)}: ${number(count)}`));

/** @type {(name: string, signal: AbortSignal) => Child} */
const runs = (name, signal) =>
  paged(
    { signal, seconds: 3 },
    (cursor) => call("GET /v1/jobs/{name}/runs", { name, cursor, limit: 10 }),
    ({ items }) =>
      items.length
        ? table(items, [
            ["Started", (run) => when(run.started_at)],
            ["Outcome", outcome],
            ["Cause", (run) => words(run.cause), "minor"],
            ["Result", resultOf, "wide"],
            ["Shards done", ({ shards }) => `${shards.succeeded} of ${shards.total}`, "number minor"],
          ])
        : empty("This job has not run yet"),
  );
