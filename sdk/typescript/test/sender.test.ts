import assert from "node:assert/strict";
import { test } from "node:test";
import { type Client, type Event, Sender } from "@hotboard/client";
import { connect, counts, proxyPage, unique } from "./helpers.js";

/** A sender, and why it gave up on each event. */
function record(client: Client, capacity?: number): [Sender, string[]] {
  const causes: string[] = [];
  const onError = (events: Event[], error: unknown) => causes.push(...events.map(() => String(error)));
  return [new Sender(client, { capacity, onError }), causes];
}

function share(article_id: string | number): Event {
  return { type: "share", article_id };
}

test("resends count once", async () => {
  const bodies: string[] = [];
  const sender = new Sender(
    connect(async (url, init) => {
      if (bodies.push(String(init?.body)) === 2) return proxyPage(503);
      const response = await fetch(url, init);
      if (bodies.length === 1) throw new TypeError("stored, but the answer is lost");
      return response;
    }),
  );
  const article = unique();
  for (let i = 0; i < 2500; i++) sender.send(share(article));
  assert.equal(await sender.close(), 0);
  assert.equal((await counts(article)).shares, 2500);
  assert.equal(bodies.length, 5);
  assert(bodies[0] === bodies[2] && bodies[0]?.includes('"at":'));
});

test("events go without a flush, and in order", async () => {
  const [article, at] = [unique(), new Date(Date.now() - 60_000).toISOString()];
  let onRequest = () => {};
  const sender = new Sender(
    connect((url, init) => {
      onRequest();
      return fetch(url, init);
    }),
  );
  sender.send({ type: "like", article_id: article, user_id: "r", at });
  sender.send({ type: "collect", article_id: article, user_id: "r", at });
  await new Promise<void>((resolve) => {
    onRequest = resolve;
  });
  sender.send({ type: "uncollect", article_id: article, user_id: "r", at });
  await sender.flush();
  assert.deepEqual(await counts(article), { views: 0, likes: 1, comments: 0, collections: 0, shares: 0 });
});

test("bad events are lost alone", async () => {
  const [[sender, causes], article] = [record(connect()), unique()];
  assert.deepEqual([sender.send(share(2 ** 53)), sender.send(share("x".repeat(10_000)))], [false, false]);
  // More than one refusal names.
  for (let i = 0; i < 45; i++) {
    sender.send(share(article));
    sender.send({ type: "like", article_id: article });
  }
  assert.equal(await sender.close(), 47);
  assert.equal((await counts(article)).shares, 45);
  assert.equal(causes.filter((cause) => cause.includes(".user_id: is required")).length, 45);
});

test("a batch too large for a proxy is split", async () => {
  const sender = new Sender(
    connect(async (url, init) => (String(init?.body).length > 2000 ? proxyPage(413) : fetch(url, init))),
  );
  const article = unique();
  for (let i = 0; i < 50; i++) sender.send(share(article));
  assert.equal(await sender.close(), 0);
  assert.equal((await counts(article)).shares, 50);
});

test("there is no retry that cannot help", async () => {
  // In an hour the server may have forgotten the ids.
  const busy = connect(async () => proxyPage(429, { "Retry-After": "3600" }));
  for (const [status, client] of Object.entries({ 401: connect(fetch, "wrong"), 429: busy })) {
    const [sender, causes] = record(client);
    sender.send(share(unique()));
    await sender.flush();
    assert.match(causes.join(), new RegExp(`: ${status}:`));
  }
});

test("an outage fills the sender, and close reports the rest", async () => {
  const [sender, causes] = record(
    connect(() => Promise.reject(new TypeError("down"))),
    2,
  );
  assert.deepEqual([sender.send(share("a")), sender.send(share("b")), sender.send(share("c"))], [true, true, false]);
  assert.equal(await sender.close(0), 3);
  assert.equal(sender.send(share("d")), false);
  assert.deepEqual(
    causes.map((cause) => cause.split(" ").at(-1)),
    ["full", "down", "down", "closed"],
  );
});

test("a lasting outage is logged", async (t) => {
  const logged = t.mock.method(console, "warn", () => {});
  let tries = 0;
  const sender = new Sender(connect(async (url, init) => (++tries <= 4 ? proxyPage(502) : fetch(url, init))));
  sender.send(share(unique()));
  assert.equal(await sender.close(), 0);
  assert.equal(logged.mock.callCount(), 1);
});

test("a callback that throws does not stop the sender", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const [sender, article] = [new Sender(connect(), { onError: () => assert.fail() }), unique()];
  sender.send(share(""));
  sender.send(share(article));
  assert.equal(await sender.close(), 1);
  assert.equal((await counts(article)).shares, 1);
  assert.equal(logged.mock.callCount(), 1);
});
